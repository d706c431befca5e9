"""Tags: AWS's limits, and the ones that are ours."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from salt_ext.core.errors import InputError
from salt_ext.core.resource import as_list
from salt_ext.core.values import TextMap, tag_mapping

TOKEN = "salt-ext:token"
RESERVED = ("aws:", "salt-ext:")
MOST_TAGS = 49
"""AWS allows 50, and one holds our token."""
LONGEST_KEY, LONGEST_VALUE = 128, 256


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


def check_room(keys: Collection[str]) -> None:
    if len(keys) > MOST_TAGS:
        raise InputError(
            f"That makes {len(keys)} tags, and there is room for {MOST_TAGS} (`Name` included): "
            "AWS allows 50, and one is kept for salt-ext. Remove some."
        )


def from_api(pairs: Iterable[Mapping[str, Any]] | None) -> dict[str, str]:
    return {pair["Key"]: pair.get("Value") or "" for pair in pairs or ()}


def to_api(tags: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def users(tags: Mapping[str, str]) -> dict[str, str]:
    """Without AWS's own and ours."""
    return {key: value for key, value in sorted(tags.items()) if not key.startswith(RESERVED)}


def for_new(tags: Mapping[str, str] | None, name: str | None) -> dict[str, str]:
    everything = {**(tags or {}), **({} if name is None else {"Name": name})}
    check_room(everything)
    if name and len(name) > LONGEST_VALUE:
        raise InputError(f"The name is longer than {LONGEST_VALUE} characters. Shorten it.")
    return everything


def for_create(tags: Mapping[str, str] | None, token: str, name: str | None) -> list[Any]:
    """What goes into a create call, so that no resource is ever nameless. The token is last."""
    return to_api({**for_new(tags, name), TOKEN: token})


def removable(found: Mapping[str, str], put: Mapping[str, str], remove: Iterable[str]) -> list[str]:
    """Check a change of tags, and return the keys that it removes."""
    keys = [key for key in remove if key not in put]
    if reserved := [key for key in keys if key.startswith(RESERVED)]:
        raise InputError(f"The tag {reserved[0]!r} is reserved and cannot be removed.")
    if put.keys() - found.keys():
        check_room((found.keys() | put.keys()) - set(keys))
    return keys


def shown(tags: Mapping[str, str], put: Mapping[str, str], removed: Iterable[str]) -> bool:
    return put.items() <= tags.items() and not any(key in tags for key in removed)
