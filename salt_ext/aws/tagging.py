"""Checks and converts AWS's tags, and tells the user's tags from salt-ext's marks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource, as_list
from salt_ext.core.values import TextMap, tag_mapping

OURS = "salt-ext:"
TOKEN = f"{OURS}token"
RESERVED = ("aws:", OURS)
MOST_TAGS = 49
"""AWS allows 50, and one holds our token."""
LONGEST_KEY, LONGEST_VALUE = 128, 256
_PARAMETERS = ("tags", "tagkeys", "addtags", "removetagkeys")


def _allowed(tags: dict[str, str]) -> dict[str, str]:
    for key, value in tags.items():
        if key.lower().startswith(RESERVED):
            raise ValueError(f"the key {key!r} has a reserved prefix; choose another")
        if len(key) > LONGEST_KEY:
            raise ValueError(f"the key {key[:20]!r}... is longer than {LONGEST_KEY} characters")
        if len(value) > LONGEST_VALUE:
            raise ValueError(f"the value of {key!r} is longer than {LONGEST_VALUE} characters")
    return tags


Tags = Annotated[TextMap, AfterValidator(_allowed)]


def _selector(value: Any) -> dict[str, Any]:
    parts = [{part: None} if isinstance(part, str) else part for part in as_list(value)]
    if not parts or not all(isinstance(part, Mapping) and part for part in parts):
        raise ValueError(
            "needs a tag key, a mapping of keys to values, or a list of those; "
            "an empty selector would match every machine"
        )
    return tag_mapping(parts)


TagSelector = Annotated[dict[str, str | None], BeforeValidator(_selector)]
"""A key with no value matches any value."""


def check_room(keys: Collection[str], marks: int = 1) -> None:
    if len(keys) > (room := MOST_TAGS + 1 - marks):
        raise InputError(
            f"That makes {len(keys)} tags, and there is room for {room} (`Name` included): "
            f"AWS allows 50, and salt-ext needs {marks}. Remove some."
        )


def from_api(pairs: Iterable[Mapping[str, Any]] | Mapping[str, str] | None) -> dict[str, str]:
    """Return tags as a mapping, from any of the shapes that the services give them."""
    if isinstance(pairs, Mapping):
        return dict(pairs)
    return {
        pair.get("Key") or pair.get("TagKey") or "": pair.get("Value") or pair.get("TagValue") or ""
        for pair in pairs or ()
    }


def fields(pairs: Iterable[Mapping[str, Any]] | Mapping[str, str] | None) -> Resource:
    """Return the keys ``token``, ``tags`` and ``marks`` of a resource."""
    tags = from_api(pairs)
    marks = {key.removeprefix(OURS): tag for key, tag in tags.items() if key.startswith(OURS)}
    return {"token": tags.get(TOKEN), "tags": users(tags), "marks": marks}


def reserved(marks: Mapping[str, str]) -> dict[str, str]:
    """Return marks as the tags that hold them."""
    return {f"{OURS}{key}": value for key, value in marks.items()}


def as_parameter(shapes: Mapping[str, Any], tags: Mapping[str, str] | Sequence[str]) -> Resource:
    """Return tags, or their keys, as the parameter that a call's ``shapes`` have for them."""
    name = next((each for each in shapes if each.lower() in _PARAMETERS), None)
    if name is None:
        return {}
    shape = shapes[name]
    if shape.type_name == "map":
        return {name: tags}
    if shape.member.type_name == "string":
        return {name: list(tags)}
    prefix = "Tag" if "TagKey" in shape.member.members else ""
    if isinstance(tags, Mapping):
        return {name: [{f"{prefix}Key": key, f"{prefix}Value": tag} for key, tag in tags.items()]}
    return {name: [{f"{prefix}Key": key} for key in tags]}


def difference(
    wanted: Mapping[str, str] | None,
    purge: bool,
    found: Mapping[str, str],
    keep: Iterable[str] = (),
) -> tuple[dict[str, str], list[str]]:
    """Return the tags to write, and the keys to remove."""
    wanted = wanted or {}
    put = {key: value for key, value in wanted.items() if found.get(key) != value}
    remove = sorted(found.keys() - wanted.keys() - set(keep)) if purge else []
    if put.keys() - found.keys():
        check_room((found.keys() | put.keys()) - set(remove))
    return put, remove


def to_api(tags: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def users(tags: Mapping[str, str]) -> dict[str, str]:
    """Return the user's tags: all but those of AWS and of salt-ext."""
    return {key: value for key, value in sorted(tags.items()) if not key.startswith(RESERVED)}


def for_new(tags: Mapping[str, str] | None, name: str | None) -> dict[str, str]:
    everything = {**(tags or {}), **({} if name is None else {"Name": name})}
    check_room(everything)
    if name and len(name) > LONGEST_VALUE:
        raise InputError(f"The name is longer than {LONGEST_VALUE} characters. Shorten it.")
    return everything


def removable(found: Mapping[str, str], put: Mapping[str, str], remove: Iterable[str]) -> list[str]:
    """Check a change of tags, and return the keys that it removes."""
    keys = [key for key in remove if key not in put]
    if ours := [key for key in keys if key.startswith(RESERVED)]:
        raise InputError(f"The tag {ours[0]!r} is reserved and cannot be removed.")
    if put.keys() - found.keys():
        check_room((found.keys() | put.keys()) - set(keys))
    return keys


def shown(tags: Mapping[str, str], put: Mapping[str, str], removed: Iterable[str]) -> bool:
    return put.items() <= tags.items() and not any(key in tags for key in removed)
