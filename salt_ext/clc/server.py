"""Which CenturyLink Cloud servers a state means, and what it plans for them."""

import functools
from typing import Any, ClassVar

from salt_ext.clc import build, comparison, naming, reads, steps
from salt_ext.clc.arguments import ServerArgs, Spec
from salt_ext.clc.catalog import DEFAULT_GROUP
from salt_ext.clc.comparison import POLICIES
from salt_ext.clc.functions import ServerFunctions
from salt_ext.clc.steps import Fleet
from salt_ext.core import creations, planner
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import InputError, NotFound, ProviderError
from salt_ext.core.kind import Selection
from salt_ext.core.plan import Changes, Plan, Resolved, Step, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.record import is_proven
from salt_ext.core.resource import Resource, is_ours, label, mark_of
from salt_ext.core.survey import State, Survey


class Server(ServerFunctions):
    """
    Ensure that a server, or `exact_count` of them, is built and set up. Its power is left alone.

    .. code-block:: yaml

        web:
          clc_server.present:
            - template: ubuntu-14
            - exact_count: 2
            - count_group: Default Group
            - add_public_ip: True

    These change in place:

    .. code-block:: yaml

        web:
          clc_server.present:
            - cpu: 2
            - memory: 4
            - description: Front end
            - public_ip_ports: [80, 443]
    """

    name, noun, arguments = "clc_server", "server", ServerArgs
    dead, timeout, holds_data = ("deleted",), reads.TIMEOUT, True
    coexists, unique_name, tags_argument = True, False, "custom_fields"
    outputs: ClassVar = dict.fromkeys(
        (
            *("state", "description", "location", "group_id", "template", "os_type", "type"),
            *("storage_type", "managed_os", "cpu", "memory", "storage", "created", "counted"),
            *("private_ip", "public_ip", "private_ips", "public_ips"),
            *("alert_policy_ids", "custom_fields"),
        )
    )

    def selection(self, wanted: ServerArgs) -> Selection:
        many = bool(wanted.count_group or wanted.server_ids)
        return Selection(wanted.name, by_name=wanted.ids() is None, many=many)

    def selected(self, reader: Reader, wanted: ServerArgs) -> list[Resource]:
        """``wanted.group`` is resolved."""
        if (ids := wanted.ids()) is not None:
            return reader.many(self.name, dict.fromkeys(ids))
        name = wanted.name.lower()
        if wanted.exact_count is None:
            return reader.matches(self.name, name, group_id=wanted.group)
        planned = (it for it in reader.planned(self.name, name) if it["group_id"] == wanted.group)
        real = [each for each in _members(reader, wanted.group) if each["name"] == name]
        return real + [each for each in planned if is_planned(each["id"])]

    def find_reference(self, reader: Reader, reference: Reference) -> Resource | None:
        group = reference.scope.get("group")
        group_id = group and reader.call("clc_server.get_group", name=group)["id"]
        return reader.ref(self.name, naming.canonical(reference.name), group_id=group_id).resource

    def compare(self, wanted: ServerArgs, found: Resource, name: str) -> Changes:
        return comparison.compare(wanted, found, name)

    def immovable(self, wanted: ServerArgs, found: Resource) -> Changes:
        return {} if is_planned(found["id"]) else super().immovable(wanted, found)

    def blockers(self, reader: Reader, wanted: ServerArgs, found: Resource) -> list[Resource]:
        return []

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        return "its disks"

    def present(self, reader: Reader, wanted: ServerArgs) -> Plan:
        return self._converge(reader, wanted, None)

    def running(self, reader: Reader, wanted: ServerArgs) -> Plan:
        return self._converge(reader, wanted, "running")

    started = running

    def stopped(self, reader: Reader, wanted: ServerArgs) -> Plan:
        return self._converge(reader, wanted, "stopped")

    def absent(self, reader: Reader, wanted: ServerArgs) -> Plan:
        try:
            wanted = _in_group(reader, wanted.but(exact_count=None))
        except NotFound:
            # A group's servers go with it.
            return _report(wanted, [], [], [], ["There is no such group."])
        if wanted.ids() is None and not self.selected(reader, wanted):
            for each in reader.matches(self.name, wanted.name):
                planner.leave(
                    self,
                    reader,
                    each,
                    "it is in another `group`",
                    is_ours(each) and mark_of(each, "stack") == wanted.stack,
                )
        plan = planner.absent(self, reader, wanted)
        plan.after_failure = functools.partial(self._after_failure, wanted=wanted)
        return plan

    def plan_absent(self, reader: Reader, wanted: ServerArgs, matches: list[Resource]) -> Plan:
        fleet = _fleet(reader, wanted, _at_rest(reader, matches, ("deleting",) * wanted.wait), [])
        plan = [*steps.tidying(wanted, fleet.twins), *steps.removal(wanted, fleet.own)]
        return _report(wanted, plan, fleet.own, [], [])

    def contradictions(self, reader: Reader, wanted: ServerArgs, found: Resource) -> Changes:
        if wanted.location and wanted.location.upper() != found["location"]:
            return change("location", found["location"], wanted.location)
        changes = super().contradictions(reader, wanted, found)
        for name, group in wanted.given("group", "count_group").items() if wanted.ids() else ():
            there = _looked_up(reader, found, "get_group", name=group)
            if not there or there["id"] != found["group_id"]:
                changes |= change(name, found["group_id"], group)
        if wanted.network_id and not _is_in_network(reader, found, wanted.network_id):
            changes |= change("network_id", f"that of {found['private_ip']}", wanted.network_id)
        return changes

    def _after_failure(self, reader: Reader, wanted: ServerArgs) -> dict[str, Any]:
        """Return the servers that a failed run has left, and which of them are not yet set up."""
        servers = _fleet(
            reader, wanted, _at_rest(reader, planner.to_manage(self, reader, wanted), ()), []
        ).own
        wanted, detailed, _ = _detail(reader, wanted, servers)
        return _report(wanted, [], servers, detailed, []).extra

    def _converge(self, reader: Reader, wanted: ServerArgs, power: str | None) -> Plan:
        wanted = _in_group(reader, wanted)
        after_failure = functools.partial(self._after_failure, wanted=wanted)
        mine = planner.to_manage(self, reader, wanted)
        if reads.superseded(mine):
            # A replace was cut short, and its old server stays until the new one is finished.
            wanted = wanted.but(wait=True)
        passing = reads.PASSING * wanted.wait
        reader.subjects = mine = _at_rest(reader, mine, passing)
        self._check_ids(reader, wanted, mine)
        fleet = _fleet(reader, wanted, mine, _at_rest(reader, _others(reader, wanted), passing))
        count = steps.headcount(self, wanted, fleet)
        wanted, keep, claims = _detail(reader, wanted, count.keep)
        new = wanted
        if count.short or count.outdated:
            given = wanted.given(*Spec.model_fields)
            checked = reader.call("clc_server.check_build", name=wanted.name, **given)
            new = wanted.but(**checked).but(group=wanted.group)
        counted = wanted.exact_count is not None or any(each["counted"] for each in fleet.own)
        places = range(len(fleet.own), len(fleet.own) + count.short)
        resizing = [
            *steps.removal(wanted, count.surplus),
            *steps.creation(self, new, places, counted, power),
        ]
        plan = [
            *steps.tidying(wanted, fleet.twins),
            *steps.updates(self, wanted, keep, power),
            *steps.recounted(wanted, fleet, resizing),
            *steps.roll(self, wanted, new, count.outdated, counted, power),
        ]
        notes = [f"The count includes {', '.join(fleet.others)}."] if fleet.others else []
        report = _report(wanted, plan, fleet.own, keep, notes)
        if wanted.exact_count is not None:
            owner = f" in the stack {wanted.stack}" if wanted.stack else ""
            claims[f"`exact_count` of the group {wanted.group}{owner}"] = wanted.exact_count
        report.claims, report.after_failure = claims, after_failure
        return report

    def _check_ids(self, reader: Reader, wanted: ServerArgs, mine: list[Resource]) -> None:
        missing = sorted(set(wanted.ids() or ()) - {each["id"] for each in mine})
        for each in reader.many(self.name, missing):
            if wanted.stack and (owner := mark_of(each, "stack")) != wanted.stack:
                whose = f"the stack {owner}" if owner else "no stack"
                fix = "Take" if owner else "Set `adopt: True`, or take"
                raise InputError(
                    f"The server {label(each)} belongs to {whose}. {fix} it out of the state."
                )
        if missing:
            raise reads.no_server(missing)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return found["state"] != "deleting" and super().is_exported(survey, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        """A server that shares its name within its group is declared by its id."""
        place = (found["group_id"], found["name"])
        there = (each for each in survey.all(self.name) if each["state"] != "deleting")
        named = found["name"] and [(it["group_id"], it["name"]) for it in there].count(place) == 1
        arguments = {
            **{key: found[key] for key in ("location", "template", "cpu", "memory")},
            "group": _group_path(survey, found) if named else None,
            "description": found["description"] or None,
            "custom_fields": found["custom_fields"] or None,
            "add_public_ip": bool(found["public_ip"]) or None,
        }
        goal = found["state"] if found["state"] in ("running", "stopped") else "present"
        name = found["name"] if named else found["id"]
        return State(f"{self.name}.{goal}", name, found["id"], arguments)


def _group_path(survey: Survey, found: Resource) -> str:
    group = survey.call("clc_server.get_group", name=found["group_id"], location=found["location"])
    return str(group["path"] if survey.is_usable_name(group["path"]) else group["id"])


@functools.lru_cache(maxsize=1)
def _members(reader: Reader, group: str) -> list[Resource]:
    """Each costs a call, so an observation reads them once."""
    return reader.select("clc_server", group=group)


def _others(reader: Reader, wanted: ServerArgs) -> list[Resource]:
    """The servers of other names that a count includes. Another stack's are no concern of ours."""
    return [
        each
        for each in (() if wanted.exact_count is None else _members(reader, wanted.group))
        if each["name"] != wanted.name
        and (not wanted.stack or mark_of(each, "stack") in (None, wanted.stack))
    ]


def _at_rest(reader: Reader, found: list[Resource], waited_for: tuple[str, ...]) -> list[Resource]:
    """Oldest first, and without those that are being deleted."""
    if busy := [each["id"] for each in found if each["state"] in waited_for]:
        rest = reader.settle("clc_server.settle", None, server_ids=busy)
        if rest is not None:
            found = [each for each in found if each["id"] not in busy] + rest
    return sorted(
        (each for each in found if each["state"] != "deleting"),
        key=lambda each: (is_planned(each["id"]), len(each["id"]), each["id"]),
    )


def _fleet(
    reader: Reader, wanted: ServerArgs, servers: list[Resource], others: list[Resource]
) -> Fleet:
    if wanted.ids() is not None:
        return Fleet(servers, [], [])
    twins = [each for each in servers if _is_spare(reader, each, servers)]
    own = [each for each in servers if each not in twins]
    if wanted.count_group is None:
        reads.check_namesakes(own, wanted.name)
    return Fleet(own, [each["id"] for each in others], twins)


def _looked_up(reader: Reader, found: Resource, function: str, **arguments: str) -> Any:
    """In the server's own data center. None if that has no such thing."""
    try:
        return reader.call(f"clc_server.{function}", location=found["location"], **arguments)
    except NotFound:
        return None


def _is_in_network(reader: Reader, found: Resource, network_id: str) -> bool:
    """A server shows only its addresses. Where those cannot tell, one that we built counts."""
    try:
        network = _looked_up(reader, found, "get_network", network_id=network_id)
    except ProviderError as error:
        if error.passing:
            raise
        reader.cloud.warn(f"`network_id` could not be checked: {error}")
        return is_ours(found)
    if network and not (network["cidr"] and found["private_ips"]):
        return is_ours(found)
    return bool(network) and build.is_within(found["private_ips"], network["cidr"])


def _in_group(reader: Reader, wanted: ServerArgs) -> ServerArgs:
    if wanted.ids() is not None:
        return wanted
    names = list(wanted.given("count_group", "group").values()) or [DEFAULT_GROUP]
    groups = [Resolved.to(reader.call("clc_server.get_group", name=name), name) for name in names]
    if len(set(groups)) > 1:
        raise InputError(
            "`group` and `count_group` are different groups, so new servers would never be "
            "counted. Leave `group` out."
        )
    return wanted.but(group=groups[0])


def _is_spare(reader: Reader, found: Resource, namesakes: list[Resource]) -> bool:
    """
    Whether the server is the duplicate of a create that we sent twice.

    The run went on with the one that has its record or, failing that, with the later one.
    """
    later = namesakes[namesakes.index(found) + 1 :]
    kept = [*later, *filter(is_proven, namesakes)]
    has_twin = not is_proven(found) and any(each["token"] == found["token"] for each in kept)
    return has_twin and creations.was_repeated(reader.cloud, "clc_server", found["token"])


def _detail(
    reader: Reader, wanted: ServerArgs, servers: list[Resource]
) -> tuple[ServerArgs, list[Resource], dict[str, Any]]:
    """Read what costs further calls, as far as it is managed. Also returns the state's claims."""
    claims: dict[str, Any] = {}
    built = [e["id"] for e in servers if e["state"] != "building" and not is_planned(e["id"])]
    lacking: dict[str, list[str]] = {each["id"]: [] for each in servers}
    for kind in POLICIES:
        if name := wanted.policy(kind):
            policy = reader.call("clc_server.get_policy", kind=kind, policy=name, server_ids=built)
            for server_id in set(built) - set(policy["server_ids"]):
                lacking[server_id].append(kind)
            if kind != "alert":
                claims |= {f"the {kind} policy of {each}": policy["id"] for each in lacking}
    ports = {}
    if built and wanted.add_public_ip is not False and wanted.public_ip_ports is not None:
        ports = reader.call("clc_server.get_public_ports", server_ids=built)
    # The provider keeps the password of a system that it manages to itself.
    asked = [each["id"] for each in servers if each["id"] in built and not each["managed_os"]]
    stale = []
    if asked and wanted.password:
        stale = reader.call(
            "clc_server.lacking_password", server_ids=asked, password=wanted.password
        )
    if wanted.custom_fields:
        fields = reader.call("clc_server.custom_field_ids", custom_fields=wanted.custom_fields)
        wanted = wanted.but(custom_fields=fields)
    detailed = [
        {
            **each,
            "lacks": lacking[each["id"]],
            "ports": ports.get(each["id"]),
            "other_password": each["id"] in stale,
        }
        for each in servers
    ]
    return wanted, detailed, claims


def _report(
    wanted: ServerArgs,
    plan: list[Step],
    servers: list[Resource],
    detailed: list[Resource],
    notes: list[str],
) -> Plan:
    real = [each for each in servers if not is_planned(each["id"])]
    partial = [e["id"] for e in detailed if not is_planned(e["id"]) and steps.is_partial(wanted, e)]
    extra = {
        "servers": real,
        "server_ids": [each["id"] for each in real],
        "partially_created_server_ids": partial,
    }
    if partial and not plan:
        notes = [*notes, f"Not yet set up: {', '.join(partial)}."]
    outcome = "selects nothing, since `server_ids` is an empty list" if wanted.ids() == [] else None
    return Plan(plan, servers[0] if servers else None, extra, notes, outcome=outcome)
