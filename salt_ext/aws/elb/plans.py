"""The changes to a classic load balancer, each as a function, what it changes and its arguments."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from salt_ext.aws.elb.arguments import PREDEFINED, ClassicArgs, HealthCheck, unmet, wiring_of
from salt_ext.aws.elbv2.kind import check_zones
from salt_ext.core.errors import InputError
from salt_ext.core.kind import Kind
from salt_ext.core.plan import Changes, change, merged, part_differences, plain, target_of
from salt_ext.core.resource import Resource

Update = tuple[str, Changes, dict[str, Any]]

NEW_CHECK = {"interval": 30, "timeout": 5, "healthy_threshold": 10, "unhealthy_threshold": 2}
INTERIM = "-interim"
"""Ends the name of a policy that stands in for one which is being made anew."""
_ARGUMENT_OF = {"listener_policies": "listeners", "backend_policies": "backends"}
"""The changes that are reported under another name than that of their argument."""


def compare(wanted: ClassicArgs, found: Resource, name: str) -> Changes | None:
    """Return how an argument differs, or None if it is compared as any other is."""
    if name == "zones":
        same = not wanted.zones or set(wanted.zones) == set(found["zones"])
        return {} if same else change(name, found["zones"], wanted.zones)
    if name == "health_check":
        return part_differences(wanted, found, name)
    if name == "attributes":
        new = unmet(plain(wanted.attributes), found["attributes"])
        return change(name, {key: found["attributes"].get(key) for key in new}, new)
    if name in ("listeners", "policies", "backends", "instances"):
        return merged(it for _, it, _ in _of_parts(wanted, found) if _argument_of(it) == name)
    return None


def updates(kind: Kind[Any, Any], wanted: ClassicArgs, found: Resource) -> Iterator[Update]:
    """Yield the updates for the arguments that differ, in the order in which AWS takes them."""
    if changes := kind.changes(wanted, found, "subnets"):
        check_move([*map(target_of, wanted.subnets or ())], found["subnet_ids"], found["zones"])
        yield "set_subnets", changes, wanted.given("subnets")
    for name in ("zones", "security_groups"):
        if changes := kind.changes(wanted, found, name):
            yield f"set_{name}", changes, wanted.given(name)
    if wanted.health_check and (changes := kind.changes(wanted, found, "health_check")):
        whole_check(found, wanted.health_check)
        yield "set_health_check", changes, wanted.given("health_check")
    if changes := kind.changes(wanted, found, "attributes"):
        yield "set_attributes", changes, {"attributes": changes["attributes"]["new"]}
    for update in _of_parts(wanted, found):
        if kind.changes(wanted, found, _argument_of(update[1])):
            yield update


def _of_parts(wanted: ClassicArgs, found: Resource) -> Iterator[Update]:
    yield from _listeners(wanted, found)
    yield from _policies(wanted, found)
    yield from _instances(wanted, found)


def _argument_of(changes: Changes) -> str:
    (name,) = changes
    return _ARGUMENT_OF.get(name, name)


def cuts(function: str, changes: Changes) -> bool:
    """Whether an update takes a listener, a policy, a place or an instance from the balancer."""
    if function in ("set_health_check", "set_attributes"):
        return False
    return any(
        each not in (part["new"] or ()) or isinstance(part["old"], dict)
        for part in changes.values()
        for each in part["old"] or ()
    )


def check_move(wanted: Sequence[Resource], ids: Collection[str], zones: Collection[str]) -> None:
    check_zones(wanted)
    if len(wanted) == len(ids) == 1 and wanted[0]["id"] not in ids and wanted[0]["zone"] in zones:
        raise InputError(
            f"A load balancer cannot swap its only subnet for another in {wanted[0]['zone']}, "
            "since it may have neither none nor two there. Add a subnet of another zone "
            "for one run."
        )


def whole_check(found: Resource, given: HealthCheck) -> Resource:
    """AWS takes a health check only whole."""
    port = next((each["instance_port"] for each in found["listeners"]), 80)
    check: Resource = {
        "target": f"TCP:{port}",
        **NEW_CHECK,
        **found["health_check"],
        **plain(given),
    }
    if check["timeout"] >= check["interval"]:
        raise InputError(
            f"The health check's `timeout` ({check['timeout']}) must be less than its `interval` "
            f"({check['interval']}). Give both."
        )
    return check


def attached(found: Resource, side: str) -> dict[int, list[str]]:
    """The policies on each ``port`` or ``instance_port``."""
    return {it[side]: it["policies"] for it in found["listeners" if side == "port" else "backends"]}


def _listeners(wanted: ClassicArgs, found: Resource) -> Iterator[Update]:
    held = {each["port"]: wiring_of(each) for each in found["listeners"]}
    given = {each.port: each.wiring() for each in wanted.listeners or ()}
    put = {port: each for port, each in given.items() if each != held.get(port)}
    remove = (
        sorted(held.keys() - given.keys()) if wanted.listeners is not None and wanted.purge else []
    )
    if put or remove:
        old, new = [held[it] for it in (*put, *remove) if it in held], list(put.values())
        yield "set_listeners", change("listeners", old, new), {"listeners": new, "remove": remove}


def _policies(wanted: ClassicArgs, found: Resource) -> Iterator[Update]:
    held = {each["name"]: each for each in found.get("policies", ())}
    for policy in wanted.policies or ():
        old = held.get(policy.name + INTERIM) or held.get(policy.name)
        if not old or old["name"] != policy.name or not policy.matches(old):
            # The hundred ciphers that AWS adds to a TLS policy would drown the change.
            few = (
                {key: old["attributes"].get(key) for key in policy.attributes or ()} if old else {}
            )
            changes = change("policies", [old | {"attributes": few}] if old else [], [policy])
            yield "put_policy", changes, {"policy": policy}
    declared = {each.name for each in wanted.policies or ()}
    known, kept = {*declared, *found["policy_names"]}, declared | {it + INTERIM for it in declared}
    for side, field in (("port", "listener_policies"), ("instance_port", "backend_policies")):
        for port, (before, names) in _attachments(wanted, found, side).items():
            kept.update(names or ())
            if before == names:
                continue
            if typos := [
                it for it in names or () if it not in known and not it.startswith(PREDEFINED)
            ]:
                raise InputError(
                    f"The load balancer has no policy {typos[0]!r}. Declare it in `policies`."
                )
            changes = change(field, {str(port): before}, {str(port): names})
            yield f"set_{field}", changes, {"policies": names, side: port}
    if wanted.policies is not None and wanted.purge:
        for name in sorted(set(found["policy_names"]) - kept):
            if not name.startswith(PREDEFINED):
                yield "delete_policy", change("policies", [{"name": name}], []), {"policy": name}


def _attachments(
    wanted: ClassicArgs, found: Resource, side: str
) -> dict[int, tuple[list[str] | None, list[str] | None]]:
    """For each port, the policies that it has once the listeners are right, and should have."""
    old: dict[int, list[str] | None] = dict(attached(found, side))
    if side == "port":
        protocols = {each["port"]: each["protocol"] for each in found["listeners"]}
        for each in wanted.listeners or ():
            if protocols.get(each.port) != each.protocol:
                old[each.port] = None if each.certificate else []
        given = {each.port: each.policies for each in wanted.listeners or ()}
        if wanted.listeners is not None and wanted.purge:
            old = {port: old[port] for port in given}
    else:
        given = {port: [] for port in old} if wanted.backends is not None and wanted.purge else {}
        given |= {each.instance_port: each.policies for each in wanted.backends or ()}
    new = old | {port: sorted(set(names)) for port, names in given.items() if names is not None}
    return {port: (old.get(port, []), names) for port, names in new.items()}


def _instances(wanted: ClassicArgs, found: Resource) -> Iterator[Update]:
    if wanted.instances is None:
        return
    if new := [it for it in dict.fromkeys(wanted.instances) if it not in found["instance_ids"]]:
        yield "register", change("instances", [], new), {"instances": new}
    kept = {*wanted.instances, *found.get("group_member_ids", ())}
    if wanted.purge and (old := [it for it in found["instance_ids"] if it not in kept]):
        yield "deregister", change("instances", old, []), {"instances": old}
