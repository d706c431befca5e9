"""What a kind of resource fills in to get ``present`` and ``absent``."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Generic, TypeVar

from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Connection
from salt_ext.core.errors import Blocked, InputError, NotFound
from salt_ext.core.look import Look, noun_of
from salt_ext.core.plan import (
    SELF,
    Changes,
    Plan,
    Step,
    additions,
    change,
    differences,
    is_planned,
    plain,
    planned_id,
)
from salt_ext.core.resource import Resource, ambiguous, label

W = TypeVar("W", bound=Arguments)


class Kind(ABC, Generic[W]):
    """The methods that take a :class:`Look` observe. The others are pure, and plan."""

    module: ClassVar[str]
    arguments: type[W]
    fixed: ClassVar[tuple[str, ...]] = ()
    """Arguments that the provider cannot change in place."""
    has_dependents: ClassVar[bool] = False
    """The execution module has ``dependents``, which lists what would block a delete."""
    create_only: tuple[str, ...] = ()
    """Arguments that are used to create, and never compared afterwards."""

    @property
    def noun(self) -> str:
        return noun_of(self.module)

    @abstractmethod
    def connect(self, scope: Mapping[str, Any], wanted: W) -> Connection: ...

    def lock_name(self, wanted: W) -> str:
        """States with the same lock name take turns."""
        return wanted.name

    def scope(self, look: Look, wanted: W) -> dict[str, Any]:
        """The fields within which the name is unique, such as ``vpc_id``."""
        return {}

    def resolve(self, look: Look, wanted: W, found: Resource | None) -> W:
        """Turn references into :class:`Ref`, and fail on an unknown one."""
        return wanted

    def detail(self, look: Look, wanted: W, found: Resource) -> Resource:
        """Add what costs further calls to read, as far as it is managed."""
        return found

    def in_use(self, look: Look, found: Resource) -> bool:
        """Of two twins, the one that is in use stays."""
        return bool(self.blockers(look, found))

    def blockers(self, look: Look, found: Resource) -> list[Resource]:
        if not self.has_dependents or is_planned(found["id"]):
            return []
        dependents = look.call(f"{self.module}.dependents", name=found["id"])
        return [
            each
            for each in dependents
            if not each["leaving"] and not look.is_gone(each["kind"], each["id"])
        ]

    def replace_blockers(self, look: Look, wanted: W, found: Resource) -> list[Resource]:
        return self.blockers(look, found)

    @abstractmethod
    def create(self, wanted: W) -> Iterator[Step]:
        """Steps up to the create itself; :meth:`update` then plans against its sketch."""

    def update(self, wanted: W, found: Resource) -> Iterator[Step]:
        return iter(())

    def delete(self, wanted: W, found: Resource) -> Iterator[Step]:
        yield self.delete_step(found)

    def managed(self, wanted: W) -> W:
        """What is wanted of a resource that exists."""
        return wanted.but(**dict.fromkeys(self.create_only)) if self.create_only else wanted

    def immovable(self, wanted: W, found: Resource) -> Changes:
        return differences(wanted, found, *self.fixed)

    def create_step(
        self, wanted: W, *fields: str, sketch: Resource, hide: tuple[str, ...] = ()
    ) -> Step:
        """Call ``create`` with ``fields``. ``sketch`` is the provider's defaults for a new one."""
        values = wanted.given(*fields)
        new_id = planned_id(self.module, wanted.name, plain(sketch))
        return Step(
            f"{self.module}.create",
            {"name": wanted.name, **values},
            additions({"name": wanted.name, **values}, hide),
            "create",
            makes=[(self.module, plain({"id": new_id, "name": wanted.name, **sketch}))],
        )

    def also_makes(self, step: Step, kind: str, sketch: Resource) -> Step:
        return dataclasses.replace(step, makes=[*step.makes, (kind, sketch)])

    def delete_step(self, found: Resource, **arguments: Any) -> Step:
        changes = change("name", found.get("name"), None)
        if found["id"] != found.get("name") and not is_planned(found["id"]):
            changes |= change("id", found["id"], None)
        arguments = {"name": found["id"], **arguments}
        return Step(f"{self.module}.delete", arguments, changes, "delete", removes=[found["id"]])

    def step(self, function: str, found: Resource, changes: Changes, **arguments: Any) -> Step:
        return Step(f"{self.module}.{function}", {"name": found["id"], **arguments}, changes)

    def plan(self, wanted: W, found: Resource | None) -> list[Step]:
        if found is None:
            return self._creation(wanted)
        stuck = {} if is_planned(found["id"]) else self.immovable(wanted, found)
        if not stuck:
            return list(self.update(wanted, found))
        if not wanted.replace:
            raise cannot_change(self.noun, found, stuck)
        if wanted.name == found["id"] != found.get("name"):
            raise InputError(f"To replace {self.noun} {label(found)}, give its name, not its id.")
        *preparations, delete = self.delete(wanted, found)
        olds = {field: {"old": part["old"], "new": None} for field, part in stuck.items()}
        delete = dataclasses.replace(delete, changes={**delete.changes, **olds})
        return [*preparations, delete, *self._creation(wanted)]

    def _creation(self, wanted: W) -> list[Step]:
        steps = list(self.create(wanted))
        sketch = next(each for step in steps for kind, each in step.makes if kind == self.module)
        for step in self.update(wanted, {**sketch, "id": SELF}):
            changes = {name: {**part, "old": None} for name, part in step.changes.items()}
            steps.append(dataclasses.replace(step, changes=changes))
        return steps

    def present(self, look: Look, wanted: W) -> Plan:
        matches = look.matches(self.module, wanted.name, **self.scope(look, wanted))
        found, twins = self._original(look, wanted, matches)
        if found:
            wanted = self.managed(wanted)
        wanted = self.resolve(look, wanted, found)
        if found and not is_planned(found["id"]):
            found = self.detail(look, wanted, found)
        steps = self.plan(wanted, found)
        replaced = found and any(step.action == "delete" for step in steps)
        if found and replaced and (blockers := self.replace_blockers(look, wanted, found)):
            raise Blocked(
                f"Cannot replace {self.noun} {label(found)}: it is used by {listed(blockers)}. "
                "Remove those first."
            )
        return Plan([*(self._tidy_step(twin) for twin in twins), *steps], found)

    def absent(self, look: Look, wanted: W) -> Plan:
        try:
            scope = self.scope(look, wanted)
        except NotFound:
            # What it would be in is gone, so it is gone too.
            return Plan([], None)
        matches = look.matches(self.module, wanted.name, **scope)
        found, twins = self._original(look, wanted, matches)
        steps = [self._tidy_step(twin) for twin in twins]
        return Plan([*steps, *(self.removal(look, wanted, found) if found else ())], found)

    def aftermath(self, look: Look, wanted: W) -> dict[str, Any]:
        """More keys for the return of a state whose step has failed."""
        return {}

    def removal(self, look: Look, wanted: W, found: Resource) -> Iterator[Step]:
        """For a kind whose delete needs more observing."""
        return self.delete(wanted, found)

    def _original(
        self, look: Look, wanted: W, matches: list[Resource]
    ) -> tuple[Resource | None, list[Resource]]:
        """Tell the resource from its twins: those that a repeat of the same create made."""
        if len(matches) < 2:
            return (matches[0] if matches else None), []
        tokens = {match.get("token") for match in matches}
        if len(tokens) > 1 or None in tokens:
            raise ambiguous(matches, self.noun, wanted.name)
        used = [match for match in matches if self.in_use(look, match)]
        if len(used) > 1:
            raise ambiguous(used, self.noun, wanted.name)
        kept = used[0] if used else min(matches, key=lambda each: ("spare" in each, each["id"]))
        return kept, [match for match in matches if match is not kept]

    def _tidy_step(self, twin: Resource) -> Step:
        return dataclasses.replace(
            self.delete_step(twin),
            action="tidy",
            changes=change("duplicates", [twin["id"]], []),
            note=f"{twin['id']} is an unused duplicate, from a create that got no reply.",
        )


def cannot_change(noun: str, found: Resource, stuck: Changes) -> InputError:
    fields = "; ".join(
        f"`{field}` is {part['old']!r} and should be {part['new']!r}"
        for field, part in stuck.items()
    )
    return InputError(
        f"The {noun} {label(found)} cannot be changed in place: {fields}. "
        "Correct the state, or set `replace: True` to delete it and create it again."
    )


def listed(dependents: list[Resource]) -> str:
    names = [f"{noun_of(each['kind'])} {label(each)}" for each in dependents]
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
