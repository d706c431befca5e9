"""Tells whether the states of a run declare a resource. When in doubt, they do."""

from collections.abc import Iterator, Mapping, Sequence

from salt_ext.core import registry
from salt_ext.core.deferred import PREFIX
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import mark_of
from salt_ext.salt_io.compat import Result
from salt_ext.salt_io.syntax import SLOT
from salt_ext.stack.declared import is_native
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.owned import Owned, normalized
from salt_ext.stack.places import Places
from salt_ext.stack.report import resources_in


class Coverage:
    """A state covers the ids that it has read. A state that read nothing covers by its name."""

    def __init__(
        self, engine: Engine, places: Places, nodes: Sequence[Node], results: Mapping[Node, Result]
    ) -> None:
        self._claims, self._places = engine.history.claims, places.used
        self._ids: set[tuple[str, str]] = set()
        self._unsure: list[Node] = []
        """The states that failed, or that a condition kept from looking for their resource."""
        for node in (node for node in nodes if node.declared):
            result = results[node]
            self._ids |= {(node.declaration.kind, each["id"]) for each in resources_in(result)}
            self._ids |= {(each["kind"], each["id"]) for each in result.get("removed", ())}
            # A resource that another kind has made, and that this state makes its own.
            self._ids |= {(each["kind"], each["id"]) for each in result.get("takes_over", ())}
            looked = result.get("resource") or result.get("action") == "create"
            if result["result"] is False or not looked:
                self._unsure.append(node)

    def covers(self, owned: Owned) -> bool:
        return (
            (owned.kind, owned.resource["id"]) in self._ids
            or any(key in self._claims for key in self._claim_keys(owned))
            or any(_may_declare(node, owned) for node in self._unsure)
        )

    def _claim_keys(self, owned: Owned) -> Iterator[str]:
        """Yield the keys under which an old state claims a resource beside its own."""
        for place in self._places:
            if place.provider == owned.place.provider:
                try:
                    yield f"{place.cloud.key(owned.kind)} {owned.resource['id']}"
                except CloudError:
                    continue


def _may_declare(node: Node, owned: Owned) -> bool:
    low, found = node.low, owned.resource
    if low.get("__sls__") in owned.files and not is_native(low) and not node.declaration.removes:
        # An old state makes resources of other kinds, under names of its own choosing.
        return True
    if node.declaration.kind != owned.kind:
        return False
    names = {
        normalized(it) for it in (node.declaration.name, low.get("renamed_from")) if it is not None
    }
    if not names.isdisjoint(owned.names):
        return True
    if node.declaration.removes:
        return False
    kind = registry.kind(owned.kind)
    name_is_a_label = kind.renamable and not mark_of(found, "name")
    name_is_deferred = PREFIX in node.declaration.name or node.declaration.name.startswith(SLOT)
    name_is_short = not kind.renamable and any(it in normalized(found["id"]) for it in names)
    return name_is_a_label or name_is_deferred or name_is_short
