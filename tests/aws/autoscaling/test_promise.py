"""For all five kinds: nothing is made twice or left behind, and reads are batched."""

import itertools
from collections import Counter

import pytest

from salt_ext.sandbox import Faults
from tests.aws.autoscaling.helpers import balancer_of, group_of, launches
from tests.support.minion import state
from tests.support.stack import census

pytestmark = pytest.mark.sweep

ZONE = "us-east-1a"
CREATES = (
    "LaunchConfiguration",
    "LaunchTemplate",
    "LoadBalancer",
    "TargetGroup",
    "AutoScalingGroup",
)


def stack(cloud, suffix="", size=1):
    vpc = cloud.aws("ec2").describe_vpcs()["Vpcs"][0]["VpcId"]
    machine = {"image": cloud.image, "instance_type": "t3.micro"}
    group = {
        "launch_template": f"template{suffix}",
        "load_balancers": f"balancer{suffix}",
        "target_groups": f"targets{suffix}",
        "scaling_policies": {
            "name": "cpu",
            "metric": "ASGAverageCPUUtilization",
            "target_value": 5,
        },
    }
    return {
        f"config{suffix}": ("aws_launch_config", machine),
        f"template{suffix}": ("aws_launch_template", machine),
        f"balancer{suffix}": (
            "aws_elb",
            {"listeners": 80, "zones": ZONE, "health_check": {"interval": 9}},
        ),
        f"targets{suffix}": ("aws_target_group", {"vpc": vpc, "port": 80}),
        f"group{suffix}": ("aws_asg", {"min_size": size, "max_size": size, "zones": ZONE, **group}),
    }


def up(parts):
    return {name: state(f"{kind}.present", **given) for name, (kind, given) in parts.items()}


def down(parts):
    """With the same arguments, as the runner's destroy gives them."""
    return {
        name: state(f"{kind}.absent", **given) for name, (kind, given) in reversed(parts.items())
    }


def check(cloud):
    counted = census(cloud)
    # The parameter holds the configuration's marks, which a kill right after its create loses.
    del counted["volume"], counted["network_interface"], counted["parameter"]
    assert counted == Counter(
        ["launch_config", "launch_template", "elb", "target_group", "asg", "instance"]
    )
    assert (len(cloud.serving("group")), launches(cloud, "group")) == (1, 1)
    assert group_of(cloud, "group")["TargetGroupARNs"] == cloud.true_ids("target_group")
    assert balancer_of(cloud, "balancer")["HealthCheck"]["Interval"] == 9
    assert len(cloud.aws("autoscaling").describe_policies()["ScalingPolicies"]) == 1


@pytest.mark.slow
def test_a_kill_after_any_write_leaves_no_duplicate_and_no_orphan(cloud, minion, clock):
    kills = Counter()
    for skip in itertools.count():
        cloud.reset(Faults(lag=0.3, seed=skip))
        minion.forget()
        parts, before = stack(cloud), kills.total()
        for way in (up, down):
            sls = way(parts)
            kills[way] += minion.killed(
                cloud,
                "*",
                lambda sls=sls: minion.highstate(sls),
                skip=skip,
                when=lambda it: it.write and not it.fault,
            )
            minion.highstate(sls).ok()
            if way is up:
                check(cloud)
        clock.sleep(5)
        assert cloud.leftovers() == []
        if kills.total() == before:
            break
    assert kills[up] >= 7 and kills[down] >= 6


@pytest.mark.parametrize("made", CREATES)
def test_a_kill_in_a_create_is_cleared_by_the_way_down(cloud, minion, clock, made):
    cloud.faults.lag, parts = 1, stack(cloud)
    assert minion.killed(cloud, f"Create{made}", lambda: minion.highstate(up(parts)))
    minion.highstate(down(parts)).ok()
    clock.sleep(10)
    assert cloud.leftovers() == []


def test_kills_in_every_create_are_finished_from_other_machines(cloud, minion):
    # Without the journal, a name that a read briefly misses cannot be told from a typo.
    cloud.faults.lag, cloud.faults.flicker, sls = 0.5, 0, up(stack(cloud))
    for made in CREATES:
        assert minion.killed(cloud, f"Create{made}", lambda: minion.highstate(sls))
        minion.forget()
    minion.highstate(sls).ok()
    check(cloud)


def test_every_create_that_loses_its_reply_makes_one(cloud, minion):
    cloud.faults.lag = 3
    lost = [cloud.drop_reply(f"Create{each}") for each in CREATES]
    minion.highstate(up(stack(cloud))).ok()
    assert all(each.fired for each in lost)
    check(cloud)


@pytest.mark.slow
def test_the_calls_of_a_run_that_changes_nothing_do_not_grow_with_its_states(cloud, minion, clock):
    parts, counts = {}, []
    for numbers in (range(4), range(4, 8)):
        for number in numbers:
            parts |= stack(cloud, str(number), size=0)
        minion.highstate(up(parts)).ok()
        clock.sleep(60)
        cloud.calls.clear()
        minion.highstate(up(parts)).unchanged()
        counts.append(Counter(call.name for call in cloud.calls))
    assert counts[0] == counts[1]


def test_lists_follow_their_pages(cloud, minion, salt):
    parts = {name: part for number in "123" for name, part in stack(cloud, number, size=0).items()}
    minion.highstate(up(parts)).ok()
    cloud.faults.page_size = 1
    listed = {
        it["name"] for kind in {kind for kind, _ in parts.values()} for it in salt(f"{kind}.list")
    }
    assert listed == parts.keys()
    minion.highstate(up(parts)).unchanged()
