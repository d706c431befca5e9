"""The steps that make CenturyLink Cloud servers what they should be. All of it is pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from salt_ext.clc.arguments import ServerArgs, Spec
from salt_ext.clc.comparison import POLICIES
from salt_ext.clc.reads import superseded
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.fields import Hidden, with_trait
from salt_ext.core.kind import Kind
from salt_ext.core.plan import (
    SELF,
    Changes,
    Step,
    additions,
    change,
    is_planned,
    plain,
    planned_id,
)
from salt_ext.core.planner import cannot_change
from salt_ext.core.resource import Resource

T = TypeVar("T")

Servers = Kind[Any, ServerArgs]

_AFTER_THE_BUILD = ("add_public_ip", "public_ip_", "alert_policy_")
_BUILD = [
    field
    for field in Spec.model_fields
    if not field.startswith((*_AFTER_THE_BUILD, "anti_affinity_policy_name"))
]
_IDLE = ("stopped", "paused", "building", "archived")


@dataclass
class Fleet:
    own: list[Resource]
    """Oldest first."""
    others: list[str]
    """Ids of other servers that count."""
    twins: list[Resource]


@dataclass
class Headcount:
    keep: list[Resource]
    outdated: list[Resource]
    """To be replaced."""
    surplus: list[Resource]
    short: int


def headcount(kind: Servers, wanted: ServerArgs, fleet: Fleet) -> Headcount:
    old = superseded(fleet.own)
    target = len(fleet.own) if wanted.ids() is not None else max(len(fleet.own) - len(old), 1)
    if wanted.exact_count is not None:
        target = wanted.exact_count - len(fleet.others)
    if target < 0:
        raise InputError(
            f"`exact_count` is {wanted.exact_count}, but the group holds {len(fleet.others)} "
            f"that are not named {wanted.name}: {', '.join(fleet.others)}. Raise it, use a group "
            "of their own, or remove them by `server_ids`."
        )
    # The outdated go first, then those with a successor, those that do no work, and the newest.
    best = sorted(
        fleet.own,
        key=lambda it: (bool(kind.immovable(wanted, it)), it in old, it["state"] in _IDLE),
    )[:target]
    outdated = [each for each in best if kind.immovable(wanted, each)]
    if outdated and not wanted.replace:
        raise cannot_change("server", outdated[0], kind.immovable(wanted, outdated[0]))
    if outdated and wanted.ids() is not None:
        raise InputError(f"To replace the server {outdated[0]['id']}, give its name, not its id.")
    return Headcount(
        [each for each in fleet.own if each in best and each not in outdated],
        # Those that serve nobody first, so that a bad successor is met at the least cost.
        sorted(outdated, key=lambda each: each["state"] not in _IDLE),
        [each for each in fleet.own if each not in best],
        target - len(best),
    )


def batches(wanted: ServerArgs, items: list[T]) -> list[list[T]]:
    size = wanted.replace_batch_size
    return [items[start : start + size] for start in range(0, len(items), size)]


def roll(
    kind: Servers,
    wanted: ServerArgs,
    new: ServerArgs,
    outdated: list[Resource],
    counted: bool,
    power: str | None,
) -> Iterator[Step]:
    """A batch of successors is built and set up before the servers that they replace go."""
    stuck = {each["id"]: kind.immovable(wanted, each) for each in outdated}
    # An unfinished build proves nothing.
    new = new.but(wait=True)
    for batch in batches(wanted, outdated):
        ids = [each["id"] for each in batch]
        why = _together(stuck, ids)
        build, *set_up = creation(kind, new, ids, counted, power)
        olds = {key: {**build.changes.get(key, it), "old": it["old"]} for key, it in why.items()}
        build = replace(build, changes=build.changes | olds)
        (delete,) = (replace(it, forced_by=list(why)) for it in removal(new, batch))
        if any(wanted.ip_address in each["private_ips"] for each in batch):
            note = f"{ids[0]} goes first, since its successor needs its address."
            yield from (replace(delete, note=note), build, *set_up)
        else:
            build = replace(build, arguments={**build.arguments, "replaces": ids})
            yield from (build, *set_up, delete)


def creation(
    kind: Servers, wanted: ServerArgs, places: Sequence[object], counted: bool, power: str | None
) -> Iterator[Step]:
    """A server for each of ``places``, which tell the planned ones apart."""
    if not (count := len(places)):
        return
    values = {"name": wanted.name, **wanted.given(*_BUILD)}
    planned = {
        **dict.fromkeys(("token", "public_ip", "private_ip")),
        **{field: getattr(wanted, field) for field in ("name", "template", "cpu", "memory")},
        "state": "running",
        "group_id": wanted.group,
        "description": wanted.description or "",
        "custom_fields": wanted.custom_fields or {},
        "counted": counted,
    }
    ids = [planned_id(wanted.name, wanted.group, wanted.stack, place) for place in places]
    address = planned_id("address") if wanted.add_public_ip else None
    finished = {**planned, "public_ip": address, "state": power or "running"}
    yield Step(
        "clc_server.create",
        {**values, "count": count, "counted": counted, "wait": wanted.wait},
        additions(values, with_trait(ServerArgs, Hidden)),
        "create",
        makes=[("clc_server", plain({**finished, "id": each})) for each in ids],
    )
    if wanted.wait:
        new = {
            **planned,
            "id": SELF,
            "lacks": ["alert"] * bool(wanted.policy("alert")),
            "ports": None,
        }
        for function, arguments, changes in _needs(kind, wanted, new, power):
            fresh = {field: {**part, "old": None} for field, part in changes.items()}
            yield Step(f"clc_server.{function}", {"server_ids": SELF, **arguments}, fresh)


def _needs(
    kind: Servers, wanted: ServerArgs, found: Resource, power: str | None
) -> Iterator[tuple[str, dict[str, Any], Changes]]:
    """What one server lacks: a function, its arguments, and the change."""
    if found["state"] == "building":
        # Its details are hidden until it is built; only a dry run plans for it.
        found = {**found, "state": "running", **wanted.given("cpu", "memory", "custom_fields")}
        found["lacks"] = ["alert"] * bool(wanted.policy("alert"))
    elif wanted.add_public_ip and found.get("private_ips") == []:
        raise CloudError(
            f"The server {found['id']} shows no address at all, so it may have a public one "
            "already. Run again later."
        )
    size = ("memory",) if wanted.cpu_autoscale_policy_id else ("cpu", "memory")
    if changes := kind.changes(wanted, found, *size):
        if found["state"] == "running" and not wanted.allow_stop:
            raise InputError(
                f"The provider may restart the server {found['id']} to change its "
                f"`{'` and `'.join(changes)}`. Stop it first, or set `allow_stop: True`."
            )
        yield "resize", wanted.given(*size), changes
    if changes := kind.changes(wanted, found, "description"):
        yield "set_description", wanted.given("description"), changes
    if changes := kind.changes(wanted, found, "password"):
        yield "set_password", wanted.given("password"), changes
    if changes := kind.changes(wanted, found, "custom_fields"):
        yield "set_custom_fields", wanted.given("custom_fields"), changes
    for sort, arguments in POLICIES.items():
        if changes := kind.changes(wanted, found, *arguments):
            yield "set_policy", {"kind": sort, "policy": wanted.policy(sort)}, changes
    if changes := kind.changes(wanted, found, "add_public_ip", "public_ip_ports"):
        function = "add_public_ip" if "public_ip" in changes else "set_public_ports"
        yield function, {"ports": wanted.ports()}, changes
    if power and found["state"] != power:
        if found["state"] not in ("running", *_IDLE):
            raise CloudError(
                f"The server {found['id']} is {found['state']}, which does not say whether it "
                "runs. Look at it in the Control Portal, or use `clc_server.present`."
            )
        yield "start" if power == "running" else "stop", {}, change("state", found["state"], power)


def is_partial(wanted: ServerArgs, found: Resource) -> bool:
    no_address = wanted.add_public_ip and not found["public_ip"]
    return bool(found["state"] == "building" or no_address or found["lacks"])


def updates(
    kind: Servers, wanted: ServerArgs, servers: list[Resource], power: str | None
) -> Iterator[Step]:
    """One step for all the servers that need the same, so that their jobs run together."""
    needs: dict[str, tuple[str, dict[str, Any], dict[str, Changes]]] = {}
    for found in servers:
        if wanted.wait or found["state"] != "building":
            for function, arguments, changes in _needs(kind, wanted, found, power):
                key = f"{function} {arguments.get('kind')}"
                needs.setdefault(key, (function, arguments, {}))[2][found["id"]] = changes
    # Power comes last, whichever server asked first.
    for function, arguments, by_id in sorted(
        needs.values(), key=lambda n: n[0] in ("start", "stop")
    ):
        for ids in batches(wanted, [*by_id]) if function == "resize" else [[*by_id]]:
            changes = _together(by_id, ids)
            real = [each for each in ids if not is_planned(each) and len(servers) > 1]
            yield Step(
                f"clc_server.{function}",
                {"server_ids": ids, **arguments},
                changes,
                note=f"`{'`, `'.join(changes)}`: {', '.join(real)}." if real else "",
                cuts=function in ("stop", "resize", "set_public_ports"),
            )


def _together(by_id: dict[str, Changes], batch: list[str]) -> Changes:
    """The changes of a batch. Where any servers differ among themselves, a value is given by id."""
    total: Changes = {}
    for field in dict.fromkeys(field for each in batch for field in by_id[each]):
        for side in ("old", "new"):
            values = {i: changes[field][side] for i, changes in by_id.items() if field in changes}
            first, *rest = values.values()
            own = {each: values[each] for each in batch if each in values}
            total.setdefault(field, {})[side] = first if all(v == first for v in rest) else own
    return total


def removal(wanted: ServerArgs, servers: list[Resource]) -> Iterator[Step]:
    if ids := [each["id"] for each in servers]:
        real = [server_id for server_id in ids if not is_planned(server_id)]
        changes = change("server_ids", real, None) if real else change("name", wanted.name, None)
        arguments = {"server_ids": ids, "wait": wanted.wait}
        yield Step("clc_server.delete", arguments, changes, "delete", removes=ids)


def tidying(wanted: ServerArgs, twins: list[Resource]) -> Iterator[Step]:
    if ids := [each["id"] for each in twins]:
        yield Step(
            "clc_server.delete",
            {"server_ids": ids, "wait": wanted.wait},
            change("duplicates", ids, []),
            "tidy",
            removes=ids,
            note=f"{', '.join(ids)} is an unused duplicate, from a create that got no reply.",
        )


def recounted(wanted: ServerArgs, fleet: Fleet, steps: list[Step]) -> list[Step]:
    """``steps`` delete and build. The last one that does either reports the new count."""
    before = len(fleet.own) + len(fleet.others)
    counting = [step for step in steps if step.action in ("create", "delete")]
    if not counting or wanted.exact_count in (None, before):
        return steps
    last = counting[-1]
    counted = replace(last, changes=last.changes | change("count", before, wanted.exact_count))
    return [counted if step is last else step for step in steps]
