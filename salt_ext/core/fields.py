"""
What a kind says about each of its arguments, in ``Annotated``.

Write the markers outermost: ``Annotated[Name | None, Api("VpcId"), Ref("aws_vpc")]``.
"""

import enum
import functools
import inspect
import re
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel


@dataclass(frozen=True, eq=False)
class Api:
    """The provider's name for an argument."""

    parameter: str
    """Its name in a request. A dotted name is nested."""
    reply: str | None = None
    """The JMESPath of its value in a described item, if that is not ``parameter``."""
    default: Any = None
    """What the provider gives a new resource, and what a reply that lacks the field means."""
    at_create: bool = True
    """False if the create call does not take it, so that an update sets it afterwards."""


@dataclass(frozen=True, eq=False)
class Ref:
    """The argument names a resource, or a list of them. Order and dependents follow from this."""

    kind: str
    attribute: str = "id"
    """What the provider wants of the named resource."""
    key: str | None = None
    """
    Where our own resource shows it: a key or, in a nested argument, a JMESPath. Default:
    ``vpc_id`` for ``vpc``, ``subnet_ids`` for ``subnets``, or with another ``attribute`` the
    argument's own name.
    """
    scope: bool = False
    """Our name is unique only within it."""
    holds: bool = True
    """The named resource cannot go while ours uses it."""
    enforced: bool = True
    """False where the provider would delete the named resource all the same."""
    host: bool = False
    """The named resource holds on to ours: ours is made after it, and also goes after it."""
    serves: bool = False
    """The named resource relies on ours, so a destroy that has to leave it keeps ours too."""
    late: bool = False
    """Ours can be made without this argument first, which breaks a cycle."""
    anywhere: bool = False
    """The named resource may be in another region or account."""
    as_is: str | None = None
    """A pattern for values that are not looked up, such as an ARN in another account."""

    def passes(self, value: str) -> bool:
        return bool(self.as_is and re.match(self.as_is, value))


@dataclass(frozen=True, eq=False)
class Grants:
    """The argument grants access or routes traffic, so it is a leftover once it leaves the file."""

    none: Any
    """The checked value that takes it all away, such as ``[]``. A prune applies this."""
    keys: Callable[[str], bool] | None = None
    """
    For a mapping of which only some keys grant: tells those. Each is then followed by itself,
    under a name such as ``properties.Policies``, and ``none`` is the value for that key.
    """
    item_key: str = ""
    """
    For a list whose items have keys marked ``Grants``: the key that tells the items apart. Each
    marked key is then followed by itself too, under a name such as ``listeners.443.rules``.
    """


class Trait(enum.Enum):
    """What the engine must know about an argument, beyond its type."""

    REQUIRED = "It is needed to create the resource."
    FIXED = "It cannot change in place."
    CREATE_ONLY = "It is used to create the resource, and never compared."
    PLACE = "It says where the resource is, so a delete leaves a namesake elsewhere."
    SELECTOR = "It narrows what is deleted or stopped, so an empty value is refused there."
    HIDDEN = "Its value is never shown or exported."
    WRITE_ONLY = "It cannot be read back, so it is compared with a digest of what was last sent."


Required, Fixed, CreateOnly = Trait.REQUIRED, Trait.FIXED, Trait.CREATE_ONLY
Place, Selector, Hidden = Trait.PLACE, Trait.SELECTOR, Trait.HIDDEN
WriteOnly = Trait.WRITE_ONLY


@dataclass(frozen=True)
class Argument:
    """One field of a model, with its markers."""

    path: tuple[str, ...]
    annotation: Any
    api: Api | None
    ref: Ref | None
    traits: frozenset[Trait]
    grants: Grants | None = None

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def key(self) -> str:
        """Where a resource shows its value."""
        if self.ref and self.ref.key:
            return self.ref.key
        if len(self.path) > 1:
            return "[].".join(self.path)
        if not self.ref or self.ref.attribute != "id" or self.name.endswith(("_id", "_ids")):
            return self.name
        return f"{self.name[:-1]}_ids" if self.name.endswith("s") else f"{self.name}_id"


@functools.cache
def arguments_of(model: type[BaseModel]) -> dict[str, Argument]:
    return {
        name: Argument(
            (name,),
            field.rebuild_annotation(),
            next((each for each in field.metadata if isinstance(each, Api)), None),
            next((each for each in field.metadata if isinstance(each, Ref)), None),
            frozenset(each for each in field.metadata if isinstance(each, Trait)),
            next((each for each in field.metadata if isinstance(each, Grants)), None),
        )
        for name, field in model.model_fields.items()
    }


@functools.cache
def with_trait(model: type[BaseModel], trait: Trait) -> tuple[str, ...]:
    """Return the names of the arguments that have this trait."""
    return tuple(name for name, each in arguments_of(model).items() if trait in each.traits)


@functools.cache
def references_of(model: type[BaseModel]) -> tuple[Argument, ...]:
    """The arguments of a model that name other resources, nested ones included."""
    found = []
    for name, each in arguments_of(model).items():
        if each.ref:
            found.append(each)
        found += [
            Argument((name, *inner.path), inner.annotation, inner.api, inner.ref, inner.traits)
            for nested in dict.fromkeys(models_in(each.annotation))
            if nested is not model
            for inner in references_of(nested)
        ]
    return tuple(found)


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if typing.get_origin(annotation) is None and inspect.isclass(annotation):
        yield from [annotation] if issubclass(annotation, BaseModel) else []
    for part in typing.get_args(annotation):
        yield from models_in(part)
