"""How instances that exist differ from what is wanted, and the steps that mend it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from salt_ext.aws import tagging
from salt_ext.aws.arguments import chunks
from salt_ext.aws.ec2.disks import Disk
from salt_ext.aws.ec2.instance.arguments import InstanceArgs
from salt_ext.aws.ec2.instance.changes import LIVE, NEED_STOP, difference, needs_stop
from salt_ext.aws.ec2.instance.machines import DOWN, UP, ids_of
from salt_ext.aws.ec2.launch import image
from salt_ext.aws.ec2.volume import MODIFIABLE
from salt_ext.core.kind import Kind
from salt_ext.core.plan import Changes, Step, change, differences, plain
from salt_ext.core.resource import Resource, digest


class Member(NamedTuple):
    """An instance, and what is wanted of it, with names resolved in its own VPC."""

    kind: Kind[Any, InstanceArgs]
    wanted: InstanceArgs
    found: Resource

    def changes(self, *names: str) -> Changes:
        return self.kind.changes(self.wanted, self.found, *names)

    @property
    def stuck(self) -> Changes:
        """The differences that only a new instance can mend."""
        return self.kind.immovable(self.wanted, self.found)


def compare(wanted: InstanceArgs, found: Resource, name: str) -> Changes | None:
    """Return how one argument differs, or None if it needs no more than a plain comparison."""
    new = getattr(wanted, name)
    if name in (*LIVE, *NEED_STOP):
        return difference(name, new, found)
    match name:
        case "image":
            # A parameter or a pattern only chooses the image of a launch.
            return None if image.is_id(new) else {}
        case "spot":
            return change(name, found[name], new.enabled)
        case "tags":
            keep = ("Name", *(wanted.count_tags or ()))
            put, remove = tagging.difference(new, wanted.purge_tags, found[name], keep)
            old = {key: found[name][key] for key in (*put, *remove) if key in found[name]}
            return change(name, old, put)
        case "volumes":
            return _stuck_volumes(wanted, found) | _retuned_volumes(wanted, found)
    return None


def _stuck_volumes(wanted: InstanceArgs, found: Resource) -> Changes:
    """Return what EC2 cannot change of the volumes, under keys such as ``volumes[/dev/sdf]``."""
    stuck: Changes = {}
    for disk in _disks(wanted, found):
        held, place = found["volumes"].get(disk.device_name), f"volumes[{disk.device_name}]"
        if held is None:
            stuck |= change(place, None, disk)
        elif "size" in held:
            if (disk.size or held["size"]) < held["size"]:
                stuck |= change(f"{place}.size", held["size"], disk.size)
            for field, part in differences(disk, held, "snapshot").items():
                stuck[f"{place}.{field}"] = part
            # An account may encrypt whatever is asked, so only the lack of it differs.
            if disk.encrypted and not held["encrypted"]:
                stuck |= change(f"{place}.encrypted", False, True)
    return stuck


def _retuned_volumes(wanted: InstanceArgs, found: Resource) -> Changes:
    """Return what can change in place of the volumes, by device, under the key ``volumes``."""
    old: Resource = {}
    new: Resource = {}
    for disk in _disks(wanted, found):
        held = found["volumes"].get(disk.device_name, {})
        fields = [each for each in (*MODIFIABLE, "delete_on_termination") if each in held]
        if changes := differences(disk, held, *fields):
            old[disk.device_name] = {field: part["old"] for field, part in changes.items()}
            new[disk.device_name] = {field: part["new"] for field, part in changes.items()}
    return change("volumes", old, new)


def _disks(wanted: InstanceArgs, found: Resource) -> list[Disk]:
    """EC2 lists only EBS volumes, and none while an instance is pending."""
    if found["state"] == "pending":
        return []
    return [disk for disk in wanted.volumes or () if not disk.ephemeral and not disk.no_device]


def steps(wanted: InstanceArgs, members: Sequence[Member], goal: str | None) -> Iterator[Step]:
    """What a killed or failed run left stopped is running again before another is stopped."""
    many = len(members) > 1
    cold = [each for each in members if each.changes(*NEED_STOP)]
    up = [each for each in cold if each.found["state"] in UP and goal != "stopped"]
    if up and not wanted.allow_stop:
        changes = up[0].changes(*NEED_STOP).items()
        raise needs_stop(up[0].found, {f: f" from {c['old']} to {c['new']}" for f, c in changes})
    cycled = {each.found["id"] for each in up}
    others = [each.found for each in members if each.found["id"] not in cycled]
    power = list(_power_steps(wanted, others, goal, many))
    yield from power if goal == "stopped" else ()
    yield from _tag_steps(members)
    yield from _modify_steps(members, LIVE, many)
    yield from _modify_steps([it for it in cold if it.found["id"] not in cycled], NEED_STOP, many)
    yield from () if goal == "stopped" else power
    up.sort(key=lambda each: not each.found["restart_pending"])
    for batch in chunks(up, wanted.replace_batch_size):
        yield from _modify_steps(batch, NEED_STOP, many, cuts=True)
    for member in members:
        yield from _volume_steps(member, many)


def _old(olds: dict[str, Any], many: bool) -> Any:
    """With several instances, the old values are by id."""
    return olds if many else next(iter(olds.values()))


def _power_steps(
    wanted: InstanceArgs, instances: Sequence[Resource], goal: str | None, many: bool
) -> Iterator[Step]:
    # By where each is heading, so that a dry run and the run after it say the same.
    if goal == "stopped":
        function, old, new = "stop", "running", "stopped"
        asked = moving = [each for each in instances if each["state"] in UP]
    else:
        function, old, new = "start", "stopped", "running"
        asked = [it for it in instances if it["restart_pending"] or (goal and it["state"] in DOWN)]
        moving = [each for each in asked if each["state"] in DOWN]
    if asked:
        olds = dict.fromkeys(ids_of(moving), old)
        arguments = {"instance_ids": ids_of(asked), "wait": wanted.wait}
        changes = change("state", _old(olds, many), new) if moving else {}
        yield Step(f"aws_instance.{function}", arguments, changes, cuts=function == "stop")
    busy = [each for each in instances if each["state"] in ("pending", "stopping")]
    if wanted.wait and (ids := sorted(set(ids_of(busy)) - set(ids_of(asked)))):
        yield Step("aws_instance.wait", {"instance_ids": ids})


def _tag_steps(members: Sequence[Member]) -> Iterator[Step]:
    groups: dict[str, tuple[dict[str, str], list[str], dict[str, Any]]] = {}
    for kind, wanted, found in members:
        # `purge_tags` without `tags` removes them all.
        if tags := kind.changes(wanted.but(tags=wanted.tags or {}), found, "tags").get("tags"):
            old, put = tags["old"], tags["new"]
            remove = sorted(old.keys() - put.keys())
            groups.setdefault(digest(put, remove), (put, remove, {}))[2][found["id"]] = old
    for put, remove, olds in groups.values():
        yield Step(
            "aws_instance.set_tags",
            {"instance_ids": list(olds), "tags": put, "remove": remove},
            change("tags", _old(olds, len(members) > 1), put),
            cuts=bool(remove),
        )


def _modify_steps(
    members: Sequence[Member], fields: Sequence[str], many: bool, cuts: bool = False
) -> Iterator[Step]:
    """One step for all instances that need the same."""
    groups: dict[str, tuple[dict[str, Any], dict[str, Changes]]] = {}
    for member in members:
        if changes := member.changes(*fields):
            settings = member.wanted.given(*changes)
            _, by_id = groups.setdefault(digest(plain(settings)), (settings, {}))
            by_id[member.found["id"]] = changes
    for settings, by_id in groups.values():
        together = {
            field: {**part, "old": _old({i: it[field]["old"] for i, it in by_id.items()}, many)}
            for field, part in next(iter(by_id.values())).items()
        }
        access = settings.keys() & {"security_groups", "instance_profile"}
        strips = any(changes[field]["old"] for changes in by_id.values() for field in access)
        arguments = {"instance_ids": list(by_id), "allow_stop": cuts, **settings}
        yield Step("aws_instance.modify", arguments, together, cuts=cuts or strips)


def _volume_steps(member: Member, many: bool) -> Iterator[Step]:
    _, wanted, found = member
    retuned = member.changes("volumes").get("volumes")
    for disk in _disks(wanted, found):
        if retuned and (device := disk.device_name) in retuned["new"]:
            place = f"{found['id']}:{device}" if many else device
            yield Step(
                "aws_instance.modify_volume",
                {"name": found["id"], **plain(disk)},
                change("volumes", {place: retuned["old"][device]}, {place: retuned["new"][device]}),
            )
