"""Renders SLS files into the states that a job is about."""

from collections.abc import Collection, Sequence

from salt_ext.core.arguments import unknown
from salt_ext.core.deferred import references_in
from salt_ext.core.errors import InputError
from salt_ext.salt_io.compat import Low
from salt_ext.salt_io.syntax import SLOT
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
    faults = [f"{low['__id__']}: {each}" for low in chunks for each in reference_faults(low)]
    if faults:
        raise InputError("\n".join(faults))
    nodes = order.for_apply(chunks, engine.salt.ordered)
    return nodes if target is None else with_needs(nodes, _targets(nodes, target))


def for_destroy(
    engine: Engine, sls: Sequence[str], target: Collection[str] | None
) -> tuple[list[Node], list[Node]]:
    """Return the states whose resources are to go, and those that a destroy leaves alone."""
    chunks = engine.load(sls)
    for low in chunks:
        _convert_slots(low)
        for reference in references_in(low):
            reference.check()
    nodes = [Node(low, declared_by(low)) for low in chunks]
    Requisites(nodes).add_dependencies()
    chosen = nodes if target is None else _targets(nodes, target)
    going = teardown.with_blockers([*filter(teardown.is_removable, nodes)], chosen)
    return going, [node for node in chosen if not teardown.is_removable(node)]


def reference_faults(low: Low) -> list[str]:
    """Return what is wrong with a state's slots and references. Good slots become references."""
    faults = _convert_slots(low)
    for reference in references_in(low):
        try:
            reference.check()
        except InputError as error:
            faults.append(str(error))
            continue
        if not declared_by(low):
            faults.append(
                f"{low['state']}.{low['fun']} holds a reference to the {reference}, which only a "
                "cloud state can resolve. Use a slot there: "
                f"{SLOT}salt:{reference.kind}.get({reference.name}).{reference.attribute}"
            )
    return list(dict.fromkeys(faults))


def _targets(nodes: Sequence[Node], target: Collection[str]) -> list[Node]:
    known = {str(node.low["__id__"]) for node in nodes}
    if strangers := [each for each in target if each not in known]:
        raise InputError(f"`target` takes state ids, and {unknown(strangers[0], known)}.")
    return [node for node in nodes if str(node.low["__id__"]) in target]


def _convert_slots(low: Low) -> list[str]:
    """
    Replace a cloud state's slots by references, and return the faults of those that are bad.

    Salt would evaluate a slot against the cloud as it is, and not as the plan leaves it.
    """
    if SLOT not in repr(low) or not declared_by(low):
        return []
    faults = []
    # The name must stay as it is, since it is part of the state's tag.
    for key in arguments_of(low).keys() - {"name"}:
        try:
            low[key] = slots.as_references(low[key])
        except InputError as error:
            faults.append(f"The slot in `{key}`: {error}")
    return faults
