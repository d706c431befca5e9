"""``boto_asg``."""

import pytest

from salt_ext.legacy.catalog import describe
from salt_ext.legacy.naming import launch_config_names
from salt_ext.sandbox import Faults
from tests.legacy.support import ELB, HTTP, HTTPS, balancer_of
from tests.support.minion import state
from tests.support.stack import census

UP = {
    "name": "up",
    "as_name": "web",
    "adjustment_type": "ChangeInCapacity",
    "scaling_adjustment": 1,
    "cooldown": 60,
}
TOPIC = "arn:aws:sns:us-east-1:123456789012:ops"


def alarm(*actions, **more):
    attributes = {
        "metric": "CPUUtilization",
        "namespace": "AWS/EC2",
        "statistic": "Average",
        "comparison": ">=",
        "threshold": "65.0",
        "period": 60,
        "evaluation_periods": 3,
        "description": "is busy",
        "alarm_actions": list(actions),
    }
    return {"name": "CPU", "attributes": attributes | more}


@pytest.fixture
def asg(cloud, subnet, group):
    config = [
        {"image_id": cloud.image},
        {"instance_type": "t3.micro"},
        {"security_groups": ["web"]},
    ]
    return {
        "launch_config_name": "web",
        "launch_config": config,
        "availability_zones": ["us-east-1a"],
        "subnet_names": ["web-a"],
        "min_size": 1,
        "max_size": 2,
    }


def group_of(cloud):
    return cloud.aws("autoscaling").describe_auto_scaling_groups()["AutoScalingGroups"][0]


def alarms_of(cloud):
    return {it["AlarmName"]: it for it in cloud.aws("cloudwatch").describe_alarms()["MetricAlarms"]}


@pytest.mark.parametrize("form", range(3))
def test_an_old_group_is_adopted_under_any_of_those_names(cloud, subnet, asg, unchanged, form):
    name, api = launch_config_names("web", asg["launch_config"])[form], cloud.aws("autoscaling")
    api.create_launch_configuration(
        LaunchConfigurationName=name, ImageId=cloud.image, InstanceType="t3.micro"
    )
    api.create_auto_scaling_group(
        AutoScalingGroupName="web",
        LaunchConfigurationName=name,
        MinSize=1,
        MaxSize=2,
        VPCZoneIdentifier=subnet,
    )
    create_only = {
        "load_balancers": ["gone"],
        "notification_arn": TOPIC,
        "notification_types": "launch",
    }
    unchanged("boto_asg.present", "web", **asg, **create_only)


@pytest.mark.parametrize("killed", [False, True])
def test_a_new_configuration_replaces_the_old_one_and_no_instance(
    cloud, minion, apply, asg, killed
):
    assert apply("boto_asg.present", "web", **asg)["result"]
    before, instances = cloud.true_ids("launch_config"), cloud.true_ids("instance")
    asg["launch_config"][1] = {"instance_type": "t3.small"}
    sls = {"web": state("boto_asg.present", **asg)}
    assert "old_launch_config.name" in minion.highstate(sls, test=True).ok().changes["web"]
    assert not killed or minion.killed(
        cloud, "UpdateAutoScalingGroup", lambda: minion.highstate(sls)
    )
    minion.highstate(sls).ok()
    assert cloud.true_ids("launch_config") == [group_of(cloud)["LaunchConfigurationName"]] != before
    assert cloud.true_ids("instance") == instances
    minion.highstate(sls).unchanged()


def test_pillar_defaults_merge_and_what_is_omitted_goes(
    cloud, minion, apply, asg, converge, unchanged
):
    minion.pillar = {
        "boto_asg_scaling_policies": [UP],
        "boto_asg_termination_policies": ["OldestInstance"],
        "boto_asg_scheduled_actions": {"night": {"min_size": 0, "recurrence": "0 20 * * *"}},
        "boto_asg_alarms": {"cpu": alarm("scaling_policy:self:up")},
        "boto_asg_notification_arn": [TOPIC],
        "boto_asg_notification_types": ["autoscaling:EC2_INSTANCE_LAUNCH"],
    }
    own = {
        "scheduled_actions": {"night": {"min_size": 1}},
        "alarms": {"cpu": {"attributes": {"threshold": 90}}},
        "tags": [
            {"key": "a", "value": 1},
            {"key": "b", "value": "x", "propagate_at_launch": "true"},
        ],
    }
    assert apply("boto_asg.present", "web", test=True, **asg, **own)["result"] is None
    assert apply("boto_asg.present", "web", **asg, **own)["result"] is True
    unchanged("boto_asg.present", "web", **asg, **own)
    api, watch = cloud.aws("autoscaling"), alarms_of(cloud)["web CPU"]
    (action,) = api.describe_scheduled_actions()["ScheduledUpdateGroupActions"]
    assert (action["MinSize"], action["Recurrence"]) == (1, "0 20 * * *")
    assert watch["AlarmActions"] == [api.describe_policies()["ScalingPolicies"][0]["PolicyARN"]]
    assert (watch["Threshold"], watch["AlarmDescription"]) == (90, "web is busy")
    assert watch["Dimensions"] == [{"Name": "AutoScalingGroupName", "Value": "web"}]
    handed_on = {tag["Key"]: tag["PropagateAtLaunch"] for tag in group_of(cloud)["Tags"]}
    assert (handed_on["a"], handed_on["b"]) == (False, True)
    assert (
        api.describe_notification_configurations()["NotificationConfigurations"][0]["TopicARN"]
        == TOPIC
    )
    minion.pillar = {}
    converge("boto_asg.present", "web", **asg)
    assert api.describe_policies()["ScalingPolicies"] == []
    assert group_of(cloud)["TerminationPolicies"] == ["Default"]


def test_an_alarm_that_only_scales_is_skipped_for_a_fixed_size(cloud, asg, converge, refused):
    alarms = {"a": alarm("scaling_policy:self:up"), "b": alarm(TOPIC) | {"name": "page"}}
    converge(
        "boto_asg.present", "web", scaling_policies=[UP], alarms=alarms, **asg | {"max_size": 1}
    )
    assert list(alarms_of(cloud)) == ["web page"]
    assert "`force: True`" in refused("boto_asg.absent", "web", remove_lc=True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"alarms": {"a": alarm("scaling_policy:self:typo")}}, "`scaling_policies` lacks"),
        ({"alarms": {"a": alarm(TOPIC, period="soon")}}, "`alarms.a.attributes.period`"),
        ({"launch_config": [{"image_id": "a"}, {"colour": "red"}]}, "`colour`"),
        ({"load_balancers": ["typo"]}, "'typo'"),
        ({"availability_zones": ["us-east-1b"]}, "`availability_zones`"),
        ({"min_size": 3}, "`min_size`"),
    ],
)
def test_a_bad_group_makes_no_launch_configuration(asg, refused, arguments, words):
    assert words in refused("boto_asg.present", "web", **asg | arguments)


@pytest.mark.parametrize(
    "faults", [Faults(), Faults(lag=3, throttle=0.1, lost_replies=0.4, seed=1)]
)
def test_a_balanced_group_comes_up_and_its_catalogued_removal_leaves_nothing(
    cloud, highstate, asg, records, faults
):
    before = census(cloud)
    vars(cloud.faults).update(vars(faults))
    cnames = [{"name": "www.example.test.", "zone": "example.test."}]
    declared = {
        "boto_elb": {
            "listeners": [HTTP, HTTPS],
            "cnames": cnames,
            "alarms": {"a": alarm(TOPIC)},
            **ELB,
        },
        "boto_asg": {"load_balancers": ["boto-elb"], "alarms": {"a": alarm(TOPIC)}, **asg},
    }
    sls = {m.replace("_", "-"): state(f"{m}.present", **given) for m, given in declared.items()}
    planned = highstate(sls, test=True)
    assert [each["result"] for each in planned.values()] == [None, None]
    assert "cnames[www.example.test].values" in planned.changes["boto-elb"]
    assert census(cloud) == before
    highstate(sls).ok()
    assert records() == {
        ("www.example.test.", "CNAME"): (60, [balancer_of(cloud)["DNSName"].lower()])
    }
    assert alarms_of(cloud)["boto-elb CPU"]["Dimensions"] == [
        {"Name": "LoadBalancerName", "Value": "boto-elb"}
    ]
    assert group_of(cloud)["LoadBalancerNames"] == ["boto-elb"]
    highstate(sls).unchanged()
    removals = [
        describe(m, "present", m.replace("_", "-"), given).absent for m, given in declared.items()
    ]
    highstate({function: state(function, **given) for function, given in reversed(removals)}).ok()
    cloud.world.clock.sleep(60)
    assert census(cloud) == before
