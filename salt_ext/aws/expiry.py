"""For the kinds with a setting that makes the data they hold expire, such as a retention period."""

from typing import Any

from salt_ext.core.operation import Loses
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, mark_of

_EMPTY = "empty"


def is_shorter(new: int | None, held: int | None) -> bool:
    """Return whether a period is given, and is shorter than the one held. 0 or None is for ever."""
    return bool(new and (not held or new < held))


def unless_empty(loses: Loses) -> Loses:
    """Return ``loses`` for a setting that costs nothing where :func:`checked` found no data."""
    return lambda found, arguments: None if found.get(_EMPTY) else loses(found, arguments)


def older_than(what: str, days: int | str) -> str:
    """Return words such as "the backups that are older than 1 day"."""
    return f"the {what} that are older than {days} {'day' if int(days) == 1 else 'days'}"


def checked(kind: Any, reader: Reader, wanted: Any, found: Resource, **losses: Loses) -> Resource:
    """
    Return ``found`` with whether it is empty, if a change would otherwise need consent.

    A run that was killed between a create and its settings is thus finished by the next. Each of
    ``losses`` is named for its argument. ``protect`` guards a setting that is there, data or not.
    """
    costly = [name for name, loses in losses.items() if loses(found, dict(wanted))]
    is_protected = mark_of(found, "protect") if wanted.protect is None else wanted.protect
    if not costly or (is_protected and any(map(found.get, costly))):
        return found
    return found | {_EMPTY: not kind.data_lost(reader, found)}
