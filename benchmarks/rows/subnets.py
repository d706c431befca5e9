"""The run that people make most: nothing to do."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from benchmarks import accounts
from benchmarks.bench import Bench
from benchmarks.measure import Sample, interleave, median
from benchmarks.report import Line, at_most
from benchmarks.tools import Tool

COUNT, MOST_CALLS = 200, 5
# The goal is close to the noise of a one-second run, and these runs are cheap.
_MORE_REPEATS = 5


def _unchanged(tool: Tool, job: str = "subnets") -> Sample:
    return tool.apply(job).unchanged()


def _cost(samples: Sequence[Sample]) -> str:
    return f"{median(samples):.2f} s, {median(samples, 'call_count'):.0f} calls"


def measure(bench: Bench) -> Iterator[Line]:
    bench.reset()
    vpc, subnets = accounts.subnets(bench.cloud, COUNT)
    ids = {"aws_vpc.main": vpc} | {f"aws_subnet.net[{n}]": each for n, each in enumerate(subnets)}
    tools = [bench.ours, *bench.peers]
    for tool in tools:
        tool.adopt("subnets", ids)
    pair: dict[str, Callable[[], Sample]] = {
        job: partial(_unchanged, bench.ours, job) for job in ("nop", "subnets")
    }
    interleave(pair, 1)
    nop, ours = interleave(pair, bench.repeats * _MORE_REPEATS).values()
    calls = max(each.call_count for each in ours)
    yield Line("Salt, 200 `test.nop`", f"{median(nop):.2f} s")
    yield Line("salt-ext", _cost(ours), f"at most {MOST_CALLS} calls", calls <= MOST_CALLS)
    yield at_most("salt-ext against `test.nop`", median(ours) / median(nop), 1.5)
    if not bench.peers:
        return
    race = interleave({tool.name: partial(_unchanged, tool) for tool in tools}, bench.repeats)
    for peer in bench.peers:
        ratio = median(race[peer.name]) / median(race[bench.ours.name])
        figure = f"{_cost(race[peer.name])}: {ratio:.1f}x our time"
        yield Line(peer.name, figure, "slower than salt-ext", ratio > 1)
