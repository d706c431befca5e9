"""Turns differences into the changes that a plan shows, with every secret hidden."""

from collections.abc import Iterable, Iterator

from salt_ext.aws.control.observed import Observed
from salt_ext.aws.control.values.compare import Difference, Sort, item_key
from salt_ext.core.plan import HIDDEN, Changes, change, merged

UNREADABLE = "(cannot be read)"
_SPELLINGS = {
    Sort.ORDER: "keeps an order of its own in",
    Sort.EXTRA: "adds entries of its own to",
    Sort.MISSING: "shows nothing for the empty",
}


def shown(observed: Observed, differences: Iterable[Difference]) -> Changes:
    return merged(_change(observed, each) for each in differences)


def spelling_notes(observed: Observed, accepted: list[Difference]) -> Iterator[str]:
    """Yield sentences that give both spellings of each value which now counts as declared."""
    for each in accepted:
        if each.sort in (Sort.VALUE, Sort.RENAMED):
            ((path, it),) = _change(observed, each).items()
            yield f"AWS shows `{path}`, sent as {it['new']!r:.200}, as {it['old']!r:.200}."
    for sort, verb in _SPELLINGS.items():
        if paths := dict.fromkeys(f"`{each.place}`" for each in accepted if each.sort is sort):
            yield f"AWS {verb} {', '.join(paths)}."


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
