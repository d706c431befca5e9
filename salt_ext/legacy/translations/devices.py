"""Block devices and network interfaces as boto 2 described them."""

import difflib
import json
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from salt_ext.aws.ec2.disks import check_performance
from salt_ext.core.resource import without_none
from salt_ext.core.values import Address, Count, Flag, Many, Name, Text, Word
from salt_ext.legacy.arguments import OldModel

_EBS = {
    "size": "size",
    "volume_type": "type",
    "iops": "iops",
    "encrypted": "encrypted",
    "snapshot_id": "snapshot",
    "delete_on_termination": "delete_on_termination",
}
_INTERFACE = {
    "network_interface_id": "NetworkInterfaceId",
    "device_index": "DeviceIndex",
    "subnet_id": "SubnetId",
    "description": "Description",
    "private_ip_address": "PrivateIpAddress",
    "groups": "Groups",
    "delete_on_termination": "DeleteOnTermination",
    "secondary_private_ip_address_count": "SecondaryPrivateIpAddressCount",
    "associate_public_ip_address": "AssociatePublicIpAddress",
}


class Device(OldModel):
    never_null = ("encrypted",)

    size: Count | None = None
    volume_type: Word | None = None
    iops: Count | None = None
    encrypted: Flag | None = None
    snapshot_id: Name | None = None
    delete_on_termination: Flag | None = None
    ephemeral_name: Name | None = None
    no_device: Flag = False
    ignored: list[str] = Field(default_factory=list)
    """The keys that the old modules passed over."""

    @model_validator(mode="before")
    @classmethod
    def _strangers(cls, given: Any) -> Any:
        """Pass over unknown keys. A key that asks for encryption is still refused."""
        if not isinstance(given, Mapping):
            return given
        ignored = [
            key
            for key in given
            if key not in cls.model_fields
            and not re.search("crypt|kms", str(key), re.I)
            and not difflib.get_close_matches(str(key).lower(), ["encrypted"], cutoff=0.7)
        ]
        kept = {key: value for key, value in given.items() if key not in ignored}
        return kept | {"ignored": [*map(str, ignored)]}

    @model_validator(mode="after")
    def _performance(self) -> "Device":
        try:
            check_performance(self.volume_type, self.size, self.iops, None)
        except ValueError as error:
            raise ValueError(str(error).replace("`type`", "`volume_type`")) from None
        return self

    def native(self, device_name: str, **defaults: Any) -> dict[str, Any]:
        if self.no_device:
            return {"device_name": device_name, "no_device": True}
        if self.ephemeral_name:
            return {"device_name": device_name, "ephemeral": self.ephemeral_name}
        return {"device_name": device_name, **without_none(defaults), **self.renamed(_EBS)}


def _device_map(value: Any) -> Any:
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            raise ValueError("is neither a mapping of devices nor JSON text") from None
    if isinstance(value, list) and all(isinstance(part, Mapping) for part in value):
        return {device: settings for part in value for device, settings in part.items()}
    return value


DeviceMap = Annotated[dict[Name, Device], BeforeValidator(_device_map)]
"""By device name: a mapping, a list of mappings, or JSON text."""


def ignored_keys(argument: str, devices: Mapping[str, Device] | None) -> list[str]:
    return [
        f"`{argument}`: {name} has the key {key!r}, which has no effect and never had one."
        for name, device in (devices or {}).items()
        for key in device.ignored
    ]


class PrivateAddress(OldModel):
    private_ip_address: Address
    primary: Flag = False


class Interface(OldModel):
    needed = (("network_interface_id", "subnet_id"),)

    network_interface_id: Name | None = None
    device_index: Count = 0
    subnet_id: Name | None = None
    description: Text | None = None
    private_ip_address: Address | None = None
    groups: Many[Name] | None = None
    delete_on_termination: Flag | None = None
    private_ip_addresses: Many[PrivateAddress] | None = None
    secondary_private_ip_address_count: Count | None = None
    associate_public_ip_address: Flag | None = None

    def native(self) -> dict[str, Any]:
        addresses = [
            {"PrivateIpAddress": each.private_ip_address, "Primary": each.primary}
            for each in self.private_ip_addresses or ()
        ]
        return self.renamed(_INTERFACE) | ({"PrivateIpAddresses": addresses} if addresses else {})
