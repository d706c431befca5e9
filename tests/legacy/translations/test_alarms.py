"""``boto_cloudwatch_alarm``."""

from tests.legacy import services
from tests.legacy.services import has


def test_an_alarm_names_a_groups_policy(cloud, apply, subnet):
    config = [{"image_id": cloud.image}, {"instance_type": "t3.micro"}]
    up = {"name": "up", "adjustment_type": "ChangeInCapacity", "scaling_adjustment": 1}
    group = {"launch_config_name": "web", "launch_config": config, "subnet_names": ["web-a"]}
    apply("boto_asg.present", "web", **group, min_size=0, max_size=1, scaling_policies=[up])
    attributes = services.ALARM | {"alarm_actions": ["scaling_policy:web:up"]}
    apply("boto_cloudwatch_alarm.present", "busy", attributes=attributes)
    (policy,) = cloud.aws("autoscaling").describe_policies()["ScalingPolicies"]
    alarms = cloud.aws("cloudwatch").describe_alarms()["MetricAlarms"]
    has(*alarms, AlarmActions=[policy["PolicyARN"]])
