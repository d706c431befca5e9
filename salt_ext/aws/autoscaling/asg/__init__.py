"""Auto Scaling groups. This file plans their life: create, mend, roll, wait and delete."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast

from salt_ext.aws.autoscaling.asg import comparison, members, parts, roll, serving, settings, sizes
from salt_ext.aws.autoscaling.asg.arguments import SOURCE, GroupArgs, Settings
from salt_ext.aws.autoscaling.asg.fleet import Fleet
from salt_ext.aws.autoscaling.asg.highstates import on_master
from salt_ext.aws.client import Account
from salt_ext.aws.ec2.launch.place import other_vpc
from salt_ext.aws.failures import DENIED
from salt_ext.core import planner, registry
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.plan import SELF, Changes, Plan, Step, change, is_planned, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label, mark_of, without_none
from salt_ext.core.survey import State, Survey

_SETTINGS = tuple(field for field in Settings.model_fields if field != "vpc")


class AutoScalingGroup(Fleet):
    """
    Ensure that a group exists, and that its instances serve in every balancer.

    With ``replace_outdated``, a new template version is rolled out: new machines serve before old
    ones are drained.

    .. code-block:: yaml

        web:
          aws_asg.present:
            - launch_template: web
            - min_size: 1
            - max_size: 4
            - subnets: [web-a]
            - replace_outdated: True

    These change in place:

    .. code-block:: yaml

        web-b:
          aws_subnet.present:
            - vpc: main
            - cidr_block: 10.0.2.0/24
            - zone: us-east-1b

        web:
          aws_asg.present:
            - launch_template_version: $Latest
            - max_size: 6
            - min_size: 2
            - desired_capacity: 3
            - subnets: [web-a, web-b]
            - target_groups: [web]
            - health_check_type: ELB
            - health_check_grace_period: 120
            - cooldown: 60
            - termination_policies: [OldestInstance]
            - suspended_processes: [AZRebalance]
            - mixed_instances_policy:
                instance_types: [t3.micro, t3.small]
                on_demand_percentage: 50
            - capacity_rebalance: True
            - scaling_policies:
              - {name: cpu, metric: ASGAverageCPUUtilization, target_value: 60}
            - scheduled_actions:
              - {name: night, recurrence: 0 22 * * *, desired_capacity: 2}
            - notifications:
              - {topic: 'arn:aws:sns:us-east-1:123456789012:ops'}
            - lifecycle_hooks:
              - {name: flush, transition: terminating, heartbeat_timeout: 30}
            - tags: {team: web}
            - propagate_tags: False
    """

    name = "aws_asg"
    calls = (
        *("ec2:DescribeInstances", "ec2:DescribeSubnets", "ec2:DescribeVpcs"),
        "aws_launch_template.is_offered",
    )

    def unnamed_needs(
        self, given: Mapping[str, Any], named: Callable[[str], list[Mapping[str, Any]]]
    ) -> tuple[str, ...]:
        """Its members may have public addresses."""
        return ("aws_internet_gateway",)

    def resolve(self, reader: Reader, wanted: GroupArgs, found: Resource | None) -> GroupArgs:
        wanted = super().resolve(reader, wanted, found)
        _check_references(wanted)
        _check_types(reader, wanted, found)
        if not wanted.launch_template or wanted.launch_template_version:
            return wanted
        template = target_of(wanted.launch_template)
        held = found and (found["launch_template_id"], found["launch_template_version"])
        if held == (template["id"], "$Latest"):
            return wanted.but(launch_template_version="$Latest")
        declared = reader.is_declared("aws_launch_template", template["id"], template["name"])
        version = template["declared_version" if declared else "latest_version"]
        return wanted.but(launch_template_version=str(version))

    def compare(self, wanted: GroupArgs, found: Resource, name: str) -> Changes:
        changes = comparison.compare(wanted, found, name)
        return super().compare(wanted, found, name) if changes is None else changes

    def claims(self, wanted: GroupArgs, found: Resource) -> Mapping[str, Any]:
        source, arn = wanted.launch_template or wanted.launch_config, found.get("arn")
        version = wanted.launch_template_version or ""
        slots = {"what {} launches from": source}
        slots |= {"the template version of {}": version} if version.isdigit() else {}
        return {slot.format(arn): value for slot, value in slots.items() if arn}

    def present(self, reader: Reader, wanted: GroupArgs) -> Plan:
        found = next(reversed(planner.to_manage(self, reader, wanted)), None)
        if found and not self.is_leaving(found):
            wanted, real = self.without_create_only(wanted), not is_planned(found["id"])
            found = planner.observed(self, reader, wanted, found) if real else found
            wanted = self.resolve(reader, wanted, found)
            plan = (
                self._mend(reader, wanted, found)
                if real
                else Plan(planner.steps_for(self, reader, wanted, found), found)
            )
        else:
            wanted, reader.subjects = self.resolve(reader, wanted, None), []
            # The name of one that is being deleted is free only once it has gone.
            steps = [
                *([self.step("delete", found, {})] if found else ()),
                *planner.steps_for(self, reader, wanted, None),
            ]
            if wanted.wait and not members.cannot_grow(_as_wanted(wanted, {})):
                steps.append(self.step("wait", {"id": SELF}, {}, **_salted(wanted)))
            plan = Plan(steps, found)
        if wanted.wait_for_highstate and plan.steps:
            aws = cast(Account, reader.cloud)
            reader.before_applying(lambda: on_master(aws).check(), None)
        plan.claims = self.claims(wanted, found or {})
        return plan

    def plan_create(self, wanted: GroupArgs) -> Iterator[Step]:
        wanted.check_creation()
        template, config = wanted.launch_template, wanted.launch_config
        policy, propagate = wanted.mixed_instances_policy, wanted.propagate_tags
        planned = self.planned(wanted) | {
            **{each.field: [] for each in parts.PARTS},
            **{held: getattr(wanted, field) or [] for field, held in comparison.ATTACHED.items()},
            "suspended_processes": [],
            "instances": [],
            "scaling_policy_arns": {},
            "state": "active",
            "desired_capacity": wanted.desired_capacity or wanted.min_size,
            "launch_template": template and target_of(template)["name"],
            "launch_template_id": template,
            "launch_template_version": wanted.launch_template_version,
            "launch_config": config and target_of(config)["name"],
            "mixed_instances": bool(policy),
            "mixed_instances_policy": {"instance_types": [], **policy.stored()} if policy else None,
            "subnet_ids": wanted.subnets or [],
            "zones": wanted.zones or [],
            "propagate_tags": comparison.propagated(
                wanted.tags or (), propagate is None or propagate
            ),
        }
        fields = (*_SETTINGS, *comparison.ATTACHED, "tags", "propagate_tags")
        step = self.create_step(wanted, *fields, planned=planned)
        # The first members must meet the hooks too. The update after this reports them.
        yield dataclasses.replace(step, arguments=step.arguments | wanted.given("lifecycle_hooks"))

    def plan_update(self, wanted: GroupArgs, found: Resource) -> Iterator[Step]:
        return settings.steps(self, wanted, found)

    def check_place(self, reader: Reader, wanted: GroupArgs, found: Resource) -> None:
        if moved := self.contradictions(reader, wanted.but(zones=None), found):
            ((name, part),) = moved.items()
            raise InputError(
                f"The {self.noun} {found['name']} is in another VPC: `{name}` is {part['old']!r} "
                f"and the state says {part['new']!r}. AWS allows one of that name in a region. "
                "Give this one another name or, to move it, declare it absent first."
            )

    def _mend(self, reader: Reader, wanted: GroupArgs, found: Resource) -> Plan:
        self.check_place(reader, wanted, found)
        resting = found | sizes.resting(found)
        after, steps = _as_wanted(wanted, resting), planner.steps_for(self, reader, wanted, resting)
        old = _to_replace(reader, wanted, found)
        resized = any(name in step.changes for step in steps for name in sizes.SIZES)
        if resized:
            steps = [_with_scale_in(reader, step, resting, after) for step in steps]
        # A roll that goes on keeps the machines that it has launched already.
        if found["roll"] and (resized or not old or wanted.replace_strategy == "refresh"):
            changes = change("roll", "interrupted", None)
            for name in sizes.SIZES:
                changes |= change(name, found[name], resting[name])
            restore = self.step("restore_sizes", found, changes)
            steps.insert(0, dataclasses.replace(restore, cuts=True))
        if old:
            roll.check_possible(after)
            steps.append(self._roll_step(reader, wanted, found, old))
        plan = Plan(steps, found)
        if wanted.wait:
            self._add_wait(reader, wanted, plan, found, after)
        return plan

    def _roll_step(
        self, reader: Reader, wanted: GroupArgs, found: Resource, old: list[str]
    ) -> Step:
        step = self.step(
            "roll",
            found,
            members.replacement(old),
            instances=old,
            outdated=wanted.replace_outdated,
            batch_size=wanted.replace_batch_size,
            strategy=wanted.replace_strategy,
            **_salted(wanted),
        )
        note = (
            f"The roll replaces {_named(reader, old)}, {wanted.replace_batch_size} at a time. "
            "New instances serve before old ones end."
        )
        return dataclasses.replace(step, ends=[("aws_instance", each) for each in old], note=note)

    def _add_wait(
        self, reader: Reader, wanted: GroupArgs, plan: Plan, found: Resource, after: Resource
    ) -> None:
        if stopped := members.cannot_grow(after):
            plan.notes.append(f"Its instances are not waited for, since {stopped[0]} is suspended.")
            return
        if not plan.steps:
            active, verdicts = members.active(found), serving.own_verdicts(found)
            if active and serving.has_conditions(found):
                verdicts = reader.call(f"{self.name}.health", name=found["id"])
            if active and wanted.wait_for_highstate:
                verdicts |= reader.call(f"{self.name}.awaiting_highstate", name=found["id"])
            if not (missing := serving.shortfall(verdicts, active, found["desired_capacity"])):
                return
            reader.foretell(f"A real run would wait for it: {missing.rstrip('.')}.")
        # Failures from before this run say nothing of the settings that it makes.
        past: list[Resource] = reader.before_applying(
            lambda: reader.call(f"{self.name}.activities", name=found["id"]), []
        )
        failed = [each["id"] for each in past if each["status"] in ("Failed", "Cancelled")]
        plan.steps.append(self.step("wait", found, {}, past_failures=failed, **_salted(wanted)))

    def contradictions(self, reader: Reader, wanted: GroupArgs, found: Resource) -> Changes:
        """Its subnets may have drifted, so only their VPC tells a namesake."""
        if wanted.vpc or wanted.subnets:
            return other_vpc(reader, "subnets", found["subnet_ids"], wanted.vpc, wanted.subnets)
        apart = wanted.zones and set(wanted.zones).isdisjoint(found["zones"])
        return change("zones", found["zones"], wanted.zones) if apart else {}

    def blockers(self, reader: Reader, wanted: GroupArgs, found: Resource) -> list[Resource]:
        return []

    def plan_delete(self, reader: Reader, wanted: GroupArgs, found: Resource) -> Iterator[Step]:
        if not wanted.force and not self.is_leaving(found):
            members.check_drainable(found)
        step, ids = (
            self.delete_step(found, force=wanted.force),
            [it["id"] for it in found["instances"]],
        )
        yield dataclasses.replace(
            step,
            changes=step.changes | change("instances", ids, []),
            ends=[("aws_instance", each) for each in ids],
            note=f"With it go {_named(reader, ids)}." if ids else "",
        )

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return not self.is_leaving(found) and survey.within.get("vpc_id") in (
            None,
            _home(survey, found),
        )

    def exported(self, survey: Survey, found: Resource) -> State:
        survey.notes.append(
            f"{found['id']}: its desired capacity, policies, schedules and hooks are unmanaged."
        )
        policy, tags = found["mixed_instances_policy"], found["tags"]
        values = {
            **{name: found[name] for name in (*SOURCE, *settings.PLAIN)},
            "desired_capacity": None,
            "capacity_rebalance": found["capacity_rebalance"] or None,
            "mixed_instances_policy": policy
            and {k: v for k, v in without_none(policy).items() if v != []},
            "vpc": survey.handle("aws_vpc", _home(survey, found)),
            "subnets": survey.handles("aws_subnet", found["subnet_ids"]) or None,
            "zones": None if found["subnet_ids"] else found["zones"],
            "target_groups": survey.handles("aws_target_group", found["target_group_arns"]) or None,
            **{name: found[name] or None for name in ("load_balancers", "suspended_processes")},
            "propagate_tags": None
            if [*tags] == found["propagate_tags"]
            else found["propagate_tags"],
            "tags": tags or None,
        }
        return State(f"{self.name}.present", found["name"], found["id"], values)


def _salted(wanted: GroupArgs) -> dict[str, Any]:
    return {"wait_for_highstate": True} if wanted.wait_for_highstate else {}


def _home(survey: Survey, found: Resource) -> str | None:
    subnets = (survey.get("aws_subnet", each) for each in found["subnet_ids"])
    return next((each["vpc_id"] for each in subnets if each), None)


def _instances(reader: Reader, ids: list[str]) -> dict[str, Resource]:
    """Return members as EC2 shows them, by id. The gate learns their marks from this read."""
    try:
        return {} if reader.batched else {it["id"]: it for it in reader.many("aws_instance", ids)}
    except ProviderError as error:
        if error.code not in DENIED:
            raise
        return {}


def _named(reader: Reader, ids: list[str]) -> str:
    """Return members by name and id. Auto Scaling itself does not know their names."""
    known = _instances(reader, ids)
    return ", ".join(label(known.get(each, {"id": each})) for each in ids)


def _with_scale_in(reader: Reader, step: Step, found: Resource, after: Resource) -> Step:
    count = members.leaving(after)
    if step.changes.keys().isdisjoint(sizes.SIZES) or not count:
        return step
    ids = members.at_risk(found)
    names = _named(reader, ids)
    if count >= len(ids):
        ends = [("aws_instance", each) for each in ids]
        return dataclasses.replace(step, note=f"That ends {names}.", ends=ends, cuts=True)
    if not reader.batched:
        reader.cloud.warn(f"Auto Scaling ends {count} of {names}, by its termination policies.")
    # AWS picks, so each member that has `protect` must count as one that goes.
    marked = [it["id"] for it in _instances(reader, ids).values() if mark_of(it, "protect")]
    return dataclasses.replace(step, ends=[("aws_instance", each) for each in marked], cuts=True)


def _as_wanted(wanted: GroupArgs, found: Resource) -> Resource:
    """What decides whether the group can grow or must shrink, once the plan has run."""
    fields = {**comparison.ATTACHED, "suspended_processes": "suspended_processes"}
    given = {fields[field]: value for field, value in wanted.given(*fields).items()}
    after: Resource = {held: [] for held in fields.values()} | found | given
    return after | (sizes.clamped(found | wanted.given(*sizes.SIZES)) if found else {})


def _to_replace(reader: Reader, wanted: GroupArgs, found: Resource) -> list[str]:
    active, policy = members.active(found), wanted.mixed_instances_policy
    ids = {each["id"] for each in active} & set(wanted.replace_instances or ())
    if wanted.replace_outdated:
        ids.update(members.outdated(found, _source(reader, wanted, found)))
        if policy and policy.instance_types:
            types = {None, *(each.type for each in policy.instance_types)}
            ids.update(each["id"] for each in active if each["instance_type"] not in types)
    return sorted(ids)


def _source(reader: Reader, wanted: GroupArgs, found: Resource) -> Resource:
    """What a machine launched after this plan would come from."""
    template = wanted.launch_template
    version = wanted.launch_template_version or found["launch_template_version"]
    config = target_of(wanted.launch_config)["name"] if wanted.launch_config else None
    if not template and not config and found["launch_template"]:
        template = reader.ref("aws_launch_template", found["launch_template"])
    return {
        "launch_template_id": template,
        "launch_template_version": template
        and members.version_number(version, target_of(template)),
        "launch_config": None if template else config or found["launch_config"],
    }


def _check_types(reader: Reader, wanted: GroupArgs, found: Resource | None) -> None:
    policy, held = wanted.mixed_instances_policy, (found or {}).get("mixed_instances_policy") or {}
    known = {each["type"] for each in held.get("instance_types", ())}
    templates: Any = registry.kind("aws_launch_template")
    for each in (policy and policy.instance_types) or ():
        templates.check_type(reader, None if each.type in known else each.type)


def _check_references(wanted: GroupArgs) -> None:
    template = target_of(wanted.launch_template) if wanted.launch_template else {}
    version = wanted.launch_template_version or ""
    if version.isdigit() and int(version) > template["latest_version"]:
        raise InputError(
            f"Launch template {template['name']} has no version {version}; its latest is "
            f"{template['latest_version']}."
        )
    if wanted.mixed_instances_policy and template.get("spot") and not version:
        raise InputError(
            f"Launch template {template['name']} asks for Spot, which a mixed instances policy "
            "decides itself. Set `spot: False` there, and `on_demand_percentage` here."
        )
    zones = {target_of(each)["zone"] for each in wanted.subnets or ()}
    if wanted.zones and zones and None not in zones and zones != set(wanted.zones):
        raise InputError(
            f"`subnets` are in {', '.join(sorted(zones))}, which `zones` contradicts. Drop `zones`."
        )
    for each in map(target_of, wanted.target_groups or ()):
        if each["target_type"] != "instance":
            raise InputError(
                f"Target group {each['name']} takes {each['target_type']} targets, and an Auto "
                "Scaling group needs one whose `target_type` is instance."
            )
