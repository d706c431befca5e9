"""
Finds the resource of a create that was cut short, from its intent in the ledger.

A resource with tags carries the intent's token. One without is known by Cloud Control's log of the
last seven days' requests, which must show that it was created at the time of the intent.
"""

import functools
from collections.abc import Iterable
from dataclasses import replace

from salt_ext.aws.client import Account, Reply
from salt_ext.aws.control import requests
from salt_ext.aws.control.declared import Declared, id_of
from salt_ext.aws.control.ledger import Entry, Pointer
from salt_ext.aws.control.observed import Observed
from salt_ext.core import clock

_CLOCK_SKEW = 300.0


class Intents:
    """Some of the intents of one type. The log is read only if there are any."""

    def __init__(self, aws: Account, declared: Declared, pointers: Iterable[Pointer]) -> None:
        self._aws, self._declared, self._schema = aws, declared, declared.schema
        self.open = [each for each in pointers if each.intent]

    def candidates(self, intent: Pointer) -> list[str]:
        """Return the ids of the resources that were created at about the time of the intent."""
        events = self._events(intent)
        return [id_of(self._schema.type, it["Identifier"]) for it in events if it.get("Identifier")]

    def is_running(self, intent: Pointer) -> bool:
        """Return whether its create may have yet to end, or its resource yet to show."""
        horizon = clock.now() - self._aws.window
        return any(
            it.get("OperationStatus") in ("PENDING", "IN_PROGRESS")
            or it["EventTime"].timestamp() > horizon
            for it in self._events(intent)
        )

    def applied_to(self, observed: Observed) -> Observed:
        """Return a read that has no entry with that of the intent which made it, if one did."""
        fitting = [each for each in self.open if self._made(each, observed)]
        if not fitting or not (entry := max(fitting, key=lambda it: it.at).intent):
            return observed
        return replace(observed, entry=replace(entry, id=observed.id), is_saved=False)

    def _made(self, intent: Pointer, observed: Observed) -> bool:
        if self._schema.tag_property:
            return observed.tag_marks.get("token") == intent.token
        scope = intent.intent.scope if intent.intent else {}
        traits = {name: it for name, it in scope.items() if name in observed.held} | intent.traits
        return observed.id in self.candidates(intent) and self._declared.may_be(
            traits, observed.held
        )

    def _events(self, intent: Pointer) -> list[Reply]:
        earliest = intent.at - _CLOCK_SKEW
        latest = intent.at + _CLOCK_SKEW + requests.longest(self._schema, "create")
        return [it for it in self._log if earliest <= it["EventTime"].timestamp() <= latest]

    @functools.cached_property
    def _log(self) -> list[Reply]:
        events = requests.logged(self._aws, self._schema, "CREATE")
        return [
            it for it in events if it.get("ErrorCode") in (None, *requests.MAY_LEAVE_A_RESOURCE)
        ]


def was_deleted(aws: Account, observed: Observed, entry: Entry) -> bool:
    """Return whether a killed run has deleted the resource of this entry, and not the entry."""
    return bool(entry.deleted_at) and any(
        it.get("Identifier") == observed.identifier
        and it.get("OperationStatus") == "SUCCESS"
        and it["EventTime"].timestamp() > (entry.deleted_at or 0) - _CLOCK_SKEW
        for it in requests.logged(aws, observed.schema, "DELETE")
    )
