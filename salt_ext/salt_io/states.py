"""Makes Salt's state functions from a kind, and runs each through the engine's loop."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from salt_ext.core import registry
from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Connection
from salt_ext.core.converge import Outcome, StateReturn, Translation, converge, failure
from salt_ext.core.errors import CloudError, InputError, Invalid, NotFound, ProviderError
from salt_ext.core.gate import Refused
from salt_ext.core.kind import Kind, a_or_an
from salt_ext.core.plan import additions, merged
from salt_ext.core.run import Run
from salt_ext.core.states import DeclaredState
from salt_ext.core.values import UNKNOWN, leaves
from salt_ext.salt_io import first_pass, help_text
from salt_ext.salt_io.attributes import Attributes
from salt_ext.salt_io.compat import with_globals
from salt_ext.salt_io.functions import adopt
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.numbers import Numbers
from salt_ext.salt_io.runs import Scope, memory_of, own_arguments, run_of

Attempt = Callable[[Mapping[str, Any]], Outcome]
"""Runs a state with these arguments, which hold ``name`` and no ``ref``."""


def states_of(kind_name: str, scope: Scope) -> Callable[..., Callable[..., StateReturn]]:
    """Return the maker of a kind's states. ``scope`` is the ``globals()`` of its state module."""
    kind = registry.kind(kind_name)

    def make(goal: str, text: str = "") -> Callable[..., StateReturn]:
        """``text`` is the help of any goal but ``present``; ``absent`` has a first sentence."""
        run = functools.partial(run_state, scope, kind, goal)

        # Salt aborts the whole run on an argument that a signature lacks, so this takes any.
        def state(name: str, **kwargs: Any) -> StateReturn:
            return run(name, kwargs)

        if goal == "present":
            text = inspect.getdoc(kind) or ""
        elif goal == "absent":
            text = f"Ensure that {a_or_an(kind.noun)} is gone. {text}".strip()
        text = help_text.of_state(kind.name, kind.fields, text)
        return adopt(with_globals(state, scope), scope, goal, text)

    return make


def run_state(
    scope: Scope, kind: Kind[Any, Any], goal: str, name: Any, kwargs: Mapping[str, Any]
) -> StateReturn:
    """Run a state as Salt calls it. ``goal`` is the state's function, such as ``present``."""
    given = own_arguments(kwargs)
    try:
        run = run_of(scope)
        check_numbers(scope, run.state, {**given, "name": name})
    except CloudError as error:
        return failure(name, error)
    attempt = functools.partial(perform, scope, kind, goal)
    if goal == "present":
        return first_pass.present(run, kind, name, given, attempt)
    return attempt(run, name, given).report


def perform(
    scope: Scope,
    kind: Kind[Any, Any],
    goal: str,
    run: Run,
    name: Any,
    given: Mapping[str, Any],
    translation: Translation | None = None,
) -> Outcome:
    """Bring one resource to its goal, once the references in ``given`` are resolved."""

    def connect(wanted: Arguments) -> Connection:
        cloud: Connection = SaltHost(scope).connect(kind.name, **wanted.connection())
        return cloud

    def run_resolved(resolved: Mapping[str, Any]) -> Outcome:
        arguments = {key: value for key, value in resolved.items() if key != "name"}
        return converge(run, connect, kind, goal, resolved["name"], arguments, translation)

    named = {**given, "name": name}
    return with_attributes(scope, run, kind.name, named, goal == "absent", run_resolved)


def with_attributes(
    scope: Scope,
    run: Run,
    kind_name: str,
    given: Mapping[str, Any],
    removing: bool,
    attempt: Attempt,
) -> Outcome:
    """Call ``attempt`` with the arguments ``given``, each ``ref`` replaced by its value."""
    name = given["name"]
    try:
        attributes = Attributes(SaltHost(scope), run, kind_name, given)
        resolved = attributes.resolved(removing)
    except CloudError as error:
        return Outcome(failure(name, error), error)
    nothing: StateReturn = {
        "name": name,
        "result": True,
        "changes": {},
        "resource": None,
        "action": None,
    }
    if resolved is None:
        return Outcome(nothing | {"comment": "What it refers to is gone, so it is absent."})
    if attributes.about_itself and not run.test:
        bare = {key: it for key, it in resolved.items() if key not in attributes.about_itself}
        again = Attributes(SaltHost(scope), run, kind_name, given)
        report, problem = _completed(attempt(bare), again, attempt)
    else:
        report, problem = attempt(resolved)
    if problem and attributes.unknown and run.test:
        known = {key: it for key, it in resolved.items() if key not in attributes.unknown}
        if _is_for_a_stand_in(problem, lambda: attempt(known).error if "name" in known else None):
            waiting = {
                "result": None,
                "changes": additions(dict.fromkeys(attributes.unknown, UNKNOWN)),
                "comment": "It can be planned only once what it refers to exists.",
                "action": "update",
            }
            return Outcome(nothing | waiting)
    return Outcome(report | {"name": name}, problem)


def _completed(first: Outcome, attributes: Attributes, attempt: Attempt) -> Outcome:
    """Add the arguments that refer to the state's own resource, which ``first`` has created."""
    made = first.report
    if first.error:
        why = "An argument refers to the resource itself, so it is first created without that one."
        return Outcome(made | {"comment": f"{made['comment']} {why}"}, first.error)
    try:
        resolved = attributes.resolved(removing=False)
        if resolved is None or attributes.about_itself:
            raise NotFound("Its `ref` to itself does not find it. Check the scope of the `ref`.")
        second, problem = attempt(resolved)
    except CloudError as error:
        second, problem = failure(made["name"], error), error
    added = {key: {**part, "old": None} for key, part in second["changes"].items()}
    whole = second | {"changes": merged([made["changes"], added])}
    if made["changes"] and not problem:
        whole |= {key: made[key] for key in ("action", "comment")}
    return Outcome(whole, problem)


def _is_for_a_stand_in(error: CloudError, without: Callable[[], CloudError | None]) -> bool:
    """
    Return whether a dry run has failed only on the stand-in for a value that it cannot know.

    The stand-in is no address or number. ``without`` plans again without the arguments that hold
    it, and an error that comes again is the state's own.
    """
    if isinstance(error, NotFound) and error.sought is not None:
        return UNKNOWN in error.sought
    may_be = isinstance(error, InputError | NotFound | ProviderError)
    if isinstance(error, Refused | Invalid) or not may_be:
        return False
    again = without()
    return again is None or again.args != error.args


def check_numbers(scope: Scope, state: DeclaredState | None, given: Mapping[str, Any]) -> None:
    """Refuse a state's arguments if YAML has changed a number in them."""
    if not state or not state.sls or all(type(it) is not int for _, it in leaves(given)):
        return
    known, file = memory_of(scope).numbers, (state.saltenv or "base", state.sls)
    if file not in known:
        known[file] = Numbers.of_file(scope, *file)
    known[file].check(state.sls, given)
