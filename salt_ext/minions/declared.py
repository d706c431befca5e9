"""The machines that SLS files declare. They are only looked up, so no drift hides one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from salt_ext.aws.autoscaling.asg.members import active
from salt_ext.aws.client import Account
from salt_ext.core import marking, planner, registry
from salt_ext.core.connection import Work
from salt_ext.core.errors import CloudError, NotFound
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, mark_of, without_none
from salt_ext.core.values import yes_or_no
from salt_ext.minions import machines
from salt_ext.minions.machines import Machine
from salt_ext.salt_io.attributes import Attributes
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.runs import run_of
from salt_ext.stack import loading
from salt_ext.stack.declared import is_native
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.places import Places

_INSTANCE, _GROUP = "aws_instance", "aws_asg"
_SOURCES = ("aws_launch_template", "aws_launch_config")


class Declared:
    def __init__(self, engine: Engine, sls: Sequence[str], target: Sequence[str] | None) -> None:
        self._engine = engine
        nodes = loading.for_apply(engine, sls, target)
        self._nodes = [
            each
            for each in nodes
            if is_native(each.low) and not each.first_pass_of and not each.declaration.removes
        ]
        self.accounts: list[Account] = [
            each.cloud for each in Places(engine, nodes).used if isinstance(each.cloud, Account)
        ]

    def machines(self, errors: list[str]) -> list[Machine]:
        """A state whose machines cannot be listed adds to ``errors``, and hides no other's."""
        found: dict[str, Machine] = {}
        for node in (each for each in self._nodes if each.declaration.kind in (_INSTANCE, _GROUP)):
            try:
                for machine in self._machines(node):
                    earlier = found.get(machine.id, machine)
                    if machine.is_unclaimed != earlier.is_unclaimed:
                        # Only the state that owns the machine has a say.
                        machine = earlier = earlier if machine.is_unclaimed else machine
                    found[machine.id] = replace(
                        machine,
                        group=machine.group or earlier.group,
                        expected=machine.expected or earlier.expected,
                        named_by_id=machine.named_by_id or earlier.named_by_id,
                    )
            except NotFound:
                # Its subnet or its VPC is not there, so neither is it.
                continue
            except CloudError as error:
                errors.append(f"Cannot list the machines of {node.label}: {error}")
        return list(found.values())

    def _machines(self, node: Node) -> Iterator[Machine]:
        for aws, each, is_unclaimed in self._selected(node):
            if node.declaration.kind == _INSTANCE:
                by_id = each["id"] == node.declaration.name or bool(node.low.get("instance_ids"))
                expected = bool(node.low.get("minion"))
                found = [Machine(aws, each, expected=expected, named_by_id=by_id)]
            else:
                ids = [member["id"] for member in active(each)]
                found = machines.members(aws, each, ids, self._launches_minions(node))
            if is_unclaimed:
                # A stack may use a namesake that is nobody's, but does not vouch for it.
                found = [replace(it, is_unclaimed=True) for it in found if it.expected]
            yield from found

    def _launches_minions(self, group: Node) -> bool:
        return yes_or_no(group.low.get("wait_for_highstate")) is True or any(
            each.low.get("minion")
            and each.declaration.name in group.declaration.named(each.declaration.kind)
            for each in self._nodes
            if each.declaration.kind in _SOURCES and each.declaration.may_be_near(group.declaration)
        )

    def _selected(self, node: Node) -> list[tuple[Any, Resource, bool]]:
        """Return the state's resources, each with its account and whether it lacks the stack."""
        kind, scope = registry.kind(node.declaration.kind), self._engine.scope
        host, run = SaltHost(scope), run_of(scope)
        names = ("name", "region", "exact_count", *kind.selectors)
        given = without_none({name: node.low.get(name) for name in names})
        if (resolved := Attributes(host, run, kind.name, given).resolved(removing=True)) is None:
            return []
        wanted = kind.arguments.check({"stack": self._engine.options.stack, **resolved})
        aws = host.connect(kind.name, **wanted.connection())
        wanted = wanted.but(stack=wanted.stack or aws.profile.stack)
        with aws.working(Work(marking.marks_for(kind, wanted, run))):
            found = planner.to_manage(
                kind, Reader(run, aws, wanted.connection(), batched=False), wanted
            )
        return [(aws, it, wanted.stack not in (None, mark_of(it, "stack"))) for it in found]
