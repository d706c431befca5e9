"""Big state files, and small ones in big accounts."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import accounts
from benchmarks.bench import Bench
from benchmarks.measure import Invalid, Sample, interleave, median
from benchmarks.report import Line, at_most

SMALL, LARGE = 1000, 10000
_EMPTY = 1
# EC2's limits: a filter takes 200 names, and a reply holds 100 route tables.
_PAGE, _PAGES = 200, {"aws_route_table": 100}
# Our share is the difference of two medians. Quadratic growth would be eight times over this.
_NOISE = 1.25


def _runner(
    bench: Bench, account: int, states: list[accounts.Declared], function: str | None = None
) -> Callable[[], Sample]:
    name = f"{states[0].name}-{len(states)}-{account}-{'nop' if function else 'real'}"
    bench.ours.minion.write(f"{name}.sls", accounts.sls(states, function))
    return partial(_unchanged, bench, name, account, len(states))


def _unchanged(bench: Bench, job: str, account: int, count: int) -> Sample:
    sample = bench.ours.apply(job, AWS_ACCESS_KEY_ID=accounts.access_key(account)).unchanged()
    if (ran := sample.out.count("Result: True")) != count:
        raise Invalid(f"{ran} of {count} states ran")
    return sample


def _pages(size: int) -> int:
    """How many calls it takes to read every resource once, by name."""
    units = size // sum(accounts.MIX.values())
    return sum(math.ceil(units * n / _PAGES.get(kind, _PAGE)) for kind, n in accounts.MIX.items())


def growth(bench: Bench) -> Iterator[Line]:
    runners = {
        (size, function): _runner(bench, size, bench.mixed(size), function)
        for size in (SMALL, LARGE)
        for function in (None, "test.nop")
    }
    runners[SMALL, None]()
    samples = interleave(runners, bench.repeats)
    own, calls = {}, {}
    for size in (SMALL, LARGE):
        ours, nop = samples[size, None], samples[size, "test.nop"]
        calls[size] = median(ours, "call_count")
        for name, runs in (("Salt, as `test.nop`", nop), ("salt-ext", ours)):
            cost = f"{median(runs):.1f} s, {median(runs, 'cpu'):.1f} s of CPU"
            yield Line(f"{size:,}: {name}", f"{cost}, {median(runs, 'memory'):.0f} MiB")
        own[size] = [median(ours, field) - median(nop, field) for field in ("cpu", "memory")]
        yield Line(f"{size:,}: our share", "{:.1f} s of CPU, {:.0f} MiB".format(*own[size]))
    peak = median(samples[LARGE, None], "memory")
    yield Line(f"{LARGE:,}: memory", f"{peak:.0f} MiB", "under 400 MiB", peak < 400)
    slowdown = median(samples[LARGE, None]) / median(samples[LARGE, "test.nop"])
    yield at_most(f"{LARGE:,}: salt-ext against `test.nop`", slowdown, 5, digits=1)
    more = _pages(LARGE) - _pages(SMALL)
    yield Line(
        "calls",
        f"{calls[SMALL]:.0f} and {calls[LARGE]:.0f}",
        f"at most {more} more: one for each added page",
        calls[LARGE] - calls[SMALL] <= more,
    )
    for what, small, large in zip(("CPU time", "memory"), own[SMALL], own[LARGE], strict=True):
        ratio = large / small if small > 0 else math.inf
        yield at_most(f"growth of our {what}", ratio, _NOISE * LARGE / SMALL, digits=1)


def crowded(bench: Bench) -> Iterator[Line]:
    """One state of each kind by itself. The "empty" account holds one resource of each."""
    bench.mixed(LARGE)
    one_of_each = dict.fromkeys(accounts.MIX, 1)
    states = accounts.mixed(bench.cloud, 0, one_of_each, accounts.access_key(_EMPTY))
    runners = {
        (state.module, account): _runner(bench, account, [state])
        for state in states
        for account in (_EMPTY, LARGE)
    }
    runners["aws_instance", _EMPTY]()
    samples = interleave(runners, bench.repeats)
    for module in accounts.MIX:
        full, empty = median(samples[module, LARGE]), median(samples[module, _EMPTY])
        figure = f"{full:.2f} s against {empty:.2f} s: {full / empty:.2f}x"
        yield Line(f"`{module}`", figure, "at most 1.5x", full <= 1.5 * empty)
