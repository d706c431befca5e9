"""Plans for VPCs."""

from collections.abc import Iterator

from pydantic import model_validator

from salt_ext.bridge.aws import AwsKind, TaggedArguments
from salt_ext.core.look import Look
from salt_ext.core.plan import Changes, Step, differences
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag
from salt_ext.providers.aws import vpc


class Wanted(TaggedArguments):
    cidr_block: vpc.Block | None = None
    """From /16 to /28. Required to create one."""
    dns_support: Flag | None = None
    """Whether Amazon's DNS server answers in it."""
    dns_hostnames: Flag | None = None
    """Whether instances get DNS names."""
    tenancy: vpc.Tenancy | None = None
    """`default` or `dedicated`. It changes in place only to `default`."""

    @model_validator(mode="after")
    def _dns(self) -> "Wanted":
        if self.dns_hostnames and self.dns_support is False:
            raise ValueError("`dns_hostnames` needs `dns_support`")
        return self


class Vpc(AwsKind[Wanted]):
    module = "aws_vpc"
    arguments = Wanted
    id_prefix = "vpc"
    has_dependents = True

    def detail(self, look: Look, wanted: Wanted, found: Resource) -> Resource:
        if not wanted.given(*vpc.ATTRIBUTES):
            return found
        return {**found, **look.call("aws_vpc.attributes", vpc_id=found["id"])}

    def immovable(self, wanted: Wanted, found: Resource) -> Changes:
        one_way = ("tenancy",) if wanted.tenancy == "dedicated" else ()
        return differences(wanted, found, "cidr_block", *one_way)

    def create(self, wanted: Wanted) -> Iterator[Step]:
        wanted.require("create a VPC", "cidr_block")
        sketch = {
            "cidr_block": wanted.cidr_block,
            "cidr_blocks": [wanted.cidr_block],
            "ipv6_cidr_blocks": [],
            "tenancy": wanted.tenancy or "default",
            "dns_support": True,
            "dns_hostnames": False,
            "dhcp_options_id": None,
            "tags": self.new_tags(wanted),
        }
        step = self.create_step(wanted, "cidr_block", "tenancy", "tags", sketch=sketch)
        yield self.also_makes(step, "aws_security_group", _default_group(step.makes[0][1]["id"]))

    def update(self, wanted: Wanted, found: Resource) -> Iterator[Step]:
        yield from self.tag_steps(wanted, found)
        if changes := differences(wanted, found, "tenancy"):
            yield self.step("share_tenancy", found, changes)
        if changes := differences(wanted, found, *wanted.given(*vpc.ATTRIBUTES)):
            yield self.step("set_dns", found, changes, **wanted.given(*changes))


def _default_group(vpc_id: str) -> Resource:
    """AWS gives every VPC this group, and later states of a dry run may name it."""
    group_id = f"{vpc_id}:default"
    return {
        "id": group_id,
        "name": "default",
        "vpc_id": vpc_id,
        "description": "default VPC security group",
        "ingress": [{"protocol": "all", "group": group_id}],
        "egress": [{"protocol": "all", "cidr": "0.0.0.0/0"}],
        "tags": {},
    }


KIND = Vpc()
