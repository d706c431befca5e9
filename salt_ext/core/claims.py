"""
Fails a state that conflicts with an earlier one, since the two would undo each other on every run.

A claim is what one state wants: of its own resources, and of slots outside them, such as "the
route table of subnet-1".
"""

from collections.abc import Iterator, Mapping
from typing import Any

from salt_ext.core.arguments import Arguments
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Changes, Plan, merged, plain
from salt_ext.core.resource import digest
from salt_ext.core.run import Claim, History, Run

_CHANGED_AS = {"exact_count": "count"}


def claim_of(run: Run, place: str, wanted: Arguments, plan: Plan, ids: list[str]) -> Claim | None:
    """Return what the running state wants of its resources ``ids``, which are in ``place``."""
    if not run.state:
        return None
    return {
        "state": run.state.key,
        "label": run.state.label,
        "ids": [f"{place} {each}" for each in ids],
        "wanted": wanted,
        "slots": {slot: plain(value) for slot, value in plan.claims.items() if value is not None},
        "pending": list(merged(step.changes for step in plan.steps)) if run.test else [],
    }


def portable(claim: Claim) -> Claim:
    """Return a claim as plain data, for the return of a state that ran in its own process."""
    return {**claim, "wanted": _values(claim["wanted"])}


def check(run: Run, what: str, claim: Claim, plan: Plan) -> None:
    """Fail if the plan would change what an earlier state has declared otherwise."""
    check_against(run.history, what, claim, merged(step.changes for step in plan.steps))


def check_against(history: History, what: str, claim: Claim, changes: Changes) -> None:
    """Fail if ``changes`` conflict with an earlier state. The runner asks after a parallel one."""
    own = claim["state"]
    for slot, value in claim["slots"].items():
        earlier = history.slots.get(slot)
        if earlier and earlier["state"] != own and earlier["slots"][slot] != value:
            raise _conflict(earlier, slot)
    rivals = {id(it): it for key in claim["ids"] for it in history.claims.get(key, ())}
    for earlier in (each for each in rivals.values() if each["state"] != own):
        for name in _disputed(earlier, _values(claim["wanted"]), changes):
            raise _conflict(earlier, f"`{name}` of {what}")


def _disputed(earlier: Claim, later: Mapping[str, Any], changes: Changes) -> Iterator[str]:
    """Yield each argument that one of two states changes, and for which they differ."""
    first = _values(earlier["wanted"])
    for name, value in first.items():
        key = _CHANGED_AS.get(name, name)
        # Two spellings of one value change nothing, so only a change is a dispute.
        if key not in changes and key not in earlier["pending"]:
            continue
        other, old = later.get(name), changes.get(key, {}).get("old")
        if isinstance(value, dict):
            undone = {*(other or ()), *(old if isinstance(old, dict) else ())}
            purged = (
                first.get(f"purge_{name}") == digest(True) and (other or {}).keys() - value.keys()
            )
            if purged or any(value[it] != (other or {}).get(it) for it in undone & value.keys()):
                yield name
        elif isinstance(value, list):
            # An empty list is a first step, and lists that both add to what is there agree.
            adding = first.get("purge") == later.get("purge") == digest(False)
            within = first.get("purge") == digest(False) and set(value) <= set(other or ())
            if value and other is not None and other != value and not adding and not within:
                yield name
        elif other not in (None, value):
            yield name


def _values(wanted: Arguments | Mapping[str, Any]) -> Mapping[str, Any]:
    """Return digests of what is managed, by argument and by item. Secrets are left out."""
    if isinstance(wanted, Mapping):
        return wanted
    values: dict[str, Any] = {}
    for name, field in type(wanted).model_fields.items():
        value = plain(getattr(wanted, name))
        if value is None or not field.repr or name == "name":
            continue
        if isinstance(value, dict):
            values[name] = {key: digest(item) for key, item in value.items()}
        else:
            values[name] = sorted(map(digest, value)) if isinstance(value, list) else digest(value)
    return values


def _conflict(earlier: Claim, subject: str) -> InputError:
    return InputError(
        f"The state {earlier['label']} wants something else for {subject}, so the "
        "two would undo each other on every run. Make them agree, or leave it to one of them."
    )
