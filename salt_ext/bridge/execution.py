"""Turns a typed function of a connection into a Salt execution function."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter, ValidationError
from salt.exceptions import CommandExecutionError

from salt_ext.core.arguments import explain
from salt_ext.core.connection import Connection
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.values import Seconds

Function = Callable[..., Any]
_NAMED = inspect.Parameter.POSITIONAL_OR_KEYWORD


def execution_function(
    connect: Callable[..., Connection], *connection: str
) -> Callable[[Function], Function]:
    """
    Make a decorator for one provider's functions.

    The function's first parameter is the connection, which ``connect(globals, **arguments)`` gives.
    Salt sees the other parameters, then those named in ``connection``, then ``timeout``. Arguments
    are converted by their annotations; a ``**kwargs`` is the function's own to check.
    """

    def decorate(function: Function) -> Function:
        declared = list(inspect.signature(function).parameters.values())[1:]
        own = {each.name: each for each in declared if each.kind is not each.VAR_KEYWORD}
        signature = inspect.Signature(
            [
                *(each.replace(kind=_NAMED, annotation=each.empty) for each in own.values()),
                *(inspect.Parameter(n, _NAMED, default=None) for n in (*connection, "timeout")),
                *(each.replace(annotation=each.empty) for each in declared if each.name not in own),
            ]
        )

        def call(*args: Any, **kwargs: Any) -> Any:
            given = dict(zip(signature.parameters, args, strict=False))
            given |= {key: value for key, value in kwargs.items() if not key.startswith("__")}
            try:
                where = {name: given.pop(name, None) for name in connection}
                timeout = _convert("timeout", Seconds | None, given.pop("timeout", None))
                for name, parameter in own.items():
                    if given.get(name) is not None:
                        given[name] = _convert(name, parameter.annotation, given[name])
                    elif parameter.default is parameter.empty:
                        raise InputError(f"Bad arguments: `{name}` is required.")
                    else:
                        given.pop(name, None)
                cloud = connect(function.__globals__, **where).with_timeout(timeout)
                return function(cloud, **given)
            except CloudError as error:
                raise CommandExecutionError(str(error)) from error

        # Not functools.wraps: Salt would follow __wrapped__ to the signature with the connection.
        for attribute in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(call, attribute, getattr(function, attribute))
        call.__dict__.update(__signature__=signature, typed=function)
        return call

    return decorate


@functools.cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def _convert(name: str, annotation: Any, value: Any) -> Any:
    if value is None:
        return None
    try:
        return _adapter(annotation).validate_python(value)
    except ValidationError as error:
        raise InputError(f"Bad arguments: {explain(error, name)}.") from None
