"""A report as text for a terminal."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from salt_ext.stack.report import Report, failed_place

_RED, _GREEN, _YELLOW = 31, 32, 33
_MARKS = {
    "create": ("+", _GREEN),
    "update": ("~", _YELLOW),
    "replace": ("-/+", _YELLOW),
    "delete": ("-", _RED),
    "failed": ("!", _RED),
    "skipped": ("?", _RED),
}
_COLUMNS = (
    *("provider", "profile", "region", "name", "state"),
    *("type", "private_ip", "public_ip", "id"),
)
Line = tuple[str, int]


def render(report: Any, color: bool) -> str:
    if not isinstance(report, Mapping) or "retcode" not in report:
        return _value(report)
    if "sls" in report:
        return str(report["sls"]).rstrip("\n")
    lines = [(_printable(text), shade) for text, shade in _lines(dict(report))]
    return "\n".join(f"\033[{s}m{text}\033[0m" if color and s else text for text, s in lines)


def _lines(report: Report) -> Iterator[Line]:
    for state in report.get("states", ()):
        if state["outcome"] in _MARKS:
            yield from _state(state)
    for label in report.get("left_alone", ()):
        yield f"  left alone: {label}", 0
    yield from ((line, 0) for line in _table(report.get("machines", [])))
    yield from ((f"! {failed_place(each)}", _RED) for each in report.get("errors", ()))
    yield from ((note, _YELLOW) for note in report.get("notes", ()))
    yield from ((line, _RED) for line in report.get("error", "").splitlines())
    if "summary" in report:
        yield report["summary"], 0


def _table(machines: list[Report]) -> Iterator[str]:
    keys = [key for key in _COLUMNS if any(each[key] for each in machines)]
    rows = [[_printable(each[key] or "-") for key in keys] for each in machines]
    rows[:0] = [[key.upper() for key in keys]] if rows else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _state(state: Report) -> Iterator[Line]:
    mark, shade = _MARKS[state["outcome"]]
    title = f"{state['kind']} {state['name']}" if state["kind"] else state["function"]
    named = state["kind"] and state["name"]
    asides = [each for each in (state["id"], state["resource_id"]) if each not in (None, named)]
    yield f"{mark} {title}" + (f" ({', '.join(map(str, asides))})" if asides else ""), shade
    changes = state["changes"] if isinstance(state["changes"], Mapping) else {}
    for field, part in changes.items():
        if not (state["kind"] and field in ("name", "id")):
            yield from ((f"    {line}", 0) for line in _change(field, part))
    if state["outcome"] in ("failed", "skipped") or not changes:
        yield from ((f"    {line}", shade) for line in state["comment"].splitlines())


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
    """A tag may hold a line break, or an escape sequence for the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
