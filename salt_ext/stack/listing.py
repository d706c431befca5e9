"""Resources of any kind as a table, with the columns that tell them apart and fit a terminal."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from salt_ext.core.resource import Resource, mark_of
from salt_ext.stack.text import table

_FIRST = ("name", "id", "state", "stack")
"""These are shown however narrow the terminal is."""
_TELLING = (
    *("type", "bucket", "instance_type", "instance_class", "engine", "runtime", "cidr_block"),
    *("private_ip", "public_ip", "zone", "vpc_id"),
)
_NEVER = ("arn", "incarnation", "token", "token_is_own", "can_be_marked")
_USUAL_WIDTH = 120


def render(returns: Any, otherwise: Callable[[Any], str]) -> str:
    """Return the text for the returns by minion. ``otherwise`` shows one that is no listing."""
    if not isinstance(returns, Mapping):
        return otherwise(returns)
    lines: list[str] = []
    for minion, found in returns.items():
        if isinstance(found, list) and all(isinstance(it, dict) and "id" in it for it in found):
            lines += [f"{minion}:", *(f"    {line}" for line in _lines(found))]
        else:
            lines.append(otherwise({minion: found}))
    return "\n".join(lines)


def _lines(found: list[Resource]) -> Iterator[str]:
    rows = [_cells(each) for each in found]
    keys = dict.fromkeys((*_FIRST, *_TELLING, *(key for row in rows for key in row)))
    room, columns = shutil.get_terminal_size((_USUAL_WIDTH, 0)).columns - 4, []
    for key in (key for key in keys if any(row.get(key) for row in rows)):
        width = max(len(key), *(len(row.get(key, "")) for row in rows))
        if key in _FIRST or width <= room:
            columns.append(key)
            room -= width + 2
    yield from table([{key: row.get(key) for key in columns} for row in rows], columns)
    yield f"{len(found)} found. --out=json shows every field." if found else "None found."


def _cells(found: Resource) -> dict[str, str]:
    """Return the scalar values as text. An id that is also the name is left out."""
    values = {**found, "stack": mark_of(found, "stack")}
    if found["id"] == found.get("name"):
        del values["id"]
    return {
        key: str(value)
        for key, value in values.items()
        if isinstance(value, str | int | float) and key not in _NEVER
    }
