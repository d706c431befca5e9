"""For the kinds with a setting that makes the data they hold expire, such as a retention period."""

from typing import Any

from salt_ext.core.operation import Loses
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource

_EMPTY = "empty"


def is_shorter(new: int | None, held: int | None) -> bool:
    """Return whether a period is given, and is shorter than the one held. 0 or None is for ever."""
    return bool(new and (not held or new < held))


def unless_empty(loses: Loses) -> Loses:
    """Return ``loses`` for a setting that costs nothing where :func:`checked` found no data."""
    return lambda found, arguments: None if found.get(_EMPTY) else loses(found, arguments)


def checked(kind: Any, reader: Reader, wanted: Any, found: Resource, *losses: Loses) -> Resource:
    """
    Return ``found`` with whether it is empty, if one of ``losses`` would otherwise need consent.

    A run that was killed between a create and its settings is thus finished by the next.
    """
    if not any(loses(found, dict(wanted)) for loses in losses):
        return found
    return found | {_EMPTY: not kind.data_lost(reader, found)}
