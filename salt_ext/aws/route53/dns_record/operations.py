"""How records are found, and their execution functions. A ``zone`` is a domain or an id."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kind import AwsKind
from salt_ext.aws.route53 import record_sets
from salt_ext.aws.route53.dns_record.arguments import (
    Alias,
    Failover,
    Location,
    NameOrId,
    RecordArgs,
    Values,
    Weight,
)
from salt_ext.aws.route53.dns_zone import Zone
from salt_ext.aws.route53.names import RecordType, ZoneName, check_within, escaped, is_within
from salt_ext.aws.route53.record_sets import Change, Held, Key, key_of, parse_id
from salt_ext.core import registry
from salt_ext.core.errors import Ambiguous, InputError, NotFound
from salt_ext.core.operation import operation
from salt_ext.core.resource import Resource, Where, as_list, preferred, without_none
from salt_ext.core.values import Count, Flag, Many, Name, Word

ZONE, DEFAULT_TTL = "aws_dns_zone", 300
_CHANGING = ("ChangeResourceRecordSets", "GetChange")
_TARGET = ("TTL", "ResourceRecords", "AliasTarget")


def one_zone(found: list[Resource], name: str) -> Resource | None:
    if len(found) > 1:
        raise Ambiguous(
            f"More than one hosted zone is named {name!r}: {', '.join(it['id'] for it in found)}. "
            "Set `private_zone`, or give the id as `zone`."
        )
    return found[0] if found else None


def no_zone(zone: str) -> NotFound:
    return NotFound(f"No hosted zone has the name or id {zone!r}. Check `zone` and `private_zone`.")


class Operations(AwsKind[RecordArgs]):
    service = "route53"
    reads = ("ListResourceRecordSets", *Zone.reads, *Zone.reading.actions)
    calls = _CHANGING

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        places = [parse_id(each) or (None, Key(each, "")) for each in names or ()]
        ids = as_list(where.get("zone_id") or [zone_id for zone_id, _ in places] or None)
        zones = registry.kind(ZONE)
        found = []
        for zone in [zones.recall(aws, it) for it in {*ids}] if all(ids) else zones.find(aws):
            if not zone:
                continue
            inside = {
                key.name
                for zone_id, key in places
                if zone_id in (None, zone["id"]) and is_within(key.name, zone["name"])
            }
            if names is None:
                held = record_sets.read(aws, zone)
            else:
                held = record_sets.read_many(aws, zone, inside)
            keys = (key for key in held if names is None or key.name in inside)
            found += [record_sets.convert(zone, held, key) for key in keys if not key.is_marks]
        return found

    def write_marks(
        self, aws: Account, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        key = key_of(found)

        def changes(held: Held) -> list[Change]:
            marks = {**record_sets.marks_in(held, key), **put}
            return record_sets.marking(
                held, key, {k: v for k, v in marks.items() if k not in remove}
            )

        record_sets.change(aws, {"id": found["zone_id"]}, key.name, changes, wait=False)

    def _locate(
        self, aws: Account, name: str, zone: str | None, private: bool | None, *more: Any
    ) -> tuple[Resource | None, Key]:
        zone, key = parse_id(name) or (zone, Key(name, *more))
        if not zone or not key.type:
            raise InputError("Give the record's `zone` and `type`, or its id as `name`.")
        return self.get_zone(aws, zone, private), key

    @operation(example="example.com")
    def get_zone(
        self, aws: Account, zone: ZoneName, private_zone: Flag | None = None
    ) -> Resource | None:
        """Return the hosted zone, or None."""
        if known := aws.work.reads.get((ZONE, zone)):
            return known
        found = registry.kind(ZONE).find(aws, [zone])
        found = [
            each for each in found if private_zone in (None, each["private"]) or each["id"] == zone
        ]
        return one_zone(preferred(found, aws.stack, zone), zone)

    @operation(example="www.example.com example.com A")
    def get(
        self,
        aws: Account,
        name: NameOrId,
        zone: ZoneName | None = None,
        type: RecordType | None = None,
        private_zone: Flag | None = None,
        set_identifier: Name | None = None,
    ) -> Resource | None:
        """Return the record with this name and type, or with this id, or None."""
        home, key = self._locate(aws, name, zone, private_zone, type, set_identifier)
        if not home and zone:
            raise no_zone(zone)
        held = record_sets.read(aws, home, key.name) if home else {}
        return record_sets.convert(home, held, key) if home and key in held else None

    @operation(example="zone=example.com")
    def list_(
        self,
        aws: Account,
        names: Many[NameOrId] | None = None,
        zone: ZoneName | None = None,
        private_zone: Flag | None = None,
    ) -> list[Resource]:
        """Return the records that match all that is given. ``names`` may hold ids."""
        home = self.get_zone(aws, zone, private_zone) if zone else None
        if zone and not home:
            raise no_zone(zone)
        return self.find(aws, names, {"zone_id": home and home["id"]})

    def find_replaced(self, aws: Account, replaces: list[str] | None = None) -> list[Resource]:
        """Return what a direct call of ``create`` would delete, for the gate."""
        return self.find(aws, replaces or [])

    @operation(
        *_CHANGING, example="www.example.com example.com A 192.0.2.1", destroys="find_replaced"
    )
    def create(
        self,
        aws: Account,
        name: NameOrId,
        zone: ZoneName,
        type: RecordType,
        values: Values | None = None,
        ttl: Count = DEFAULT_TTL,
        private_zone: Flag | None = None,
        wait: Flag = True,
        alias: Alias | None = None,
        set_identifier: Name | None = None,
        weight: Weight | None = None,
        failover: Failover | None = None,
        latency_region: Word | None = None,
        geolocation: Location | None = None,
        health_check: Name | None = None,
        replaces: Many[Name] | None = None,
    ) -> Resource:
        """
        Create the record, or overwrite it. ``wait`` returns once all Route 53's servers have it.

        The records of its name whose ids are in ``replaces`` go in the same change.
        """
        place = {"name": name, "zone": zone, "type": type, "set_identifier": set_identifier}
        policy = {"latency_region": latency_region, "geolocation": geolocation}
        wanted = RecordArgs.check(
            place
            | policy
            | {"values": values, "alias": alias, "weight": weight, "failover": failover}
        )
        if not values and not alias:
            raise InputError("To create a DNS record, give `values` or `alias`.")
        if not (home := self.get_zone(aws, wanted.zone, private_zone)):
            raise no_zone(zone)
        check_within(wanted.name, home)
        key, new = wanted.key, self._target(aws, wanted, home, ttl)
        routing: Reply = {
            "SetIdentifier": key.set_identifier,
            "Weight": weight,
            "Failover": failover,
        }
        routing |= {"Region": latency_region, "GeoLocation": geolocation}
        new |= without_none({**routing, "HealthCheckId": health_check})
        fresh = aws.work.marks and {**aws.work.marks, "token": uuid.uuid4().hex}
        if not key.has_room_for_marks and fresh.keys().isdisjoint(("stack", "protect")):
            fresh = {}
        after: Held = {}

        def changes(held: Held) -> list[Change]:
            going = [it for it in held if it.id(home["id"]) in (replaces or ())]
            old = {} if key in going else held.get(key, {})
            after[key] = {k: v for k, v in old.items() if k not in _TARGET} | new
            after[key]["Name"] = old.get("Name", new["Name"])
            batch = [it for each in going if each != key for it in record_sets.removal(held, each)]
            batch += [("DELETE", held[key])] if key in going else []
            # The marks of a record that was deleted by hand must not pass to a new one.
            before = record_sets.convert(home, held, key) if old else {"marks": fresh}
            marks = record_sets.marks_naming(home, key, after[key], before["marks"])
            own = [] if "copied_marks" in before else record_sets.marking(held, key, marks)
            if key.of_marks in held and not own:
                after[key.of_marks] = held[key.of_marks]
            after.update((key.of_marks, item) for action, item in own if action == "UPSERT")
            return [*batch, ("CREATE" if key in going else "UPSERT", after[key]), *own]

        held = record_sets.change(aws, home, key.name, changes, wait)
        ids = [each.id(home["id"]) for each in held if each != key]
        self.note_gone(aws, [{"id": it} for it in ids if it in (replaces or ())], for_good=False)
        return record_sets.convert(home, after, key)

    def _target(self, aws: Account, wanted: RecordArgs, zone: Resource, ttl: int) -> Reply:
        if not wanted.alias:
            return record_sets.plain_set(wanted.key, wanted.values or [], ttl)
        alias = self.resolver(aws).model(wanted.alias)
        names, zone_id = alias.target(wanted.type, zone["id"])
        if not zone_id:
            raise InputError(
                f"The cloud names no hosted zone for {names[0]}. Give the `alias` as `dns_name` "
                "and `zone_id`."
            )
        evaluate = bool(wanted.failover) if alias.evaluate_health is None else alias.evaluate_health
        target = {
            "DNSName": escaped(names[0]),
            "HostedZoneId": zone_id,
            "EvaluateTargetHealth": evaluate,
        }
        return {"Name": escaped(wanted.name), "Type": wanted.type, "AliasTarget": target}

    def find_record(self, aws: Account, name: str, **given: Any) -> list[Resource]:
        """Return what a direct call of ``delete`` would delete, for the gate."""
        place = (given.get(key) for key in ("zone", "private_zone", "type", "set_identifier"))
        home, key = self._locate(aws, name, *place)
        held = record_sets.read(aws, home, key.name) if home else {}
        return [record_sets.convert(home, held, key)] if home and key in held else []

    @operation(*_CHANGING, example="www.example.com example.com A", destroys="find_record")
    def delete(
        self,
        aws: Account,
        name: NameOrId,
        zone: ZoneName | None = None,
        type: RecordType | None = None,
        private_zone: Flag | None = None,
        wait: Flag = True,
        set_identifier: Name | None = None,
    ) -> Resource | None:
        """Delete the record. Returns it, or None if there was none."""
        home, key = self._locate(aws, name, zone, private_zone, type, set_identifier)
        if not home:
            return None
        held = record_sets.change(
            aws, home, key.name, lambda it: record_sets.removal(it, key), wait
        )
        self.note_gone(aws, [{"id": key.id(home["id"])}], for_good=False)
        return record_sets.convert(home, held, key) if key in held else None
