"""CreateVpc takes no client token, so a tool that just sends it again gets two VPCs."""

from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.measure import Invalid
from benchmarks.report import Line


def measure(bench: Bench) -> Iterator[Line]:
    for tool in (bench.ours, *bench.peers):
        bench.reset()
        tool.begin("vpc")
        lost = bench.cloud.drop_reply("CreateVpc")
        sample = tool.apply("vpc")
        if not lost.fired:
            raise Invalid(f"{tool.name} sent no CreateVpc: {sample.err}{sample.out}")
        made = len(bench.cloud.true_ids("vpc"))
        outcome = "failure" if sample.code else "success"
        figure = f"{made} VPC{'s' * (made != 1)} made; reports {outcome}"
        if tool is bench.ours:
            yield Line(tool.name, figure, "one VPC", made == 1 and not sample.code)
        else:
            yield Line(tool.name, figure)
