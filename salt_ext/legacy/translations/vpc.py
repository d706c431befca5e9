"""``boto_vpc``: VPCs, subnets, internet gateways and DHCP options."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from salt_ext.aws.ec2.blocks import Block
from salt_ext.aws.ec2.dhcp_options import OPTIONS, DhcpOptions, Servers
from salt_ext.aws.ec2.internet_gateway import GatewayArgs, InternetGateway
from salt_ext.aws.ec2.subnet import Subnet
from salt_ext.aws.ec2.vpc import Tenancy, Vpc, VpcArgs
from salt_ext.core.errors import Blocked
from salt_ext.core.plan import SELF, Plan, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.values import Flag, Name, Whole, Word
from salt_ext.legacy.adoption import OldKind, OldSelectors
from salt_ext.legacy.arguments import OldState, OldTags
from salt_ext.legacy.job import Job

IN_VPC = {"vpc_name": "vpc", "vpc_id": "vpc"}


class VpcState(OldState):
    service = "vpc"


class InVpc(VpcState):
    exclusive: ClassVar[tuple[tuple[str, ...], ...]] = (("vpc_name", "vpc_id"),)

    vpc_name: Name | None = None
    vpc_id: Name | None = None
    tags: OldTags | None = None


class _Vpc(OldKind, Vpc):
    create_only = ("cidr_block", "tenancy", "tags")
    finishing = ("dns_support", "dns_hostnames")
    remarked = ("cidr_block", "tenancy")

    def finish(self, reader: Reader, wanted: Any, plan: Plan) -> Plan:
        """The old state named a new VPC's main route table, and trees manage it by that name."""
        plan, name = super().finish(reader, wanted, plan), f"{wanted.name}-default-table"
        if not plan.resource:
            vpc_id = plan.steps[0].makes[0][1]["id"]
            plan.steps.append(_naming(name, SELF, vpc_id, f"{vpc_id}:main"))
        elif plan.resource.get("token") and name in _tables_named_by(reader):
            vpc_id = plan.resource["id"]
            if not reader.matches("aws_route_table", name):
                plan.steps += [
                    _naming(name, vpc_id, vpc_id, table["id"])
                    for table in reader.select("aws_route_table", vpc=vpc_id)
                    if table["is_main"] and not table["name"]
                ]
        return plan


def _tables_named_by(reader: Reader) -> Iterator[Any]:
    for state in reader.run.history.states:
        yield state.name if state.function == "route_table_present" else None
        yield state.written.get("route_table_name")


def _naming(name: str, vpc: str, vpc_id: str, table_id: str) -> Step:
    planned: Resource = {"id": table_id, "name": name, "vpc_id": vpc_id, "is_main": True}
    planned |= {"routes": [], "other_routes": [], "subnet_ids": [], "tags": {"Name": name}}
    return Step(
        "aws_route_table.name_main",
        {"vpc": vpc, "name": name},
        change("main_route_table", None, name),
        makes=[("aws_route_table", planned)],
    )


class _TaggedVpc(OldSelectors, Vpc):
    narrowing = (("tags",),)

    def scope(self, reader: Reader, wanted: VpcArgs) -> dict[str, Any]:
        return {"tags": wanted.tags}


class Present(VpcState):
    plain: ClassVar = {
        "instance_tenancy": "tenancy",
        **{same: same for same in ("cidr_block", "dns_support", "dns_hostnames", "tags")},
    }

    cidr_block: Block
    instance_tenancy: Tenancy | None = None
    dns_support: Flag | None = None
    dns_hostnames: Flag | None = None
    tags: OldTags | None = None

    def perform(self, job: Job) -> None:
        job.converge(_Vpc(), "present", self.name, self.native())


class Absent(VpcState):
    tags: OldTags | None = None

    def perform(self, job: Job) -> None:
        job.converge(_TaggedVpc(), "absent", self.name, self.given("tags"))


class _Subnet(OldKind, Subnet):
    create_only = ("vpc", "cidr_block", "zone", "tags")
    finishing = ("map_public_ip",)
    remarked = ("cidr_block", "zone")


class SubnetPresent(InVpc):
    exclusive = (*InVpc.exclusive, ("route_table_id", "route_table_name"))
    plain: ClassVar = {
        **IN_VPC,
        "cidr_block": "cidr_block",
        "availability_zone": "zone",
        "tags": "tags",
        "route_table_name": "route_table",
        "route_table_id": "route_table",
    }

    cidr_block: Block
    availability_zone: Word | None = None
    route_table_id: Name | None = None
    route_table_name: Name | None = None
    auto_assign_public_ipv4: Flag = False

    def perform(self, job: Job) -> None:
        native = self.native(map_public_ip=self.auto_assign_public_ipv4 or None)
        job.converge(_Subnet(), "present", self.name, native)


class _SubnetById(OldSelectors, Subnet):
    narrowing = (("subnet_id",),)


class SubnetAbsent(VpcState):
    subnet_id: Name | None = None

    def perform(self, job: Job) -> None:
        job.converge(_SubnetById(), "absent", self.subnet_id or self.name)


class _Gateway(OldKind, InternetGateway):
    create_only = ("tags",)
    finishing = ("vpc",)

    def resolve(self, reader: Reader, wanted: Any, found: Resource | None) -> Any:
        attached = found and found["vpc_id"]
        return super().resolve(reader, wanted.but(vpc=None) if attached else wanted, found)


class _DetachedGateway(InternetGateway):
    def plan_delete(self, reader: Reader, wanted: GatewayArgs, found: Resource) -> Iterator[Step]:
        if found["vpc_id"]:
            raise Blocked(
                f"Internet gateway {label(found)} is attached to {found['vpc_id']}. "
                "Set `detach: True`."
            )
        return super().plan_delete(reader, wanted, found)


class InternetGatewayPresent(InVpc):
    plain: ClassVar = {**IN_VPC, "tags": "tags"}

    def perform(self, job: Job) -> None:
        job.converge(_Gateway(), "present", self.name, self.native())


class InternetGatewayAbsent(VpcState):
    detach: Flag = False

    def perform(self, job: Job) -> None:
        kind = InternetGateway() if self.detach else _DetachedGateway()
        job.converge(kind, "absent", self.name)


class _DhcpOptions(OldKind, DhcpOptions):
    create_only = (*OPTIONS, "tags")
    finishing = ("vpc",)
    remarked = tuple(OPTIONS)

    def prepare(self, reader: Reader, wanted: Any) -> Any:
        """A VPC that has been given another named set since keeps that one."""
        if wanted.vpc and reader.matches(self.name, wanted.name):
            vpc = reader.find("aws_vpc", wanted.vpc[0])
            held = vpc and vpc["dhcp_options_id"]
            if not vpc or (held and any(it["name"] for it in reader.matches(self.name, held))):
                wanted = wanted.but(vpc=None)
        return super().prepare(reader, wanted)

    def claims(self, wanted: Any, found: Resource) -> Mapping[str, Any]:
        """Claim nothing: the later of two sets keeps the VPC, so their states do not conflict."""
        return {}


class DhcpOptionsPresent(InVpc):
    plain: ClassVar = {
        **IN_VPC,
        "domain_name_servers": "dns_servers",
        "netbios_name_servers": "netbios_servers",
        **{same: same for same in ("domain_name", "ntp_servers", "netbios_node_type", "tags")},
    }

    dhcp_options_id: Name | None = None
    domain_name: Name | None = None
    domain_name_servers: Servers | None = None
    ntp_servers: Servers | None = None
    netbios_name_servers: Servers | None = None
    netbios_node_type: Whole | None = None

    def perform(self, job: Job) -> None:
        job.converge(_DhcpOptions(), "present", self.dhcp_options_id or self.name, self.native())


class _OptionsById(OldSelectors, DhcpOptions):
    narrowing = (("dhcp_options_id",),)


class DhcpOptionsAbsent(VpcState):
    dhcp_options_id: Name | None = None

    def perform(self, job: Job) -> None:
        job.converge(_OptionsById(), "absent", self.dhcp_options_id or self.name)
