"""Tells whether an update would make AWS discard data. Schemas do not say, so names must."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

_PERIOD = re.compile(r"Retention(In)?(Period|Limit)?(In)?(Days|Hours|Seconds)?$")
_BACKUPS = re.compile(r"PointInTimeRecoveryEnabled$")
_EXPIRY = re.compile(r"Expir|^LifecyclePolicyText$")
_HOLDS_EXPIRY = re.compile(r"^Lifecycle(Configuration|Policy)$")


def lost(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> str | None:
    """Return in words what setting the properties ``wanted`` would lose, or None."""
    return " and ".join(_losses(found, wanted)) or None


def _losses(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> Iterator[str]:
    for key, new in wanted.items():
        old = found.get(key)
        if _HOLDS_EXPIRY.search(key):
            if set(_expiries(new)) - set(_expiries(old)):
                yield f"what the new rules in `{key}` expire"
        elif key == "TimeToLiveSpecification" and isinstance(new, Mapping):
            if new.get("Enabled") is True and not new.items() <= (old or {}).items():
                yield "the items whose time to live has passed"
        elif isinstance(new, Mapping):
            yield from _losses(old if isinstance(old, Mapping) else {}, new)
        elif _BACKUPS.search(key) and old is True and new is False:
            yield "its continuous backups"
        elif _PERIOD.search(key) and _is_shorter(key, old, new):
            yield f"what is older than the new `{key}` of {new}"


def _is_shorter(key: str, old: Any, new: Any) -> bool:
    if isinstance(new, bool) or not str(new).isdigit():
        return False
    # No period means no backups where backups are meant, and elsewhere it means for ever.
    is_backups = key.startswith(("Backup", "Snapshot", "Automated"))
    if not is_backups and int(new) == 0:
        return False
    if not str(old).isdigit() or int(old) == 0:
        return not is_backups
    return int(new) < int(old)


def _expiries(value: Any, context: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Yield each expiry in lifecycle rules, with what its rule applies to."""
    if isinstance(value, list):
        for each in value:
            yield from _expiries(each, context)
    elif isinstance(value, Mapping) and value.get("Status") != "Disabled":
        context += tuple(str(value[key]) for key in ("Prefix", "TagFilters") if value.get(key))
        for key, each in value.items():
            if _EXPIRY.search(key):
                yield *context, key, "".join(str(each).split())
            else:
                yield from _expiries(each, context)
