"""The kind for any type that Cloud Control serves: how its states are planned."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, cast

from salt_ext.aws.client import Account
from salt_ext.aws.control import attributes, changes, known, links, succession, writing
from salt_ext.aws.control.arguments import ResourceArgs
from salt_ext.aws.control.declared import type_in
from salt_ext.aws.control.functions import Functions, last_search
from salt_ext.aws.control.schema import schema_of
from salt_ext.aws.control.values import checks
from salt_ext.aws.control.values.compare import Sort
from salt_ext.aws.control.values.place import readable
from salt_ext.aws.control.values.spelling import is_arn
from salt_ext.core import ownership
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import InputError
from salt_ext.core.finder import not_found
from salt_ext.core.kind import REPLACE_IT, Selection
from salt_ext.core.plan import SELF, Changes, Plan, Step, additions, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, is_ours, label, mark_of

_HANDLERS = {"read": ("read", "list"), "create": ("create", "update"), "delete": ("delete",)}
_MEND_IT = "Correct its properties, or delete it with `aws_resource.absent` and apply again."


class AnyResource(Functions[ResourceArgs]):
    """
    Ensure that a resource of any type that AWS Cloud Control serves has these properties.

    The state's name is the resource's own, unless ``properties`` give that. A changed
    write-only property, such as a function's code, is told by the record of what was last sent.

    .. code-block:: yaml

        nightly:
          aws_resource.present:
            - type: AWS::Events::Rule
            - properties:
                ScheduleExpression: cron(0 3 * * ? *)

    These change in place:

    .. code-block:: yaml

        nightly:
          aws_resource.present:
            - properties:
                ScheduleExpression: rate(1 day)
                State: DISABLED
            - tags: {team: web}
    """

    name, noun, arguments = "aws_resource", "resource", ResourceArgs
    unique_name, holds_data, guards_data, exportable = False, True, True, False
    partly_known = ("properties",)
    absent_operations = ("forget",)
    failed_states: ClassVar = {
        **dict.fromkeys(known.FAILED_STATES, _MEND_IT),
        **dict.fromkeys(known.FAILED_CREATES, REPLACE_IT),
    }

    def selection(self, wanted: ResourceArgs) -> Selection:
        return Selection(f"{wanted.type} {wanted.name}")

    def prepare(self, reader: Reader, wanted: ResourceArgs) -> ResourceArgs:
        return super().prepare(reader, wanted).prepared(_account(reader))

    def selected(self, reader: Reader, wanted: ResourceArgs) -> list[Resource]:
        selector = wanted.given("type", "properties", "key")
        return reader.select(self.name, names=[wanted.name], **selector) if wanted.may_exist else []

    def choose(
        self, reader: Reader, wanted: ResourceArgs, matches: list[Resource]
    ) -> list[Resource]:
        """An identifier that the user chooses is unique, so two stacks cannot both have it."""
        may_be_taken = wanted.stack and not matches and wanted.declared.schema.has_own_identifier
        for each in self.selected(reader, wanted) if may_be_taken else ():
            raise InputError(
                f"The resource {label(each)} belongs to the stack {mark_of(each, 'stack')}, and "
                f"AWS allows only one of that name. Give the one of {wanted.stack} another."
            )
        return matches

    def resolve(self, reader: Reader, wanted: ResourceArgs, found: Resource | None) -> ResourceArgs:
        return wanted.about(found) if found and not is_planned(found["id"]) else wanted

    def observe(self, reader: Reader, wanted: ResourceArgs, found: Resource) -> Resource:
        """Refuse to replace a resource a second time for one declared value."""
        observed = wanted.observed(found)
        for path, values in changes.shown(observed, observed.refused(wanted.declared)).items():
            raise InputError(
                f"When AWS made {label(found)}, it took `{path}` as {values['old']!r}, and not "
                f"as {values['new']!r}. A new one would fare no better. Correct the state."
            )
        return found

    def compare(self, wanted: ResourceArgs, found: Resource, name: str) -> Changes:
        """For ``properties``, return a key for each path that differs."""
        if name != "properties":
            return super().compare(wanted, found, name)
        observed = wanted.observed(found)
        differences = observed.outstanding(wanted.about(found).declared)
        # A stack uses a resource that it does not own as it is, and sends it nothing on a guess.
        if wanted.stack and not wanted.adopt and not mark_of(found, "stack"):
            differences = [each for each in differences if each.sort is not Sort.WRITE_ONLY]
        return changes.shown(observed, differences)

    def immovable(self, wanted: ResourceArgs, found: Resource) -> Changes:
        schema, differing = wanted.declared.schema, self.changes(wanted, found, "properties")
        stuck = {path: it for path, it in differing.items() if schema.is_create_only(path)}
        return stuck | ({} if schema.has_changeable_tags else self.changes(wanted, found, "tags"))

    def can_coexist(self, wanted: ResourceArgs, found: Resource) -> bool:
        return succession.can_coexist(wanted.declared, wanted.observed(found))

    def plan_create(self, wanted: ResourceArgs) -> Iterator[Step]:
        declared = wanted.declared
        schema, given = declared.schema, declared.properties
        if type_in(wanted.name) or (is_arn(wanted.name) and not declared.identifier):
            raise not_found(self.noun, wanted.name)
        whole = schema.with_tags(given, wanted.tags) if wanted.tags else given
        checks.checked(declared.top, whole, whole=True)
        shown = declared.top.masked(given)
        planned = {
            "type": schema.type,
            "properties": readable(schema.root, shown),
            "identifier": declared.identifier,
            "tags": self.new_tags(wanted),
            "refers_to": links.refers_to(schema, shown, None),
        }
        arguments = ("type", "properties", "tags", "key", "sensitive")
        step = self.create_step(wanted, *arguments, planned=planned)
        added = additions(wanted.given("name", "type", "tags") | shown)
        yield dataclasses.replace(step, changes=added)

    def plan_update(self, wanted: ResourceArgs, found: Resource) -> Iterator[Step]:
        if found["id"] == SELF:
            return
        observed, values = wanted.observed(found), wanted.given("properties", "sensitive")
        # It is one request, since each update must bring the write-only values again.
        tag_step = next(self.tag_steps(wanted, found), Step("", {}))
        tags = {key: each for key, each in tag_step.arguments.items() if key != "name"}
        if differing := self.changes(wanted, found, "properties") | tag_step.changes:
            yield self.step("update", found, differing, **values, **tags)
        elif not observed.is_saved or (wanted.stack and is_ours(found) and not observed.entry):
            yield self.step("set_marks", found, change("in_ledger", False, True), **values)

    def claims(self, wanted: ResourceArgs, found: Resource) -> Mapping[str, Any]:
        given = wanted.declared.top.masked(wanted.declared.properties)
        return {f"`{name}` of {found['id']}": digest(value) for name, value in given.items()}

    def finish(self, reader: Reader, wanted: ResourceArgs, plan: Plan) -> Plan:
        if found := plan.resource:
            if any(step.forced_by for step in plan.steps):
                differing = self.changes(wanted, found, "properties")
                plan.steps = [self._showing(differing, step) for step in plan.steps]
            plan.notes += writing.accepted_spellings(_account(reader), found["id"])
            is_alone = not plan.steps and len(reader.subjects) == 1
            if is_alone and mark_of(found, "replaces") and mark_of(found, "stack") == wanted.stack:
                # The predecessor is gone, so later runs need not look for it.
                values = wanted.given("properties", "sensitive")
                plan.steps.append(self.step("set_marks", found, {}, remove=["replaces"], **values))
        return _completed(reader, wanted, super().finish(reader, wanted, plan))

    def _showing(self, differing: Changes, step: Step) -> Step:
        """A replace shows the paths that differ, and not all the properties of the new resource."""
        shown = {
            key: it for key, it in step.changes.items() if key in (*self.fields, "id", "state")
        }
        return dataclasses.replace(step, changes=shown | (differing if step.makes else {}))

    def plan_absent(self, reader: Reader, wanted: ResourceArgs, matches: list[Resource]) -> Plan:
        is_missed = wanted.may_exist and not matches
        for each in last_search(_account(reader)).elsewhere if is_missed else ():
            fix = f"give its {' and '.join(each.schema.scope)} in `properties`"
            ownership.leave(self, reader, each.resource, "it is in another parent", fix, False)
        return _completed(reader, wanted, super().plan_absent(reader, wanted, matches))

    def blockers(self, reader: Reader, wanted: ResourceArgs, found: Resource) -> list[Resource]:
        return []

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        holds_data = known.holds_data(found["id"].partition("|")[0])
        return "the data that it may hold" if holds_data else None

    def find_reference(self, reader: Reader, reference: Reference) -> Resource:
        return attributes.referred(_account(reader), reader, reference)

    def delegated(self, aws: Account, given: Mapping[str, Any], purpose: str) -> list[str]:
        """Return the actions that AWS calls with the user's credentials, for ``infra.policy``."""
        wanted = ResourceArgs.check({"name": given["name"], "type": given.get("type")})
        return schema_of(aws, wanted.type_name).permissions(*_HANDLERS[purpose])


def _account(reader: Reader) -> Account:
    return cast(Account, reader.cloud)


def _completed(reader: Reader, wanted: ResourceArgs, plan: Plan) -> Plan:
    """Tidy the ledger first, and keep from the state's return what it does not declare."""
    if wanted.may_exist and last_search(_account(reader)).dead_pointers:
        plan.steps.insert(0, Step("aws_resource.forget", wanted.given("name", "type")))
    if (found := plan.resource) and not is_planned(found["id"]):
        plan.resource = found | wanted.observed(found).as_declared(wanted.declared)
    return plan
