"""Builds the JSON Patch of an update."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from salt_ext.aws.control.schema import Json
from salt_ext.aws.control.values.compare import Comparer, Difference, item_key
from salt_ext.aws.control.values.place import Place

Steps = tuple[str | int, ...]


def updated(
    comparer: Comparer, top: Place, wanted: Json, found: Json, differences: Iterable[Difference]
) -> Json:
    """
    Return the properties that an update asks for.

    Only the places that differ are changed. Write-only values are lost unless every update sends
    them again, so those are put in as well.
    """
    places = [*(it.place for it in differences), *(it for it, _ in top.write_only(wanted))]
    touched = {it.steps[:end] for it in places for end in range(len(it.steps) + 1)}
    return dict(_merged(comparer, touched, top, wanted, found))


def between(before: Json, after: Json) -> str:
    import jsonpatch

    return str(jsonpatch.make_patch(_whole_lists(before), _whole_lists(after)).to_string())


def _merged(
    comparer: Comparer, touched: Collection[Steps], place: Place, wanted: Any, found: Any
) -> Any:
    if place.steps not in touched:
        return found
    if isinstance(wanted, list) and isinstance(found, list):
        pairs = comparer.pairs(place, wanted, found)
        return [
            _merged(comparer, touched, place.item(index), each, found[pairs[index]])
            if index in pairs
            and _is_same_item(comparer, place.item(index), each, found[pairs[index]])
            else each
            for index, each in enumerate(wanted)
        ]
    if not (isinstance(wanted, Mapping) and place.node.properties):
        return wanted
    children = {key: place.child(key, wanted) for key in wanted}
    if not isinstance(found, Mapping):
        fixed = {key for key, it in children.items() if it.node.create_only and it.node.write_only}
        return {key: each for key, each in wanted.items() if key not in fixed}
    after = {key: it for key, it in found.items() if key not in place.node.rivals(wanted, found)}
    for key, child in children.items():
        if child.steps in touched and not child.node.create_only:
            after[key] = _merged(comparer, touched, child, wanted[key], found.get(key))
    return after


def _is_same_item(comparer: Comparer, place: Place, wanted: Any, found: Any) -> bool:
    """Only then does the item keep its unmanaged properties."""
    return bool(item_key(wanted)) or comparer.agrees(place, wanted, found)


def _whole_lists(value: Any) -> Any:
    """An index into a set need not mean the same item to AWS, and a tuple is patched whole."""
    if isinstance(value, Mapping):
        return {key: _whole_lists(each) for key, each in value.items()}
    return tuple(value) if isinstance(value, list) else value
