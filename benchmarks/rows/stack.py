"""From an empty account to the example stack, in a cloud that lags."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks.bench import Bench
from benchmarks.measure import Invalid, interleave, median
from benchmarks.report import Line
from benchmarks.tools import Tool
from tests.support.stack import census, check_stack

LAG = 3.0
UNAVOIDABLE = 5 * LAG
"""EC2 learns of a new instance profile after three lags, and an instance boots in two."""
_MOST_RUNS = 8
_PARTS = ("volume", "network_interface")


@dataclass(frozen=True)
class Outcome:
    wall: float
    runs: int
    flaw: str
    """What is wrong with the account at the end; empty if it holds exactly the stack."""

    @property
    def converged(self) -> bool:
        return not self.flaw


def _build(bench: Bench, tool: Tool, seeds: Iterator[int]) -> Outcome:
    """Run the tool until the stack is up or more runs cannot help. Pauses are not counted."""
    bench.reset(LAG, next(seeds))
    tool.begin("stack")
    wall, claimed = 0.0, None
    for runs in range(1, _MOST_RUNS + 1):
        sample = tool.apply("stack")
        wall += sample.wall
        if not sample.code:
            if _is_up(bench):
                return Outcome(wall, runs, "")
            counts = census(bench.cloud).items()
            if extra := [kind for kind, count in counts if count > 1 and kind not in _PARTS]:
                kinds = " and ".join(f"{kind.replace('_', ' ')}s" for kind in extra)
                return Outcome(wall, runs, f"reports success, and leaves stray {kinds}")
            claimed = claimed or Outcome(wall, runs, "reports success, and the stack stays wrong")
            if not sample.writes:
                break
        time.sleep(2 * LAG)
        tool.mend()
    return claimed or Outcome(wall, _MOST_RUNS, "still fails")


def _is_up(bench: Bench) -> bool:
    try:
        check_stack(bench.cloud)
    except (AssertionError, KeyError, ValueError):
        return False
    return True


def _summary(outcomes: Sequence[Outcome]) -> str:
    fewest, most = min(each.runs for each in outcomes), max(each.runs for each in outcomes)
    runs = f"{fewest} to {most}" if fewest < most else str(most)
    flaws = Counter(each.flaw for each in outcomes if each.flaw)
    notes = (f"{flaw} ({count} of {len(outcomes)} tries)" for flaw, count in flaws.items())
    return "; ".join([f"{median(outcomes):.1f} s in {runs} run{'s' * (most > 1)}", *notes])


def _in_one_run(outcomes: Sequence[Outcome]) -> bool:
    return all(each.converged and each.runs == 1 for each in outcomes)


def measure(bench: Bench) -> Iterator[Line]:
    tools = [bench.infra, bench.ours, *bench.peers]
    for tool in tools:
        # This warms each tool, and shows that a failure under lag is no fault of its files.
        bench.reset()
        tool.begin("stack")
        tool.apply("stack").ok()
        if not _is_up(bench):
            raise Invalid(f"{tool.name} does not build the stack even without lag")
    idle = {"": lambda: bench.infra.call("test.arg", program="salt-run").ok()}
    start_up = median(interleave(idle, bench.repeats)[""])
    builders = {tool: partial(_build, bench, tool, itertools.count()) for tool in tools}
    in_turn = [builders.pop(bench.ours)()]
    outcomes = interleave(builders, bench.repeats)
    infra = outcomes[bench.infra]
    limit = 1.25 * UNAVOIDABLE + start_up
    yield Line("unavoidable lag; `salt-run` start-up", f"{UNAVOIDABLE:g} s; {start_up:.1f} s")
    met = _in_one_run(infra) and median(infra) <= limit
    yield Line("salt-ext, `infra.apply`", _summary(infra), f"at most {limit:.1f} s", met)
    yield Line("salt-ext, `state.apply`", _summary(in_turn), "one run", _in_one_run(in_turn))
    for peer in bench.peers:
        good = [each for each in outcomes[peer] if each.converged]
        beaten = _in_one_run(infra) and (not good or median(good) > median(infra))
        yield Line(peer.name, _summary(outcomes[peer]), "no right stack sooner", beaten)
