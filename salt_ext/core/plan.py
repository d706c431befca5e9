"""A plan is data: the steps that a real run applies are the ones that a dry run shows."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from salt_ext.core.fields import arguments_of
from salt_ext.core.resource import Resource, digest

Changes = dict[str, dict[str, Any]]

HIDDEN = "(hidden)"
SELF = "<the new resource>"
"""Stands in a step's arguments for the id, or the list of ids, that the plan's create returns."""

_PLANNED = "planned:"


def planned_id(*identity: Any) -> str:
    """The id of a resource that only a dry run has made."""
    return _PLANNED + digest(*identity)


def without_planned_ids(message: str) -> str:
    """They mean nothing to a reader."""
    message = re.sub(rf" (\({_PLANNED}\w+\)|in {_PLANNED}\w+)", "", message)
    return re.sub(rf"{_PLANNED}[\w:]+", "(known after apply)", message)


def is_planned(resource_id: Any) -> bool:
    return isinstance(resource_id, str) and resource_id.startswith(_PLANNED)


class Resolved(str):
    """A resolved reference. It is the id or the ARN, and is shown as the user wrote it."""

    label: str
    resource: Resource

    @classmethod
    def to(cls, resource: Resource, label: str, attribute: str = "id") -> "Resolved":
        # A resource that is only planned has no ARN yet; its planned id stands in.
        ref = cls(resource.get(attribute) or resource["id"])
        ref.label, ref.resource = label, resource
        return ref


def target_of(reference: str) -> Resource:
    """The resource behind a reference that has been resolved."""
    assert isinstance(reference, Resolved)
    return reference.resource


def plain(value: Any, *, labels: bool = False) -> Any:
    """Only what msgpack carries; references become ids or, with ``labels``, names."""
    if isinstance(value, Resolved):
        return value.label if labels else str(value)
    if isinstance(value, BaseModel):
        value = {key: item for key, item in value if item is not None}
    if isinstance(value, Mapping):
        return {key: plain(item, labels=labels) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, labels=labels) for item in value]
    return value


def change(name: str, old: Any, new: Any) -> Changes:
    return {name: {"old": plain(old, labels=True), "new": plain(new, labels=True)}}


def additions(values: Mapping[str, Any], hide: Iterable[str] = ()) -> Changes:
    shown = {**values, **{name: HIDDEN for name in hide if name in values}}
    return {name: {"old": None, "new": plain(value, labels=True)} for name, value in shown.items()}


def differences(wanted: Any, found: Resource, *fields: str) -> Changes:
    """Each of ``fields`` that is managed and differs. ``vpc`` is compared with ``vpc_id``."""
    changes: Changes = {}
    for name in fields:
        if (new := getattr(wanted, name)) is None:
            continue
        old = found.get(name if name in found else key_of(wanted, name))
        if not _same(old, new):
            changes |= change(name, old, new)
    return changes


def key_of(wanted: Any, name: str) -> str:
    """Where a resource shows the value of an argument."""
    argument = arguments_of(type(wanted)).get(name) if isinstance(wanted, BaseModel) else None
    return argument.key if argument and argument.ref else f"{name}_id"


def _same(old: Any, new: Any) -> bool:
    """Whether two values are equal. A list of references is compared as a set."""
    if isinstance(new, list) and any(isinstance(each, Resolved) for each in new):
        return set(old or ()) == set(new)
    return bool(old == new)


def part_differences(wanted: Any, found: Resource, name: str) -> Changes:
    """For a mapping of which only the given keys are managed: those that differ."""
    given = plain(getattr(wanted, name)) or {}
    new = {key: value for key, value in given.items() if found[name].get(key) != value}
    return change(name, {key: found[name].get(key) for key in new}, new) if new else {}


@dataclass(frozen=True)
class Step:
    function: str
    """An execution function. The connection's arguments are added when it is called."""
    arguments: dict[str, Any] = field(repr=False)
    changes: Changes = field(default_factory=dict)
    """Empty for a step that only waits. Never holds a secret, or an id that is not yet known."""
    action: Literal["create", "update", "replace", "delete", "tidy", "record"] = "update"
    """
    What it does to the state's own resource.

    ``tidy`` deletes a duplicate of it. ``record`` writes only its record, and shows no changes.
    """
    makes: Sequence[tuple[str, Resource]] = ()
    """The kind and the planned values of what it makes, for later states of a dry run."""
    removes: Sequence[str | tuple[str, str]] = ()
    """Ids of the function's own kind, or kind and id."""
    note: str = ""
    cuts: bool = False
    """It stops or detaches something, so it is refused, as a delete is, under an empty selector."""
    forced_by: Sequence[str] = ()
    """The arguments that make it part of a replace."""
    marks: Mapping[str, str] = field(default_factory=dict)
    """More marks for what it creates."""
    ends: Sequence[tuple[str, str]] = ()
    """Kind and id of parts that go, such as a group's members. The whole's owner decides."""
    releases: Sequence[tuple[str, str]] = ()
    """Kind and id of what it stops using, which a later state of a dry run may then delete."""

    @property
    def removed(self) -> list[tuple[str, str]]:
        """The kind and the id of each resource that the step deletes, parts included."""
        module = self.function.partition(".")[0]
        return [(module, it) if isinstance(it, str) else it for it in (*self.removes, *self.ends)]


def use_of(user_id: str, resource_id: str) -> str:
    """What a dry run counts as gone, in the kind of the resource, once it has been released."""
    return f"{resource_id} as used by {user_id}"


@dataclass
class Plan:
    steps: list[Step]
    resource: Resource | None
    extra: dict[str, Any] = field(default_factory=dict)
    """More keys for the state's return."""
    notes: list[str] = field(default_factory=list)
    leftovers: list[dict[str, Any]] = field(default_factory=list)
    """Access that the state no longer names. Each has ``argument``, and ``holds`` for its value."""
    released: set[str] = field(default_factory=set)
    """The arguments that once granted access and now hold nothing, which the record can forget."""
    outcome: str | None = None
    """Words in place of "is as declared" or "is absent", where neither is true."""
    failure: str | None = None
    """The status of a broken resource. The state fails with it, unless the steps mend that."""
    after_failure: Callable[[Any], dict[str, Any]] | None = None
    """Given a fresh reader, it returns ``extra`` for a state that has failed after a write."""
    claims: Mapping[str, Any] = field(default_factory=dict)
    """Slots outside the resource, and what the state puts into each."""


def merged(parts: Iterable[Changes]) -> Changes:
    """Changes in sequence, as one. Lists and mappings of the parts of a field add up."""
    total: Changes = {}
    for name, part in (item for changes in parts for item in changes.items()):
        if name not in total:
            total[name] = dict(part)
            continue
        old, new = total[name]["old"], total[name]["new"]
        total[name] = {"old": _joined(old, part["old"], old), "new": _joined(new, part["new"])}
    return {name: part for name, part in total.items() if part["old"] != part["new"]}


def _joined(first: Any, second: Any, *otherwise: Any) -> Any:
    if isinstance(first, list) and isinstance(second, list):
        return first + [item for item in second if item not in first]
    if isinstance(first, dict) and isinstance(second, dict):
        return {**first, **second}
    return otherwise[0] if otherwise else second


def action_of(steps: Iterable[Step]) -> str | None:
    actions = {step.action for step in steps if step.changes}
    if "replace" in actions or {"create", "delete"} <= actions:
        return "replace"
    return next((a for a in ("create", "delete") if a in actions), "update" if actions else None)
