"""What one state knows of the run that it is part of."""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from salt_ext.core import discovery
from salt_ext.core.batch import Batch
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import Resource
from salt_ext.core.states import DeclaredState, texts

_PLACES = ("stack", "profile", "region", "vpc")
"""Namesakes that differ in one of these arguments are different resources."""
Claim = dict[str, Any]
"""What a state wants of its resources and of slots outside them; see ``claims.claim_of``."""


class NeedsWork(BaseException):
    """
    Ends a precheck: the state has more to do than a batched read, and has changed nothing yet.

    It is no ``Exception``, so that it passes through Salt to the scheduler that asked.
    """


@dataclass(frozen=True)
class Reviewed:
    """The losses of a saved plan, each as a kind and an id."""

    deletes: frozenset[tuple[str, str]]
    data: frozenset[tuple[str, str]] | None
    """The resources that lose data. It is None for a plan in a format that does not say."""


@dataclass(frozen=True)
class RunOptions:
    """What the runner says for all the states of a run."""

    stack: str | None = None
    lock: str | None = None
    delete_data: bool = False
    adopt: bool = False
    prune: bool = False
    """States clear their leftovers."""
    retired: frozenset[str] = frozenset()
    """The SLS files that are gone for good, so that a prune may take what they left."""
    destroying: bool = False
    """The runner wrote the ``absent`` states itself, so they delete only what is proven ours."""
    reviewed: Reviewed | None = None

    @property
    def defaults(self) -> dict[str, Any]:
        """The arguments that every state gets, unless it gives them itself."""
        given = {"stack": self.stack, "delete_data": self.delete_data, "adopt": self.adopt}
        return {name: value for name, value in given.items() if value}


@dataclass(frozen=True)
class Turn:
    """How the turn of an earlier state has ended. The state need not be one of ours."""

    report: Mapping[str, Any]
    """The state's return. Ours have the keys ``resource``, ``claims`` and ``planned``."""
    pending: bool
    """The state would change something or, in a real run, is still running in parallel."""
    disturbed: bool
    """The state has changed something, or has failed."""


class History:
    """What the earlier states of a run have done or, in a dry run, would have done."""

    def __init__(self, states: Sequence[DeclaredState]) -> None:
        self.states = states
        """All the states of the run, in their order."""
        self.batch = Batch(states)
        self.turns: dict[str, Turn] = {}
        """The states that have had their turn, by key."""
        self.made: dict[tuple[str, str], list[Resource]] = {}
        """What a dry run would have created, by the key of a place and kind, and by name."""
        self.gone: set[str] = set()
        """What a dry run would have deleted, each as the key of a place and kind, and an id."""
        self.listings: dict[str, Any] = {}
        """The answers that are read only once in a run."""
        self.claims: dict[str, list[Claim]] = {}
        """What earlier states want, by resource."""
        self.slots: dict[str, Claim] = {}
        """What earlier states want, by slot."""
        self.busy = False
        """The last state changed something, so the next one probably will."""
        self.concurrent = False
        """A parallel state has started, which may change anything at any time."""
        self.settings: dict[str, Any] = {}
        """The config and pillar keys that have been looked up since the last change."""

    def follow(self, turns: Mapping[str, Turn], test: bool) -> None:
        """Take note of the states that have ended since the last call, by key."""
        self.turns |= turns
        self.busy = False
        for turn in turns.values():
            self.claim(*turn.report.get("claims") or ())
            if test:
                self.pretend(turn.report.get("planned") or {})
            elif turn.pending:
                self.concurrent = True
            elif turn.disturbed:
                self.busy = True
                self.batch.drop()
                self.settings.clear()

    def claim(self, *claims: Claim) -> None:
        for claim in claims:
            self.slots |= dict.fromkeys(claim["slots"], claim)
            for key in claim["ids"]:
                self.claims.setdefault(key, []).append(claim)

    def pretend(self, planned: Mapping[str, Any]) -> None:
        """Count as done what the key ``planned`` of a dry run's return lists."""
        self.gone.update(planned.get("gone", ()))
        for key, resource in planned.get("made", ()):
            self.gone.discard(f"{key} {resource['id']}")
            self.made.setdefault((key, resource["name"]), []).append(dict(resource))

    def named(self, module: str, name: str) -> Sequence[DeclaredState]:
        """Return the states of a module that have this name."""
        return self._by_name.get((module, name), ())

    def of_kind(self, kind: str) -> Sequence[DeclaredState]:
        """Return the states that manage a kind, under its own name or an old one."""
        return self._by_kind.get(kind, ())

    @functools.cached_property
    def _by_name(self) -> dict[tuple[str, str], list[DeclaredState]]:
        found: dict[tuple[str, str], list[DeclaredState]] = {}
        for each in self.states:
            found.setdefault((each.module, each.name), []).append(each)
        return found

    @functools.cached_property
    def _by_kind(self) -> dict[str, list[DeclaredState]]:
        found: dict[str, list[DeclaredState]] = {}
        for each in self.states:
            found.setdefault(each.kind, []).append(each)
        return found


@dataclass
class Run:
    """The running state's view of its run."""

    functions: Mapping[str, Callable[..., Any]] = field(repr=False)
    """The execution functions, by their full names."""
    history: History
    state: DeclaredState | None = None
    """The running state. There is none when an execution function is called by itself."""
    test: bool = False
    options: RunOptions = field(default_factory=RunOptions)
    prechecking: bool = False
    """The caller wants "nothing to do" or :class:`NeedsWork`, and no wait."""
    planned_calls: list[str] = field(default_factory=list)
    """For a saved plan: a digest of the calls that each state of a dry run would make."""
    rehearsing: bool = False
    """The runner only wants to know what a removal would meet. The removal itself reads afresh."""
    scheduled: Collection[str] | None = None
    """The keys of the states that the runner will run, which ``target`` may have narrowed."""

    @property
    def may_batch(self) -> bool:
        """Whether the state may first ask a batched read if it has nothing to do."""
        history, state = self.history, self.state
        if not state or state.retried or state.parallel or state.previewed:
            return False
        return not history.concurrent and (self.prechecking or not history.busy)

    def call(self, function: str, arguments: Mapping[str, Any]) -> Any:
        """Call an execution function, and raise our own error where it fails with one."""
        execute = self.functions[function]
        try:
            return execute(**arguments)
        except Exception as error:
            # Execution functions raise Salt's errors, with ours as the cause.
            if isinstance(error.__cause__, CloudError):
                raise error.__cause__ from None
            raise

    def is_running(self, state: DeclaredState) -> bool:
        return self.state is not None and state.key == self.state.key

    def is_to_come(self, state: DeclaredState) -> bool:
        return not self.is_running(state) and state.key not in self.history.turns

    def declares(self, kind: str, name: str, stack: str) -> bool:
        """Return whether a state of this run declares the resource for this stack."""
        states = self.history.named(kind, name)
        return any(each.written.get("stack") in (None, stack) for each in states)

    def has_file(self, sls: str) -> bool:
        """Return whether the run has a state from this SLS."""
        return any(each.sls == sls for each in self.history.states)

    def files_that_give(self, argument: str, names: Collection[str | None] = ()) -> set[str]:
        """
        Return the files of the states that may give an argument for the running state's resource.

        ``names`` are further names of that resource. A null counts, since it may be an unset key.
        """
        if not (own := self.state):
            return set()
        place = {key: own.written[key] for key in _PLACES if key in own.written}
        return {
            str(each.sls)
            for name in {own.name, *filter(None, names)}
            for each in self.history.named(own.module, name.strip())
            if _may_give(each.written, argument)
            and all(each.written.get(key, value) == value for key, value in place.items())
        }

    def will_remove(self, resource: Resource) -> bool:
        """Return whether a state that has yet to run declares a resource absent, by name or id."""
        handles = {resource["id"], resource.get("name")}
        return any(
            each.removes
            and (each.module == resource["kind"] or each.module not in discovery.names())
            and self.is_to_come(each)
            and not handles.isdisjoint(text for _, text in texts(each.written))
            for each in self.history.states
        )


def _may_give(written: Mapping[str, Any], argument: str) -> bool:
    """
    Return whether a state, as it is written, may give an argument. Text may hold anything.

    ``argument`` may be a key of a mapping, as in ``properties.Policies``, or of one item of a list,
    as in ``listeners.443.rules``.
    """
    name, _, key = argument.partition(".")
    label, _, inner = key.partition(".")
    if inner and isinstance(items := written.get(name), list | Mapping):
        return any(
            not isinstance(item, Mapping) or (inner in item and label in map(str, item.values()))
            for item in (items if isinstance(items, list) else [items])
        )
    if not key or not isinstance(written.get(name), Mapping):
        return name in written
    return key in written[name]
