"""Reading servers."""

import contextlib
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from salt_ext.clc import catalog, naming
from salt_ext.clc.account import Account
from salt_ext.core import clock, registry
from salt_ext.core.errors import InputError, NotFound, ProviderError
from salt_ext.core.finder import Finder
from salt_ext.core.resource import Resource, Where, ambiguous, mark_of, satisfies, without_copies
from salt_ext.core.wait import NotYet, within
from salt_ext.rest import Json

T = TypeVar("T")

TIMEOUT = 3600.0
PASSING = ("building", "deleting")
_STATES = {"underconstruction": "building", "queuedfordelete": "deleting", "started": "running"}


def _from_api(clc: Account, shown: Json) -> Resource:
    server_id, details = shown["id"].upper(), shown.get("details") or {}
    mark, description = naming.read(server_id, clc.alias, shown.get("description") or "")
    status = shown.get("status") or "unknown"
    state = ((details.get("powerState") or status) if status == "active" else status).lower()
    addresses = details.get("ipAddresses") or []
    private = [each["internal"] for each in addresses if each.get("internal")]
    public = [each["public"] for each in addresses if each.get("public")]
    created = (shown.get("changeInfo") or {}).get("createdDate")
    building = _STATES.get(state) == "building"
    return {
        "id": server_id,
        # The provider gives the id of a deleted server out again.
        "incarnation": None if building else created,
        "can_be_marked": not building,
        "name": mark.name,
        "state": _STATES.get(state, state),
        "description": description,
        "location": (shown.get("locationId") or server_id[:3]).upper(),
        "group_id": (shown.get("groupId") or "").lower(),
        "template": mark.template,
        "os_type": shown.get("osType"),
        "type": shown.get("type"),
        "storage_type": shown.get("storageType"),
        "managed_os": bool(shown.get("isManagedOS")),
        "cpu": details.get("cpu"),
        "memory": details["memoryMB"] // 1024 if details.get("memoryMB") else None,
        "storage": details.get("storageGB"),
        "private_ip": next(iter(private), None),
        "public_ip": next(iter(public), None),
        "private_ips": private,
        "public_ips": public,
        "alert_policy_ids": [each["id"].lower() for each in details.get("alertPolicies", ())],
        "custom_fields": {it["id"]: it.get("value", "") for it in details.get("customFields", ())},
        "created": created,
        "counted": mark.counted,
        "token": mark.marks.get("token"),
        "marks": dict(mark.marks),
    }


def fetch(clc: Account, server_id: str, **query: str) -> Resource | None:
    """One read, with no allowance for eventual consistency."""
    shown = clc.find("servers", server_id, **query)
    if not shown or shown.get("isTemplate"):
        return None
    return finder().noted(clc, [_from_api(clc, shown)])[0]


def read(clc: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
    """There is no call that lists servers: groups link to them, and each costs a call."""
    seeds = [name for name in names or () if naming.is_seed(name)]
    groups: dict[str, str] = {name: "" for name in names or () if name not in seeds}
    if names is None or seeds:
        groups |= {
            server_id: group["id"]
            for group in catalog.groups(clc, where.get("location") or clc.location)
            if where.get("group_id") in (None, group["id"])
            for server_id in group["server_ids"]
            if names is None or any(naming.could_be(server_id, seed) for seed in seeds)
        }
    return [
        {**found, "group_id": found["group_id"] or group_id}
        for server_id, group_id in groups.items()
        if (found := fetch(clc, server_id))
    ]


def finder() -> Finder[Account]:
    return registry.finder("clc_server")


def find(
    clc: Account, names: Sequence[str] | None = None, group: str | None = None
) -> list[Resource]:
    """With no selector, and no location chosen, the servers of every data center."""
    if names is None and group is None and not clc.chosen_location:
        places = catalog.locations(clc)
        return [each for place in places for each in finder().find(clc, None, {"location": place})]
    where = {"group_id": catalog.group(clc, group)["id"]} if group else {}
    return finder().find(clc, names, where)


def superseded(servers: Sequence[Resource]) -> list[Resource]:
    """Those whose successor is there. An id may be reused, so a successor is never the older."""
    return [
        old
        for old in servers
        if any(
            mark_of(new, "replaces") == old["id"] and created_at(new) >= created_at(old)
            for new in servers
        )
    ]


def check_namesakes(servers: Sequence[Resource], name: str) -> None:
    """Several servers may share a name only if they were built as a set."""
    old = superseded(servers)
    if len(singles := [it for it in servers if not it["counted"] and it not in old]) > 1:
        error = ambiguous(singles, "server", name)
        raise type(error)(f"{error} To manage them all, give `exact_count` and `count_group`.")


def select(
    clc: Account,
    name: str | None,
    group: str | None,
    server_ids: Sequence[str] | None,
    missing_ok: bool = False,
) -> list[Resource]:
    """The servers that a write is for. No selector never means all."""
    if (name is None) == (server_ids is None):
        raise InputError("Give either `name` or `server_ids`.")
    if name is not None and naming.is_seed(name):
        group = group or catalog.DEFAULT_GROUP
        found = without_copies(find(clc, [name], group))
        if clc.stack:
            ours = [each for each in found if mark_of(each, "stack") == clc.stack]
            found = ours or [each for each in found if not mark_of(each, "stack")]
        check_namesakes(found, name)
        missing = [] if found else [f"{name} in the group {group}"]
    else:
        ids = [each.upper() for each in ([name] if name else server_ids or ())]
        known = {i: it for i in ids if (it := clc.work.reads.get((finder().name, i)))}
        if len(known) < len(ids):
            known = {each["id"]: each for each in finder().find(clc, ids)}
        found = [each for each in known.values() if each["id"] in ids and finder().alive(each)]
        missing = sorted(set(ids) - {each["id"] for each in found})
    if missing and not missing_ok:
        raise no_server(missing)
    return found


def no_server(missing: Sequence[str]) -> NotFound:
    return NotFound(f"There is no server {', '.join(missing)}. Check the spelling and `alias`.")


def created_at(server: Resource) -> float:
    with contextlib.suppress(TypeError, ValueError):
        return datetime.strptime(server["created"][:19] + "Z", "%Y-%m-%dT%H:%M:%S%z").timestamp()
    return 0.0


def window_end(clc: Account, server: Resource) -> float:
    """The end of the consistency window, until which a new server may still answer 404."""
    entries = clc.journal(finder().name).recent()
    births = [entry.at for entry in entries if entry.token == server["token"]]
    return max([min(created_at(server), clock.now()), *births]) + clc.window


def past_lag(clc: Account, server: Resource, send: Callable[[], T]) -> T:
    """Make a call about a server that was just seen, which may still answer 404."""
    errors: list[ProviderError] = []

    def probe() -> list[T]:
        try:
            return [send()]
        except ProviderError as error:
            if error.code != "404":
                raise
            errors.append(error)
            raise NotYet("not visible") from None

    seconds = window_end(clc, server) - clock.now()
    if results := within(seconds, f"server {server['id']} to show", probe):
        return results[0]
    raise errors[-1]


def until(clc: Account, servers: Sequence[Resource], goal: str, **fields: object) -> list[Resource]:
    return finder().until_all(clc, servers, goal, lambda each: satisfies(each, fields))


def settle(clc: Account, servers: Sequence[Resource]) -> list[Resource]:
    """Wait out builds and deletes that we hold no job for, and return the servers that are left."""
    now = {each["id"]: each for each in servers}
    window_ends = {each["id"]: window_end(clc, each) for each in servers}

    def probe() -> list[Resource]:
        for server in [each for each in now.values() if each["state"] in PASSING]:
            found = fetch(clc, server["id"])
            if found and finder().alive(found):
                now[server["id"]] = found
            elif found or clock.now() >= window_ends[server["id"]]:
                finder().note_gone(clc, [now.pop(server["id"])])
        if busy := [f"{i} {each['state']}" for i, each in now.items() if each["state"] in PASSING]:
            raise NotYet(", ".join(busy))
        return list(now.values())

    return clc.wait("servers to be built or deleted", probe, TIMEOUT)


def shows(
    clc: Account,
    server: Resource,
    check: Callable[[Resource], object],
    seconds: float | None = None,
) -> bool:
    """Whether a write whose outcome is unknown shows, by default within the consistency window."""

    def probe() -> bool:
        if (found := fetch(clc, server["id"])) and check(found):
            return True
        raise NotYet("no change")

    what = f"server {server['id']} to show a change that got no reply"
    return bool(within(clc.window if seconds is None else seconds, what, probe))
