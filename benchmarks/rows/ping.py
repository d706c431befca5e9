"""What salt-ext costs a call that does not use it."""

import statistics
from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.measure import interleave, median
from benchmarks.report import Line, at_most

# 3% is less than the noise of one run.
_MORE_REPEATS = 10


def measure(bench: Bench) -> Iterator[Line]:
    runners = {
        "without salt-ext": lambda: bench.bare.call("test.ping").ok(),
        "with salt-ext": lambda: bench.ours.call("test.ping").ok(),
    }
    interleave(runners, 1)
    samples = interleave(runners, bench.repeats * _MORE_REPEATS)
    for name, runs in samples.items():
        yield Line(name, f"{median(runs):.3f} s")
    ratios = [ours.wall / bare.wall for bare, ours in zip(*samples.values(), strict=True)]
    yield at_most("with against without", statistics.median(ratios), 1.03, digits=3)
