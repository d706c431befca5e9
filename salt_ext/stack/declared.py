"""Reads from a compiled state which resource it declares, and which other resources it names."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from salt_ext.core import registry
from salt_ext.core.deferred import references_in
from salt_ext.core.fields import Ref
from salt_ext.core.references import named_in
from salt_ext.core.resource import digest
from salt_ext.legacy.catalog import describe
from salt_ext.salt_io.compat import Low
from salt_ext.stack import slots

_PRESENT_STATES = {"delete_vpc_peering_connection": "vpc_peering_connection_present"}
"""The state that an old removal undoes, where the two are not named alike."""
_REQUISITES = ("require", "watch", "onchanges", "onfail", "prereq", "listen", "use")
_SALT_KEYS = frozenset(
    {f"{word}{end}" for word in _REQUISITES for end in ("", "_in", "_any", "_all")}
    | {"state", "fun", "order", "name_order", "prerequired", "parallel", "aggregate", "check_cmd"}
    | {"retry", "failhard", "fire_event", "unless", "onlyif", "creates", "no_log"}
    | {"reload_modules", "reload_grains", "reload_pillar", "force_reload_modules"}
)


@dataclass(frozen=True)
class Link:
    """A name in a state's arguments, with the reference that says what sort of resource it is."""

    ref: Ref
    name: str
    stack: str | None = None
    """The stack that a ``ref`` names."""

    @property
    def kind(self) -> str:
        return kind_named(self.ref)


@dataclass(frozen=True)
class Declared:
    """What a cloud state says of its resource, as far as its unchecked arguments tell."""

    kind: str
    """The native state module, also for an old state."""
    name: str
    links: tuple[Link, ...]
    absent: tuple[str, Mapping[str, Any]] | None
    """The state function that removes the resource, and its arguments. None if it only amends."""
    removes: bool
    """The state is itself a removal, such as `absent`."""
    region: str | None
    profile: str
    """A digest of the argument `profile`, which may hold secrets."""
    late: tuple[str, ...] = ()
    """The arguments without which the resource can be made first, to break a cycle."""

    @property
    def is_global(self) -> bool:
        return self.kind.startswith(registry.provider(self.kind).global_kinds)

    def named(self, kind: str) -> set[str]:
        """Return the names of the resources of one kind that the state refers to."""
        return {each.name for each in self.links if each.kind == kind}

    def may_be_near(self, other: "Declared") -> bool:
        """
        Return whether two states may be in one region.

        A profile may hold the region, so only two regions that are both given tell places apart.
        """
        return None in (self.region, other.region) or self.region == other.region

    def is_near(self, other: "Declared") -> bool:
        """
        Return whether two states give the same profile and, where it matters, the same region.
        """
        anywhere = self.region == other.region or self.is_global or other.is_global
        return self.profile == other.profile and anywhere


def kind_named(ref: Ref) -> str:
    """Return the kind that a reference leads to. A part of a kind leads to the kind itself."""
    return ref.kind.partition(".")[0]


@functools.cache
def refs_of(kind: str) -> list[Ref]:
    return [each.ref for each in registry.kind(kind).references if each.ref]


def arguments_of(low: Low) -> dict[str, Any]:
    """Return the arguments that the author wrote, without requisites and Salt's own keys."""
    return {key: value for key, value in low.items() if not _is_salt_key(key)}


def is_requisite(key: Any) -> bool:
    return key in _SALT_KEYS and key.partition("_")[0] in _REQUISITES


def is_native(low: Low) -> bool:
    """Return whether the state is a kind's own, and not an old ``boto_*`` name or Salt's."""
    return low["state"] in registry.names()


def declared_by(low: Low) -> Declared | None:
    """Return what a state declares, or None if it is not a cloud state."""
    module, arguments = low["state"], arguments_of(low)
    maker = _PRESENT_STATES.get(low["fun"]) or low["fun"].replace("absent", "present")
    absent: tuple[str, Mapping[str, Any]] | None
    if is_native(low):
        kind, name, absent = module, str(low["name"]).strip(), (f"{module}.absent", arguments)
        named = [(it.ref, it.path) for it in registry.kind(kind).references if it.ref]
        links = [Link(ref, each) for ref, path in named for each in named_in(arguments, path)]
        late = [path[0] for ref, path in named if ref.late and arguments.get(path[0])]
    elif old := describe(module, maker, low["name"], arguments):
        kind, name, absent = old.kind, old.name, old.absent
        links = [Link(_ref_between(kind, target), each) for target, each in old.references]
        late = list(_late_in_old(low, maker)) if any(it.ref.late for it in links) else []
    else:
        return None
    links += [it for key, value in arguments.items() for it in deferred_links(value, key in late)]
    declared = Declared(
        kind,
        name,
        tuple(dict.fromkeys(links)),
        absent,
        removes=maker != low["fun"],
        region=None,
        profile=digest(repr(arguments.get("profile"))),
        late=tuple(dict.fromkeys(late)),
    )
    region = not declared.is_global and arguments.get("region")
    return replace(declared, region=str(region).strip()) if region else declared


def deferred_links(value: Any, late: bool = False) -> Iterator[Link]:
    """Yield a link to each resource whose attribute an argument takes by ``ref`` or by slot."""
    for each in references_in(value):
        anywhere = bool(each.scope.keys() & {"profile", "region", "stack"})
        ref = Ref(each.kind, holds=False, late=late, anywhere=anywhere)
        yield Link(ref, each.name, each.scope.get("stack"))
    for kind, name in slots.named_by(value):
        yield Link(Ref(kind, holds=False, late=late, anywhere=True), name)


def _ref_between(kind: str, target: str) -> Ref:
    """Return the reference that a native kind has to the target, for use by an old state."""
    found = sorted((it for it in refs_of(kind) if it.kind == target), key=lambda it: it.anywhere)
    return found[-1] if found else Ref(target, holds=False)


def _late_in_old(low: Low, maker: str) -> Iterator[str]:
    """Yield the arguments of an old state without which its resource can be made first."""
    for key, value in arguments_of(low).items():
        alone = describe(low["state"], maker, low["name"], {key: value})
        if alone and any(_ref_between(alone.kind, kind).late for kind, _ in alone.references):
            yield key


def _is_salt_key(key: Any) -> bool:
    return key in _SALT_KEYS or str(key).startswith("__")
