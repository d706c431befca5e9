"""Turns the results of a run into the plain data that ``infra`` returns."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from salt_ext.core import interrupt
from salt_ext.core.deferred import substituted
from salt_ext.core.plan import is_planned, merged
from salt_ext.core.resource import Resource
from salt_ext.core.values import UNKNOWN
from salt_ext.salt_io.compat import Result
from salt_ext.stack.graph import Node

Report = dict[str, Any]

FAILED, DRIFTED = 1, 2
ACTIONS = {"create": "created", "update": "updated", "replace": "replaced", "delete": "deleted"}
_DETAILS = ("warnings", "removed", "loses", "left", "leftovers", "forced_by", "blockers")
"""Keys of a state's return that its entry has too, if they hold anything."""
_PLANNED_ID = re.compile(r"planned:[0-9a-f]{24}(:\w+)?")


def members_in(result: Result) -> list[Resource]:
    """Return the machines of a fleet or of a group."""
    own = result.get("resource") or {}
    lists = (result.get("instances"), result.get("servers"), own.get("instances"))
    return [it for part in lists for it in part or () if isinstance(it, dict) and "id" in it]


def resources_in(result: Result) -> Iterator[Resource]:
    """Yield every resource that a cloud state has found."""
    yield from filter(None, [result.get("resource")])
    yield from members_in(result)


def outcome(result: Result) -> str:
    """Return the state's action, or else ``unchanged``, ``failed`` or ``skipped``."""
    if result["result"] is False:
        return "failed" if result.get("__state_ran__", True) else "skipped"
    if result.get("changes") or result["result"] is None:
        return result.get("action") or "update"
    return "unchanged"


def entries(nodes: Sequence[Node], results: Mapping[Node, Result]) -> list[Report]:
    """Return an entry for each state that the author wrote. A first pass joins its state's."""
    firsts = {node.first_pass_of: results[node] for node in nodes if node.first_pass_of}
    made = (it for each in results.values() for _, it in each.get("planned", {}).get("made", ()))
    names = {each["id"]: each["name"] for each in made if is_planned(each["id"])}
    found = [
        entry(
            node, _joined_passes(firsts[node], results[node]) if node in firsts else results[node]
        )
        for node in nodes
        if not node.first_pass_of
    ]
    return [_readable(each, names) if each["kind"] else each for each in found]


def _readable(value: Any, names: Mapping[str, str]) -> Any:
    """Return a value with names in place of planned ids, which mean nothing to a reader."""
    if isinstance(value, Mapping):
        return {_readable(key, names): _readable(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_readable(item, names) for item in value]
    if not isinstance(value, str):
        return value
    text = re.sub(rf" \({_PLANNED_ID.pattern}\)", "", value) if "planned:" in value else value
    text = _PLANNED_ID.sub(lambda match: names.get(match[0]) or UNKNOWN, text)
    return substituted(text, lambda reference: f"({reference})")


def entry(node: Node, result: Result) -> Report:
    low, declared, comment = node.low, node.declared, result.get("comment") or ""
    resource_id = (result.get("resource") or {}).get("id") if declared else None
    return {
        "id": low["__id__"],
        "function": f"{low['state']}.{low['fun']}",
        "kind": declared and declared.kind,
        "name": declared.name if declared else low["name"],
        "resource_id": None if is_planned(resource_id) else resource_id,
        "outcome": outcome(result),
        "changes": result.get("changes") or {},
        "comment": "\n".join(map(str, comment)) if isinstance(comment, list) else comment,
        **{key: result[key] for key in _DETAILS if result.get(key)},
        **({"orphan": True} if node.orphan else {}),
        **({"held_back": True} if declared and result.get("skip_watch") else {}),
    }


def _joined_passes(first: Result, second: Result) -> Result:
    """Return one result for a state that ran in two passes."""
    if first["result"] is False or (first["changes"] and outcome(second) == "unchanged"):
        return first
    if not first["changes"]:
        return second
    later = second["changes"]
    if first.get("action") == "create":
        later = {field: {**part, "old": None} for field, part in later.items()}
    whole = {**second, "changes": merged([first["changes"], later]), "action": first.get("action")}
    return whole if second["result"] is False else {**whole, "comment": first["comment"]}


def of_states(states: list[Report], test: bool, left: int | None = None) -> Report:
    """Return a report with totals and a summary. ``left`` counts what a destroy has to leave."""
    counts = Counter(each["outcome"] for each in states)
    totals = {key: counts[key] for key in (*ACTIONS, "unchanged", "failed", "skipped")}
    totals |= {} if left is None else {"left": left}
    words = {key: f"to {key}" if test else done for key, done in ACTIONS.items()}
    parts = [f"{count} {words.get(key, key)}" for key, count in totals.items() if count]
    summary = f"{', '.join(parts)}." if parts else "No states."
    code = FAILED if counts["failed"] or counts["skipped"] or left else 0
    if code and interrupt.requested():
        summary = f"Interrupted: {summary} Run it again to do the rest."
    return finished(code, summary=summary, test=test, totals=totals, states=states)


def failed_place(failure: Report) -> str:
    """Return a line that names a place which did not answer, and its error."""
    place = " ".join(failure[key] for key in ("provider", "profile", "region") if failure[key])
    return f"{place}: {failure['error']}"


def finished(code: int, **content: Any) -> Report:
    """Return a report with its exit code. Salt exits with ``retcode``."""
    return {"result": code == 0, **content, "retcode": code, "outputter": "infra"}
