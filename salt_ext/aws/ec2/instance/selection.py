"""Which instances a count takes in, and the checks that keep it from ending the wrong ones."""

from collections.abc import Iterator, Sequence

from salt_ext.aws.ec2.instance.arguments import InstanceArgs
from salt_ext.aws.ec2.instance.machines import Machines, ids_of
from salt_ext.core import ownership
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Resolved, Step, change, differences, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import (
    Resource,
    is_ours,
    label,
    mark_of,
)


def subnet_of(reader: Reader, wanted: InstanceArgs) -> Resolved | None:
    return reader.maybe("aws_subnet", wanted.subnet, vpc_id=reader.maybe("aws_vpc", wanted.vpc))


def check_reach(wanted: InstanceArgs, found: Sequence[Resource], steps: Sequence[Step]) -> None:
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


def check_place(reader: Reader, wanted: InstanceArgs, doomed: list[Resource]) -> None:
    """A count ends machines in another place only to move its own there."""
    place = wanted.but(subnet=subnet_of(reader, wanted)) if doomed else wanted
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
    wanted: InstanceArgs, counted: Sequence[Resource], doomed: Sequence[Resource]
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
        if not (is_ours(each) or is_planned(each["id"]))
        and (each["id"] in ids_of(doomed) or (crowded and (each["launch_time"] or "") >= oldest))
    ]
    if foreign:
        raise InputError(
            f"This count would end machines, and it takes in {', '.join(map(label, foreign))}, "
            "which salt-ext did not make. Change their tags so that they are not counted or, "
            "to let the count end them too, set `adopt: True`."
        )


def without_foreign(
    kind: Machines, reader: Reader, wanted: InstanceArgs, counted: list[Resource]
) -> list[Resource]:
    """Return the machines that ``absent`` may end by a count, and report the others as left."""
    if wanted.adopt or not wanted.counts:
        return counted
    foreign = [each for each in counted if not (is_ours(each) or is_planned(each["id"]))]
    for each in foreign:
        fix = "set `adopt: True` or give its id in `instance_ids`"
        ownership.leave(kind, reader, each, "salt-ext did not create it", fix, ours=False)
    return [each for each in counted if each not in foreign]


def name_steps(kind: Machines, wanted: InstanceArgs, kept: Sequence[Resource]) -> Iterator[Step]:
    """Machines that are counted by other tags follow `renamed_from` and their name's mark."""
    for each in kept if wanted.count_tags and "Name" not in (wanted.tags or {}) else ():
        marked = mark_of(each, "name") if wanted.stack else None
        renamed = wanted.renamed_from and wanted.renamed_from in (marked, each["name"])
        name = wanted.machine_name if renamed else marked or each["name"]
        if marked not in (None, name):
            yield kind.step("set_marks", each, change("name", marked, name), marks={"name": name})
        if each["name"] != name:
            renaming = change("name", each["name"], name)
            yield kind.step("set_tags", each, renaming, tags={"Name": name})


def planned_launches(reader: Reader, kind: str) -> list[Resource]:
    """What earlier states of a dry run would have launched."""
    return [each for each in reader.planned(kind) if is_planned(each["id"])]


def shares_its_count(reader: Reader, wanted: InstanceArgs, place: str) -> bool:
    """Whether the run counts the same tags in another subnet or zone. Each then has its own."""
    own, here = wanted.count_tags or {"Name": wanted.name}, getattr(wanted, place)
    for state in reader.other_states("aws_instance") if here else ():
        if state.arguments.get("exact_count") is None:
            continue
        given = {key: state.arguments.get(key) for key in (place, "count_tags")}
        try:
            other = InstanceArgs.check({"name": state.name, **given})
        except InputError:
            continue
        elsewhere = getattr(other, place) not in (None, here)
        if elsewhere and (other.count_tags or {"Name": other.name}) == own:
            return True
    return False
