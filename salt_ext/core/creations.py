"""What the journal knows of our own creates, beyond whether they were answered."""

import contextlib
from collections.abc import Iterator
from datetime import datetime

from salt_ext.core.connection import Connection
from salt_ext.core.errors import CloudError, Exists
from salt_ext.core.journal import Entry, Journal
from salt_ext.core.resource import Resource, digest

_LONGEST_CREATE = 900.0
"""Seconds after an intent by which its resource exists, with a margin for two clocks."""


def note_repeat(cloud: Connection, kind: str, token: str) -> None:
    """Write down that a create is about to be sent again, with nothing to prevent a duplicate."""
    journal = cloud.journal(f"{kind}.repeated")
    journal.mark_sent(journal.intend(token, token, 1, token=digest(token)))


def was_repeated(cloud: Connection, kind: str, token: str | None) -> bool:
    """Return whether we sent the create with this token more than once, within the last day."""
    return bool(token and cloud.journal(f"{kind}.repeated").resume(token, token))


@contextlib.contextmanager
def unmarked_create(cloud: Connection, kind: str, name: str) -> Iterator[None]:
    """
    Surround a create whose marks, or whose name, take a second call.

    If the run dies between the two calls, this intent tells the next run that the resource is ours.
    """
    journal, writes = _intents(cloud, kind), len(cloud.writes)
    intent = _open_intent(cloud, kind, name) or journal.intend(name, digest(cloud.stack), 1)
    journal.mark_sent(intent)
    try:
        yield
    except CloudError as error:
        if isinstance(error, Exists) or len(cloud.writes) == writes:
            journal.retire(intent)
        raise
    journal.retire(intent)


def is_unfinished(cloud: Connection, kind: str, name: str) -> bool:
    """Return whether a run of ours has begun such a create, and not come to its second call."""
    return _open_intent(cloud, kind, name) is not None


def awaits_marks(cloud: Connection, kind: str, name: str, found: Resource) -> bool:
    """Return whether a run of ours made this resource, and died before it could mark it."""
    if found.get("marks") or "copied_marks" in found:
        return False
    if not (intent := _open_intent(cloud, kind, name)):
        return False
    created = found.get("created")
    return not created or datetime.fromisoformat(created).timestamp() < intent.at + _LONGEST_CREATE


def settle(cloud: Connection, kind: str, name: str) -> None:
    """Drop the intent of a resource that has been marked or deleted, lest it fit a later one."""
    if intent := _open_intent(cloud, kind, name):
        _intents(cloud, kind).retire(intent)


def _intents(cloud: Connection, kind: str) -> Journal:
    # The suffix is hashed into a stored path, so it stays as it is.
    return cloud.journal(f"{kind}.claim")


def _open_intent(cloud: Connection, kind: str, name: str) -> Entry | None:
    return _intents(cloud, kind).resume(name, digest(cloud.stack))
