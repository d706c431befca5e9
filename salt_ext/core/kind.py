"""
The contract for a kind of resource: what it declares, the hooks it may fill in, and their helpers.

A method with ``@hook`` may be overridden, and so may an execution function with ``@derived``.
Every other method is final. :mod:`salt_ext.core.planner` calls the hooks.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import EllipsisType
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, cast

from salt_ext.core import dependents, discovery, duplicates, last_applied
from salt_ext.core.arguments import Arguments, unknown
from salt_ext.core.connection import Work
from salt_ext.core.deferred import Reference
from salt_ext.core.details import details_of
from salt_ext.core.errors import Blocked, InputError
from salt_ext.core.fields import (
    Argument,
    CreateOnly,
    Fixed,
    Hidden,
    Place,
    Required,
    Selector,
    arguments_of,
    references_of,
    with_trait,
)
from salt_ext.core.finder import C, Finder
from salt_ext.core.hooks import hook
from salt_ext.core.operation import Found, Parameters, derived, operations_of
from salt_ext.core.plan import (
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
from salt_ext.core.references import Resolver, shown_by
from salt_ext.core.resource import Resource, Where, as_list, is_ours, label, superseded
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, StackName, TextMap
from salt_ext.core.wait import NotYet, within

W = TypeVar("W", bound=Arguments)

GRACE = 3.0
"""Seconds before a dependent counts as a blocker: a read may not show yet that it is going."""

REPLACE_IT = "Only a new one can mend that: set `replace: True`."
"""The advice, in ``failed_states``, for a state that no update ends. ``replace`` then applies."""


class Selection(NamedTuple):
    """How a state tells which resources it means."""

    lock_name: str
    """States with the same lock name run one after the other."""
    by_name: bool = True
    """It is false where the state's name is only a label."""
    many: bool = False
    """The state may mean several resources."""


def _scope_parameters(kind: "Kind[Any, Any]") -> Parameters:
    return {each.name: (each.annotation, False) for each in kind.scope_arguments}


def _list_parameters(kind: "Kind[Any, Any]") -> Parameters:
    more = {name: (kind.fields[name].annotation, False) for name in kind.list_by}
    tags = {"tags": (TextMap, False)} if "tags" in kind.fields else {}
    return {**_scope_parameters(kind), **more, **tags}


class Kind(Finder[C], Generic[C, W]):
    """
    A kind's docstring is the help of its ``present``, and its examples are its contract test.

    ``wanted`` is always a state's arguments, and ``found`` a resource as it was read.
    """

    # Declarations

    arguments: type[W]
    outputs: ClassVar[Mapping[str, str | None]] = {}
    """The keys of a resource beside its arguments, each with its JMESPath or, if computed, None."""
    list_by: ClassVar[tuple[str, ...]] = ()
    """The arguments that ``list`` selects by, beside the scope and the tags."""
    create_takes: ClassVar[tuple[str | EllipsisType, ...]] = (...,)
    """The arguments of ``create``. ``...`` stands for the others with an ``Api``, then tags."""
    create_only: tuple[str, ...] = ()
    """More arguments to treat as ``CreateOnly``, for a variant of a kind."""
    tags_argument: ClassVar[str] = "tags"
    """The argument into which the profile's ``default_tags`` are merged."""
    partly_known: ClassVar[tuple[str, ...]] = ()
    """Arguments that ``absent`` still needs when a reference inside them leads nowhere."""
    unique_name: ClassVar[bool] = True
    """The provider allows only one of a name, so two stacks cannot both have it."""
    name_is_regional: ClassVar[bool] = False
    """The name is unique in the whole region, though an argument gives a VPC to look names up."""
    renamable: ClassVar[bool] = False
    """Its name is the tag ``Name``."""
    coexists: ClassVar[bool] = False
    """Two may have one name, so a replace makes the new one before it deletes the old."""
    guarded: ClassVar[bool] = False
    """The provider itself refuses to delete one that is in use."""
    attachment_key: ClassVar[str | None] = None
    """The key that has a value while the resource is attached, for a kind that can be attached."""
    holds_data: ClassVar[bool] = False
    guards_data: ClassVar[bool] = False
    """Losing its data always needs ``delete_data``, and not only under ``stack``."""
    marks_follow_create: ClassVar[bool] = False
    """The create call takes no marks, so a run may die between it and the call that writes them."""
    exportable: ClassVar[bool] = True
    """The export lists this kind."""

    # Hooks: which resource a state means, and what that resource is like

    @hook
    def selection(self, wanted: W) -> Selection:
        """Return how the state selects its resources. It is called before anything is read."""
        return Selection(lock_name=wanted.name)

    @hook
    def prepare(self, reader: Reader, wanted: W) -> W:
        """Return the arguments that all later hooks get. It is called first, for every goal."""
        return wanted

    @hook
    def scope(self, reader: Reader, wanted: W) -> dict[str, Any]:
        """Return the keys within which the name is unique, such as ``vpc_id``, for ``selected``."""
        return {
            each.key: reader.maybe(each.ref.kind, getattr(wanted, each.name))
            for each in self.scope_arguments
            if each.ref
        }

    @hook
    def selected(self, reader: Reader, wanted: W) -> list[Resource]:
        """Return what the state's arguments match, whoever owns it. It is called for every goal."""
        return reader.matches(self.name, wanted.name, **self.scope(reader, wanted))

    @hook
    def choose(self, reader: Reader, wanted: W, matches: list[Resource]) -> list[Resource]:
        """Return the resources that ``present`` plans for. ``matches`` are those it may manage."""
        return matches

    @hook
    def resolve(self, reader: Reader, wanted: W, found: Resource | None) -> W:
        """Return the arguments with their references looked up, before anything is compared."""

        def need(kind: str, name: str, where: Mapping[str, Any]) -> Resource:
            return reader.ref(kind, name, **where).resource

        return Resolver(need, found).model(wanted)

    @hook
    def observe(self, reader: Reader, wanted: W, found: Resource) -> Resource:
        """
        Return ``found`` with what other resources tell of it, such as a subnet's route table.

        It is called for a resource that exists, after its own details have been read.
        """
        return found

    # Hooks: planning ``present``

    @hook
    def compare(self, wanted: W, found: Resource, name: str) -> Changes:
        """
        Return how the argument ``name`` differs from the resource, or nothing if it does not.

        It is the only place where an argument is compared. Only :meth:`changes` calls it, and
        only for an argument that is given.
        """
        return differences(wanted, found, name)

    @hook
    def immovable(self, wanted: W, found: Resource) -> Changes:
        """Return the differences that no update can mend, and that so need a replace."""
        return self.changes(wanted, found, *self.fixed)

    @hook
    def can_coexist(self, wanted: W, found: Resource) -> bool:
        """Return whether a replace can make the new resource while ``found`` is still there."""
        return self.coexists

    @hook
    def planned(self, wanted: W) -> Resource:
        """Return what a new resource will be like before any update, as far as that is known."""
        values = dict.fromkeys(key for key in self.outputs if key not in ("id", "name"))
        for name, each in self.fields.items():
            if each.api and Hidden not in each.traits:
                value = getattr(wanted, name) if each.api.at_create else None
                values[each.key] = each.api.default if value is None else value
        return values

    @hook
    def plan_create(self, wanted: W) -> Iterator[Step]:
        """Yield the steps up to the create. ``plan_update`` then runs on the planned values."""
        wanted.require(f"create {a_or_an(self.noun)}", *with_trait(self.arguments, Required))
        yield self.create_step(wanted, *self.create_arguments, planned=self.planned(wanted))

    @hook
    def plan_update(self, wanted: W, found: Resource) -> Iterator[Step]:
        """Yield the changes in place. By default, call each operation whose ``updates`` differ."""
        for function, each in operations_of(type(self)).items():
            if changes := self.changes(wanted, found, *each.updates):
                differing = wanted.given(*(name for name in changes if each.updates.get(name)))
                values = {str(each.updates[name]): value for name, value in differing.items()}
                values |= wanted.given(*each.along_with)
                yield self.step(function, found, changes, **values)

    @hook
    def validate(self, reader: Reader, wanted: W) -> None:
        """Refuse a planned create that the provider would refuse, where a read can tell."""

    @hook
    def claims(self, wanted: W, found: Resource) -> Mapping[str, Any]:
        """
        Return what the state sets outside its resource, so that states in conflict fail.

        A route table gives ``{"the route table of subnet-1": its own id}``.
        """
        return {}

    @hook
    def finish(self, reader: Reader, wanted: W, plan: Plan) -> Plan:
        """
        Return the plan with any further steps, notes or checks.

        It is called last, for every goal but ``absent``. ``wanted`` is not resolved.
        """
        return plan

    # Hooks: planning a delete

    @hook
    def contradictions(self, reader: Reader, wanted: W, found: Resource) -> Changes:
        """
        Return how ``found`` differs from what ``absent`` describes. If it does, it is left alone.

        Its place always counts. Its fixed arguments count if salt-ext did not create it.
        """
        arguments, changes, places = self.fields, Changes(), self.places
        references = {name for name, each in arguments.items() if each.ref}
        ours = is_ours(found)
        for name, value in wanted.given(*places, *(() if ours else self.fixed)).items():
            if (ref := arguments[name].ref) and (shown := shown_by(found, arguments[name])):
                named = [each for it in as_list(value) for each in reader.matches(ref.kind, it)]
                meant = {*as_list(value), *(each.get(ref.attribute) for each in named)}
                # What a fixed reference names may have been deleted before this state.
                if meant.isdisjoint(shown) and (named or name in places):
                    changes |= change(name, found.get(arguments[name].key), value)
        plain_values = self.without_create_only(wanted).but(**dict.fromkeys(references))
        stuck = self.immovable(plain_values, found)
        return changes | {name: part for name, part in stuck.items() if name in places or not ours}

    @hook
    def plan_absent(self, reader: Reader, wanted: W, matches: list[Resource]) -> Plan:
        """Return the whole plan of ``absent``. ``matches`` are what it may delete, if any."""
        old = superseded(matches)
        found, steps = self.sort_out(reader, wanted, [it for it in matches if it not in old])
        for each in [*old, *([found] if found else [])]:
            steps += self.plan_delete(reader, wanted, each)
        return Plan(steps, found)

    @hook
    def plan_delete(self, reader: Reader, wanted: W, found: Resource) -> Iterator[Step]:
        """Yield the steps that delete a resource, for ``absent`` or a replace, the delete last."""
        yield self.delete_step(found)

    @hook
    def blockers(self, reader: Reader, wanted: W, found: Resource) -> list[Resource]:
        """Return the dependents that keep a planned delete from being applied."""
        return self.staying_dependents(reader, found)

    @hook
    def replace_blockers(self, reader: Reader, wanted: W, found: Resource) -> list[Resource]:
        """Return the dependents that keep a planned replace from being applied."""
        return self.blockers(reader, wanted, found)

    @hook
    def holders(self, cloud: C, found: Resource) -> list[Resource]:
        """Return all that depends on ``found``. Extend it for dependents that no ``Ref`` tells."""
        return [*dependents.naming(cloud, self.name, found), *dependents.hosts(cloud, self, found)]

    @hook
    def users(self, cloud: C, argument: Argument, value: Any) -> list[Resource]:
        """
        Return the resources of this kind that may have ``value`` in the reference ``argument``.

        It is called when another kind looks for its dependents. Include dead resources, and leave
        out those that go with what they name, as a main route table goes with its VPC.
        """
        where = {argument.key: value} if argument.key.isidentifier() else {}
        return self.find(cloud, None, where, dead=True)

    @hook
    def as_holders(self, cloud: C, resources: list[Resource]) -> list[Resource]:
        """Return the dependents to name for these users: themselves, or what they are parts of."""
        return [
            dependents.dependent(self.name, each, not self.alive(each) or self.is_leaving(each))
            for each in resources
        ]

    @hook
    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        """Return in words what a delete would lose, such as "its 3 objects". The gate calls it."""
        return "its data" if self.holds_data else None

    # Hooks: writing

    @hook
    def write_marks(
        self, cloud: C, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        """Send the calls that change the resource's ``marks``, and do not wait for them to show."""
        raise InputError(f"The {self.noun} {label(found)} has no place for a mark.")

    @hook
    def delete_and_wait(self, cloud: C, found: Resource) -> Resource:
        """Delete the resource, wait until it is gone, and return it as it was."""
        raise NotImplementedError

    # Hooks: whole stacks

    @hook
    def unnamed_needs(
        self, given: Mapping[str, Any], named: Callable[[str], list[Mapping[str, Any]]]
    ) -> tuple[str, ...]:
        """
        Return the kinds that a state needs without naming them. The runner orders states by it.

        ``given`` are the state's unchecked arguments, and ``named(kind)`` gives those of the states
        that it names. If ``given`` is empty, answer for any resource of this kind.
        """
        return ()

    @hook
    def find_reference(self, reader: Reader, reference: Reference) -> Resource | None:
        """Return the resource that a ``ref`` means, or None to have it found by name and scope."""
        return None

    @hook
    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """Return whether the export writes a state for ``found``. By default, if it is in scope."""
        return all(found.get(key) == value for key, value in survey.within.items())

    @hook
    def exported(self, survey: Survey, found: Resource) -> State:
        """Return a state that declares ``found`` as it is, without its hidden arguments."""
        if details_of(type(self)):
            found = survey.call(f"{self.name}.get", name=found["id"]) or found
        values: dict[str, Any] = {}
        for name, each in self.fields.items():
            if name in Arguments.model_fields or each.traits & {Hidden, CreateOnly}:
                continue
            value = found.get(each.key)
            if each.ref and value:
                handles = survey.handles(each.ref.kind, shown_by(found, each), each.ref.attribute)
                value = handles if isinstance(value, list) else handles[0]
            values[name] = value
        name = survey.handle(self.name, found["id"]) or found["id"]
        return State(f"{self.name}.present", name, found["id"], values)

    # Helpers: what follows from the arguments

    @property
    def fields(self) -> dict[str, Argument]:
        """The arguments by name, each with what its annotation declares."""
        return arguments_of(self.arguments)

    @property
    def references(self) -> tuple[Argument, ...]:
        """The arguments that name other resources, nested ones included."""
        return references_of(self.arguments)

    @property
    def scope_arguments(self) -> list[Argument]:
        """The arguments within which the name is unique, such as ``vpc``."""
        scopes = [each for each in self.references if each.ref and each.ref.scope]
        return [] if self.name_is_regional else scopes

    @property
    def fixed(self) -> tuple[str, ...]:
        return with_trait(self.arguments, Fixed)

    @property
    def places(self) -> tuple[str, ...]:
        return with_trait(self.arguments, Place)

    @property
    def selectors(self) -> tuple[str, ...]:
        """The arguments that say which resources a state means."""
        scope = (each.name for each in self.scope_arguments)
        return (*scope, *with_trait(self.arguments, Selector))

    @property
    def create_arguments(self) -> list[str]:
        """The arguments that ``create`` takes, in order."""
        usual = [name for name, each in self.fields.items() if each.api and each.api.at_create]
        usual += ["tags"] if "tags" in self.fields else []
        usual = [name for name in usual if name not in self.create_takes]
        return [name for it in self.create_takes for name in (usual if it is ... else [str(it)])]

    @property
    def get_arguments(self) -> list[str]:
        """The arguments that ``get`` takes beside the name and those of the connection."""
        if expand := cast(Any, self.get).operation.parameters:
            return list(expand(self))
        return list(inspect.signature(self.get).parameters)[2:]

    @property
    def output_names(self) -> list[str]:
        """The keys that ``get`` may give, and so the attributes that a ``ref`` may ask for."""
        shown = [
            each.key
            for name, each in self.fields.items()
            if (each.api or name == "tags") and Hidden not in each.traits
        ]
        return sorted({"id", "name", *shown, *self.outputs})

    def check_attribute(self, name: str) -> None:
        """Refuse an attribute that no resource has. Any key of ``properties`` may exist."""
        is_property = "properties" in self.outputs and name[:1].isupper()
        if name not in self.output_names and not is_property:
            raise InputError(f"Bad attribute of {self.name}: {unknown(name, self.output_names)}.")

    def with_default_tags(self, wanted: W, tags: Mapping[str, str]) -> W:
        """Return the arguments with the profile's tags under the state's own."""
        if self.tags_argument not in self.fields:
            return wanted
        own = getattr(wanted, self.tags_argument) or {}
        return wanted.but(**{self.tags_argument: {**tags, **own}})

    def without_create_only(self, wanted: W) -> W:
        """Return what is wanted of a resource that exists."""
        names = (*with_trait(self.arguments, CreateOnly), *self.create_only)
        return wanted.but(**dict.fromkeys(names)) if names else wanted

    def marking_arguments(self, wanted: W) -> Mapping[str, Any]:
        """Return those of the state's arguments that the kind's ``set_marks`` also takes."""
        taken = self.fields.keys() & inspect.signature(self.set_marks).parameters.keys()
        return wanted.given(*sorted(taken - {"name"}))

    def resolver(self, cloud: C, found: Resource | None = None) -> Resolver:
        """Return what looks references up for an execution function. A plan uses its reader."""
        return Resolver(lambda kind, *sought: discovery.load(kind).need(cloud, *sought), found)

    def where(self, cloud: C, **given: Any) -> Where:
        """Return the arguments of an execution function as a selector for :meth:`find`."""
        wanted = self.resolver(cloud).model(self.arguments.model_construct(**given))
        return {self.fields[name].key: value for name, value in wanted.given(*given).items()}

    # Helpers: reading and comparing

    def read_details(
        self, cloud: C, resources: Sequence[Resource], wanted: W | None = None
    ) -> list[Resource]:
        """Return the resources with the details that ``wanted`` manages, or else with all."""
        for each in (each for each in details_of(type(self)) if each.is_needed(wanted)):
            more = each.read(self, cloud, resources, wanted)
            resources = [found | keys for found, keys in zip(resources, more, strict=True)]
        return list(resources)

    def with_details(self, cloud: C, found: Resource) -> Resource:
        """Return one resource with all its details."""
        return self.read_details(cloud, [found])[0]

    def changes(self, wanted: W, found: Resource, *names: str) -> Changes:
        """Return how those of the arguments ``names`` differ that are given. Every plan asks it."""
        changes: Changes = {}
        for name in wanted.given(*names):
            compare = functools.partial(self.compare, wanted, found, name)
            changes |= last_applied.difference(wanted, found, name, compare)
        return changes

    def check_evidence(self, found: Resource, stuck: Changes) -> None:
        """Refuse a replace that rests on what a reply left out. A provider's base class tells."""

    def successor(self, cloud: C, found: Resource) -> Resource | None:
        """Return what a replace has made to take the place of ``found``."""
        return next(iter(self.find(cloud, None, {"marks": {"replaces": found["id"]}})), None)

    def staying_dependents(self, reader: Reader, found: Resource, **only: bool) -> list[Resource]:
        """Return the dependents of ``found`` that neither the cloud nor this run is removing."""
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

    def check_free(
        self,
        reader: Reader,
        verb: str,
        found: Resource,
        blockers: Callable[[Resource], list[Resource]],
    ) -> None:
        """Fail before the first write if ``found`` has blockers, and name them."""
        staying: list[Resource] = []

        def probe() -> bool:
            staying[:] = blockers(found)
            if staying:
                raise NotYet(f"held by {dependents.listed(staying)}")
            return True

        what = f"{self.noun} {label(found)}"
        grace = 0 if reader.run.test else min(GRACE, reader.cloud.window)
        if not reader.batched and not within(grace, f"{what} to be free", probe):
            names = dependents.listed(staying)
            raise Blocked(
                f"Cannot {verb} {what}: it is used by {names}. Remove those first.", staying
            )

    def sort_out(
        self, reader: Reader, wanted: W, matches: list[Resource]
    ) -> tuple[Resource | None, list[Step]]:
        """Return the one resource among ``matches``, and the steps that delete its duplicates."""
        is_used = functools.partial(self._is_used, reader)
        found, others = duplicates.split(self, reader.cloud, wanted.name, matches, is_used)
        return found, [duplicates.as_clean_up(self.delete_step(it), it) for it in others]

    def _is_used(self, reader: Reader, found: Resource) -> bool:
        if self.attachment_key:
            return bool(found[self.attachment_key])
        return bool(self.staying_dependents(reader, found))

    def export(self, survey: Survey) -> Iterator[State]:
        """Yield a state for each resource. Applying those states changes nothing."""
        for found in survey.all(self.name) if self.exportable else ():
            if self.is_exported(survey, found):
                yield self.exported(survey, found)

    # Helpers: steps

    def step(self, function: str, found: Resource, changes: Changes, **arguments: Any) -> Step:
        """Return a step that calls one of the kind's execution functions on ``found``."""
        return Step(f"{self.name}.{function}", {"name": found["id"], **arguments}, changes)

    def create_step(
        self, wanted: W, *fields: str, planned: Resource, hide: tuple[str, ...] = ()
    ) -> Step:
        """Return a step that calls ``create`` with the arguments ``fields``."""
        values = {"name": wanted.name, **wanted.given(*fields)}
        new_id = planned_id(self.name, wanted.name, plain(planned))
        return Step(
            f"{self.name}.create",
            values,
            additions(values, (*hide, *with_trait(self.arguments, Hidden))),
            "create",
            makes=[(self.name, plain({"id": new_id, "name": wanted.name, **planned}))],
        )

    def also_makes(self, step: Step, kind: str, planned: Resource) -> Step:
        """Return the step with one more resource that later states of a dry run count as made."""
        return dataclasses.replace(step, makes=[*step.makes, (kind, planned)])

    def delete_step(self, found: Resource, **arguments: Any) -> Step:
        """Return a step that calls ``delete`` on ``found``."""
        changes = change("name", found.get("name"), None)
        if found["id"] != found.get("name") and not is_planned(found["id"]):
            changes |= change("id", found["id"], None)
        arguments = {"name": found["id"], **arguments}
        return Step(f"{self.name}.delete", arguments, changes, "delete", removes=[found["id"]])

    # The execution functions that every kind has

    @derived(_scope_parameters)
    def get(self, cloud: C, name: Name, **scope: Any) -> Resource | None:
        """Return the {noun} with this name or id, or None."""
        found = self.find_one(cloud, name, self.where(cloud, **scope))
        return found and self.with_details(cloud, found)

    @derived(_list_parameters)
    def list_(self, cloud: C, names: Many[Name] | None = None, **given: Any) -> list[Resource]:
        """Return each {noun} that matches all that is given. ``names`` may hold ids."""
        return self.find(cloud, names, self.where(cloud, **given))

    @derived()
    def owned(self, cloud: C, stack: StackName) -> list[Resource]:
        """Return each {noun} that a stack owns."""
        with cloud.working(Work({"stack": stack})):
            found = self.find(cloud, None, {"marks": {"stack": stack}})
        return [each for each in found if not self.is_part(each)]

    @derived()
    def set_marks(
        self, cloud: C, found: Found, marks: TextMap | None = None, remove: Many[Name] | None = None
    ) -> Resource:
        """Write or remove the marks by which a stack owns and protects the {noun}."""
        put, gone = marks or {}, remove or ()
        self.write_marks(cloud, found, put, gone)

        def shown(read: Resource) -> bool:
            held = read.get("copied_marks") or read["marks"]
            return put.items() <= held.items() and held.keys().isdisjoint(gone)

        return self.until(cloud, found, "show its marks", shown)

    @derived()
    def dependents(self, cloud: C, found: Found, unenforced: Flag = False) -> list[Resource]:
        """
        Return what would keep the {noun} from being deleted.

        With ``unenforced``, only what the provider's own check would miss.
        """
        if unenforced:
            return dependents.naming(cloud, self.name, found, unenforced=True)
        return dependents.distinct(self.holders(cloud, found))

    def find_to_delete(self, cloud: C, name: str, **given: Any) -> list[Resource]:
        """Return what a direct call of ``delete`` would delete, for the gate."""
        scope = {each.name: given.get(each.name) for each in self.scope_arguments}
        found = self.find_one(cloud, name, self.where(cloud, **scope))
        return [found] if found else []

    @derived(_scope_parameters, destroys="find_to_delete")
    def delete(self, cloud: C, name: Name, **scope: Any) -> Resource | None:
        """Delete the {noun} and wait until it is gone. Returns it, or None if there was none."""
        found = self.recall(cloud, name, self.where(cloud, **scope))
        return found and self.delete_and_wait(cloud, found)


def a_or_an(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"
