"""
Makes Salt's execution functions from a kind's operations.

An operation is a method of a kind that has ``@operation``. Its execution function converts Salt's
arguments by the method's annotations, opens the connection, looks up the resources that the
arguments name, passes the gate and calls the method.
"""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from inspect import Parameter
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from salt.exceptions import CommandExecutionError

from salt_ext.core import gate, registry
from salt_ext.core.arguments import explain
from salt_ext.core.connection import Work
from salt_ext.core.deferred import Reference, references_in
from salt_ext.core.errors import Ambiguous, CloudError, InputError
from salt_ext.core.fields import Ref
from salt_ext.core.kind import Kind
from salt_ext.core.operation import Found
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, mark_of, without_none
from salt_ext.core.values import Flag, Name, Seconds, StackName
from salt_ext.salt_io import help_text
from salt_ext.salt_io.compat import is_rendering
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.runs import Scope, run_of

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

INTERNAL = "Internal: only salt-ext's own states call this, and a release may change it."
_NAMED = Parameter.POSITIONAL_OR_KEYWORD

_ANY_STACK = "*"
"""The default of ``stack``. The mine and ``module.run`` pass each default, and null is refused."""


def adopt(function: F, scope: Scope, name: str, text: str) -> F:
    """Make ``function`` a member of the module of ``scope``, since Salt exposes no other."""
    function.__module__, function.__doc__ = scope["__name__"], text
    function.__name__ = function.__qualname__ = name
    return function


def functions_of(kind_name: str, scope: Scope) -> Callable[..., Function]:
    """Return the maker of a kind's functions. ``scope`` is the ``globals()`` of its module."""
    kind = registry.kind(kind_name)

    def make(name: str, internal: bool = False) -> Function:
        """An ``internal`` function is set apart in the help and the reference."""
        if name == "ref":
            return _ref(scope, kind)
        # A trailing underscore keeps an operation from hiding a builtin or another method.
        method = getattr(kind, f"{name}_", None) or getattr(kind, name)
        function = expose(scope, kind_name, name, method, internal)
        if name == "list":
            function.__dict__["__outputter__"] = "infra_list"
        return function

    return make


def expose(scope: Scope, module: str, name: str, method: Any, internal: bool = False) -> Function:
    """Return the execution function ``module.name``, which calls the operation ``method``."""
    exposed = _Exposed(scope, module, method)
    signature = exposed.signature()

    def call(*args: Any, **kwargs: Any) -> Any:
        given = dict(zip(signature.parameters, args, strict=False))
        given |= {key: value for key, value in kwargs.items() if not key.startswith("__")}
        try:
            return exposed.run(given)
        except CloudError as error:
            raise CommandExecutionError(str(error)) from error

    call.__dict__.update(__signature__=signature, internal=internal)
    text = (inspect.getdoc(method) or "").replace("{noun}", getattr(exposed.kind, "noun", ""))
    paragraphs = [*([INTERNAL] if internal else ()), text, f"Arguments: ``{signature}``"]
    paragraphs += help_text.of_parameters(module, signature.parameters, text)
    required = (key.upper() for key, each in exposed.own.items() if each.default is each.empty)
    command = f"{module}.{name} {method.operation.example or ' '.join(required)}"
    return adopt(call, scope, name, _with_example("\n\n".join(paragraphs), command))


class _Exposed:
    """One operation, as Salt calls it."""

    def __init__(self, scope: Scope, module: str, method: Any) -> None:
        self._scope, self._module, self._method = scope, module, method
        self.kind: Kind[Any, Any] | None = getattr(method, "__self__", None)
        declared = list(_parameters(self.kind, method))
        self._keywords = [each.name for each in declared if each.kind is Parameter.VAR_KEYWORD]
        self._subject = next((each.name for each in declared if each.annotation == Found), None)
        """The method's parameter for the kind's own resource, which Salt calls ``name``."""
        self.own = {
            "name" if each.name == self._subject else each.name: each
            for each in declared
            if each.name not in self._keywords
        }
        everywhere = ("profile", *registry.provider(module).overrides, "timeout")
        self._connection = [key for key in everywhere if key not in self.own]
        self._is_gated = bool(method.operation.destroys or method.operation.loses)
        self._takes_stack = bool(self.kind) and method.__name__ in ("get", "list_")

    def signature(self) -> inspect.Signature:
        """Return the operation's own parameters, then those that we add, then the connection's."""
        # Salt reads a signature with getfullargspec, and passes no keyword-only parameter.
        defaults = {name: each.default for name, each in self.own.items()}
        if self._is_gated:
            defaults.setdefault("delete_data", False)
        if self._takes_stack:
            defaults["stack"] = _ANY_STACK
        defaults |= dict.fromkeys(self._connection)
        named = (Parameter(name, _NAMED, default=value) for name, value in defaults.items())
        rest = (Parameter(name, Parameter.VAR_KEYWORD) for name in self._keywords)
        return inspect.Signature([*named, *rest])

    def run(self, given: dict[str, Any]) -> Any:
        if reference := next(references_in(given), None):
            raise InputError(
                f"Only a state can resolve the reference to the {reference}. "
                f"Here, call {reference.kind}.get."
            )
        where = {key: given.pop(key, None) for key in self._connection}
        where["timeout"] = _convert("timeout", Seconds, where.get("timeout"))
        delete_data = bool(_convert("delete_data", Flag, given.get("delete_data")))
        if self._is_gated and "delete_data" not in self.own:
            given.pop("delete_data", None)
        stack = _stack_in(given) if self._takes_stack else None
        if self._takes_stack:
            given.pop("stack", None)
        given = self._converted(given)
        cloud = SaltHost(self._scope).connect(self._module, **where)
        try:
            if stack:
                return self._of_stack(cloud, stack, given)
            given = self._with_resources(cloud, given)
            if self._is_gated and not cloud.work.passed_gate:
                reader = Reader(run_of(self._scope), cloud, without_none(where), batched=False)
                gate.check_call(reader, self.kind, self._method.operation, given, delete_data)
            return self._method(cloud, **given)
        except (KeyError, ValueError) as error:
            if omission := cloud.omission(error):
                raise omission from None
            raise

    def _of_stack(self, cloud: Any, stack: str, given: dict[str, Any]) -> Any:
        """Call ``get`` or ``list`` as that stack would, and return only what the stack owns."""
        assert self.kind
        with cloud.working(Work({"stack": stack})):
            try:
                found = self._method(cloud, **self._with_resources(cloud, given))
            except Ambiguous:
                # The namesakes of other stacks are no answer, however many there are.
                namesakes = self.kind.find(cloud, [given["name"]]) if "name" in given else []
                if not namesakes or any(mark_of(each, "stack") == stack for each in namesakes):
                    raise
                return None
        if isinstance(found, list):
            return [each for each in found if mark_of(each, "stack") == stack]
        return found if found and mark_of(found, "stack") == stack else None

    def _converted(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the arguments as their annotations take them. A null counts as left out."""
        converted = {key: value for key, value in given.items() if key not in self.own}
        for key, parameter in self.own.items():
            if given.get(key) is not None:
                is_name = parameter.annotation == Found or _ref_of(parameter)
                converted[key] = _convert(
                    key, Name if is_name else parameter.annotation, given[key]
                )
            elif parameter.default is parameter.empty:
                raise InputError(f"Bad arguments: `{key}` is required.")
        return converted

    def _with_resources(self, cloud: Any, given: dict[str, Any]) -> dict[str, Any]:
        """Put a resource in the place of each name, where the operation takes a resource."""
        if not self.kind:
            return given
        found = self.kind.need(cloud, given.pop("name")) if self._subject else None
        resolver = self.kind.resolver(cloud, found)
        for key, parameter in self.own.items():
            if key in given and (ref := _ref_of(parameter)):
                given[key] = resolver.resource(ref, given[key])
        return given | ({self._subject: found} if self._subject else {})


def _ref(scope: Scope, kind: Kind[Any, Any]) -> Function:
    def ref(name: Any, attribute: Any, **where: Any) -> str:
        given = {key: value for key, value in where.items() if not key.startswith("__")}
        try:
            given |= without_none({"stack": _stack_in(given)})
            return Reference.to(kind, _convert("name", Name, name), attribute, given).text
        except CloudError as error:
            if is_rendering():
                # Salt answers an error in a template with tracebacks, and names no state.
                return Reference(kind.name, str(name), str(attribute), {}, str(error)).text
            raise CommandExecutionError(str(error)) from error

    text = (
        f"Return text that stands for an attribute of the {kind.noun}, until a state of ours "
        "uses it.\n\nIt asks the cloud nothing, and takes the scope and the ``stack`` of ``get``."
    )
    text = "\n\n".join([text, *help_text.of_parameters(kind.name, ("name", "attribute"), "")])
    return adopt(ref, scope, "ref", _with_example(text, f"{kind.name}.ref NAME id"))


def _stack_in(given: Mapping[str, Any]) -> str | None:
    """Return the argument ``stack``. An empty one must not come to mean every stack."""
    if (name := given.get("stack", _ANY_STACK)) is None:
        raise InputError("Bad arguments: `stack` is empty. Give it a value, or leave it out.")
    stack: str | None = None if name == _ANY_STACK else _convert("stack", StackName, name)
    return stack


def _with_example(text: str, command: str) -> str:
    return f"{text}\n\nCLI Example:\n\n.. code-block:: bash\n\n    salt-call {command}".rstrip()


def _parameters(kind: Kind[Any, Any] | None, method: Any) -> Iterator[Parameter]:
    """Yield a method's parameters after the connection, and those that its ``**`` stands for."""
    for each in list(inspect.signature(method).parameters.values())[1:]:
        if each.kind is not Parameter.VAR_KEYWORD or not method.operation.parameters:
            yield each
            continue
        for name, (annotation, required) in method.operation.parameters(kind).items():
            default = Parameter.empty if required else None
            yield Parameter(name, _NAMED, default=default, annotation=annotation)


def _ref_of(parameter: Parameter) -> Ref | None:
    """Return the marker of a parameter that takes a resource of another kind."""
    annotation = parameter.annotation
    if getattr(annotation, "__origin__", None) not in (Resource, Resource | None):
        return None
    return next((each for each in annotation.__metadata__ if isinstance(each, Ref)), None)


@functools.cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def _convert(name: str, annotation: Any, value: Any) -> Any:
    if value is None:
        return None
    try:
        # With a context, a model knows that it is inside an argument, and refuses a null.
        return _adapter(annotation).validate_python(value, context=name)
    except ValidationError as error:
        raise InputError(f"Bad arguments: {explain(error, name)}.") from None
