"""``aws_alarm``."""

from tests.support.leftovers import check_pruned

BUSY = {
    "namespace": "AWS/EC2",
    "metric": "CPUUtilization",
    "statistic": "average",
    "comparison": "GreaterThanThreshold",
    "threshold": 0,
    "period": 60,
    "dimensions": {"AutoScalingGroupName": "web"},
    "alarm_actions": [
        "arn:aws:sns:us-east-1:123456789012:b",
        "arn:aws:sns:us-east-1:123456789012:a",
    ],
}


def test_an_update_keeps_what_it_does_not_name(cloud, converge):
    vars(cloud.faults).update(lag=3, lost_replies=0.5)
    converge("aws_alarm.present", "busy", **BUSY)
    converge("aws_alarm.present", "busy", threshold=90, statistic="p99")
    (held,) = cloud.aws("cloudwatch").describe_alarms()["MetricAlarms"]
    assert (held["Threshold"], held["ExtendedStatistic"], held.get("Statistic")) == (
        90,
        "p99",
        None,
    )
    assert set(held["AlarmActions"]) == set(BUSY["alarm_actions"])
    assert held["Dimensions"] == [{"Name": "AutoScalingGroupName", "Value": "web"}]
    converge("aws_alarm.absent", "busy")
    assert cloud.leftovers() == []
    converge("aws_alarm.present", "busy", **BUSY)


def test_bad_input(refused):
    assert "`threshold`" in refused("aws_alarm.present", "busy", **BUSY | {"threshold": None})
    assert "`statistic`" in refused("aws_alarm.present", "busy", **BUSY | {"statistic": "mean"})


LOAD = {"namespace": "Shop", "metric": "Load", "statistic": "Sum", "comparison": ">"}
LOAD |= {"threshold": 1, "period": 60}


def test_a_prune_removes_the_actions_that_left_the_file(cloud, infra):
    action = ["arn:aws:automate:us-east-1:ec2:reboot"]
    dropped = dict.fromkeys(("alarm_actions", "ok_actions", "insufficient_data_actions"), action)

    def held():
        (alarm,) = cloud.aws("cloudwatch").describe_alarms()["MetricAlarms"]
        return [it for key in alarm if key.endswith("Actions") for it in alarm[key]]

    assert check_pruned(infra, "aws_alarm.present", "busy", LOAD, dropped, held) == []


def test_without_a_stack_absent_still_sees_the_marks(converge, refused, unchanged):
    converge("aws_alarm.present", "kept", **LOAD, protect=True)
    converge("aws_alarm.present", "blue", **LOAD, stack="blue")

    assert "is protected" in refused("aws_alarm.absent", "kept")
    assert "stack blue" in unchanged("aws_alarm.absent", "blue")["warnings"][0]


def test_a_destroy_without_a_stack_removes_only_our_alarm(cloud, infra):
    api = cloud.aws("cloudwatch")
    api.put_metric_alarm(
        AlarmName="found",
        Namespace="Shop",
        MetricName="Load",
        Statistic="Sum",
        ComparisonOperator="GreaterThanThreshold",
        Threshold=1,
        Period=60,
        EvaluationPeriods=1,
    )
    sls = {
        name: {"aws_alarm.present": [{k: v} for k, v in LOAD.items()]} for name in ("made", "found")
    }
    infra.ok("apply", sls)

    infra.ok("destroy", sls, confirm=True)

    assert [each["AlarmName"] for each in api.describe_alarms()["MetricAlarms"]] == ["found"]
