"""Routes, as people write them and as EC2 shows them."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from salt_ext.aws.client import Reply
from salt_ext.core.arguments import Model
from salt_ext.core.fields import Api, Ref, arguments_of
from salt_ext.core.resource import Resource
from salt_ext.core.survey import Survey
from salt_ext.core.values import Cidr, Many, Name

_DESTINATIONS = ("DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId")
_MAY_PAUSE = ("instance", "network_interface", "peering_connection")
"""A route to these is a blackhole while an instance is stopped, or a request awaits its peer."""
_GATEWAYS = {"vgw": "vpn_gateway", "vpce": "vpc_endpoint"}


def _or_prefix_list(value: Any, as_cidr: ValidatorFunctionWrapHandler) -> Any:
    return value.strip() if str(value).strip().startswith("pl-") else as_cidr(value)


Destination = Annotated[Cidr, WrapValidator(_or_prefix_list)]


def _to(kind: str, unread: str | None = None) -> Ref:
    """AWS deletes a target from under its routes. An id with the prefix ``unread`` passes as is."""
    return Ref(kind, holds=False, as_is=unread and f"{unread}-[0-9a-f]{{8,17}}$")


class Route(Model):
    destination: Destination
    """An IPv4 or IPv6 block, or a prefix list id."""
    internet_gateway: Annotated[Name | None, Api("GatewayId"), _to("aws_internet_gateway")] = None
    """A name or an id."""
    nat_gateway: Annotated[Name | None, Api("NatGatewayId"), _to("aws_nat_gateway")] = None
    """A name or an id."""
    instance: Annotated[Name | None, Api("InstanceId"), _to("aws_instance")] = None
    """A name or an id."""
    network_interface: Annotated[
        Name | None, Api("NetworkInterfaceId"), _to("aws_network_interface")
    ] = None
    """A name or an id."""
    peering_connection: Annotated[
        Name | None,
        Api("VpcPeeringConnectionId"),
        Ref("aws_peering_connection", holds=False, anywhere=True),
    ] = None
    """A name or an id."""
    transit_gateway: Annotated[Name | None, Api("TransitGatewayId")] = None
    """An id."""
    vpn_gateway: Annotated[Name | None, Api("GatewayId")] = None
    """An id."""
    egress_only_gateway: Annotated[
        Name | None, Api("EgressOnlyInternetGatewayId"), _to("aws_egress_only_gateway", "eigw")
    ] = None
    """A name or an id. For IPv6."""
    vpc_endpoint: Annotated[Name | None, Api("VpcEndpointId")] = None
    """The id of a Gateway Load Balancer endpoint."""
    carrier_gateway: Annotated[Name | None, Api("CarrierGatewayId")] = None
    """An id."""
    local_gateway: Annotated[Name | None, Api("LocalGatewayId")] = None
    """An id."""
    core_network: Annotated[Name | None, Api("CoreNetworkArn")] = None
    """An ARN."""

    @model_validator(mode="after")
    def _one_target(self) -> "Route":
        if len(self.given(*TARGETS)) != 1:
            raise ValueError(f"give exactly one target of: {', '.join(TARGETS)}")
        if self.egress_only_gateway and "." in self.destination:
            raise ValueError("an egress-only gateway takes only IPv6; use a `nat_gateway`")
        return self

    @property
    def target(self) -> dict[str, str]:
        """The one key and its value."""
        return self.given(*TARGETS)

    def is_in(self, table: Resource) -> bool:
        own = route_to(table, self.destination)
        shown = own or route_to(table, self.destination, "other_routes")
        # A static route outranks a propagated one, and stays when that is withdrawn.
        counts = own or shown.get("origin") == "CreateRouteTable"
        return bool(counts) and self.target.items() <= shown.items()

    def is_blackhole(self, table: Resource) -> bool:
        """Return whether the table has this route, and its target is gone or detached."""
        dropped = route_to(table, self.destination).get("state") == "blackhole"
        return dropped and self.is_in(table) and not self.given(*_MAY_PAUSE)


TARGETS = {name: each.api.parameter for name, each in arguments_of(Route).items() if each.api}


def _distinct(routes: list[Route]) -> list[Route]:
    chosen: dict[str, Route] = {}
    for route in routes:
        if chosen.setdefault(route.destination, route) != route:
            raise ValueError(f"{route.destination} is given twice, with different targets")
    return list(chosen.values())


Routes = Annotated[Many[Route], Field(max_length=1000), AfterValidator(_distinct)]


def route_to(table: Resource, destination: str, key: str = "routes") -> dict[str, Any]:
    return next((each for each in table.get(key, ()) if each["destination"] == destination), {})


def address(destination: str) -> Reply:
    return {_DESTINATIONS[2 if destination.startswith("pl-") else ":" in destination]: destination}


def shown(items: list[Reply]) -> Resource:
    """A table's ``routes``, and the ``other_routes`` that no state may remove."""
    own, others = [], []
    for item in items:
        destination = next((item[key] for key in _DESTINATIONS if item.get(key)), None)
        gateway = item.get("GatewayId") or ""
        if not destination or gateway == "local":
            continue
        # A route to an instance names its interface too.
        target = {name: item[key] for name, key in TARGETS.items() if item.get(key)}
        if gateway:
            del target["internet_gateway"], target["vpn_gateway"]
            target[_GATEWAYS.get(gateway.partition("-")[0], "internet_gateway")] = gateway
        route = {"destination": destination, **target, "state": item.get("State")}
        origin = item.get("Origin") or "CreateRoute"
        of_endpoint = gateway.startswith("vpce-") and destination.startswith("pl-")
        known = gateway != "VpcLattice" and (target or route["state"] == "blackhole")
        if origin == "CreateRoute" and known and not of_endpoint:
            own.append(route)
        else:
            others.append({**route, "origin": origin})
    return {"routes": sorted(own, key=lambda it: it["destination"]), "other_routes": others}


def exported(survey: Survey, route: dict[str, Any]) -> dict[str, Any]:
    """A route to an instance shows its interface too, which may be one of several."""
    targets = [name for name in TARGETS if name in route]
    host = survey.get("aws_instance", route["instance"]) if "instance" in route else None
    alone = host and len(host["network_interface_ids"]) == 1
    key = targets[0] if alone else targets[-1]
    ref = arguments_of(Route)[key].ref
    target = survey.handle(ref.kind, route[key]) if ref else route[key]
    return {"destination": route["destination"], key: target}
