"""Plans for subnets."""

from collections.abc import Iterator
from typing import Any

from salt_ext.bridge.aws import AwsKind, TaggedArguments, in_vpc
from salt_ext.core.look import Look
from salt_ext.core.plan import Changes, Step, change, differences, target_of
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, Name, Word
from salt_ext.providers.aws import subnet
from salt_ext.providers.aws import vpc as vpcs


class Wanted(TaggedArguments):
    vpc: Name | None = None
    """Required to create one. Without it the name must be unique in the region."""
    cidr_block: vpcs.Block | None = None
    """Within the VPC's. Required to create one."""
    zone: Word | None = None
    """A zone's name or id. Default: AWS's choice."""
    map_public_ip: Flag | None = None
    """Whether new instances get a public address."""
    route_table: Name | None = None
    """Or list the subnet under the table's `subnets`."""


class Subnet(AwsKind[Wanted]):
    module = "aws_subnet"
    arguments = Wanted
    id_prefix = "subnet"
    has_dependents = True

    def scope(self, look: Look, wanted: Wanted) -> dict[str, Any]:
        return in_vpc(look, wanted.vpc)

    def resolve(self, look: Look, wanted: Wanted, found: Resource | None) -> Wanted:
        vpc = look.maybe("aws_vpc", wanted.vpc)
        vpc_id = vpc or (found and found["vpc_id"])
        table = look.maybe("aws_route_table", wanted.route_table, vpc_id=vpc_id)
        return wanted.but(vpc=vpc, route_table=table)

    def detail(self, look: Look, wanted: Wanted, found: Resource) -> Resource:
        if not wanted.route_table:
            return found
        if found["id"] in target_of(wanted.route_table)["subnet_ids"]:
            return {**found, "route_table_id": str(wanted.route_table)}
        tables = look.select("aws_route_table", subnet=found["id"])
        return {**found, "route_table_id": tables[0]["id"] if tables else None}

    def immovable(self, wanted: Wanted, found: Resource) -> Changes:
        zone = () if wanted.zone == found["zone_id"] else ("zone",)
        return differences(wanted, found, "cidr_block", *zone)

    def create(self, wanted: Wanted) -> Iterator[Step]:
        wanted.require("create a subnet", "vpc", "cidr_block")
        assert wanted.vpc and wanted.cidr_block
        subnet.check_fit(wanted.cidr_block, target_of(wanted.vpc))
        sketch = {
            "vpc_id": wanted.vpc,
            "cidr_block": wanted.cidr_block,
            "zone": None if subnet.is_zone_id(wanted.zone or "") else wanted.zone,
            "map_public_ip": False,
            "tags": self.new_tags(wanted),
        }
        yield self.create_step(wanted, "vpc", "cidr_block", "zone", "tags", sketch=sketch)

    def update(self, wanted: Wanted, found: Resource) -> Iterator[Step]:
        yield from self.tag_steps(wanted, found)
        if changes := differences(wanted, found, "map_public_ip"):
            yield self.step("set_map_public_ip", found, changes, enabled=wanted.map_public_ip)
        if wanted.route_table not in (None, old := found.get("route_table_id")):
            yield Step(
                "aws_route_table.associate",
                {"name": wanted.route_table, "subnet": found["id"]},
                change("route_table", old, wanted.route_table),
            )


KIND = Subnet()
