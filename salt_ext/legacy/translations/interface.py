"""``boto_ec2``: network interfaces and their private addresses."""

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from salt_ext.aws.ec2.elastic_ip import ElasticIp
from salt_ext.aws.ec2.network_interface import InterfaceArgs, NetworkInterface
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Plan, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.values import UNKNOWN, Address, Flag, Many, Name, Text
from salt_ext.legacy.adoption import Existing, OldKind
from salt_ext.legacy.arguments import OldState
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations import addresses
from salt_ext.legacy.translations.records import Record

_NOUN = "network interface"


def _domain(value: Any) -> Any:
    """The old argument named the address's domain, and only ``vpc`` is left of those."""
    return value in ("vpc", "standard") or value


class ARecord(Record):
    public: Flag = False


class _Interface(OldKind, NetworkInterface):
    create_only = ("subnet", "private_ip")
    remarked = ("private_ip",)


class Present(OldState):
    service = "ec2"
    needed = (("subnet_id", "subnet_name"),)
    plain: ClassVar = {
        "subnet_name": "subnet",
        "subnet_id": "subnet",
        "private_ip_address": "private_ip",
        "description": "description",
        "groups": "security_groups",
        "source_dest_check": "source_dest_check",
    }

    subnet_id: Name | None = None
    subnet_name: Name | None = None
    private_ip_address: Address | None = None
    description: Text | None = None
    groups: Annotated[Many[Name], Field(min_length=1)]
    source_dest_check: Flag = True
    allocate_eip: Annotated[Flag, BeforeValidator(_domain)] = False
    arecords: Many[ARecord] | None = None

    def perform(self, job: Job) -> None:
        records = [(each.public, each.require_zone(job, "A")) for each in self.arecords or ()]
        if not self.allocate_eip and any(public for public, _ in records):
            found = job.reader().find(_Interface.name, self.name)
            if not (found and found["public_ip"]):
                raise InputError("`arecords`: a public record needs `allocate_eip`.")
        found = job.converge(_Interface(), "present", self.name, self.native())["resource"] or {}
        public_ip = found.get("public_ip")
        if self.allocate_eip:
            handle = self.name if is_planned(found.get("id")) else found.get("id", self.name)
            held = found and job.reader().select(addresses.KIND, network_interface_id=found["id"])
            if not held:
                name, native = addresses.own_name(self.name, _NOUN), {"network_interface": handle}
                made = job.converge(ElasticIp(), "present", name, native, "elastic_ip")
                held = [made["resource"] or {}]
            public_ip = held[0].get("public_ip")
        for public, record in records:
            value = public_ip if public else found.get("private_ip") or self.private_ip_address
            record.converge(job, "arecords", "present", value or UNKNOWN)


class _Releasing(NetworkInterface):
    def plan_absent(self, reader: Reader, wanted: InterfaceArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        found = plan.resource
        held = reader.select(addresses.KIND, network_interface_id=found["id"]) if found else []
        return addresses.with_release(reader, plan, addresses.own_name(wanted.name, _NOUN), held)


class Absent(OldState):
    service = "ec2"

    release_eip: Flag = False
    arecords: Many[ARecord] | None = None
    """Not an old argument: these go too, while they point at the interface."""

    def perform(self, job: Job) -> None:
        found = job.reader().find(_Interface.name, self.name) if self.arecords else None
        for each in self.arecords or ():
            value = found and found["public_ip" if each.public else "private_ip"]
            if value and (record := each.locate(job, "A")) and record.values(job) == [value]:
                record.converge(job, "arecords", "absent")
        kind = _Releasing() if self.release_eip else NetworkInterface()
        job.converge(kind, "absent", self.name, {"detach": True})


class _PrivateAddresses(Existing, NetworkInterface):
    def absent(self, reader: Reader, wanted: InterfaceArgs) -> Plan:
        """Remove the addresses, and not the interface."""
        found, listed = reader.find(self.name, wanted.name), wanted.secondary_ips or []
        if found and found["private_ip"] in listed:
            raise InputError(
                f"`secondary_ips`: {found['private_ip']} is the primary address, which cannot go."
            )
        held = [each for each in listed if found and each in found["secondary_ips"]]
        return Plan([self.unassignment(found, held)] if found and held else [], found)


class PrivateIpsAbsent(OldState):
    service = "ec2"
    needed = (("network_interface_name", "network_interface_id"),)
    plain: ClassVar = {"private_ip_addresses": "secondary_ips"}

    network_interface_name: Name | None = None
    network_interface_id: Name | None = None
    private_ip_addresses: Annotated[Many[Address], Field(min_length=1)]

    @property
    def interface(self) -> str:
        return self.network_interface_name or self.network_interface_id or ""

    def perform(self, job: Job) -> None:
        job.converge(_PrivateAddresses(), "absent", self.interface, self.native())


class PrivateIpsPresent(PrivateIpsAbsent):
    allow_reassignment: Flag = False

    def perform(self, job: Job) -> None:
        native = self.native(purge=False, reassign=self.allow_reassignment)
        job.converge(_PrivateAddresses(), "present", self.interface, native)
