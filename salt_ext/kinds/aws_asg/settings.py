"""How a group differs from what is wanted, and the steps that mend it."""

from collections.abc import Iterator

from salt_ext.bridge.aws import tag_difference
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Changes, Step, change, differences, target_of
from salt_ext.core.resource import Resource
from salt_ext.kinds.aws_asg.arguments import Wanted
from salt_ext.providers.aws.scaling import group as groups
from salt_ext.providers.aws.scaling.schedule import ScheduledAction

PARTS = {"scaling_policies": "name", "scheduled_actions": "name", "notifications": "topic"}
ATTACHED = {"load_balancers": "load_balancers", "target_groups": "target_group_arns"}


def step(function: str, found: Resource, changes: Changes, **arguments: object) -> Step:
    return Step(f"aws_asg.{function}", {"name": found["id"], **arguments}, changes)


def steps(wanted: Wanted, found: Resource) -> Iterator[Step]:
    """In an order that lets a machine which the update launches come up complete."""
    yield from _tag_steps(wanted, found)
    yield from _process_steps(wanted, found)
    yield from _attach_steps(wanted, found, attach=True)
    changes = differences(wanted, found, *groups.PLAIN) | _placement(wanted, found)
    if source := _source(wanted, found):
        if found["mixed_instances"]:
            raise groups.mixed_refusal(found)
        changes |= source
    if changes:
        sizes = {name: found[name] for name in ("min_size", "max_size")} | wanted.given(
            *groups.SIZES
        )
        if problem := groups.size_problem(sizes):
            raise InputError(f"With the sizes that the group has, {problem}. Give both.")
        fields = {*changes, *(groups.SOURCE if source else ())}
        yield step("update", found, changes, **wanted.given(*fields))
    yield from _attach_steps(wanted, found, attach=False)
    yield from _part_steps(wanted, found)


def version(wanted: Wanted) -> str:
    assert wanted.launch_template
    return wanted.launch_template_version or str(
        target_of(wanted.launch_template)["latest_version"]
    )


def _source(wanted: Wanted, found: Resource) -> Changes:
    if config := wanted.launch_config:
        if target_of(config)["name"] == found["launch_config"]:
            return {}
        return change("launch_config", found["launch_config"], config)
    if not (template := wanted.launch_template):
        return {}
    changes, held = {}, found["launch_template_version"]
    if template != found["launch_template_id"]:
        changes = change("launch_template", found["launch_template"], template)
    # A group that follows $Latest is on the latest version.
    elif held == version(wanted) or (held == "$Latest" and not wanted.launch_template_version):
        return {}
    return changes | change("launch_template_version", held, version(wanted))


def _placement(wanted: Wanted, found: Resource) -> Changes:
    field, held = ("subnets", found["subnet_ids"]) if wanted.subnets else ("zones", found["zones"])
    if not (given := getattr(wanted, field)) or set(given) == set(held):
        return {}
    if field == "zones" and found["subnet_ids"]:
        raise InputError(
            f"The group's zones follow from its subnets, and are {', '.join(held)}. "
            "Give `subnets` in place of `zones`."
        )
    return change(field, held, given)


def _tag_steps(wanted: Wanted, found: Resource) -> Iterator[Step]:
    put, remove = tag_difference(wanted, found["tags"])
    tags, before = wanted.tags or {}, set(found["propagate_tags"])
    default = [key for key in tags if key in before or key not in found["tags"]]
    after = groups.propagated(
        tags, default if wanted.propagate_tags is None else wanted.propagate_tags
    )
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
            "set_tags", found, changes, tags=put | flipped, remove=remove, propagate_tags=after
        )


def _process_steps(wanted: Wanted, found: Resource) -> Iterator[Step]:
    old, new = set(found["suspended_processes"]), set(wanted.suspended_processes or ())
    if wanted.suspended_processes is not None and old != new:
        changes = change("suspended_processes", sorted(old), sorted(new))
        yield step(
            "set_processes", found, changes, suspend=sorted(new - old), resume=sorted(old - new)
        )


def _attach_steps(wanted: Wanted, found: Resource, attach: bool) -> Iterator[Step]:
    for field, given in wanted.given(*ATTACHED).items():
        held = found[ATTACHED[field]]
        if attach and (new := [each for each in given if each not in held]):
            yield step("attach", found, change(field, [], new), **{field: new})
        if not attach and wanted.purge and (old := [each for each in held if each not in given]):
            yield step("detach", found, change(field, old, []), **{field: old})


def _part_steps(wanted: Wanted, found: Resource) -> Iterator[Step]:
    for field, given in wanted.given(*PARTS).items():
        key = PARTS[field]
        held = {each[key]: each for each in found[field]}
        named = {getattr(each, key): each for each in given}
        put = {
            name: each.stored()
            for name, each in named.items()
            if not each.matches(held.get(name, {}))
            and not (isinstance(each, ScheduledAction) and each.is_over)
        }
        remove = sorted(held.keys() - named.keys()) if wanted.purge else []
        if put or remove:
            changes = change(
                field, [held[it] for it in (*put, *remove) if it in held], list(put.values())
            )
            yield step(
                f"set_{field}", found, changes, remove=remove, **{field: [named[it] for it in put]}
            )
