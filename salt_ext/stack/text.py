"""Renders a report as text for a terminal."""

import itertools
import json
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from salt_ext.core import registry
from salt_ext.core.leftovers import retire_option
from salt_ext.core.resource import as_list, label
from salt_ext.stack.report import Report, failed_place

_RED, _GREEN, _YELLOW = 31, 32, 33
_SYMBOLS = {
    "create": ("+", _GREEN),
    "update": ("~", _YELLOW),
    "replace": ("-/+", _YELLOW),
    "delete": ("-", _RED),
    "failed": ("!", _RED),
    "skipped": ("?", _RED),
}
_KEY_SYMBOLS = {"accepted": _SYMBOLS["create"], "removed": _SYMBOLS["delete"]}
_COLUMNS = (
    *("provider", "profile", "region", "name", "stack", "state"),
    *("type", "private_ip", "public_ip", "id"),
)
_STACK_COLUMNS = ("name", "provider", "profile", "region", "resources", "saltenvs", "sls")
_POLICIES = {
    "policy": ("For apply and destroy", "read_only=False"),
    "read_only_policy": ("For plan and drift", "read_only=True"),
}
Line = tuple[str, int]


def render(report: Any, color: bool) -> str:
    """Return the text of a report, or of the reports of minions by their ids."""
    if not isinstance(report, Mapping):
        return _value(report)
    if "retcode" not in report:
        parts = ((name, textwrap.indent(render(it, color), "  ")) for name, it in report.items())
        return "\n".join(f"{_printable(str(name))}:\n{text}" for name, text in parts)
    if "sls" in report:
        return str(report["sls"]).rstrip("\n")
    if "policy" in report and "read_only_policy" not in report:
        return json.dumps(report["policy"], indent=2)
    lines = [(_printable(text), shade) for text, shade in _lines(dict(report))]
    return "\n".join(f"\033[{s}m{text}\033[0m" if color and s else text for text, s in lines)


def _lines(report: Report) -> Iterator[Line]:
    yield from _states(report.get("states", []), report.get("left", []))
    yield from ((f"  left alone: {each}", 0) for each in report.get("left_alone", ()))
    yield from _census(report)
    for key, values in report.get("outputs", {}).items():
        yield f"{key}:", 0
        yield from ((f"    {field}: {_value(value)}", 0) for field, value in values.items())
    yield from _policies(report)
    for each in (each for each in report.get("minions", ()) if each["outcome"] != "unchanged"):
        symbol, shade = _KEY_SYMBOLS.get(each["outcome"], ("!", _RED))
        yield f"{symbol} minion {label(each)} {each['comment']}".rstrip(), shade
    yield from ((line, 0) for line in table(report.get("machines", []), _COLUMNS))
    yield from ((line, 0) for line in table(report.get("stacks", []), _STACK_COLUMNS))
    yield from _findings(report.get("faults", ()), "!", _RED)
    yield from _findings(report.get("warnings", ()), "warning:", _YELLOW)
    yield from ((f"! {failed_place(each)}", _RED) for each in report.get("errors", ()))
    yield from ((note, _YELLOW) for note in report.get("notes", ()))
    yield from ((line, _RED) for line in report.get("error", "").splitlines())
    if "summary" in report:
        yield report["summary"], 0


def _policies(report: Report) -> Iterator[Line]:
    for key, (purpose, option) in _POLICIES.items():
        held = report.get(key, [])
        parts = held if isinstance(held, list) else [held]
        for number, policy in enumerate(parts, 1):
            which = f", {number} of {len(parts)}" if parts[1:] else ""
            part = f" part={number}" if parts[1:] else ""
            yield f"{purpose}{which} ({option}{part} prints it alone):", _GREEN
            yield from ((line, 0) for line in json.dumps(policy, indent=2).splitlines())


def _census(report: Report) -> Iterator[Line]:
    """Yield a line for each resource of the stack that the run has no state for, or leaves."""
    left = report.get("left", ())
    told = {each["id"] for each in left}
    is_pruning = any(each.get("orphan") for each in report.get("states", ()))
    for each in report.get("orphans", ()):
        if user := each["needed_by"]:
            yield f"  held back: {_with_origin(each)}: {user} still needs it.", _YELLOW
        elif not is_pruning and each["id"] not in told:
            yield f"  orphan: {_with_origin(each)}", _YELLOW
    for each in report.get("leftovers", ()):
        held = f"`{each['argument']}` still holds {_value(each['holds'])}"
        if sls := each.get("needs_retire"):
            held += (
                f", from {sls}, which is not here. To clear it, prune with {retire_option([sls])}."
            )
        yield f"  leftover: {_resource(each)}: {held}", _YELLOW
    for each in report.get("held_back", ()):
        yield f"  held back: {_with_origin(each)}: {each['reason']}", _YELLOW
    missing = report.get("missing_files", ())
    yield from ((f"  file not here: {_with_origin(each)}", 0) for each in missing)
    if names := sorted({name for each in missing for name in each["retire"]}):
        retire = retire_option(names)
        way_on = f"prune with {retire} confirm=True"
        yield f"  Another repository may declare those. If none does, {way_on}.", 0
    yield from ((f"! left: {_resource(each)}: {each['reason']}", _RED) for each in left)


def _with_origin(owned: Report) -> str:
    return f"{_resource(owned)}, from {', '.join(owned['sls'])}{', protected' * owned['protected']}"


def _findings(findings: Sequence[Report], symbol: str, shade: int) -> Iterator[Line]:
    """Yield what ``infra.validate`` has found, under the file and the state that it is in."""
    for where, group in itertools.groupby(findings, itemgetter("sls", "id", "function")):
        sls, state_id, function = where
        title = f"{sls}: {state_id} ({function})" if function else sls or "The run"
        yield f"{symbol} {title}", shade
        yield from ((f"    {line}", 0) for each in group for line in each["message"].splitlines())


def table(items: list[Report], columns: Sequence[str]) -> Iterator[str]:
    """Yield a heading and a row for each item. A column that is empty throughout is left out."""
    keys = [key for key in columns if any(each[key] for each in items)]
    rows = [
        [_printable(",".join(map(str, as_list(it[key] or "-")))) for key in keys] for it in items
    ]
    rows[:0] = [[key.upper() for key in keys]] if rows else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _states(states: list[Report], left: list[Report]) -> Iterator[Line]:
    """Yield the lines of each state that changes, fails or warns. ``left`` has lines of its own."""
    reasons = tuple(each["reason"] for each in left)
    states = [
        each | {"warnings": [it for it in each.get("warnings", ()) if not it.endswith(reasons)]}
        for each in states
    ]
    names = {it["resource_id"]: it["name"] for it in states if it["resource_id"]}
    going = {each["id"] for state in states for each in state.get("removed", ())}
    shown = [each for each in states if each["outcome"] in _SYMBOLS or each.get("warnings")]
    for state, following in zip(shown, [*shown[1:], None], strict=False):
        symbol, shade = _SYMBOLS.get(state["outcome"], (" ", 0))
        if state["outcome"] == "delete" and _survives(state):
            symbol, shade = _SYMBOLS["update"]
        yield f"{symbol} {_title(state)}", shade
        yield from ((f"    {line}", 0) for line in _changes(state, _Names(names, going)))
        yield from ((f"    {line}", _RED) for line in _removals(state))
        yield from ((f"    {line}", _RED) for line in _losses(state))
        yield from ((f"    warning: {each}", _YELLOW) for each in state.get("warnings", ()))
        # States that are skipped for one reason are one list, with that reason at its end.
        if state["outcome"] == "skipped" and following and following["comment"] == state["comment"]:
            continue
        if state["outcome"] in ("failed", "skipped") or (shade and not state["changes"]):
            yield from ((f"    {line}", shade) for line in state["comment"].splitlines())


def _title(state: Report) -> str:
    title = f"{state['kind']} {state['name']}" if state["kind"] else state["function"]
    named = state["kind"] and state["name"]
    own_id = "orphan" if state.get("orphan") else state["id"]
    resource_id = None if _survives(state) else state["resource_id"]
    asides = [each for each in (own_id, resource_id) if each not in (None, named)]
    return title + (f" ({', '.join(map(str, asides))})" if asides else "")


def _survives(state: Report) -> bool:
    """Return whether the state's resource stays, as in a fleet that loses only some machines."""
    removed = [each["id"] for each in state.get("removed", ())]
    succeeds = "id" in state["changes"]
    return bool(removed) and state["resource_id"] not in (None, *removed) and not succeeds


def _resource(each: Report) -> str:
    """Return a resource's kind and label. A part has no module, so it goes by its noun."""
    kind = registry.noun_of(each["kind"]) if "." in each["kind"] else each["kind"]
    return f"{kind} {label(each)}"


def _removals(state: Report) -> Iterator[str]:
    """Yield a line for each removed resource that the state's title does not already name."""
    removed = state.get("removed", ())
    for each in removed:
        plain = state["outcome"] == "delete" and each["id"] == state["resource_id"]
        if each["ours"] is False:
            yield f"- {_resource(each)}, which salt-ext did not create"
        elif not plain or sum(it["kind"] == each["kind"] for it in removed) > 1:
            yield f"- {_resource(each)}"


def _losses(state: Report) -> Iterator[str]:
    for each in state.get("loses", ()):
        is_own = each["id"] == state["resource_id"]
        yield f"loses {each['data']}" if is_own else f"{_resource(each)} loses {each['data']}"


@dataclass(frozen=True)
class _Names:
    """Puts names in place of ids, since the cloud shows ids where a state gives names."""

    by_id: Mapping[str, str]
    going: Collection[str]

    def of(self, value: Any, with_id: bool = False) -> Any:
        if isinstance(value, Mapping):
            return {key: self.of(item, with_id) for key, item in value.items()}
        if isinstance(value, list):
            return [self.of(item, with_id) for item in value]
        if not isinstance(value, str) or self.by_id.get(value, value) == value:
            return value
        name = self.by_id[value]
        return f"{name} ({value})" if with_id or value in self.going else name


def _changes(state: Report, names: _Names) -> Iterator[str]:
    changes = state["changes"] if isinstance(state["changes"], Mapping) else {}
    removed = [each["id"] for each in state.get("removed", ())]
    for field, part in changes.items():
        if not state["kind"]:
            yield from _change(field, part)
            continue
        old, new = part.get("old"), part.get("new")
        renamed = field == "name" and None not in (old, new)
        told = (
            (ids := as_list(old or new or []))
            and not (old and new)
            and all(it in removed for it in ids)
        )
        if (field in ("name", "id") and not renamed) or told:
            continue
        named = {key: names.of(value) for key, value in part.items()}
        # Show the ids too where old and new have the same name, as after a replace.
        same = named.get("old") == named.get("new")
        lines = list(
            _change(field, {k: names.of(v, True) for k, v in part.items()} if same else named)
        )
        forces = " (forces the replacement)" * (field in state.get("forced_by", ()))
        yield from (line + forces for line in lines)


def _change(field: str, part: Any) -> Iterator[str]:
    if not isinstance(part, Mapping) or part.keys() != {"old", "new"}:
        yield f"{field}: {_value(part)}"
        return
    old, new = part["old"], part["new"]
    if isinstance(new, list) and isinstance(old, list | None) and (old or new):
        yield from (f"{field}: - {_value(each)}" for each in old or () if each not in new)
        yield from (f"{field}: + {_value(each)}" for each in new if each not in (old or ()))
    elif isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            if old.get(key) != new.get(key):
                yield from _change(f"{field}.{key}", {"old": old.get(key), "new": new.get(key)})
    else:
        yield f"{field}: {'' if old is None else f'{_value(old)} -> '}{_value(new)}"


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str) and (not value or value != value.strip()):
        return json.dumps(value, ensure_ascii=False)
    return "(none)" if value is None else str(value)


def _printable(text: str) -> str:
    """Escape control characters: a tag may hold a line break or a terminal's escape sequence."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
