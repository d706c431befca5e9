"""Finds the states that Salt's requisites point at. Salt decides what their outcomes mean."""

import fnmatch
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from salt_ext.stack.graph import Cycles, Dependency, Node, add_acyclic_dependencies, add_dependency

WAITING = (
    *("require", "require_any", "watch", "watch_any"),
    *("onchanges", "onchanges_any", "onfail", "onfail_any", "onfail_all"),
)


class Requisites:
    """An index of states by id, name and SLS. Salt has already reversed the ``_in`` forms."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._nodes = nodes
        self._index: dict[str, dict[str, list[Node]]] = defaultdict(lambda: defaultdict(list))
        for node in nodes:
            low = node.low
            for key in ("id", low["state"]):
                for handle in {str(low["__id__"]), str(low["name"])}:
                    self._index[key][handle].append(node)
            for sls in (low.get("__sls__"), *low.get("__sls_included_from__", ())):
                self._index["sls"][str(sls)].append(node)

    def add_dependencies(self, cycles: Cycles = None) -> None:
        """Make each state wait for the states that its requisites name."""
        for node in self._nodes:
            for other in self.targets(node, WAITING):
                # A pattern, or a name that two states share, may match the state itself.
                if other is not node:
                    add_dependency(node, other, Dependency.REQUISITE, cycles)
            for other in self.targets(node, ("prereq",)):
                add_dependency(other, node, Dependency.NEED, cycles)

    def order_previews(self) -> None:
        """Make a state with a ``prereq`` wait for all that its target needs to be previewed."""
        for node in self._nodes:
            for other in self.targets(node, ("prereq",)):
                add_acyclic_dependencies(node, other.waits_for, Dependency.ORDER)

    def previewed(self) -> set[Node]:
        """Return the states at both ends of every ``prereq``."""
        return {
            each
            for node in self._nodes
            for other in self.targets(node, ("prereq",))
            for each in (node, other)
        }

    def targets(self, node: Node, words: Sequence[str]) -> Iterator[Node]:
        """Yield the states that a node names under any of these requisite words."""
        for _, key, pattern in _entries(node, words):
            yield from self._matching(key, pattern)

    def missing(self, node: Node, words: Sequence[str]) -> Iterator[str]:
        """Yield each requisite that matches no state. An SLS may be required and hold none."""
        for word, key, pattern in _entries(node, words):
            if key != "sls" and not any(self._matching(key, pattern)):
                yield f"`{word}: {pattern}`" if key == "id" else f"`{word}: {key}: {pattern}`"

    def _matching(self, key: str, pattern: str) -> Iterator[Node]:
        handles = self._index[key]
        is_glob = pattern not in handles and any(char in pattern for char in "*?[")
        for handle in fnmatch.filter(handles, pattern) if is_glob else [pattern]:
            yield from handles.get(handle, ())


def _entries(node: Node, words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each requisite as its word, the state module or ``id`` or ``sls``, and the pattern."""
    for word in words:
        for entry in node.low.get(word) or ():
            pairs = entry.items() if isinstance(entry, Mapping) else [("id", entry)]
            yield from ((word, str(key).partition(".")[0], str(value)) for key, value in pairs)
