"""Unchanged plans of stacks at a real network's latency, beside OpenTofu's."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks import accounts, twins
from benchmarks.bench import Bench
from benchmarks.measure import FAR, Invalid, Sample, interleave, median
from benchmarks.report import Line, at_most, calls_at_most, commonest
from benchmarks.rows import service

EACH, HUNDREDS = 50, 10
MOST_CALLS, LEAST_IN_FLIGHT = 1600, 4
STACK = "stack=bench"


def data_services(bench: Bench) -> Iterator[Line]:
    """Build, plan and destroy one account."""
    bench.reset(latency=FAR)
    stack = twins.data_services(bench.cloud, EACH)
    bench.infra.minion.write("data.sls", accounts.sls([each.state for each in stack]))
    bench.infra.begin("data")
    built = bench.infra.apply("data", STACK, "--out=json").ok()
    if (made := len(bench.cloud.leftovers())) != len(stack):
        raise Invalid(f"the account holds {made} resources, not {len(stack)}")
    yield from _race(bench, "data", stack, bench.infra.ids_in(built))
    yield calls_at_most("build", built, MOST_CALLS)
    yield commonest(built)
    destroyed = bench.infra.destroy("data", STACK).ok()
    if left := bench.cloud.leftovers():
        raise Invalid(f"the destroy leaves {len(left)}, such as {left[0]}")
    yield calls_at_most("destroy", destroyed, MOST_CALLS)
    yield commonest(destroyed)
    in_flight, goal = destroyed.in_flight, f"at least {LEAST_IN_FLIGHT}"
    yield Line("destroy: calls in flight", f"{in_flight:.1f}", goal, in_flight >= LEAST_IN_FLIGHT)


def common_kinds(bench: Bench) -> Iterator[Line]:
    bench.reset(latency=FAR)
    stack = twins.common_kinds(bench.cloud, HUNDREDS)
    bench.infra.minion.write("kinds.sls", accounts.sls([each.state for each in stack]))
    with bench.preparing():
        ids = bench.infra.prepare("kinds", STACK)
    # OpenTofu imports a secret only by its ARN, which ends in random letters.
    secrets = bench.cloud.aws("secretsmanager").list_secrets(MaxResults=100)["SecretList"]
    yield from _race(bench, "kinds", stack, ids | {it["Name"]: it["ARN"] for it in secrets})


def example(bench: Bench) -> Iterator[Line]:
    """Each tool plans what it has built itself, since OpenTofu cannot import all of the service."""
    plans = {}
    for tool in filter(None, (bench.opentofu, bench.infra)):
        bench.reset(latency=FAR)
        arguments = ("service", STACK) if tool is bench.infra else ("service",)
        with bench.preparing():
            tool.prepare(*arguments)
        service.check(bench, tool)
        plans |= interleave({tool.name: partial(tool.plan, *arguments)}, bench.repeats)
    yield from _compared(plans[bench.infra.name], plans.get("OpenTofu"))


def _race(
    bench: Bench, job: str, stack: Sequence[twins.Twin], ids: dict[str, str]
) -> Iterator[Line]:
    """Let both tools plan the account that salt-ext has built. OpenTofu imports it first."""
    contenders = {"ours": partial(bench.infra.plan, job, STACK)}
    if peer := bench.opentofu:
        peer.generated[job] = twins.configuration(stack)
        with bench.preparing():
            peer.adopt(job, twins.imports(stack, ids))
        contenders["theirs"] = partial(peer.plan, job)
    plans = interleave(contenders, bench.repeats)
    yield from _compared(plans["ours"], plans.get("theirs"))


def _compared(ours: Sequence[Sample], theirs: Sequence[Sample] | None) -> Iterator[Line]:
    yield Line("plan: salt-ext", _cost(ours))
    yield commonest(ours[0])
    if theirs:
        yield Line("plan: OpenTofu", _cost(theirs))
        yield at_most("plan: our time against OpenTofu's", median(ours) / median(theirs), 0.75)
        ratio = median(ours, "call_count") / median(theirs, "call_count")
        yield Line("plan: our calls against OpenTofu's", f"{ratio:.2f}x", "fewer", ratio < 1)


def _cost(runs: Sequence[Sample]) -> str:
    time, cpu, calls = (median(runs, field) for field in ("wall", "cpu", "call_count"))
    return f"{time:.1f} s, {cpu:.1f} s of CPU, {calls:,.0f} calls"
