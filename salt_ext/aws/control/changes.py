"""Turns differences into the changes that a plan shows, with every secret hidden."""

from collections.abc import Iterable

from salt_ext.aws.control.observed import Observed
from salt_ext.aws.control.values.compare import Difference, Sort, item_key
from salt_ext.core.plan import HIDDEN, Changes, change, merged

UNREADABLE = "(cannot be read)"


def shown(observed: Observed, differences: Iterable[Difference]) -> Changes:
    return merged(_change(observed, each) for each in differences)


def _change(observed: Observed, difference: Difference) -> Changes:
    place = difference.place.also_hiding(observed.top())
    old, new = place.masked(difference.found), place.masked(difference.wanted)
    if difference.sort is Sort.ORDER:
        old, new = (
            [it[key] if (key := item_key(it)) else it for it in items] for items in (old, new)
        )
    if difference.sort is Sort.WRITE_ONLY and old is None:
        old = HIDDEN if new == HIDDEN else UNREADABLE
    # Two hidden values look alike, and would pass for no change.
    return change(str(place), old, f"{HIDDEN}, new" if old == new else new)
