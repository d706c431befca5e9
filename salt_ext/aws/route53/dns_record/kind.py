"""How a record is planned and exported."""

import dataclasses
import functools
import re
from collections.abc import Iterator
from typing import Any, ClassVar

from salt_ext.aws.client import Account
from salt_ext.aws.route53.dns_record.arguments import RecordArgs
from salt_ext.aws.route53.dns_record.operations import (
    DEFAULT_TTL,
    ZONE,
    Operations,
    no_zone,
    one_zone,
)
from salt_ext.aws.route53.names import TYPES, bare, check_within, is_zone_id
from salt_ext.aws.route53.record_sets import key_of, only_validates
from salt_ext.core import planner, registry
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import InputError, NotFound
from salt_ext.core.fields import Argument
from salt_ext.core.plan import (
    Changes,
    Plan,
    Resolved,
    Step,
    additions,
    change,
    differences,
    merged,
    plain,
    planned_id,
    target_of,
)
from salt_ext.core.reader import Reader
from salt_ext.core.record import Record as LastApplied
from salt_ext.core.resource import Resource, mark_of, only, without_none
from salt_ext.core.survey import State, Survey

_ROUTING = ("set_identifier", "weight", "failover", "latency_region", "geolocation", "health_check")


class Record(Operations):
    """
    Ensure that a record has these values, or this alias.

    A record that Route 53 does not allow beside it, such as an A record beside a CNAME, is swapped
    for it in one change under ``replace: True``. Its marks are in a TXT record such as
    ``_salt-ext-a.www.example.com``, which anybody can read in a public zone.

    .. code-block:: yaml

        www.example.com:
          aws_dns_record.present:
            - zone: example.com
            - type: A
            - values: [192.0.2.1]

    These change in place:

    .. code-block:: yaml

        www.example.com:
          aws_dns_record.present:
            - values: [192.0.2.1, 192.0.2.2]
            - ttl: 60

    A tenth of the answers lead to a new balancer:

    .. code-block:: yaml

        {% for side, weight in [('blue', 90), ('green', 10)] %}
        shop-{{ side }}:
          aws_dns_record.present:
            - name: shop.example.com
            - zone: example.com
            - type: A
            - alias: {load_balancer: {{ side }}}
            - set_identifier: {{ side }}
            - weight: {{ weight }}
        {% endfor %}
    """

    name, noun, arguments = "aws_dns_record", "DNS record", RecordArgs
    outputs: ClassVar = dict.fromkeys(
        ("zone", "zone_id", "type", "ttl", "values", "routing", *_ROUTING)
    ) | dict.fromkeys(("alias", "alias_zone_id", "evaluate_health"))
    guarded = True
    default_ttl = DEFAULT_TTL

    def _zone(self, reader: Reader, wanted: RecordArgs) -> Resource | None:
        zones = reader.matches(
            ZONE, wanted.zone, private=None if is_zone_id(wanted.zone) else wanted.private_zone
        )
        zone = one_zone(zones, wanted.zone)
        # It may come from another state's batched read, and would then be read again by its id.
        return zone and registry.kind(ZONE).noted(reader.cloud, [zone])[0]

    def _namesakes(self, reader: Reader, name: str, zone: Resource) -> list[Resource]:
        """The records of all types, as the earlier states of a dry run would leave them."""
        held = _held(reader, name, zone["id"])
        made = [it for it in reader.planned(self.name, name) if it["zone_id"] == zone["id"]]
        return list({key_of(each): each for each in (*held, *made)}.values())

    def selected(self, reader: Reader, wanted: RecordArgs) -> list[Resource]:
        zone = self._zone(reader, wanted)
        namesakes = self._namesakes(reader, wanted.name, zone) if zone else []
        return [each for each in namesakes if key_of(each) == wanted.key]

    def find_reference(self, reader: Reader, reference: Reference) -> Resource | None:
        if not {"zone", "type"} <= reference.scope.keys():
            return None
        wanted = RecordArgs.check({**reference.scope, "name": reference.name})
        return only(self.selected(reader, wanted), self.noun, reference.name)

    def resolve(self, reader: Reader, wanted: RecordArgs, found: Resource | None) -> RecordArgs:
        if not (zone := self._zone(reader, wanted)):
            raise no_zone(wanted.zone)
        check_within(wanted.name, zone)
        if wanted.type == "CNAME" and wanted.name == zone["name"]:
            raise InputError("A zone's own name cannot be a CNAME. Use `type: A` with an `alias`.")
        return super().resolve(reader, wanted.but(zone=Resolved.to(zone, wanted.zone)), None)

    def present(self, reader: Reader, wanted: RecordArgs) -> Plan:
        edited = self._edited_by_hand(reader, wanted)
        edited = [each for each in edited if each["copied_marks"].get("stack") == wanted.stack]
        for each in edited:
            # While a state declares the record, another value is drift and no new owner.
            each["marks"] = each.pop("copied_marks")
        found = next(iter(planner.to_manage(self, reader, wanted)), None)
        wanted = self.resolve(reader, wanted, found)
        # Weighted records have one TTL between them.
        weighted = (wanted.routing or (found and found["routing"])) == "weighted"
        shared_ttl = wanted.ttl if weighted else None
        if weighted and wanted.values and wanted.ttl is None and not (found and found["values"]):
            wanted = wanted.but(ttl=self._ttl_of_others(reader, wanted))
        if found and not wanted.conflicts_with(found):
            steps = list(self.plan_update(wanted, found))
        else:
            namesakes = self._namesakes(reader, wanted.name, target_of(wanted.zone))
            steps = [self._swap(wanted, [it for it in namesakes if wanted.conflicts_with(it)])]
        for each in edited if steps else ():
            # A run that is killed before those steps must not have vouched for the hand's values.
            each["incarnation"] = None
        place = f"{wanted.name} in {wanted.zone}"
        claims = {
            f"the type of {place}": wanted.type == "CNAME",
            f"the routing of the {wanted.type} records of {place}": wanted.routing,
            f"the TTL of the weighted {wanted.type} records of {place}": shared_ttl,
        }
        return Plan(steps, found, claims=claims)

    def _edited_by_hand(self, reader: Reader, wanted: RecordArgs) -> list[Resource]:
        """Return the state's record if its marks were written for it, when it led elsewhere."""
        return [
            each
            for each in self.selected(reader, wanted)
            if "copied_marks" in each
            if (last := LastApplied.in_marks(each["copied_marks"]))
            == last.for_resource({"id": each["id"]})
        ]

    def _ttl_of_others(self, reader: Reader, wanted: RecordArgs) -> int | None:
        namesakes = self._namesakes(reader, wanted.name, target_of(wanted.zone))
        others = (
            it for it in namesakes if (it["type"], it["routing"]) == (wanted.type, "weighted")
        )
        return next((each["ttl"] for each in others if each["ttl"] is not None), None)

    def _swap(self, wanted: RecordArgs, rivals: list[Resource]) -> Step:
        """Return the create, which also deletes the records that cannot stay beside the new one."""
        if not wanted.values and not wanted.alias:
            raise InputError("To create a DNS record, give `values` or `alias`.")
        if not wanted.routing:
            raise InputError(
                "To create a record with a `set_identifier`, give `weight` or `failover`, "
                "`latency_region` or `geolocation`."
            )
        shown = additions(wanted.given("name", "type", "values", "ttl", "alias", *_ROUTING))
        step = dataclasses.replace(self._write(wanted, {}, shown), action="create")
        if not rivals:
            return step
        names = ", ".join(_described(each) for each in rivals)
        if not wanted.replace:
            raise InputError(f"Route 53 does not allow this record beside {names}.").allowed_by(
                "replace", "Remove that first, or set `replace: True` to swap them in one change."
            )
        # The gate lets a stack replace what salt-ext made outside any stack. No state names these.
        if wanted.stack and not wanted.adopt and not all(mark_of(it, "stack") for it in rivals):
            raise InputError(
                f"No stack owns {names}. To replace it all the same, set `adopt: True`."
            )
        forced_by = "type" if any(it["type"] != wanted.type for it in rivals) else "routing"
        before = {
            key: {**shown.get(key, {"new": None}), "old": value}
            for key in ("type", "values", "alias", *_ROUTING)
            if (value := rivals[0][key]) is not None and value != []
        }
        changes = merged([shown | before | change("name", wanted.name, wanted.name)])
        ids = [each["id"] for each in rivals]
        return dataclasses.replace(
            step,
            action="replace",
            arguments=step.arguments | {"replaces": ids},
            changes=changes | change("replaced", [*map(_described, rivals)], None),
            removes=ids,
            forced_by=[forced_by],
        )

    def compare(self, wanted: RecordArgs, found: Resource, name: str) -> Changes:
        return (
            _alias_changes(wanted, found)
            if name == "alias"
            else super().compare(wanted, found, name)
        )

    def plan_update(self, wanted: RecordArgs, found: Resource) -> Iterator[Step]:
        changes = self.changes(wanted, found, "values", "ttl", "alias", *_ROUTING)
        if changes and wanted.alias and found["values"]:
            changes |= change("values", found["values"], None)
        elif found["alias"] and changes.keys() & {"values", "ttl"}:
            wanted.require("turn an alias into a plain record", "values")
            changes |= change("alias", found["alias"], None)
        if changes:
            yield self._write(wanted, found, changes)

    def _write(self, wanted: RecordArgs, found: Resource, changes: Changes) -> Step:
        """Route 53 takes a record only whole, so what is unmanaged is sent as it is."""
        values = wanted.given("name", "zone", "type", "wait", *_ROUTING)
        planned = {**dict.fromkeys(self.outputs), **found, **values, "values": []}
        if wanted.alias or (found.get("alias") and not wanted.values):
            target = plain(wanted.alias) or {
                "dns_name": found["alias"],
                "zone_id": found["alias_zone_id"],
            }
            values["alias"] = (
                without_none({"evaluate_health": found.get("evaluate_health")}) | target
            )
            if wanted.alias:
                names, zone_id = wanted.alias.target(wanted.type, wanted.zone)
                planned |= {"alias": names[0], "alias_zone_id": zone_id}
                planned["evaluate_health"] = values["alias"].get("evaluate_health")
        else:
            ttl = next(
                it for it in (wanted.ttl, found.get("ttl"), self.default_ttl) if it is not None
            )
            values |= {"values": wanted.values or found["values"], "ttl": ttl}
            planned |= values | {"alias": None}
        planned |= {"zone": target_of(wanted.zone)["name"], "zone_id": wanted.zone}
        planned["routing"] = wanted.routing or found["routing"]
        planned["id"] = found.get("id") or planned_id(self.name, wanted.key.id(wanted.zone))
        return Step(f"{self.name}.create", values, changes, makes=[(self.name, plain(planned))])

    def absent(self, reader: Reader, wanted: RecordArgs) -> Plan:
        for each in self._edited_by_hand(reader, wanted):
            # It counts as made by hand, so only a state that names it outright deletes it.
            del each["copied_marks"]
        plan = planner.absent(self, reader, wanted)
        if plan.steps and "values" in reader.nulls(self.name):
            raise InputError(
                "`values` is empty, so this state could delete a record that it does not mean. "
                "Give the values or, to delete it whatever it holds, leave `values` out."
            )
        return plan

    def contradictions(self, reader: Reader, wanted: RecordArgs, found: Resource) -> Changes:
        """A record that leads elsewhere has been put to another use, unless the stack owns it."""
        if mark_of(found, "stack"):
            return {}
        if not wanted.alias:
            return self.changes(wanted, found, "values")
        alias = wanted.alias.but(evaluate_health=None)
        try:
            resolved = self.resolve(reader, wanted.but(alias=alias), found)
        except NotFound:
            # The balancer has gone first. Its address began with its name.
            name = re.escape(str(alias.load_balancer or alias.elb).lower())
            if re.match(rf"(dualstack\.)?(internal-)?{name}-\w+\.", bare(found["alias"] or "")):
                return {}
            return change("alias", found["alias"], alias)
        return self.changes(resolved, found, "alias")

    def blockers(self, reader: Reader, wanted: RecordArgs, found: Resource) -> list[Resource]:
        return []

    def plan_delete(self, reader: Reader, wanted: RecordArgs, found: Resource) -> Iterator[Step]:
        if _comes_with_zone(found):
            raise InputError("A zone's own NS record goes only with the zone. Drop this state.")
        changes = change("name", found["name"], None) | change("values", found["values"], None)
        changes |= change("alias", found["alias"], None)
        step = self.delete_step(found, wait=wanted.wait)
        yield dataclasses.replace(step, changes=changes)

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        """A zone's own NS and SOA records go with it, and so do our validation records."""
        found = super().users(aws, argument, value)
        return [it for it in found if not _comes_with_zone(it) and not only_validates(it["marks"])]

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """Not a certificate's validation record, nor those of a zone that a service manages."""
        zone = survey.get(ZONE, found["zone_id"])
        validates = any(each.endswith(".acm-validations.aws") for each in found["values"])
        own = found["type"] in TYPES.split() and not _comes_with_zone(found) and not validates
        return own and zone is not None and registry.kind(ZONE).is_exported(survey, zone)

    def exported(self, survey: Survey, found: Resource) -> State:
        values = {"zone": survey.handle(ZONE, found["zone_id"])}
        values |= {key: found[key] for key in ("type", "ttl", *_ROUTING)}
        values |= (
            {"alias": _exported_alias(survey, found)}
            if found["alias"]
            else {"values": found["values"]}
        )
        return State(f"{self.name}.present", found["name"], found["id"], values)


@functools.lru_cache(maxsize=1)
def _held(reader: Reader, name: str, zone_id: str) -> list[Resource]:
    """Return the records of one name. An observation reads them once."""
    return reader.select_named("aws_dns_record", name, zone=zone_id)


def _comes_with_zone(record: Resource) -> bool:
    return record["type"] in ("NS", "SOA") and record["name"] == record["zone"]


def _described(record: Resource) -> str:
    member = (
        f" ({record['routing']}, {record['set_identifier']})" if record["set_identifier"] else ""
    )
    return f"the {record['type']} record {record['name']}{member}"


def _alias_changes(wanted: RecordArgs, found: Resource) -> Changes:
    assert wanted.alias
    names, zone_id = wanted.alias.target(wanted.type, wanted.zone)
    same = bare(found["alias"] or "") in names and found["alias_zone_id"] == zone_id
    changes = {} if same else change("alias", found["alias"], wanted.alias)
    return changes | differences(wanted.alias, found, "evaluate_health")


def _exported_alias(survey: Survey, found: Resource) -> Any:
    name, more = bare(found["alias"]), {"evaluate_health": found["evaluate_health"]}
    if found["type"] == "A" and ".elb." in name:
        for argument, kind in (("load_balancer", "aws_load_balancer"), ("elb", "aws_elb")):
            for each in survey.all(kind):
                if bare(each["dns_name"] or "") == name.removeprefix("dualstack."):
                    return {argument: each["name"], **more}
    own = found["alias_zone_id"] == found["zone_id"]
    return {"dns_name": name, **({} if own else {"zone_id": found["alias_zone_id"]}), **more}
