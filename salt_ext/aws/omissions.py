"""Explains a reply that lacks a field. In AWS's models nearly every field is optional."""

from collections.abc import Iterator, Sequence
from typing import Any

from jmespath.exceptions import JMESPathTypeError

from salt_ext.core.errors import Incomplete


def explained(error: Exception, operations: Sequence[Any]) -> Incomplete | None:
    """Return our error if a reply to one of ``operations`` caused ``error`` by a missing field."""
    if isinstance(error, JMESPathTypeError) and error.current_value is None and operations:
        return Incomplete(f"AWS's reply to {operations[-1].name}", "a field that it should have")
    for each in reversed(operations) if isinstance(error, KeyError) else ():
        if error.args and error.args[0] in _fields(each.output_shape, set()):
            return Incomplete(f"AWS's reply to {each.name}", f"`{error.args[0]}`")
    return None


def _fields(shape: Any, seen: set[str]) -> Iterator[str]:
    if shape is None or shape.name in seen:
        return
    seen.add(shape.name)
    if shape.type_name == "structure":
        for name, member in shape.members.items():
            yield name
            yield from _fields(member, seen)
    elif shape.type_name == "list":
        yield from _fields(shape.member, seen)
    elif shape.type_name == "map":
        yield from shape.key.enum
        yield from _fields(shape.value, seen)
