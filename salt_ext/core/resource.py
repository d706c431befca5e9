"""Resources as plain data, and what it means for one to match a selector."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from salt_ext.core.errors import Ambiguous

Resource = dict[str, Any]
"""
Has ``id`` and ``name`` (None if nameless).

Where the provider can keep them, it has ``marks``, which are our own tags without their prefix, and
the ``token`` of the create that made it. A resource that only carries a copy of our tags has those
under ``copied_marks`` instead.
"""

Where = Mapping[str, Any]
"""Field to a value, or to a list of which one must match. ``tags`` maps keys to values or None."""


def label(resource: Resource) -> str:
    name, resource_id = resource.get("name"), resource["id"]
    return f"{name} ({resource_id})" if name and name != resource_id else str(resource_id)


def is_named(resource: Resource, names: Collection[str]) -> bool:
    return resource["id"] in names or resource.get("name") in names or resource.get("arn") in names


def handles_of(resource: Resource, stack: str | None) -> set[str | None]:
    """The names and ids that find it. In its own stack, also the name it was declared under."""
    declared = mark_of(resource, "name") if stack and mark_of(resource, "stack") == stack else None
    return {resource["id"], resource.get("name"), resource.get("arn"), declared}


def preferred(matches: list[Resource], stack: str | None, name: str) -> list[Resource]:
    """Of namesakes: this stack's, else nobody's, else all."""
    if not stack or len(matches) < 2:
        return matches
    ours = [each for each in matches if mark_of(each, "stack") == stack]
    return (
        [each for each in ours if mark_of(each, "name") == name]
        or ours
        or [each for each in matches if not mark_of(each, "stack")]
        or matches
    )


def mark_of(resource: Resource, key: str) -> str | None:
    return (resource.get("marks") or {}).get(key)


def made_by_us(resource: Resource) -> bool:
    return mark_of(resource, "token") is not None


def is_ours(resource: Resource) -> bool:
    """Return whether salt-ext made the resource, or was told to adopt it."""
    return any(mark_of(resource, key) for key in ("token", "stack", "adopted"))


def without_copies(matches: Sequence[Resource]) -> list[Resource]:
    """Return the namesakes that carry no copy of our tags or, if all of them do, all."""
    return [each for each in matches if "copied_marks" not in each] or list(matches)


def superseded(matches: Sequence[Resource]) -> list[Resource]:
    """Those whose successor is among ``matches``: a replace has yet to delete them."""
    marks = [mark_of(each, "replaces") or "" for each in matches]
    # One launch may succeed several machines.
    old = {each for mark in marks for each in (mark, *mark.split())}
    return [each for each in matches if each["id"] in old]


def satisfies(resource: Resource, where: Where) -> bool:
    for field, wanted in where.items():
        found = resource.get(field)
        if field in ("tags", "marks"):
            tags = found or {}
            if any(key not in tags or tag not in (None, tags[key]) for key, tag in wanted.items()):
                return False
        elif not any(value in as_list(wanted) for value in as_list(found)):
            return False
    return True


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def only(matches: Sequence[Resource], noun: str, name: str) -> Resource | None:
    """Return the one match, if any. Copies, duplicates and replaced resources are ignored."""
    matches = without_copies(matches)
    old = superseded(matches)
    matches = [each for each in matches if not each.get("spare") and each not in old] or matches
    if len(matches) > 1:
        raise ambiguous(matches, noun, name)
    return matches[0] if matches else None


def ambiguous(matches: Sequence[Resource], noun: str, name: str) -> Ambiguous:
    ids = ", ".join(sorted(match["id"] for match in matches))
    return Ambiguous(
        f"More than one {noun} is named {name!r}: {ids}. "
        "Use an id, say where it is, or rename or remove the others."
    )


def digest(*parts: Any) -> str:
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def without_none(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
