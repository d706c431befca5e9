"""
Lets states of one kind name each other, in a run that takes them in the order of the file.

Of two security groups whose rules name each other, neither could be made first. So the state that
comes first makes the other group without its rules, and that group's own state adds them later.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from salt_ext.core.converge import Outcome, StateReturn
from salt_ext.core.errors import InputError, NotFound
from salt_ext.core.kind import Kind
from salt_ext.core.plan import merged
from salt_ext.core.references import named_in
from salt_ext.core.run import Run
from salt_ext.core.states import DeclaredState

Perform = Callable[[Run, Any, Mapping[str, Any]], Outcome]
"""Runs ``present`` with a name and arguments, as the running state of a run."""


def present(
    run: Run, kind: Kind[Any, Any], name: Any, given: Mapping[str, Any], perform: Perform
) -> StateReturn:
    """
    Perform a state. If it lacks what a later state declares, make that first, and try again.

    The later state is performed without its ``late`` references, which it adds in its own turn.
    """
    (report, error), passes = perform(run, name, given), dict[str, StateReturn]()
    paths = [
        it.path for it in kind.references if it.ref and it.ref.late and it.ref.kind == kind.name
    ]
    while isinstance(error, NotFound) and not report["changes"]:
        peer = error.sought
        if peer is None or peer in passes or all(peer not in named_in(given, it) for it in paths):
            break
        if not (state := next(_declarers(run, kind, peer, given), None)):
            break
        left_out = {"name", *(path[0] for path in paths)}
        arguments = _arguments(kind, state).items()
        bare = {key: value for key, value in arguments if value is not None and key not in left_out}
        passes[peer] = first = perform(dataclasses.replace(run, state=state), peer, bare).report
        if first["result"] is False:
            report["comment"] += f" Making it first has failed: {first['comment']}"
            break
        run.history.pretend(first.get("planned") or {})
        report, error = perform(run, name, given)
    return _joined(report, passes) if passes else report


def _arguments(kind: Kind[Any, Any], state: DeclaredState) -> dict[str, Any]:
    return {key: state.written[key] for key in kind.arguments.model_fields if key in state.written}


def _declarers(
    run: Run, kind: Kind[Any, Any], name: str, given: Mapping[str, Any]
) -> Iterator[DeclaredState]:
    """Yield the states that are yet to run, are sure to, and would make it where we look."""
    if not run.state or run.state.previewed:
        return
    place = (*(each.name for each in kind.scope_arguments), "profile", "region", "stack")
    for state in run.history.named(kind.name, name):
        if state.goal != "present" or state.conditional or not run.is_to_come(state):
            continue
        if any(state.written.get(key) != given.get(key) for key in place):
            continue
        try:
            kind.arguments.check(_arguments(kind, state))
        except InputError:
            continue
        yield state


def _joined(report: StateReturn, passes: Mapping[str, StateReturn]) -> StateReturn:
    """Return one report for a state and for the first passes that it has made, by name."""
    parts = [*passes.values(), report]
    earlier = [
        {f"{name}.{key}": part for key, part in each["changes"].items()}
        for name, each in passes.items()
    ]
    told = [each["comment"] for each in passes.values() if each["changes"]]
    joined = report | {
        "changes": merged([*earlier, report["changes"]]),
        "comment": " ".join([*told, report["comment"]]),
    }
    if planned := [each["planned"] for each in parts if "planned" in each]:
        joined["planned"] = {key: [it for p in planned for it in p[key]] for key in planned[0]}
    return joined
