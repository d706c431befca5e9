"""The states of a run, as ``salt_io`` describes them to the engine."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

Path = tuple[Any, ...]

_NAMING_NOTHING = frozenset({"tags", "profile", "description"})


@dataclass(frozen=True, eq=False)
class DeclaredState:
    """One state of a run. Its arguments are not checked yet, so they may hold anything."""

    key: str
    """Tells the state from all others of the run, and finds its result."""
    id: str
    """The state's id in its file."""
    module: str
    function: str
    name: str
    written: Mapping[str, Any] = field(repr=False)
    """The arguments as the author wrote them, ``name`` included."""
    kind: str
    """The kind that the state manages. It differs from ``module`` under an old name."""
    goal: str
    """The kind's own name for ``function``, such as ``present``."""
    arguments: Mapping[str, Any] = field(repr=False)
    """The arguments under the kind's own names."""
    sls: str | None = None
    saltenv: str | None = None
    removes: bool = False
    """The state declares something absent."""
    parallel: bool = False
    """The state runs in a process of its own, beside others."""
    retried: bool = False
    """The state may run again and again, until it succeeds."""
    previewed: bool = False
    """The state is only being asked what it would do, in the middle of a real run."""
    conditional: bool = False
    """The state may be skipped, or has arguments that are known only when its turn comes."""

    @property
    def label(self) -> str:
        """What a message calls the state: ``web (aws_instance.present)``."""
        return f"{self.id} ({self.module}.{self.function})"


def texts(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Yield each text in a state's arguments that may name a resource, with the keys above it."""
    if isinstance(value, str):
        yield path, value.strip()
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if key not in _NAMING_NOTHING:
                yield from texts(item, (*path, key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts(item, path)
