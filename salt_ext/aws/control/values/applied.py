"""
What was last sent to a resource, and what AWS made of it.

With this a state can see that a write-only value has changed, and can tell AWS's own spelling of a
value from an outside edit. It is kept in the resource's ledger entry, and holds no secret.
"""

import json
import secrets
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from salt_ext.aws.control.schema import Json
from salt_ext.aws.control.values import spelling
from salt_ext.aws.control.values.compare import Difference, Sort, item_key
from salt_ext.aws.control.values.place import Place, keys_in
from salt_ext.core.last_applied import seal
from salt_ext.core.resource import digest

_LONGEST_KEPT = 160
"""A write-only text that may be shown is kept as it is up to this length, else as a digest."""


@dataclass(frozen=True)
class Applied:
    salt: str = field(default_factory=lambda: secrets.token_hex(8))
    sent: list[str] = field(default_factory=list)
    """The top-level properties that a state has set."""
    write_only: dict[str, Json] = field(default_factory=dict)
    """By path, ``{"value": ...}`` or ``{"digest": ...}`` of what was last sent."""
    spellings: list[str] = field(default_factory=list)
    """A digest of each difference that a read showed right after a completed write."""
    refused: list[str] = field(default_factory=list)
    """The same for each difference that was no spelling, and that only a replace could mend."""
    since_create: bool = False
    """The record goes back to the create, so a write-only value that it lacks was never sent."""
    unread: str | None = None
    """A digest of the create's properties, until a read after that create has been recorded."""

    @classmethod
    def of_create(cls, top: Place, given: Json) -> "Applied":
        return cls(since_create=True, unread=digest(top.masked(given))).after_sending(top, given)

    def after_sending(self, top: Place, given: Json) -> "Applied":
        kept = {path: it for path, it in self.write_only.items() if keys_in(path)[0] not in given}
        sent = {str(place): self._noted(place, value) for place, value in top.write_only(given)}
        return replace(self, sent=sorted({*self.sent, *given}), write_only=kept | sent)

    def while_sending(self, changes: Iterable[Difference]) -> "Applied":
        """Return the record for the time in which AWS may have the old values or the new."""
        unsure = {str(each.place) for each in changes if each.sort is Sort.WRITE_ONLY}
        sure = {path: it for path, it in self.write_only.items() if path not in unsure}
        return replace(self, write_only=sure)

    def after_reading(
        self, top: Place, given: Json, before: Iterable[Difference], after: Iterable[Difference]
    ) -> "Applied":
        """
        Return the record once AWS has completed a write, and a read is past its lag.

        ``before`` and ``after`` are all the differences of the reads on either side of the write.
        """
        unmoved = set(map(self.fingerprint, before))
        # The spellings of properties that this write was not given still hold.
        spellings = {it for it in self.spellings if it.partition(" ")[0] not in given}
        refused = set(self.refused)
        for each in after:
            mark = self.fingerprint(each)
            if mark in self.spellings or self._is_spelling(each, moved=mark not in unmoved):
                spellings.add(mark)
            elif each.place.node.create_only and self.unread:
                refused.add(mark)
        read = replace(self, spellings=sorted(spellings), refused=sorted(refused), unread=None)
        return read.after_sending(top, given)

    def once_recovered(self, top: Place, given: Json, found: Iterable[Difference]) -> "Applied":
        """
        Return the record of a create that was cut short, given a read at some later time.

        Only what cannot be edited is sure to be as the create left it.
        """
        if self.unread != digest(top.masked(given)):
            return replace(self, unread=None)
        fixed = [each for each in found if each.place.node.create_only]
        return replace(self.after_reading(top, given, (), fixed), write_only=self.write_only)

    def unexplained(self, differences: Iterable[Difference]) -> Iterator[Difference]:
        """Yield those differences of a read after a create that cannot be spellings."""
        return (each for each in differences if not self._is_spelling(each, moved=True))

    def outstanding(
        self, top: Place, given: Json, differences: Iterable[Difference]
    ) -> Iterator[Difference]:
        """Yield the differences that are no known spelling, and the changed write-only values."""
        is_as_created = self.unread and self.unread == digest(top.masked(given))
        for each in differences:
            if each.place.node.create_only:
                is_new = each.place.steps[0] not in self.sent
                if is_new and each.sort is Sort.MISSING and spelling.is_empty(each.wanted):
                    continue
                if is_as_created and self._is_spelling(each, moved=True):
                    continue
            if not self.spellings or self.fingerprint(each) not in self.spellings:
                yield each
        for place, value in top.write_only(given):
            last = self.write_only.get(str(place))
            # Nothing is replaced for want of a record.
            is_unknown = last is None and place.node.create_only and not self.since_create
            if not is_unknown and not (last and self._is_noted(last, value)):
                yield Difference(Sort.WRITE_ONLY, place, (last or {}).get("value"), value)

    def write_only_value(self, path: str) -> Any:
        return self.write_only.get(path, {}).get("value")

    def fingerprint(self, difference: Difference) -> str:
        """Return the top-level property of a difference, and a digest that stands for the rest."""
        place, sort = difference.place, difference.sort
        values = [difference.wanted, difference.found]
        if sort is Sort.ORDER:
            # AWS keeps no order of this list, so any order is as good as the one that it showed.
            values = [place.masked(difference.wanted)]
        elif sort is Sort.EXTRA:
            # What AWS adds is unmanaged, so only its presence counts.
            items = difference.found if difference.wanted == [] else []
            values = [it[key] if (key := item_key(it)) else it for it in place.masked(items)]
        is_secret = sort is not Sort.ORDER and any(place.masked(it) != it for it in values)
        parts = [str(place), sort.name, values]
        return f"{place.steps[0]} {(self._slow(parts) if is_secret else digest(parts))[:10]}"

    def _is_spelling(self, difference: Difference, moved: bool) -> bool:
        """``moved`` is False if the write changed nothing here: AWS may have ignored the value."""
        sort, wanted, found = difference.sort, difference.wanted, difference.found
        if sort is Sort.VALUE:
            if moved:
                return spelling.may_be_respelt(difference.place.node, wanted, found)
            return spelling.resembles(wanted, found)
        if sort is Sort.EXTRA:
            return moved or difference.place.steps[0] not in self.sent
        if sort is Sort.MISSING:
            return spelling.is_empty(wanted)
        return sort in (Sort.ORDER, Sort.RENAMED)

    def _noted(self, place: Place, value: Any) -> Json:
        if place.masked(value) != value:
            return {"digest": self._slow(value)}
        is_short = len(json.dumps(value)) <= _LONGEST_KEPT
        return {"value": value} if is_short else {"digest": self._slow(value)}

    def _is_noted(self, noted: Mapping[str, Any], value: Any) -> bool:
        # The state may have come to hide the value, or to show it, since that was written.
        return noted["value"] == value if "value" in noted else noted["digest"] == self._slow(value)

    def _slow(self, value: Any) -> str:
        return seal(json.dumps(value, sort_keys=True), self.salt)
