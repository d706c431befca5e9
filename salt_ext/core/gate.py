"""
The one check before anything is deleted, ended, stripped or shortened.

Every plan passes it, whoever made the plan and whatever its steps are for. An execution function
passes it where it is exposed to Salt. For each loss it asks, in this order:

1. Is the resource proven ours, or did an ``absent`` state or a function call name it outright?
2. Is it protected?
3. Would data go, and has the user allowed that?
4. Is the loss in the saved plan that is being applied?

Whether something that stays needs the resource is asked when its delete is planned.
"""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from salt_ext.core import creations, ownership, registry
from salt_ext.core.errors import InputError
from salt_ext.core.operation import Operation, operation_named
from salt_ext.core.plan import Plan, Step, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_ours, label, mark_of


class Refused(InputError):
    """The gate has refused a loss. Nothing has been changed."""


class Protected(Refused):
    """The resource has ``protect``."""

    def __init__(self, message: str, entry: dict[str, Any]) -> None:
        super().__init__(message)
        self.entry = entry


@dataclass(frozen=True)
class Consent:
    """What the user has said about the losses of one state, or of one call of a function."""

    named: bool
    """The user named what is to go. A replace, a count, a prune and a destroy only imply it."""
    stack: str | None = None
    adopt: bool = False
    protect: bool | None = None
    delete_data: bool = False
    by_call: bool = False
    """An execution function is asking. It has no stack, and may delete the resource of any."""


@dataclass(frozen=True)
class Loss:
    kind: str
    resource: Resource
    """The last read of the resource."""
    is_part: bool = False
    """The resource goes with another one, whose owner decides, as a group's member does."""
    stays: bool = False
    """The resource itself stays, and an update costs it ``data``."""
    data: str | None = None
    """In words, the data that would go."""

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.resource["id"]

    @property
    def entry(self) -> dict[str, Any]:
        """The resource as a state's return lists it."""
        return {"kind": self.kind, "id": self.resource["id"], "name": self.resource.get("name")}

    @property
    def what(self) -> str:
        return f"{registry.noun_of(self.kind)} {label(self.resource)}"


def check_plan(reader: Reader, plan: Plan, consent: Consent) -> list[Loss]:
    """Return the losses of a plan, or refuse the whole plan."""
    losses = [each for step in plan.steps for each in _losses(reader, plan, step)]
    return [_checked(reader, each, consent) for each in losses]


def spare_duplicates(reader: Reader, plan: Plan, consent: Consent) -> None:
    """Take out each clean-up that would be refused. A duplicate is no reason to fail its state."""
    for step in [step for step in plan.steps if step.action == "tidy"]:
        try:
            check_plan(reader, replace(plan, steps=[step]), consent)
        except Refused as refusal:
            plan.steps.remove(step)
            reader.cloud.warn(f"A duplicate stays. {refusal}")


def check_call(
    reader: Reader, kind: Any, operation: Operation, given: Mapping[str, Any], delete_data: bool
) -> None:
    """
    Refuse a direct call of an execution function. ``given`` are the arguments of its method.

    The method that ``destroys`` names gives a part that would go as a pair: its kind and itself.
    """
    losses: list[Loss] = []
    if operation.destroys:
        find = getattr(kind, operation.destroys)
        doomed = find(reader.cloud, **_accepted_by(find, given))
        for each in doomed:
            is_part = isinstance(each, tuple)
            name, found = each if is_part else (kind.name, each)
            losses.append(Loss(name, found, is_part=is_part))
    if operation.loses:
        subject = next(each for each in given.values() if isinstance(each, dict) and "id" in each)
        if data := operation.loses(kind.with_details(reader.cloud, subject), given):
            losses.append(Loss(kind.name, subject, stays=True, data=data))
    for each in losses:
        _checked(reader, each, Consent(named=True, delete_data=delete_data, by_call=True))


def check_selectors(selectors: Sequence[str], given: Mapping[str, Any], plan: Plan) -> None:
    """A template renders an unset key as nothing, which must not widen what is deleted or cut."""
    if not any(step.cuts or (step.removes and step.action != "tidy") for step in plan.steps):
        return
    for name in (name for name in selectors if name in given):
        if given[name] is None or given[name] == {}:
            raise Refused(
                f"`{name}` is empty, so this state could delete or stop more than it names. "
                f"Give it a value or, to do without it on purpose, leave `{name}` out."
            )


def summary(losses: Sequence[Loss]) -> dict[str, Any]:
    """Return the keys ``removed`` and ``loses`` of a state's return, where they hold anything."""

    def ours(loss: Loss) -> bool | None:
        """None where marks cannot tell."""
        has_marks = "marks" in loss.resource and not loss.is_part
        return is_ours(loss.resource) if has_marks else None

    distinct = {(each.key, each.stays, each.data): each for each in losses}.values()
    removed = [each.entry | {"ours": ours(each)} for each in distinct if not each.stays]
    loses = [each.entry | {"data": each.data} for each in distinct if each.data]
    return {key: items for key, items in (("removed", removed), ("loses", loses)) if items}


def _losses(reader: Reader, plan: Plan, step: Step) -> Iterator[Loss]:
    module, _, function = step.function.partition(".")

    def read(kind: str, resource_id: str) -> Resource:
        """The plan's own resource has the details that a listing lacks."""
        known = reader.cloud.work.reads.get((kind, resource_id), {"id": resource_id})
        own = plan.resource and kind == module and plan.resource["id"] == resource_id
        return {**known, **plan.resource} if own and plan.resource else known

    for kind, resource_id in step.removed:
        if not is_planned(resource_id):
            yield Loss(kind, read(kind, resource_id), is_part=(kind, resource_id) in step.ends)
    operation = operation_named(registry.kind(module), function)
    subject = step.arguments.get("name")
    if operation.loses and (module, subject) in reader.cloud.work.reads:
        found = read(module, str(subject))
        if data := operation.loses(found, step.arguments):
            yield Loss(module, found, stays=True, data=data)


def _checked(reader: Reader, loss: Loss, consent: Consent) -> Loss:
    _check_owner(reader, loss, consent)
    _check_protection(loss, consent)
    loss = _check_data(reader, loss, consent)
    _check_reviewed(reader, loss)
    return loss


def _check_owner(reader: Reader, loss: Loss, consent: Consent) -> None:
    found, owner = loss.resource, mark_of(loss.resource, "stack")
    if consent.by_call:
        return
    if owner and owner != consent.stack:
        raise Refused(
            f"The {loss.what} belongs to the stack {owner}. To {_verb(loss)} it, "
            f"set `stack: {owner}`."
        )
    # An update is of a resource that the state names, and so goes only as far as its consent.
    if loss.is_part or loss.stays or consent.adopt:
        return
    if not consent.named and not is_ours(found) and found["id"] not in reader.unmarked_own:
        raise Refused(
            f"This state would delete {loss.what}, which salt-ext did not create. Use another "
            "name or, to delete it all the same, set `adopt: True`."
        )
    reads = [each for (kind, _), each in reader.cloud.work.reads.items() if kind == loss.kind]
    repeated = creations.was_repeated(reader.cloud, loss.kind, mark_of(found, "token"))
    if not consent.named and not repeated and found["id"] in ownership.contested(reads):
        raise Refused(
            f"The marks of {loss.what} are on another resource too, so one of the two is a copy. "
            "Take the `salt-ext:` tags off the copy, and run again."
        )


def _check_protection(loss: Loss, consent: Consent) -> None:
    # A state speaks for its own resource. A part has a state of its own, or none.
    protect = None if loss.is_part else consent.protect
    if protect or (protect is None and mark_of(loss.resource, "protect")):
        cost = f", and this change would lose {loss.data}" if loss.stays else ""
        raise Protected(
            f"The {loss.what} is protected{cost}. To {_verb(loss)} it, declare it with "
            "`protect: False`.",
            loss.entry,
        )


def _check_data(reader: Reader, loss: Loss, consent: Consent) -> Loss:
    """Return the loss with its data. A run that nobody reviews spares the calls which find that."""
    guarded = loss.stays
    if not loss.stays and not loss.is_part and loss.kind in registry.names():
        kind = registry.kind(loss.kind)
        in_a_stack = mark_of(loss.resource, "stack") or (consent.stack and consent.adopt)
        guarded = bool(kind.guards_data or in_a_stack)
        watched = reader.run.test or reader.run.options.reviewed is not None
        if watched or (guarded and not consent.delete_data):
            loss = replace(loss, data=kind.data_lost(reader, loss.resource))
    if loss.data and guarded and not consent.delete_data:
        allow = "give `delete_data=True`" if consent.by_call else "set `delete_data: True`"
        if reader.run.options.destroying:
            allow = "add delete_data=True to the run"
        raise Refused(
            f"{'Changing' if loss.stays else 'Deleting'} {loss.what} would lose {loss.data}. "
            f"To allow that, {allow}."
        )
    return loss


def _check_reviewed(reader: Reader, loss: Loss) -> None:
    if (reviewed := reader.run.options.reviewed) is None:
        return
    if not loss.stays and loss.key not in reviewed.deletes:
        raise Refused(
            f"The saved plan does not delete {loss.what}, and this state now would. Plan again."
        )
    if loss.data and reviewed.data is not None and loss.key not in reviewed.data:
        raise Refused(
            f"The saved plan loses no data of {loss.what}, and this state would now lose "
            f"{loss.data}. Plan again."
        )


def _verb(loss: Loss) -> str:
    return "change" if loss.stays else "delete or replace"


def _accepted_by(method: Any, given: Mapping[str, Any]) -> Mapping[str, Any]:
    parameters = inspect.signature(method).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return {key: value for key, value in given.items() if takes_any or key in parameters}
