"""Orders the states of a stack: by requisites, by references, and by what the cloud demands."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from salt_ext.core import registry
from salt_ext.salt_io.compat import Low
from salt_ext.stack.declared import arguments_of, declared_by, deferred_links, kind_named, refs_of
from salt_ext.stack.graph import (
    Cycles,
    Dependency,
    Node,
    add_acyclic_dependencies,
    add_dependency,
    in_order,
    try_dependency,
)
from salt_ext.stack.index import Index
from salt_ext.stack.requisites import Requisites


def for_apply(
    chunks: Sequence[Low], given_orders: Mapping[tuple[str, str], Any], cycles: Cycles = None
) -> list[Node]:
    """Return the states in an order that works one by one. Their dependencies allow overlap."""
    nodes = [Node(low, declared_by(low)) for low in chunks]
    requisites = Requisites(nodes)
    requisites.add_dependencies(cycles)
    ours = [node for node in nodes if node.declared]
    making = Index([node for node in ours if not node.declaration.removes])
    first_passes = _order_by_references(making, cycles)
    _order_by_slots([node for node in nodes if not node.declared], making)
    _order_by_namesakes(Index(ours))
    _order_by_unnamed_needs(making)
    _order_by_rivals(making)
    order_removals([node for node in ours if node.declaration.removes])
    requisites.order_previews()
    ordered = list(in_order([*nodes, *first_passes]))

    def phase_key(node: Node) -> object:
        """Return a key that changes wherever the author's order must stand between two states."""
        if not node.declared:
            return node
        return node.declared.removes, given_orders.get((node.low["__id__"], node.low["state"]))

    for phase, (_, members) in enumerate(itertools.groupby(ordered, phase_key)):
        for node in members:
            node.phase = phase
    return ordered


def order_removals(nodes: Sequence[Node], hints: Sequence[tuple[Node, Node]] = ()) -> None:
    """
    Make each removal wait for the removals of all that may block it.

    ``hints`` are pairs of a removal and one that it should follow. References outrank them.
    """
    index = Index(nodes)
    # In a cycle, a resource that blocks the other goes first. Otherwise either may.
    for node, link, other in sorted(index.edges(), key=lambda it: _weakness(it[1].ref)):
        if link.ref.host:
            try_dependency(node, other, Dependency.NEED)
        else:
            # A resource that cannot go keeps what it names, but not what it only serves.
            only_serves = link.ref.serves and not link.ref.holds
            try_dependency(other, node, Dependency.ORDER if only_serves else Dependency.NEED)
    for node, other in hints:
        try_dependency(node, other, Dependency.ORDER)
    _order_by_namesakes(index)
    # A state need not name what its resource is in: `absent` takes a bare name.
    for kind, members in index.by_kind.items():
        holders = [other for other in index.by_kind if _may_block(other, kind)]
        for node in members:
            beside = (each for other in holders for each in index.beside(node, other))
            add_acyclic_dependencies(node, beside, Dependency.ORDER)


def _weakness(ref: Any) -> tuple[bool, bool]:
    """Return a sort key that puts last the references at which a cycle is best broken."""
    return ref.late, not ref.holds


def _may_block(holder: str, kind: str) -> bool:
    """Return whether a resource of the kind ``holder`` can block the delete of a ``kind``."""
    hosts = {ref.kind for ref in refs_of(kind) if ref.host}
    unnamed = registry.kind(holder).unnamed_needs({}, lambda _: [])
    named = {kind_named(ref) for ref in refs_of(holder) if not ref.host and not ref.late}
    return holder != kind and (
        holder in hosts or kind in {*unnamed, *named, *kinds_blocked_by(holder)}
    )


@functools.cache
def kinds_blocked_by(kind: str) -> frozenset[str]:
    """
    Return the kinds that cannot be deleted while one of this kind exists, directly or not.

    An Auto Scaling group blocks its launch template, and so that template's IAM role.
    """
    queue = [kind]
    for each in queue:
        held = {kind_named(ref) for ref in refs_of(each) if ref.holds and not ref.host}
        queue += sorted(held.intersection(registry.names()).difference(queue))
    return frozenset(queue[1:])


def _order_by_namesakes(index: Index) -> None:
    """Keep the order of the file among states that declare the same resource."""
    for (kind, name), namesakes in index.by_name.items():
        for position, node in enumerate(namesakes[1:], 1):
            same = set(index.declarers(node, kind, name))
            add_acyclic_dependencies(
                node, (n for n in namesakes[:position] if n in same), Dependency.ORDER
            )


def _order_by_references(index: Index, cycles: Cycles) -> list[Node]:
    """Make each state wait for what it names, and return the first passes that cycles need."""
    pairs = [
        (node, found)
        for node in index.nodes
        for link in node.declaration.links
        if (found := index.linked(node, link))
    ]
    first_passes: dict[Node, Node] = {}
    # What can be made in two passes comes last, since only there can a cycle be broken.
    for node, (other, *_) in sorted(pairs, key=lambda pair: bool(pair[1][0].declaration.late)):
        if try_dependency(node, other, Dependency.NEED):
            continue
        if other.declaration.late and other not in first_passes:
            first_passes[other] = _first_pass(index, other)
        add_dependency(node, first_passes.get(other, other), Dependency.NEED, cycles)
    for node, (_, *others) in pairs:
        add_acyclic_dependencies(node, others, Dependency.NEED)
    return list(first_passes.values())


def _first_pass(index: Index, node: Node) -> Node:
    """Return a copy of the state without the arguments that can be added afterwards."""
    low = {key: value for key, value in node.low.items() if key not in node.declaration.late}
    first = Node(low, declared_by(low), first_pass_of=node)
    for other in (other for other, why in node.waits_for.items() if why is Dependency.REQUISITE):
        add_dependency(first, other, Dependency.REQUISITE)
    add_dependency(node, first, Dependency.NEED)
    for link in first.declaration.links:
        add_acyclic_dependencies(first, index.linked(node, link), Dependency.NEED)
    return first


def _order_by_slots(others: Sequence[Node], index: Index) -> None:
    """Make a state that is not a cloud state wait for the resources that its slots read."""
    for node in others:
        links = (
            link for value in arguments_of(node.low).values() for link in deferred_links(value)
        )
        named = (it for link in links for it in index.by_name.get((link.kind, link.name), ()))
        add_acyclic_dependencies(node, named, Dependency.NEED)


def _order_by_unnamed_needs(index: Index) -> None:
    """Make each state wait for what it needs without naming it, such as an internet gateway."""
    for node in index.nodes:

        def named(kind: str, node: Node = node) -> list[Mapping[str, Any]]:
            return [each.low for each in index.named(node, kind)]

        why = Dependency.NEED if index.scope_of(node) else Dependency.ORDER
        for kind in registry.kind(node.declaration.kind).unnamed_needs(node.low, named):
            add_acyclic_dependencies(node, index.beside(node, kind), why)


def _order_by_rivals(index: Index) -> None:
    """Run states that attach to one resource in turn, so that the later one sees a conflict."""
    last: dict[tuple[Any, ...], Node] = {}
    for node in index.nodes:
        own = node.declaration
        for link in (link for link in own.links if link.ref.host or link.ref.serves):
            key = (link.kind, link.name, own.region, own.profile)
            if key in last:
                try_dependency(node, last[key], Dependency.ORDER)
            last[key] = node
