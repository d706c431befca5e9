"""Building and destroying examples/service.sls, beside OpenTofu with the same resources."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from benchmarks.bench import Bench
from benchmarks.measure import Invalid, Sample, interleave, median
from benchmarks.report import Line
from benchmarks.tools import Infra, OpenTofu
from tests.service.wiring import LEFT_AFTER_DESTROY, check_service
from tests.support.stack import census


@dataclass(frozen=True)
class Life:
    fresh: Sample
    destroy: Sample

    @property
    def wall(self) -> float:
        return self.fresh.wall + self.destroy.wall


def check(bench: Bench, tool: Infra | OpenTofu) -> None:
    try:
        check_service(bench.cloud.aws)
    except (AssertionError, KeyError, ValueError) as error:
        raise Invalid(f"{tool.name} does not build the service: {error!r}") from error


def _live(bench: Bench, tool: Infra | OpenTofu) -> Life:
    bench.reset()
    tool.begin("service")
    fresh = tool.apply("service").ok()
    check(bench, tool)
    life = Life(fresh, tool.destroy("service").ok())
    if left := census(bench.cloud).keys() - LEFT_AFTER_DESTROY:
        raise Invalid(f"{tool.name} leaves {', '.join(left)}")
    return life


def measure(bench: Bench) -> Iterator[Line]:
    tools = [tool for tool in (bench.infra, bench.opentofu) if tool]
    bench.infra.call("infra.plan", "vpc", program="salt-run").ok()
    lives = interleave({tool: partial(_live, bench, tool) for tool in tools}, bench.repeats)
    for step in ("fresh", "destroy"):
        runs = ([getattr(life, step) for life in lives[tool]] for tool in tools)
        (time, calls), *peer = ((median(each), median(each, "call_count")) for each in runs)
        yield Line(f"{step}: salt-ext", f"{time:.1f} s, {calls:.0f} calls")
        for their_time, their_calls in peer:
            figure = f"{their_time:.1f} s, {their_calls:.0f} calls: "
            figure += f"{their_time / time:.1f}x our time, {their_calls / calls:.1f}x our calls"
            met = time < their_time and calls < their_calls
            yield Line(f"{step}: OpenTofu", figure, "more of both", met)
