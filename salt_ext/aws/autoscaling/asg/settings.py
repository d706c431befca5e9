"""The steps that change a group's settings, balancers and parts in place."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from salt_ext.aws.autoscaling.asg import comparison, parts, sizes
from salt_ext.aws.autoscaling.asg.arguments import SOURCE, GroupArgs, Settings
from salt_ext.aws.autoscaling.asg.comparison import ATTACHED
from salt_ext.core.errors import InputError
from salt_ext.core.fields import arguments_of
from salt_ext.core.kind import Kind
from salt_ext.core.plan import Changes, Step, change
from salt_ext.core.resource import Resource

PLAIN = {name: None for name, each in arguments_of(Settings).items() if each.api}.keys()
_BALANCERS = {"load_balancers": "aws_elb", "target_groups": "aws_target_group"}
_SOURCES = {"aws_launch_template": "launch_template_id", "aws_launch_config": "launch_config"}


def step(
    function: str, found: Resource, changes: Changes, cuts: bool = False, **arguments: Any
) -> Step:
    return Step(f"aws_asg.{function}", {"name": found["id"], **arguments}, changes, cuts=cuts)


def steps(kind: Kind[Any, GroupArgs], wanted: GroupArgs, found: Resource) -> Iterator[Step]:
    """Yield the steps, in an order that lets a machine which they launch come up complete."""
    hooks, *others = parts.PARTS
    balancers = kind.changes(wanted, found, *ATTACHED)
    yield from _tag_steps(kind, wanted, found)
    yield from _process_steps(kind, wanted, found)
    yield from _attach_steps(wanted, found, balancers)
    yield from _part_steps(kind, wanted, found, hooks)
    check_mixed(wanted, found)
    source = kind.changes(wanted, found, *SOURCE)
    if changes := kind.changes(wanted, found, *PLAIN) | _placement(kind, wanted, found) | source:
        limits = {name: found[name] for name in ("min_size", "max_size")}
        if problem := sizes.problem(limits | wanted.given(*sizes.SIZES)):
            raise InputError(f"With the sizes that the group has, {problem}. Give both.")
        update = step("update", found, changes, **wanted.given(*changes, *SOURCE * bool(source)))
        moved = "launch_template" in changes or "launch_config" in changes
        left = [(kind, found[key]) for kind, key in _SOURCES.items() if moved and found[key]]
        yield dataclasses.replace(update, releases=left, cuts=bool(_left_places(wanted, found)))
    yield from _detach_steps(wanted, found, balancers)
    for part in others:
        yield from _part_steps(kind, wanted, found, part)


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


def _left_places(wanted: GroupArgs, found: Resource) -> set[str]:
    """Return the subnets or zones that the group leaves. AWS then ends its members there."""
    if wanted.subnets:
        return set(found["subnet_ids"]) - set(wanted.subnets)
    return set(found["zones"]) - set(wanted.zones or found["zones"])


def _placement(kind: Kind[Any, GroupArgs], wanted: GroupArgs, found: Resource) -> Changes:
    changes = kind.changes(wanted, found, "subnets" if wanted.subnets else "zones")
    if "zones" in changes and found["subnet_ids"]:
        raise InputError(
            f"The group's zones follow from its subnets, and are {', '.join(found['zones'])}. "
            "Give `subnets` in place of `zones`."
        )
    return changes


def _tag_steps(kind: Kind[Any, GroupArgs], wanted: GroupArgs, found: Resource) -> Iterator[Step]:
    # `purge_tags` without `tags` removes them all.
    changes = kind.changes(wanted.but(tags=wanted.tags or {}), found, "tags", "propagate_tags")
    if changes:
        tags = changes.get("tags", {"old": {}, "new": {}})
        remove = sorted(tags["old"].keys() - tags["new"].keys())
        arguments = {
            "tags": tags["new"] | comparison.flipped_tags(wanted, found),
            "remove": remove,
            "propagate_tags": comparison.tags_to_propagate(wanted, found),
        }
        yield step("set_tags", found, changes, bool(remove), **arguments)


def _process_steps(
    kind: Kind[Any, GroupArgs], wanted: GroupArgs, found: Resource
) -> Iterator[Step]:
    if changes := kind.changes(wanted, found, "suspended_processes"):
        old, new = set(found["suspended_processes"]), set(wanted.suspended_processes or ())
        yield step(
            "set_processes", found, changes, suspend=sorted(new - old), resume=sorted(old - new)
        )


def _attach_steps(wanted: GroupArgs, found: Resource, differing: Changes) -> Iterator[Step]:
    for name in differing:
        if new := comparison.attachments(wanted, found, name)[0]:
            yield step("attach", found, change(name, [], new), False, **{name: new})


def _detach_steps(wanted: GroupArgs, found: Resource, differing: Changes) -> Iterator[Step]:
    for name in differing:
        if old := comparison.attachments(wanted, found, name)[1]:
            detach = step("detach", found, change(name, old, []), True, **{name: old})
            yield dataclasses.replace(detach, releases=[(_BALANCERS[name], it) for it in old])


def _part_steps(
    kind: Kind[Any, GroupArgs], wanted: GroupArgs, found: Resource, part: parts.Part
) -> Iterator[Step]:
    if changes := kind.changes(wanted, found, part.field):
        put, remove = comparison.differing_items(wanted, found, part)
        arguments = {part.field: list(put.values()), "remove": remove}
        yield step(f"set_{part.field}", found, changes, bool(remove), **arguments)
