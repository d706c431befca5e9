"""The ``cnames`` of a balancer and the ``arecords`` of an interface."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from salt_ext.aws.route53 import dns_record, names
from salt_ext.aws.route53.dns_record.operations import ZONE, no_zone, one_zone
from salt_ext.core.plan import is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.values import Count, Flag, Text
from salt_ext.legacy.arguments import OldModel
from salt_ext.legacy.connection import AUTH, native_profile
from salt_ext.legacy.job import Job


class OldRecord(dns_record.Record):
    default_ttl = 60


def privacy(reader: Reader, old: Any) -> bool | None:
    """Without ``split_dns`` the one zone of a name is meant, be it public or private."""
    chosen = old.split_dns or old.private_zone or len(reader.matches(ZONE, old.zone)) > 1
    return old.private_zone if chosen else None


class Record(OldModel):
    name: names.DomainName
    zone: names.ZoneName
    ttl: Count | None = None
    provider: Literal["boto_route53"] = "boto_route53"
    wait_for_sync: Flag | None = None
    split_dns: Flag = False
    private_zone: Flag = False
    region: Text | None = None
    key: Text | None = Field(None, repr=False)
    keyid: Text | None = Field(None, repr=False)
    profile: Any = Field(None, repr=False)

    def locate(self, job: Job, record_type: str) -> "Located | None":
        """Return where the record is, or None if its zone does not exist."""
        profile = job.profile
        if own := self.given(*AUTH):
            profile = native_profile(job.scope, "route53", **job.old.given(*AUTH) | own)
        reader = job.reader(profile=profile)
        private = None if names.is_zone_id(self.zone) else privacy(reader, self)
        if not (zone := one_zone(reader.matches(ZONE, self.zone, private=private), self.zone)):
            return None
        names.check_within(self.name, zone)
        address: dict[str, Any] = {"zone": self.zone, "type": record_type, "profile": profile}
        address |= {} if private is None else {"private_zone": private}
        return Located(self, address, not is_planned(zone["id"]))

    def require_zone(self, job: Job, record_type: str) -> "Located":
        if located := self.locate(job, record_type):
            return located
        raise no_zone(self.zone)


@dataclass(frozen=True)
class Located:
    record: Record
    address: dict[str, Any]
    zone_exists: bool

    def values(self, job: Job) -> list[str]:
        asked = {"name": self.record.name, **self.address}
        found = self.zone_exists and job.run.call("aws_dns_record.get", asked)
        return found["values"] if found else []

    def converge(
        self, job: Job, argument: str, goal: str, value: str | None = None, wait: bool = True
    ) -> None:
        record = self.record
        wait = wait if record.wait_for_sync is None else record.wait_for_sync
        native = {**self.address, "values": value, "ttl": record.ttl, "wait": wait}
        job.converge(OldRecord(), goal, record.name, native, f"{argument}[{record.name}]")
