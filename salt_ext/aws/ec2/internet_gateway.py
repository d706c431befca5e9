"""Internet gateways."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from salt_ext.aws import removal
from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.vpc import ATTACHED_VPC, IN_VPC, SERVES_VPC, came_with_region
from salt_ext.core import dependents, registry
from salt_ext.core.errors import Blocked, ProviderError
from salt_ext.core.fields import Api
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Step, change, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_ours, label
from salt_ext.core.survey import Survey
from salt_ext.core.values import Name

_PUBLIC = {
    "aws_instance": "public_ip",
    "aws_nat_gateway": "allocation_id",
    "aws_network_interface": "public_ip",
}
"""The kinds that may have a public address, and the key that shows it."""


class GatewayArgs(Tagged):
    vpc: Annotated[Name | None, Api("VpcId", ATTACHED_VPC), SERVES_VPC] = None
    """The VPC that it is attached to."""


class InternetGateway(Ec2Kind[GatewayArgs]):
    """
    Ensure that an internet gateway exists and is attached to its VPC.

    .. code-block:: yaml

        main-gateway:
          aws_internet_gateway.present:
            - vpc: main

    These change in place:

    .. code-block:: yaml

        main-gateway:
          aws_internet_gateway.present:
            - tags: {team: network}
    """

    name, noun, arguments = "aws_internet_gateway", "internet gateway", GatewayArgs
    key, resource_type = "InternetGatewayId", "internet-gateway"
    missing = ("InvalidInternetGatewayID.NotFound",)
    reading = Describe(
        "describe_internet_gateways", "InternetGateways", "igw", {"vpc_id": "attachment.vpc-id"}
    )
    creation = Create(
        "create_internet_gateway", "InternetGateway.InternetGatewayId", "InternetGatewayReady"
    )
    deletion = Delete("delete_internet_gateway", "InternetGatewayDeleted")
    guarded, attachment_key = True, "vpc_id"
    absent_operations = ("detach",)
    calls = tuple(f"{kind}.list" for kind in (*_PUBLIC, "aws_asg"))

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        """Whatever has a public address in its VPC."""
        holders: list[Resource] = []
        for name, address in _PUBLIC.items() if found["vpc_id"] else ():
            kind = registry.kind(name)
            there = kind.find(aws, None, {"vpc_id": found["vpc_id"]}, dead=True)
            public = [it for it in there if it[address] and it["state"] not in kind.ended]
            holders += kind.as_holders(aws, public)
        return dependents.distinct(holders)

    def scope(self, reader: Reader, wanted: GatewayArgs) -> dict[str, Any]:
        """One that is attached to nothing may be half made, or half removed."""
        if wanted.vpc is None:
            return {}
        vpc = reader.find("aws_vpc", wanted.vpc)
        return {"vpc_id": [None, vpc and vpc["id"]]}

    def contradictions(self, reader: Reader, wanted: GatewayArgs, found: Resource) -> Changes:
        known = found["vpc_id"] or is_ours(found)
        return change("vpc", None, wanted.vpc) if wanted.vpc and not known else {}

    def resolve(self, reader: Reader, wanted: GatewayArgs, found: Resource | None) -> GatewayArgs:
        wanted = super().resolve(reader, wanted, found)
        if wanted.vpc and not (found and found["vpc_id"]):
            for other in reader.select(self.name, vpc=wanted.vpc):
                if not found or other["id"] != found["id"]:
                    raise Blocked(
                        f"VPC {label(target_of(wanted.vpc))} has the internet gateway "
                        f"{label(other)} already, and can have only one. Use that one's name or "
                        "id, or remove it first."
                    )
        return wanted

    def claims(self, wanted: GatewayArgs, found: Resource) -> Mapping[str, Any]:
        return {f"the internet gateway of {wanted.vpc}": wanted.vpc and found["id"]}

    def plan_update(self, wanted: GatewayArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        if changes := self.changes(wanted, found, "vpc"):
            step = self.step("attach", found, changes, vpc=wanted.vpc)
            attached = {**found, "vpc_id": str(wanted.vpc)}
            yield dataclasses.replace(step, makes=[(self.name, attached)])

    def plan_delete(self, reader: Reader, wanted: GatewayArgs, found: Resource) -> Iterator[Step]:
        if found["vpc_id"]:
            step = self.step("detach", found, change("vpc", found["vpc_id"], None))
            yield dataclasses.replace(step, cuts=True)
        yield self.delete_step(found)

    def send_create(self, aws: Account, wanted: GatewayArgs, params: Reply) -> Resource:
        gateway = super().send_create(aws, wanted, {})
        return self.attach(aws, gateway, target_of(wanted.vpc)) if wanted.vpc else gateway

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        self.detach(aws, found)
        return super().delete_and_wait(aws, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return super().is_exported(survey, found) and not came_with_region(survey, found)

    @operation("AttachInternetGateway", example="main-gateway main")
    def attach(self, aws: Account, gateway: Found, vpc: Annotated[Resource, IN_VPC]) -> Resource:
        """Attach the gateway to a VPC."""
        try:
            self.call(aws, "attach_internet_gateway", gateway, VpcId=vpc["id"])
        except ProviderError as error:
            # A repeat after a lost reply gets this too; then it is our own attachment.
            if error.code != "Resource.AlreadyAssociated":
                raise
            held = [*self.find(aws, None, {"vpc_id": vpc["id"]}), *self.find(aws, [gateway["id"]])]
            pairs = {(each["id"], each["vpc_id"]) for each in held if each["vpc_id"]}
            if pairs - {(gateway["id"], vpc["id"])}:
                raise
        return self.until(aws, gateway, "be attached", lambda found: found["vpc_id"] == vpc["id"])

    @operation("DetachInternetGateway")
    def detach(self, aws: Account, gateway: Found) -> Resource:
        """Detach the gateway, waiting for public addresses that are going away."""
        if not gateway["vpc_id"]:
            return gateway
        how = {"VpcId": gateway["vpc_id"], "done": ["Gateway.NotAttached"]}
        send = functools.partial(self.call, aws, "detach_internet_gateway", gateway, **how)
        what = f"detach {self.label_of([gateway])}"
        removal.when_free(aws, what, send, lambda: self.holders(aws, gateway))
        return self.until(aws, gateway, "be detached", lambda found: not found["vpc_id"])
