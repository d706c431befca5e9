"""What the old execution functions share: their connection arguments, and EC2's wildcards."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from salt.exceptions import CommandExecutionError

from salt_ext.core.errors import Ambiguous, CloudError, InputError, ProviderError
from salt_ext.core.resource import Resource, as_list
from salt_ext.legacy.connection import AUTH, native_profile
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.runs import Scope, run_of

Function = Callable[..., Any]


class Api:
    """The native execution functions, on one connection."""

    def __init__(self, scope: Scope, profile: Mapping[str, Any]) -> None:
        # With a context of its own: a look-up in the middle of a run is no state of that run.
        self._scope = {**scope, "__context__": {}}
        self.run = run_of(self._scope)
        self._profile = profile
        self.region = profile["region"]

    @property
    def partition(self) -> str:
        return str(SaltHost(self._scope).connect("aws", self._profile).partition)

    def call(self, function: str, **arguments: Any) -> Any:
        return self.run.call(function, {**arguments, "profile": self._profile})

    def select(
        self, kind: str, extra: Mapping[str, Any] | None = None, **fields: Any
    ) -> list[Resource]:
        """Return the resources that match every given field, each a pattern or a list of them."""
        tags = mapping("tags", fields.pop("tags", None))
        fields = {field: value for field, value in fields.items() if value}
        handles = fields.get("id") or fields.get("name")
        names = None if not handles or is_pattern(handles) else [*map(str, as_list(handles))]
        return [
            each
            for each in self.call(f"{kind}.list", names=names, **(extra or {}))
            if all(_matches(each[field], value) for field, value in fields.items())
            and all(_matches(each["tags"].get(str(key)), value) for key, value in tags.items())
        ]


def is_pattern(value: Any) -> bool:
    return any(char in str(each) for each in as_list(value) for char in "*?\\")


def _matches(found: Any, patterns: Any) -> bool:
    def piece(token: re.Match[str]) -> str:
        return {"*": ".*", "?": ".?"}.get(token[0]) or re.escape(token[0][-1])

    return found is not None and any(
        re.fullmatch(re.sub(r"\\.|.", piece, str(pattern), flags=re.S), found, re.S)
        for pattern in as_list(patterns)
    )


def mapping(argument: str, value: Any) -> Mapping[str, Any]:
    if value and not isinstance(value, Mapping):
        raise InputError(f"`{argument}` needs a mapping, such as {{team: web}}.")
    return value or {}


def is_on(value: Any) -> bool:
    return bool(value) and str(value).strip().lower() not in ("false", "no", "off", "0")


def some(**selectors: Any) -> None:
    if not any(selectors.values()):
        raise InputError(f"Give {' or '.join(f'`{name}`' for name in selectors)}.")


def one(
    found: Sequence[Resource], noun: str, advice: str = "Narrow the search."
) -> Resource | None:
    if len(found) > 1:
        ids = ", ".join(each["id"] for each in found)
        raise Ambiguous(f"More than one {noun} matches: {ids}. {advice}")
    return found[0] if found else None


def old_function(
    service: str, before: str | None = None, order: Sequence[str] = AUTH, wrap_errors: bool = False
) -> Callable[[Function], Function]:
    """
    Make a decorator for a function whose first parameter is an :class:`Api`.

    Templates pass arguments by position too, so the connection arguments stand where they stood:
    in ``order``, ahead of the parameter ``before`` or else last.
    """

    def decorate(function: Function) -> Function:
        declared = list(inspect.signature(function).parameters.values())[1:]
        own = [each.replace(annotation=each.empty) for each in declared]
        at = next((index for index, each in enumerate(own) if each.name == before), len(own))
        named = inspect.Parameter.POSITIONAL_OR_KEYWORD
        auth = [inspect.Parameter(name, named, default=None) for name in order]
        signature = inspect.Signature([*own[:at], *auth, *own[at:]])

        def call(*args: Any, **kwargs: Any) -> Any:
            given = signature.bind(*args, **kwargs).arguments
            where = {name: given.pop(name, None) for name in AUTH}
            scope = function.__globals__
            try:
                return function(Api(scope, native_profile(scope, service, **where)), **given)
            except CloudError as error:
                if wrap_errors and isinstance(error, ProviderError):
                    return {"error": {"message": str(error), "aws": {"code": error.code}}}
                raise CommandExecutionError(str(error)) from error

        # Not functools.wraps: Salt would follow __wrapped__ to the signature with the Api.
        for attribute in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(call, attribute, getattr(function, attribute))
        call.__dict__["__signature__"] = signature
        return call

    return decorate
