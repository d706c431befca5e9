"""From an empty account to the example stack, in a cloud that lags."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks.bench import Bench
from benchmarks.measure import interleave, median
from benchmarks.report import Line
from benchmarks.tools import Tool
from tests.support.stack import census, check_stack

LAG = 3.0
UNAVOIDABLE = 5 * LAG
"""EC2 learns of a new instance profile after three lags, and an instance boots in two."""
_MOST_RUNS = 6
_PARTS = ("volume", "network_interface")


@dataclass(frozen=True)
class Outcome:
    wall: float
    runs: int
    converged: bool
    surplus: list[str]
    """Kinds of which the account holds more than the one that was asked for."""


def _build(bench: Bench, tool: Tool, seeds: Iterator[int]) -> Outcome:
    """Run the tool, again at once if need be, until the sandbox holds exactly the stack."""
    bench.reset(LAG, next(seeds))
    tool.begin("stack")
    wall = 0.0
    for runs in itertools.count(1):
        sample = tool.apply("stack")
        wall += sample.wall
        converged = not sample.code and _is_up(bench)
        counts = census(bench.cloud).items()
        surplus = [kind for kind, count in counts if count > 1 and kind not in _PARTS]
        if converged or runs == _MOST_RUNS:
            break
    return Outcome(wall, runs, converged, surplus)


def _is_up(bench: Bench) -> bool:
    try:
        check_stack(bench.cloud)
    except (AssertionError, KeyError, ValueError):
        return False
    return True


def _summary(outcomes: Sequence[Outcome]) -> str:
    good = [each for each in outcomes if each.converged]
    parts = []
    if good:
        fewest, most = min(each.runs for each in good), max(each.runs for each in good)
        runs = f"{fewest} to {most}" if fewest < most else str(most)
        parts.append(f"{median(good):.1f} s in {runs} run{'s' * (most > 1)}")
    if bad := [each for each in outcomes if not each.converged]:
        parts.append(
            f"not converged after {_MOST_RUNS} runs in {len(bad)} of {len(outcomes)} tries"
        )
    if surplus := sorted({kind.replace("_", " ") for each in bad for kind in each.surplus}):
        parts.append(f"duplicated: {', '.join(surplus)}")
    return "; ".join(parts)


def _in_one_run(outcomes: Sequence[Outcome]) -> bool:
    return all(each.converged and each.runs == 1 for each in outcomes)


def measure(bench: Bench) -> Iterator[Line]:
    tools = [bench.infra, bench.ours, *bench.peers]
    for tool in tools:
        bench.reset()
        tool.begin("vpc")
        tool.apply("vpc").ok()
    idle = {"": lambda: bench.infra.call("test.arg", program="salt-run").ok()}
    start_up = median(interleave(idle, bench.repeats)[""])
    builders = {tool: partial(_build, bench, tool, itertools.count()) for tool in tools}
    outcomes = interleave(builders, bench.repeats)
    infra, in_turn = outcomes[bench.infra], outcomes[bench.ours]
    limit = 1.25 * UNAVOIDABLE + start_up
    yield Line("unavoidable lag; `salt-run` start-up", f"{UNAVOIDABLE:g} s; {start_up:.1f} s")
    met = _in_one_run(infra) and median(infra) <= limit
    yield Line("salt-ext, `infra.apply`", _summary(infra), f"at most {limit:.1f} s", met)
    yield Line("salt-ext, `state.apply`", _summary(in_turn), "one run", _in_one_run(in_turn))
    for peer in bench.peers:
        figure, beaten = _summary(outcomes[peer]), _in_one_run(infra)
        if good := [each for each in outcomes[peer] if each.converged]:
            ratio = median(good) / median(infra)
            figure, beaten = f"{ratio:.1f}x our time: {figure}", beaten and ratio > 1
        yield Line(peer.name, figure, "slower than `infra.apply`", beaten)
