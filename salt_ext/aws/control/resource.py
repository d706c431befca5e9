"""The kind for any type: what a state means by its arguments, and its plan."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field, PrivateAttr

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.client import Account
from salt_ext.aws.control import changes, known, links, succession
from salt_ext.aws.control.declared import Declared, type_in
from salt_ext.aws.control.functions import Functions, TypeName, last_search
from salt_ext.aws.control.observed import Observed
from salt_ext.aws.control.schema import Json, schema_of
from salt_ext.aws.control.values import checks
from salt_ext.aws.control.values.compare import Difference, Sort
from salt_ext.aws.control.values.place import Place, readable
from salt_ext.aws.control.values.spelling import is_arn
from salt_ext.core.arguments import unknown
from salt_ext.core.deferred import UNKNOWN, Reference
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Selector
from salt_ext.core.finder import not_found
from salt_ext.core.plan import HIDDEN, SELF, Changes, Plan, Step, additions, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, is_ours, label, mark_of
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Document, Many, Name

_HANDLERS = {"read": ("read", "list"), "create": ("create", "update"), "delete": ("delete",)}


class ResourceArgs(Tagged):
    type: Annotated[TypeName | None, Selector] = None
    """As CloudFormation names it, such as `AWS::Lambda::Function`."""
    properties: Annotated[Document | None, Selector] = Field(None, repr=False)
    """As CloudFormation names them. Those that are left out are unmanaged."""
    key: Annotated[Many[Name] | None, Selector] = None
    """To find an existing one that has no name: the properties that tell it from all others."""
    sensitive: Many[Name] | None = None
    """More properties whose values are never shown, as paths such as `Targets.Input`."""
    _aws: Account = PrivateAttr()
    _declared: Declared = PrivateAttr()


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
    unique_name, holds_data, guards_data = False, True, True
    partly_known = ("properties",)
    absent_operations = ("forget",)

    def lock_name(self, wanted: ResourceArgs) -> str:
        return f"{wanted.type} {wanted.name}"

    def present(self, reader: Reader, wanted: ResourceArgs) -> Plan:
        wanted = _understood(reader, wanted)
        plan = super().present(reader, wanted)
        found = plan.resource
        is_successor = found and mark_of(found, "replaces") and len(reader.subjects) == 1
        if found and is_successor and not plan.steps and mark_of(found, "stack") == wanted.stack:
            # The predecessor is gone, so later runs need not look for it.
            values = _values(wanted, found)
            plan.steps.append(self.step("set_marks", found, {}, remove=["replaces"], **values))
        return self._finished(reader, wanted, plan)

    def absent(self, reader: Reader, wanted: ResourceArgs) -> Plan:
        wanted = _understood(reader, wanted)
        plan = super().absent(reader, wanted)
        for each in (
            last_search(wanted._aws).elsewhere if _is_sought(wanted) and not plan.resource else ()
        ):
            reader.cloud.warn(
                f"The resource {each.id} has this name in another parent, and is left alone. To "
                f"delete it, give its {' and '.join(each.schema.scope)} in `properties`."
            )
        return self._finished(reader, wanted, plan)

    def _finished(self, reader: Reader, wanted: ResourceArgs, plan: Plan) -> Plan:
        """Tidy the ledger first, and keep from the return what the state does not declare."""
        if _is_sought(wanted) and last_search(wanted._aws).dead_pointers:
            plan.steps.insert(0, Step("aws_resource.forget", wanted.given("name", "type")))
        if (found := plan.resource) and not is_planned(found["id"]):
            plan.resource = found | Observed.last(wanted._aws, found).as_declared(wanted._declared)
        return plan

    def selected(self, reader: Reader, wanted: ResourceArgs) -> list[Resource]:
        if not _is_sought(wanted):
            return []
        declared = wanted._declared
        return reader.select(
            self.name,
            names=[wanted.name],
            type=wanted.type,
            properties=declared.properties,
            key=declared.key or None,
        )

    def mine(self, reader: Reader, wanted: ResourceArgs) -> list[Resource]:
        found = super().mine(reader, wanted)
        taken = wanted.stack and not found and wanted._declared.schema.has_own_identifier
        for each in self.selected(reader, wanted) if taken else ():
            raise InputError(
                f"The resource {label(each)} belongs to the stack {mark_of(each, 'stack')}, and "
                f"AWS allows only one of that name. Give the one of {wanted.stack} another."
            )
        return found

    def claims(self, wanted: ResourceArgs, found: Resource) -> Mapping[str, Any]:
        declared = wanted._declared
        given = declared.top.masked(declared.properties)
        return {f"`{name}` of {found['id']}": digest(value) for name, value in given.items()}

    def detail(self, reader: Reader, wanted: ResourceArgs, found: Resource) -> Resource:
        """Refuse to replace a resource a second time for one declared value."""
        observed = Observed.last(wanted._aws, found)
        for path, values in changes.shown(observed, observed.refused(wanted._declared)).items():
            raise InputError(
                f"When AWS made {label(found)}, it took `{path}` as {values['old']!r}, and not "
                f"as {values['new']!r}. A new one would fare no better. Correct the state."
            )
        return found

    def immovable(self, wanted: ResourceArgs, found: Resource) -> Changes:
        if is_planned(found["id"]):
            return {}
        observed = Observed.last(wanted._aws, found)
        fixed = [each for each in _outstanding(wanted, found) if each.place.node.create_only]
        stuck = changes.shown(observed, fixed)
        if not observed.schema.has_changeable_tags:
            stuck |= next(self.tag_steps(wanted, found), Step("", {})).changes
        return stuck

    def can_coexist(self, wanted: ResourceArgs, found: Resource) -> bool:
        return succession.can_coexist(wanted._declared, Observed.last(wanted._aws, found))

    def plan_create(self, wanted: ResourceArgs) -> Iterator[Step]:
        declared = wanted._declared
        if type_in(wanted.name) or (is_arn(wanted.name) and not declared.identifier):
            raise not_found(self.noun, wanted.name)
        given = declared.schema.with_tags(declared.properties, wanted.tags or {})
        checks.checked(declared.top, given if wanted.tags else declared.properties, whole=True)
        shown = declared.top.masked(declared.properties)
        planned = {
            "type": declared.schema.type,
            "properties": readable(declared.schema.root, shown),
            "identifier": declared.identifier,
            "tags": self.new_tags(wanted),
            "refers_to": links.refers_to(declared.schema, shown, None),
        }
        arguments = ("type", "properties", "tags", "key", "sensitive")
        step = self.create_step(wanted, *arguments, planned=planned)
        yield dataclasses.replace(
            step, changes=additions(wanted.given("name", "type", "tags") | shown)
        )

    def plan_update(self, wanted: ResourceArgs, found: Resource) -> Iterator[Step]:
        if found["id"] == SELF:
            return
        observed, values = Observed.last(wanted._aws, found), _values(wanted, found)
        # It is one request, since each update must bring the write-only values again.
        tag_step = next(self.tag_steps(wanted, found), Step("", {}))
        tags = {key: each for key, each in tag_step.arguments.items() if key != "name"}
        if shown := changes.shown(observed, _outstanding(wanted, found)) | tag_step.changes:
            yield self.step("update", found, shown, **values, **tags)
        is_unrecorded = wanted.stack and is_ours(found) and not observed.entry
        if is_unrecorded or not observed.is_saved:
            yield self.step("set_marks", found, change("in_ledger", False, True), **values)

    def beside_marks(self, reader: Reader, wanted: ResourceArgs) -> Mapping[str, Any]:
        return _values(_understood(reader, wanted), next(iter(reader.subjects)))

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        return (
            "the data that it may hold"
            if known.holds_data(type_in(found["id"]) or "::::")
            else None
        )

    def blockers(self, reader: Reader, wanted: ResourceArgs, found: Resource) -> list[Resource]:
        return []

    def delegated(self, aws: Account, given: Mapping[str, Any], purpose: str) -> list[str]:
        wanted = ResourceArgs.check({"name": given["name"], "type": given.get("type")})
        return schema_of(aws, _type_of(wanted)).permissions(*_HANDLERS[purpose])

    def export(self, survey: Survey) -> Iterator[State]:
        yield from ()

    def check_attribute(self, name: str) -> None:
        """A property's name can be checked only once the schema is read."""
        if not name[:1].isupper():
            super().check_attribute(name)

    def referred(self, reader: Reader, reference: Reference) -> Resource:
        """The state that declares it knows its type and how it is found."""
        name, run = reference.name, reader.run
        declared = {it.get("type") for it in run.history.declared.get((self.name, name), ())}
        types = {reference.scope.get("type") or type_in(name)} - {None} or declared
        if len(types) != 1:
            raise InputError(f"Give `type` in the reference to the resource {name}.")
        schema = schema_of(reader.cloud, types.pop())
        first = reference.attribute.partition(".")[0]
        if first[:1].isupper() and first not in schema.root.properties:
            raise InputError(f"Bad attribute: {unknown(first, schema.root.properties)}.")
        earlier = [
            *(it.get("resource") for tag, it in run.results.items() if tag.startswith(self.name)),
            *run.history.made.get((reader.key(self.name), name), ()),
        ]
        known = [it for it in earlier if it and (it["name"], it["type"]) == (name, schema.type)]
        if known and is_planned(known[-1]["id"]):
            return {**_without_hidden(known[-1]["properties"]), **known[-1]}
        found = known[-1] if known else None
        # A state's return leaves out what is secret, and what the state does not declare.
        if not found or (
            first not in found.keys() - {"properties"}
            and not _is_plain(found["properties"].get(first))
        ):
            sought = found["id"] if found else name
            found = reader.call("aws_resource.get", name=sought, type=schema.type, reveal=True)
        if not found:
            raise not_found(schema.type, name)
        return {**found["properties"], **found}


def _type_of(wanted: ResourceArgs) -> str:
    wanted = wanted.but(type=wanted.type or type_in(wanted.name))
    wanted.require("find a resource", "type")
    return str(wanted.type)


def _understood(reader: Reader, wanted: ResourceArgs) -> ResourceArgs:
    """Return the arguments with the name among the properties, and the tags out of them."""
    aws: Any = reader.cloud
    schema = schema_of(aws, _type_of(wanted))
    if not schema.can_be_managed:
        raise InputError(
            f"The type {schema.type} cannot be managed: Cloud Control cannot create, read and "
            "delete it."
        )
    given, key = dict(wanted.properties or {}), wanted.key
    by_id = type_in(wanted.name) or (is_arn(wanted.name) and not schema.has_own_identifier)
    if schema.name_property and not by_id and not key:
        given, key = {schema.name_property: wanted.name, **given}, [schema.name_property]
    checks.check_sensitive(schema, wanted.sensitive or ())
    top = Place.top(schema, wanted.sensitive or ())
    typed = checks.checked(top, given, whole=False)
    checks.check_hidden_values(top, given)
    required = [name for name in schema.scope if name in schema.document.get("required", ())]
    needed = [
        name for name in required if name in schema.needed_to_list or (name,) in schema.identifiers
    ]
    for name in (name for name in (*(() if by_id else needed), *(key or ())) if name not in typed):
        raise InputError(f"To find a {schema.type}, give {name} in `properties`.")
    declared, own_tags = Declared.of(aws, schema.type, typed, key, wanted.sensitive).without_tags()
    tags = {**(wanted.tags or {}), **own_tags} if schema.tag_property in typed else wanted.tags
    if tags and not schema.tag_property and tags != aws.profile.default_tags:
        raise InputError(f"The type {schema.type} has no tags of the usual form. Drop `tags`.")
    wanted = wanted.but(
        type=schema.type,
        key=key,
        properties=declared.properties,
        tags=tags if schema.tag_property else None,
    )
    wanted._aws, wanted._declared = aws, declared
    return wanted


def _is_sought(wanted: ResourceArgs) -> bool:
    """In a dry run, a resource cannot exist yet if its parent does not."""
    declared = wanted._declared
    return UNKNOWN not in str(declared.some((*declared.key, *declared.schema.scope)))


def _declared_for(wanted: ResourceArgs, found: Resource) -> Declared:
    """A state that goes by AWS's identifier does not mean that as the resource's name."""
    declared = wanted._declared
    name = declared.schema.name_property
    is_identifier = wanted.name == found["identifier"] == declared.properties.get(name or "")
    if not is_identifier or declared.schema.has_own_identifier:
        return declared
    others = {key: value for key, value in declared.properties.items() if key != name}
    return dataclasses.replace(declared, properties=others)


def _outstanding(wanted: ResourceArgs, found: Resource) -> list[Difference]:
    differences = Observed.last(wanted._aws, found).outstanding(_declared_for(wanted, found))
    # A stack uses a resource that it does not own as it is, and so sends it nothing on a guess.
    only_used = wanted.stack and not wanted.adopt and not mark_of(found, "stack")
    return [each for each in differences if not (only_used and each.sort is Sort.WRITE_ONLY)]


def _values(wanted: ResourceArgs, found: Resource) -> Json:
    return {"properties": _declared_for(wanted, found).properties, **wanted.given("sensitive")}


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float) and HIDDEN not in str(value)


def _without_hidden(properties: Json) -> Json:
    return {name: value for name, value in properties.items() if HIDDEN not in str(value)}
