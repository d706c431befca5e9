"""``boto_route53`` and ``boto3_route53``."""

import re
from typing import Annotated, Any, ClassVar

from pydantic import model_validator

from salt_ext.aws.route53.dns_record import Record
from salt_ext.aws.route53.dns_record import arguments as record
from salt_ext.aws.route53.dns_zone import Zone
from salt_ext.aws.route53.names import RecordType, ZoneName
from salt_ext.core.arguments import Model
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import InputError, NotFound
from salt_ext.core.resource import only, without_none
from salt_ext.core.values import Count, Flag, Many, Name, Text, Word
from salt_ext.legacy.adoption import OldSelectors
from salt_ext.legacy.arguments import OldModel, OldState, unsupported
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations.records import OldRecord, privacy

_SEVERAL = ("A", "AAAA", "MX", "NS", "SPF", "SRV", "TXT")
"""The types whose values were joined by commas."""
_ADDRESSES = {
    "private_ip_address": "private_ip",
    "ip_address": "public_ip",
    "dns_name": "public_dns_name",
    "public_dns_name": "public_dns_name",
    "private_dns_name": "private_dns_name",
    "id": "id",
}


class _Route53(OldState):
    service = "route53"


class _Record(OldSelectors, OldRecord):
    narrowing = (
        ("identifier",),
        ("SetIdentifier",),
        ("Name",),
        ("private_zone",),
        ("PrivateZone",),
    )


class _Zone(OldSelectors, Zone):
    narrowing = (("domain_name",), ("Name",), ("private_zone",), ("PrivateZone",))


class _ExistingZone(Zone):
    create_only = ("vpcs", "comment")


def _of_instance(name: str, attribute: str) -> str:
    return Reference("aws_instance", name, attribute, {}).text


class Absent(_Route53):
    plain: ClassVar = {"zone": "zone", "record_type": "type", "wait_for_sync": "wait"}

    zone: ZoneName
    record_type: RecordType
    identifier: Many[Name] | None = None
    wait_for_sync: Flag = True
    split_dns: Flag = False
    private_zone: Flag = False

    @model_validator(mode="after")
    def _pair(self) -> "Absent":
        if len(self.identifier or ()) > 2:
            raise ValueError("`identifier` is a name with a weight or a region, such as [blue, 10]")
        return self

    def address(self, job: Job) -> dict[str, Any]:
        return self.native(
            private_zone=privacy(job.reader(batched=True), self),
            set_identifier=self.identifier[0] if self.identifier else None,
        )

    def perform(self, job: Job) -> None:
        job.converge(_Record(), "absent", self.name, self.address(job))


class Present(Absent):
    plain: ClassVar = {**Absent.plain, "ttl": "ttl"}
    reshaped: ClassVar = {"value": "values"}

    value: Many[Text]
    ttl: Count | None = None

    def values(self) -> list[str]:
        side, colon, instance = self.value[0].partition(":") if self.value else ("", "", "")
        if colon and side in ("private", "public") and len(self.value) == 1:
            return [_of_instance(instance, f"{side}_ip")]
        return [part.strip() for each in self.value for part in self._split(each)]

    def _split(self, text: str) -> list[str]:
        sentence = self.record_type in ("TXT", "SPF") and not text.startswith('"')
        if sentence or self.record_type not in _SEVERAL:
            return [text]
        return re.findall(r'(?:"(?:[^"\\]|\\.)*"|[^,])+', text)

    def perform(self, job: Job) -> None:
        routing = {
            "weight" if each.isdigit() else "latency_region": each
            for each in (self.identifier or [])[1:]
        }
        native = self.address(job) | routing | {"values": self.values()}
        job.converge(OldRecord(), "present", self.name, native)


class ZoneAbsent(_Route53):
    exclusive = (("vpc_name", "vpc_id"),)
    reshaped: ClassVar = {"vpc_name": "vpcs", "vpc_id": "vpcs"}

    domain_name: ZoneName | None = None
    private_zone: Flag | None = None
    """With the next three, not an old argument of the removal: they choose among namesakes."""
    vpc_id: Name | None = None
    vpc_name: Name | None = None
    vpc_region: Word | None = None

    def place(self) -> dict[str, Any]:
        vpcs = {"vpcs": self.vpc_name or self.vpc_id, "region": self.vpc_region}
        return {"private": True, **without_none(vpcs)} if self.private_zone else {}

    def perform(self, job: Job) -> None:
        name = self.domain_name or self.name
        zones = job.reader().matches(Zone.name, name) if self.private_zone is None else []
        lone = {"private": zones[0]["private"]} if len(zones) == 1 else {}
        job.converge(_Zone(), "absent", name, lone | self.place())


class ZonePresent(ZoneAbsent):
    plain: ClassVar = {"comment": "comment"}

    caller_ref: Text | None = None
    """Unused: the journal's token does its job."""
    comment: Text | None = None

    def perform(self, job: Job) -> None:
        if self.private_zone and not self.given("vpc_name", "vpc_id"):
            raise InputError("A private zone needs `vpc_name` or `vpc_id`.")
        if not self.private_zone and self.given("vpc_name", "vpc_id"):
            job.warnings.append("The zone is public, since `private_zone` is not set.")
        native = self.native(**self.place())
        job.converge(_ExistingZone(), "present", self.domain_name or self.name, native)


# The arguments of boto3_route53 are spelt as the API's are, and one hides the type ``Name``.
_Name = Name


class Vpc(OldModel):
    needed = (("VPCId", "VPCName"),)

    VPCId: _Name | None = None
    VPCName: _Name | None = None
    VPCRegion: Word | None = None


class ApiZoneAbsent(_Route53):
    plain: ClassVar = {"PrivateZone": "private"}
    reshaped: ClassVar = {"VPCs": "vpcs"}

    Name: ZoneName | None = None
    PrivateZone: Flag = False
    VPCs: Many[Vpc] | None = None
    """Not an old argument of the removal: it chooses among namesakes."""

    def place(self) -> dict[str, Any]:
        regions = {each.VPCRegion for each in self.VPCs or ()} - {None}
        if len(regions) > 1:
            raise InputError("`VPCs` are in several regions, and a state manages those of one.")
        vpcs = [each.VPCId or each.VPCName for each in self.VPCs or ()]
        return self.native(vpcs=vpcs or None, region=next(iter(regions), None))

    def perform(self, job: Job) -> None:
        job.converge(_Zone(), "absent", self.Name or self.name, self.place())


class ApiZonePresent(ApiZoneAbsent):
    plain: ClassVar = {**ApiZoneAbsent.plain, "Comment": "comment"}

    CallerReference: Text | None = None
    Comment: Text = ""

    def perform(self, job: Job) -> None:
        if self.PrivateZone != bool(self.VPCs):
            raise InputError("`VPCs` and `PrivateZone: True` go together. Give both, or neither.")
        job.converge(Zone(), "present", self.Name or self.name, self.place())


class Target(Model):
    DNSName: _Name
    HostedZoneId: ZoneName
    EvaluateTargetHealth: Flag = False


class ApiRecordAbsent(_Route53):
    needed = (("HostedZoneId", "DomainName"),)
    plain: ClassVar = {
        "DomainName": "zone",
        "HostedZoneId": "zone",
        "PrivateZone": "private_zone",
        "Type": "type",
        "SetIdentifier": "set_identifier",
    }

    HostedZoneId: ZoneName | None = None
    DomainName: ZoneName | None = None
    PrivateZone: Flag = False
    Name: _Name | None = None
    Type: RecordType
    SetIdentifier: _Name | None = None

    def perform(self, job: Job) -> None:
        job.converge(_Record(), "absent", self.Name or self.name, self.native())


class ApiRecordPresent(ApiRecordAbsent):
    plain: ClassVar = {
        **ApiRecordAbsent.plain,
        "Weight": "weight",
        "Region": "latency_region",
        "GeoLocation": "geolocation",
        "Failover": "failover",
        "TTL": "ttl",
        "HealthCheckId": "health_check",
    }
    reshaped: ClassVar = {"ResourceRecords": "values", "AliasTarget": "alias"}

    Weight: record.Weight | None = None
    Region: Word | None = None
    GeoLocation: record.Location | None = None
    Failover: record.Failover | None = None
    TTL: Count | None = None
    ResourceRecords: Many[Text] | None = None
    AliasTarget: Target | None = None
    HealthCheckId: _Name | None = None
    TrafficPolicyInstanceId: Annotated[
        None, unsupported("a traffic policy writes its own records")
    ] = None

    def _value(self, job: Job, text: str) -> str:
        fields = text.split(":")
        if fields[0] != "magic" or len(fields) == 1:
            return f'"{text}"' if self.Type == "TXT" and not text.startswith('"') else text
        if len(fields) != 5 or fields[1] != "ec2_instance_tag" or fields[4] not in _ADDRESSES:
            raise InputError(
                f"`values`: {text!r:.80} is not magic:ec2_instance_tag:KEY:VALUE:ATTRIBUTE, with "
                f"one of {', '.join(_ADDRESSES)}."
            )
        key, name, attribute = fields[2:]
        if key != "Name":
            tagged = job.reader().select("aws_instance", tags={key: name})
            if not (found := only(tagged, "instance", f"{key}={name}")):
                raise NotFound(f"`values`: no instance has the tag {key}={name}.")
            name = found["id"]
        return _of_instance(name, _ADDRESSES[attribute])

    def perform(self, job: Job) -> None:
        target = self.AliasTarget
        native = self.native(
            values=[self._value(job, each) for each in self.ResourceRecords or ()] or None,
            alias=target
            and {
                "dns_name": target.DNSName,
                "zone_id": target.HostedZoneId,
                "evaluate_health": target.EvaluateTargetHealth,
            },
        )
        job.converge(Record(), "present", self.Name or self.name, native)
