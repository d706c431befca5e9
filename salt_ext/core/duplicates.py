"""Duplicates: what a create has made a second time, because its first reply was lost."""

import dataclasses
from collections.abc import Callable
from typing import Any

from salt_ext.core import creations
from salt_ext.core.connection import Connection
from salt_ext.core.finder import Finder
from salt_ext.core.plan import Step, change
from salt_ext.core.record import is_proven
from salt_ext.core.resource import Resource, ambiguous


def split(
    finder: Finder[Any],
    cloud: Connection,
    name: str,
    matches: list[Resource],
    is_used: Callable[[Resource], bool],
) -> tuple[Resource | None, list[Resource]]:
    """Return the resource that stays, and its duplicates. Any other namesakes are an error."""
    if len(matches) < 2:
        return (matches[0] if matches else None), []
    tokens = {match.get("token") for match in matches}
    if len(tokens) > 1 or not creations.was_repeated(cloud, finder.name, tokens.pop()):
        raise ambiguous(matches, finder.noun, name)
    used = [match for match in matches if is_used(match)]
    if len(used) > 1:
        raise ambiguous(used, finder.noun, name)
    kept = used[0] if used else min(matches, key=_duplicates_last)
    return kept, [match for match in matches if match is not kept]


def as_clean_up(delete: Step, duplicate: Resource) -> Step:
    """Return a delete step, shown as the removal of a duplicate."""
    return dataclasses.replace(
        delete,
        action="tidy",
        changes=change("duplicates", [duplicate["id"]], []),
        note=f"{duplicate['id']} is an unused duplicate, from a create that got no reply.",
    )


def _duplicates_last(found: Resource) -> tuple[bool, bool, str]:
    return not is_proven(found), "spare" in found, found["id"]
