"""What the Auto Scaling group states take."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from salt_ext.aws.arguments import Tagged, spelled
from salt_ext.aws.autoscaling.asg import sizes
from salt_ext.aws.autoscaling.asg.mixed import PolicyOrNone
from salt_ext.aws.autoscaling.asg.parts import LifecycleHook, Notification
from salt_ext.aws.autoscaling.asg.policies import ScalingPolicy
from salt_ext.aws.autoscaling.asg.schedules import ScheduledAction
from salt_ext.aws.ec2.launch.place import WITHIN_VPC
from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Grants, Place, Ref, Selector
from salt_ext.core.values import (
    Count,
    Flag,
    Lower,
    Many,
    Name,
    Text,
    Whole,
    Word,
    split_commas,
    unique,
)

SOURCE = ("launch_template", "launch_template_version", "launch_config", "mixed_instances_policy")
REFRESH_KNOWS_NO_SALT = "AWS's own refresh cannot `wait_for_highstate`; use the strategy `rolling`"
REFRESH_TAKES_NO_IDS = (
    "an instance refresh cannot replace chosen instances; use the rolling strategy"
)


def _instance_id(value: str) -> str:
    if not value.startswith("i-"):
        raise ValueError(f"{value!r:.60} is not an instance id such as i-0123456789abcdef0")
    return value


Process = Annotated[
    str,
    spelled(
        *("Launch", "Terminate", "AddToLoadBalancer", "AlarmNotification", "AZRebalance"),
        *("HealthCheck", "InstanceRefresh", "ReplaceUnhealthy", "ScheduledActions"),
        "RemoveFromLoadBalancerLowPriority",
    ),
]
_TerminationPolicy = Annotated[
    str,
    spelled(
        *("Default", "AllocationStrategy", "ClosestToNextInstanceHour", "NewestInstance"),
        *("OldestInstance", "OldestLaunchConfiguration", "OldestLaunchTemplate"),
        others="arn:",
    ),
]
Propagation = Annotated[
    StrictBool | list[Text], BeforeValidator(lambda it: [it] if isinstance(it, str) else it)
]
InstanceId = Annotated[Name, AfterValidator(_instance_id)]
BatchSize = Annotated[Whole, Field(ge=1)]
Strategy = Annotated[Literal["rolling", "refresh"], Lower]
BALANCERS = Ref("aws_elb", key="load_balancers")
TARGET_GROUPS = Ref("aws_target_group", key="target_group_arns")


def check_types(kinds: set[str]) -> str:
    """EC2's own check is always on, so it is named only when it is alone."""
    return ",".join(sorted(kinds - {"EC2"})) or "EC2"


def _checks(value: Any) -> str:
    parts = split_commas(value)
    kinds = {str(part).strip().upper() for part in (parts if isinstance(parts, list) else [parts])}
    if not kinds <= {"EC2", "ELB", "EBS", "VPC_LATTICE"}:
        raise ValueError("needs EC2, or any of ELB, EBS and VPC_LATTICE")
    return check_types(kinds)


def _version(value: Any) -> str:
    text = str(value).strip().lower().removeprefix("$")
    if text in ("latest", "default"):
        return f"${text.title()}"
    if not re.fullmatch(r"[1-9]\d*", text):
        raise ValueError("needs a version number, $Latest or $Default")
    return text


class Settings(Model):
    """What the group's own create and update calls take."""

    launch_template: Annotated[
        Name | None, Ref("aws_launch_template", key="launch_template_ids")
    ] = None
    """What to launch from. This or `launch_config` is required to create a group."""
    launch_template_version: Annotated[str, BeforeValidator(_version)] | None = None
    """A number, `$Latest` or `$Default`. Default: the declared version, else the latest."""
    launch_config: Annotated[Name | None, Ref("aws_launch_config", key="launch_config")] = None
    """A launch configuration, in place of a template."""
    mixed_instances_policy: PolicyOrNone | None = None
    """Several instance types, and Spot. Only the keys given are managed. False for none."""
    min_size: Annotated[Count | None, Api("MinSize", default=0)] = None
    """Required to create a group."""
    max_size: Annotated[Count | None, Api("MaxSize", default=0)] = None
    """Required to create a group."""
    desired_capacity: Annotated[Count | None, Api("DesiredCapacity", default=0)] = None
    """Leave it out to keep what scaling has set. A new group then starts at `min_size`."""
    subnets: Annotated[Many[Name] | None, Ref("aws_subnet", enforced=False), Place, Selector] = None
    """Where to launch. They can change, but only within their VPC."""
    vpc: Annotated[Name | None, WITHIN_VPC, Place, Selector] = None
    """Where `subnets` are. Without it their names must be unique in the region."""
    zones: Annotated[Many[Word] | None, Place] = None
    """In place of `subnets`, for the default VPC. Default for a new group: all of the region's."""
    health_check_type: Annotated[
        Annotated[str, BeforeValidator(_checks)] | None, Api("HealthCheckType", default="EC2")
    ] = None
    """`EC2`, or `ELB` to have the group replace what its balancers fail."""
    health_check_grace_period: Annotated[Count | None, Api("HealthCheckGracePeriod")] = None
    """Seconds after a launch before a failed check counts."""
    cooldown: Annotated[Count | None, Api("DefaultCooldown")] = None
    """Seconds between simple scaling activities."""
    termination_policies: Annotated[
        Annotated[Many[_TerminationPolicy], AfterValidator(lambda it: it or ["Default"])] | None,
        Api("TerminationPolicies"),
    ] = None
    """In the order in which they apply."""
    placement_group: Annotated[Name | None, Api("PlacementGroup")] = None
    """The name of a placement group."""
    capacity_rebalance: Annotated[Flag | None, Api("CapacityRebalance", default=False)] = None
    """Have AWS replace a Spot instance that it expects to interrupt."""

    @model_validator(mode="after")
    def _consistent(self) -> "Settings":
        if self.launch_template and self.launch_config:
            raise ValueError("give `launch_template` or `launch_config`, not both")
        if self.launch_template_version and not self.launch_template:
            raise ValueError("`launch_template_version` needs `launch_template`")
        if self.mixed_instances_policy and self.launch_config:
            raise ValueError("`mixed_instances_policy` needs a launch template")
        if not (self.subnets or self.zones) and self.given("subnets", "zones"):
            raise ValueError("a group needs at least one of `subnets` or `zones`")
        if problem := sizes.problem(self.given(*sizes.SIZES)):
            raise ValueError(problem)
        return self

    def check_creation(self) -> None:
        self.require("create an Auto Scaling group", "min_size", "max_size")
        if not (self.launch_template or self.launch_config):
            raise InputError(
                "To create an Auto Scaling group, give `launch_template` or `launch_config`."
            )


class GroupArgs(Settings, Tagged):
    load_balancers: Annotated[Many[Name] | None, BALANCERS, Grants([])] = None
    """The whole set of classic load balancers."""
    target_groups: Annotated[Many[Name] | None, TARGET_GROUPS, Grants([])] = None
    """The whole set of target groups, by name or ARN."""
    propagate_tags: Propagation | None = None
    """Which `tags` new instances get: True, False or a list of keys. A new tag defaults to True."""
    suspended_processes: Many[Process] | None = None
    """The whole set, such as `AZRebalance`."""
    scaling_policies: Annotated[Many[ScalingPolicy], unique("name")] | None = None
    """The whole set. The return has their ARNs in `scaling_policy_arns`."""
    scheduled_actions: Annotated[Many[ScheduledAction], unique("name")] | None = None
    """The whole set."""
    notifications: Annotated[Annotated[Many[Notification], unique("topic")] | None, Grants([])] = (
        None
    )
    """The whole set."""
    lifecycle_hooks: Annotated[Many[LifecycleHook], unique("name")] | None = None
    """The whole set. Of each, only the keys that are given are managed."""
    purge: Flag = True
    """False keeps the balancers, policies, actions, notifications and hooks that are not listed."""
    wait: Flag = True
    """False returns without waiting for the instances to serve. A roll always waits."""
    wait_for_highstate: Flag = False
    """A member serves only once a highstate has passed on it. The state must run on the master."""
    replace_outdated: Flag = False
    """Replace the instances that are not on the current version, configuration or types."""
    replace_instances: Many[InstanceId] | None = None
    """Replace these. An id that is no longer in the group counts as done."""
    replace_batch_size: BatchSize = 1
    """How many are replaced at a time."""
    replace_strategy: Strategy = "rolling"
    """`rolling`, or `refresh` for AWS's own instance refresh."""
    force: Flag = False
    """For `absent`: delete the group with its instances, without draining it first."""

    @model_validator(mode="after")
    def _replaceable(self) -> "GroupArgs":
        if self.replace_instances and self.replace_strategy == "refresh":
            raise ValueError(REFRESH_TAKES_NO_IDS)
        if self.wait_for_highstate and self.replace_strategy == "refresh":
            raise ValueError(REFRESH_KNOWS_NO_SALT)
        if isinstance(self.propagate_tags, list) and (
            extra := set(self.propagate_tags) - set(self.tags or ())
        ):
            raise ValueError(f"`propagate_tags` has {min(extra)!r}, which is not in `tags`")
        return self
