"""NAT gateways, and the address that we allocate for one that is given none."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import model_validator

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.vpc import IN_VPC
from salt_ext.aws.tagging import Tags
from salt_ext.core import marking, registry
from salt_ext.core.errors import Blocked
from salt_ext.core.fields import Api, Fixed, Place, Ref, Required, Selector
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Plan, Step, change, is_planned, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.record import Record
from salt_ext.core.resource import Resource, label, mark_of
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Lower, Name

Connectivity = Annotated[Literal["public", "private"], Lower]
ADDRESS = "aws_elastic_ip"
_ADDRESS, _SUBNET = Ref(ADDRESS), Ref("aws_subnet")
_PRIMARY = "(NatGatewayAddresses[?IsPrimary] || NatGatewayAddresses)[0]"
_SUFFIX = " (NAT gateway)"
_PART_OF = "part-of"
"""The mark for the stack of a gateway's own address. With ``stack`` it would pass for an orphan."""


def address_name(name: str) -> str:
    return name[:240] + _SUFFIX


def comes_with_gateway(address: Resource) -> bool:
    """Whether a gateway's state allocated the address, and so releases it."""
    named = (address["name"] or "").endswith(_SUFFIX)
    # With the mark `stack`, a state of its own has adopted the address.
    return bool(address.get("token")) and named and not mark_of(address, "stack")


class NatArgs(Tagged):
    subnet: Annotated[Name | None, Api("SubnetId"), _SUBNET, Required, Fixed, Place, Selector] = (
        None
    )
    """For a public gateway, one that has a route to the internet gateway."""
    vpc: Annotated[Name | None, IN_VPC] = None
    """Narrows the search for the gateway and its subnet. Default: the subnet's."""
    allocation_id: Annotated[
        Name | None, Api("AllocationId", f"{_PRIMARY}.AllocationId"), _ADDRESS, Fixed
    ] = None
    """An elastic IP, by id or name. Default: one is allocated, and released with the gateway."""
    connectivity: Annotated[
        Connectivity | None, Api("ConnectivityType", default="public"), Fixed
    ] = None
    """`public` (the default for a new one) or `private`."""

    @model_validator(mode="after")
    def _address(self) -> "NatArgs":
        if self.connectivity == "private" and self.allocation_id:
            raise ValueError("a private NAT gateway takes no `allocation_id`")
        return self


class NatGateway(Ec2Kind[NatArgs]):
    """
    Ensure that a NAT gateway exists and is available.

    A replace makes the new gateway, moves the routes to it, and then deletes the old one. Only
    when both have the same ``allocation_id`` must the old one go first.

    .. code-block:: yaml

        main:
          aws_vpc.present:
            - cidr_block: 10.0.0.0/16

        main-gateway:
          aws_internet_gateway.present:
            - vpc: main

        main-nat:
          aws_nat_gateway.present:
            - subnet: web-a

    These change in place:

    .. code-block:: yaml

        main-nat:
          aws_nat_gateway.present:
            - tags: {team: network}
    """

    name, noun, arguments = "aws_nat_gateway", "NAT gateway", NatArgs
    key, resource_type, missing = "NatGatewayId", "natgateway", ("NatGatewayNotFound",)
    reading = Describe(
        "describe_nat_gateways",
        "NatGateways",
        "nat",
        {"vpc_id": "vpc-id", "subnet_id": "subnet-id"},
        filter_key="Filter",
    )
    outputs: ClassVar = {
        "state": "State",
        "state_reason": "FailureMessage",
        "vpc_id": "VpcId",
        "public_ip": f"{_PRIMARY}.PublicIp",
        "private_ip": f"{_PRIMARY}.PrivateIp",
        "network_interface_id": f"{_PRIMARY}.NetworkInterfaceId",
    }
    creation = Create(
        "create_nat_gateway", "NatGateway.NatGatewayId", "NatGatewayAvailable", token="ClientToken"
    )
    deletion = Delete("delete_nat_gateway", "NatGatewayEnded")
    may_lack = ("allocation_id",)
    dead, ended = ("deleting", "deleted", "failed"), ("deleted", "failed")
    timeout, list_by = 1800.0, ("subnet",)
    guarded = coexists = True
    calls = ("aws_elastic_ip.create", "aws_elastic_ip.delete", "aws_route_table.set_route")

    def scope(self, reader: Reader, wanted: NatArgs) -> dict[str, Any]:
        if wanted.subnet and not wanted.vpc:
            return {"vpc_id": reader.ref("aws_subnet", wanted.subnet).resource["vpc_id"]}
        return super().scope(reader, wanted)

    def unnamed_needs(
        self, given: Mapping[str, Any], named: Callable[[str], list[Mapping[str, Any]]]
    ) -> tuple[str, ...]:
        private = str(given.get("connectivity")).strip().lower() == "private"
        return () if private else ("aws_internet_gateway",)

    def blockers(self, reader: Reader, wanted: NatArgs, found: Resource) -> list[Resource]:
        return []

    def can_coexist(self, wanted: NatArgs, found: Resource) -> bool:
        return not wanted.allocation_id or wanted.allocation_id != found["allocation_id"]

    def claims(self, wanted: NatArgs, found: Resource) -> Mapping[str, Any]:
        holder = wanted.allocation_id and (found["name"] or found["id"])
        return {f"the holder of {wanted.allocation_id}": holder}

    def validate(self, reader: Reader, wanted: NatArgs) -> None:
        """AWS would take minutes to fail over a taken address. Ours tells of an edited name."""
        if wanted.connectivity == "private":
            return
        given, vpc_id = wanted.allocation_id, target_of(wanted.subnet or "")["vpc_id"]
        addresses = [target_of(given)] if given else self._addresses(reader, wanted.name)
        held = {each["id"]: each for each in addresses if each.get("association_id")}
        for other in reader.select(self.name) if held else ():
            address = held.get(other["allocation_id"])
            if not address or any(other["id"] == it["id"] for it in reader.subjects):
                continue
            # A namesake in another VPC, or one that a stack has renamed, keeps its address.
            if given or (other["vpc_id"] == vpc_id and not mark_of(other, "name")):
                raise Blocked(
                    f"The address {label(address)} is held by NAT gateway {label(other)}. If that "
                    f"is this one, restore its `Name` or set `renamed_from`; if not, "
                    f"{'choose another' if given else 'rename the'} address."
                )

    def planned(self, wanted: NatArgs) -> Resource:
        vpc_id = target_of(wanted.subnet or "")["vpc_id"]
        return super().planned(wanted) | {"state": "available", "vpc_id": vpc_id}

    def plan_update(self, wanted: NatArgs, found: Resource) -> Iterator[Step]:
        if found["state"] == "pending":
            yield self.step("wait", found, {})
        yield from super().plan_update(wanted, found)

    def finish(self, reader: Reader, wanted: NatArgs, plan: Plan) -> Plan:
        # Without a gateway, an idle address is one that the create is about to use.
        if plan.resource and not any(step.action == "create" for step in plan.steps):
            plan.steps += self._releases(reader, wanted, plan.resource)
        return super().finish(reader, wanted, plan)

    def plan_absent(self, reader: Reader, wanted: NatArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        plan.steps += self._releases(reader, wanted, plan.resource)
        return plan

    def plan_delete(self, reader: Reader, wanted: NatArgs, found: Resource) -> Iterator[Step]:
        held = [] if is_planned(found["id"]) else reader.many(ADDRESS, _allocation(found))
        own = [(ADDRESS, each["id"]) for each in _released(held)]
        yield dataclasses.replace(self.delete_step(found), ends=own)

    def _addresses(self, reader: Reader, name: str) -> list[Resource]:
        return _own(reader.matches(ADDRESS, address_name(name)), reader.cloud.stack)

    def _releases(self, reader: Reader, wanted: NatArgs, found: Resource | None) -> Iterator[Step]:
        """Addresses that we allocated for a gateway of this name, and that none uses."""
        if found and found["connectivity"] == "public" and not found["allocation_id"]:
            return  # It has one, and the reply does not say which.
        addresses = self._addresses(reader, (found and found["name"]) or wanted.name)
        others = [it for it in addresses if not found or it["id"] != found["allocation_id"]]
        for address in _idle(others, reader.call(f"{self.name}.list") if others else []):
            changes = change("addresses", [address["id"]], [])
            note = f"Its address {address['public_ip']} serves no gateway."
            release = registry.kind(ADDRESS).delete_step(address)
            yield dataclasses.replace(release, action="tidy", changes=changes, note=note)

    def _own_address(self, aws: Account, name: str) -> Resource:
        """The one that an interrupted run left, else a new one."""
        kind: Any = registry.kind(ADDRESS)
        own = _own(kind.find(aws, [address_name(name)]), aws.stack)
        if left := _idle(own, self.find(aws) if own else []):
            address = min(left, key=lambda each: ("spare" in each, each["id"]))
            # A gateway that is being deleted may still have it.
            patient = aws.with_timeout(aws.patience(self.timeout))
            return dict(
                kind.until(patient, address, "be free", lambda it: not it["association_id"])
            )
        work = aws.work
        own_marks = Record().as_marks() | ({_PART_OF: aws.stack} if aws.stack else {})
        marks, work.marks = work.marks, own_marks
        try:
            address = dict(kind.create(aws, address_name(name)))
        finally:
            work.marks = marks
        marking.complete_record(kind, aws, address)
        return address

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        if successor := self.successor(aws, found):
            self._hand_over(aws, found, self.wait_(aws, successor))
        super().delete_and_wait(aws, found)
        addresses = registry.kind(ADDRESS)
        for address in _released(addresses.find(aws, _allocation(found))):
            addresses.delete_and_wait(aws, address)
        return found

    def _hand_over(self, aws: Account, old: Resource, new: Resource) -> None:
        tables: Any = registry.kind("aws_route_table")
        for table in tables.find(aws, None, {"vpc_id": old["vpc_id"]}):
            for route in table["routes"]:
                if route.get("nat_gateway") == old["id"]:
                    tables.set_route(aws, table["id"], route["destination"], nat_gateway=new["id"])

    def exported(self, survey: Survey, found: Resource) -> State:
        address = survey.get(ADDRESS, found["allocation_id"])
        implied = {
            "allocation_id": address["id"] if address and not comes_with_gateway(address) else None,
            "connectivity": "private" if found["connectivity"] == "private" else None,
        }
        return super().exported(survey, found | implied)

    @operation(example="main-nat web-a")
    def create(
        self,
        aws: Account,
        name: Name,
        subnet: Annotated[Resource, _SUBNET],
        allocation_id: Annotated[Resource | None, _ADDRESS] = None,
        connectivity: Connectivity = "public",
        tags: Tags | None = None,
    ) -> Resource:
        """
        Create a NAT gateway, and return it once it is available.

        A public one with no ``allocation_id`` gets its own address, which ``delete`` releases.
        """
        self.check_name(name)
        address = allocation_id or (
            self._own_address(aws, name) if connectivity == "public" else {}
        )
        params: Reply = {"SubnetId": subnet["id"], "ConnectivityType": connectivity}
        return self.create_once(aws, name, tags, params | {"AllocationId": address.get("id")})

    def lost_by_delete(
        self, aws: Account, name: str, vpc: str | None = None
    ) -> list[Resource | tuple[str, Resource]]:
        """Return the gateway that a direct call of ``delete`` would delete, and its own address."""
        gateways = self.find_to_delete(aws, name, vpc=vpc)
        held = [each for gateway in gateways for each in _allocation(gateway)]
        own = _released(registry.kind(ADDRESS).find(aws, held))
        return [*gateways, *((ADDRESS, each) for each in own)]

    @operation(destroys="lost_by_delete")
    def delete(self, aws: Account, name: Name, vpc: Name | None = None) -> Resource | None:
        """Delete the gateway with its own address. Returns it, or None if there was none."""
        found: Resource | None = super().delete(aws, name, vpc=vpc)
        return found

    @operation()
    def wait_(self, aws: Account, gateway: Found) -> Resource:
        """Wait until the gateway is available."""
        return self.wait(aws, "NatGatewayAvailable", gateway)


def _allocation(gateway: Resource) -> list[str]:
    """Return the id of the gateway's address, if it has one."""
    return [gateway["allocation_id"]] if gateway["allocation_id"] else []


def _released(addresses: list[Resource]) -> list[Resource]:
    """Return those of a gateway's addresses that are released when the gateway is deleted."""
    return [each for each in addresses if comes_with_gateway(each) and not each["instance_id"]]


def _own(addresses: list[Resource], stack: str | None) -> list[Resource]:
    return [
        it for it in addresses if comes_with_gateway(it) and mark_of(it, _PART_OF) in (stack, None)
    ]


def _idle(addresses: list[Resource], gateways: list[Resource]) -> list[Resource]:
    used = {each["allocation_id"] for each in gateways}
    # One whose reply lacks its allocation id goes by its IP, and may be any gateway's.
    used |= {each["public_ip"] for each in addresses}
    return [each for each in addresses if each["id"] not in used and not each["instance_id"]]
