"""The results of a run, as the plain data that the runner returns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from salt_ext.core.plan import merged
from salt_ext.stack.engine import Result
from salt_ext.stack.graph import Node

Report = dict[str, Any]

FAILED, DRIFTED = 1, 2
ACTIONS = {"create": "created", "update": "updated", "replace": "replaced", "delete": "deleted"}


def outcome(result: Result) -> str:
    """An action, or ``unchanged``, ``failed`` or ``skipped``."""
    if result["result"] is False:
        return "failed" if result.get("__state_ran__", True) else "skipped"
    if result.get("changes") or result["result"] is None:
        return result.get("action") or "update"
    return "unchanged"


def entries(nodes: Sequence[Node], results: Mapping[Node, Result]) -> list[Report]:
    """One for each state that the author wrote."""
    firsts = {node.first_pass_of: results[node] for node in nodes if node.first_pass_of}
    return [
        entry(node, _both(firsts[node], results[node]) if node in firsts else results[node])
        for node in nodes
        if not node.first_pass_of
    ]


def entry(node: Node, result: Result) -> Report:
    low, declared, comment = node.low, node.declared, result.get("comment") or ""
    resource_id = (result.get("resource") or {}).get("id") if declared else None
    return {
        "id": low["__id__"],
        "function": f"{low['state']}.{low['fun']}",
        "kind": declared and declared.kind,
        "name": declared.name if declared else low["name"],
        "resource_id": resource_id,
        "outcome": outcome(result),
        "changes": result.get("changes") or {},
        "comment": "\n".join(map(str, comment)) if isinstance(comment, list) else comment,
    }


def _both(first: Result, second: Result) -> Result:
    if first["result"] is False or (first["changes"] and outcome(second) == "unchanged"):
        return first
    if not first["changes"]:
        return second
    later = second["changes"]
    if first.get("action") == "create":
        later = {field: {**part, "old": None} for field, part in later.items()}
    whole = {**second, "changes": merged([first["changes"], later]), "action": first.get("action")}
    return whole if second["result"] is False else {**whole, "comment": first["comment"]}


def of_states(states: list[Report], test: bool) -> Report:
    counts = Counter(each["outcome"] for each in states)
    totals = {key: counts[key] for key in (*ACTIONS, "unchanged", "failed", "skipped")}
    words = {key: f"to {key}" if test else done for key, done in ACTIONS.items()}
    parts = [f"{count} {words.get(key, key)}" for key, count in totals.items() if count]
    summary = f"{', '.join(parts)}." if parts else "No states."
    code = FAILED if counts["failed"] or counts["skipped"] else 0
    return finished(code, summary=summary, test=test, totals=totals, states=states)


def failed_place(failure: Report) -> str:
    place = " ".join(failure[key] for key in ("provider", "profile", "region") if failure[key])
    return f"{place}: {failure['error']}"


def finished(code: int, **content: Any) -> Report:
    """salt-run exits with ``retcode``."""
    return {"result": code == 0, **content, "retcode": code, "outputter": "infra"}
