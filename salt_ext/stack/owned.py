"""Lists the resources that a stack owns, by the marks that they carry."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from salt_ext.core import interrupt, progress, registry
from salt_ext.core.connection import Connection
from salt_ext.core.errors import CloudError
from salt_ext.core.parallel import in_parallel
from salt_ext.core.replies import Replies
from salt_ext.core.resource import Resource, handles_of, label, mark_of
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
    kinds: Iterable[str], searches: Searches, replies: Replies | None = None
) -> tuple[list[Owned], list[str]]:
    """
    Return what was found, and the errors. A kind that cannot be listed hides no other.

    Without the ``replies`` of a dry run, every read is fresh.
    """
    owned: list[Owned] = []
    failed: dict[str, list[str]] = defaultdict(list)
    for kind, answer in _list_at_once(kinds, searches, replies or Replies()).items():
        if isinstance(answer, CloudError):
            failed[str(answer)].append(kind)
        else:
            owned += answer
    return owned, [f"Could not list {', '.join(it)}: {error}" for error, it in failed.items()]


def list_whole(searches: Searches) -> list[Owned]:
    """Return the resources of all kinds, or raise the error of the first kind that fails."""
    owned: list[Owned] = []
    for answer in _list_at_once(registry.names(), searches, Replies()).values():
        if isinstance(answer, CloudError):
            raise answer
        owned += answer
    return owned


def _list_at_once(
    kinds: Iterable[str], searches: Searches, replies: Replies
) -> dict[str, list[Owned] | CloudError]:
    providers = {place.provider for place, _ in searches}
    # The kinds are imported here, and not in the threads.
    names = [registry.kind(it).name for it in kinds if registry.provider(it).name in providers]

    def attempt(kind: str) -> list[Owned] | CloudError:
        try:
            return list_kind(kind, searches)
        except CloudError as error:
            return error

    with replies.shared(), progress.shown("Looking for what the stack owns"):
        answers = in_parallel(attempt, names)
    interrupt.check()
    return dict(zip(names, answers, strict=True))


def list_kind(kind: str, searches: Searches) -> list[Owned]:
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
        for resource in _read(kind, place.cloud, stack):
            if mark_of(resource, "kind") in (None, kind):
                each = Owned(kind, resource, stack, place)
                found.setdefault(each.key, each)
    return list(found.values())


def _read(kind: str, cloud: Connection, stack: str) -> list[Resource]:
    """Ask the kind itself, since Salt's loader is not safe in threads."""
    try:
        return list(registry.kind(kind).owned(cloud, stack))
    except (KeyError, ValueError) as error:
        if omission := cloud.omission(error):
            raise omission from None
        raise
