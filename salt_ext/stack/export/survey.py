"""What a region holds, and by which name or id a state can tell each resource."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from salt_ext.core.resource import Resource
from salt_ext.stack.declared import GROUP, INSTANCE, INTERFACE, NAT, SUBNET, TABLE
from salt_ext.stack.export.document import is_usable

_NAMED_WITHIN_VPC = (SUBNET, TABLE, GROUP, NAT, INSTANCE, INTERFACE)


class Survey:
    """With ``vpc_id``, the kinds that are named within a VPC are read from that one alone."""

    def __init__(self, call: Callable[..., Any], vpc_id: str | None) -> None:
        self.call, self.vpc_id = call, vpc_id
        self.notes: list[str] = []
        self._found: dict[str, dict[str, Resource]] = {}
        self._counts: dict[str, Counter[Any]] = {}

    def all(self, kind: str) -> list[Resource]:
        return list(self._read(kind).values())

    def get(self, kind: str, resource_id: str | None) -> Resource | None:
        return self._read(kind).get(resource_id) if resource_id else None

    def handle(self, kind: str, resource_id: str | None) -> str | None:
        """The name, if that tells the resource from all others; else the id."""
        if found := self.get(kind, resource_id):
            alone = self._counts[kind][_scoped_name(kind, found)] == 1
            return found["name"] if alone and is_usable(found["name"]) else resource_id
        return resource_id

    def anywhere(self, kind: str, resource_id: str | None) -> str | None:
        """The same, for a state that looks the name up in the whole region."""
        handle = self.handle(kind, resource_id)
        alone = handle == resource_id or len(self.call(f"{kind}.list", names=[handle])) == 1
        return handle if alone else resource_id

    def handles(self, kind: str, ids: Iterable[str]) -> list[str]:
        return sorted(self.handle(kind, each) or each for each in ids)

    def _read(self, kind: str) -> dict[str, Resource]:
        if kind not in self._found:
            narrowed = {"vpc": self.vpc_id} if self.vpc_id and kind in _NAMED_WITHIN_VPC else {}
            found = self.call(f"{kind}.list", **narrowed)
            self._found[kind] = {each["id"]: each for each in found}
            self._counts[kind] = Counter(_scoped_name(kind, each) for each in found)
        return self._found[kind]


def _scoped_name(kind: str, resource: Resource) -> tuple[str | None, str | None]:
    return resource["vpc_id"] if kind in _NAMED_WITHIN_VPC else None, resource["name"]
