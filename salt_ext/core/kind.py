"""How a kind plans ``present`` and ``absent``. The defaults follow from its declaration."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

from salt_ext.core import creations, ownership
from salt_ext.core.declaration import Declaration, W
from salt_ext.core.deferred import Reference
from salt_ext.core.dependents import holding_references, listed
from salt_ext.core.errors import Blocked, InputError, NotFound
from salt_ext.core.fields import CreateOnly, Hidden, Required, arguments_of, marked
from salt_ext.core.finder import C
from salt_ext.core.operation import operations_of
from salt_ext.core.plan import (
    HIDDEN,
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
    use_of,
)
from salt_ext.core.reader import Reader
from salt_ext.core.record import is_proven
from salt_ext.core.references import Resolver, shown_by
from salt_ext.core.resource import (
    Resource,
    ambiguous,
    as_list,
    is_ours,
    label,
    mark_of,
    superseded,
)
from salt_ext.core.wait import NotYet, within

GRACE = 3.0
"""Seconds before a dependent counts as a blocker: a read may not show yet that it is going."""


class Kind(Declaration[C, W]):
    """The methods that take a :class:`Reader` observe. Those named ``plan_`` yield steps."""

    create_only: tuple[str, ...] = ()
    """More arguments to treat as ``CreateOnly``, for a variant of a kind."""
    guarded: ClassVar[bool] = False
    """The provider itself refuses to delete one that is in use."""
    coexists: ClassVar[bool] = False
    """Two may have one name, so a replace makes the new one before it deletes the old."""
    unique_name: ClassVar[bool] = True
    """The provider allows only one of a name, so two stacks cannot both have it."""
    marks_follow_create: ClassVar[bool] = False
    """The create call takes no marks, so a run may die between it and the call that writes them."""
    renamable: ClassVar[bool] = False
    """Its name is the tag ``Name``."""
    partly_known: ClassVar[tuple[str, ...]] = ()
    """Arguments that ``absent`` still needs when a reference inside them leads nowhere."""

    # Which resource a state means

    def selects_by_name(self, wanted: W) -> bool:
        """False where the state's name is only a label."""
        return True

    def selects_many(self, wanted: W) -> bool:
        return False

    def with_default_tags(self, wanted: W, tags: Mapping[str, str]) -> W:
        """With the profile's tags under the state's own."""
        return wanted

    def lock_name(self, wanted: W) -> str:
        """States with the same lock name take turns."""
        return wanted.name

    def scope(self, reader: Reader, wanted: W) -> dict[str, Any]:
        """The keys within which the name is unique, such as ``vpc_id``."""
        return {
            each.key: reader.maybe(each.ref.kind, getattr(wanted, each.name))
            for each in self.scope_arguments
            if each.ref
        }

    def mine(self, reader: Reader, wanted: W) -> list[Resource]:
        """What the state selects and may manage. Every goal but ``absent`` starts from this."""
        return ownership.to_manage(self, reader, wanted)

    def selected(self, reader: Reader, wanted: W) -> list[Resource]:
        """What the state's arguments match, whoever owns it."""
        return reader.matches(self.name, wanted.name, **self.scope(reader, wanted))

    def resolve(self, reader: Reader, wanted: W, found: Resource | None) -> W:
        """Turn references into :class:`Resolved`, and fail on an unknown one."""

        def need(kind: str, name: str, where: Mapping[str, Any]) -> Resource:
            return reader.ref(kind, name, **where).resource

        return Resolver(need, found).model(wanted)

    def detail(self, reader: Reader, wanted: W, found: Resource) -> Resource:
        """Add what costs further calls to read, as far as it is managed."""
        return found

    def managed(self, wanted: W) -> W:
        """What is wanted of a resource that exists."""
        names = (*marked(self.arguments, CreateOnly), *self.create_only)
        return wanted.but(**dict.fromkeys(names)) if names else wanted

    def unnamed_needs(
        self, given: Mapping[str, Any], named: Callable[[str], list[Mapping[str, Any]]]
    ) -> tuple[str, ...]:
        """
        For the order of a stack: the kinds in its scope that a state needs without naming them.

        ``given`` are its unchecked arguments, and ``named(kind)`` those of the states that it
        names. With no arguments, answer for any resource of this kind.
        """
        return ()

    def claims(self, wanted: W, found: Resource) -> Mapping[str, Any]:
        """
        Slots outside the resource that the state fills, so that two states cannot take turns.

        ``wanted`` is resolved. A route table gives ``{"the route table of subnet-1": its id}``.
        """
        return {}

    def beside_marks(self, reader: Reader, wanted: W) -> Mapping[str, Any]:
        """More arguments for ``set_marks``."""
        return {}

    def referred(self, reader: Reader, reference: Reference) -> Resource | None:
        """What a ``ref`` means, for a kind whose name and scope do not tell."""
        return None

    # present

    def present(self, reader: Reader, wanted: W) -> Plan:
        matches = self.mine(reader, wanted)
        old = superseded(matches)
        found, twins = self._original(reader, wanted, [it for it in matches if it not in old])
        whole = wanted
        wanted = self.resolve(reader, self.managed(wanted) if found else wanted, found)
        if found and not is_planned(found["id"]):
            found = self.detail(reader, wanted, found)
            if whole.replace and self.immovable(wanted, found) and self.managed(whole) != whole:
                # The new one needs what is used only to create.
                wanted = self.resolve(reader, whole, found)
        steps = self.plan(wanted, found)
        if found and any(step.forced_by for step in steps):
            self._check_replace(reader, wanted, found)
        if not reader.batched and any(step.action == "create" for step in steps):
            self.validate(reader, wanted)
        for each in old:
            steps += [
                dataclasses.replace(step, action="replace", changes=change("id", each["id"], None))
                if step.action == "delete"
                else step
                for step in self.plan_removal(reader, wanted, each)
            ]
        plan = Plan([*map(self._tidy_step, twins), *steps], found)
        plan.claims = self.claims(wanted, found or self._planned_in(steps))
        return plan

    def validate(self, reader: Reader, wanted: W) -> None:
        """Before a create is planned: refuse what the provider would, where a read can tell."""

    def plan(self, wanted: W, found: Resource | None) -> list[Step]:
        if found is None:
            return self._creation(wanted)
        stuck = {} if is_planned(found["id"]) else self.immovable(wanted, found)
        if not stuck:
            return list(self.plan_update(wanted, found))
        if not wanted.replace:
            raise cannot_change(self.noun, found, stuck)
        if wanted.name == found["id"] != found.get("name"):
            raise InputError(f"To replace {self.noun} {label(found)}, give its name, not its id.")
        return self._replacement(wanted, found, stuck)

    def immovable(self, wanted: W, found: Resource) -> Changes:
        return differences(wanted, found, *self.fixed)

    def planned(self, wanted: W) -> Resource:
        """What a new resource will be like before any update, as far as that is known."""
        values = dict.fromkeys(key for key in self.outputs if key not in ("id", "name"))
        for name, each in arguments_of(self.arguments).items():
            if each.api and Hidden not in each.marks:
                value = getattr(wanted, name) if each.api.at_create else None
                values[each.key] = each.api.default if value is None else value
        return values

    @property
    def create_arguments(self) -> list[str]:
        """Those that ``create`` takes."""
        arguments = arguments_of(self.arguments).items()
        return [name for name, each in arguments if each.api and each.api.at_create]

    def plan_create(self, wanted: W) -> Iterator[Step]:
        """Steps up to the create itself. :meth:`plan_update` then runs on its planned values."""
        wanted.require(f"create {a_or_an(self.noun)}", *marked(self.arguments, Required))
        yield self.create_step(wanted, *self.create_arguments, planned=self.planned(wanted))

    def plan_update(self, wanted: W, found: Resource) -> Iterator[Step]:
        """By default, a step for each operation whose ``updates`` differ."""
        for function, updates in _updates(type(self)).items():
            if changes := differences(wanted, found, *updates):
                values = {to: getattr(wanted, name) for name in changes if (to := updates[name])}
                yield self.step(function, found, changes, **values)

    def can_coexist(self, wanted: W, found: Resource) -> bool:
        """For a kind where that depends on the two, as when both need one address."""
        return self.coexists

    def replace_blockers(self, reader: Reader, wanted: W, found: Resource) -> list[Resource]:
        return self.blockers(reader, wanted, found)

    def aftermath(self, reader: Reader, wanted: W) -> dict[str, Any]:
        """More keys for the return of a state whose step has failed."""
        return {}

    # absent

    def absent(self, reader: Reader, wanted: W) -> Plan:
        try:
            matches = ownership.to_remove(self, reader, wanted)
        except NotFound:
            # What it would be in is gone, so it is gone too.
            matches = []
        doomed = [each for each in matches if self._may_delete(reader, wanted, each)]
        places = (*(each.name for each in self.scope_arguments), *self.places)
        if not matches and wanted.given(*places) and self.selects_by_name(wanted):
            for each in reader.matches(self.name, wanted.name):
                if mark_of(each, "stack") == wanted.stack:
                    self._leave(reader, each, "it is not where the state says", bool(wanted.stack))
        plan = self.plan_absent(reader, wanted, doomed)
        blockers = functools.partial(self.blockers, reader, wanted)
        if self.guarded and len(plan.steps) == 1 and not reader.run.test:
            # A lone delete that the provider refuses has changed nothing, so it is its own check.
            if not holding_references(self.name, unenforced=True):
                return plan
            blockers = functools.partial(self._unenforced_blockers, reader, wanted)
        removed = {each for step in plan.steps for each in step.removes}
        for each in (each for each in doomed if each["id"] in removed):
            self.check_free(reader, "delete", each, blockers)
        return plan

    def plan_absent(self, reader: Reader, wanted: W, doomed: list[Resource]) -> Plan:
        """``doomed`` is what the state selects, less what it must leave alone."""
        old = superseded(doomed)
        found, twins = self._original(reader, wanted, [it for it in doomed if it not in old])
        steps = [self._tidy_step(twin) for twin in twins]
        for each in [*old, *([found] if found else [])]:
            steps += self.plan_removal(reader, wanted, each)
        return Plan(steps, found)

    def plan_removal(self, reader: Reader, wanted: W, found: Resource) -> Iterator[Step]:
        """For a kind whose delete needs more observing."""
        return self.plan_delete(wanted, found)

    def plan_delete(self, wanted: W, found: Resource) -> Iterator[Step]:
        yield self.delete_step(found)

    def contradictions(self, reader: Reader, wanted: W, found: Resource) -> Changes:
        """
        How ``found`` differs from the resource that ``absent`` describes.

        Its place always counts. Its fixed fields count if we did not create it.
        """
        arguments, changes = self.fields, Changes()
        references = {name for name, each in arguments.items() if each.ref}
        places = self.places
        ours = is_ours(found)
        for name, value in wanted.given(*places, *(() if ours else self.fixed)).items():
            if (ref := arguments[name].ref) and (shown := shown_by(found, arguments[name])):
                named = [each for it in as_list(value) for each in reader.matches(ref.kind, it)]
                meant = {*as_list(value), *(each.get(ref.attribute) for each in named)}
                # What a fixed reference names may have been deleted before this state.
                if meant.isdisjoint(shown) and (named or name in places):
                    changes |= change(name, found.get(arguments[name].key), value)
        stuck = self.immovable(self.managed(wanted).but(**dict.fromkeys(references)), found)
        return changes | {name: part for name, part in stuck.items() if name in places or not ours}

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        """What a delete would lose, such as "its 3 objects". None if nothing."""
        return "its data" if self.holds_data else None

    def blockers(self, reader: Reader, wanted: W, found: Resource) -> list[Resource]:
        """The dependents that stay, and that the state's own steps do not deal with."""
        return self._staying(reader, found)

    def _unenforced_blockers(self, reader: Reader, wanted: W, found: Resource) -> list[Resource]:
        """Nothing if the provider can judge the delete. Otherwise all blockers, for one message."""
        unenforced = self._staying(reader, found, unenforced=True)
        return unenforced and self.blockers(reader, wanted, found)

    def _staying(self, reader: Reader, found: Resource, **only: bool) -> list[Resource]:
        if is_planned(found["id"]):
            return []
        return [
            each
            for each in reader.call(f"{self.name}.dependents", name=found["id"], **only)
            if not each["leaving"]
            and not reader.is_gone(each["kind"], each["id"])
            and not reader.is_gone(self.name, use_of(each["id"], found["id"]))
            and (self.guarded or not reader.run.will_remove(each))
        ]

    def in_use(self, reader: Reader, wanted: W, found: Resource) -> bool:
        """Whether anything uses it. Of the duplicates of a repeated create, the used one stays."""
        return bool(self.blockers(reader, wanted, found))

    def check_free(
        self,
        reader: Reader,
        verb: str,
        found: Resource,
        blockers: Callable[[Resource], list[Resource]],
    ) -> None:
        """Fail before the first write, and name what is in the way."""
        staying: list[Resource] = []

        def probe() -> bool:
            staying[:] = blockers(found)
            if staying:
                raise NotYet(f"held by {listed(staying)}")
            return True

        what = f"{self.noun} {label(found)}"
        grace = 0 if reader.run.test else min(GRACE, reader.cloud.window)
        if not reader.batched and not within(grace, f"{what} to be free", probe):
            raise Blocked(
                f"Cannot {verb} {what}: it is used by {listed(staying)}. Remove those first.",
                staying,
            )

    # Steps

    def step(self, function: str, found: Resource, changes: Changes, **arguments: Any) -> Step:
        return Step(f"{self.name}.{function}", {"name": found["id"], **arguments}, changes)

    def create_step(
        self, wanted: W, *fields: str, planned: Resource, hide: tuple[str, ...] = ()
    ) -> Step:
        """Call ``create`` with ``fields``."""
        values = {"name": wanted.name, **wanted.given(*fields)}
        new_id = planned_id(self.name, wanted.name, plain(planned))
        return Step(
            f"{self.name}.create",
            values,
            additions(values, (*hide, *marked(self.arguments, Hidden))),
            "create",
            makes=[(self.name, plain({"id": new_id, "name": wanted.name, **planned}))],
        )

    def also_makes(self, step: Step, kind: str, planned: Resource) -> Step:
        return dataclasses.replace(step, makes=[*step.makes, (kind, planned)])

    def delete_step(self, found: Resource, **arguments: Any) -> Step:
        changes = change("name", found.get("name"), None)
        if found["id"] != found.get("name") and not is_planned(found["id"]):
            changes |= change("id", found["id"], None)
        arguments = {"name": found["id"], **arguments}
        return Step(f"{self.name}.delete", arguments, changes, "delete", removes=[found["id"]])

    def _creation(self, wanted: W) -> list[Step]:
        steps = list(self.plan_create(wanted))
        for step in self.plan_update(wanted, {**self._planned_in(steps), "id": SELF}):
            changes = {name: {**part, "old": None} for name, part in step.changes.items()}
            steps.append(dataclasses.replace(step, changes=changes))
        return steps

    def _planned_in(self, steps: list[Step]) -> Resource:
        return next(each for step in steps for kind, each in step.makes if kind == self.name)

    def _replacement(self, wanted: W, found: Resource, stuck: Changes) -> list[Step]:
        # A hidden value that forces the replace must not read as the same before and after.
        creation = [
            dataclasses.replace(
                step,
                changes={
                    name: {**it, "new": stuck[name]["new"]}
                    if it["new"] == HIDDEN and name in stuck
                    else it
                    for name, it in step.changes.items()
                },
            )
            for step in self._creation(wanted)
        ]
        *preparations, delete = self.plan_delete(wanted, found)
        arguments = arguments_of(self.arguments)
        olds = {
            name: HIDDEN if Hidden in arguments[name].marks else found.get(arguments[name].key)
            for step in creation
            for name in step.changes.keys() & arguments.keys()
            if not arguments[name].ref and name != "tags"
        } | {name: part["old"] for name, part in stuck.items()}
        delete = dataclasses.replace(delete, forced_by=list(stuck))
        if not self.can_coexist(wanted, found):
            lost = {name: {"old": old, "new": None} for name, old in olds.items()}
            delete = dataclasses.replace(delete, changes=delete.changes | lost)
            return [*preparations, delete, *creation]
        steps = [
            dataclasses.replace(
                step,
                changes={name: {**it, "old": olds.get(name)} for name, it in step.changes.items()},
                marks={"replaces": found["id"]},
            )
            for step in creation
        ]
        delete = dataclasses.replace(delete, changes=change("id", found["id"], None))
        return [*steps, *preparations, delete]

    def _check_replace(self, reader: Reader, wanted: W, found: Resource) -> None:
        self.check_free(
            reader, "replace", found, lambda it: self.replace_blockers(reader, wanted, it)
        )

    def _may_delete(self, reader: Reader, wanted: W, found: Resource) -> bool:
        changes = {} if is_planned(found["id"]) else self.contradictions(reader, wanted, found)
        if changes:
            self._leave(reader, found, _as_text(changes, "and the state says"), is_ours(found))
        return not changes

    def _leave(self, reader: Reader, found: Resource, reason: str, ours: bool) -> None:
        fix = "correct or drop the arguments that differ"
        ownership.leave(self, reader, found, reason, fix, ours)

    def _original(
        self, reader: Reader, wanted: W, matches: list[Resource]
    ) -> tuple[Resource | None, list[Resource]]:
        """Tell the resource from its twins: those that a repeat of the same create made."""
        if len(matches) < 2:
            return (matches[0] if matches else None), []
        tokens = {match.get("token") for match in matches}
        if len(tokens) > 1 or not creations.was_repeated(reader.cloud, self.name, tokens.pop()):
            raise ambiguous(matches, self.noun, wanted.name)
        used = [match for match in matches if self.in_use(reader, wanted, match)]
        if len(used) > 1:
            raise ambiguous(used, self.noun, wanted.name)
        kept = used[0] if used else min(matches, key=_duplicates_last)
        return kept, [match for match in matches if match is not kept]

    def _tidy_step(self, twin: Resource) -> Step:
        return dataclasses.replace(
            self.delete_step(twin),
            action="tidy",
            changes=change("duplicates", [twin["id"]], []),
            note=f"{twin['id']} is an unused duplicate, from a create that got no reply.",
        )


def _duplicates_last(found: Resource) -> tuple[bool, bool, str]:
    return not is_proven(found), "spare" in found, found["id"]


@functools.cache
def _updates(kind: type) -> dict[str, Mapping[str, str | None]]:
    return {name: each.updates for name, each in operations_of(kind).items() if each.updates}


def a_or_an(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"


def _as_text(changes: Changes, link: str) -> str:
    return "; ".join(
        f"`{field}` is {part['old']!r} {link} {part['new']!r}" for field, part in changes.items()
    )


def cannot_change(noun: str, found: Resource, stuck: Changes) -> InputError:
    return InputError(
        f"The {noun} {label(found)} cannot be changed in place: "
        f"{_as_text(stuck, 'and should be')}. "
        "Correct the state, or set `replace: True` to delete it and create it again."
    )
