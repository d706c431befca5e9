"""What the Auto Scaling group states take."""

from typing import Annotated

from pydantic import model_validator

from salt_ext.bridge.aws import TaggedArguments
from salt_ext.core.values import Flag, Many, Name, unique
from salt_ext.providers.aws.scaling import group, parts, roll
from salt_ext.providers.aws.scaling.policy import ScalingPolicy
from salt_ext.providers.aws.scaling.schedule import ScheduledAction


class Wanted(group.Settings, TaggedArguments):
    load_balancers: Many[Name] | None = None
    """The whole set of classic load balancers."""
    target_groups: Many[Name] | None = None
    """The whole set of target groups, by name or ARN."""
    propagate_tags: group.Propagation | None = None
    """Which `tags` new instances get: True, False or a list of keys. A new tag defaults to True."""
    suspended_processes: Many[group.Process] | None = None
    """The whole set, such as `AZRebalance`."""
    scaling_policies: Annotated[Many[ScalingPolicy], unique("name")] | None = None
    """The whole set. The return has their ARNs in `scaling_policy_arns`."""
    scheduled_actions: Annotated[Many[ScheduledAction], unique("name")] | None = None
    """The whole set."""
    notifications: Annotated[Many[parts.Notification], unique("topic")] | None = None
    """The whole set."""
    purge: Flag = True
    """False keeps the balancers, target groups, policies, actions and notifications not listed."""
    wait: Flag = True
    """False returns without waiting for the instances to serve. A roll always waits."""
    replace_outdated: Flag = False
    """Replace the instances that are not on the current template version or configuration."""
    replace_instances: Many[roll.InstanceId] | None = None
    """Replace these. An id that is no longer in the group counts as done."""
    replace_batch_size: roll.BatchSize = 1
    """How many are replaced at a time."""
    replace_strategy: roll.Strategy = "rolling"
    """`rolling`, or `refresh` for AWS's own instance refresh."""
    force: Flag = False
    """For `absent`: delete the group with its instances, without draining it first."""

    @model_validator(mode="after")
    def _replaceable(self) -> "Wanted":
        if self.replace_instances and self.replace_strategy == "refresh":
            raise ValueError(roll.REFRESH_TAKES_NO_IDS)
        if isinstance(self.propagate_tags, list) and (
            extra := set(self.propagate_tags) - set(self.tags or ())
        ):
            raise ValueError(f"`propagate_tags` has {min(extra)!r}, which is not in `tags`")
        return self
