"""Makes the state functions of a kind."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from salt_ext.core import registry
from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Connection
from salt_ext.core.converge import StateReturn, converge, failure, own_arguments
from salt_ext.core.deferred import UNKNOWN
from salt_ext.core.errors import CloudError, NotFound
from salt_ext.core.kind import Kind, a_or_an
from salt_ext.core.plan import additions, merged
from salt_ext.core.run import Local, Run
from salt_ext.salt_io import first_pass, numbers
from salt_ext.salt_io.attributes import Attributes
from salt_ext.salt_io.compat import with_globals
from salt_ext.salt_io.functions import adopt
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.profiles import Scope, run_of


def run_state(
    scope: Scope, kind: Kind[Any, Any], goal: str, name: Any, kwargs: Mapping[str, Any]
) -> StateReturn:
    """``goal`` is the state's function, such as ``present``."""

    def connect(wanted: Arguments) -> Connection:
        cloud: Connection = SaltHost(scope).connect(kind.name, **wanted.connection())
        return cloud

    def run_resolved(run: Run, given: dict[str, Any]) -> StateReturn:
        return converge(run, connect, kind, goal, given.pop("name"), given)

    given = {**own_arguments(kwargs), "name": name}
    return with_attributes(scope, kind.name, given, goal == "absent", run_resolved)


def with_attributes(
    scope: Scope,
    kind_name: str,
    given: dict[str, Any],
    removing: bool,
    perform: Callable[[Run, dict[str, Any]], StateReturn],
) -> StateReturn:
    """Perform a state with values in the place of its references."""
    name = given["name"]
    try:
        run = run_of(scope)
        attributes = Attributes(SaltHost(scope), run, kind_name, given)
        resolved = attributes.resolved(removing)
    except CloudError as error:
        return failure(name, error)
    nothing: StateReturn = {
        "name": name,
        "result": True,
        "changes": {},
        "resource": None,
        "action": None,
    }
    if resolved is None:
        return nothing | {"comment": "What it refers to is gone, so it is absent."}
    if attributes.about_itself and not run.test:
        bare = {key: it for key, it in resolved.items() if key not in attributes.about_itself}
        first = perform(run, bare) | {"name": name}
        return _completed(first, scope, kind_name, given, perform)
    report = perform(run, resolved) | {"name": name}
    hints = [UNKNOWN, *(f"`{each}" for each in attributes.unknown)] if attributes.unknown else []
    if report["result"] is False and any(each in report["comment"] for each in hints):
        # The stand-in is no address or number, so the state cannot be checked any further.
        return nothing | {
            "result": None,
            "changes": additions(dict.fromkeys(attributes.unknown, UNKNOWN)),
            "comment": "It can be planned only once what it refers to exists.",
            "action": "update",
        }
    return report


def _completed(
    first: StateReturn,
    scope: Scope,
    kind_name: str,
    given: dict[str, Any],
    perform: Callable[[Run, dict[str, Any]], StateReturn],
) -> StateReturn:
    """Add the arguments that refer to the state's own resource, which ``first`` has created."""
    if first["result"] is False:
        why = "An argument refers to the resource itself, so it is first created without that one."
        return first | {"comment": f"{first['comment']} {why}"}
    run = run_of(scope)
    attributes = Attributes(SaltHost(scope), run, kind_name, given)
    try:
        resolved = attributes.resolved(removing=False)
        if resolved is None or attributes.about_itself:
            raise NotFound("Its `ref` to itself does not find it. Check the scope of the `ref`.")
        second = perform(run, resolved)
    except CloudError as error:
        second = failure(given["name"], error)
    added = {key: {**part, "old": None} for key, part in second["changes"].items()}
    whole = second | {"name": first["name"], "changes": merged([first["changes"], added])}
    if second["result"] is False:
        return whole
    return whole | {key: first[key] for key in ("action", "comment") if first["changes"]}


def states_of(kind_name: str, scope: Scope) -> Callable[..., Callable[..., StateReturn]]:
    """``scope`` is the ``globals()`` of the kind's file in ``states/``."""
    kind = registry.kind(kind_name)

    def make(goal: str, text: str = "") -> Callable[..., StateReturn]:
        """``text`` is the help of any goal but ``present``; ``absent`` has a first sentence."""

        def perform(scope: Scope, name: Any, kwargs: Mapping[str, Any]) -> StateReturn:
            return run_state(scope, kind, goal, name, kwargs)

        def run(name: Any, kwargs: Mapping[str, Any]) -> StateReturn:
            try:
                known = Local.of(scope["__context__"]).setdefault("numbers", {})
                numbers.check(scope, {**own_arguments(kwargs), "name": name}, known)
            except CloudError as error:
                return failure(name, error)
            if goal == "present":
                return first_pass.present(scope, kind, name, kwargs, perform)
            return perform(scope, name, kwargs)

        # Salt aborts the whole run on an argument that a signature lacks, so this takes any.
        def state(name: str, **kwargs: Any) -> StateReturn:
            return run(name, kwargs)

        if goal == "present":
            text = inspect.getdoc(kind) or ""
        elif goal == "absent":
            text = f"Ensure that {a_or_an(kind.noun)} is gone. {text}".strip()
        return adopt(with_globals(state, scope), scope, goal, text)

    return make
