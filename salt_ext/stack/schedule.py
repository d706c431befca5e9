"""Runs each state as soon as all that it waits for is done."""

import heapq
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from salt_ext.core import claims, interrupt, lease
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.wait import crowded
from salt_ext.salt_io.compat import Result
from salt_ext.salt_io.runs import tag_of
from salt_ext.salt_io.syntax import SLOT
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Dependency, Node
from salt_ext.stack.requisites import Requisites

Watcher = Callable[[Node, Result | None], None]
"""It is called with None when a state starts to work, and with the result when a state ends."""

_POLL = 0.02
_CROWD = 20
"""With so many states at work or queued, fewer calls matter more than a second."""
_NOT_IN_A_FORK = (
    *("check_cmd", "fire_event", "no_log"),
    *("reload_modules", "reload_grains", "reload_pillar"),
)
"""Salt acts on these when a parallel state starts, not when it ends."""
_NOT_TWICE = ("unless", "onlyif", "creates", "retry")
"""A precheck would make Salt evaluate these twice."""


class Schedule:
    """
    One run of ``nodes``, which are in an order that works one by one.

    Up to ``width`` states work at once, each in a fork. Those in ``settled`` are not run, since
    their result is known. Those in ``pending`` are known to have work, and so get no precheck.
    """

    def __init__(
        self,
        engine: Engine,
        nodes: Sequence[Node],
        width: int = 1,
        watch: Watcher = lambda *_: None,
        settled: Mapping[Node, Result] | None = None,
        pending: Collection[Node] = (),
    ) -> None:
        self._settled, self._pending = settled or {}, pending
        self._engine, self._nodes, self._watch = engine, nodes, watch
        self._width = 1 if engine.test else width
        self._position = {node: position for position, node in enumerate(nodes)}
        self._waits = {node: len(node.waits_for) for node in nodes}
        self._ready = [self._position[node] for node in nodes if not node.waits_for]
        self._unfinished = Counter(
            node.phase for node in nodes if not self._runs_in_background(node)
        )
        self._previewed = Requisites(nodes).previewed()
        self._queued: list[Node] = []
        self._running: dict[Node, Result] = {}
        self._unloaded = list({node.low["state"]: node for node in reversed(nodes)}.values())
        self._crowded = False
        self._halted = ""
        """Why no more states start."""
        self.results: dict[Node, Result] = {}

    def run(self) -> dict[Node, Result]:
        """Run the states, and return the result of each."""
        to_run = (it for it in self._nodes if it not in self._settled and it not in self._pending)
        self._engine.local.scheduled = frozenset(tag_of(node.low) for node in to_run)
        while True:
            self._collect()
            self._halted = self._halted or _reason_to_halt()
            if node := self._next():
                self._start(node)
            elif self._queued and len(self._running) < self._width and not self._halted:
                self._fork(self._queued.pop(0))
            elif self._running:
                self._idle()
            else:
                break
        for node in self._nodes:
            if node not in self.results:
                self.results[node] = self._settled.get(node) or skipped(self._halted)
                self._watch(node, self.results[node])
        return self.results

    def _next(self) -> Node | None:
        """Return the next state that may start, or None."""
        if self._halted or not self._ready:
            return None
        phase = self._nodes[self._ready[0]].phase
        if self._unfinished and min(self._unfinished) < phase:
            return None
        return self._nodes[heapq.heappop(self._ready)]

    def _start(self, node: Node) -> None:
        """Skip a state, run it in this process, or queue it for a fork."""
        engine, low = self._engine, node.low
        if node in self._settled:
            self._finish(node, self._settled[node])
        elif failed := self._failed_needs(node):
            self._finish(node, skipped(f"Not run, since this failed: {', '.join(failed)}."))
        elif tag_of(low) in engine.results:
            # Salt has run it on behalf of a `prereq`.
            self._finish(node, engine.results[tag_of(low)])
        elif not self._may_fork(node):
            low.pop("parallel", None)
            if not node.declared:
                self._watch(node, None)
            self._finish(node, engine.call(low))
        elif self._is_worth_a_precheck(node) and (result := engine.precheck(low)):
            self._finish(node, result)
        else:
            self._queued.append(node)

    def _failed_needs(self, node: Node) -> list[str]:
        needs = (other for other, why in node.waits_for.items() if why is Dependency.NEED)
        return [other.label for other in needs if self.results[other]["result"] is False]

    def _runs_in_background(self, node: Node) -> bool:
        """Return whether this is a state of Salt's own that its author has marked ``parallel``."""
        return self._width > 1 and not node.declared and bool(node.low.get("parallel"))

    def _may_fork(self, node: Node) -> bool:
        if self._width == 1 or node in self._previewed:
            return False
        ours = node.declared and not any(key in node.low for key in _NOT_IN_A_FORK)
        return bool(ours) or self._runs_in_background(node)

    def _is_worth_a_precheck(self, node: Node) -> bool:
        """Return whether a batched read is likely to show that the state has nothing to do."""
        if not node.declared or node in self._pending or any(key in node.low for key in _NOT_TWICE):
            return False
        if SLOT in repr(node.low):
            return False
        node.low.pop("parallel", None)
        # A state that follows a create or a delete almost surely has work to do.
        needs = (
            self.results[other] for other, why in node.waits_for.items() if why is Dependency.NEED
        )
        return not any(each.get("action") in ("create", "replace", "delete") for each in needs)

    def _fork(self, node: Node) -> None:
        self._watch(node, None)
        self._crowded |= len(self._running) + len(self._queued) >= _CROWD
        # The fork inherits this context variable.
        token = crowded.set(self._crowded)
        try:
            self._running[node] = self._engine.fork(node.low)
        finally:
            crowded.reset(token)

    def _collect(self) -> None:
        """Finish the states whose forks have ended."""
        for node, result in list(self._running.items()):
            if self._engine.is_done(node.low, result):
                self._check_claims(node, result)
                self._finish(node, self._running.pop(node))

    def _check_claims(self, node: Node, result: Result) -> None:
        """Fail a forked state that conflicts with one which ended after the fork began."""
        try:
            for claim in result.get("claims", ()):
                claims.check_against(self._engine.history, node.label, claim, result["changes"])
        except InputError as error:
            result.update(result=False, comment=str(error), claims=[])

    def _idle(self) -> None:
        """Wait for the forks, and use the time to import what later states will need."""
        if not self._unloaded:
            time.sleep(_POLL)
        elif (node := self._unloaded.pop()).declared:
            self._engine.preload(node.low, node.declared.kind)

    def _finish(self, node: Node, result: Result) -> None:
        self.results[node] = result
        tag = tag_of(node.low)
        self._engine.results[f"{tag} first" if node.first_pass_of else tag] = result
        if not self._runs_in_background(node):
            self._unfinished -= Counter([node.phase])
        for other in node.awaited_by:
            self._waits[other] -= 1
            if not self._waits[other]:
                heapq.heappush(self._ready, self._position[other])
        if self._engine.fails_hard(node.low, result):
            self._halted = "Not run, since a state with `failhard` failed."
        self._watch(node, result)


def _reason_to_halt() -> str:
    """Return why no more states may start, or an empty text."""
    if interrupt.requested():
        return "Not run, since the run was interrupted."
    try:
        lease.keep()
    except lease.LeaseLost as error:
        return f"Not run. {error}"
    except CloudError:
        # The next write tries again, and fails if it cannot renew either.
        pass
    return ""


def skipped(comment: str) -> Result:
    """Return the result of a state that is not run."""
    return {"result": False, "changes": {}, "comment": comment, "__state_ran__": False}
