"""Turns what Salt tells a module about its run into the engine's typed :class:`Run`."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from salt_ext.core.connection import Connection
from salt_ext.core.run import History, Run, RunOptions, Turn
from salt_ext.core.states import DeclaredState, texts
from salt_ext.salt_io import old_names
from salt_ext.salt_io.compat import unfrozen
from salt_ext.salt_io.numbers import Numbers
from salt_ext.salt_io.syntax import SLOT

Scope = Mapping[str, Any]
"""The ``globals()`` of a module that Salt has loaded."""

CONDITIONS = ("onlyif", "unless", "creates", "onchanges", "onchanges_any", "onfail", "prereq")
"""With one of these keys, a state is not sure to run."""

_NO_ARGUMENTS = frozenset({"state", "fun", "require", "require_in", "watch"})
# Salt passes these on to a state in some versions.
_PASSED_ON = frozenset({"aggregate", "no_log", "sfun"})


@dataclass(eq=False)
class RunMemory:
    """What the states of one run share, kept in ``__context__``."""

    options: RunOptions = field(default_factory=RunOptions)
    prechecking: bool = False
    """The runner wants to know whether the next state has nothing to do."""
    rehearsing: bool = False
    """States of ours only plan, though the run is a real one."""
    scheduled: frozenset[str] | None = None
    """The keys of the states that the runner is running."""
    planned_calls: list[str] = field(default_factory=list)
    connections: dict[str, Connection] = field(default_factory=dict, repr=False)
    numbers: dict[tuple[str, str], Numbers] = field(default_factory=dict, repr=False)
    """By saltenv and SLS, the numbers in a file's text."""
    _history: History | None = None
    _lows: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    _followed: int = 0
    """How many results the history has taken note of."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Salt may pickle or copy ``__context__``. The memory then comes out empty."""
        return (RunMemory, ())

    def history(
        self, lows: Sequence[Mapping[str, Any]], results: Mapping[str, Any], test: bool
    ) -> History:
        """Return the history of the compiled states ``lows``, brought up to these results."""
        history = self._history
        if not history or self._lows is not lows or self._followed > len(results):
            history = self._history = History([state_of(low) for low in lows])
            self._lows, self._followed = lows, 0
        if fresh := len(results) - self._followed:
            self._followed = len(results)
            newest_first = reversed(results if isinstance(results, dict) else list(results))
            tags = reversed(list(itertools.islice(newest_first, fresh)))
            history.follow({tag: _turn(results[tag]) for tag in tags}, test)
        return history

    def forget_history(self) -> None:
        """Drop what states have only pretended. The next state rebuilds the rest from results."""
        self._history = None


def memory_of(scope: Scope) -> RunMemory:
    context = scope["__context__"]
    if "salt_ext" not in context:
        context["salt_ext"] = RunMemory()
    memory: RunMemory = context["salt_ext"]
    return memory


def run_of(scope: Scope) -> Run:
    """Return the run, as the state or the execution function with this ``scope`` sees it."""
    memory, low = memory_of(scope), unfrozen(scope.get("__low__") or {})
    return Run(
        scope["__salt__"],
        history_of(scope),
        state_of(low) if low else None,
        _is_test(scope),
        memory.options,
        memory.prechecking,
        memory.planned_calls,
        memory.rehearsing,
        memory.scheduled,
    )


def history_of(scope: Scope) -> History:
    """Return the history of the run. Outside a run of states it is empty, and is not kept."""
    if not (lows := unfrozen(scope.get("__lowstate__") or ())):
        return History(())
    # A prereq sets `test` too, but what the states before it did is real.
    test = _is_test(scope) and not (scope.get("__low__") or {}).get("__prereq__")
    return memory_of(scope).history(lows, unfrozen(scope.get("__running__") or {}), test)


def _is_test(scope: Scope) -> bool:
    return bool(scope["__opts__"].get("test") or memory_of(scope).rehearsing)


def state_of(low: Mapping[str, Any]) -> DeclaredState:
    """Describe one of Salt's compiled states."""
    module, function, name = low["state"], low["fun"], low.get("name")
    state_id = low.get("__id__", name)
    written = {key: it for key, it in own_arguments(low).items() if key not in _NO_ARGUMENTS}
    kind, goal, arguments = old_names.meaning(module, function, written)
    has_condition = not low.keys().isdisjoint((*CONDITIONS, "test"))
    return DeclaredState(
        key=tag_of({**low, "__id__": state_id, "name": name}),
        id=str(state_id),
        module=module,
        function=function,
        name=str(name).strip(),
        written=written,
        kind=kind,
        goal=goal,
        arguments=arguments,
        sls=low.get("__sls__"),
        saltenv=low.get("__env__"),
        removes="absent" in function,
        parallel=bool(low.get("parallel")),
        retried=bool(low.get("retry")),
        previewed=bool(low.get("__prereq__")),
        conditional=has_condition or any(text.startswith(SLOT) for _, text in texts(written)),
    )


def tag_of(low: Mapping[str, Any]) -> str:
    """Return the key under which Salt keeps a state's result."""
    return "{state}_|-{__id__}_|-{name}_|-{fun}".format_map(low)


def own_arguments(kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Return what the state's author wrote, without the keys that Salt adds."""
    return {
        key: value
        for key, value in kwargs.items()
        if key not in _PASSED_ON and not str(key).startswith("__")
    }


def _turn(result: Any) -> Turn:
    if not isinstance(result, Mapping):
        return Turn({}, pending=False, disturbed=False)
    outcome = result.get("result")
    return Turn(result, outcome is None, bool(result.get("changes")) or outcome is False)
