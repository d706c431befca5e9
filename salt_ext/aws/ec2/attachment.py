"""What the kinds that attach to an instance share."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from salt_ext.aws.client import Account
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.kind import W
from salt_ext.core import dependents, registry
from salt_ext.core.errors import Blocked
from salt_ext.core.fields import Ref
from salt_ext.core.plan import Changes, Plan, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_named, label

HOST = Ref("aws_instance", host=True, serves=True)
_PRIMARY = 0
"""The device index of an instance's primary interface."""
_LATER = {"detach": 1, "attach": 2, "delete": 3, "assign_ips": 4}
"""In a replace, the new one takes the old one's place and its addresses once they are free."""


def host_of(reader: Reader, found: Resource) -> Resource | None:
    """The instance that has it, unless that is on its way out."""
    return reader.find("aws_instance", found["instance_id"]) if found.get("instance_id") else None


def in_use(noun: str, found: Resource, holder: str) -> Blocked:
    cause = f"The {noun} {label(found)} is in use by {holder}."
    return Blocked(cause).allowed_by("detach", "Set `detach: True` to take it away.")


def primary_interface(found: Resource) -> Blocked:
    """Return the error for taking an instance's primary interface from it, which EC2 refuses."""
    return Blocked(
        f"Network interface {label(found)} is the primary one of {found['instance_id']}. "
        "Remove that instance first."
    )


def other_host(reader: Reader, instance: str | None, found: Resource) -> Changes:
    """For ``contradictions``: a live instance has it, and the state names another."""
    host = host_of(reader, found) if instance else None
    if not instance or not host or is_named(host, [instance]):
        return {}
    if any(each["id"] == host["id"] for each in reader.matches("aws_instance", instance)):
        return {}
    return change("instance", label(host), instance)


def settled(aws: Account, instance: Resource) -> Resource:
    """EC2 attaches only to an instance that is running or stopped."""
    kind: Any = registry.kind("aws_instance")
    return dict(kind.settle(aws, [instance])[0])


class Attachable(Ec2Kind[W]):
    """Its arguments have ``instance``, ``detach`` and the one that :attr:`slot` names."""

    slot: ClassVar[str]
    """Where on the instance it is attached."""
    guarded = coexists = True
    attachment_key = "attachment_state"
    absent_operations = ("detach",)

    def is_part(self, found: Resource) -> bool:
        return bool(found["delete_on_termination"] and not found["token"])

    def came_with(self, host: Resource, found: Resource) -> bool:
        """Return whether ``found`` is a part that the instance ``host`` was launched with."""
        first = (_PRIMARY, host.get("root_device_name") or _PRIMARY)
        return found[self.slot] in first or bool(found["delete_on_termination"])

    def selected(self, reader: Reader, wanted: Any) -> list[Resource]:
        """A launch gives its parts the instance's name. Only their id or their slot means them."""

        def is_of_namesake(found: Resource) -> bool:
            if found.get("token") or wanted.name == found["id"]:
                return False
            host = host_of(reader, found)
            if not host or host["name"] != wanted.name or not self.came_with(host, found):
                return False
            return bool(getattr(wanted, self.slot) != found[self.slot])

        return [each for each in super().selected(reader, wanted) if not is_of_namesake(each)]

    def observe(self, reader: Reader, wanted: W, found: Resource) -> Resource:
        """``held`` tells an instance that stays from one that is letting go."""
        staying = found["attachment_state"] != "detaching" and host_of(reader, found)
        return {**found, "held": bool(staying)}

    def blockers(self, reader: Reader, wanted: W, found: Resource) -> list[Resource]:
        """Only its instance can be in the way, and the plan of its detachment says so."""
        return []

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        hosts, going = dependents.hosts(aws, self, found), found["attachment_state"] == "detaching"
        return [{**each, "leaving": each["leaving"] or going} for each in hosts]

    def contradictions(self, reader: Reader, wanted: Any, found: Resource) -> Changes:
        changes = super().contradictions(reader, wanted, found)
        hosts = reader.matches("aws_instance", wanted.instance) if wanted.instance else []
        if hosts and all(each.get("zone") not in (None, found["zone"]) for each in hosts):
            changes |= change("zone", found["zone"], hosts[0]["zone"])
        return changes | other_host(reader, wanted.instance, found)

    def claims(self, wanted: Any, found: Resource) -> Mapping[str, Any]:
        if not wanted.instance or (slot := getattr(wanted, self.slot) or found[self.slot]) is None:
            return {}
        return {f"{self.slot} {slot} of {wanted.instance}": found["id"]}

    def finish(self, reader: Reader, wanted: W, plan: Plan) -> Plan:
        plan.steps.sort(key=lambda step: _LATER.get(step.function.partition(".")[2], 0))
        return super().finish(reader, wanted, plan)

    def attachment_steps(self, wanted: Any, found: Resource) -> Iterator[Step]:
        if not wanted.instance:
            return
        changes = self.changes(wanted, found, "instance", self.slot)
        if changes or found["attachment_state"] == "detaching":
            yield from self.detachment(wanted, found)
            changes |= change("instance", None, wanted.instance)
            yield self.step("attach", found, changes, **wanted.given("instance", self.slot))

    def detachment(self, wanted: Any, found: Resource) -> Iterator[Step]:
        host = found["instance_id"]
        if found.get("held") and found[self.slot] == _PRIMARY:
            raise primary_interface(found)
        if found.get("held") and not wanted.detach:
            raise in_use(self.noun, found, f"{host} at `{self.slot}` {found[self.slot]}")
        if host:
            step = self.step("detach", found, change("instance", host, None))
            yield dataclasses.replace(step, cuts=True)

    def plan_delete(self, reader: Reader, wanted: W, found: Resource) -> Iterator[Step]:
        found = self.observe(reader, wanted, found)
        if found.get("held"):
            yield from self.detachment(wanted, found)
        yield self.delete_step(found)

    def has_live_host(self, aws: Account, found: Resource) -> bool:
        """An instance that is being terminated lets go by itself."""
        return bool(registry.kind("aws_instance").find_one(aws, found["instance_id"]))
