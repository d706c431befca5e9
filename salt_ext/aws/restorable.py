"""Kinds that AWS deletes after a delay. Until then a resource is absent, and can be restored."""

from typing import Annotated

from pydantic import Field

from salt_ext.aws.client import Account
from salt_ext.aws.kind import W
from salt_ext.aws.named import NamedKind
from salt_ext.core.errors import InputError
from salt_ext.core.finder import not_found
from salt_ext.core.hooks import hook
from salt_ext.core.operation import derived
from salt_ext.core.plan import Plan, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label, mark_of
from salt_ext.core.values import Name, Whole

RecoveryDays = Annotated[Whole, Field(ge=7, le=30)]


class Restorable(NamedKind[W]):
    @hook
    def send_restore(self, aws: Account, found: Resource) -> None:
        """Take back the deletion of ``found``, and wait until it can be used."""
        raise NotImplementedError

    def finish(self, reader: Reader, wanted: W, plan: Plan) -> Plan:
        """Plan a restore in place of a create, where a deleted resource still has the name."""
        plan = super().finish(reader, wanted, plan)
        deleted = [
            each
            for (kind, _), each in reader.cloud.work.reads.items()
            if kind == self.name and each["name"] == wanted.name
            if not self.alive(each) and _keeps_name(each)
        ]
        if plan.resource or not deleted:
            return plan
        found, owner = deleted[0], mark_of(deleted[0], "stack")
        if wanted.stack and owner != wanted.stack and (owner or not wanted.adopt):
            fix = f"`stack: {owner}`" if owner else "`adopt: True`"
            raise InputError(
                f"The {self.noun} {label(found)} awaits its deletion, keeps the name until then, "
                f"and is not this stack's. Set {fix} to restore it, or use another name."
            )
        step = self.step("restore", found, change("state", found["state"], "restored"))
        updates = self.plan_update(
            self.resolve(reader, self.without_create_only(wanted), found), found
        )
        return Plan([step, *updates], found)

    @derived()
    def restore(self, aws: Account, name: Name) -> Resource:
        """Take back the deletion of the {noun}."""
        matches = self.find(aws, [name], dead=True)
        if not (found := next(filter(_keeps_name, matches), next(iter(matches), None))):
            raise not_found(self.noun, name)
        if not self.alive(found):
            self.send_restore(aws, found)
        if marks := {key: it for key, it in aws.work.marks.items() if mark_of(found, key) != it}:
            self.write_marks(aws, found, marks, ())
        return self.until(aws, found)


def _keeps_name(found: Resource) -> bool:
    """Return whether a deleted resource still has its name. A key has it only with its alias."""
    return bool(found.get("alias", True))
