"""Turns the states of a stack, and its orphans, into the `absent` states that remove them."""

import dataclasses
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from salt_ext.core import registry
from salt_ext.core.resource import digest
from salt_ext.salt_io.compat import Low
from salt_ext.stack import needs, slots
from salt_ext.stack.declared import Declared, Link, is_native, kind_named
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Dependency, Node, in_order, try_dependency
from salt_ext.stack.index import Index
from salt_ext.stack.order import order_removals
from salt_ext.stack.owned import Owned

_COPIED_TO_REMOVAL = ("unless", "onlyif", "creates", "failhard", "no_log")
"""A condition that keeps a state from managing its resource also keeps it from removing it."""


def is_removable(node: Node) -> bool:
    """Return whether the state makes a resource, for which there is an ``absent`` state."""
    return bool(node.declared and node.declared.absent and not node.declared.removes)


def with_blockers(nodes: Sequence[Node], targets: Collection[Node]) -> list[Node]:
    """Return the targets, and the states whose resources would block their removal."""
    holders: dict[Node, list[Node]] = {}
    for node, link, other in Index(nodes).edges():
        if link.ref.holds and not link.ref.host:
            holders.setdefault(other, []).append(node)
    chosen, queue = set(targets), list(targets)
    for node in queue:
        queue += (fresh := [each for each in holders.get(node, ()) if each not in chosen])
        chosen.update(fresh)
    return [node for node in nodes if node in chosen]


def removals(
    engine: Engine, origins: Sequence[Node], orphans: Sequence[Owned], owned: Sequence[Owned]
) -> list[Node]:
    """
    Return a removal for each of ``origins`` and ``orphans``, in an order that works.

    ``origins`` must have the dependencies that their requisites give. ``owned`` is all that the
    stack owns. From here on, the engine's ``absent`` states delete only what is proven to be
    salt-ext's.
    """
    engine.options = dataclasses.replace(engine.options, destroying=True)
    high: dict[str, Any] = {}
    sources: dict[str, Node | Owned] = {}
    everything: list[Node | Owned] = [*orphans, *reversed(origins)]
    for source in everything:
        name, body = (
            _of_state(source, len(high) + 1)
            if isinstance(source, Node)
            else _of_orphan(source, len(high) + 1, engine.salt.saltenv)
        )
        ids = (f"{name}{f' ({n})' * (n > 1)}" for n in itertools.count(1))
        state_id = next(each for each in ids if each not in high)
        high[state_id], sources[state_id] = body, source
    names = _names(owned)
    nodes: dict[Node | Owned, Node] = {}
    for low in engine.compile(high):
        source = sources[low["__id__"]]
        if isinstance(source, Node):
            nodes[source] = Node(low, dataclasses.replace(source.declaration, removes=True))
        else:
            nodes[source] = Node(low, _declared(source, names), orphan=True)
    for user, used in needs.recorded_uses(orphans):
        try_dependency(nodes[used], nodes[user], Dependency.NEED)
    hints = [(nodes[it], nodes[origin]) for origin in origins for it in _required(origin, nodes)]
    order_removals(list(nodes.values()), hints)
    return list(in_order(nodes.values()))


def _of_state(node: Node, order: int) -> tuple[str, dict[str, Any]]:
    """Return the id and the body of the state that undoes this one."""
    assert node.declaration.absent
    low, (function, arguments) = node.low, node.declaration.absent
    selectors = ("name", *registry.kind(node.declaration.kind).selectors)
    values = {
        key: value
        for key, value in {"name": low["name"], **arguments}.items()
        # What such a slot asks about may be gone, and then Salt would fail the state.
        if key in selectors or not is_native(low) or not any(slots.named_by(value))
    }
    values |= {key: low[key] for key in _COPIED_TO_REMOVAL if key in low}
    return low["__id__"], _body(function, values, order, low)


def _of_orphan(orphan: Owned, order: int, saltenv: str) -> tuple[str, dict[str, Any]]:
    """Return the id and the body of the state that deletes an orphan."""
    values = {**orphan.place.arguments, "stack": orphan.stack, "name": orphan.resource["id"]}
    origin = {"__sls__": next(iter(orphan.files), orphan.stack), "__env__": saltenv}
    # Salt splits a state's tag at "_|-", and keeps ids that start with "__" for itself.
    name = orphan.name.replace("_|-", "_").lstrip("_") or orphan.kind
    return name, _body(f"{orphan.kind}.absent", values, order, origin)


def _body(function: str, values: Mapping[str, Any], order: int, low: Low) -> dict[str, Any]:
    module, _, name = function.partition(".")
    values = {**values, "name": str(values["name"]), "order": order}
    origin: dict[str, Any] = {key: low[key] for key in ("__sls__", "__env__") if key in low}
    return {module: [name, *({key: value} for key, value in values.items())], **origin}


def _names(owned: Sequence[Owned]) -> dict[tuple[str, Any], str]:
    """Return the name of each resource, by its kind and by its id or its ARN."""
    return {(it.kind, it.resource.get(key)): it.name for it in owned for key in ("id", "arn")}


def _declared(orphan: Owned, names: Mapping[tuple[str, Any], str]) -> Declared:
    """Return what an orphan declares. No file says what it names, so the resource itself does."""
    links = [
        Link(ref, names.get((kind_named(ref), value), value))
        for ref, value in needs.references_shown(orphan.kind, orphan.resource)
    ]
    given = orphan.place.arguments
    return Declared(
        orphan.kind,
        orphan.name,
        tuple(links),
        (f"{orphan.kind}.absent", {}),
        removes=True,
        region=given.get("region"),
        profile=digest(repr(given.get("profile"))),
    )


def _required(node: Node, among: Collection[object]) -> Iterator[Node]:
    """Yield the states of ``among`` that a state requires, directly or through other states."""
    seen, queue = set(node.waits_for), list(node.waits_for)
    for other in queue:
        if other in among:
            yield other
        else:
            queue += (fresh := [each for each in other.waits_for if each not in seen])
            seen.update(fresh)
