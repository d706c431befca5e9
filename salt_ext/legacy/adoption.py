"""How the old states find a resource, and how much of one that exists they leave alone."""

from typing import Any, ClassVar

from salt_ext.core.kind import Kind
from salt_ext.core.plan import Plan, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label


class OldKind(Kind[Any, Any]):
    """Finds a resource as the old states did. It is listed before the native kind as a base."""

    finishing: ClassVar[tuple[str, ...]] = ()
    """
    Create-only fields that take a second call. On a resource of our own making they converge,
    or a run that was killed between the two calls could never be finished.
    """
    remarked: ClassVar[tuple[str, ...]] = ()
    """Create-only fields whose difference is worth a word in the comment."""

    def scope(self, reader: Reader, wanted: Any) -> dict[str, Any]:
        """A name is unique in the region. The VPC only chooses between namesakes."""
        several = len(reader.matches(self.name, wanted.name)) > 1
        return super().scope(reader, wanted) if several else {}

    def resolve(self, reader: Reader, wanted: Any, found: Resource | None) -> Any:
        if found and not found.get("token"):
            wanted = wanted.but(**dict.fromkeys(self.finishing))
        return super().resolve(reader, wanted, found)

    def finish(self, reader: Reader, wanted: Any, plan: Plan) -> Plan:
        plan = super().finish(reader, wanted, plan)
        if (found := plan.resource) and not is_planned(found["id"]):
            plan.notes += [
                f"`{field}` applies only at creation; {label(found)} keeps {part['old']!r}."
                for field, part in self.changes(wanted, found, *self.remarked).items()
            ]
        return plan


class OldSelectors(Kind[Any, Any]):
    """Declares the old arguments whose being empty refuses a delete. ``Job`` tells the gate."""

    narrowing: tuple[tuple[str, ...], ...] = ()
    """Each group holds the spellings of one argument."""
    not_narrowing: ClassVar[tuple[str, ...]] = ()
    """The native kind's selectors that may be empty in the old state."""


class Existing(Kind[Any, Any]):
    """Fails where the resource is missing, for an old state that only changes one."""

    def choose(self, reader: Reader, wanted: Any, matches: list[Resource]) -> list[Resource]:
        reader.ref(self.name, wanted.name)
        return super().choose(reader, wanted, matches)


def planned_resources(reader: Reader, kind: str, **fields: Any) -> list[Resource]:
    """Return what earlier states of a dry run would have made, by keys other than its name."""
    return [each for each in reader.planned(kind) if fields.items() <= each.items()]
