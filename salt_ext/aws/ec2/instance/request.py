"""What an instance is launched with, and the RunInstances request for it."""

from ipaddress import ip_address, ip_network
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from salt_ext.aws.client import Reply
from salt_ext.aws.ec2.launch.image import Image
from salt_ext.aws.ec2.launch.machine import (
    GROUPS,
    KEY_PAIR,
    ROLE,
    Machine,
    Profile,
    SpotOrFlag,
    Tenancy,
)
from salt_ext.aws.ec2.vpc import DEFAULT_GROUP, IN_VPC
from salt_ext.aws.iam import instance_profile
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Fixed, Grants, Place, Ref, Selector
from salt_ext.core.plan import target_of
from salt_ext.core.resource import without_none
from salt_ext.core.values import Address, Flag, Lower, Many, Name, Word

MOST_INSTANCES = 1000


class Launch(Machine):
    image: Annotated[Image | None, Fixed] = None
    """An id, an SSM parameter (`/path` or `ssm:name`), or `{owner, name}`."""
    key_name: Annotated[Name | None, KEY_PAIR, Fixed] = None
    """A key pair."""
    security_groups: Annotated[Many[Name] | None, GROUPS, DEFAULT_GROUP] = None
    """Exact names within the VPC, or ids."""
    instance_profile: Annotated[Profile | None, ROLE, Grants("")] = None
    """A name or an ARN; False for none."""
    tenancy: Annotated[Tenancy | None, Fixed] = None
    """Default: the VPC's."""
    spot: Annotated[SpotOrFlag | None, Fixed] = None
    """True, or a mapping, for a Spot instance."""
    vpc: Annotated[Name | None, IN_VPC] = None
    """Narrows the search for the instance, its subnet and its groups. Default: the subnet's."""
    subnet: Annotated[Name | None, Ref("aws_subnet"), Fixed, Place, Selector] = None
    """Default: one in the default VPC."""
    zone: Annotated[Word | None, Fixed, Place, Selector] = None
    """Default: the subnet's, or AWS's choice."""
    private_ip: Annotated[Address | None, Fixed] = None
    """An address in `subnet`."""
    network_interfaces: Many[dict[str, Any]] | None = None
    """At launch, in place of `subnet` and its kin: RunInstances' own `NetworkInterfaces`."""
    termination_protection: Flag | None = None
    """Refuse API calls that terminate it. `absent` switches it off only if this is False."""
    shutdown_behavior: Annotated[Literal["stop", "terminate"], Lower] | None = None
    """What a shutdown from inside does."""
    source_dest_check: Flag | None = None
    """False for an instance that routes."""
    tag_volumes: Flag | None = None
    """False launches its volumes without its name and tags."""
    client_token: Annotated[Name, Field(max_length=64)] | None = None
    """Your own idempotency token for the launch, in place of ours."""

    @model_validator(mode="after")
    def _networking(self) -> "Launch":
        addressing = self.given("private_ip", "assign_public_ip")
        if addressing and not self.subnet:
            raise ValueError(f"`{next(iter(addressing))}` needs `subnet`")
        if self.network_interfaces and (clash := self.given("subnet", "security_groups")):
            raise ValueError(f"give `network_interfaces` or `{next(iter(clash))}`, not both")
        if self.security_groups == []:
            raise ValueError("`security_groups` is empty, and an instance needs at least one")
        return self

    def check_launch(self, count: int) -> None:
        """``subnet`` is resolved."""
        self.require("launch an instance", "image", "instance_type")
        if count > MOST_INSTANCES:
            raise InputError(f"One launch makes at most {MOST_INSTANCES} instances, not {count}.")
        if count > 1 and self.private_ip:
            raise InputError(f"{count} instances cannot share `private_ip`. Leave it out.")
        if self.subnet is None:
            if self.vpc and not self.network_interfaces:
                raise InputError("To launch an instance in `vpc`, give `subnet` too.")
            return
        subnet = target_of(self.subnet)
        name = subnet["name"] or subnet["id"]
        if self.zone and subnet["zone"] not in (None, self.zone):
            raise InputError(f"Subnet {name} is in {subnet['zone']}, not {self.zone}. Drop `zone`.")
        block = subnet["cidr_block"]
        if self.private_ip and block and ip_address(self.private_ip) not in ip_network(block):
            raise InputError(f"`private_ip` {self.private_ip} is outside subnet {name} ({block}).")


def request(launch: Launch, count: int) -> Reply:
    """``launch`` holds ids, and the key pair's name."""
    placement = {
        "AvailabilityZone": launch.zone,
        "GroupName": launch.placement_group,
        "Tenancy": launch.tenancy,
    }
    role = launch.instance_profile and {"Name": instance_profile.name_of(launch.instance_profile)}
    params = {
        "MinCount": count,
        "MaxCount": count,
        "ImageId": launch.image,
        "InstanceType": launch.instance_type,
        "KeyName": launch.key_name,
        "IamInstanceProfile": role or None,
        "UserData": launch.user_data or None,
        "Monitoring": None if launch.monitoring is None else {"Enabled": launch.monitoring},
        "Placement": without_none(placement) or None,
        "KernelId": launch.kernel,
        "RamdiskId": launch.ramdisk,
        "EbsOptimized": launch.ebs_optimized,
        "InstanceMarketOptions": launch.spot and launch.spot.to_api(),
        "MetadataOptions": (launch.metadata_options and launch.metadata_options.to_api()) or None,
        "BlockDeviceMappings": [disk.to_api() for disk in launch.volumes or ()] or None,
        "DisableApiTermination": launch.termination_protection,
        "InstanceInitiatedShutdownBehavior": launch.shutdown_behavior,
    }
    return without_none(params | _network(launch))


def _network(launch: Launch) -> Reply:
    if launch.network_interfaces:
        return {"NetworkInterfaces": launch.network_interfaces}
    address = {"SubnetId": launch.subnet, "PrivateIpAddress": launch.private_ip}
    if launch.assign_public_ip is None:
        return {**address, "SecurityGroupIds": launch.security_groups}
    # A public address can be asked for only on an interface, and then all must be said there.
    interface = {
        **address,
        "DeviceIndex": 0,
        "Groups": launch.security_groups,
        "AssociatePublicIpAddress": launch.assign_public_ip,
        "DeleteOnTermination": True,
    }
    return {"NetworkInterfaces": [without_none(interface)]}
