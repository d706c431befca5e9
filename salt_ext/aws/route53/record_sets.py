"""
Reads and writes the record sets of a zone, each with its marks.

A record has no tags, so its marks are a TXT record just below its name: ``_salt-ext-a.www`` for the
A record ``www``. Both change in one batch, and sort so close together that one page shows both.

A record has no identity beyond its name, so what it leads to is its ``incarnation``. The marks of a
record that was remade or edited by hand therefore own nothing, until a state declares it again.

Route 53's own API shows a change at once, and an upsert may be repeated, so there is no journal.
"""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from salt_ext.aws import waiters
from salt_ext.aws.arguments import chunks
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.route53.names import bare, canonical, escaped, text_of
from salt_ext.core.errors import ProviderError
from salt_ext.core.record import drop_copied_marks, naming, record_keys
from salt_ext.core.resource import Resource, digest

Change = tuple[str, Reply]
"""``CREATE``, ``UPSERT`` or ``DELETE``, and a record set."""

FOR_CERTIFICATES = "certificates"
"""The mark of a validation record."""
_PREFIX = "_salt-ext"
_MARKS_TTL, _MOST_CHANGES, _SYNC_TIMEOUT = 300, 100, 600.0
_LONGEST_NAME = 253
_ID = re.compile(r"([A-Z0-9]+)/(.+?)/([A-Z]+)(?:/(.+))?", re.S)
_POLICIES = {
    "Weight": "weighted",
    "Failover": "failover",
    "Region": "latency",
    "GeoLocation": "geolocation",
    "GeoProximityLocation": "geoproximity",
    "MultiValueAnswer": "multivalue",
    "CidrRoutingConfig": "IP-based",
}


class Key(NamedTuple):
    """Tells a record from the others of its zone."""

    name: str
    type: str
    set_identifier: str | None = None

    def id(self, zone_id: str) -> str:
        return "/".join(filter(None, (zone_id, *self)))

    @property
    def of_marks(self) -> "Key":
        member = f"-{digest(self.set_identifier)[:8]}" if self.set_identifier else ""
        return Key(f"{_PREFIX}-{self.type.lower()}{member}.{self.name}", "TXT")

    @property
    def has_room_for_marks(self) -> bool:
        return len(self.of_marks.name) <= _LONGEST_NAME

    @property
    def is_marks(self) -> bool:
        return self.type == "TXT" and self.name.startswith(f"{_PREFIX}-")


Held = dict[Key, Reply]


def parse_id(text: str) -> tuple[str, Key] | None:
    """The zone's id and the key, if ``text`` is a record's id."""
    return (match[1], Key(*match.groups()[1:])) if (match := _ID.fullmatch(text)) else None


def key_of(record: Resource) -> Key:
    return Key(record["name"], record["type"], record["set_identifier"])


def call(aws: Account, name: str, zone: Resource, **params: Any) -> Reply:
    """A call about a zone, which may be too new for Route 53 to know."""
    known = aws.parameters("route53", name)
    key = next(each for each in ("HostedZoneId", "ResourceId", "Id") if each in known)
    return aws.call("route53", name, lagging=_is_new(aws, zone), **{key: zone["id"]}, **params)


def _is_new(aws: Account, zone: Resource) -> Callable[[ProviderError], object]:
    return lambda error: error.code == "NoSuchHostedZone" and aws.window_left(zone["id"])


def _order(name: str) -> str:
    return ".".join(reversed(name.rstrip(".").lower().split("."))) + "."


def read(aws: Account, zone: Resource, name: str | None = None) -> Held:
    """All of a zone, or at least what has this name, and its marks."""
    start = {"StartRecordName": escaped(name), "MaxItems": "20"} if name else {}
    items: Iterable[Reply] = aws.api("route53").each(
        "list_resource_record_sets",
        "ResourceRecordSets",
        HostedZoneId=zone["id"],
        lagging=_is_new(aws, zone),
        **start,
    )
    if name:
        end = _end_of(name)
        items = itertools.takewhile(lambda it: _order(it["Name"]) <= end, items)
    return _by_key(items)


def read_many(aws: Account, zone: Resource, names: Iterable[str]) -> Held:
    """Return at least what has these names, with its marks. Each page starts at an unread name."""
    unread, held = sorted(names, key=lambda name: _order(escaped(name))), Held()
    while len(unread) > 1:
        page = call(aws, "list_resource_record_sets", zone, StartRecordName=escaped(unread[0]))
        held |= _by_key(items := page.get("ResourceRecordSets", ()))
        if not page.get("IsTruncated"):
            return held
        reached = _order(items[-1]["Name"]) if items else ""
        first, unread = unread[0], [name for name in unread[1:] if _end_of(name) >= reached]
        if _end_of(first) >= reached:
            held |= read(aws, zone, first)
    return held | read(aws, zone, unread[0]) if unread else held


def _end_of(name: str) -> str:
    """Return the place in a listing by which a name's records and their marks have all come."""
    return _order(f"{_PREFIX}.{escaped(name)}")


def _by_key(items: Iterable[Reply]) -> Held:
    return {Key(bare(it["Name"]), it["Type"], it.get("SetIdentifier")): it for it in items}


def _values(item: Reply) -> list[str]:
    return [each["Value"] for each in item.get("ResourceRecords", ())]


def marks_in(held: Held, key: Key) -> dict[str, str]:
    pairs = (text_of(each).partition("=") for each in _values(held.get(key.of_marks, {})))
    return {name: value for name, _, value in pairs}


def only_validates(marks: Mapping[str, str]) -> bool:
    """Whether we wrote the record for a certificate, so that no state declares it."""
    return marks.keys() - record_keys(marks) == {FOR_CERTIFICATES}


def convert(zone: Resource, held: Held, key: Key) -> Resource:
    item = held[key]
    alias = item.get("AliasTarget", {})
    routing = next((word for field, word in _POLICIES.items() if field in item), "other")
    values = canonical(key.type, _values(item))
    found = {
        "id": key.id(zone["id"]),
        "incarnation": digest(values, bare(alias.get("DNSName", "")).removeprefix("dualstack.")),
        **key._asdict(),
        "zone": zone["name"],
        "zone_id": zone["id"],
        "ttl": item.get("TTL"),
        "values": values,
        "alias": alias.get("DNSName"),
        "alias_zone_id": alias.get("HostedZoneId"),
        "evaluate_health": alias.get("EvaluateTargetHealth"),
        "routing": routing if key.set_identifier else "simple",
        "weight": item.get("Weight"),
        "failover": item.get("Failover"),
        "latency_region": item.get("Region"),
        "geolocation": item.get("GeoLocation"),
        "health_check": item.get("HealthCheckId"),
        "marks": marks_in(held, key),
    }
    drop_copied_marks(found)
    return found


def marks_naming(zone: Resource, key: Key, item: Reply, marks: Mapping[str, str]) -> dict[str, str]:
    """Return ``marks`` with their record naming this record set and what it leads to."""
    return naming(marks, convert(zone, {key: item}, key))


def plain_set(key: Key, values: list[str], ttl: int) -> Reply:
    listed = [{"Value": value} for value in canonical(key.type, values)]
    return {"Name": escaped(key.name), "Type": key.type, "TTL": ttl, "ResourceRecords": listed}


def marking(held: Held, key: Key, marks: Mapping[str, str]) -> list[Change]:
    """The changes that give a record exactly these marks."""
    if not marks:
        return [("DELETE", held[key.of_marks])] if key.of_marks in held else []
    values = [f"{name}={value}" for name, value in marks.items()]
    same = marks == marks_in(held, key)
    return [] if same else [("UPSERT", plain_set(key.of_marks, values, _MARKS_TTL))]


def removal(held: Held, key: Key) -> list[Change]:
    return [("DELETE", held[each]) for each in (key, key.of_marks) if each in held]


def change(
    aws: Account, zone: Resource, name: str, changes: Callable[[Held], list[Change]], wait: bool
) -> Held:
    """Send as one batch what ``changes`` makes of the records at a name, and return those."""
    held = read(aws, zone, name)
    batch = changes(held)
    try:
        _send(aws, zone, batch, wait)
    except ProviderError as error:
        # A repeat after a lost reply finds gone what it deletes.
        if error.code != "InvalidChangeBatch" or (now := read(aws, zone, name)) == held:
            raise
        _send(aws, zone, changes(now), wait)
    return held


def _send(aws: Account, zone: Resource, changes: list[Change], wait: bool, **how: Any) -> None:
    if not changes:
        return
    batch = {"Changes": [{"Action": action, "ResourceRecordSet": it} for action, it in changes]}
    reply = call(aws, "change_resource_record_sets", zone, ChangeBatch=batch, **how)
    if wait and (change_id := reply.get("ChangeInfo", {}).get("Id")):
        what = f"DNS record {bare(changes[0][1]['Name'])} to reach all servers"
        patient = aws.with_timeout(aws.patience(_SYNC_TIMEOUT))
        waiters.wait(patient, "route53", "ResourceRecordSetsChanged", {"Id": change_id}, what)


def drop_remains(aws: Account, zone: Resource) -> None:
    """
    Delete what is ours and alone keeps a zone from going.

    That is our validation records, and the marks of records that were deleted by hand.
    """
    held = read(aws, zone)
    own = [key for key in held if key.name != zone["name"] or key.type not in ("NS", "SOA")]
    if all(key.is_marks or only_validates(convert(zone, held, key)["marks"]) for key in own):
        # The marks go last: without them a record would no longer be known as ours.
        batch = [("DELETE", held[key]) for key in sorted(own, key=lambda it: it.is_marks)]
        for part in chunks(batch, _MOST_CHANGES):
            _send(aws, zone, part, wait=False, done=["InvalidChangeBatch"])
