"""One read for many states. It serves the answer "nothing to do" and dry runs, never a write."""

import itertools
from collections.abc import Callable, Mapping, Sequence

from salt_ext.core.deferred import PREFIX
from salt_ext.core.replies import Replies
from salt_ext.core.resource import Resource, handles_of
from salt_ext.core.states import DeclaredState, Path, texts

PAGE = 200
"""
The names in the first read of a kind: EC2's limit on the values of a filter.

Each further read takes twice as many, since some kinds can only be read by listing them all.
"""
_PAGE_AFTER_A_CHANGE = 4
_LONGEST_NAME = 120
_CALM_STATES = 4
"""After a change, so many states must have nothing to do before the run reads ahead again."""

Read = Callable[[list[str]], list[Resource]]


def is_batchable(name: str) -> bool:
    """Return whether a text of an unchecked state may be sent as a name, beside others."""
    return 0 < len(name) <= _LONGEST_NAME and PREFIX not in name


class Batch:
    """Answers a state's look-up from a read that also covered the states after it."""

    def __init__(self, states: Sequence[DeclaredState]) -> None:
        self._states = states
        self._columns: dict[Path, tuple[list[str], dict[str, int]]] = {}
        self._found: dict[str, dict[str, list[Resource]]] = {}
        self._pages: dict[str, int] = {}
        self._first_page = PAGE
        self._calm: int | None = None
        """How many states have had nothing to do since the last change, if there was one."""
        self.replies = Replies()
        self.covered: set[str] = set()
        """The keys of the states that have been read ahead for."""

    def drop(self) -> None:
        """Empty the cache. Pages then start small, or each change would cost a big read."""
        self._found.clear()
        self._pages.clear()
        self._first_page = _PAGE_AFTER_A_CHANGE
        self._calm, self.replies, self.covered = 0, Replies(), set()

    def note_served(self) -> None:
        """Count a state that the batch has shown to have nothing to do."""
        if self._calm is not None:
            self._calm += 1

    @property
    def horizon(self) -> int | None:
        """For how many states to read ahead: for all, or after a change for more and more."""
        if self._calm is None:
            return None
        return 2 * self._calm if self._calm >= _CALM_STATES else 0

    def matches(
        self, key: str, name: str, state: DeclaredState, read: Read, stack: str | None
    ) -> list[Resource]:
        """Return the resources with this name or id. A read also fetches the next states' own."""
        known = self._found.setdefault(place := f"{key} {stack}", {})
        if name not in known:
            size = self._pages.get(place, self._first_page)
            unread = (other for other in self._next(name, state) if other not in known)
            try:
                self.fill(key, [name, *itertools.islice(unread, size - 1)], read, stack)
            except Exception:
                # The fault may be one name's, and every later state would meet it again.
                self._pages[place] = _PAGE_AFTER_A_CHANGE
                raise
            self._pages[place] = size * 2
        return known[name]

    def fill(
        self, key: str, names: Sequence[str], read: Read, stack: str | None
    ) -> Mapping[str, list[Resource]]:
        """Read those of the names that are not known yet, and return all that is known by name."""
        known = self._found.setdefault(f"{key} {stack}", {})
        page: dict[str, list[Resource]] = {each: [] for each in names if each not in known}
        for resource in read(list(page)) if page else ():
            for handle in handles_of(resource, stack):
                if handle in page:
                    page[handle].append(resource)
        known.update(page)
        return known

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
                if where == path and is_batchable(text)
            )
            names = list(dict.fromkeys(values))
            self._columns[key] = names, {name: index for index, name in enumerate(names)}
        return self._columns[key]
