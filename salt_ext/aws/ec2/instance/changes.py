"""Changing instances in place."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from salt_ext.aws.client import Account
from salt_ext.aws.ec2.describe import filters
from salt_ext.aws.ec2.instance.machines import Machines, ids_of, state_lag
from salt_ext.aws.ec2.launch import user_data
from salt_ext.aws.ec2.launch.machine import METADATA
from salt_ext.aws.iam import instance_profile
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.plan import HIDDEN, Changes, change, merged
from salt_ext.core.resource import Resource, label
from salt_ext.core.wait import NotYet

LIVE = (
    "security_groups",
    "instance_profile",
    "monitoring",
    "metadata_options",
    "termination_protection",
    "shutdown_behavior",
    "source_dest_check",
)
NEED_STOP = ("instance_type", "user_data", "ebs_optimized", "kernel", "ramdisk", "placement_group")
Unlisted = Literal["termination_protection", "shutdown_behavior", "user_data"]
UNLISTED = get_args(Unlisted)
"""DescribeInstances leaves these out, so each costs a call per instance."""

_ATTRIBUTES = {
    "termination_protection": "DisableApiTermination",
    "shutdown_behavior": "InstanceInitiatedShutdownBehavior",
    "source_dest_check": "SourceDestCheck",
    "instance_type": "InstanceType",
    "user_data": "UserData",
    "ebs_optimized": "EbsOptimized",
    "kernel": "Kernel",
    "ramdisk": "Ramdisk",
}


def difference(field: str, value: Any, found: Resource) -> Changes:
    """Of one setting. What ``found`` does not show counts as different."""
    old, new = found.get(field), value
    if field == "user_data":
        return {} if user_data.is_held(value, found) else change(field, HIDDEN, user_data.CHANGED)
    if field == "security_groups":
        old = found["security_group_ids"]
        return {} if set(old) == set(value) else change(field, old, value)
    if field == "instance_profile":
        new = instance_profile.name_of(value) or None
    elif field == "metadata_options":
        new = value.given(*METADATA)
        old = {key: found[field].get(key) for key in new}
    return {} if old == new else change(field, old, new)


def needs_stop(found: Resource, details: Mapping[str, str]) -> InputError:
    fields = ", ".join(f"`{field}`{detail}" for field, detail in details.items())
    return InputError(f"Instance {label(found)} must be stopped to change {fields}.").allowed_by(
        "allow_stop", "Set `allow_stop: True` to have it stopped, changed and started again."
    )


def apply(
    kind: Machines,
    aws: Account,
    instances: list[Resource],
    settings: dict[str, Any],
    allow_stop: bool,
) -> list[Resource]:
    """
    Send ``settings`` to the instances, and return the instances once they show them.

    An instance that is stopped for the change is started again, even if the change fails.
    """
    instances = kind.settle(aws, instances)
    cold = [field for field in settings if field in NEED_STOP]
    halted = [each for each in instances if cold and each["state"] == "running"]
    if halted and not allow_stop:
        raise needs_stop(halted[0], dict.fromkeys(cold, ""))
    done: list[Changes] = []
    down: list[Resource] = []
    try:
        down = kind.power_off(aws, kind.mark_restart(aws, halted, True), wait=True)
        try:
            for each in instances:
                for field, value in settings.items():
                    _send(aws, each, field, value)
                    done.append(_by_id(each, difference(field, value, each)))
            kind.until_all(
                aws, instances, "show the change", lambda it: _shows(kind, aws, it, settings)
            )
        finally:
            kind.power_on(aws, down, wait=True)
            down = []
    except CloudError as error:
        left = (_by_id(each, change("state", "running", "stopped")) for each in down)
        error.changes = merged([*done, *left])
        raise
    return kind.chosen(aws, None, ids_of(instances))


def _by_id(found: Resource, changes: Changes) -> Changes:
    return {field: {**part, "old": {found["id"]: part["old"]}} for field, part in changes.items()}


def read_attributes(aws: Account, instance_id: str, fields: Sequence[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for field in fields:
        key = _ATTRIBUTES[field]
        reply = aws.ec2.describe_instance_attribute(
            InstanceId=instance_id, Attribute=key[0].lower() + key[1:]
        )
        found[field] = reply.get(key, {}).get("Value")
    if "user_data" in found:
        found |= user_data.shown_of_reply(found.pop("user_data"))
    return found


def _shows(kind: Machines, aws: Account, found: Resource, settings: Mapping[str, Any]) -> bool:
    found = found | read_attributes(
        aws, found["id"], [each for each in settings if each in UNLISTED]
    )
    return not kind.changes(kind.arguments.model_construct(**settings), found, *settings)


def _send(aws: Account, found: Resource, field: str, value: Any) -> None:
    which = {"InstanceId": found["id"]}
    patient = {"lagging": state_lag(aws, found)}
    if field in _ATTRIBUTES:
        value = user_data.as_bytes(value) if field == "user_data" else value
        aws.ec2.modify_instance_attribute(
            **which, **patient, **{_ATTRIBUTES[field]: {"Value": value}}
        )
    elif field == "security_groups" and len(found["network_interface_ids"]) > 1:
        primary = found["network_interface_ids"][0]
        aws.ec2.modify_network_interface_attribute(NetworkInterfaceId=primary, Groups=value)
    elif field == "security_groups":
        aws.ec2.modify_instance_attribute(**which, Groups=value)
    elif field == "monitoring":
        call = "monitor_instances" if value else "unmonitor_instances"
        aws.call("ec2", call, InstanceIds=[found["id"]])
    elif field == "metadata_options":
        aws.ec2.modify_instance_metadata_options(**which, **value.to_api())
    elif field == "placement_group":
        aws.ec2.modify_instance_placement(**which, **patient, GroupName=value)
    else:
        _set_profile(aws, found, instance_profile.name_of(value))


def _set_profile(aws: Account, found: Resource, name: str) -> None:
    how = {
        "lagging": instance_profile.lag(aws, name),
        # What a repeat after a lost reply gets; the next read of the association then decides.
        "done": ["IncorrectState", "InvalidAssociationID.NotFound"],
    }
    new = {"IamInstanceProfile": {"Name": name}}

    def probe() -> None:
        associations = aws.ec2.all(
            "describe_iam_instance_profile_associations",
            "IamInstanceProfileAssociations",
            Filters=filters({"instance-id": found["id"]}),
        )
        active = next((it for it in associations if it["State"].startswith("associat")), None)
        if instance_profile.name_of(active["IamInstanceProfile"]["Arn"] if active else "") == name:
            return
        if not active:
            sent = aws.ec2.associate_iam_instance_profile(InstanceId=found["id"], **new, **how)
        elif name and found["state"] == "running":
            sent = aws.ec2.replace_iam_instance_profile_association(
                AssociationId=active["AssociationId"], **new, **how
            )
        else:
            # EC2 replaces the profile only of a running instance.
            aws.ec2.disassociate_iam_instance_profile(AssociationId=active["AssociationId"], **how)
            sent = {}
        if not sent:
            raise NotYet("its association is changing")

    aws.wait(f"instance {label(found)} to take its profile", probe, 120.0)
