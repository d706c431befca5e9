"""EBS volumes."""

from collections.abc import Mapping
from typing import Any

from salt_ext.core.finder import Finder
from salt_ext.core.resource import Resource
from salt_ext.providers.aws import ec2
from salt_ext.providers.aws.account import Account, Reply

MODIFIABLE = {"size": "Size", "type": "VolumeType", "iops": "Iops", "throughput": "Throughput"}


def _convert(item: Reply) -> Resource:
    attachments = [each for each in item.get("Attachments", ()) if each["State"] != "detached"]
    attachment = attachments[0] if attachments else {}
    return {
        **ec2.common(item, item["VolumeId"]),
        **{field: item.get(key) for field, key in MODIFIABLE.items()},
        "state": item.get("State"),
        "zone": item.get("AvailabilityZone"),
        "snapshot": item.get("SnapshotId") or None,
        "encrypted": bool(item.get("Encrypted")),
        "kms_key": item.get("KmsKeyId"),
        "instance_id": attachment.get("InstanceId"),
        "device_name": attachment.get("Device"),
        "attachment_state": attachment.get("State"),
        "delete_on_termination": attachment.get("DeleteOnTermination"),
    }


finder: Finder[Account] = Finder(
    "aws_volume",
    "volume",
    ec2.Table(
        "describe_volumes",
        "Volumes",
        "vol",
        "volume-id",
        _convert,
        {"instance_id": "attachment.instance-id", "zone": "availability-zone"},
        page=500,
    ),
    alive=lambda volume: volume["state"] not in ("deleting", "deleted"),
    timeout=600.0,
)


def modify(aws: Account, volume: Resource, settings: Mapping[str, Any]) -> Resource:
    """``settings`` has keys of ``MODIFIABLE``. EBS goes on optimising after this returns."""
    params = {MODIFIABLE[field]: value for field, value in settings.items()}
    # A repeat after a lost reply meets the modification that it started.
    aws.ec2.modify_volume(VolumeId=volume["id"], done=["IncorrectModificationState"], **params)
    return finder.until(aws, volume, check=lambda found: settings.items() <= found.items())
