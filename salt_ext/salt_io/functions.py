"""Makes Salt's execution functions from a kind's operations."""

import functools
import inspect
from collections.abc import Callable, Iterator
from inspect import Parameter
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from salt.exceptions import CommandExecutionError

from salt_ext.core import gate, registry
from salt_ext.core.arguments import explain
from salt_ext.core.deferred import Reference, references_in
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.fields import Ref
from salt_ext.core.kind import Kind
from salt_ext.core.operation import Found
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.values import Flag, Name, Seconds
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.profiles import Scope, run_of

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

_NAMED = Parameter.POSITIONAL_OR_KEYWORD


def adopt(function: F, scope: Scope, name: str, text: str) -> F:
    """Salt exposes only the functions that belong to the module which it has loaded."""
    function.__module__, function.__doc__ = scope["__name__"], text
    function.__name__ = function.__qualname__ = name
    return function


def functions_of(kind_name: str, scope: Scope) -> Callable[[str], Function]:
    """``scope`` is the ``globals()`` of the kind's file in ``modules/``."""
    kind = registry.kind(kind_name)

    def make(name: str) -> Function:
        if name == "ref":
            return _ref(scope, kind)
        # A trailing underscore keeps an operation from hiding a builtin or another method.
        method = getattr(kind, f"{name}_", None) or getattr(kind, name)
        return expose(scope, kind_name, name, method)

    return make


def _ref(scope: Scope, kind: Kind[Any, Any]) -> Function:
    def ref(name: Any, attribute: Any, **where: Any) -> str:
        given = {key: value for key, value in where.items() if not key.startswith("__")}
        try:
            return Reference.to(kind, _convert("name", Name, name), attribute, given).text
        except CloudError as error:
            raise CommandExecutionError(str(error)) from error

    text = (
        f"Return text that stands for an attribute of the {kind.noun}, until a state of ours "
        "uses it.\n\nIt asks the cloud nothing, and takes the scope that ``get`` takes."
    )
    return adopt(ref, scope, "ref", _with_example(text, f"{kind.name}.ref NAME id"))


def _with_example(text: str, command: str) -> str:
    return f"{text}\n\nCLI Example:\n\n.. code-block:: bash\n\n    salt-call {command}".rstrip()


def expose(scope: Scope, module: str, name: str, method: Any) -> Function:
    """Salt sees the operation's own parameters, then the connection's, then ``timeout``."""
    kind: Kind[Any, Any] | None = getattr(method, "__self__", None)
    declared = list(_parameters(kind, method))
    own = {each.name: each for each in declared if each.kind is not Parameter.VAR_KEYWORD}
    subject = next((key for key, each in own.items() if each.annotation == Found), None)
    own = {"name" if key == subject else key: each for key, each in own.items()}
    connection = ("profile", *registry.provider(module).overrides, "timeout")
    is_gated = bool(method.operation.destroys or method.operation.loses)
    consent = ("delete_data",) if is_gated and "delete_data" not in own else ()
    signature = inspect.Signature(
        [
            *_bare(own, _NAMED),
            *(Parameter(key, _NAMED, default=None) for key in connection if key not in own),
            *_bare(own, Parameter.KEYWORD_ONLY),
            *(Parameter(key, _NAMED, default=False) for key in consent),
            *(Parameter(it.name, it.kind) for it in declared if it.kind is Parameter.VAR_KEYWORD),
        ]
    )

    def run(given: dict[str, Any]) -> Any:
        if reference := next(references_in(given), None):
            raise InputError(
                f"Only a state can resolve the reference to the {reference}. "
                f"Here, call {reference.kind}.get."
            )
        where = {key: given.pop(key, None) for key in connection if key not in own}
        where["timeout"] = _convert("timeout", Seconds, where.get("timeout"))
        allowed = given.pop("delete_data", None) if consent else given.get("delete_data")
        delete_data = bool(_convert("delete_data", Flag, allowed))
        for key, parameter in own.items():
            if given.get(key) is not None:
                annotation = Name if _names(parameter) else parameter.annotation
                given[key] = _convert(key, annotation, given[key])
            elif parameter.default is parameter.empty:
                raise InputError(f"Bad arguments: `{key}` is required.")
            else:
                given.pop(key, None)
        cloud = SaltHost(scope).connect(module, **where)
        try:
            given = resolved(cloud, given)
            if is_gated and not cloud.work.passed_gate:
                reader = Reader(run_of(scope), cloud, without_none(where), batched=False)
                gate.check_call(reader, kind, method.operation, given, delete_data)
            return method(cloud, **given)
        except (KeyError, ValueError) as error:
            if omission := cloud.omission(error):
                raise omission from None
            raise

    def resolved(cloud: Any, given: dict[str, Any]) -> dict[str, Any]:
        if kind:
            found = kind.need(cloud, given.pop("name")) if subject else None
            resolver = kind.resolver(cloud, found)
            for key in [key for key in own if key in given]:
                if isinstance(ref := _names(own[key]), Ref):
                    given[key] = resolver.resource(ref, given[key])
            given |= {subject: found} if subject else {}
        return given

    def call(*args: Any, **kwargs: Any) -> Any:
        given = dict(zip(signature.parameters, args, strict=False))
        given |= {key: value for key, value in kwargs.items() if not key.startswith("__")}
        try:
            return run(given)
        except CloudError as error:
            raise CommandExecutionError(str(error)) from error

    call.__dict__["__signature__"] = signature
    required = (key.upper() for key, each in own.items() if each.default is each.empty)
    example = method.operation.example or " ".join(required)
    text = (inspect.getdoc(method) or "").replace("{noun}", kind.noun if kind else "")
    return adopt(call, scope, name, _with_example(text, f"{module}.{name} {example}"))


def _parameters(kind: Kind[Any, Any] | None, method: Any) -> Iterator[Parameter]:
    for each in list(inspect.signature(method).parameters.values())[1:]:
        if each.kind is not Parameter.VAR_KEYWORD or not method.operation.parameters:
            yield each
            continue
        for name, (annotation, required) in method.operation.parameters(kind).items():
            default = Parameter.empty if required else None
            yield Parameter(name, _NAMED, default=default, annotation=annotation)


def _bare(parameters: dict[str, Parameter], sort: Any) -> Iterator[Parameter]:
    # Salt reads a signature with getfullargspec, and passes no keyword-only parameter.
    for name, each in parameters.items():
        if each.kind is sort:
            yield Parameter(name, _NAMED, default=each.default)


def _names(parameter: Parameter) -> Ref | bool:
    """Whether Salt gives a name where the operation takes a resource, and of which kind."""
    annotation = parameter.annotation
    if annotation == Found:
        return True
    if getattr(annotation, "__origin__", None) not in (Resource, Resource | None):
        return False
    return next((each for each in annotation.__metadata__ if isinstance(each, Ref)), False)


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
