"""Each example stack, and what the sandbox must hold once it is up."""

from tests.aws.autoscaling.helpers import check_example
from tests.legacy.test_formula import check_formula
from tests.service.wiring import LEFT_AFTER_DESTROY, check_service
from tests.support.stack import census, check_network, check_stack


def check_clc(cloud):
    assert census(cloud) == {"server": 3}
    held = sorted(
        (each.name, each.location, each.status, each.power, each.cpu, len(each.public_ips))
        for each in cloud.clc.servers()
    )
    web = ("web", "UC1", "active", "started", 2, 1)
    assert held == [("db", "VA1", "active", "stopped", 1, 0), web, web]


def check_tpu(cloud):
    assert cloud.leftovers() == ["node sweep", "node trainer", "queued_resource sweep"]
    trainer, sweep = cloud.tpu.node("trainer"), cloud.tpu.node("sweep")
    assert (trainer["state"], trainer["labels"]["team"]) == ("READY", "ml")
    assert (sweep["state"], sweep["schedulingConfig"]) == ("READY", {"spot": True})
    assert sweep["queuedResource"].endswith("/sweep")


def check_whole_service(cloud):
    check_service(cloud.aws)
    assert len(cloud.serving("shop-servers")) == 2
    several = {kind: count for kind, count in census(cloud).items() if count > 1}
    for part in ("network_interface", "volume"):
        several.pop(part, None)
    # The site's record and the certificate's validation record each have a TXT record of marks.
    expected = {"subnet": 2, "security_group": 3, "queue": 2, "instance": 2, "record": 4}
    assert several == expected, several


CHECKS = {
    "stack": check_stack,
    "network": check_network,
    "scaling": lambda cloud: check_example(cloud, cloud.image),
    "legacy": check_formula,
    "clc": check_clc,
    "tpu": check_tpu,
    "service": check_whole_service,
}
KEPT = {"service": LEFT_AFTER_DESTROY}
"""The kinds that its teardown leaves on purpose."""
