"""Which instances a state means."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from salt_ext.aws.ec2.instance.arguments import InstanceArgs
from salt_ext.aws.ec2.instance.launching import Launching
from salt_ext.aws.ec2.instance.machines import ids_of
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Resolved, Step, change, differences, is_planned, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import (
    Resource,
    digest,
    label,
    made_by_us,
    mark_of,
    satisfies,
    without_none,
)


class Selecting(Launching):
    def selects_by_name(self, wanted: InstanceArgs) -> bool:
        return not wanted.given("instance_ids", "count_tags")

    def selects_many(self, wanted: InstanceArgs) -> bool:
        return wanted.counts or wanted.instance_ids is not None

    def with_default_tags(self, wanted: InstanceArgs, tags: Mapping[str, str]) -> InstanceArgs:
        """A default must not keep a new machine from being counted."""
        counted = {key for key, value in (wanted.count_tags or {}).items() if value is not None}
        return super().with_default_tags(wanted, {k: tags[k] for k in tags.keys() - counted})

    def lock_name(self, wanted: InstanceArgs) -> str:
        by_name = wanted.count_tags in (None, {"Name": wanted.machine_name})
        return wanted.machine_name if by_name else digest(wanted.count_tags)

    def subnet_of(self, reader: Reader, wanted: InstanceArgs) -> Resolved | None:
        return reader.maybe("aws_subnet", wanted.subnet, vpc_id=reader.maybe("aws_vpc", wanted.vpc))

    def scope(self, reader: Reader, wanted: InstanceArgs) -> dict[str, Any]:
        """The subnet's VPC, so that a machine whose `subnet` has been edited is still found."""
        if wanted.counts and _shares_its_count(reader, wanted, "subnet"):
            return {"subnet_id": self.subnet_of(reader, wanted)}
        if wanted.counts and _shares_its_count(reader, wanted, "zone"):
            return super().scope(reader, wanted) | {"zone": wanted.zone}
        if wanted.subnet and not wanted.vpc:
            return {"vpc_id": target_of(reader.ref("aws_subnet", wanted.subnet))["vpc_id"]}
        return super().scope(reader, wanted)

    def selected(self, reader: Reader, wanted: InstanceArgs) -> list[Resource]:
        return self.among(reader, wanted, self.name)

    def among(self, reader: Reader, wanted: InstanceArgs, lister: str) -> list[Resource]:
        if wanted.instance_ids is not None:
            return reader.many(lister, dict.fromkeys(wanted.instance_ids))
        where, tags = without_none(self.scope(reader, wanted)), dict(wanted.count_tags or {})
        if not tags or (wanted.stack and tags.get("Name")):
            # In a stack that also finds those whose Name has been edited.
            found = reader.matches(lister, tags.pop("Name", None) or wanted.name)
        else:
            found = [*reader.select(lister, tags=wanted.count_tags), *_planned(reader, lister)]
        return [
            each
            for each in found
            if satisfies(each, {**where, "tags": tags})
            and not (wanted.counts and each["auto_scaling_group"])
        ]

    def check_reach(
        self, wanted: InstanceArgs, found: Sequence[Resource], steps: Sequence[Step]
    ) -> None:
        """A null in `count_tags` may be an unset pillar key, so it changes no machine by that."""
        if not any(step.changes and step.action != "create" for step in steps):
            return
        for key in wanted.null_keys:
            if values := sorted({each["tags"].get(key, "") for each in found} - {""}):
                raise InputError(
                    f"`count_tags` has no value for {key!r}, so it would take in the machines with "
                    f"{key}: {', '.join(values)}. Give the value or, to mean any value, the key "
                    f"alone: `count_tags: [{key}]`."
                )

    def check_place(self, reader: Reader, wanted: InstanceArgs, doomed: list[Resource]) -> None:
        """A count ends machines in another place only to move its own there."""
        place = wanted.but(subnet=self.subnet_of(reader, wanted)) if doomed else wanted
        for each in (each for each in doomed if not is_planned(each["id"])):
            names = {each["name"], mark_of(each, "name")}
            own = wanted.replace and names & {wanted.machine_name, wanted.renamed_from or ""}
            if not own and (elsewhere := differences(place, each, "subnet", "zone")):
                field = next(iter(elsewhere))
                raise InputError(
                    f"This count would end instance {label(each)}, which is not in its `{field}`. "
                    f"Give the machines of each {field} their own `count_tags`, or drop `{field}` "
                    "to count them together."
                )

    def check_counted(
        self, wanted: InstanceArgs, counted: Sequence[Resource], doomed: Sequence[Resource]
    ) -> None:
        """
        Refuse a count that would end a machine which salt-ext did not make.

        A foreign machine that was launched after one of ours must not push that one out either.
        """
        if wanted.adopt or not wanted.counts or not doomed:
            return
        oldest = min(each["launch_time"] or "" for each in doomed)
        crowded = len(counted) > (wanted.exact_count or 0)
        foreign = [
            each
            for each in counted
            if not is_ours(each)
            and (
                each["id"] in ids_of(doomed) or (crowded and (each["launch_time"] or "") >= oldest)
            )
        ]
        if foreign:
            raise InputError(
                f"This count would end machines, and it takes in {', '.join(map(label, foreign))}, "
                "which salt-ext did not make. Change their tags so that they are not counted or, "
                "to let the count end them too, set `adopt: True`."
            )

    def name_steps(self, wanted: InstanceArgs, kept: Sequence[Resource]) -> Iterator[Step]:
        """Machines that are counted by other tags follow `renamed_from` and their name's mark."""
        for each in kept if wanted.count_tags and "Name" not in (wanted.tags or {}) else ():
            marked = mark_of(each, "name") if wanted.stack else None
            renamed = wanted.renamed_from and wanted.renamed_from in (marked, each["name"])
            name = wanted.machine_name if renamed else marked or each["name"]
            if marked not in (None, name):
                yield self.step(
                    "set_marks", each, change("name", marked, name), marks={"name": name}
                )
            if each["name"] != name:
                renaming = change("name", each["name"], name)
                yield self.step("set_tags", each, renaming, tags={"Name": name})


def is_ours(found: Resource) -> bool:
    """Return whether salt-ext made or adopted an instance, or a dry run would have made it."""
    return is_planned(found["id"]) or made_by_us(found) or bool(mark_of(found, "stack"))


def _planned(reader: Reader, kind: str) -> list[Resource]:
    """What earlier states of a dry run would have launched."""
    key, made = reader.key(kind), reader.run.history.made
    return [
        each
        for (place, _), resources in made.items()
        for each in (resources if place == key else ())
        if is_planned(each["id"]) and not reader.is_gone(kind, each["id"])
    ]


def _shares_its_count(reader: Reader, wanted: InstanceArgs, place: str) -> bool:
    """Whether the run counts the same tags in another subnet or zone. Each then has its own."""
    own, here = wanted.count_tags or {"Name": wanted.name}, getattr(wanted, place)
    for chunk in reader.run.history.chunks if here else ():
        if chunk["state"] != "aws_instance" or chunk.get("exact_count") is None:
            continue
        try:
            other = InstanceArgs.check({k: chunk.get(k) for k in ("name", place, "count_tags")})
        except InputError:
            continue
        elsewhere = getattr(other, place) not in (None, here) and chunk is not reader.run.chunk
        if elsewhere and (other.count_tags or {"Name": other.name}) == own:
            return True
    return False
