"""The job ``infra.export``: writes an SLS for the resources that exist."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any

from salt_ext.core import registry
from salt_ext.core.errors import CloudError, InputError, ProviderError
from salt_ext.core.kind import Kind
from salt_ext.core.resource import label, mark_of, without_none
from salt_ext.core.survey import State, Survey
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.syntax import is_usable_name
from salt_ext.stack import files, order, report
from salt_ext.stack.declared import kind_named, refs_of
from salt_ext.stack.engine import Engine
from salt_ext.stack.export import document
from salt_ext.stack.report import Report
from salt_ext.stack.request import Export


def export(engine: Engine, request: Export, declared: Collection[tuple[str, str]]) -> Report:
    """
    Return the export's report. ``declared`` holds the kind and id of what files manage already.
    """
    provider = registry.provider(request.provider)
    kinds = [registry.kind(it) for it in registry.names() if registry.provider(it) is provider]
    where = request.given("profile", provider.runner.PLACE)
    cloud = SaltHost(engine.scope).connect(provider.name, **where)
    pinned = provider.runner.pinned(cloud)

    def call(function: str, **arguments: Any) -> Any:
        return engine.execute(function, **{**where, **arguments})

    within = dict(_scope(kinds, request, call, " ".join(pinned.values())))
    survey = Survey(call, within, is_usable_name)
    states = [it for it in _states(survey, kinds) if (_kind(it), it.resource_id) not in declared]
    if not survey.within and hasattr(provider.runner, "tagged_arns"):
        survey.notes += _other_types(survey, kinds, lambda: provider.runner.tagged_arns(cloud))
    survey.notes += _in_stacks(survey, states)
    for state in states:
        state.arguments |= {"profile": request.profile, **pinned}
    text, notes = document.write(_in_order(states), list(dict.fromkeys(survey.notes)))
    found = {"count": len(states), "notes": notes}
    if request.path is None:
        return report.finished(0, **found, sls=text)
    path = files.write(request.path, text, request.overwrite)
    return report.finished(0, **found, path=path, summary=f"Wrote {len(states)} states to {path}.")


def _scope(
    kinds: list[Kind[Any, Any]], request: Export, call: Any, place: str
) -> Iterator[tuple[str, str]]:
    """Yield the key and the id of the scope that the request names, such as a VPC."""
    arguments = {each.name: each for kind in kinds for each in kind.scope_arguments}
    for name, value in request.given("vpc").items():
        ref = arguments[name].ref
        assert ref
        if not (found := call(f"{ref.kind}.get", name=value)):
            noun = registry.noun_of(ref.kind)
            raise InputError(f"No {noun} has the name or id {value!r} in {place}.")
        yield arguments[name].key, found["id"]


def _states(survey: Survey, kinds: list[Kind[Any, Any]]) -> list[State]:
    """Return a state for each resource. A service that refuses the credentials hides no other."""
    states: list[State] = []
    refused: dict[str, ProviderError] = {}
    for kind in sorted(kinds, key=lambda each: _depth(each.name)):
        try:
            states += list(kind.export(survey))
        except ProviderError as error:
            if error.passing:
                raise
            refused[kind.name] = error
            survey.notes.append(f"Left out, since it could not be read: {kind.name}. {error}")
    if refused and not states:
        raise next(iter(refused.values()))
    written = {(_kind(each), each.resource_id) for each in states}
    for kind in (each for each in kinds if each.name not in refused):
        survey.notes += _omitted(survey, kind, written)
    if survey.within:
        survey.notes.append("Left out: all that is not in this VPC, such as roles and buckets.")
    return states


def _omitted(survey: Survey, kind: Kind[Any, Any], written: Collection[Any]) -> Iterator[str]:
    """Yield a note on the resources of a kind for which no state is written."""
    if survey.within.keys() - set(kind.output_names):
        return
    with contextlib.suppress(CloudError):
        left = [
            label(each)
            for each in survey.all(kind.name)
            if (kind.name, each["id"]) not in written and survey.within.items() <= each.items()
        ]
        if left:
            yield f"No state is written for {kind.name} {', '.join(left)}."


def _other_types(
    survey: Survey, kinds: list[Kind[Any, Any]], list_arns: Callable[[], list[str]]
) -> Iterator[str]:
    """Yield a note on each resource whose type has no kind, as far as those can be found."""
    yield "Left out: types that have no state of their own. Only those with tags can be named."
    known: set[str | None] = set()
    for kind in (each for each in kinds if each.exportable):
        with contextlib.suppress(CloudError):
            known |= {each.get(key) for each in survey.all(kind.name) for key in ("id", "arn")}
    try:
        arns = list_arns()
    except ProviderError as error:
        yield f"They could not be listed: {error}"
        return
    for arn in arns:
        if known.isdisjoint((arn, arn.rpartition("/")[2], f"{arn}:*")):
            yield f"No state is written for {arn}."


def _in_stacks(survey: Survey, states: list[State]) -> Iterator[str]:
    """Yield a note for each stack that owns some of the resources, since `adopt` leaves those."""
    by_stack = defaultdict(list)
    for state in states:
        if stack := mark_of(survey.get(_kind(state), state.resource_id) or {}, "stack"):
            by_stack[stack].append(state.name)
    yield from (f"The stack {stack} owns {', '.join(names)}." for stack, names in by_stack.items())


def _depth(kind: str, seen: tuple[str, ...] = ()) -> int:
    """Return the length of the longest chain of references that starts at this kind."""
    named = {kind_named(ref) for ref in refs_of(kind) if not ref.late} & set(registry.names())
    return max((1 + _depth(it, (*seen, kind)) for it in named - {kind, *seen}), default=0)


def _in_order(states: list[State]) -> list[State]:
    """Return the states in an order that a plain ``state.apply`` can follow."""
    chunks = [
        without_none(each.arguments)
        | {"__id__": number, "name": each.name, "state": _kind(each)}
        | {"fun": each.function.partition(".")[2]}
        for number, each in enumerate(states)
    ]
    try:
        return [
            states[it.low["__id__"]] for it in order.for_apply(chunks, {}) if not it.first_pass_of
        ]
    except InputError:
        # Resources that name each other in a cycle are worth writing down all the same.
        return states


def _kind(state: State) -> str:
    return state.function.partition(".")[0]
