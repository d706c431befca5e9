"""``boto_vpc``: route tables."""

from collections.abc import Mapping
from typing import Any, ClassVar

from salt_ext.aws.ec2.route_table import RouteTable
from salt_ext.aws.ec2.routes import Destination
from salt_ext.core.errors import Ambiguous, InputError, NotFound
from salt_ext.core.plan import Resolved
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.values import Many, Name
from salt_ext.legacy.adoption import OldKind, OldSelectors
from salt_ext.legacy.arguments import OldModel
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations.nat import gateways_in
from salt_ext.legacy.translations.vpc import IN_VPC, InVpc, VpcState

_TARGETS = {
    "gateway_id": "internet_gateway",
    "internet_gateway_name": "internet_gateway",
    "instance_id": "instance",
    "instance_name": "instance",
    "interface_id": "network_interface",
    "interface_name": "network_interface",
    "nat_gateway_id": "nat_gateway",
    "nat_gateway_subnet_name": "nat_gateway",
    "nat_gateway_subnet_id": "nat_gateway",
    "vpc_peering_connection_id": "peering_connection",
    "vpc_peering_connection_name": "peering_connection",
}
# EC2 takes all of these as a GatewayId.
_GATEWAYS = {
    "vgw": "vpn_gateway",
    "vpce": "vpc_endpoint",
    "nat": "nat_gateway",
    "pcx": "peering_connection",
    "tgw": "transit_gateway",
}


class Route(OldModel):
    needed = (tuple(_TARGETS),)

    destination_cidr_block: Destination
    gateway_id: Name | None = None
    internet_gateway_name: Name | None = None
    instance_id: Name | None = None
    instance_name: Name | None = None
    interface_id: Name | None = None
    interface_name: Name | None = None
    nat_gateway_id: Name | None = None
    nat_gateway_subnet_name: Name | None = None
    nat_gateway_subnet_id: Name | None = None
    vpc_peering_connection_id: Name | None = None
    vpc_peering_connection_name: Name | None = None

    def native(self) -> dict[str, str]:
        target = self.renamed(_TARGETS)
        if self.gateway_id and (kind := _GATEWAYS.get(self.gateway_id.partition("-")[0])):
            target = {kind: self.gateway_id}
        return {"destination": self.destination_cidr_block, **target}


class _RouteTable(OldSelectors, OldKind, RouteTable):
    narrowing = (("routes",), ("vpc_name", "vpc_id"))
    create_only = ("tags",)

    def __init__(self, nat_subnets: Mapping[str, str]) -> None:
        self._nat_subnets = nat_subnets
        """By destination."""

    def resolve(self, reader: Reader, wanted: Any, found: Resource | None) -> Any:
        vpc = reader.maybe("aws_vpc", wanted.vpc)
        if found and vpc and found["vpc_id"] != vpc:
            raise InputError(
                f"Route table {label(found)} is in {found['vpc_id']}, not in {vpc.label}, and "
                "this state knows a table by its name in the whole region. Rename one of them."
            )
        vpc_id = vpc or (found and found["vpc_id"])
        routes = [
            route.but(nat_gateway=_gateway(reader, subnet, vpc_id))
            if (subnet := self._nat_subnets.get(route.destination))
            else route
            for route in wanted.routes
        ]
        return super().resolve(reader, wanted.but(routes=routes), found)


def _gateway(reader: Reader, subnet: str, vpc_id: Any) -> Resolved:
    gateways = gateways_in(reader, reader.ref("aws_subnet", subnet, vpc_id=vpc_id))
    if not gateways:
        raise NotFound(f"Subnet {subnet!r} has no NAT gateway. Declare one before this state.")
    if len(gateways) > 1:
        ids = ", ".join(each["id"] for each in gateways)
        raise Ambiguous(f"Subnet {subnet!r} has the NAT gateways {ids}. Use `nat_gateway_id`.")
    return Resolved.to(gateways[0], subnet)


class Present(InVpc):
    plain: ClassVar = {**IN_VPC, "tags": "tags"}
    reshaped: ClassVar = {"subnet_names": "subnets", "subnet_ids": "subnets"}

    routes: Many[Route] | None = None
    subnet_ids: Many[Name] | None = None
    subnet_names: Many[Name] | None = None

    def perform(self, job: Job) -> None:
        routes = [route for route in self.routes or () if route.gateway_id != "local"]
        nat_subnets = {
            route.destination_cidr_block: subnet
            for route in routes
            if (subnet := route.nat_gateway_subnet_name or route.nat_gateway_subnet_id)
        }
        lists = self.given("subnet_ids", "subnet_names").values()
        native = self.native(
            routes=[route.native() for route in routes],
            subnets=[subnet for each in lists for subnet in each] if lists else None,
        )
        job.converge(_RouteTable(nat_subnets), "present", self.name, native)


class Absent(VpcState):
    def perform(self, job: Job) -> None:
        job.converge(RouteTable(), "absent", self.name)
