"""A big stack from nothing, against EC2's request buckets."""

from collections.abc import Iterator

from benchmarks import accounts
from benchmarks.bench import Bench
from benchmarks.measure import FAR, Invalid
from benchmarks.report import Line, commonest

SIZE, MOST_READS, LAG = 500, 2000, 3.0


def measure(bench: Bench) -> Iterator[Line]:
    bench.reset()
    units = range(SIZE // sum(accounts.MIX.values()))
    states = [it for unit in units for it in accounts.mixed(bench.cloud, unit, accounts.MIX, None)]
    expected = sorted(each.split()[0] for each in bench.cloud.leftovers())
    bench.infra.minion.write("fresh.sls", accounts.sls(states))
    bench.reset(LAG, latency=FAR)
    bench.cloud.faults.rate_limits = True
    bench.infra.begin("fresh")
    sample = bench.infra.apply("fresh", "parallel=10").ok()
    if sorted(each.split()[0] for each in bench.cloud.leftovers()) != expected:
        raise Invalid("the account does not hold exactly the stack")
    reads, refused = sample.call_count - len(sample.writes), bench.cloud.throttled
    yield Line(
        "`parallel=10`",
        f"{reads} reads, {len(sample.writes)} writes, {refused} refused, {sample.wall:.0f} s",
        f"at most {MOST_READS:,} reads, none refused",
        reads <= MOST_READS and not refused,
    )
    yield commonest(sample)
