"""
The rows of the table: a name for the command line, a title, and what measures it.

The rows that count calls follow those that take times, which need an idle machine.
"""

from benchmarks.rows import (
    counts,
    fleet,
    lost_reply,
    ping,
    plans,
    polling,
    scale,
    service,
    stack,
    subnets,
)

ROWS = {
    "data": ("200 queues, topics, parameters and log groups, 100 ms", plans.data_services),
    "service-plan": ("Unchanged plan of `examples/service.sls`, 100 ms", plans.example),
    "kinds": ("Unchanged plan of 1,000 resources of the common kinds, 100 ms", plans.common_kinds),
    "subnets": ("Unchanged run, 200 subnets", subnets.measure),
    "mixed": ("Unchanged run, 1,000 and 10,000 mixed resources", scale.growth),
    "crowded": ("One state in an account with 10,000 resources", scale.crowded),
    "service": ("Building and destroying `examples/service.sls`", service.measure),
    "stack": (f"Fresh example stack, lag {stack.LAG:g} s", stack.measure),
    "fleet": (f"`exact_count: 100`, lag {stack.LAG:g} s", fleet.measure),
    "ping": ("`salt-call test.ping`", ping.measure),
    "records": ("300 unchanged DNS records, 100 ms", counts.records),
    "strangers": (
        "A key, a certificate, a queue and a bucket beside 1,000 strangers' resources, 100 ms",
        counts.strangers,
    ),
    "polling": (
        f"Fresh stack of {polling.SIZE} resources, lag {polling.LAG:g} s, 100 ms",
        polling.measure,
    ),
    "lost-reply": ("One VPC, and the reply to CreateVpc is lost", lost_reply.measure),
}
