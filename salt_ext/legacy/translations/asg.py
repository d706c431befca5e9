"""``boto_asg``."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pydantic import Field

from salt_ext.aws.autoscaling.asg import AutoScalingGroup
from salt_ext.aws.autoscaling.asg.arguments import GroupArgs
from salt_ext.aws.autoscaling.launch_config import ConfigurationArgs, LaunchConfig
from salt_ext.core.arguments import Model
from salt_ext.core.errors import Blocked, InputError
from salt_ext.core.plan import Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list
from salt_ext.core.values import Count, Flag, Many, Name, Text, Whole, Word
from salt_ext.legacy.arguments import OldModel, OldState
from salt_ext.legacy.job import Job
from salt_ext.legacy.naming import launch_config_names
from salt_ext.legacy.translations import alarms, lc
from salt_ext.legacy.translations.alarms import Alarm

_KIND = AutoScalingGroup.name
UNKNOWN_ARN = "(the ARN of the new policy {})"


class Tag(OldModel):
    key: Text
    value: str | bool | int | float = ""
    propagate_at_launch: Flag = False


class ScalingPolicy(OldModel):
    name: Name
    as_name: Name | None = None
    adjustment_type: Name
    scaling_adjustment: Whole
    cooldown: Count | None = None
    min_adjustment_step: Count | None = None


class _Parts(Model):
    """The arguments that have a default in the config or pillar, once that is merged in."""

    termination_policies: Many[Name]
    scaling_policies: Many[ScalingPolicy]
    scheduled_actions: dict[Name, dict[str, Any]]
    notification_arn: Many[Name]
    notification_types: Many[Name]


class _Group(AutoScalingGroup):
    create_only = ("load_balancers", "placement_group")

    def resolve(self, reader: Reader, wanted: GroupArgs, found: Resource | None) -> GroupArgs:
        # Create-only too, but they take a second call, which a killed run may not have made.
        # The token of a group that is not of our making is its ARN.
        if found and (found["notifications"] or (found.get("token") or "").startswith("arn:")):
            wanted = wanted.but(notifications=None)
        return super().resolve(reader, wanted, found)

    def plan_delete(self, reader: Reader, wanted: GroupArgs, found: Resource) -> Iterator[Step]:
        if not wanted.force and found["desired_capacity"] and found["state"] != "deleting":
            raise Blocked(
                f"Auto Scaling group {found['name']} has instances. "
                "Set `force: True` to terminate them with it."
            )
        return super().plan_delete(reader, wanted, found)


class _Retirement:
    """
    Deletes the launch configuration that a group leaves.

    Once the group has moved on, nothing in the cloud says which that was, so the journal does.
    """

    def __init__(self, job: Job, group: str) -> None:
        self._job, self._group = job, group
        self._journal = job.reader().cloud.journal("boto_asg.retirement")
        self._names: list[str] = []

    def intend(self, name: str) -> None:
        self._names.append(name)
        if not self._job.run.test:
            self._journal.mark_sent(self._journal.intend(name, self._group, 1))

    def finish(self, current: str | None) -> None:
        job = self._job
        intents = [it for it in self._journal.recent(all_open=True) if it.request == self._group]
        names = {*self._names, *(intent.name for intent in intents if intent.name)} - {current}
        for name in sorted(names):
            if not self._is_needed(name):
                job.converge(LaunchConfig(), "absent", name, part="old_launch_config")
        for intent in () if job.run.test else intents:
            self._journal.retire(intent)

    def _is_needed(self, name: str) -> bool:
        reader = self._job.reader()
        if any(it.function == "present" for it in reader.run.history.named("boto_lc", name)):
            return True
        found = reader.find("aws_launch_config", name)
        wanted = ConfigurationArgs.check({"name": name})
        users = LaunchConfig().blockers(reader, wanted, found) if found else []
        return any(user["name"] != self._group for user in users)


class Present(OldState):
    service = "asg"
    exclusive = (("vpc_zone_identifier", "subnet_names"),)
    plain: ClassVar = {
        "default_cooldown": "cooldown",
        "health_check_period": "health_check_grace_period",
        **{same: same for same in ("min_size", "max_size", "desired_capacity", "load_balancers")},
        **{same: same for same in ("health_check_type", "placement_group")},
    }
    reshaped: ClassVar = {
        "availability_zones": "zones",
        "subnet_names": "subnets",
        "vpc_zone_identifier": "subnets",
        "notification_types": "notifications",
    }

    launch_config_name: Name
    availability_zones: Many[Word] | None = None
    min_size: Count
    max_size: Count
    launch_config: Any = Field(None, repr=False)
    desired_capacity: Count | None = None
    load_balancers: Many[Name] | None = None
    default_cooldown: Count | None = None
    health_check_type: Name | None = None
    health_check_period: Count | None = None
    placement_group: Name | None = None
    vpc_zone_identifier: Many[Name] | None = None
    subnet_names: Many[Name] | None = None
    tags: Many[Tag] | None = None
    termination_policies: Any = None
    termination_policies_from_pillar: Name = "boto_asg_termination_policies"
    suspended_processes: Many[Name] | None = None
    scaling_policies: Any = None
    scaling_policies_from_pillar: Name = "boto_asg_scaling_policies"
    scheduled_actions: dict[Any, Any] | None = None
    scheduled_actions_from_pillar: Name = "boto_asg_scheduled_actions"
    alarms: dict[Any, Any] | None = None
    alarms_from_pillar: Name = "boto_asg_alarms"
    notification_arn: Any = None
    notification_arn_from_pillar: Name = "boto_asg_notification_arn"
    notification_types: Any = None
    notification_types_from_pillar: Name = "boto_asg_notification_types"

    def perform(self, job: Job) -> None:
        native = self._native(job)
        wanted = GroupArgs.check({**native, "name": self.name})
        reader = job.reader(batched=True)
        found = reader.find(_KIND, self.name)
        previous = found["launch_config"] if found else None
        watches = self._alarms(job, wanted)
        config = self._inline(previous)
        native["launch_config"] = config.name if config else self.launch_config_name
        if found and found["state"] != "deleting":
            _Group().check_place(reader, wanted, found)
        if config and config.name != previous:
            # Whatever else is wrong with the group shows before its configuration is made.
            _Group().resolve(reader, wanted.but(load_balancers=None) if found else wanted, None)
        if config:
            config.converge(job, "launch_config", wanted.subnets)
        retirement = _Retirement(job, self.name)
        if previous and previous != native["launch_config"]:
            retirement.intend(previous)
        group = job.converge(_Group(), "present", self.name, native)["resource"] or {}
        retirement.finish(native["launch_config"])
        arns = _unknown_arns(wanted) | group.get("scaling_policy_arns", {})
        for watch, settings in watches:
            actions = alarms.with_arns(job, watch, self.name, arns)
            watch.converge(job, self.name, "present", settings | actions)

    def _native(self, job: Job) -> dict[str, Any]:
        merged = {
            field: getattr(self, field) or job.option(getattr(self, f"{field}_from_pillar")) or []
            for field in _Parts.model_fields
        }
        merged["scheduled_actions"] = job.over_default(
            self.scheduled_actions, self.scheduled_actions_from_pillar
        )
        parts, tags = _Parts.check(merged), self.tags or []
        told = parts.notification_arn and parts.notification_types
        if self.notification_arn and not told:
            raise InputError("`notification_arn` needs `notification_types`.")
        return self.native(
            zones=self.availability_zones or None,
            subnets=self.subnet_names or self.vpc_zone_identifier or None,
            tags={tag.key: str(tag.value) for tag in tags},
            propagate_tags=[tag.key for tag in tags if tag.propagate_at_launch],
            purge_tags=self.tags is not None,
            termination_policies=parts.termination_policies,
            suspended_processes=self.suspended_processes or [],
            scaling_policies=[
                each.given(*ScalingPolicy.model_fields.keys() - {"as_name"})
                for each in parts.scaling_policies
            ],
            scheduled_actions=[
                {**action, "name": name} for name, action in parts.scheduled_actions.items()
            ],
            notifications=[{"topic": parts.notification_arn[0], "types": told}] if told else None,
            # The old state never judged the instances, which may take long to be of use.
            wait=False,
        )

    def _inline(self, previous: str | None) -> lc.Present | None:
        if not self.launch_config:
            return None
        parts = as_list(self.launch_config)
        if not all(isinstance(part, Mapping) for part in parts):
            raise InputError("`launch_config` needs a list of mappings, such as [image_id: ...].")
        given = {key: value for part in parts for key, value in part.items()}
        names = launch_config_names(self.launch_config_name, self.launch_config)
        if reserved := sorted(given.keys() & OldState.model_fields.keys()):
            raise InputError(f"`launch_config` cannot have its own `{reserved[0]}`. Leave it out.")
        name = previous if previous in names else names[0]
        return lc.Present.check({**given, "name": name}, "`launch_config`")

    def _alarms(self, job: Job, wanted: GroupArgs) -> list[tuple[Alarm, dict[str, Any]]]:
        chosen = []
        for each in alarms.declared(job, self.alarms, self.alarms_from_pillar):
            actions = [action for listed in each.actions().values() for action in listed]
            if self.min_size == self.max_size and all("scaling_policy" in it for it in actions):
                continue
            own = _unknown_arns(wanted)
            for group, policy in filter(None, (alarms.policy_of(it, self.name) for it in actions)):
                if group == self.name and policy not in own:
                    raise InputError(f"`alarms` names {policy!r}, which `scaling_policies` lacks.")
            alarms.with_arns(job, each, self.name, own)
            dimensions = each.attributes.dimensions or {"AutoScalingGroupName": self.name}
            chosen.append((each, each.native(self.name, dimensions)))
        return chosen


def _unknown_arns(wanted: GroupArgs) -> dict[str, str]:
    return {each.name: UNKNOWN_ARN.format(each.name) for each in wanted.scaling_policies or ()}


class Absent(OldState):
    service = "asg"
    plain: ClassVar = {
        "availability_zones": "zones",
        **dict.fromkeys(("subnet_names", "vpc_zone_identifier"), "subnets"),
    }

    availability_zones: Many[Word] | None = None
    vpc_zone_identifier: Many[Name] | None = None
    subnet_names: Many[Name] | None = None
    """These three are not old arguments: a namesake elsewhere is left alone."""
    force: Flag = False
    remove_lc: Flag = False
    alarms: dict[Any, Any] | None = None
    """Not an old argument: these go too, with those of ``alarms_from_pillar``."""
    alarms_from_pillar: Name = "boto_asg_alarms"

    def perform(self, job: Job) -> None:
        watches = (
            []
            if self.alarms is None
            else alarms.declared(job, self.alarms, self.alarms_from_pillar)
        )
        retirement = _Retirement(job, self.name)
        found = job.reader().find(_KIND, self.name) if self.remove_lc or watches else None
        if found and found["launch_config"] and self.remove_lc:
            retirement.intend(found["launch_config"])
        # An empty list says nothing of its place, as in `present`.
        place = {self.plain[old]: it for old, it in self.given(*self.plain).items() if it}
        result = job.converge(_Group(), "absent", self.name, place | self.given("force"))
        # A group that is left alone keeps its configuration and its alarms.
        left = None if result["changes"] else found
        if self.remove_lc:
            retirement.finish(left["launch_config"] if left else None)
        for watch in () if left else watches:
            watch.converge(job, self.name, "absent", {})
