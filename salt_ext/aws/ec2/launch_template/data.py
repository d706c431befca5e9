"""The launch data of a template's version: reading it, and changing no more of it than is given."""

import base64
from typing import Annotated, Any, Literal

from pydantic import model_validator

from salt_ext.aws import tagging
from salt_ext.aws.client import Reply
from salt_ext.aws.ec2 import disks
from salt_ext.aws.ec2.launch import image, source, user_data
from salt_ext.aws.ec2.launch.machine import ROLE, MetadataOptions, Profile
from salt_ext.aws.iam import instance_profile
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Grants
from salt_ext.core.plan import plain
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.values import Flag, Lower, Many, Name

AT_LAUNCH = "resolve:ssm:"
_PLAIN = {
    "image": "ImageId",
    "instance_type": "InstanceType",
    "key_name": "KeyName",
    "kernel": "KernelId",
    "ramdisk": "RamDiskId",
    "ebs_optimized": "EbsOptimized",
    "shutdown_behavior": "InstanceInitiatedShutdownBehavior",
}
_TUNING = {"gp3": (), "io1": ("Throughput",), "io2": ("Throughput",)}
"""By volume type, what it does not take. The other types take neither that nor ``Iops``."""


class Template(source.Source):
    security_groups: Annotated[Many[Name] | None, source.GROUPS, Grants([])] = None
    """Exact names within the VPC, or ids."""
    instance_profile: Annotated[Profile | None, ROLE, Grants("")] = None
    """A name or an ARN; False for none."""
    shutdown_behavior: Annotated[Literal["stop", "terminate"], Lower] | None = None
    """What a shutdown from inside does."""
    instance_tags: tagging.Tags | None = None
    """The whole set of tags for the instances that it launches."""
    resolve_image_at_launch: Flag | None = None
    """Store the SSM parameter in `image` for EC2 to read at each launch, and not today's id."""

    @model_validator(mode="after")
    def _names_parameter(self) -> "Template":
        if self.resolve_image_at_launch and not self.parameter:
            raise ValueError("`resolve_image_at_launch` needs an SSM parameter as `image`")
        return self

    @property
    def parameter(self) -> str | None:
        return image.parameter_of(self.image) if isinstance(self.image, str) else None

    @property
    def late_image(self) -> str | None:
        return f"{AT_LAUNCH}{self.parameter}" if self.resolve_image_at_launch else None


def _primary(data: Reply) -> Reply:
    return next((it for it in data.get("NetworkInterfaces", ()) if not it.get("DeviceIndex")), {})


def fields(data: Reply) -> Resource:
    """With the keys of :class:`Template`."""
    port, placement = _primary(data), data.get("Placement", {})
    profile, market = data.get("IamInstanceProfile", {}), data.get("InstanceMarketOptions", {})
    options = market.get("SpotOptions", {})
    spot = source.spot_of(options.get("MaxPrice"), options.get("InstanceInterruptionBehavior"))
    groups = port.get("Groups") or data.get("SecurityGroupIds") or data.get("SecurityGroups")
    tags = {it.get("ResourceType"): it.get("Tags") for it in data.get("TagSpecifications", ())}
    role = profile.get("Name") or instance_profile.name_of(profile.get("Arn", ""))
    return {
        **{field: data.get(key) for field, key in _PLAIN.items()},
        "security_group_ids": sorted(groups or ()),
        "assign_public_ip": port.get("AssociatePublicIpAddress"),
        "instance_profile": role or None,
        **user_data.shown_of_reply(data.get("UserData")),
        "monitoring": data.get("Monitoring", {}).get("Enabled"),
        "placement_group": placement.get("GroupName") or None,
        "tenancy": placement.get("Tenancy"),
        "spot": spot if market.get("MarketType") == "spot" else None,
        "metadata_options": MetadataOptions.from_api(data.get("MetadataOptions")),
        "volumes": disks.from_api(data.get("BlockDeviceMappings", ())),
        "instance_tags": tagging.from_api(tags.get("instance")),
    }


def sendable(value: Any, shape: Any) -> Any:
    """Without AWS's own remarks, which a request of this shape cannot hold."""
    if shape.type_name == "structure":
        known = shape.members
        return {key: sendable(item, known[key]) for key, item in value.items() if key in known}
    return [sendable(it, shape.member) for it in value] if shape.type_name == "list" else value


def merged(old: Reply, wanted: Template) -> Reply:
    """``old`` with all that ``wanted`` gives. It holds ids."""
    data = old | {_PLAIN[field]: value for field, value in wanted.given(*_PLAIN).items()}
    if (profile := wanted.instance_profile) is not None:
        data["IamInstanceProfile"] = {"Name": profile} if profile else None
    if wanted.user_data is not None:
        data["UserData"] = base64.b64encode(user_data.as_bytes(wanted.user_data)).decode() or None
    if wanted.monitoring is not None:
        data["Monitoring"] = {"Enabled": wanted.monitoring}
    if placement := without_none({"GroupName": wanted.placement_group, "Tenancy": wanted.tenancy}):
        data["Placement"] = old.get("Placement", {}) | placement
    if wanted.spot:
        data["InstanceMarketOptions"] = _market(old, wanted.spot.to_api())
    if wanted.metadata_options:
        data["MetadataOptions"] = old.get("MetadataOptions", {}) | wanted.metadata_options.to_api()
    if wanted.volumes:
        mappings = {each.get("DeviceName"): each for each in old.get("BlockDeviceMappings", ())}
        for disk in wanted.volumes:
            mappings[disk.device_name] = _mapping(mappings.get(disk.device_name, {}), disk.to_api())
        data["BlockDeviceMappings"] = list(mappings.values())
    if (tags := wanted.instance_tags) is not None:
        others = [it for it in old.get("TagSpecifications", ()) if it["ResourceType"] != "instance"]
        own = [{"ResourceType": "instance", "Tags": tagging.to_api(tags)}] if tags else []
        data["TagSpecifications"] = others + own or None
    return dict(plain(without_none(data | _network(old, wanted))))


def _market(old: Reply, new: Reply | None) -> Reply | None:
    price = old.get("InstanceMarketOptions", {}).get("SpotOptions", {}).get("MaxPrice")
    return new and new | {"SpotOptions": without_none({"MaxPrice": price}) | new["SpotOptions"]}


def _mapping(old: Reply, new: Reply) -> Reply:
    if "Ebs" not in new:
        return new
    ebs = new["Ebs"]
    unfit = _TUNING.get(ebs["VolumeType"], ("Iops", "Throughput")) if "VolumeType" in ebs else ()
    if ebs.get("Encrypted") is False:
        unfit = (*unfit, "KmsKeyId")
    return new | {"Ebs": {k: v for k, v in old.get("Ebs", {}).items() if k not in unfit} | ebs}


def _network(old: Reply, wanted: Template) -> Reply:
    groups, port = wanted.security_groups, _primary(old)
    if groups is None and wanted.assign_public_ip is None:
        return {}
    moved = {"SecurityGroupIds": None, "SecurityGroups": None}
    if not port and wanted.assign_public_ip is None:
        return moved | {"SecurityGroupIds": groups or None}
    # A public address can be asked for only on an interface, and the groups must then be there.
    if groups is None and old.get("SecurityGroups"):
        raise InputError(
            "The template has its security groups by name, and `assign_public_ip` needs their "
            "ids. Give `security_groups` too."
        )
    if groups is None:
        groups = port.get("Groups") or old.get("SecurityGroupIds")
    new = (port or {"DeviceIndex": 0, "DeleteOnTermination": True}) | {"Groups": groups or None}
    new |= without_none({"AssociatePublicIpAddress": wanted.assign_public_ip})
    others = [each for each in old.get("NetworkInterfaces", ()) if each is not port]
    return moved | {"NetworkInterfaces": [without_none(new), *others]}
