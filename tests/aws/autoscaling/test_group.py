"""A group's settings, its readiness and its end."""

from functools import partial

import pytest

from salt_ext.sandbox.cloud import ALWAYS
from tests.aws.autoscaling.helpers import converges, group_of, member_ids, ok, refused, sizes
from tests.support.minion import state
from tests.support.stack import instance_of, named, tags_of

TOPIC = "arn:aws:sns:us-east-1:123456789012:ops"
POLICIES = [
    {
        "name": "simple",
        "adjustment_type": "percentchangeincapacity",
        "scaling_adjustment": 10,
        "min_adjustment_step": 2,
    },
    {
        "name": "steps",
        "adjustment_type": "ChangeInCapacity",
        "steps": [{"lower": 10, "adjustment": 3}, {"lower": 0, "upper": 10, "adjustment": 1}],
    },
    {"name": "track", "metric": "ASGAverageCPUUtilization", "target_value": 50},
]
PARTS = {
    "scaling_policies": POLICIES,
    "scheduled_actions": [
        {"name": "night", "recurrence": "0  22 * * *", "desired_capacity": 0},
        {"name": "sale", "start_time": "2099-01-01T09:00:00+01:00", "max_size": 9},
    ],
    "notifications": {"topic": TOPIC, "types": ["terminate", "autoscaling:EC2_INSTANCE_LAUNCH"]},
}


def policies(cloud):
    found = cloud.aws("autoscaling").describe_policies()["ScalingPolicies"]
    return {each["PolicyName"]: each for each in found}


def actions(cloud):
    found = cloud.aws("autoscaling").describe_scheduled_actions()["ScheduledUpdateGroupActions"]
    return {each["ScheduledActionName"]: each for each in found}


def events(cloud):
    found = cloud.aws("autoscaling").describe_notification_configurations()
    return sorted(
        it["NotificationType"].partition("INSTANCE_")[2]
        for it in found["NotificationConfigurations"]
    )


def test_a_group_without_a_placement_gets_the_regions_zones(cloud, web):
    web.template()
    converges(cloud, partial(web.present, zones=None, min_size=0, max_size=1))
    zones = cloud.aws("ec2").describe_availability_zones()["AvailabilityZones"]
    assert group_of(cloud, "web")["AvailabilityZones"] == sorted(it["ZoneName"] for it in zones)


def test_every_setting_changes_in_place(cloud, web, apply):
    web.up(1)
    vpc = cloud.aws("ec2").describe_vpcs()["Vpcs"][0]["VpcId"]
    ok(apply("aws_target_group.present", "web", vpc=vpc, port=80))
    cloud.aws("ec2").create_placement_group(GroupName="close", Strategy="spread")
    changed = {
        "max_size": 3,
        "desired_capacity": 2,
        "zones": ["us-east-1b", "US-EAST-1C"],
        "load_balancers": [],
        "target_groups": "web",
        "health_check_type": "elb",
        "health_check_grace_period": 90,
        "cooldown": 0,
        "termination_policies": ["oldestinstance", "Default"],
        "placement_group": "close",
        "suspended_processes": ["scheduledactions", "AZRebalance"],
    }
    assert converges(cloud, partial(web.present, **changed))["changes"].keys() == changed.keys()
    group = group_of(cloud, "web")
    assert {
        "AvailabilityZones": ["us-east-1b", "us-east-1c"],
        "LoadBalancerNames": [],
        "TargetGroupARNs": [named(cloud, "target_group", "web")],
        "HealthCheckType": "ELB",
        "HealthCheckGracePeriod": 90,
        "DefaultCooldown": 0,
        "TerminationPolicies": ["OldestInstance", "Default"],
        "PlacementGroup": "close",
    }.items() <= group.items()
    assert [it["ProcessName"] for it in group["SuspendedProcesses"]] == [
        "AZRebalance",
        "ScheduledActions",
    ]
    assert (sizes(cloud, "web"), len(cloud.serving("web"))) == ((1, 2, 3), 2)


def test_without_a_desired_capacity_the_autoscalers_stands(cloud, web):
    web.up(1, max_size=5)
    cloud.aws("autoscaling").set_desired_capacity(AutoScalingGroupName="web", DesiredCapacity=3)
    assert ok(web.present())["changes"] == {}
    ok(web.present(cooldown=5, max_size=4))
    assert sizes(cloud, "web") == (1, 3, 4)


def test_tags_reach_instances_as_declared(cloud, web):
    (server,) = web.up(1, tags={"team": "web", "cost": 7}, propagate_tags="team")
    tags = {it["Key"]: it["Value"] for it in instance_of(cloud, server)["Tags"]}
    assert {key for key in tags if not key.startswith("aws:")} == {"team"}
    assert ok(web.present(propagate_tags=None))["changes"] == {}
    converges(cloud, partial(web.present, tags={"cost": 7}, propagate_tags=True, purge_tags=True))
    group = group_of(cloud, "web")
    assert tags_of(group) == {"cost": "7"}
    assert [it["Key"] for it in group["Tags"] if it["PropagateAtLaunch"]] == ["cost"]


def test_policies_actions_and_notifications_converge(cloud, web):
    web.template()
    present = partial(web.present, min_size=0, max_size=4)
    result = converges(cloud, partial(present, **PARTS))
    held = policies(cloud)
    assert result["resource"]["scaling_policy_arns"] == {
        k: it["PolicyARN"] for k, it in held.items()
    }
    assert (held["simple"]["MinAdjustmentMagnitude"], len(held["steps"]["StepAdjustments"])) == (
        2,
        2,
    )
    assert held["track"]["TargetTrackingConfiguration"]["TargetValue"] == 50
    assert f"{actions(cloud)['sale']['StartTime']:%Y %H}" == "2099 08"
    assert events(cloud) == ["LAUNCH", "TERMINATE"]

    retyped = [{**POLICIES[2], "name": "simple"}]
    converges(cloud, partial(present, scaling_policies=retyped, purge=False))
    assert [it["PolicyType"][:4] for it in policies(cloud).values()] == ["Targ", "Step", "Targ"]

    cloud.drop_reply("Delete*", times=3)
    converges(cloud, partial(present, **{field: [] for field in PARTS}))
    assert (policies(cloud), actions(cloud), events(cloud)) == ({}, {}, [])


def test_what_list_returns_can_be_declared_again(cloud, web, salt):
    web.up(0, **PARTS)
    (listed,) = salt("aws_asg.list")
    fields = (*PARTS, "termination_policies", "health_check_type", "launch_template_version")
    assert [len(listed[field]) for field in PARTS] == [3, 2, 1]
    assert ok(web.present(**{field: listed[field] for field in fields}))["changes"] == {}


def test_times_that_have_passed_make_no_diff(cloud, web):
    past = "2020-01-01 00:00:00"
    scheduled = [
        {"name": "ran", "start_time": past, "min_size": 0},
        {"name": "runs", "start_time": past, "recurrence": "0 8 * * *", "min_size": 0},
    ]
    web.up(0)
    converges(cloud, partial(web.present, scheduled_actions=scheduled))
    assert list(actions(cloud)) == ["runs"]


def test_present_returns_once_the_balancer_has_passed_every_instance(cloud, web):
    cloud.faults.lag = 2
    assert len(web.up(2)) == 2


def test_a_run_after_a_kill_still_waits_for_the_instances(cloud, web, minion):
    web.up(0)
    cloud.faults.lag = 2
    grow = partial(web.present, min_size=2, max_size=2)
    assert minion.killed(cloud, "UpdateAutoScalingGroup", grow)
    assert "A real run would wait for it: 0 of 2" in ok(grow(test=True))["comment"]
    assert (ok(grow())["changes"], len(cloud.serving("web"))) == ({}, 2)


def test_an_unhealthy_instance_times_out_in_the_balancers_words(cloud, web):
    web.up(0)
    web.template(cloud.sick_image)
    result = web.present(min_size=1, max_size=1, timeout=5)
    assert result["result"] is False
    assert "is OutOfService in web: Instance has failed" in result["comment"]


@pytest.mark.slow
def test_a_failed_launch_is_reported_and_not_held_against_the_next_run(cloud, web, clock):
    web.template()
    cloud.aws_settings.no_capacity, start = True, clock.time()
    result = web.present(min_size=1, max_size=1)
    activity, *_ = cloud.aws("autoscaling").describe_scaling_activities()["Activities"]
    assert (result["result"], activity["StatusMessage"] in result["comment"]) == (False, True)
    assert (300 <= clock.time() - start < 360, result["changes"]["name"]["new"]) == (True, "web")
    cloud.aws_settings.no_capacity = False
    ok(web.present(min_size=1, max_size=1))
    assert len(cloud.serving("web")) == 1


@pytest.mark.slow
def test_a_role_and_its_group_come_up_in_one_run_under_lag(cloud, highstate):
    cloud.faults.lag = 4
    machine = {"image": cloud.image, "instance_type": "t3.micro", "instance_profile": "app"}
    stack = {
        "app": state("aws_iam_role.present"),
        "new": state("aws_launch_template.present", **machine),
        "old": state("aws_launch_config.present", **machine),
        "a": state("aws_asg.present", launch_template="new", min_size=1, max_size=1),
        "b": state("aws_asg.present", launch_config="old", min_size=1, max_size=1),
    }
    assert highstate(stack, test=True).ok().changes == highstate(stack).ok().changes
    servers = [instance_of(cloud, each) for each in cloud.true_ids("instance")]
    assert [it["IamInstanceProfile"]["Arn"].endswith("/app") for it in servers] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"min_size": 3}, "`min_size` (3) is above `max_size` (0)"),
        ({"min_size": None, "max_size": None, "desired_capacity": 2}, "Give both"),
        ({"launch_config": "x"}, "not both"),
        ({"launch_template": "typo"}, "No launch template has the name or id 'typo'"),
        ({"launch_template_version": 7}, "has no version 7"),
        ({"load_balancers": "typo"}, "No load balancer has the name or id 'typo'"),
        ({"zones": []}, "at least one"),
        ({"replace_batch_size": 0}, "`replace_batch_size`"),
        ({"replace_instances": "all"}, "not an instance id"),
        ({"replace_instances": "i-1", "replace_strategy": "refresh"}, "rolling strategy"),
        ({"propagate_tags": "team"}, "not in `tags`"),
        ({"suspended_processes": "Lunch"}, "none of Launch"),
        ({"scaling_policies": [POLICIES[0]] * 2}, "given twice"),
        ({"scaling_policies": POLICIES[2] | {"cooldown": 1}}, "takes no `cooldown`"),
        ({"scheduled_actions": {"name": "x", "min_size": 1}}, "`start_time` or `recurrence`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_changes_nothing(cloud, web, arguments, words):
    web.up(0)
    refused(cloud, partial(web.present, **{"cooldown": 1, **arguments}), words)


def test_absent_drains_and_waits_for_the_machines(cloud, web, apply):
    web.up(2, suspended_processes="Terminate")
    cloud.faults.lag = 2
    ok(apply("aws_asg.absent", "web", **web.group))
    assert (cloud.true_ids("asg"), cloud.true_ids("instance")) == ([], [])
    deletes = [it for it in cloud.calls if it.name == "DeleteAutoScalingGroup"]
    assert [it.params["ForceDelete"] for it in deletes] == [False]


def test_protected_instances_go_only_by_force(cloud, web, apply):
    ids = web.up(1)
    cloud.aws("autoscaling").set_instance_protection(
        AutoScalingGroupName="web", InstanceIds=ids, ProtectedFromScaleIn=True
    )
    refused(cloud, partial(apply, "aws_asg.absent", "web"), ids[0], "`force: True`")
    converges(cloud, partial(apply, "aws_asg.absent", "web", force=True))
    assert (cloud.true_ids("asg"), cloud.true_ids("instance")) == ([], [])


@pytest.mark.slow
def test_a_group_that_is_being_deleted_is_made_anew_once_it_has_gone(cloud, web):
    old = web.up(1)
    cloud.faults.lag = 3
    cloud.aws("autoscaling").delete_auto_scaling_group(AutoScalingGroupName="web", ForceDelete=True)
    ok(web.present())
    assert cloud.true_ids("instance") == cloud.serving("web") != old


@pytest.mark.slow
def test_what_a_group_uses_is_not_deleted_from_under_it(cloud, minion, apply):
    minion.highstate("scaling").ok()
    before = cloud.leftovers()
    for kind, name in (("launch_template", "template"), ("subnet", "a"), ("security_group", "web")):
        result = apply(f"aws_{kind}.absent", f"shop-{name}")
        assert result["result"] is False
        assert "Auto Scaling group shop-servers" in result["comment"]
        assert ("load balancer shop-balancer" in result["comment"]) == (kind != "launch_template")
        assert member_ids(cloud, "shop-servers")[0] not in result["comment"]
    assert cloud.leftovers() == before


def test_a_failing_read_of_health_is_not_taken_for_serving(cloud, web):
    web.up(1)
    cloud.refuse("DescribeInstanceHealth", "AccessDenied", times=ALWAYS)
    refused(cloud, web.present, "elasticloadbalancing:DescribeInstanceHealth")
