"""``aws_alarm``."""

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
