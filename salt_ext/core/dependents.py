"""Finds the dependents of a resource, by reading the references of all kinds backwards."""

import functools
from collections.abc import Iterable
from typing import Any

from salt_ext.core import discovery
from salt_ext.core.connection import Connection
from salt_ext.core.errors import ProviderError
from salt_ext.core.fields import Argument
from salt_ext.core.references import shown_by
from salt_ext.core.resource import Resource, as_list, label

AnyKind = Any
"""A ``Kind``. That class is built on this module, so it cannot be named here."""


def dependent(kind: str, resource: Resource, leaving: bool = False) -> Resource:
    """Return an entry for a list of dependents. One that is ``leaving`` is worth waiting for."""
    return {"kind": kind, "id": resource["id"], "name": resource.get("name"), "leaving": leaving}


def listed(dependents: list[Resource]) -> str:
    """Return the first ten dependents in words, for a message."""
    names = [f"{discovery.noun_of(each['kind'])} {label(each)}" for each in dependents]
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def distinct(dependents: Iterable[Resource]) -> list[Resource]:
    """Return the dependents without repeats, in their order."""
    found: dict[tuple[str, str], Resource] = {}
    for each in dependents:
        found.setdefault((each["kind"], each["id"]), each)
    return list(found.values())


@functools.cache
def holding_references(kind: str, unenforced: bool = False) -> list[tuple[AnyKind, Argument]]:
    """Return each kind and argument that can name a resource of ``kind`` and block its delete."""
    family = kind.partition("_")[0] + "_"
    return [
        (holder, each)
        for holder in (
            discovery.load(name) for name in discovery.names() if name.startswith(family)
        )
        for each in holder.references
        if each.ref and each.ref.kind == kind and each.ref.holds and not each.ref.host
        if not (unenforced and each.ref.enforced)
    ]


def naming(
    cloud: Connection, kind: str, found: Resource, unenforced: bool = False
) -> list[Resource]:
    """Return the resources that refer to ``found``. Its attribute may be a list of spellings."""
    holders: list[Resource] = []
    for holder, argument in holding_references(kind, unenforced):
        assert argument.ref
        value = found.get(argument.ref.attribute)
        users = [
            each
            for each in _candidates(cloud, holder, argument, value)
            if any(it in shown_by(each, argument) for it in as_list(value))
            and (holder.name, each["id"]) != (kind, found["id"])
            and each.get("state") not in holder.ended
        ]
        holders += holder.as_holders(cloud, users) if users else ()
    return distinct(holders)


def hosts(cloud: Connection, kind: AnyKind, found: Resource) -> list[Resource]:
    """Return the resources that ``found`` is attached to, as dependents."""
    return [
        dependent(host.name, each, not host.alive(each))
        for argument in kind.references
        if argument.ref and argument.ref.host and (host := discovery.load(argument.ref.kind))
        for each in host.find(cloud, shown_by(found, argument), dead=True)
        if each.get("state") not in host.ended
    ]


def _candidates(
    cloud: Connection, holder: AnyKind, argument: Argument, value: Any
) -> list[Resource]:
    try:
        return list(holder.users(cloud, argument, value))
    except ProviderError as error:
        if error.passing:
            raise
        # The cloud may not have this service, or these credentials no right to it.
        cloud.warn(f"Could not check whether a {holder.noun} uses it: {error}")
        return []
