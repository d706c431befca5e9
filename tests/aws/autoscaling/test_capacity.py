"""Spot, weights, hooks, and launches that Auto Scaling retries."""

from functools import partial

import pytest

from salt_ext.aws import permissions
from tests.aws.autoscaling.helpers import (
    NEW_IMAGE,
    converges,
    group_of,
    images,
    member_ids,
    ok,
    refused,
    sample_serving,
    sizes,
)
from tests.support.stack import instance_of


def machines(cloud):
    found = (instance_of(cloud, each) for each in member_ids(cloud, "web"))
    return sorted((it["InstanceType"], it.get("InstanceLifecycle", "on-demand")) for it in found)


def hooks(cloud):
    reply = cloud.aws("autoscaling").describe_lifecycle_hooks(AutoScalingGroupName="web")
    return {
        it["LifecycleHookName"]: (it["HeartbeatTimeout"], it["DefaultResult"])
        for it in reply["LifecycleHooks"]
    }


@pytest.mark.slow
def test_a_launch_that_succeeds_on_a_retry_fails_neither_a_create_nor_a_roll(cloud, web):
    cloud.aws_settings.failing_launches = 2
    old = web.up(1)
    assert (len(old), cloud.aws_settings.failing_launches) == (1, 0)
    web.outdate()
    cloud.aws_settings.failing_launches = 2

    ok(web.present(replace_outdated=True))

    assert (images(cloud, "web"), cloud.aws_settings.failing_launches) == ([NEW_IMAGE], 0)


def test_the_low_priority_process_can_be_declared_and_resumed(cloud, web):
    cloud.aws_settings.low_priority_process = True
    web.up(0)
    process = "RemoveFromLoadBalancerLowPriority"
    cloud.aws("autoscaling").suspend_processes(AutoScalingGroupName="web")

    for declared in ([process], []):
        converges(cloud, partial(web.present, suspended_processes=declared))
        assert [
            it["ProcessName"] for it in group_of(cloud, "web")["SuspendedProcesses"]
        ] == declared


def test_a_mixed_policy_through_its_life(cloud, web):
    web.template()
    web.group |= {"min_size": 2, "max_size": 2, "replace_outdated": True}
    policy = {
        "instance_types": ["T3.small", "t3.medium"],
        "on_demand_base": "1",
        "on_demand_percentage": 0,
        "spot_strategy": "Price-Capacity-Optimized",
        "spot_max_price": "0.050",
    }
    converges(cloud, partial(web.present, mixed_instances_policy=policy))
    assert machines(cloud) == [("t3.small", "on-demand"), ("t3.small", "spot")]
    before = group_of(cloud, "web")["MixedInstancesPolicy"]

    web.outdate()
    converges(cloud, web.present)
    before["LaunchTemplate"]["LaunchTemplateSpecification"]["Version"] = "2"
    assert group_of(cloud, "web")["MixedInstancesPolicy"] == before
    assert images(cloud, "web") == [NEW_IMAGE] * 2

    converges(cloud, partial(web.present, mixed_instances_policy={"instance_types": "t3.large"}))
    after = group_of(cloud, "web")["MixedInstancesPolicy"]
    assert after["InstancesDistribution"] == before["InstancesDistribution"]
    assert {each for each, _ in machines(cloud)} == {"t3.large"}

    converges(cloud, partial(web.present, mixed_instances_policy={"spot_max_price": ""}))
    assert "SpotMaxPrice" not in str(group_of(cloud, "web"))
    converges(cloud, partial(web.present, mixed_instances_policy=False))
    assert "MixedInstancesPolicy" not in group_of(cloud, "web")


@pytest.mark.parametrize(("size", "old", "new"), [(4, 2, 2), (3, 2, 2), (3, 1, 3), (3, 3, 1)])
def test_a_weighted_group_is_counted_and_rolled_in_units(cloud, web, size, old, new):
    def policy(name, weight):
        return {"instance_types": [{"type": name, "weight": weight}]}

    before = web.up(size, mixed_instances_policy=policy("t3.small", old))
    assert len(before) == -(-size // old)
    served = []

    def sample(_):
        served.append(sum(old if each in before else new for each in cloud.serving("web")))

    cloud.after("*", sample, times=10**6)

    roll = {"mixed_instances_policy": policy("t3.large", new), "replace_outdated": True}
    converges(cloud, partial(web.present, **roll))

    assert min(served) >= size
    assert machines(cloud) == [("t3.large", "on-demand")] * -(-size // new)
    assert sizes(cloud, "web") == (size,) * 3


@pytest.mark.slow
def test_hooks_hold_the_first_member_and_a_roll(cloud, web, clock):
    warm = {"name": "warm", "transition": "Launching", "heartbeat_timeout": 100}
    flush = {"name": "flush", "transition": "autoscaling:EC2_INSTANCE_TERMINATING"}
    declared = [warm | {"default_result": "continue"}, flush | {"heartbeat_timeout": "200"}]
    start = clock.time()
    web.up(1, lifecycle_hooks=declared)
    assert clock.time() - start >= 100
    assert hooks(cloud) == {"warm": (100, "CONTINUE"), "flush": (200, "ABANDON")}

    web.outdate()
    start, samples = clock.time(), sample_serving(cloud, "web")
    ok(web.present(replace_outdated=True))
    assert (images(cloud, "web"), min(samples)) == ([NEW_IMAGE], 1)
    assert clock.time() - start >= 300

    converges(cloud, partial(web.present, lifecycle_hooks=[warm | {"heartbeat_timeout": 30}]))
    assert hooks(cloud) == {"warm": (30, "CONTINUE")}
    ok(web.present(lifecycle_hooks=[warm]))
    (sent,) = (each.params for each in cloud.calls if each.name == "PutLifecycleHook")
    assert sent["DefaultResult"] == "CONTINUE"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"mixed_instances_policy": True}, "needs a mapping"),
        ({"mixed_instances_policy": {"on_demand_percentage": 101}}, "on_demand_percentage"),
        (
            {"mixed_instances_policy": {"instance_types": ["a.b", {"type": "c.d", "weight": 2}]}},
            "to all of `instance_types`",
        ),
        ({"mixed_instances_policy": {"on_demand_base": 1}}, "asks for Spot"),
        ({"lifecycle_hooks": {"name": "a", "transition": "starting"}}, "launching"),
        ({"lifecycle_hooks": {"name": "a", "transition": "launching", "target": "b"}}, "`role`"),
    ],
)
def test_a_bad_policy_or_hook_makes_nothing(cloud, web, arguments, words):
    web.template(spot=True)
    refused(cloud, partial(web.present, min_size=0, max_size=0, **arguments), words)


def test_the_listed_permissions_carry_a_group_through_its_life(cloud, web, apply):
    ok(apply("aws_iam_role.present", "app"))
    web.template(instance_profile="app", instance_tags={"role": "web"})
    ok(apply("aws_elb.present", "web", listeners=80, zones=list(web.ZONES)))
    web.group |= {"min_size": 1, "max_size": 1, "purge_tags": True}

    def allow(kind, goal):
        allowed = {"Effect": "Allow", "Action": permissions.needed(kind, goal), "Resource": "*"}
        cloud.aws_settings.policy = {"Statement": [allowed]}

    allow("aws_asg", "present")
    ok(web.present(tags={"a": "b"}, suspended_processes=["AZRebalance"]))
    ok(web.present(tags={}, suspended_processes=[], load_balancers=["web"]))
    ok(web.present(load_balancers=[], replace_instances=member_ids(cloud, "web")))
    allow("aws_launch_template", "present")
    web.template(instance_type="t3.small", default_version="latest", tags={"a": "b"})
    web.template(tags={}, purge_tags=True)
    for kind in ("aws_asg", "aws_launch_template"):
        allow(kind, "absent")
        ok(apply(f"{kind}.absent", "web"))

    assert not cloud.denied
    assert {"iam:PassRole", "ec2:CreateTags"} <= cloud.allowed
