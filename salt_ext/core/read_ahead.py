"""
Reads what the coming states name, all kinds at once, before the first of them plans.

The resources go into the run's batch, and the replies about their details are kept for sharing.
This is only a head start: whatever it misses or fails to read, a state reads in its own turn.
"""

import contextlib
import functools
import inspect
import itertools
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic import TypeAdapter

from salt_ext.core import progress, registry
from salt_ext.core.batch import is_batchable
from salt_ext.core.connection import Connection, Work
from salt_ext.core.deferred import references_in
from salt_ext.core.dependents import holding_references
from salt_ext.core.details import details_of
from salt_ext.core.errors import CloudError
from salt_ext.core.kind import Kind
from salt_ext.core.parallel import in_parallel
from salt_ext.core.references import named_in
from salt_ext.core.resource import Resource, mark_of
from salt_ext.core.run import Run
from salt_ext.core.states import DeclaredState

log = logging.getLogger(__name__)

AnyKind = Kind[Any, Any]
Read = Callable[[], object]


def cover(run: Run, cloud: Connection) -> None:
    """Read ahead for the running state and those after it, unless that has been done."""
    batch = run.history.batch
    if not run.state or run.state.key in batch.covered or not _is_plain(run.state):
        return
    states = list(itertools.islice(_coming(run, run.state), batch.horizon))
    batch.covered.update(each.key for each in states)
    if len(states) > 1:
        # A rehearsal decides by the marks what another file or saltenv still needs.
        sharing = batch.replies.shared(trailing=not run.rehearsing)
        with sharing, progress.shown(f"Reading for {len(states)} states"):
            _Pass(run, cloud, states).read()


def _is_plain(state: DeclaredState) -> bool:
    """Return whether the state is sure to ask the batch, and for the names that it shows now."""
    unsure = state.conditional or state.parallel or state.retried
    return not unsure and state.module in registry.names()


def _coming(run: Run, running: DeclaredState) -> Iterator[DeclaredState]:
    """
    Yield the running state, and then the states to come that share its connection and its stack.

    Another connection is left until its first state runs, since an earlier one may set it up.
    """
    provider, history = registry.provider(running.module), run.history
    keys = ("profile", "stack", *provider.overrides)
    place = [running.written.get(key) for key in keys]
    yield running
    for each in history.states:
        if each.key in history.batch.covered or not run.is_to_come(each) or not _is_plain(each):
            continue
        is_scheduled = run.scheduled is None or each.key in run.scheduled
        is_here = each.module.startswith(provider.name) and place == [*map(each.written.get, keys)]
        if is_scheduled and is_here:
            yield each


class _Pass:
    """Everything that imports a kind happens here first, and not in the threads."""

    def __init__(self, run: Run, cloud: Connection, states: list[DeclaredState]) -> None:
        self._run, self._batch, self._stack = run, run.history.batch, cloud.stack
        # This copy has no `host`, so a read that would enter Salt fails instead.
        self._cloud = cloud.with_timeout(cloud.timeout)
        del self._cloud.host
        self._states: dict[str, list[DeclaredState]] = defaultdict(list)
        self._names: dict[str, dict[str, None]] = defaultdict(dict)
        provider = registry.provider(states[0].module).name
        for state in states:
            self._states[state.module].append(state)
            for kind, name in _named_by(state):
                if kind.startswith(provider) and is_batchable(name) and _lister(kind):
                    self._names[kind][name] = None
        for kind in self._states if run.rehearsing else ():
            holding_references(kind)

    def read(self) -> None:
        in_parallel(self._try, [functools.partial(self._read_kind, it) for it in self._names])

    def _try(self, read: Read) -> None:
        try:
            with self._cloud.working(Work({"stack": self._stack} if self._stack else {})):
                read()
        except Exception as error:
            # The arguments are not resolved yet. A real fault is met again by the state it is of.
            log.debug("A read ahead has failed with %s", type(error).__name__)

    def _read_kind(self, name: str) -> None:
        kind, key, lister = registry.kind(name), self._cloud.key(name), _lister(name)
        assert lister

        def read(names: list[str]) -> list[Resource]:
            found: list[Resource] = kind.list_(self._cloud, lister.validate_python(names))
            return found

        known = self._batch.fill(key, list(self._names[name]), read, self._stack)
        further = [
            each
            for state in self._states.get(name, ())
            for found in known.get(state.name, ())
            if mark_of(found, "stack") in (None, self._stack)
            for each in self._further_reads(kind, state, found)
        ]
        in_parallel(self._try, further)

    def _further_reads(self, kind: AnyKind, state: DeclaredState, found: Resource) -> list[Read]:
        """Return the reads that the state's plan will make about a resource that exists."""
        if state.removes:
            asked = ("dependents", "data") if self._run.rehearsing else ()
            operations = filter(None, (getattr(kind, name, None) for name in asked))
            return [functools.partial(self._ask, kind, each, found) for each in operations]
        details = details_of(type(kind))
        needed = [it for it in details if not it.bulk and state.written.keys() & it.arguments]
        wanted = _checked(kind, state.written) if needed else None
        return [functools.partial(it.read, kind, self._cloud, [found], wanted) for it in needed]

    def _ask(self, kind: AnyKind, operation: Callable[..., object], found: Resource) -> None:
        self._cloud.work.reads[kind.name, found["id"]] = found
        operation(self._cloud, found)


def _named_by(state: DeclaredState) -> Iterator[tuple[str, str]]:
    """Yield the kind and the name of each resource that a state will look up."""
    yield state.module, state.name
    for argument in registry.kind(state.module).references:
        ref = argument.ref
        if ref and argument.path[0] in state.written and (ref.scope or not state.removes):
            names = named_in(state.written, argument.path)
            yield from ((ref.kind, name) for name in names if not ref.passes(name))
    for reference in references_in(state.written):
        if not reference.scope and not reference.fault:
            yield reference.kind, reference.name


@functools.cache
def _lister(name: str) -> TypeAdapter[Any] | None:
    """Return what converts names for a kind's ``list``, or None if a name does not find one."""
    if name not in registry.names():
        return None
    kind = registry.kind(name)
    names = inspect.signature(kind.list_).parameters.get("names")
    # A DNS record, for one, is found by its zone and type too.
    by_name = set(kind.get_arguments) <= {each.name for each in kind.scope_arguments}
    return TypeAdapter(names.annotation) if names and by_name else None


def _checked(kind: AnyKind, written: Mapping[str, Any]) -> Any:
    with contextlib.suppress(CloudError):
        return kind.arguments.check({k: v for k, v in written.items() if k in kind.fields})
    return None
