"""One read for many states. It only ever serves the answer "nothing to do"."""

import itertools
from collections.abc import Callable, Sequence

from salt_ext.core.resource import Resource, handles_of
from salt_ext.core.states import DeclaredState, Path, texts

PAGE = 200
"""
The names in the first read of a kind: EC2's limit on the values of a filter.

Each further read takes twice as many, since some kinds can only be read by listing them all.
"""
_PAGE_AFTER_A_CHANGE = 4
_LONGEST_NAME = 120


class Batch:
    """Answers a state's look-up from a read that also covered the states after it."""

    def __init__(self, states: Sequence[DeclaredState]) -> None:
        self._states = states
        self._columns: dict[Path, tuple[list[str], dict[str, int]]] = {}
        self._found: dict[str, dict[str, list[Resource]]] = {}
        self._pages: dict[str, int] = {}
        self._first_page = PAGE

    def drop(self) -> None:
        """Empty the cache. Pages then start small, or each change would cost a big read."""
        self._found.clear()
        self._pages.clear()
        self._first_page = _PAGE_AFTER_A_CHANGE

    def matches(
        self,
        key: str,
        name: str,
        state: DeclaredState,
        read: Callable[[list[str]], list[Resource]],
        stack: str | None,
    ) -> list[Resource]:
        """Return the resources with this name or id. A read also fetches the next states' own."""
        key = f"{key} {stack}"
        known = self._found.setdefault(key, {})
        if name not in known:
            size = self._pages.get(key, self._first_page)
            unread = (other for other in self._next(name, state) if other not in known)
            names = [name, *itertools.islice(unread, size - 1)]
            page: dict[str, list[Resource]] = {each: [] for each in names}
            try:
                for resource in read(names):
                    for handle in page.keys() & handles_of(resource, stack):
                        page[handle].append(resource)
            except Exception:
                self.drop()
                raise
            known.update(page)
            self._pages[key] = size * 2
        return known[name]

    def _next(self, name: str, state: DeclaredState) -> list[str]:
        """Return what later states of the same function have where ``state`` has ``name``."""
        for path in (path for path, text in texts(state.written) if text == name):
            names, positions = self._column(state.module, state.function, path)
            if name in positions:
                return names[positions[name] + 1 :]
        return []

    def _column(self, module: str, function: str, path: Path) -> tuple[list[str], dict[str, int]]:
        """Return the texts that the states of a function have at ``path``, and their positions."""
        key = (module, function, *path)
        if key not in self._columns:
            values = (
                text
                for each in self._states
                if each.module == module and each.function == function and path[0] in each.written
                for where, text in texts({path[0]: each.written[path[0]]})
                if where == path and 0 < len(text) <= _LONGEST_NAME
            )
            names = list(dict.fromkeys(values))
            self._columns[key] = names, {name: index for index, name in enumerate(names)}
        return self._columns[key]
