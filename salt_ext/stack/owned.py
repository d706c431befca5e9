"""Lists the resources that a stack owns, by the marks that they carry."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from salt_ext.core import registry
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import Resource, handles_of, label, mark_of
from salt_ext.stack.engine import Engine
from salt_ext.stack.places import Place
from salt_ext.stack.report import Report

Searches = Collection[tuple[Place, str]]
"""Pairs of a place to look in, and the stack whose resources are sought there."""


def normalized(name: object) -> str:
    """Return a name without the differences that some providers ignore."""
    return str(name).strip().rstrip(".").lower()


@dataclass(eq=False)
class Owned:
    """A resource that carries the marks of a stack."""

    kind: str
    resource: Resource
    stack: str
    place: Place
    files: list[str] = field(default_factory=list)
    """The SLS files that declared it when it was last applied."""
    saltenvs: list[str] = field(default_factory=list)
    """The environments of those files. Empty if the resource has no record yet."""

    @property
    def name(self) -> str:
        """The name that its state gave it."""
        found = self.resource
        return str(mark_of(found, "name") or found.get("name") or found["id"])

    @property
    def label(self) -> str:
        return f"{self.kind} {label({'id': self.resource['id'], 'name': self.name})}"

    @functools.cached_property
    def names(self) -> set[str]:
        """All by which a state can find it, normalized: its names, its id and its ARN."""
        return {normalized(each) for each in handles_of(self.resource, self.stack) if each}

    @property
    def key(self) -> tuple[object, ...]:
        """Two profiles may list one resource. An id that is a name is unique only in its place."""
        found = self.resource
        place = self.place.cloud.place(self.kind) if found["id"] == found.get("name") else None
        return self.kind, found["id"], place

    def is_mentioned_in(self, text: str) -> bool:
        """Return whether text holds its id or ARN. A bare name could mean anything."""
        found = self.resource
        handles = {found["id"], found.get("arn") or ""} - {"", found.get("name"), self.name}
        return any(
            each in text and re.search(rf"(?<![\w-]){re.escape(each)}(?![\w-])", text)
            for each in handles
        )

    def as_report(self) -> Report:
        return {
            "kind": self.kind,
            "id": self.resource["id"],
            "name": self.name,
            "stack": self.stack,
            "sls": self.files,
            "saltenvs": self.saltenvs,
            "protected": bool(mark_of(self.resource, "protect")),
        }


def list_owned(
    engine: Engine, kinds: Iterable[str], searches: Searches
) -> tuple[list[Owned], list[str]]:
    """Return what was found, and the errors. A kind that cannot be listed hides no other."""
    owned: list[Owned] = []
    failed: dict[str, list[str]] = defaultdict(list)
    for kind in kinds:
        try:
            owned += list_kind(engine, kind, searches)
        except CloudError as error:
            failed[str(error)].append(kind)
    return owned, [f"Could not list {', '.join(it)}: {error}" for error, it in failed.items()]


def list_kind(engine: Engine, kind: str, searches: Searches) -> list[Owned]:
    """Return the resources of one kind, or raise the error of the first listing that fails."""
    provider = registry.provider(kind)
    # One listing serves all regions of a global kind.
    is_global = kind.startswith(provider.global_kinds)
    listings = {
        (place.cloud.key(kind) if is_global else place, stack): (place, stack)
        for place, stack in searches
        if place.provider == provider.name
    }
    found: dict[tuple[object, ...], Owned] = {}
    for place, stack in listings.values():
        for resource in engine.execute(f"{kind}.owned", stack=stack, **place.arguments):
            if mark_of(resource, "kind") in (None, kind):
                each = Owned(kind, resource, stack, place)
                found.setdefault(each.key, each)
    return list(found.values())
