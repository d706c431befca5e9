"""Subnets."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2 import associations, blocks
from salt_ext.aws.ec2.blocks import Block, Ipv6Block
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.vpc import IN_VPC, came_with_region
from salt_ext.aws.named import NameOrOff
from salt_ext.core import registry
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Fixed, Grants, Place, Ref, Required
from salt_ext.core.kind import REPLACE_IT
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Step, change, is_planned, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Name, Word


class SubnetArgs(Tagged):
    vpc: Annotated[Name | None, Api("VpcId"), IN_VPC, Required] = None
    """Without it the name must be unique in the region."""
    cidr_block: Annotated[Block | None, Api("CidrBlock"), Required, Fixed] = None
    """Within the VPC's."""
    zone: Annotated[Word | None, Api("AvailabilityZone"), Fixed, Place] = None
    """A zone's name or id. Default: AWS's choice."""
    map_public_ip: Annotated[
        Flag | None, Api("MapPublicIpOnLaunch", default=False, at_create=False)
    ] = None
    """Whether new instances get a public address."""
    route_table: Annotated[
        NameOrOff | None, Ref("aws_route_table", holds=False, late=True), Grants(False)
    ] = None
    """Or list the subnet under the table's `subnets`. False gives it the VPC's main table."""
    ipv6_cidr_block: Ipv6Block | None = None
    """Within the VPC's, or a number: 1 is its second /64. It can be added, but not changed."""
    assign_ipv6: Annotated[
        Flag | None, Api("AssignIpv6AddressOnCreation", default=False, at_create=False)
    ] = None
    """Whether new instances get an IPv6 address."""


class Subnet(Ec2Kind[SubnetArgs]):
    """
    Ensure that a subnet exists and is available.

    .. code-block:: yaml

        web-a:
          aws_subnet.present:
            - vpc: main
            - cidr_block: 10.0.1.0/24
            - zone: us-east-1a
            - map_public_ip: True

    These change in place:

    .. code-block:: yaml

        main:
          aws_vpc.present:
            - ipv6: True

        private:
          aws_route_table.present:
            - vpc: main

        web-a:
          aws_subnet.present:
            - map_public_ip: False
            - route_table: private
            - ipv6_cidr_block: 1
            - assign_ipv6: True
            - tags: {team: network}
    """

    name, noun, arguments = "aws_subnet", "subnet", SubnetArgs
    key, resource_type, missing = "SubnetId", "subnet", ("InvalidSubnetID.NotFound",)
    reading = Describe(
        "describe_subnets",
        "Subnets",
        "subnet",
        {"vpc_id": "vpc-id", "cidr_block": "cidr-block", "zone": "availability-zone"},
    )
    outputs: ClassVar = {
        "state": "State",
        "zone_id": "AvailabilityZoneId",
        "is_default": "DefaultForAz || `false`",
        "ipv6_cidr_block": None,
    }
    creation = Create(
        "create_subnet", "Subnet.SubnetId", "SubnetReady", conflicts=("InvalidSubnet.Conflict",)
    )
    deletion = Delete("delete_subnet", "SubnetDeleted")
    failed_states: ClassVar = {
        "failed": REPLACE_IT,
        "failed-insufficient-capacity": REPLACE_IT,
        "unavailable": "Wait until its zone is available again.",
    }
    guarded = True
    calls = ("aws_route_table.associate", "aws_route_table.disassociate")

    def convert(self, item: Reply) -> Resource:
        block = next(iter(blocks.associated(item, "Ipv6")), None)
        return super().convert(item) | {"ipv6_cidr_block": block}

    def resolve(self, reader: Reader, wanted: SubnetArgs, found: Resource | None) -> SubnetArgs:
        wanted = super().resolve(reader, wanted, found)
        if wanted.assign_ipv6 and not (found and found["ipv6_cidr_block"]):
            wanted.require("assign IPv6 addresses", "ipv6_cidr_block")
        if not wanted.ipv6_cidr_block or not (home := wanted.vpc or (found and found["vpc_id"])):
            return wanted
        vpc = reader.ref("aws_vpc", home).resource
        # A block that is only planned, or has just been added, is not known yet.
        note = reader.cloud.journal("aws_vpc").recall(vpc["name"] or vpc["id"])
        coming = vpc["ipv6"] or (note and "aws_vpc.set_ipv6" in note[1]["steps"])
        if coming and not vpc["ipv6_cidr_blocks"]:
            return wanted
        block = blocks.within(wanted.ipv6_cidr_block, vpc)
        return wanted.but(ipv6_cidr_block=block) if found and found["ipv6_cidr_block"] else wanted

    def observe(self, reader: Reader, wanted: SubnetArgs, found: Resource) -> Resource:
        if wanted.route_table is None:
            return found
        if wanted.route_table is False and found["id"] in associations.listed(reader, found):
            # The line has moved to a table's `subnets`, and that state now answers for it.
            return found
        if wanted.route_table and found["id"] in target_of(wanted.route_table)["subnet_ids"]:
            return {**found, "route_table_id": str(wanted.route_table)}
        tables = reader.select("aws_route_table", subnet=found["id"])
        return {**found, "route_table_id": tables[0]["id"] if tables else None}

    def compare(self, wanted: SubnetArgs, found: Resource, name: str) -> Changes:
        if name == "route_table" and wanted.route_table is False:
            return change(name, found.get("route_table_id"), None)
        if name == "zone" and wanted.zone == found["zone_id"]:
            return {}
        # A number is still a number only while the VPC's own block is not known.
        if name == "ipv6_cidr_block" and found[name] and ":" not in str(wanted.ipv6_cidr_block):
            return {}
        return super().compare(wanted, found, name)

    def immovable(self, wanted: SubnetArgs, found: Resource) -> Changes:
        once_set = ["ipv6_cidr_block"] if found["ipv6_cidr_block"] else []
        return self.changes(wanted, found, *self.fixed, *once_set)

    def can_coexist(self, wanted: SubnetArgs, found: Resource) -> bool:
        same_ipv6 = wanted.ipv6_cidr_block and wanted.ipv6_cidr_block == found["ipv6_cidr_block"]
        return not (same_ipv6 or blocks.overlapping([found], wanted.cidr_block or "0.0.0.0/0"))

    def claims(self, wanted: SubnetArgs, found: Resource) -> Mapping[str, Any]:
        taken = wanted.given("cidr_block", "ipv6_cidr_block").values()
        own = {f"the block {it} of {found['vpc_id']}": found["name"] or found["id"] for it in taken}
        return own | {f"the route table of {found['id']}": wanted.route_table or None}

    def validate(self, reader: Reader, wanted: SubnetArgs) -> None:
        assert wanted.vpc and wanted.cidr_block
        block = blocks.within(wanted.cidr_block, target_of(wanted.vpc))

        def check_overlap() -> None:
            for other in blocks.overlapping(reader.listing(self.name, vpc=wanted.vpc), block):
                if all(other["id"] != each["id"] for each in reader.subjects):
                    raise InputError(
                        f"{block} overlaps subnet {label(other)}. If that is this one under "
                        "another name, set `renamed_from`; if not, choose another block."
                    )

        if not is_planned(wanted.vpc):
            # A replace may have deleted the old subnet by the time EC2 refuses the new one.
            reader.check_ahead(check_overlap, always=wanted.replace)

    def planned(self, wanted: SubnetArgs) -> Resource:
        return super().planned(wanted.but(zone=None) if _is_zone_id(wanted.zone) else wanted)

    def plan_update(self, wanted: SubnetArgs, found: Resource) -> Iterator[Step]:
        if changes := self.changes(wanted, found, "ipv6_cidr_block"):
            yield self.step("add_ipv6", found, changes, block=wanted.ipv6_cidr_block)
        yield from super().plan_update(wanted, found)
        if changes := self.changes(wanted, found, "route_table"):
            function = "associate" if wanted.route_table else "disassociate"
            table = wanted.route_table or found["route_table_id"]
            arguments = {"name": table, "subnet": found["id"]}
            yield Step(
                f"aws_route_table.{function}", arguments, changes, cuts=not wanted.route_table
            )

    def send_create(self, aws: Account, wanted: SubnetArgs, params: Reply) -> Resource:
        assert wanted.vpc
        block = blocks.within(params["CidrBlock"], target_of(wanted.vpc))
        where = {"vpc_id": params["VpcId"]}
        if _is_zone_id(wanted.zone):
            params["AvailabilityZoneId"] = params.pop("AvailabilityZone")

        def holders() -> list[Resource]:
            return blocks.overlapping(self.fetch(aws, None, where), block)

        return self.create_once(aws, wanted.name, wanted.tags, params, holders=holders, where=where)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        stock = found["is_default"] and came_with_region(survey, found)
        return super().is_exported(survey, found) and not stock

    def exported(self, survey: Survey, found: Resource) -> State:
        return super().exported(survey, found | {"assign_ipv6": found["assign_ipv6"] or None})

    @operation("ModifySubnetAttribute", updates={"map_public_ip": "enabled"})
    def set_map_public_ip(self, aws: Account, subnet: Found, enabled: Flag) -> Resource:
        """Choose whether new instances get a public address."""
        self.call(aws, "modify_subnet_attribute", subnet, MapPublicIpOnLaunch={"Value": enabled})
        return self.until(aws, subnet, check=lambda found: found["map_public_ip"] == enabled)

    @operation("ModifySubnetAttribute", updates={"assign_ipv6": "enabled"})
    def set_assign_ipv6(self, aws: Account, subnet: Found, enabled: Flag) -> Resource:
        """Choose whether new instances get an IPv6 address."""
        params = {"AssignIpv6AddressOnCreation": {"Value": enabled}}
        self.call(aws, "modify_subnet_attribute", subnet, **params)
        return self.until(aws, subnet, check=lambda found: found["assign_ipv6"] == enabled)

    @operation("AssociateSubnetCidrBlock", "DescribeVpcs", example="web-a 1")
    def add_ipv6(self, aws: Account, subnet: Found, block: Ipv6Block) -> Resource:
        """Give the subnet an IPv6 block. A number stands for that /64 of the VPC's."""
        vpcs: Any = registry.kind("aws_vpc")
        vpc = vpcs.need(aws, subnet["vpc_id"])
        if not vpc["ipv6_cidr_blocks"] and (vpc["ipv6"] or aws.in_state):
            vpc = vpcs.wait(aws, "VpcIpv6Associated", vpc)
        wanted, held = blocks.within(block, vpc), subnet["ipv6_cidr_block"]
        if held not in (None, wanted):
            raise InputError(f"Subnet {label(subnet)} has {held} already, and can have only one.")
        return blocks.add_ipv6_once(self, aws, subnet, Ipv6CidrBlock=wanted)

    @operation("DescribeAvailabilityZones")
    def zones(self, aws: Account) -> list[str]:
        """Return the region's availability zones, without Local and Wavelength Zones."""
        return sorted(
            zone["ZoneName"]
            for zone in aws.ec2.all("describe_availability_zones", "AvailabilityZones")
            if zone.get("State", "available") == "available"
            and zone.get("ZoneType", "availability-zone") == "availability-zone"
        )


def _is_zone_id(zone: str | None) -> bool:
    return "-az" in (zone or "")
