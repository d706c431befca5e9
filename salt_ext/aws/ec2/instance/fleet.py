"""The steps that launch, end and swap the machines of one state."""

import dataclasses
from collections.abc import Iterator, Sequence

from salt_ext.aws.arguments import chunks
from salt_ext.aws.ec2.instance.arguments import InstanceArgs
from salt_ext.aws.ec2.instance.changes import LIVE, NEED_STOP, UNLISTED
from salt_ext.aws.ec2.instance.drift import Member
from salt_ext.aws.ec2.instance.machines import ids_of
from salt_ext.aws.ec2.instance.parts import Part
from salt_ext.aws.ec2.instance.request import Launch
from salt_ext.core.errors import InputError
from salt_ext.core.plan import (
    SELF,
    Changes,
    Step,
    additions,
    change,
    is_planned,
    plain,
    planned_id,
    target_of,
)
from salt_ext.core.resource import Resource, label, without_none

_KIND = "aws_instance"
_LAUNCH_FIELDS = tuple(field for field in Launch.model_fields if field != "vpc")
_LISTED = tuple(field for field in (*LIVE, *NEED_STOP) if field not in UNLISTED)
_IDS_IN_A_MARK = 12


def zone_of(wanted: InstanceArgs) -> str | None:
    return wanted.zone or (target_of(wanted.subnet)["zone"] if wanted.subnet else None)


def can_coexist(wanted: InstanceArgs, old: Resource) -> bool:
    """Not if the new one needs the old one's address or interface."""
    ports = wanted.network_interfaces or ()
    needed = {it.get(key) for it in ports for key in ("NetworkInterfaceId", "PrivateIpAddress")}
    needed |= {it.get("PrivateIpAddress") for p in ports for it in p.get("PrivateIpAddresses", ())}
    held = {old["private_ip"], *old["network_interface_ids"]} - {None}
    return held.isdisjoint({wanted.private_ip, *needed})


@dataclasses.dataclass
class Fleet:
    """Each step shows the figures as they are after it, so a run that halts reports no more."""

    wanted: InstanceArgs
    """For a launch: resolved, with all its tags."""
    goal: str | None
    size: int
    parts: Sequence[Part] = ()
    """What goes with the machines that are to end."""
    launched: int = 0

    def launch(self, count: int, changes: Changes | None = None) -> Iterator[Step]:
        """``changes`` is given for successors, which are always waited for."""
        wanted, name = self.wanted, self.wanted.machine_name
        spot = wanted.spot and wanted.spot.enabled and wanted.spot.interruption == "terminate"
        if spot and self.goal == "stopped":
            raise InputError(
                "A one-time Spot instance cannot stop. Set `spot: {interruption: stop}`."
            )
        if wanted.client_token and self.launched:
            raise InputError("A `client_token` serves one launch, and this takes several. Drop it.")
        tags = wanted.launch_tags()
        values = {"name": name, **wanted.given(*_LAUNCH_FIELDS), **({"tags": tags} if tags else {})}
        arguments = {**values, "count": count, "wait": wanted.wait or changes is not None}
        if changes is None:
            changes = additions(values, hide=("user_data", "client_token"))
        planned = self._planned()
        makes = [
            (_KIND, {"id": planned_id(name, planned, self.size, self.launched + index), **planned})
            for index in range(count)
        ]
        self.launched += count
        launched = change("launched", 0, self.launched) if wanted.counts else {}
        changes = changes | self._resized(count) | launched
        # By this mark a stack knows the Name of machines that are counted by other tags.
        named = wanted.stack and wanted.count_tags and "Name" not in (wanted.tags or {})
        marks = {"name": name} if named else {}
        yield Step(f"{_KIND}.create", arguments, changes, "create", makes, marks=marks)
        if self.goal == "stopped":
            arguments = {"instance_ids": SELF, "wait": wanted.wait}
            yield Step(f"{_KIND}.stop", arguments, change("state", None, "stopped"))

    def end(self, doomed: Sequence[Resource], protected: Sequence[str]) -> Iterator[Step]:
        ids, real = ids_of(doomed), [each for each in doomed if not is_planned(each["id"])]
        if held := [each for each in ids if each in protected]:
            arguments = {"instance_ids": held, "termination_protection": False}
            yield Step(f"{_KIND}.modify", arguments, change("termination_protection", True, False))
        if ids:
            yield Step(
                f"{_KIND}.delete",
                {"instance_ids": ids, "wait": self.wanted.wait},
                change("terminated", [], ids_of(real)) | self._resized(-len(ids)),
                "delete",
                removes=ids,
                ends=[(kind, it["id"]) for kind, it in self.parts if it["instance_id"] in ids],
                note=f"It ends {', '.join(map(label, real))}." if real else "",
            )

    def swap(self, stale: Sequence[Member], protected: Sequence[str]) -> Iterator[Step]:
        """A batch at a time. A successor runs before its predecessor ends, wherever it can."""
        for batch in chunks(stale, self.wanted.replace_batch_size):
            old, stuck = [each.found for each in batch], batch[0].stuck
            create, *stop = self.launch(len(batch), batch[0].changes(*_LISTED) | stuck)
            marks = {**create.marks, "replaces": " ".join(ids_of(old)[:_IDS_IN_A_MARK])}
            *unprotect, delete = self.end(old, protected)
            create = dataclasses.replace(create, marks=marks)
            delete = dataclasses.replace(delete, forced_by=list(stuck))
            if all(can_coexist(self.wanted, each) for each in old):
                yield from (create, *stop, *unprotect, delete)
                continue
            if self.wanted.counts:
                delete.changes.update(change("count", self.size, self.size - len(old)))
                create.changes.update(change("count", self.size - len(old), self.size))
            delete.arguments["wait"] = True
            yield from (*unprotect, delete, create, *stop)

    def _resized(self, by: int) -> Changes:
        self.size += by
        return change("count", self.size - by, self.size) if self.wanted.counts else {}

    def _planned(self) -> Resource:
        wanted, name = self.wanted, self.wanted.machine_name
        place = {
            "vpc_id": wanted.subnet and target_of(wanted.subnet)["vpc_id"],
            "subnet_id": wanted.subnet,
            "zone": zone_of(wanted),
        }
        known = without_none(place) | wanted.given("image", "instance_type", "private_ip")
        return {
            **dict.fromkeys(("vpc_id", "auto_scaling_group", "launch_time")),
            **plain(known),
            "name": name,
            "tags": {**wanted.launch_tags(), "Name": name},
            "state": self.goal or "running",
        }
