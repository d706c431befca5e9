"""Rows that count calls. They run once, since the counts do not vary."""

import math
from collections.abc import Iterator

from benchmarks import accounts
from benchmarks.bench import Bench
from benchmarks.measure import FAR, Invalid, Sample
from benchmarks.report import Line, calls_at_most, commonest
from benchmarks.rows.plans import STACK

RECORDS, MOST_CALLS = 300, 15
STRANGERS = 1000
_PAGE = 100
"""The tag index and the list of aliases have the smallest pages."""
_LISTINGS = (
    *("GetResources", "ListAliases", "ListKeys"),
    *("ListCertificates", "ListQueues", "ListBuckets"),
)
_WITHOUT_BULK_READ = ("GetQueueAttributes", "GetQueueUrl", "GetBucketEncryption")
"""Only a call about one queue or one bucket tells whether it uses the key that is to go."""


def records(bench: Bench) -> Iterator[Line]:
    bench.reset(latency=FAR)
    bench.infra.minion.write("records.sls", accounts.sls(accounts.records(RECORDS)))
    with bench.preparing():
        bench.infra.prepare("records")
    yield calls_at_most("`infra.plan`", bench.infra.plan("records"), MOST_CALLS)
    yield calls_at_most("`infra.apply`", bench.infra.apply("records").unchanged(), MOST_CALLS)


def strangers(bench: Bench) -> Iterator[Line]:
    bench.infra.minion.write("beside.sls", accounts.sls(accounts.BESIDE_STRANGERS))
    with_none, with_all = (_life(bench, count) for count in (0, STRANGERS))
    for job, crowded in with_all.items():
        alone, added = with_none[job], crowded.calls - with_none[job].calls
        if job == "destroy":
            single = sum(added.pop(name, 0) for name in _WITHOUT_BULK_READ)
            yield Line("destroy: added reads of one queue or bucket", str(single))
        # A listing that takes one call in the empty account may take one for each page here.
        pages = math.ceil(STRANGERS / _PAGE)
        met = all(
            name in _LISTINGS and count <= max(alone.calls[name], 1) * pages
            for name, count in added.items()
        )
        figure = f"{crowded.call_count} calls in {crowded.wall:.1f} s; {alone.call_count} alone"
        yield Line(job, figure, "a call for each page", met)
        yield commonest(crowded)


def _life(bench: Bench, count: int) -> dict[str, Sample]:
    bench.reset(latency=FAR)
    accounts.strangers(bench.cloud, count // len(accounts.BESIDE_STRANGERS))
    before, infra = bench.cloud.leftovers(), bench.infra
    infra.begin("beside")
    life = {
        "apply": infra.apply("beside", STACK).ok(),
        "plan": infra.plan("beside", STACK),
        "destroy": infra.destroy("beside", STACK).ok(),
    }
    if bench.cloud.leftovers() != before:
        raise Invalid("the account does not hold exactly the strangers' resources")
    return life
