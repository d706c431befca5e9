"""Marks the methods of a kind that are execution functions."""

import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, cast

from salt_ext.core.resource import Resource

F = TypeVar("F", bound=Callable[..., Any])

SUBJECT = "subject"
Found = Annotated[Resource, SUBJECT]
"""A parameter that Salt calls ``name``: the kind's own resource, which must exist."""

Parameters = Mapping[str, tuple[Any, bool]]
"""By name: the annotation, and whether it is required."""
Loses = Callable[[Resource, Mapping[str, Any]], str | None]
"""Given a resource with its details and an update's arguments, the data that would go, in words."""


@dataclass(frozen=True)
class Operation:
    calls: tuple[str, ...]
    updates: Mapping[str, str | None]
    along_with: tuple[str, ...]
    needed_with: tuple[str, ...]
    parameters: Callable[[Any], Parameters] | None
    example: str | None
    destroys: str | None
    loses: Loses | None


def operation(
    *calls: str,
    updates: Collection[str] | Mapping[str, str | None] = (),
    along_with: Collection[str] = (),
    needed_with: Collection[str] = (),
    parameters: Callable[[Any], Parameters] | None = None,
    example: str | None = None,
    destroys: str | None = None,
    loses: Loses | None = None,
) -> Callable[[F], F]:
    """
    Make a method ``(self, cloud, ...)`` an execution function.

    Salt's arguments are converted by the method's annotations. One that is ``Found``, or a
    ``Resource`` annotated with a ``Ref``, is looked up. Keyword-only parameters come after the
    connection's, so a new one moves no released position.

    :param calls: The API actions that it needs beside the kind's reads, for the permissions:
        ``AttachVolume`` in the kind's own service, ``iam:PassRole``, or another kind's function.
    :param updates: The state's arguments that it sets. A plan calls it with those that differ,
        under the parameter that a mapping gives (None: not passed).
    :param along_with: The state's arguments that a plan passes too, whether or not they differ.
    :param needed_with: For the permissions: only a state that gives one of these arguments, or of
        ``updates``, can call it.
    :param parameters: Given the kind, what the method's ``**`` stands for.
    :param example: The arguments in its help's command line. Default: the required ones.
    :param destroys: For a function that deletes resources, the name of the method that returns
        them. That method takes the connection, and any of the function's arguments.
    :param loses: For an update that may cost data, what says which. With this or ``destroys`` the
        function passes the gate, and takes ``delete_data``.
    """
    names = updates if isinstance(updates, Mapping) else {name: name for name in updates}

    def mark(method: F) -> F:
        cast(Any, method).operation = Operation(
            calls,
            names,
            tuple(along_with),
            tuple(needed_with),
            parameters,
            example,
            destroys,
            loses,
        )
        return method

    return mark


def derived(
    parameters: Callable[[Any], Parameters] | None = None, destroys: str | None = None
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Declare an operation of a base class, which a kind may replace with another signature."""

    def declare(method: Callable[..., Any]) -> Callable[..., Any]:
        cast(Any, method).is_derived = True
        return operation(parameters=parameters, destroys=destroys)(method)

    return declare


def operation_named(kind: object, function: str) -> Operation:
    """Return the declaration of an execution function. Its method may end in an underscore."""
    method = getattr(kind, f"{function}_", None) or getattr(kind, function)
    return cast(Operation, method.operation)


@functools.cache
def operations_of(kind: type) -> dict[str, Operation]:
    methods = {name: it for base in reversed(kind.__mro__) for name, it in vars(base).items()}
    return {
        name: it.operation
        for name, it in methods.items()
        if callable(it) and hasattr(it, "operation")
    }
