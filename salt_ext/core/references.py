"""Turns the names in a state's arguments into the resources that they name."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import jmespath
from pydantic import BaseModel

from salt_ext.core import discovery
from salt_ext.core.fields import Argument, Ref, arguments_of, references_of
from salt_ext.core.plan import Resolved
from salt_ext.core.resource import Resource, Where, as_list

M = TypeVar("M", bound=BaseModel)


class Resolver:
    """
    Looks names up in the order of the arguments, each within the scope that is known by then.

    So a security group is sought in the VPC of the state, of its subnet, or of the resource.
    """

    def __init__(
        self, need: Callable[[str, str, Where], Resource], found: Resource | None = None
    ) -> None:
        self._need = need
        self._context: list[Mapping[str, Any]] = [found] if found else []

    def model(self, given: M) -> M:
        """Return the arguments with each name that a ``Ref`` covers resolved, at any depth."""
        if not references_of(type(given)):
            return given
        arguments = sorted(arguments_of(type(given)).values(), key=lambda it: not _is_scope(it))
        values = {}
        for each in arguments:
            if (value := getattr(given, each.name, None)) is not None:
                values[each.name] = self.names(each.ref, value) if each.ref else self._in(value)
                if _is_scope(each):
                    self._context.insert(0, {each.key: values[each.name]})
        return given.model_copy(update=values)

    def names(self, ref: Ref, value: Any) -> Any:
        """Return a name, or a list of names, resolved."""
        if isinstance(value, list):
            return list(dict.fromkeys(self.names(ref, each) for each in value))
        if not isinstance(value, str) or isinstance(value, Resolved) or ref.passes(value):
            return value
        return Resolved.to(self.resource(ref, value), value, ref.attribute)

    def resource(self, ref: Ref, name: str) -> Resource:
        """Return the resource that a name means. Its scope then counts for later names."""
        keys = [each.key for each in discovery.load(ref.kind).scope_arguments]
        where = {key: next((it[key] for it in self._context if it.get(key)), None) for key in keys}
        self._context.append(found := self._need(ref.kind, name, where))
        return found

    def _in(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._in(each) for each in value]
        return self.model(value) if isinstance(value, BaseModel) else value


def _is_scope(argument: Argument) -> bool:
    return bool(argument.ref and argument.ref.scope)


def shown_by(resource: Resource, argument: Argument) -> list[Any]:
    """Return the ids, ARNs or names that a resource shows for a reference argument."""
    key = argument.key
    values = resource.get(key) if key.isidentifier() else jmespath.search(key, resource)
    return [each for value in as_list(values) for each in as_list(value) if each is not None]


def named_in(given: Any, path: tuple[str, ...]) -> Iterator[str]:
    """Yield the names at ``path`` in unchecked arguments, whatever their shape."""
    if isinstance(given, list | tuple):
        for item in given:
            yield from named_in(item, path)
    elif isinstance(given, Mapping):
        if path:
            yield from named_in(given.get(path[0]), path[1:])
    elif not path and given is not None and not isinstance(given, bool):
        yield str(given).strip()
