"""How a group differs from what is wanted, argument by argument."""

from collections.abc import Collection
from typing import Any

from salt_ext.aws.autoscaling.asg import parts
from salt_ext.aws.autoscaling.asg.arguments import GroupArgs, Settings
from salt_ext.aws.autoscaling.asg.schedules import ScheduledAction
from salt_ext.core.plan import Changes, change, target_of
from salt_ext.core.resource import Resource

ATTACHED = {"load_balancers": "load_balancers", "target_groups": "target_group_arns"}
"""The arguments that attach balancers, each with the key under which a group shows them."""
_PARTS = {each.field: each for each in parts.PARTS}


def compare(wanted: GroupArgs, found: Resource, name: str) -> Changes | None:
    """Return how one argument differs, or None if it needs no more than a plain comparison."""
    new = getattr(wanted, name)
    if name in ATTACHED:
        coming, going = attachments(wanted, found, name)
        return change(name, going, coming)
    if name in _PARTS:
        return _part_changes(wanted, found, _PARTS[name])
    match name:
        case "launch_config":
            return {} if target_of(new)["name"] == found[name] else change(name, found[name], new)
        case "launch_template":
            return {} if new == found["launch_template_id"] else _moved(found[name], new)
        case "mixed_instances_policy":
            return mixed_changes(wanted, found)
        case "subnets" | "zones":
            held = found["subnet_ids" if name == "subnets" else name]
            return change(name, held, new) if new and set(new) != set(held) else {}
        case "suspended_processes":
            return change(name, sorted(found[name]), sorted(set(new)))
        case "propagate_tags":
            if not flipped_tags(wanted, found):
                return {}
            before = sorted(set(found[name]) & set(wanted.tags or ()))
            return change(name, before, tags_to_propagate(wanted, found))
    return None


def _moved(old_name: str | None, template: Any) -> Changes:
    """A template that was made again has its old name, and differs only in its id."""
    renamed = old_name != template.label
    return change("launch_template", old_name, template if renamed else str(template))


def mixed_changes(wanted: Settings, found: Resource) -> Changes:
    policy, held = wanted.mixed_instances_policy, found["mixed_instances_policy"]
    if not policy:
        return change("mixed_instances_policy", held, None) if held and policy is False else {}
    if not held:
        return change("mixed_instances_policy", None, policy)
    new = {key: value for key, value in policy.stored().items() if held.get(key) != value}
    return change("mixed_instances_policy", {key: held.get(key) for key in new}, new) if new else {}


def propagated(tags: Collection[str], propagate: bool | Collection[str]) -> list[str]:
    return sorted(
        key for key in tags if (propagate if isinstance(propagate, bool) else key in propagate)
    )


def tags_to_propagate(wanted: GroupArgs, found: Resource) -> list[str]:
    """Return the keys of the state's tags that new members get. By default a tag stays as it is."""
    tags = wanted.tags or {}
    default = [key for key in tags if key in found["propagate_tags"] or key not in found["tags"]]
    return propagated(tags, default if wanted.propagate_tags is None else wanted.propagate_tags)


def flipped_tags(wanted: GroupArgs, found: Resource) -> dict[str, str]:
    """Return the tags that the group has, and that it must begin or cease to propagate."""
    flipped = set(found["propagate_tags"]) ^ set(tags_to_propagate(wanted, found))
    held = flipped & found["tags"].keys()
    return {key: value for key, value in (wanted.tags or {}).items() if key in held}


def attachments(wanted: GroupArgs, found: Resource, name: str) -> tuple[list[str], list[str]]:
    """Return the balancers of the argument ``name`` to attach, and those to detach."""
    given, held = getattr(wanted, name), found[ATTACHED[name]]
    going = [each for each in held if each not in given] if wanted.purge else []
    return [each for each in given if each not in held], going


def differing_items(
    wanted: GroupArgs, found: Resource, part: parts.Part
) -> tuple[dict[str, Any], list[str]]:
    """Return the items of a part to write, by name, and the names of those to delete."""
    held = {each[part.key]: each for each in found[part.field]}
    named = {getattr(each, part.key): each for each in getattr(wanted, part.field)}
    put = {
        name: each
        for name, each in named.items()
        if not each.matches(held.get(name, {}))
        and not (isinstance(each, ScheduledAction) and each.is_over)
    }
    return put, sorted(held.keys() - named.keys()) if wanted.purge else []


def _part_changes(wanted: GroupArgs, found: Resource, part: parts.Part) -> Changes:
    put, remove = differing_items(wanted, found, part)
    held = {each[part.key]: each for each in found[part.field]}
    old = [held[name] for name in (*put, *remove) if name in held]
    # A hook keeps the keys that are not given.
    kept = held if part is parts.HOOKS else {}
    return change(part.field, old, [kept.get(name, {}) | it.stored() for name, it in put.items()])
