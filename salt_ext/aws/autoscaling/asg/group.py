"""A group's declaration, and the execution functions that read, make, change and delete it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, ClassVar

from salt_ext.aws import lag, tagging
from salt_ext.aws.arguments import chunks, to_api
from salt_ext.aws.autoscaling import api
from salt_ext.aws.autoscaling.asg import comparison, members, parts, settings, sizes, view
from salt_ext.aws.autoscaling.asg.arguments import (
    BALANCERS,
    SOURCE,
    TARGET_GROUPS,
    GroupArgs,
    Process,
    Propagation,
    Settings,
    check_types,
)
from salt_ext.aws.autoscaling.asg.mixed import MixedPolicy
from salt_ext.aws.autoscaling.asg.policies import ScalingPolicy
from salt_ext.aws.autoscaling.asg.schedules import ScheduledAction
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.failures import DENIED
from salt_ext.core import registry
from salt_ext.core.dependents import dependent
from salt_ext.core.details import detail
from salt_ext.core.errors import ProviderError
from salt_ext.core.operation import Found, Parameters, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import plain, target_of
from salt_ext.core.resource import Resource, Where, without_none
from salt_ext.core.values import Flag, Many, Name, Text, TextMap
from salt_ext.core.wait import NotYet

_ATTACH = {
    "load_balancers": ("load_balancers", "LoadBalancerNames"),
    "target_group_arns": ("load_balancer_target_groups", "TargetGroupARNs"),
}
_MOST_ATTACHED = 10
_LISTED = (parts.POLICIES, parts.ACTIONS, parts.NOTIFICATIONS)
_LAUNCHING = ("ec2:RunInstances", "ec2:CreateTags", "iam:PassRole", "iam:GetInstanceProfile")
"""AWS checks a template as if the caller launched from it."""


def _detail(part: parts.Part) -> Callable[..., list[Resource]]:
    @detail(part.field, calls=[part.listing[0]], bulk=True)
    def read_part(self: "Group", aws: Account, groups: Sequence[Resource]) -> list[Resource]:
        by_name = {it["name"]: it for it in part.read(aws, [each["name"] for each in groups])}
        return [by_name[each["name"]] for each in groups]

    return read_part


def _lister(part: parts.Part) -> Callable[..., list[Resource]]:
    @operation(part.listing[0], updates=[part.field], example="web")
    def list_part(self: "Group", aws: Account, names: Many[Name]) -> list[Resource]:
        return part.read(aws, names)

    list_part.__doc__ = f"Return the {part.field.replace('_', ' ')} of each of these groups."
    return list_part


def _setter(part: parts.Part, model: Any, *calls: str) -> Callable[..., Resource]:
    def parameters(_: Any) -> Parameters:
        return {part.field: (Many[model], False), "remove": (Many[Name], False)}

    @operation(
        *(part.put, part.delete, *calls),
        updates=[part.field],
        parameters=parameters,
        example=f"web remove={part.key.upper()}",
    )
    def set_part(self: "Group", aws: Account, group: Found, **given: Any) -> Resource:
        put = [self.resolver(aws).model(each) for each in given.get(part.field, ())]
        part.write(aws, group, put, remove := given.get("remove", ()))

        def shown(found: Resource) -> bool:
            found |= part.read(aws, [found["name"]])[0]
            held = {each[part.key]: each for each in found[part.field]}
            written = all(it.matches(held.get(getattr(it, part.key), {})) for it in put)
            return written and held.keys().isdisjoint(remove)

        return self.until(aws, group, f"show its {part.field.replace('_', ' ')}", shown)

    set_part.__doc__ = f"Write ``{part.field}``, and delete each whose {part.key} is in ``remove``."
    return set_part


class Group(api.ScalingKind[GroupArgs]):
    noun, arguments, key = "Auto Scaling group", GroupArgs, "AutoScalingGroupName"
    reading = api.reading(
        "describe_auto_scaling_groups", "AutoScalingGroups", key, "autoScalingGroup"
    )
    outputs: ClassVar = {
        "arn": "AutoScalingGroupARN",
        "zones": "sort(AvailabilityZones || `[]`)",
        "suspended_processes": "sort(SuspendedProcesses[].ProcessName || `[]`)",
        **{field: f"sort({key} || `[]`)" for field, (_, key) in _ATTACH.items()},
        **dict.fromkeys(view.computed({}).keys() - {"token", "marks"}),
        **dict.fromkeys(["scaling_policy_arns", *(each.field for each in parts.PARTS)]),
    }
    creation = Create(
        "create_auto_scaling_group", None, "GroupExists", name=key, conflicts=("AlreadyExists",)
    )
    deletion = Delete(
        "delete_auto_scaling_group", "GroupDeleted", ("ResourceInUse", "ScalingActivityInProgress")
    )
    tag_calls = Tagging("create_or_update_tags", "delete_tags", "Tags")
    # A group that is being deleted keeps its name and its machines until it has gone.
    leaving, timeout = ("deleting",), members.TIMEOUT
    name_is_regional = True

    def convert(self, item: Reply) -> Resource:
        found: Resource = dict.fromkeys(self.outputs) | super().convert(item) | view.computed(item)
        checks = set(found["health_check_type"].split(","))
        # The UUID in the ARN tells this group from a later one with the same name and tags.
        return found | {"health_check_type": check_types(checks), "incarnation": found["arn"]}

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        return [view.ENDED_ROLLS.past(aws, each) for each in super().read(aws, names, where)]

    _policies, _actions, _notifications = map(_detail, _LISTED)

    @detail("lifecycle_hooks", calls=[parts.HOOKS.listing[0]])
    def _hooks(self, aws: Account, found: Resource, wanted: GroupArgs | None) -> Resource:
        """Hooks cost a call for each group, so a batch would save none."""
        try:
            return parts.HOOKS.read(aws, [found["name"]])[0]
        except ProviderError as error:
            if wanted or error.code not in DENIED:
                raise
            return {}

    def _with_parts(
        self, aws: Account, groups: list[Resource], which: Collection[parts.Part]
    ) -> list[Resource]:
        full = {each["name"]: each for each in groups}
        for some in in_parallel(lambda part: part.read(aws, list(full)), which):
            for each in some:
                full[each["name"]] = full[each["name"]] | each
        return list(full.values())

    @operation()
    def list_(
        self, aws: Account, names: Many[Name] | None = None, tags: TextMap | None = None
    ) -> list[Resource]:
        """Return the groups that match all that is given, even those that are being deleted."""
        # A state reads only the parts that it manages.
        which = () if aws.in_state else _LISTED
        return self._with_parts(aws, self.find(aws, names, {"tags": tags}), which)

    list_scaling_policies = _lister(parts.POLICIES)
    list_scheduled_actions = _lister(parts.ACTIONS)
    list_notifications = _lister(parts.NOTIFICATIONS)
    list_lifecycle_hooks = _lister(parts.HOOKS)
    set_scaling_policies = _setter(parts.POLICIES, ScalingPolicy)
    set_scheduled_actions = _setter(parts.ACTIONS, ScheduledAction)
    set_notifications = _setter(parts.NOTIFICATIONS, parts.Notification)
    set_lifecycle_hooks = _setter(parts.HOOKS, parts.LifecycleHook, "iam:PassRole")

    def _request(
        self, aws: Account, wanted: Settings, held: Reply
    ) -> tuple[Reply, Callable[[ProviderError], bool]]:
        """The parameters for a group that is described as ``held``, and what is lag for them."""
        wanted, source = self.resolver(aws).model(wanted), {}
        params, template = to_api(Settings, dict(wanted)), view.template_of(held)
        template.pop("LaunchTemplateName", None)
        if wanted.launch_template:
            source = target_of(wanted.launch_template)
            source = registry.kind("aws_launch_template").with_details(aws, source)
            version = wanted.launch_template_version or str(source["latest_version"])
            template = {"LaunchTemplateId": source["id"], "Version": version}
        policy, before = wanted.mixed_instances_policy, held.get("MixedInstancesPolicy", {})
        if wanted.launch_config:
            source = target_of(wanted.launch_config)
            params["LaunchConfigurationName"] = source["name"]
        elif policy or (before and policy is None and wanted.launch_template):
            params["MixedInstancesPolicy"] = (policy or MixedPolicy()).over(before, template)
        elif template and wanted.given(*SOURCE):
            params["LaunchTemplate"] = template
        if wanted.subnets:
            params["VPCZoneIdentifier"] = ",".join(sorted(wanted.subnets))
        elif wanted.zones:
            params["AvailabilityZones"] = sorted(set(wanted.zones))
        return params, lag.of_references(aws, source.get("instance_profile"))

    @operation(
        *(*_LAUNCHING, "iam:CreateServiceLinkedRole", "ec2:DescribeAvailabilityZones"),
        example="web launch_template=web min_size=2 max_size=4",
    )
    def create(
        self,
        aws: Account,
        name: Name,
        load_balancers: Many[Name] | None = None,
        target_groups: Many[Name] | None = None,
        tags: tagging.Tags | None = None,
        propagate_tags: Propagation = True,
        lifecycle_hooks: Many[parts.LifecycleHook] | None = None,
        **given: Any,
    ) -> Resource:
        """Create a group, without waiting for its instances. It takes what ``update`` takes."""
        wanted, resolver = Settings.check(given), self.resolver(aws)
        self.check_name(name)
        wanted.check_creation()
        if not (wanted.subnets or wanted.zones):
            subnets: Any = registry.kind("aws_subnet")
            wanted = wanted.but(zones=subnets.zones(aws))
        params, late = self._request(aws, wanted, {})
        hooks = [resolver.model(each).to_api() for each in lifecycle_hooks or ()]
        params |= {
            "LoadBalancerNames": plain(resolver.names(BALANCERS, load_balancers)) or None,
            "TargetGroupARNs": plain(resolver.names(TARGET_GROUPS, target_groups)) or None,
            "LifecycleHookSpecificationList": hooks or None,
            "Tags": _tags(name, tags or {}, comparison.propagated(tags or (), propagate_tags)),
        }
        return self.create_once(aws, name, tags, params, parts.hook_lag(aws, late), request=None)

    def with_tags(self, aws: Account, params: Reply, tags: Mapping[str, str]) -> Reply:
        """Our marks are not handed on: a member with them would pass for the stack's own."""
        marks = {key: value for key, value in tags.items() if key.startswith(tagging.OURS)}
        return params | {"Tags": [*params["Tags"], *_tags(params[self.key], marks)]}

    def lost_by_update(self, aws: Account, name: str, **given: Any) -> list[tuple[str, Resource]]:
        """Return the members that a direct call of ``update`` may end, by lowering the sizes."""
        wanted, group = Settings.check(given), self.need(aws, name)
        after = group | sizes.clamped(group | wanted.given(*sizes.SIZES))
        return members.as_parts(aws, members.at_risk(group) if members.leaving(after) else [])

    @operation(
        "UpdateAutoScalingGroup",
        *_LAUNCHING,
        example="web desired_capacity=3",
        destroys="lost_by_update",
    )
    def update(self, aws: Account, name: Name, **given: Any) -> Resource:
        """
        Change the launch source, mixed instances policy, sizes, subnets or zones, health check,
        cooldown, termination policies or placement group, named as in ``present``.

        No instance is replaced.
        """
        wanted, group = Settings.check(given), self.need(aws, name)
        settings.check_mixed(wanted, group)

        def described() -> Reply:
            if items := self.read_items(aws, [group["name"]]):
                return items[0]
            raise NotYet("not visible")

        # A policy is sent whole, with what we have no argument for.
        mixed = wanted.mixed_instances_policy is not None or (
            group["mixed_instances"] and wanted.launch_template
        )
        held = aws.wait(f"{self.label_of([group])} to show", described, aws.window) if mixed else {}
        params, late = self._request(aws, wanted, held)
        api.on_group(aws, "update_auto_scaling_group", group, lagging=late, **params)
        # Scaling may move the desired capacity at any moment, so that is not waited for.
        awaited = (*settings.PLAIN - {"desired_capacity"}, "mixed_instances_policy")
        arguments = GroupArgs.model_construct(**wanted.given(*awaited))
        source = without_none(view.source_of(params))

        def shown(found: Resource) -> bool:
            return source.items() <= found.items() and not self.changes(arguments, found, *awaited)

        return self.until(aws, group, check=shown)

    @operation(
        *("AttachLoadBalancers", "AttachLoadBalancerTargetGroups"),
        updates=comparison.ATTACHED,
        example="web target_groups=web",
    )
    def attach(
        self,
        aws: Account,
        group: Found,
        load_balancers: Many[Name] | None = None,
        target_groups: Many[Name] | None = None,
    ) -> Resource:
        """Attach classic load balancers and target groups."""
        new = {
            str(ref.key): plain(self.resolver(aws).names(ref, names or []))
            for ref, names in ((BALANCERS, load_balancers), (TARGET_GROUPS, target_groups))
        }
        for field, (call, key) in _ATTACH.items():
            for part in chunks(new[field], _MOST_ATTACHED):
                api.on_group(aws, f"attach_{call}", group, **{key: part})
        return self.until(aws, group, check=lambda it: all({*new[k]} <= {*it[k]} for k in new))

    @operation(
        *("DetachLoadBalancers", "DetachLoadBalancerTargetGroups"),
        updates=comparison.ATTACHED,
        example="web load_balancers=web",
    )
    def detach(
        self,
        aws: Account,
        group: Found,
        load_balancers: Many[Name] | None = None,
        target_groups: Many[Name] | None = None,
    ) -> Resource:
        """Detach classic load balancers and target groups, even ones that have been deleted."""
        named = set(target_groups or ())
        arns = [it for it in group["target_group_arns"] if {it, it.split("/")[-2]} & named]
        old = {"load_balancers": load_balancers or [], "target_group_arns": arns}
        for field, (call, key) in _ATTACH.items():
            for name in old[field]:
                api.take_off(aws, f"detach_{call}", group, **{key: [name]})
        return self.until(aws, group, check=lambda it: not any({*old[k]} & {*it[k]} for k in old))

    @operation(
        *("SuspendProcesses", "ResumeProcesses"),
        updates=["suspended_processes"],
        example="web suspend=AZRebalance",
    )
    def set_processes(
        self,
        aws: Account,
        group: Found,
        suspend: Many[Process] | None = None,
        resume: Many[Process] | None = None,
    ) -> Resource:
        """Suspend and resume scaling processes."""
        # Never with an empty list, which stands for all processes.
        for call, names in (("suspend_processes", suspend), ("resume_processes", resume)):
            if names:
                api.on_group(aws, call, group, ScalingProcesses=names)

        def shown(found: Resource) -> bool:
            now = set(found["suspended_processes"])
            return now.issuperset(suspend or ()) and now.isdisjoint(resume or ())

        return self.until(aws, group, check=shown)

    def write_tags(
        self,
        aws: Account,
        resources: Sequence[Resource],
        put: Mapping[str, str],
        remove: Sequence[str],
        propagate: Collection[str] = (),
    ) -> None:
        scaling, late = aws.api(self.service), lag.of_references(aws)
        for name in (each["name"] for each in resources):
            if remove:
                scaling.delete_tags(Tags=[_of(name) | {"Key": key} for key in remove], lagging=late)
            if put:
                scaling.create_or_update_tags(Tags=_tags(name, put, propagate), lagging=late)

    @operation(example="web tags='{team: web}'")
    def set_tags(
        self,
        aws: Account,
        group: Found,
        tags: tagging.Tags | None = None,
        remove: Many[Text] | None = None,
        propagate_tags: Propagation = True,
    ) -> Resource:
        """Write ``tags``, and remove the keys in ``remove``. New members get ``propagate_tags``."""
        put = tags or {}
        gone = tagging.removable(group["tags"], put, remove or ())
        propagate = comparison.propagated(put, propagate_tags)
        self.write_tags(aws, [group], put, gone, propagate)

        def shown(found: Resource) -> bool:
            flags = put.keys() & found["propagate_tags"] == set(propagate)
            return flags and tagging.shown(found["tags"], put, gone)

        return self.until(aws, group, "show its tags", shown)

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        """Its machines go with it."""
        return [dependent("aws_instance", each, leaving=True) for each in found["instances"]]

    def send_delete(self, aws: Account, found: Resource, **params: Any) -> Reply:
        return super().send_delete(aws, found, ForceDelete=found.get("force", False))

    def lost_by_delete(self, aws: Account, name: str) -> list[Resource | tuple[str, Resource]]:
        """Return the group that a direct call of ``delete`` would delete, and its members."""
        if not (found := self.find_one(aws, name)) or self.is_leaving(found):
            return []
        return [found, *members.as_parts(aws, [each["id"] for each in found["instances"]])]

    @operation("UpdateAutoScalingGroup", "ResumeProcesses", destroys="lost_by_delete")
    def delete(self, aws: Account, name: Name, force: Flag = False) -> Resource | None:
        """
        Drain the group, delete it and wait until it is gone. Returns it, or None if there was none.

        ``force`` has AWS end the instances with the group, protected ones included.
        """
        if not (found := self.recall(aws, name)):
            return None
        if self.is_leaving(found):
            self.wait_gone(aws, [found])
            return found
        if not force:
            members.drain(aws, found)
        self.delete_and_wait(aws, found | {"force": force})
        return found


def _of(name: str) -> Reply:
    return {"ResourceId": name, "ResourceType": "auto-scaling-group"}


def _tags(name: str, tags: Mapping[str, str], propagate: Collection[str] = ()) -> list[Reply]:
    return [
        tag | _of(name) | {"PropagateAtLaunch": tag["Key"] in propagate}
        for tag in tagging.to_api(tags)
    ]
