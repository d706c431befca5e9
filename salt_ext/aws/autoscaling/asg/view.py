"""A group as Auto Scaling describes it."""

import re
from typing import Any

from salt_ext.aws import tagging
from salt_ext.aws.autoscaling.asg import mixed
from salt_ext.aws.autoscaling.asg.sizes import SIZES
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.superseded import Superseded
from salt_ext.core import registry
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet

ROLL_TAG = f"{tagging.OURS}roll"


def kind() -> Any:
    return registry.kind("aws_asg")


ENDED_ROLLS = Superseded(
    "aws_asg",
    lambda group: "rolling" if group["roll"] else "",
    lambda aws, names: [kind().convert(item) for item in kind().read_items(aws, names)],
)
"""A roll that has just ended must not be taken for one that was interrupted."""


def read(aws: Account, group: Resource) -> Resource:
    """One read of the group, for a poll."""
    for found in kind().fetch(aws, [group["name"]], {}):
        if found["state"] == "deleting":
            raise CloudError(f"Auto Scaling group {group['name']} is being deleted.")
        return dict(found)
    raise NotYet("not visible")


def current(aws: Account, group: Resource) -> Resource:
    return dict(kind().until(aws, group, "show"))


def template_of(item: Reply) -> Reply:
    """Of a group, a member or a request."""
    inner = item.get("MixedInstancesPolicy", {}).get("LaunchTemplate", {})
    return dict(item.get("LaunchTemplate") or inner.get("LaunchTemplateSpecification") or {})


def source_of(item: Reply) -> Resource:
    template = template_of(item)
    return {
        "launch_template": template.get("LaunchTemplateName"),
        "launch_template_id": template.get("LaunchTemplateId"),
        "launch_template_version": template.get("Version", "$Default") if template else None,
        "launch_config": item.get("LaunchConfigurationName") or None,
    }


def _member(item: Reply) -> Resource:
    return {
        "id": item["InstanceId"],
        "state": item.get("LifecycleState", "Pending"),
        "healthy": item.get("HealthStatus", "").lower() == "healthy",
        "zone": item.get("AvailabilityZone"),
        "instance_type": item.get("InstanceType"),
        "weight": int(item.get("WeightedCapacity") or 1),
        "protected": bool(item.get("ProtectedFromScaleIn")),
        **source_of(item),
        "launch_template_version": template_of(item).get("Version"),
    }


def _roll(record: str) -> dict[str, int] | None:
    values = {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", record)}
    return values if values.keys() == {*SIZES, "surge"} else None


def computed(item: Reply) -> Resource:
    """The keys that no single field of the reply holds."""
    tags, source = tagging.fields(item.get("Tags")), source_of(item)
    handed_on = {tag["Key"] for tag in item.get("Tags", ()) if tag.get("PropagateAtLaunch")}
    policy = item.get("MixedInstancesPolicy", {})
    templates = [source["launch_template_id"], *mixed.other_templates(policy)]
    return {
        **tags,
        **source,
        # The ARN tells a deleted group from its successor, where we did not make it.
        "token": tags["token"] or item.get("AutoScalingGroupARN"),
        "state": "deleting" if item.get("Status") else "active",
        "launch_template_ids": list(filter(None, templates)),
        "mixed_instances": bool(policy),
        "mixed_instances_policy": mixed.policy_of(policy) if policy else None,
        "subnet_ids": sorted(re.findall(r"[^,\s]+", item.get("VPCZoneIdentifier", ""))),
        "propagate_tags": [key for key in tags["tags"] if key in handed_on],
        "instances": sorted(map(_member, item.get("Instances", ())), key=lambda it: it["id"]),
        "roll": _roll(tags["marks"].get("roll", "")),
    }
