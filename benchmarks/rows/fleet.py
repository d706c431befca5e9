"""Many instances from one state."""

import statistics
from collections.abc import Iterator
from functools import partial

from benchmarks.bench import Bench
from benchmarks.measure import Invalid, Sample, interleave, median
from benchmarks.report import Line, at_most
from benchmarks.rows.stack import LAG

COUNT = 100
# Polls are jittered, and a hundred new instances take longer to be all in sight than one.
_POLL_SLACK = 1.25


def _launch(bench: Bench, count: int) -> Sample:
    bench.reset(LAG)
    bench.ours.begin("fleet")
    sample = bench.ours.apply("fleet", f"pillar={{count: {count}}}").ok()
    listed = bench.cloud.aws("ec2").describe_instances()["Reservations"]
    states = [each["State"]["Name"] for group in listed for each in group["Instances"]]
    if states != ["running"] * count:
        raise Invalid(f"{states.count('running')} of {len(states)} instances run, not {count}")
    return sample


def measure(bench: Bench) -> Iterator[Line]:
    samples = interleave({n: partial(_launch, bench, n) for n in (1, COUNT)}, bench.repeats)
    polls = {}
    for count, runs in samples.items():
        polls[count] = statistics.median(each.calls["DescribeInstances"] for each in runs)
        yield Line(f"`exact_count: {count}`", f"{median(runs):.1f} s, {polls[count]:.0f} polls")
    launches = max(each.calls["RunInstances"] for each in samples[COUNT])
    yield Line("launch calls", str(launches), "one", launches == 1)
    yield at_most(f"polls for {COUNT} against polls for 1", polls[COUNT] / polls[1], _POLL_SLACK)
