"""Writes states as the text of an SLS, so that text from the cloud stays plain text."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from salt_ext.core.resource import without_none
from salt_ext.core.survey import State
from salt_ext.salt_io.syntax import SLOT

_NOT_IDS = ("include", "exclude", "extend")


def write(states: Sequence[State], notes: Sequence[str]) -> tuple[str, list[str]]:
    """Return the text of the file, and all notes on what it leaves out."""
    notes, parts = list(notes), []
    taken = set(_NOT_IDS)
    for state in states:
        state_id = next(each for each in _ids(state) if each not in taken)
        taken.add(state_id)
        given = without_none(state.arguments)
        kept = _without_slots(given)
        if kept != given:
            notes.append(f"{state.resource_id}: text that starts with {SLOT} is left unmanaged.")
        parts.append(declaration(state_id, state.function, state.name, kept))
    head = comments(["Written by infra.export.", *notes])
    return f"#!yaml\n{head}\n" + ("\n".join(parts) or "{}\n"), notes


def declaration(state_id: str, function: str, name: str, given: Mapping[str, Any]) -> str:
    named = {} if state_id == name else {"name": name}
    arguments = [_Argument({key: value}) for key, value in {**named, **given}.items()]
    return _dump({state_id: _Argument({function: arguments})})


def comments(notes: Sequence[str]) -> str:
    # A note may hold a name, which must not end the comment or open a template tag.
    lines = [re.sub(r"[^\w .,:;'`/()-]", "?", note) for note in notes]
    return "".join(f"# {line}\n" for line in lines)


def _ids(state: State) -> Iterator[str]:
    """Yield the ids that a state may get, best first."""
    if re.fullmatch(r"[^\W\d_][\w.-]{0,100}", state.name):
        yield state.name
        yield f"{state.name}-{state.function.partition('.')[0].rpartition('_')[2]}"
    yield state.resource_id
    yield f"{state.function.partition('.')[0]}-{state.resource_id}"


def _is_slot(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_is_slot, value))
    return isinstance(value, str) and value.startswith(SLOT)


def _without_slots(value: Any) -> Any:
    """
    Return a value without the text that Salt would run as a slot.

    A list is managed as a whole, so a list that holds such text is left out whole.
    """
    if isinstance(value, Mapping):
        return {key: _without_slots(item) for key, item in value.items() if not _is_slot(item)}
    return [*map(_without_slots, value)] if isinstance(value, list) else value


class _Argument(dict[str, Any]):
    """A mapping that is written as a block, never in braces."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    plain = re.fullmatch(r"[\w./:@ -]+", text) and not text.isdigit()
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if plain else '"')


_Dumper.add_representer(str, _text)
_Dumper.add_representer(
    _Argument, lambda dumper, value: dumper.represent_mapping("tag:yaml.org,2002:map", value, False)
)


def _dump(value: Mapping[str, Any]) -> str:
    text: str = yaml.dump(
        value,
        Dumper=_Dumper,
        allow_unicode=True,
        default_flow_style=None,
        sort_keys=False,
        width=sys.maxsize,
    )
    # These occur only in double quotes. Escaped, they survive a move into a Jinja template too.
    return re.sub(r"\{(?=[{%#])", r"\\x7B", text)
