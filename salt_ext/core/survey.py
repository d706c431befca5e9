"""For an export: the resources of a place, and the name or id by which a state can find each."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from salt_ext.core import discovery
from salt_ext.core.resource import Resource


@dataclass
class State:
    """A state that the export writes."""

    function: str
    name: str
    resource_id: str
    arguments: dict[str, Any]
    """The state's arguments. One that is None is left out."""


class Survey:
    """Lists each kind once. ``within`` narrows that to one scope, such as ``{"vpc_id": ...}``."""

    def __init__(
        self,
        call: Callable[..., Any],
        within: Mapping[str, str],
        is_usable_name: Callable[[str | None], bool],
    ) -> None:
        self.call, self.within = call, within
        self.is_usable_name = is_usable_name
        """Tells whether a state file can find a resource by a name."""
        self.notes: list[str] = []
        """What the export leaves out, and why."""
        self._found: dict[str, dict[str, Resource]] = {}
        self._counts: dict[str, Counter[Any]] = {}

    def all(self, kind: str) -> list[Resource]:
        return list(self._read(kind).values())

    def get(self, kind: str, value: str | None, attribute: str = "id") -> Resource | None:
        if attribute == "id" or not value:
            return self._read(kind).get(value) if value else None
        return next((each for each in self.all(kind) if each.get(attribute) == value), None)

    def handle(self, kind: str, value: str | None, attribute: str = "id") -> str | None:
        """Return the resource's name if no other in its scope has it, or else ``value``."""
        if attribute != "name" and (found := self.get(kind, value, attribute)):
            alone = self._counts[kind][_scoped_name(kind, found)] == 1
            return found["name"] if alone and self.is_usable_name(found["name"]) else value
        return value

    def anywhere(self, kind: str, resource_id: str | None) -> str | None:
        """Return the resource's name if no other in the whole region has it, or else its id."""
        handle = self.handle(kind, resource_id)
        alone = handle == resource_id or len(self.call(f"{kind}.list", names=[handle])) == 1
        return handle if alone else resource_id

    def handles(self, kind: str, values: Iterable[str], attribute: str = "id") -> list[str]:
        return sorted(self.handle(kind, each, attribute) or each for each in values)

    def _read(self, kind: str) -> dict[str, Resource]:
        if kind not in self._found:
            scope = discovery.load(kind).scope_arguments
            narrowed = {it.name: self.within[it.key] for it in scope if it.key in self.within}
            found = self.call(f"{kind}.list", **narrowed)
            self._found[kind] = {each["id"]: each for each in found}
            self._counts[kind] = Counter(_scoped_name(kind, each) for each in found)
        return self._found[kind]


def _scoped_name(kind: str, resource: Resource) -> tuple[Any, ...]:
    scope = discovery.load(kind).scope_arguments
    return (*(str(resource.get(each.key)) for each in scope), resource["name"])
