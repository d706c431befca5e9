"""Renders SLS files into the states that a job is about."""

from collections.abc import Collection, Sequence

from salt_ext.core.arguments import unknown
from salt_ext.core.deferred import references_in
from salt_ext.core.errors import InputError
from salt_ext.core.survey import SLOT
from salt_ext.salt_io.compat import Low
from salt_ext.stack import order, slots, teardown
from salt_ext.stack.declared import arguments_of, declared_by
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node, with_needs
from salt_ext.stack.requisites import Requisites


def for_apply(
    engine: Engine, sls: Sequence[str], target: Collection[str] | None = None
) -> list[Node]:
    """Return the states in the order of an apply. ``target`` picks some, with all they need."""
    chunks = engine.load(sls)
    for low in chunks:
        _convert_slots(low, strict=True)
    nodes = order.for_apply(chunks, engine.salt.ordered)
    for node in (node for node in nodes if not node.declared):
        if reference := next(references_in(node.low), None):
            low = node.low
            raise InputError(
                f"The state {low['__id__']} ({low['state']}.{low['fun']}) holds a reference to the "
                f"{reference}, which only a cloud state can resolve. Use a slot there: "
                f"{SLOT}salt:{reference.kind}.get({reference.name}).{reference.attribute}"
            )
    return nodes if target is None else with_needs(nodes, _targets(nodes, target))


def for_destroy(
    engine: Engine, sls: Sequence[str], target: Collection[str] | None
) -> tuple[list[Node], list[Node]]:
    """Return the states whose resources are to go, and those that a destroy leaves alone."""
    chunks = engine.load(sls)
    for low in chunks:
        _convert_slots(low, strict=False)
    nodes = [Node(low, declared_by(low)) for low in chunks]
    Requisites(nodes).add_dependencies()
    chosen = nodes if target is None else _targets(nodes, target)
    going = teardown.with_blockers([*filter(teardown.is_removable, nodes)], chosen)
    return going, [node for node in chosen if not teardown.is_removable(node)]


def _targets(nodes: Sequence[Node], target: Collection[str]) -> list[Node]:
    known = {str(node.low["__id__"]) for node in nodes}
    if strangers := [each for each in target if each not in known]:
        raise InputError(f"`target` takes state ids, and {unknown(strangers[0], known)}.")
    return [node for node in nodes if str(node.low["__id__"]) in target]


def _convert_slots(low: Low, strict: bool) -> None:
    """
    Replace a cloud state's slots by references.

    Salt would evaluate a slot against the cloud as it is, and not as the plan leaves it.
    """
    if SLOT not in repr(low) or not declared_by(low):
        return
    # The name must stay as it is, since it is part of the state's tag.
    for key in arguments_of(low).keys() - {"name"}:
        try:
            low[key] = slots.as_references(low[key])
        except InputError as error:
            if strict:
                raise InputError(f"The slot in `{key}` of {low['__id__']}: {error}") from None
