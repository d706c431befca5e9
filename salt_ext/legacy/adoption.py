"""How the old states find a resource, and how much of one that exists they leave alone."""

from typing import Any, ClassVar

from salt_ext.bridge.aws import AwsKind
from salt_ext.core.look import Look
from salt_ext.core.plan import Plan, differences, is_planned
from salt_ext.core.resource import Resource, label


class OldKind(AwsKind[Any]):
    """Goes before a native kind among the bases of its old variant."""

    finishing: ClassVar[tuple[str, ...]] = ()
    """
    Create-only fields that take a second call. On a resource of our own making they converge,
    or a run that was killed between the two calls could never be finished.
    """
    noted: ClassVar[tuple[str, ...]] = ()
    """Create-only fields whose difference is worth a word in the comment."""

    def scope(self, look: Look, wanted: Any) -> dict[str, Any]:
        """A name is unique in the region. The VPC only chooses between namesakes."""
        several = len(look.matches(self.module, wanted.name)) > 1
        return super().scope(look, wanted) if several else {}

    def resolve(self, look: Look, wanted: Any, found: Resource | None) -> Any:
        if found and not found.get("token"):
            wanted = wanted.but(**dict.fromkeys(self.finishing))
        return super().resolve(look, wanted, found)

    def present(self, look: Look, wanted: Any) -> Plan:
        plan = super().present(look, wanted)
        if (found := plan.resource) and not is_planned(found["id"]):
            plan.notes += [
                f"`{field}` applies only at creation; {label(found)} keeps {part['old']!r}."
                for field, part in differences(wanted, found, *self.noted).items()
            ]
        return plan


def sketches(look: Look, kind: str, **fields: Any) -> list[Resource]:
    """What earlier states of a dry run would have made, found by something other than its name."""
    key = look.key(kind)
    made = {
        each["id"]: each
        for (place, _), resources in look.run.history.made.items()
        if place == key
        for each in resources
    }
    return [
        each
        for each in made.values()
        if fields.items() <= each.items() and not look.is_gone(kind, each["id"])
    ]
