"""The graph of which state waits for which. It refuses a dependency that would close a cycle."""

import enum
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from salt_ext.core.errors import InputError
from salt_ext.salt_io.compat import Low
from salt_ext.stack.declared import Declared


class Dependency(enum.IntEnum):
    """Why a state waits for another. Where there are two reasons, the higher one counts."""

    ORDER = 0
    """The state runs after the other, whatever the other's outcome."""
    NEED = 1
    """The state is skipped if the other fails."""
    REQUISITE = 2
    """A requisite joins them, so Salt decides what the other's outcome means."""


@dataclass(eq=False)
class Node:
    """One state of a run. ``declared`` is None if it is not a cloud state."""

    low: Low = field(repr=False)
    declared: Declared | None
    waits_for: dict["Node", Dependency] = field(default_factory=dict, repr=False)
    awaited_by: list["Node"] = field(default_factory=list, repr=False)
    phase: int = 0
    """No state starts until all of the earlier phases are done."""
    first_pass_of: "Node | None" = field(default=None, repr=False)
    """The whole state, if this node only creates its resource ahead of it, to break a cycle."""
    orphan: bool = False
    """No file has this state: a prune wrote it, to delete an orphan."""

    @property
    def declaration(self) -> Declared:
        """``declared``, for a node that is known to be a cloud state."""
        assert self.declared
        return self.declared

    @property
    def label(self) -> str:
        module = self.declared.kind if self.declared else "{state}.{fun}".format_map(self.low)
        return f"{module} {self.declared.name if self.declared else self.low['__id__']}"


class Cycle(InputError):
    """``node`` cannot wait for ``other``, which waits for it already."""

    def __init__(self, node: Node, other: Node) -> None:
        ids = [str(each.low["__id__"]) for each in (node, *_path(other, node))]
        super().__init__(
            f"These states wait for each other in a cycle: {' -> '.join(ids)}. "
            "Each names or requires the next. Drop one of those requisites or references."
        )
        self.node = node


Cycles = list[Cycle] | None
"""A list that collects the cycles, or None if the first one is to be raised."""


def add_dependency(node: Node, other: Node, why: Dependency, cycles: Cycles = None) -> None:
    """Make ``node`` wait for ``other``, or report the cycle that this would close."""
    if not try_dependency(node, other, why):
        if cycles is None:
            raise Cycle(node, other)
        cycles.append(Cycle(node, other))


def try_dependency(node: Node, other: Node, why: Dependency) -> bool:
    """Make ``node`` wait for ``other``, or return False if that would close a cycle."""
    if other not in node.waits_for and (node is other or (node.awaited_by and _path(other, node))):
        return False
    _add(node, other, why)
    return True


def add_acyclic_dependencies(node: Node, others: Iterable[Node], why: Dependency) -> None:
    """Make ``node`` wait for those of ``others`` that do not already wait for it."""
    if others := list(others):
        waiting, queue = {node}, [node]
        for each in queue:
            queue += (fresh := [later for later in each.awaited_by if later not in waiting])
            waiting.update(fresh)
        for other in others:
            if other not in waiting:
                _add(node, other, why)


def in_order(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yield the states in the given order, each after all that it waits for, as Salt does."""
    seen: set[Node] = set()
    stack: list[tuple[Node | None, Iterator[Node]]] = [(None, iter(nodes))]
    while stack:
        node, rest = stack[-1]
        if other := next((each for each in rest if each not in seen), None):
            seen.add(other)
            stack.append((other, iter(other.waits_for)))
            continue
        stack.pop()
        if node:
            yield node


def with_needs(nodes: Sequence[Node], targets: Iterable[Node]) -> list[Node]:
    """Return the targets and all that they name or require, and cut them off from the rest."""
    queue = list(targets)
    chosen = set(queue)
    for node in queue:
        needs = [other for other, why in node.waits_for.items() if why is not Dependency.ORDER]
        # A state is applied whole, or not at all.
        needs += [node.first_pass_of] if node.first_pass_of else []
        queue += (fresh := [each for each in needs if each not in chosen])
        chosen.update(fresh)
    for node in chosen:
        node.waits_for = {other: why for other, why in node.waits_for.items() if other in chosen}
        node.awaited_by = [other for other in node.awaited_by if other in chosen]
    return [node for node in nodes if node in chosen]


def _add(node: Node, other: Node, why: Dependency) -> None:
    if other not in node.waits_for:
        other.awaited_by.append(node)
    node.waits_for[other] = max(why, node.waits_for.get(other, why))


def _path(start: Node, goal: Node) -> list[Node]:
    """Return the shortest chain of dependencies from ``start`` to ``goal``, or an empty list."""
    came_from: dict[Node, Node | None] = {start: None}
    queue = deque([start])
    while queue and goal not in came_from:
        node = queue.popleft()
        for other in node.waits_for:
            if other not in came_from:
                came_from[other] = node
                queue.append(other)
    path, step = [], goal if goal in came_from else None
    while step:
        path.append(step)
        step = came_from[step]
    return path[::-1]
