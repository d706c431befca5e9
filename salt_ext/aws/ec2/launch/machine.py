"""The arguments that instances, launch templates and launch configurations all take."""

from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from salt_ext.aws.client import Reply
from salt_ext.aws.ec2.disks import Disks
from salt_ext.aws.ec2.launch.image import Image
from salt_ext.aws.ec2.launch.user_data import Boot
from salt_ext.core.arguments import Model
from salt_ext.core.fields import Ref
from salt_ext.core.resource import without_none
from salt_ext.core.values import Flag, Lower, Many, Name, Whole, Word, yes_or_no

METADATA = {
    "http_tokens": "HttpTokens",
    "http_endpoint": "HttpEndpoint",
    "http_put_response_hop_limit": "HttpPutResponseHopLimit",
    "http_protocol_ipv6": "HttpProtocolIpv6",
    "instance_metadata_tags": "InstanceMetadataTags",
}


def _switch(value: Any) -> Any:
    value = yes_or_no(value)
    return ("enabled" if value else "disabled") if isinstance(value, bool) else value


def _price(value: Any) -> str:
    try:
        if Decimal(str(value).strip()) > 0:
            return f"{Decimal(str(value).strip()).normalize():f}"
    except InvalidOperation:
        pass
    raise ValueError("needs a price in dollars an hour, such as 0.05")


def _spot(value: Any) -> Any:
    value = yes_or_no(value)
    return {"enabled": value} if isinstance(value, bool) else value


def _profile(value: Any) -> Any:
    if yes_or_no(value) is False or value == "":
        return ""
    if isinstance(value, bool | float):
        raise ValueError("needs the name of an instance profile, or False for none")
    return str(value).strip() if isinstance(value, str | int) else value


Price = Annotated[str, BeforeValidator(_price)]
Profile = Annotated[str, BeforeValidator(_profile)]
Switch = Annotated[Literal["enabled", "disabled"], Lower, BeforeValidator(_switch)]


class MetadataOptions(Model):
    http_tokens: Annotated[Literal["required", "optional"], Lower] | None = None
    """`required` allows only IMDSv2."""
    http_endpoint: Switch | None = None
    """Whether the metadata service answers at all."""
    http_put_response_hop_limit: Annotated[Whole, Field(ge=1, le=64)] | None = None
    """Containers need 2."""
    http_protocol_ipv6: Switch | None = None
    """Whether it answers over IPv6."""
    instance_metadata_tags: Switch | None = None
    """Whether it shows the instance's tags."""

    def to_api(self) -> Reply:
        return {METADATA[field]: value for field, value in self.given(*METADATA).items()}

    @staticmethod
    def from_api(options: Reply | None) -> dict[str, Any]:
        return without_none({field: (options or {}).get(key) for field, key in METADATA.items()})


class Spot(Model):
    enabled: Flag = True
    """`spot: True` and `spot: False` stand for this alone."""
    max_price: Price | None = None
    """In dollars an hour. Default: the On-Demand price."""
    interruption: Annotated[Literal["terminate", "stop", "hibernate"], Lower] = "terminate"
    """`stop` and `hibernate` make the request persistent; it is cancelled with the instance."""

    def to_api(self) -> Reply | None:
        options = {"MaxPrice": self.max_price} if self.max_price else {}
        if self.interruption != "terminate":
            options["SpotInstanceType"] = "persistent"
            options["InstanceInterruptionBehavior"] = self.interruption
        return {"MarketType": "spot", "SpotOptions": options} if self.enabled else None


SpotOrFlag = Annotated[Spot, BeforeValidator(_spot)]
Tenancy = Annotated[Literal["default", "dedicated", "host"], Lower]
GROUPS = Ref("aws_security_group")
ROLE = Ref("aws_iam_role", "name")
"""A profile that `aws_iam_role` makes has the name of its role."""
KEY_PAIR = Ref("aws_key_pair", "name", holds=False)


class Machine(Boot):
    """What instances, launch templates and launch configurations have in common."""

    image: Image | None = None
    """An id, an SSM parameter (`/path` or `ssm:name`), or `{owner, name}`."""
    instance_type: Word | None = None
    """Such as `t3.micro`."""
    key_name: Annotated[Name | None, KEY_PAIR] = None
    """A key pair."""
    security_groups: Annotated[Many[Name] | None, GROUPS] = None
    """Exact names within the VPC, or ids."""
    assign_public_ip: Flag | None = None
    """At launch. Default: as the subnet says."""
    instance_profile: Annotated[Profile | None, ROLE] = None
    """A name or an ARN; False for none."""
    monitoring: Flag | None = None
    """Detailed CloudWatch monitoring."""
    placement_group: Name | None = None
    """The name of a placement group."""
    tenancy: Tenancy | None = None
    """Default: the VPC's."""
    kernel: Name | None = None
    """A kernel id."""
    ramdisk: Name | None = None
    """A RAM disk id."""
    ebs_optimized: Flag | None = None
    """Dedicated bandwidth to EBS."""
    spot: SpotOrFlag | None = None
    """True, or a mapping, for a Spot instance."""
    metadata_options: MetadataOptions | None = None
    """Only the keys that are given are managed."""
    volumes: Disks | None = None
    """Only the devices that are given are managed."""
