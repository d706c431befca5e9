"""``boto_cloudwatch_event``."""

from tests.legacy.services import RULE, has


def test_a_rule_has_exactly_its_targets(cloud, converge):
    rule = {"EventPattern": '{"source": ["aws.ec2"]}', "Description": "x"}
    targets = '[{"Id": "a", "Arn": "arn:aws:sns:us-east-1:123456789012:a"}]'
    converge("boto_cloudwatch_event.present", "r", **rule, Targets=targets, State="DISABLED")
    converge("boto_cloudwatch_event.present", "r", **rule)
    has(*cloud.true_properties(RULE).values(), Targets=[], State="ENABLED")
