"""How a group differs from what is wanted, and the steps that mend it."""

import dataclasses
from collections.abc import Collection, Iterator
from typing import Any

from salt_ext.aws import tagging
from salt_ext.aws.autoscaling.asg import parts, sizes
from salt_ext.aws.autoscaling.asg.arguments import SOURCE, GroupArgs, Settings
from salt_ext.aws.autoscaling.asg.schedules import ScheduledAction
from salt_ext.core.errors import InputError
from salt_ext.core.fields import arguments_of
from salt_ext.core.plan import Changes, Step, change, differences, target_of
from salt_ext.core.resource import Resource

PLAIN = {name: None for name, each in arguments_of(Settings).items() if each.api}.keys()
ATTACHED = {"load_balancers": "load_balancers", "target_groups": "target_group_arns"}
_BALANCERS = {"load_balancers": "aws_elb", "target_groups": "aws_target_group"}
_SOURCES = {"aws_launch_template": "launch_template_id", "aws_launch_config": "launch_config"}


def step(
    function: str, found: Resource, changes: Changes, cuts: bool = False, **arguments: Any
) -> Step:
    return Step(f"aws_asg.{function}", {"name": found["id"], **arguments}, changes, cuts=cuts)


def propagated(tags: Collection[str], propagate: bool | Collection[str]) -> list[str]:
    return sorted(
        key for key in tags if (propagate if isinstance(propagate, bool) else key in propagate)
    )


def steps(wanted: GroupArgs, found: Resource) -> Iterator[Step]:
    """In an order that lets a machine which the update launches come up complete."""
    hooks, *others = parts.PARTS
    yield from _tag_steps(wanted, found)
    yield from _process_steps(wanted, found)
    yield from _attach_steps(wanted, found, attach=True)
    yield from _part_steps(wanted, found, hooks)
    check_mixed(wanted, found)
    source = _source(wanted, found) | mixed_changes(wanted, found)
    if changes := differences(wanted, found, *PLAIN) | _placement(wanted, found) | source:
        limits = {name: found[name] for name in ("min_size", "max_size")}
        if problem := sizes.problem(limits | wanted.given(*sizes.SIZES)):
            raise InputError(f"With the sizes that the group has, {problem}. Give both.")
        update = step("update", found, changes, **wanted.given(*changes, *SOURCE * bool(source)))
        moved = "launch_template" in changes or "launch_config" in changes
        left = [(kind, found[key]) for kind, key in _SOURCES.items() if moved and found[key]]
        yield dataclasses.replace(update, releases=left, cuts=bool(_left_places(wanted, found)))
    yield from _attach_steps(wanted, found, attach=False)
    for part in others:
        yield from _part_steps(wanted, found, part)


def _source(wanted: GroupArgs, found: Resource) -> Changes:
    if config := wanted.launch_config:
        same = target_of(config)["name"] == found["launch_config"]
        return {} if same else change("launch_config", found["launch_config"], config)
    changes = differences(wanted, found, "launch_template_version")
    if wanted.launch_template not in (None, found["launch_template_id"]):
        changes |= change("launch_template", found["launch_template"], wanted.launch_template)
    return changes


def check_mixed(wanted: Settings, found: Resource) -> None:
    policy = wanted.mixed_instances_policy
    if wanted.launch_config and found["mixed_instances"] and policy is None:
        raise InputError(
            f"Auto Scaling group {found['name']} has a mixed instances policy, which a launch "
            "configuration would drop. To drop it, set `mixed_instances_policy: False`."
        )
    if policy and not (wanted.launch_template or found["launch_template_id"]):
        raise InputError(
            "`mixed_instances_policy` needs a launch template. Give `launch_template`."
        )


def mixed_changes(wanted: Settings, found: Resource) -> Changes:
    policy, held = wanted.mixed_instances_policy, found["mixed_instances_policy"]
    if not policy:
        return change("mixed_instances_policy", held, None) if held and policy is False else {}
    if not held:
        return change("mixed_instances_policy", None, policy)
    new = {key: value for key, value in policy.stored().items() if held.get(key) != value}
    return change("mixed_instances_policy", {key: held.get(key) for key in new}, new) if new else {}


def _placement(wanted: GroupArgs, found: Resource) -> Changes:
    field, held = ("subnets", found["subnet_ids"]) if wanted.subnets else ("zones", found["zones"])
    if not (given := getattr(wanted, field)) or set(given) == set(held):
        return {}
    if field == "zones" and found["subnet_ids"]:
        raise InputError(
            f"The group's zones follow from its subnets, and are {', '.join(held)}. "
            "Give `subnets` in place of `zones`."
        )
    return change(field, held, given)


def _left_places(wanted: GroupArgs, found: Resource) -> set[str]:
    """Return the subnets or zones that the group leaves. AWS then ends its members there."""
    if wanted.subnets:
        return set(found["subnet_ids"]) - set(wanted.subnets)
    return set(found["zones"]) - set(wanted.zones or found["zones"])


def _tag_steps(wanted: GroupArgs, found: Resource) -> Iterator[Step]:
    put, remove = tagging.difference(wanted.tags, wanted.purge_tags, found["tags"])
    tags, before = wanted.tags or {}, set(found["propagate_tags"])
    default = [key for key in tags if key in before or key not in found["tags"]]
    after = propagated(tags, default if wanted.propagate_tags is None else wanted.propagate_tags)
    flipped = {
        k: v for k, v in tags.items() if k in found["tags"] and (k in before) != (k in after)
    }
    changes: Changes = {}
    if put or remove:
        changes = change(
            "tags",
            {key: found["tags"][key] for key in (*put, *remove) if key in found["tags"]},
            put,
        )
    if flipped:
        changes |= change("propagate_tags", sorted(before & tags.keys()), after)
    if changes:
        yield step(
            "set_tags",
            found,
            changes,
            bool(remove),
            tags=put | flipped,
            remove=remove,
            propagate_tags=after,
        )


def _process_steps(wanted: GroupArgs, found: Resource) -> Iterator[Step]:
    old, new = set(found["suspended_processes"]), set(wanted.suspended_processes or ())
    if wanted.suspended_processes is not None and old != new:
        changes = change("suspended_processes", sorted(old), sorted(new))
        yield step(
            "set_processes", found, changes, suspend=sorted(new - old), resume=sorted(old - new)
        )


def _attach_steps(wanted: GroupArgs, found: Resource, attach: bool) -> Iterator[Step]:
    for field, given in wanted.given(*ATTACHED).items():
        held = found[ATTACHED[field]]
        if attach and (new := [each for each in given if each not in held]):
            yield step("attach", found, change(field, [], new), **{field: new})
        if not attach and wanted.purge and (old := [each for each in held if each not in given]):
            detach = step("detach", found, change(field, old, []), cuts=True, **{field: old})
            yield dataclasses.replace(detach, releases=[(_BALANCERS[field], it) for it in old])


def _part_steps(wanted: GroupArgs, found: Resource, part: parts.Part) -> Iterator[Step]:
    if (given := getattr(wanted, part.field)) is None:
        return
    held = {each[part.key]: each for each in found[part.field]}
    named = {getattr(each, part.key): each for each in given}
    put = {
        name: each
        for name, each in named.items()
        if not each.matches(held.get(name, {}))
        and not (isinstance(each, ScheduledAction) and each.is_over)
    }
    remove = sorted(held.keys() - named.keys()) if wanted.purge else []
    if put or remove:
        old = [held[name] for name in (*put, *remove) if name in held]
        # A hook keeps the keys that are not given.
        kept = held if part is parts.HOOKS else {}
        changes = change(part.field, old, [kept.get(k, {}) | it.stored() for k, it in put.items()])
        arguments = {part.field: list(put.values()), "remove": remove}
        yield step(f"set_{part.field}", found, changes, cuts=bool(remove), **arguments)
