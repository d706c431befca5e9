"""Compares declared properties with a read, place by place. What is left out is unmanaged."""

import enum
import functools
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from salt_ext.aws.control import known
from salt_ext.aws.control.schema import Node
from salt_ext.aws.control.values import spelling
from salt_ext.aws.control.values.place import Place, parsed

_ITEM_KEYS = (
    "Id",
    "Name",
    "Key",
    "Sid",
    "OptionName",
    "ParameterName",
    "IndexName",
    "AttributeName",
    "DeviceName",
)


class Sort(enum.Enum):
    VALUE = "The read has another value."
    MISSING = "The read has nothing at this place."
    RENAMED = "The read has the value under another key."
    EXTRA = "The read has an item of a list, or a key of a map, that is not declared."
    ORDER = "The read has the items of a list in another order."
    UNWANTED = "The read has a property that must go, as when the state makes another choice."
    WRITE_ONLY = "The value cannot be read, and is not the one that was last sent."


@dataclass(frozen=True)
class Difference:
    sort: Sort
    place: Place
    found: Any
    wanted: Any


@dataclass(frozen=True)
class Comparer:
    is_local: spelling.IsLocal

    def agrees(self, place: Place, wanted: Any, found: Any) -> bool:
        return next(self.differences(place, wanted, found), None) is None

    def differences(self, place: Place, wanted: Any, found: Any) -> Iterator[Difference]:
        """Yield the innermost places at which ``found`` is not what is wanted."""
        node = place.node
        if node.write_only or (type(wanted) is type(found) is str and wanted == found):
            return
        wanted, found = parsed(wanted), parsed(found)
        if isinstance(wanted, Mapping) and node.properties and (wanted or found is not None):
            yield from self._of_object(place, wanted, found if isinstance(found, Mapping) else {})
        elif found is None:
            if not _goes_without_saying(node, wanted):
                yield Difference(Sort.MISSING, place, None, wanted)
        elif isinstance(wanted, Mapping) and isinstance(found, Mapping):
            yield from self._of_map(place, wanted, found)
        elif isinstance(wanted, list) or isinstance(found, list):
            # In a document such as a policy, one item is the same as a list of one.
            lists = (it if isinstance(it, list) else [it] for it in (wanted, found))
            yield from () if node.item.write_only else self._of_list(place, *lists)
        elif not spelling.same(node, wanted, found, self.is_local):
            yield Difference(Sort.VALUE, place, found, wanted)

    def _of_object(
        self, place: Place, wanted: Mapping[str, Any], found: Mapping[str, Any]
    ) -> Iterator[Difference]:
        renamed = _renamed(place.node, wanted, found)
        for key, value in wanted.items():
            child = place.child(key, wanted)
            if key in renamed:
                yield Difference(Sort.RENAMED, child, {renamed[key]: value}, value)
            else:
                yield from self.differences(child, value, found.get(key))
        for key in place.node.rivals(wanted, found):
            if key not in renamed.values():
                yield Difference(Sort.UNWANTED, place.child(key, found), found[key], None)

    def _of_map(
        self, place: Place, wanted: Mapping[str, Any], found: Mapping[str, Any]
    ) -> Iterator[Difference]:
        yield from self._of_object(place, wanted, found)
        renamed = _renamed(place.node, wanted, found).values()
        for key, value in found.items():
            if key not in wanted and key not in renamed:
                yield Difference(Sort.EXTRA, place.child(key, found), value, None)

    def _of_list(self, place: Place, wanted: list[Any], found: list[Any]) -> Iterator[Difference]:
        pairs = self.pairs(place, wanted, found)
        for index, each in enumerate(wanted):
            if index in pairs:
                yield from self.differences(place.item(index), each, found[pairs[index]])
            else:
                yield Difference(Sort.MISSING, place.item(index), None, each)
        is_settings = known.is_list_of_settings(place.node.path)
        for at, each in enumerate(found):
            if at not in pairs.values() and not is_settings and not _is_tag_of_aws(each):
                yield Difference(Sort.EXTRA, place, [each], [])
        order = [pairs[index] for index in sorted(pairs)]
        if order != sorted(order) and not place.node.is_set and not is_settings:
            yield Difference(Sort.ORDER, place, found, wanted)

    def pairs(self, place: Place, wanted: list[Any], found: list[Any]) -> dict[int, int]:
        """Return, for each wanted item that has one, the position of its counterpart."""
        pairs = self._equal_items(place, wanted, found)
        candidates = sorted(
            (distance, index, json.dumps(found[at], sort_keys=True), at)
            for index in range(len(wanted))
            if index not in pairs
            for at in range(len(found))
            if at not in pairs.values()
            if (distance := self._distance(place.item(index), wanted[index], found[at])) is not None
        )
        for _, index, _, at in candidates:
            if index not in pairs and at not in pairs.values():
                pairs[index] = at
        return pairs

    def _equal_items(self, place: Place, wanted: list[Any], found: list[Any]) -> dict[int, int]:
        """Return a largest matching. One item that is there may fit several wanted ones."""
        owners: dict[int, int] = {}

        @functools.cache
        def fits(index: int, at: int) -> bool:
            return self.agrees(place.item(index), wanted[index], found[at])

        def seat(index: int, tried: set[int]) -> bool:
            for at in sorted(range(len(found)), key=lambda at: (at in owners, at != index)):
                if at not in tried and fits(index, at):
                    tried.add(at)
                    if at not in owners or seat(owners[at], tried):
                        owners[at] = index
                        return True
            return False

        for index in range(len(wanted)):
            seat(index, set())
        return {index: at for at, index in owners.items()}

    def _distance(self, place: Place, wanted: Any, found: Any) -> int | None:
        """Return how unlike two items are, or None if their names tell them apart."""
        is_named = (key := item_key(wanted)) and isinstance(found, Mapping) and key in found
        if is_named and str(wanted[key]).lower() != str(found[key]).lower():
            return None
        differences = self.differences(place, wanted, found)
        return sum(1 if spelling.resembles(it.wanted, it.found) else 3 for it in differences)


def item_key(item: Any) -> str | None:
    """Return the key that names an item of a list, if it has one."""
    keys = _ITEM_KEYS if isinstance(item, Mapping) else ()
    return next((key for key in keys if isinstance(item.get(key), str) and item[key]), None)


def _goes_without_saying(node: Node, wanted: Any) -> bool:
    """An empty list, text or map is the same as none. ``{}`` as an object, 0 and False are not."""
    if wanted is None or wanted in ([], "") or (wanted == {} and node.is_map):
        return True
    return node.item.write_only or ("default" in node.rules and node.rules["default"] == wanted)


def _renamed(node: Node, wanted: Mapping[str, Any], found: Mapping[str, Any]) -> dict[str, str]:
    """Return the key under which the read has the value of each wanted key that it lacks."""
    renamed: dict[str, str] = {}
    for key, value in wanted.items():
        if key in found or spelling.is_empty(value) or node.child(key).write_only:
            continue
        others = (it for it in found if it not in wanted and found[it] == value)
        if other := next((it for it in others if _abbreviates(key, it)), None):
            renamed[key] = other
    return renamed


def _abbreviates(key: str, other: str) -> bool:
    """Return whether ``key`` is ``other`` in another case, or its initials, as ``Gte`` is."""
    initials = "".join(filter(str.isupper, other.replace("Or", ""))).lower()
    return key.lower() == other.lower() or (len(initials) > 1 and key.lower() == initials)


def _is_tag_of_aws(item: Any) -> bool:
    return isinstance(item, Mapping) and str(item.get("Key")).startswith("aws:")
