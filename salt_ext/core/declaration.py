"""What a kind says of itself, and the execution functions and the export that follow from it."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar, cast

from salt_ext.core import dependents, registry
from salt_ext.core.arguments import Arguments, unknown
from salt_ext.core.connection import Work
from salt_ext.core.errors import InputError
from salt_ext.core.fields import (
    Argument,
    CreateOnly,
    Fixed,
    Hidden,
    Place,
    Selector,
    arguments_of,
    marked,
    references_of,
)
from salt_ext.core.finder import C, Finder
from salt_ext.core.operation import Found, Parameters, derived
from salt_ext.core.references import Resolver, shown_by
from salt_ext.core.resource import Resource, Where, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, StackName, TextMap

W = TypeVar("W", bound=Arguments)


def _scope(kind: "Declaration[Any, Any]") -> Parameters:
    return {each.name: (each.annotation, False) for each in kind.scope_arguments}


def _selectors(kind: "Declaration[Any, Any]") -> Parameters:
    arguments = kind.fields
    more = {name: (arguments[name].annotation, False) for name in kind.list_by}
    return {**_scope(kind), **more, **({"tags": (TextMap, False)} if "tags" in arguments else {})}


class Declaration(Finder[C], Generic[C, W]):
    """A kind's docstring is the help of its ``present``. Its example is run as a contract test."""

    arguments: type[W]
    outputs: ClassVar[Mapping[str, str | None]] = {}
    """The keys of a resource beside its arguments, each with its JMESPath or, if computed, None."""
    list_by: ClassVar[tuple[str, ...]] = ()
    """The arguments that ``list`` selects by, beside the scope and the tags."""
    holds_data: ClassVar[bool] = False
    guards_data: ClassVar[bool] = False
    """Losing that data always needs ``delete_data``, and not only under ``stack``."""

    @property
    def references(self) -> tuple[Argument, ...]:
        return references_of(self.arguments)

    @property
    def scope_arguments(self) -> list[Argument]:
        """The arguments within which its name is unique, such as ``vpc``."""
        return [each for each in self.references if each.ref and each.ref.scope]

    @property
    def output_names(self) -> list[str]:
        """The keys that ``get`` may give, and so the attributes of a reference."""
        own = arguments_of(self.arguments)
        shown = [each.key for name, each in own.items() if each.api or name == "tags"]
        return sorted({"id", "name", *shown, *self.outputs})

    def check_attribute(self, name: str) -> None:
        if name not in self.output_names:
            raise InputError(f"Bad attribute of {self.name}: {unknown(name, self.output_names)}.")

    @property
    def get_arguments(self) -> list[str]:
        """What ``get`` takes beside the name and the connection's."""
        if expand := cast(Any, self.get).operation.parameters:
            return list(expand(self))
        return list(inspect.signature(self.get).parameters)[2:]

    @property
    def fixed(self) -> tuple[str, ...]:
        return marked(self.arguments, Fixed)

    @property
    def places(self) -> tuple[str, ...]:
        return marked(self.arguments, Place)

    @property
    def fields(self) -> dict[str, Argument]:
        return arguments_of(self.arguments)

    @property
    def selectors(self) -> tuple[str, ...]:
        """The arguments that say which resources a state means."""
        scope = (each.name for each in self.scope_arguments)
        return (*scope, *marked(self.arguments, Selector))

    def resolver(self, cloud: C, found: Resource | None = None) -> Resolver:
        """Looks references up for an execution function. A plan uses its reader instead."""
        return Resolver(lambda kind, *sought: registry.kind(kind).need(cloud, *sought), found)

    def where(self, cloud: C, **given: Any) -> Where:
        """Arguments as a selector for :meth:`find`."""
        arguments = arguments_of(self.arguments)
        wanted = self.resolver(cloud).model(self.arguments.model_construct(**given))
        return {arguments[name].key: value for name, value in wanted.given(*given).items()}

    def successor(self, cloud: C, found: Resource) -> Resource | None:
        """What a replace has made to take the place of ``found``."""
        return next(iter(self.find(cloud, None, {"marks": {"replaces": found["id"]}})), None)

    def with_details(self, cloud: C, found: Resource) -> Resource:
        """For ``get`` and the export: add all that costs further calls to read."""
        return found

    def remove(self, cloud: C, found: Resource) -> Resource:
        """Delete the resource, wait until it is gone, and return it as it was."""
        raise NotImplementedError

    def write_marks(
        self, cloud: C, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        """Send the calls that change the resource's ``marks``."""
        raise InputError(f"The {self.noun} {label(found)} has no place for a mark.")

    def holders(self, cloud: C, found: Resource) -> list[Resource]:
        """What keeps ``found`` from going. Extend it for holders that name nothing."""
        return [*dependents.naming(cloud, self.name, found), *dependents.hosts(cloud, self, found)]

    def users(self, cloud: C, argument: Argument, value: Any) -> list[Resource]:
        """Resources of this kind that may have ``value`` in a reference. Dead ones too."""
        where = {argument.key: value} if argument.key.isidentifier() else {}
        return self.find(cloud, None, where, dead=True)

    def as_holders(self, cloud: C, resources: list[Resource]) -> list[Resource]:
        """The dependents that stand for these: themselves, or what they are parts of."""
        return [dependents.dependent(self.name, each, not self.alive(each)) for each in resources]

    def holds(self, resource: Resource, kind: str, target: Resource) -> bool:
        """False where ``resource`` names ``target``, and yet goes with it or lets it go."""
        return True

    def removal(self, found: Resource) -> dict[str, Any]:
        """For a prune: the arguments with which ``absent`` deletes this one of :meth:`owned`."""
        return {"name": found["id"]}

    def export(self, survey: Survey) -> Iterator[State]:
        """A state for each resource. Applying it changes nothing."""
        for found in survey.all(self.name):
            if self.is_exported(survey, found):
                yield self.exported(survey, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """By default, an export of one scope has only what is in it."""
        return all(found.get(key) == value for key, value in survey.within.items())

    def exported(self, survey: Survey, found: Resource) -> State:
        """By default: each argument that the resource shows, unless it is hidden or create-only."""
        if type(self).with_details is not Declaration.with_details:
            found = survey.call(f"{self.name}.get", name=found["id"]) or found
        values: dict[str, Any] = {}
        for name, each in arguments_of(self.arguments).items():
            if name in Arguments.model_fields or each.marks & {Hidden, CreateOnly}:
                continue
            value = found.get(each.key)
            if each.ref and value:
                handles = survey.handles(each.ref.kind, shown_by(found, each), each.ref.attribute)
                value = handles if isinstance(value, list) else handles[0]
            values[name] = value
        name = survey.handle(self.name, found["id"]) or found["id"]
        return State(f"{self.name}.present", name, found["id"], values)

    @derived(_scope)
    def get(self, cloud: C, name: Name, **scope: Any) -> Resource | None:
        """Return the {noun} with this name or id, or None."""
        found = self.find_one(cloud, name, self.where(cloud, **scope))
        return found and self.with_details(cloud, found)

    @derived(_selectors)
    def list_(self, cloud: C, names: Many[Name] | None = None, **given: Any) -> list[Resource]:
        """Return each {noun} that matches all that is given. ``names`` may hold ids."""
        return self.find(cloud, names, self.where(cloud, **given))

    @derived()
    def owned(self, cloud: C, stack: StackName) -> list[Resource]:
        """Return each {noun} that a stack owns."""
        with cloud.working(Work({"stack": stack})):
            return self.find(cloud, None, {"marks": {"stack": stack}})

    @derived()
    def set_marks(
        self, cloud: C, found: Found, marks: TextMap | None = None, remove: Many[Name] | None = None
    ) -> Resource:
        """Write or remove the marks by which a stack owns and protects the {noun}."""
        put, gone = marks or {}, remove or ()
        self.write_marks(cloud, found, put, gone)

        def shown(read: Resource) -> bool:
            return put.items() <= read["marks"].items() and read["marks"].keys().isdisjoint(gone)

        return self.until(cloud, found, "show its marks", shown)

    @derived()
    def dependents(self, cloud: C, found: Found, *, unenforced: Flag = False) -> list[Resource]:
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

    @derived(_scope, destroys="find_to_delete")
    def delete(self, cloud: C, name: Name, **scope: Any) -> Resource | None:
        """Delete the {noun} and wait until it is gone. Returns it, or None if there was none."""
        found = self.recall(cloud, name, self.where(cloud, **scope))
        return found and self.remove(cloud, found)
