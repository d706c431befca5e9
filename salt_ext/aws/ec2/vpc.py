"""VPCs."""

import dataclasses
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from pydantic import model_validator

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.blocks import Block, add_ipv6_once, associated, associations
from salt_ext.aws.ec2.describe import Describe, filters
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Fixed, Grants, Ref, Required
from salt_ext.core.operation import Found, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import SELF, Changes, Plan, Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_named, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Lower, Many, Name, TextMap
from salt_ext.core.wait import NotYet

_DNS = {"dns_support": "EnableDnsSupport", "dns_hostnames": "EnableDnsHostnames"}


Tenancy = Annotated[Literal["default", "dedicated"], Lower]
IN_VPC = Ref("aws_vpc", scope=True)
"""For the argument ``vpc`` of a kind whose name is unique within a VPC."""
SERVES_VPC = dataclasses.replace(IN_VPC, serves=True)
DEFAULT_GROUP = Grants(["default"])
"""For security groups of which there must be one: without them, a resource has its VPC's own."""
ATTACHED_VPC = "Attachments[?State != 'detached'] | [0].VpcId"
"""Where a gateway shows its VPC."""


class VpcArgs(Tagged):
    cidr_block: Annotated[Block | None, Api("CidrBlock"), Required, Fixed] = None
    """From /16 to /28."""
    tenancy: Annotated[Tenancy | None, Api("InstanceTenancy", default="default")] = None
    """`default` or `dedicated`. It changes in place only to `default`."""
    dns_support: Flag | None = None
    """Whether Amazon's DNS server answers in it."""
    dns_hostnames: Flag | None = None
    """Whether instances get DNS names."""
    ipv6: Flag | None = None
    """Whether it has an IPv6 block. AWS chooses a /56, and `False` gives that up for good."""

    @model_validator(mode="after")
    def _dns(self) -> "VpcArgs":
        if self.dns_hostnames and self.dns_support is False:
            raise ValueError("`dns_hostnames` needs `dns_support`")
        return self


class Vpc(Ec2Kind[VpcArgs]):
    """
    Ensure that a VPC exists and is available.

    .. code-block:: yaml

        main:
          aws_vpc.present:
            - cidr_block: 10.0.0.0/16
            - dns_hostnames: True

    These change in place:

    .. code-block:: yaml

        main:
          aws_vpc.present:
            - dns_hostnames: False
            - dns_support: False
            - ipv6: True
            - tags: {team: network}
    """

    name, noun, arguments = "aws_vpc", "VPC", VpcArgs
    key, resource_type, missing = "VpcId", "vpc", ("InvalidVpcID.NotFound",)
    reading = Describe(
        "describe_vpcs",
        "Vpcs",
        "vpc",
        {"cidr_block": "cidr", "dhcp_options_id": "dhcp-options-id", "is_default": "is-default"},
    )
    outputs: ClassVar = {
        "state": "State",
        "is_default": "IsDefault || `false`",
        "dhcp_options_id": "DhcpOptionsId",
        "owner_id": "OwnerId",
        **dict.fromkeys(("cidr_blocks", "ipv6", "ipv6_cidr_blocks", *_DNS)),
    }
    creation = Create("create_vpc", "Vpc.VpcId", "VpcReady")
    deletion = Delete("delete_vpc", "VpcDeleted")
    guarded = coexists = True

    def convert(self, item: Reply) -> Resource:
        found = super().convert(item)
        return found | {
            "cidr_blocks": associated(item) or [*filter(None, [found["cidr_block"]])],
            "ipv6": bool(associations(item, "Ipv6")),
            "ipv6_cidr_blocks": associated(item, "Ipv6"),
        }

    @detail(*_DNS, calls=["DescribeVpcAttribute"])
    def _dns(self, aws: Account, found: Resource, wanted: VpcArgs | None) -> Resource:
        return self.attributes(aws, found["id"])

    def immovable(self, wanted: VpcArgs, found: Resource) -> Changes:
        one_way = ("tenancy",) if wanted.tenancy == "dedicated" else ()
        return self.changes(wanted, found, *self.fixed, *one_way)

    def planned(self, wanted: VpcArgs) -> Resource:
        blocks: Resource = {"cidr_blocks": [wanted.cidr_block], "ipv6_cidr_blocks": []}
        blocks["ipv6"] = bool(wanted.ipv6)
        return super().planned(wanted) | blocks | {"dns_support": True, "dns_hostnames": False}

    def plan_create(self, wanted: VpcArgs) -> Iterator[Step]:
        (step,) = super().plan_create(wanted)
        yield self.also_makes(step, "aws_security_group", _default_group(step.makes[0][1]["id"]))

    def plan_update(self, wanted: VpcArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        # A new one is planned with its block, for the subnets of a dry run, and made without.
        held = found["id"] != SELF and found["ipv6"]
        if changes := self.changes(wanted, found | {"ipv6": held}, "ipv6"):
            step = self.step("set_ipv6", found, changes, enabled=not held)
            after = [] if found["id"] == SELF else [(self.name, found | {"ipv6": not held})]
            yield dataclasses.replace(step, makes=after, cuts=held)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        if survey.within:
            return bool(found["id"] == survey.within["vpc_id"])
        return bool(found["tags"] or not found["is_default"])

    def exported(self, survey: Survey, found: Resource) -> State:
        if found["cidr_blocks"][1:] or found["ipv6_cidr_blocks"][1:]:
            survey.notes.append(f"{found['id']}: further CIDR blocks are left unmanaged.")
        state = super().exported(survey, found)
        state.arguments["tenancy"] = "dedicated" if found["tenancy"] == "dedicated" else None
        state.arguments["ipv6"] = found["ipv6"] or None
        return state

    @operation()
    def list_(
        self,
        aws: Account,
        names: Many[Name] | None = None,
        is_default: Flag | None = None,
        tags: TextMap | None = None,
    ) -> list[Resource]:
        """Return the VPCs that match all that is given. ``names`` may hold ids."""
        return self.find(aws, names, {"tags": tags, "is_default": is_default})

    @operation("DescribeVpcAttribute")
    def attributes(self, aws: Account, vpc_id: Name) -> dict[str, bool]:
        """Return ``dns_support`` and ``dns_hostnames``, which ``list`` leaves out."""
        return dict(in_parallel(lambda name: (name, _attribute(aws, vpc_id, name)), _DNS))

    @operation("ModifyVpcTenancy", updates={"tenancy": None})
    def share_tenancy(self, aws: Account, vpc: Found) -> Resource:
        """Change the tenancy from dedicated to default. AWS has no way back."""
        self.call(aws, "modify_vpc_tenancy", vpc, InstanceTenancy="default")
        return self.until(aws, vpc, check=lambda found: found["tenancy"] == "default")

    @operation("ModifyVpcAttribute", updates=tuple(_DNS), example="main dns_hostnames=True")
    def set_dns(
        self,
        aws: Account,
        vpc: Found,
        dns_support: Flag | None = None,
        dns_hostnames: Flag | None = None,
    ) -> Resource:
        """Switch DNS resolution or DNS host names on or off."""
        values = {"dns_support": dns_support, "dns_hostnames": dns_hostnames}
        # Host names need resolution: that comes on first, and goes off last.
        for name in sorted(values, reverse=bool(dns_support)):
            if values[name] is not None:
                self._set_attribute(aws, vpc, name, values[name])
        return vpc

    @operation("AssociateVpcCidrBlock", "DisassociateVpcCidrBlock", example="main True")
    def set_ipv6(self, aws: Account, vpc: Found, enabled: Flag) -> Resource:
        """Give the VPC an IPv6 block of Amazon's if it has none, or give up its IPv6 blocks."""
        if enabled:
            return add_ipv6_once(self, aws, vpc, AmazonProvidedIpv6CidrBlock=True)

        def probe() -> Resource:
            items = self.reading.matching(aws, filters({"vpc-id": vpc["id"]}))
            links = [each for item in items for each in associations(item, "Ipv6")]
            for each in links:
                done = ["InvalidVpcCidrBlockAssociationID.NotFound"]
                aws.ec2.disassociate_vpc_cidr_block(AssociationId=each["AssociationId"], done=done)
            if links or not items:
                raise NotYet("unchanged")
            return self.convert(items[0])

        return aws.wait(f"VPC {label(vpc)} to lose IPv6", probe, self.timeout)

    def _set_attribute(self, aws: Account, vpc: Resource, name: str, enabled: Any) -> None:
        def probe() -> None:
            if _attribute(aws, vpc["id"], name) != enabled:
                raise NotYet("unchanged")

        self.call(aws, "modify_vpc_attribute", vpc, **{_DNS[name]: {"Value": enabled}})
        aws.wait(f"VPC {label(vpc)} to show {name}", probe, self.timeout)


def _attribute(aws: Account, vpc_id: str, name: str) -> bool:
    reply = aws.ec2.describe_vpc_attribute(VpcId=vpc_id, Attribute=f"e{_DNS[name][1:]}")
    return bool(reply.get(_DNS[name], {}).get("Value"))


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


def came_with_region(survey: Survey, found: Resource) -> bool:
    """Whether it is an untagged part of the default VPC, in an export of the whole region."""
    home = survey.get("aws_vpc", found["vpc_id"])
    return bool(home and home["is_default"] and not found["tags"] and not survey.within)


def goes_with_vpc(reader: Reader, found: Resource, role: str) -> Plan:
    """``absent`` for what AWS deletes only with its VPC: fine if this run removes that too."""
    doomed = {state.name for state in reader.other_states("aws_vpc", "absent")}
    if not any(is_named(vpc, doomed) for vpc in reader.matches("aws_vpc", found["vpc_id"])):
        raise InputError(
            f"{label(found)} is the {role} of {found['vpc_id']}, and AWS deletes it only with that "
            "VPC. Declare the VPC absent too, or drop this state."
        )
    return Plan([], None, notes=[f"It is the {role}, and goes with its VPC."])
