"""A group's scaling policies, scheduled actions and notifications."""

from collections.abc import Sequence
from datetime import date, datetime, timezone
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, model_validator

from salt_ext.core import clock
from salt_ext.core.arguments import Model
from salt_ext.core.plan import plain
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.values import Count, Flag, Many, Name, Whole
from salt_ext.providers.aws import ec2, lag
from salt_ext.providers.aws.account import Account, Reply
from salt_ext.providers.aws.scaling import api
from salt_ext.providers.aws.scaling import group as groups

_MANY = 4
"""From this many groups on, the whole account's policies and actions are read at once."""
_POLICY = {
    "name": "PolicyName",
    "adjustment_type": "AdjustmentType",
    "scaling_adjustment": "ScalingAdjustment",
    "min_adjustment_step": "MinAdjustmentMagnitude",
    "cooldown": "Cooldown",
    "metric_aggregation": "MetricAggregationType",
    "warmup": "EstimatedInstanceWarmup",
    "enabled": "Enabled",
}
_STEP = {
    "lower": "MetricIntervalLowerBound",
    "upper": "MetricIntervalUpperBound",
    "adjustment": "ScalingAdjustment",
}
_TRACKING = {
    "target_value": "TargetValue",
    "custom_metric": "CustomizedMetricSpecification",
    "disable_scale_in": "DisableScaleIn",
}
_METRIC = {"metric": "PredefinedMetricType", "resource_label": "ResourceLabel"}
# What each type of policy needs, and what more it may have.
_TYPES = {
    "SimpleScaling": (
        ("adjustment_type", "scaling_adjustment"),
        ("min_adjustment_step", "cooldown"),
    ),
    "StepScaling": (
        ("adjustment_type", "steps"),
        ("min_adjustment_step", "metric_aggregation", "warmup"),
    ),
    "TargetTrackingScaling": (("target_value",), (*_METRIC, *_TRACKING, "warmup")),
}
_ACTION = {
    "name": "ScheduledActionName",
    "min_size": "MinSize",
    "max_size": "MaxSize",
    "desired_capacity": "DesiredCapacity",
    "start_time": "StartTime",
    "end_time": "EndTime",
    "recurrence": "Recurrence",
    "time_zone": "TimeZone",
}
_EVENTS = [
    f"autoscaling:EC2_INSTANCE_{it}"
    for it in ("LAUNCH", "LAUNCH_ERROR", "TERMINATE", "TERMINATE_ERROR")
]


def _to_api(model: Model, keys: dict[str, str]) -> Reply:
    return {keys[field]: value for field, value in model.given(*keys).items()}


def _from_api(item: Reply, keys: dict[str, str]) -> Resource:
    return without_none({field: item.get(key) for field, key in keys.items()})


def _by_bound(step: Resource) -> float:
    return float(step.get("lower", "-inf"))


class PolicyStep(Model):
    adjustment: Whole
    """By how much to scale."""
    lower: float | None = None
    """From this far above the alarm's threshold. Default: no bound."""
    upper: float | None = None
    """Up to this far above it. Default: no bound."""


class ScalingPolicy(Model):
    name: Name
    """Unique in the group."""
    adjustment_type: (
        Annotated[str, api.spelled("ChangeInCapacity", "ExactCapacity", "PercentChangeInCapacity")]
        | None
    ) = None
    """For simple and step policies."""
    scaling_adjustment: Whole | None = None
    """Makes it a simple policy, which scales by this much."""
    min_adjustment_step: Count | None = None
    """The least that a `PercentChangeInCapacity` scales by."""
    cooldown: Count | None = None
    """For a simple policy, in seconds. Default: the group's."""
    steps: Many[PolicyStep] | None = None
    """Makes it a step policy."""
    metric_aggregation: Annotated[str, api.spelled("Average", "Minimum", "Maximum")] | None = None
    """For a step policy. Default: `Average`."""
    warmup: Count | None = None
    """Seconds until a new instance counts in the metric, for step and target tracking policies."""
    target_value: float | None = None
    """Makes it a target tracking policy, which holds its metric at this value."""
    metric: (
        Annotated[
            str,
            api.spelled(
                "ASGAverageCPUUtilization",
                "ASGAverageNetworkIn",
                "ASGAverageNetworkOut",
                "ALBRequestCountPerTarget",
            ),
        ]
        | None
    ) = None
    """The predefined metric to track, such as `ASGAverageCPUUtilization`."""
    resource_label: Name | None = None
    """The target group of `ALBRequestCountPerTarget`."""
    custom_metric: dict[str, Any] | None = None
    """In place of `metric`: PutScalingPolicy's own `CustomizedMetricSpecification`."""
    disable_scale_in: Flag | None = None
    """Track the target only by growing."""
    enabled: Flag = True
    """False keeps the policy and stops it from acting."""

    @model_validator(mode="after")
    def _one_type(self) -> "ScalingPolicy":
        kind = policy_type(plain(self))
        needed, allowed = _TYPES[kind]
        if missing := [field for field in needed if getattr(self, field) is None]:
            raise ValueError(f"a {kind} policy needs `{'` and `'.join(missing)}`")
        if extra := sorted(plain(self).keys() - {"name", "enabled", *needed, *allowed}):
            raise ValueError(f"a {kind} policy takes no `{extra[0]}`")
        if self.target_value is not None and len(self.given("metric", "custom_metric")) != 1:
            raise ValueError("`target_value` needs either `metric` or `custom_metric`")
        return self

    def stored(self) -> Resource:
        """As a read gives it back."""
        return _policy(self.to_api())

    def matches(self, found: Resource) -> bool:
        return self.stored() == found

    def to_api(self) -> Reply:
        params = _to_api(self, _POLICY) | {"PolicyType": policy_type(plain(self))}
        if self.steps is not None:
            params["StepAdjustments"] = [_to_api(step, _STEP) for step in self.steps]
            params.setdefault("MetricAggregationType", "Average")
        if self.target_value is not None:
            metric = (
                {"PredefinedMetricSpecification": _to_api(self, _METRIC)} if self.metric else {}
            )
            params["TargetTrackingConfiguration"] = {
                "DisableScaleIn": False,
                **metric,
                **_to_api(self, _TRACKING),
            }
        return params


def policy_type(policy: Resource) -> str:
    if "target_value" in policy or "metric" in policy:
        return "TargetTrackingScaling"
    return "StepScaling" if "steps" in policy else "SimpleScaling"


def _policy(item: Reply) -> Resource:
    tracking = item.get("TargetTrackingConfiguration", {})
    policy = {"enabled": True} | _from_api(item, _POLICY) | _from_api(tracking, _TRACKING)
    policy |= _from_api(tracking.get("PredefinedMetricSpecification", {}), _METRIC)
    if "MinAdjustmentStep" in item:
        policy.setdefault("min_adjustment_step", item["MinAdjustmentStep"])
    if steps := item.get("StepAdjustments"):
        policy["steps"] = sorted((_from_api(step, _STEP) for step in steps), key=_by_bound)
    return policy


def _utc(value: Any) -> str:
    try:
        text = value.isoformat() if isinstance(value, date) else str(value).strip()
        moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    except ValueError:
        raise ValueError("needs a time such as 2030-01-31T08:00:00Z") from None
    moment = moment.astimezone(timezone.utc) if moment.tzinfo else moment
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def _is_past(moment: str | None) -> bool:
    return moment is not None and moment <= _utc(datetime.fromtimestamp(clock.now(), timezone.utc))


def _cron(value: str) -> str:
    if len(value.split()) != 5:
        raise ValueError("needs the five fields of a cron line, such as '0 8 * * 1-5'")
    return " ".join(value.split())


_Time = Annotated[str, BeforeValidator(_utc)]


class ScheduledAction(Model):
    name: Name
    """Unique in the group."""
    min_size: Count | None = None
    """The size to set. An action needs at least one of the three."""
    max_size: Count | None = None
    """The size to set."""
    desired_capacity: Count | None = None
    """The size to set."""
    recurrence: Annotated[Name, AfterValidator(_cron)] | None = None
    """A cron line."""
    time_zone: Name | None = None
    """Of `recurrence`, such as `Europe/Paris`. Default: UTC."""
    start_time: _Time | None = None
    """When it runs, or first runs; in UTC unless it has an offset. A past one-off is skipped."""
    end_time: _Time | None = None
    """When `recurrence` ends."""

    @model_validator(mode="after")
    def _complete(self) -> "ScheduledAction":
        if not self.given(*groups.SIZES):
            raise ValueError("an action needs `min_size`, `max_size` or `desired_capacity`")
        if not (self.start_time or self.recurrence):
            raise ValueError("an action needs `start_time` or `recurrence`")
        if problem := groups.size_problem(self.given(*groups.SIZES)):
            raise ValueError(problem)
        return self

    @property
    def is_over(self) -> bool:
        """AWS deletes an action that will not run again, and takes no time that is past."""
        return _is_past(self.end_time if self.recurrence else self.start_time)

    def stored(self) -> Resource:
        return dict(plain(self.but(start_time=None) if _is_past(self.start_time) else self))

    def matches(self, found: Resource) -> bool:
        # AWS shows the next run of a recurring action as its start.
        return {"start_time": found.get("start_time")} | self.stored() == {
            "start_time": None
        } | found

    def to_api(self) -> Reply:
        return {_ACTION[field]: value for field, value in self.stored().items()}


def _action(item: Reply) -> Resource:
    action = _from_api(item, _ACTION)
    return action | {key: _utc(action[key]) for key in ("start_time", "end_time") if key in action}


def _event(value: Any) -> str:
    name = str(value).strip().upper().removeprefix("AUTOSCALING:")
    for event in (f"autoscaling:{name}", f"autoscaling:EC2_INSTANCE_{name}"):
        if event in (*_EVENTS, "autoscaling:TEST_NOTIFICATION"):
            return event
    raise ValueError(f"{value!r:.60} is none of launch, launch_error, terminate, terminate_error")


class Notification(Model):
    topic: Name
    """The ARN of an SNS topic."""
    types: Many[Annotated[str, BeforeValidator(_event)]] | None = None
    """Of `launch`, `launch_error`, `terminate` and `terminate_error`. Default: all."""

    def stored(self) -> Resource:
        return {"topic": self.topic, "types": sorted(set(self.types or _EVENTS))}

    def matches(self, found: Resource) -> bool:
        return self.stored() == found


def _of_groups(aws: Account, names: Sequence[str], operation: str, key: str) -> list[Reply]:
    if len(names) >= _MANY:
        return api.read(aws, operation, key)
    late = lag.of_references(aws)
    return [
        it
        for name in names
        for it in api.read(aws, operation, key, AutoScalingGroupName=name, lagging=late)
    ]


def with_parts(aws: Account, found: Sequence[Resource]) -> list[Resource]:
    """Add what the group's own describe leaves out."""
    full: dict[str, Resource] = {
        each["name"]: each
        | {
            "scaling_policies": [],
            "scaling_policy_arns": {},
            "scheduled_actions": [],
            "notifications": [],
        }
        for each in found
    }
    names = [each["name"] for each in found if each["state"] != "deleting"]

    def owned(items: list[Reply], order: str) -> list[tuple[Resource, Reply]]:
        ours = (it for it in items if it["AutoScalingGroupName"] in full)
        return [
            (full[it["AutoScalingGroupName"]], it) for it in sorted(ours, key=lambda it: it[order])
        ]

    for group, item in owned(
        _of_groups(aws, names, "describe_policies", "ScalingPolicies"), "PolicyName"
    ):
        group["scaling_policy_arns"][item["PolicyName"]] = item["PolicyARN"]
        # Predictive policies cannot be declared, so they are never purged either.
        if item.get("PolicyType", "SimpleScaling") in _TYPES:
            group["scaling_policies"].append(_policy(item))
    actions = _of_groups(aws, names, "describe_scheduled_actions", "ScheduledUpdateGroupActions")
    for group, item in owned(actions, "ScheduledActionName"):
        group["scheduled_actions"].append(_action(item))
    for part in ec2.chunks(names, api.MOST_NAMES):
        items = api.read(
            aws,
            "describe_notification_configurations",
            "NotificationConfigurations",
            AutoScalingGroupNames=part,
        )
        for group, item in owned(items, "TopicARN"):
            listed = group["notifications"]
            if not listed or listed[-1]["topic"] != item["TopicARN"]:
                listed.append({"topic": item["TopicARN"], "types": []})
            listed[-1]["types"] = sorted([*listed[-1]["types"], item["NotificationType"]])
    return list(full.values())


def _until_shown(
    aws: Account, group: Resource, field: str, key: str, put: Sequence[Any], remove: Sequence[str]
) -> Resource:
    def shown(found: Resource) -> bool:
        found |= with_parts(aws, [found])[0]
        held = {each[key]: each for each in found[field]}
        return held.keys().isdisjoint(remove) and all(
            each.matches(held.get(getattr(each, key), {})) for each in put
        )

    return groups.finder.until(aws, group, f"show its {field.replace('_', ' ')}", shown)


def set_policies(
    aws: Account, group: Resource, put: Sequence[ScalingPolicy], remove: Sequence[str]
) -> Resource:
    types = {it["name"]: policy_type(it) for it in with_parts(aws, [group])[0]["scaling_policies"]}
    # A policy cannot change its type in place.
    retyped = [it.name for it in put if types.get(it.name) not in (None, policy_type(plain(it)))]
    for name in (*remove, *retyped):
        api.remove(aws, "delete_policy", group, PolicyName=name)
    for policy in put:
        api.on_group(aws, "put_scaling_policy", group, **policy.to_api())
    return _until_shown(aws, group, "scaling_policies", "name", put, remove)


def set_actions(
    aws: Account, group: Resource, put: Sequence[ScheduledAction], remove: Sequence[str]
) -> Resource:
    for name in remove:
        api.remove(aws, "delete_scheduled_action", group, ScheduledActionName=name)
    for action in put:
        api.on_group(aws, "put_scheduled_update_group_action", group, **action.to_api())
    return _until_shown(aws, group, "scheduled_actions", "name", put, remove)


def set_notifications(
    aws: Account, group: Resource, put: Sequence[Notification], remove: Sequence[str]
) -> Resource:
    for each in put:
        api.on_group(
            aws,
            "put_notification_configuration",
            group,
            TopicARN=each.topic,
            NotificationTypes=each.stored()["types"],
        )
    for topic in remove:
        api.remove(aws, "delete_notification_configuration", group, TopicARN=topic)
    return _until_shown(aws, group, "notifications", "topic", put, remove)
