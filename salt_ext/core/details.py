"""Details: the settings of a resource that cost a further call to read."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Connection
from salt_ext.core.parallel import in_parallel
from salt_ext.core.resource import Resource

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Detail:
    method: str
    arguments: tuple[str, ...]
    calls: tuple[str, ...]
    bulk: bool

    def is_needed(self, wanted: Arguments | None) -> bool:
        """Return whether a state manages this detail. Without a state, every detail is read."""
        return wanted is None or bool(wanted.given(*self.arguments))

    def read(
        self, kind: Any, cloud: Connection, resources: Sequence[Resource], wanted: Arguments | None
    ) -> list[Resource]:
        """Return the keys to add to each of the resources, in their order."""
        method = getattr(kind, self.method)
        try:
            if self.bulk:
                return list(method(cloud, resources)) if resources else []
            return in_parallel(lambda each: method(cloud, each, wanted), resources)
        except (KeyError, ValueError) as error:
            if omission := cloud.omission(error):
                raise omission from None
            raise


def detail(*arguments: str, calls: Sequence[str] = (), bulk: bool = False) -> Callable[[F], F]:
    """
    Declare a method ``(self, cloud, found, wanted)`` that returns more keys for a resource.

    A state calls it only if it gives one of ``arguments``, and ``wanted`` then holds the state's
    resolved arguments. ``get`` and the export call every such method, with None for ``wanted``.

    :param calls: The API actions that the method needs, for the permissions.
    :param bulk: The provider answers for many resources in one call. The method is then
        ``(self, cloud, resources)``, and returns the keys for each resource in their order.
    """

    def declare(method: F) -> F:
        cast(Any, method).detail = (arguments, tuple(calls), bulk)
        return method

    return declare


@functools.cache
def details_of(kind: type) -> tuple[Detail, ...]:
    """Return the details that a kind's class declares, with those of its base classes first."""
    members = {name: it for base in reversed(kind.__mro__) for name, it in vars(base).items()}
    return tuple(
        Detail(name, *it.detail)
        for name, it in members.items()
        if callable(it) and hasattr(it, "detail")
    )
