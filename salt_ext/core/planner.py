"""
The one planner: it calls a kind's hooks in order, and gives the steps that a state takes.

A goal is the function of a state, such as ``present``. Only a custom kind, such as a fleet, has a
method for a goal. It builds that method from the functions here.
"""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

from salt_ext.core import leftovers, marking, ownership
from salt_ext.core.dependents import holding_references
from salt_ext.core.details import details_of
from salt_ext.core.errors import CloudError, InputError, NotFound
from salt_ext.core.fields import Hidden
from salt_ext.core.kind import REPLACE_IT, Kind, W
from salt_ext.core.plan import HIDDEN, SELF, Changes, Plan, Step, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_ours, label, mark_of, superseded


def plan(kind: Kind[Any, W], goal: str, reader: Reader, wanted: W) -> Plan:
    """Return the whole plan of a state, with the steps that adopt, rename and protect."""
    wanted = kind.prepare(reader, wanted)

    def plan_with(more: Mapping[str, Any]) -> Plan:
        return _for_goal(kind, goal, reader, wanted.but(**more))

    result = _for_goal(kind, goal, reader, wanted)
    if goal != "absent":
        result = leftovers.with_leftovers(reader, kind.name, wanted, result, plan_with)
    return marking.completed(kind, reader, wanted, result)


def _for_goal(kind: Kind[Any, W], goal: str, reader: Reader, wanted: W) -> Plan:
    if custom := getattr(kind, goal, None):
        result: Plan = custom(reader, wanted)
    else:
        result = {"present": present, "absent": absent}[goal](kind, reader, wanted)
    if goal != "absent":
        result = kind.finish(reader, wanted, result)
        if result.resource and not any(step.forced_by for step in result.steps):
            result.failure = failure_of(kind, result.resource)
    return result


# present


def present(kind: Kind[Any, W], reader: Reader, wanted: W) -> Plan:
    """Plan to create, update or replace one resource."""
    matches = to_manage(kind, reader, wanted)
    old = superseded(matches)
    found, clean_ups = kind.sort_out(reader, wanted, [it for it in matches if it not in old])
    whole = wanted
    wanted = kind.resolve(reader, kind.without_create_only(wanted) if found else wanted, found)
    if found and not is_planned(found["id"]):
        found = observed(kind, reader, wanted, found)
        if (
            whole.replace
            and _stuck(kind, wanted, found)
            and kind.without_create_only(whole) != whole
        ):
            # The new resource also needs the arguments that are used only to create.
            wanted = kind.resolve(reader, whole, found)
    steps = steps_for(kind, reader, wanted, found)
    if found and any(step.forced_by for step in steps):
        blockers = functools.partial(kind.replace_blockers, reader, wanted)
        kind.check_free(reader, "replace", found, blockers)
    if not reader.batched and any(step.action == "create" for step in steps):
        kind.validate(reader, wanted)
    for each in old:
        steps += [
            dataclasses.replace(step, action="replace", changes=change("id", each["id"], None))
            if step.action == "delete"
            else step
            for step in kind.plan_delete(reader, wanted, each)
        ]
    claims = kind.claims(wanted, found or _planned_in(kind, steps))
    return Plan([*clean_ups, *steps], found, claims=claims)


def to_manage(kind: Kind[Any, W], reader: Reader, wanted: W) -> list[Resource]:
    """Return what the state selects and may manage. Every goal but ``absent`` starts from this."""
    return kind.choose(reader, wanted, ownership.to_manage(kind, reader, wanted))


def observed(kind: Kind[Any, W], reader: Reader, wanted: W, found: Resource) -> Resource:
    """Return ``found`` with the details that the state manages, and what the kind observes."""
    for each in (each for each in details_of(type(kind)) if each.is_needed(wanted)):
        read = functools.partial(each.read, kind, reader.cloud, wanted=wanted)
        more = (
            reader.in_bulk(kind.name, each.method, found, read) if each.bulk else read([found])[0]
        )
        found = found | more
    return kind.observe(reader, wanted, found)


def steps_for(kind: Kind[Any, W], reader: Reader, wanted: W, found: Resource | None) -> list[Step]:
    """Return the steps from ``found`` to ``wanted``, which is resolved. Only a replace reads."""
    if found is None:
        return _creation(kind, wanted)
    if _is_beyond_repair(kind, found) and not wanted.replace:
        raise CloudError(failure_of(kind, found))
    stuck = {} if is_planned(found["id"]) else _stuck(kind, wanted, found)
    if not stuck:
        return list(kind.plan_update(wanted, found))
    if not wanted.replace:
        raise cannot_change(kind.noun, found, stuck)
    if wanted.name == found["id"] != found.get("name"):
        raise InputError(f"To replace {kind.noun} {label(found)}, give its name, not its id.")
    kind.check_evidence(found, stuck)
    return _replacement(kind, reader, wanted, found, stuck)


def failure_of(kind: Kind[Any, Any], found: Resource) -> str | None:
    """Return the status of a broken resource with the kind's advice, or else None."""
    if (state := found.get("state") or "") not in kind.failed_states:
        return None
    reason = f": {str(found['state_reason']).rstrip('.')}" if found.get("state_reason") else ""
    return f"The {kind.noun} {label(found)} is {state}{reason}. {kind.failed_states[state]}"


def cannot_change(noun: str, found: Resource, stuck: Changes) -> InputError:
    """Return the error for differences that need a replace which the state does not allow."""
    error = InputError(
        f"The {noun} {label(found)} cannot be changed in place: "
        f"{_in_words(stuck, 'and should be')}."
    )
    return error.blaming(stuck).allowed_by(
        "replace", "Correct the state, or set `replace: True` to delete it and create it again."
    )


def _is_beyond_repair(kind: Kind[Any, Any], found: Resource) -> bool:
    return kind.failed_states.get(found.get("state") or "") == REPLACE_IT


def _stuck(kind: Kind[Any, W], wanted: W, found: Resource) -> Changes:
    """Return the reasons why only a new resource can be as wanted."""
    broken = change("state", found["state"], None) if _is_beyond_repair(kind, found) else {}
    return kind.immovable(wanted, found) | broken


def _creation(kind: Kind[Any, W], wanted: W) -> list[Step]:
    steps = list(kind.plan_create(wanted))
    for step in kind.plan_update(wanted, {**_planned_in(kind, steps), "id": SELF}):
        changes = {name: {**part, "old": None} for name, part in step.changes.items()}
        steps.append(dataclasses.replace(step, changes=changes))
    return steps


def _planned_in(kind: Kind[Any, Any], steps: list[Step]) -> Resource:
    return next(each for step in steps for name, each in step.makes if name == kind.name)


def _replacement(
    kind: Kind[Any, W], reader: Reader, wanted: W, found: Resource, stuck: Changes
) -> list[Step]:
    creation = [_showing_hidden_change(step, stuck) for step in _creation(kind, wanted)]
    *preparations, delete = kind.plan_delete(reader, wanted, found)
    arguments = kind.fields
    olds = {
        name: HIDDEN if Hidden in arguments[name].traits else found.get(arguments[name].key)
        for step in creation
        for name in step.changes.keys() & arguments.keys()
        if not arguments[name].ref and name != "tags"
    } | {name: part["old"] for name, part in stuck.items()}
    delete = dataclasses.replace(delete, forced_by=list(stuck))
    if not kind.can_coexist(wanted, found):
        lost = {name: {"old": old, "new": None} for name, old in olds.items()}
        delete = dataclasses.replace(delete, changes=delete.changes | lost)
        return [*preparations, delete, *creation]
    steps = [
        dataclasses.replace(
            step,
            changes={name: {**it, "old": olds.get(name)} for name, it in step.changes.items()},
            marks={"replaces": found["id"]},
        )
        for step in creation
    ]
    delete = dataclasses.replace(delete, changes=change("id", found["id"], None))
    return [*steps, *preparations, delete]


def _showing_hidden_change(step: Step, stuck: Changes) -> Step:
    """A hidden value that forces a replace must not read as the same before and after."""
    changes = {
        name: {**it, "new": stuck[name]["new"]} if it["new"] == HIDDEN and name in stuck else it
        for name, it in step.changes.items()
    }
    return dataclasses.replace(step, changes=changes)


# absent


def absent(kind: Kind[Any, W], reader: Reader, wanted: W) -> Plan:
    """Plan to delete what the state selects, and refuse if something that stays needs it."""
    try:
        matches = ownership.to_remove(kind, reader, wanted)
    except NotFound:
        # The VPC or group that it would be in is gone, so the resource is gone too.
        matches = []
    doomed = [each for each in matches if _fits_the_state(kind, reader, wanted, each)]
    places = (*(each.name for each in kind.scope_arguments), *kind.places)
    if not matches and wanted.given(*places) and kind.selection(wanted).by_name:
        for each in reader.matches(kind.name, wanted.name):
            if mark_of(each, "stack") == wanted.stack:
                leave(kind, reader, each, "it is not where the state says", bool(wanted.stack))
    result = kind.plan_absent(reader, wanted, doomed)
    blockers = functools.partial(kind.blockers, reader, wanted)
    if kind.guarded and len(result.steps) == 1 and not reader.run.test:
        # A lone delete that the provider refuses has changed nothing, so it is its own check.
        if not holding_references(kind.name, unenforced=True):
            return result
        blockers = functools.partial(_unenforced_blockers, kind, reader, wanted)
    removed = {each for step in result.steps for each in step.removes}
    for each in (each for each in doomed if each["id"] in removed):
        kind.check_free(reader, "delete", each, blockers)
    return result


def leave(kind: Kind[Any, Any], reader: Reader, found: Resource, reason: str, ours: bool) -> None:
    """Report that ``absent`` leaves a resource which is not as the state describes it."""
    ownership.leave(kind, reader, found, reason, "correct or drop the arguments that differ", ours)


def _fits_the_state(kind: Kind[Any, W], reader: Reader, wanted: W, found: Resource) -> bool:
    changes = {} if is_planned(found["id"]) else kind.contradictions(reader, wanted, found)
    if changes:
        leave(kind, reader, found, _in_words(changes, "and the state says"), is_ours(found))
    return not changes


def _unenforced_blockers(
    kind: Kind[Any, W], reader: Reader, wanted: W, found: Resource
) -> list[Resource]:
    """Return nothing if the provider can judge the delete, and otherwise all blockers."""
    unenforced = kind.staying_dependents(reader, found, unenforced=True)
    return unenforced and kind.blockers(reader, wanted, found)


def _in_words(changes: Changes, link: str) -> str:
    return "; ".join(
        f"`{field}` is {part['old']!r} {link} {part['new']!r}" for field, part in changes.items()
    )
