"""The IAM actions that a kind's states need, from its declaration."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from salt_ext.aws.actions import IAM_PREFIX
from salt_ext.aws.calls import action
from salt_ext.core import registry
from salt_ext.core.dependents import holding_references
from salt_ext.core.details import details_of
from salt_ext.core.operation import operations_of

_REMOVING = ("delete", "dependents")
# STS hands out credentials, which may write, even where its action begins with Get.
_READ = re.compile(
    r"kms:Decrypt$|(?!sts:).+:(Batch|Admin)?(Describe|Get|List|Query|Scan|Search|Select|View)",
    re.IGNORECASE,
)


def is_read(name: str) -> bool:
    return bool(_READ.match(name))


def reads(kind_name: str) -> list[str]:
    """Return the actions that read a kind with all its details, and list what a stack owns."""
    kind = registry.kind(kind_name)
    operations = operations_of(type(kind))
    calls = [it for name in ("get", "list_", "owned") for it in operations[name].calls]
    calls += [it for each in details_of(type(kind)) for it in each.calls]
    return sorted({*_actions(kind, "read"), *_expanded(kind, calls)})


def needed(
    kind_name: str, goal: str = "present", given: Collection[str] | None = None
) -> list[str]:
    """
    Return the actions of a state with the function ``goal`` and the arguments ``given``, or any.

    ``present`` needs the delete as well, for a replace and for the duplicate of a lost create.
    """
    kind: Any = registry.kind(kind_name)
    named = {
        each.ref.kind
        for each in kind.references
        if each.ref.kind in registry.names() and (given is None or each.path[0] in given)
    }
    named |= {
        each.ref.kind for name in named for each in registry.kind(name).scope_arguments if each.ref
    }
    holders = {holder.name for holder, _ in holding_references(kind_name)}
    holders |= {each.ref.kind for each in kind.references if each.ref.host}
    found = {
        it for name in named | holders | {kind_name} for it in _actions(registry.kind(name), "read")
    }
    found |= set(_actions(kind, "delete"))
    if goal != "absent":
        found |= set(_actions(kind, "create"))
        for name, calls in (kind.creation.needs_with if hasattr(kind, "creation") else {}).items():
            if given is None or name in given:
                found |= set(_expanded(kind, calls))
    kind_class: type = type(kind)
    for detail in details_of(kind_class):
        if given is None or not detail.arguments or not set(detail.arguments).isdisjoint(given):
            found |= set(_expanded(kind, detail.calls))
    for function, operation in operations_of(kind_class).items():
        causes = {*operation.updates, *operation.needed_with}
        unused = causes and given is not None and causes.isdisjoint(given)
        if not unused and (goal != "absent" or function in (*_REMOVING, *kind.absent_operations)):
            found |= set(_expanded(kind, operation.calls))
    return sorted(found)


def _actions(kind: Any, purpose: str) -> Iterator[str]:
    return _expanded(kind, kind.actions(purpose))


def _expanded(kind: Any, calls: Collection[str]) -> Iterator[str]:
    for call in calls:
        if "." in call:
            module, _, function = call.partition(".")
            other = registry.kind(module)
            yield from _actions(other, "read")
            if function in ("create", "delete"):
                yield from _actions(other, function)
            operations = operations_of(type(other))
            if operation := operations.get(function) or operations.get(f"{function}_"):
                yield from _expanded(other, operation.calls)
        else:
            yield (
                call
                if ":" in call
                else f"{IAM_PREFIX.get(kind.service, kind.service)}:{action(call)}"
            )
