"""Egress-only internet gateways: the way out for IPv6, with no way in."""

from collections.abc import Mapping
from typing import Annotated, Any

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.vpc import ATTACHED_VPC, SERVES_VPC
from salt_ext.core.errors import Blocked
from salt_ext.core.fields import Api, Required
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.values import Name


class EgressArgs(Tagged):
    vpc: Annotated[Name | None, Api("VpcId", ATTACHED_VPC), SERVES_VPC, Required] = None
    """A VPC can have one."""


class EgressOnlyGateway(Ec2Kind[EgressArgs]):
    """
    Ensure that a VPC has an egress-only gateway. Route ``::/0`` to it as ``egress_only_gateway``.

    .. code-block:: yaml

        main-egress:
          aws_egress_only_gateway.present:
            - vpc: main

    These change in place:

    .. code-block:: yaml

        main-egress:
          aws_egress_only_gateway.present:
            - tags: {team: network}
    """

    name, noun, arguments = "aws_egress_only_gateway", "egress-only gateway", EgressArgs
    key, resource_type = "EgressOnlyInternetGatewayId", "egress-only-internet-gateway"
    missing = ("InvalidGatewayID.NotFound", "InvalidEgressOnlyInternetGatewayId.NotFound")
    # EC2 has no filter for their ids or VPCs.
    reading = Describe(
        "describe_egress_only_internet_gateways",
        "EgressOnlyInternetGateways",
        "eigw",
        page=255,
        whole=True,
    )
    creation = Create(
        "create_egress_only_internet_gateway",
        "EgressOnlyInternetGateway.EgressOnlyInternetGatewayId",
        "EgressOnlyInternetGatewayExists",
        token="ClientToken",
    )
    deletion = Delete("delete_egress_only_internet_gateway", "EgressOnlyInternetGatewayDeleted")
    guarded = True

    def validate(self, reader: Reader, wanted: EgressArgs) -> None:
        for other in reader.select(self.name, vpc=wanted.vpc):
            # A read may show our own create of a moment ago, which the one before it missed.
            if other["name"] != wanted.name:
                raise Blocked(
                    f"{wanted.vpc} has the {self.noun} {label(other)} already, and can have only "
                    "one. Use that one's name or id, or remove it first."
                )

    def claims(self, wanted: EgressArgs, found: Resource) -> Mapping[str, Any]:
        return {f"the {self.noun} of {wanted.vpc}": wanted.vpc and found["id"]}
