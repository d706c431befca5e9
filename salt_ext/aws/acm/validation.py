"""
The CNAME records by which ACM validates a domain, at issue and at each renewal.

All of an account's certificates for one domain share a record, in every region, and we see only one
region. So no certificate takes its record with it. One that we wrote has a mark, by which it does
not keep its zone from being deleted.
"""

from collections.abc import Sequence

from salt_ext.aws.client import Account
from salt_ext.aws.route53 import record_sets
from salt_ext.aws.route53.names import is_within
from salt_ext.aws.route53.record_sets import FOR_CERTIFICATES, Change, Held, Key
from salt_ext.core.errors import InputError
from salt_ext.core.record import Record
from salt_ext.core.resource import Resource

_TTL = 300


def zone_for(domain: str, zones: Sequence[Resource]) -> Resource:
    if around := [each for each in zones if is_within(domain, each["name"])]:
        return max(around, key=lambda it: len(it["name"]))
    names = ", ".join(each["name"] for each in zones)
    raise InputError(f"{domain} is not in {names}. Add its zone to `validation_zone`.")


def is_written(record: Resource, found: Resource | None) -> bool:
    return bool(found and found["values"] == [record["value"]])


def write(aws: Account, zone: Resource, record: Resource) -> None:
    """Write a validation record. Somebody else's gets no mark, and so is never deleted."""
    key = Key(record["name"], "CNAME")

    def changes(held: Held) -> list[Change]:
        found = record_sets.convert(zone, held, key) if key in held else None
        if is_written(record, found):
            return []
        if found and not record_sets.only_validates(record_sets.marks_in(held, key)):
            raise InputError(
                f"The record {key.name} holds {', '.join(found['values']) or 'an alias'}, and the "
                f"certificate needs {record['value']}. Correct or delete the record."
            )
        item = record_sets.plain_set(key, [record["value"]], _TTL)
        marks = {FOR_CERTIFICATES: "True", **Record().as_marks()}
        marking = record_sets.marking(held, key, record_sets.marks_naming(zone, key, item, marks))
        return [("UPSERT", item), *marking]

    record_sets.change(aws, zone, key.name, changes, wait=False)
