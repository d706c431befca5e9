"""The changes to a bucket's settings that cost data. Each function is an operation's ``loses``."""

from collections.abc import Iterator, Mapping
from typing import Any

from salt_ext.aws.expiry import older_than
from salt_ext.aws.s3.settings import same
from salt_ext.core.resource import Resource, as_list

_EXPIRIES = {"Expiration": "objects", "NoncurrentVersionExpiration": "old versions"}
_DAYS = ("Days", "NoncurrentDays")
_KEPT = "NewerNoncurrentVersions"


def of_versioning(bucket: Resource, arguments: Mapping[str, Any]) -> str | None:
    if bucket.get("versioning") and arguments.get("versioning") is False:
        return "the earlier versions of objects that are overwritten or deleted from now on"
    return None


def of_replication(bucket: Resource, arguments: Mapping[str, Any]) -> str | None:
    if arguments.get("replication") is None:
        return None
    old, new = (_destinations(each.get("replication")) for each in (bucket, arguments))
    ended = ", ".join(sorted(old - new))
    return f"the copies of its new objects in {ended}" if ended else None


def of_lifecycle(bucket: Resource, arguments: Mapping[str, Any]) -> str | None:
    held = list(_expiries(bucket.get("lifecycle")))
    lost = [
        _in_words(*each)
        for each in _expiries(arguments.get("lifecycle"))
        if not any(_covers(old, each) for old in held)
    ]
    return " and ".join(dict.fromkeys(lost)) or None


BY_ARGUMENT = {
    "versioning": of_versioning,
    "replication": of_replication,
    "lifecycle": of_lifecycle,
}


def _enabled(rules: Any) -> list[Mapping[str, Any]]:
    return [rule for rule in as_list(rules or []) if rule.get("Status") != "Disabled"]


def _destinations(replication: Mapping[str, Any] | None) -> set[str]:
    rules = _enabled((replication or {}).get("Rules"))
    return {str(rule.get("Destination", {}).get("Bucket")).rpartition(":")[2] for rule in rules}


_Expiry = tuple[str, dict[str, Any], Mapping[str, Any]]
"""The key of an expiring action, the conditions that select its objects, and its settings."""


def _expiries(rules: Any) -> Iterator[_Expiry]:
    """Yield the actions that delete data. To remove a lone delete marker loses none."""
    for rule in _enabled(rules):
        given = rule.get("Filter") or {}
        conditions = {"Prefix": rule.get("Prefix"), **given, **given.get("And", {})}
        conditions["Tags"] = conditions.pop("Tag", None) or conditions.get("Tags")
        conditions = {key: value for key, value in conditions.items() if value and key != "And"}
        for key in _EXPIRIES:
            action = rule.get(key) or {}
            if action.keys() - {"ExpiredObjectDeleteMarker"}:
                yield key, conditions, action


def _covers(old: _Expiry, new: _Expiry) -> bool:
    """Return whether ``old`` already deletes all that ``new`` does, and no later."""
    (old_key, old_conditions, old_action), (key, conditions, action) = old, new
    selects_all = all(
        str(conditions.get(name, "")).startswith(str(value))
        if name == "Prefix"
        else same(value, conditions.get(name))
        for name, value in old_conditions.items()
    )
    no_later = all(
        int(old_action.get(name, 0)) <= int(action.get(name, 0)) for name in (*_DAYS, _KEPT)
    )
    old_date, date = (str(each.get("Date", ""))[:10] for each in (old_action, action))
    alike = old_key == key and bool(old_date) == bool(date)
    return alike and selects_all and no_later and old_date <= date


def _in_words(key: str, conditions: Mapping[str, Any], action: Mapping[str, Any]) -> str:
    place = f" under {conditions['Prefix']}" if "Prefix" in conditions else ""
    if "Date" in action:
        return f"the {_EXPIRIES[key]}{place} from {str(action['Date'])[:10]} on"
    days = next((action[name] for name in _DAYS if name in action), 0)
    return older_than(f"{_EXPIRIES[key]}{place}", days)
