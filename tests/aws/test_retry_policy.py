"""One retry policy for every AWS call."""

from itertools import pairwise

import pytest
from botocore.exceptions import ClientError
from botocore.retries.standard import ThrottledRetryableChecker
from salt.exceptions import CommandExecutionError

from salt_ext.aws import failures
from salt_ext.sandbox.cloud import ALWAYS
from tests.aws.autoscaling.helpers import ok

PASSING = {
    "RequestLimitExceeded": 503,
    "Throttling": 400,
    "Unavailable": 503,
    "ServiceUnavailable": 503,
    "InternalFailure": 500,
    "InternalError": 500,
    "ScalingActivityInProgress": 400,
    "ResourceContention": 500,
}
READS = {
    "aws_launch_template": "DescribeLaunchTemplates",
    "aws_asg": "DescribeAutoScalingGroups",
    "aws_elb": "DescribeLoadBalancers",
    "aws_target_group": "DescribeTargetGroups",
    "aws_iam_role": "ListRoles",
}


def pauses(cloud):
    return [later.at - earlier.at for earlier, later in pairwise(cloud.calls)]


@pytest.mark.parametrize("code", PASSING)
def test_a_passing_error_is_retried_in_every_service(cloud, salt, code):
    for kind, call in READS.items():
        cloud.refuse(call, code, status=PASSING[code], times=3)
        assert salt(f"{kind}.list") == []
        assert cloud.count_calls(call) == 4


def test_botocores_throttle_codes_pass_and_a_server_error_may_have_taken_effect():
    def translated(code, status):
        reply = {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}
        return failures.translate(ClientError(reply, "CreateVpc"), "ec2", "CreateVpc", "here")

    for code in ThrottledRetryableChecker._THROTTLED_ERROR_CODES:
        error = translated(code, 400)
        assert (error.passing, error.uncertain) == (True, False), code
    for status in (500, 502, 503, 504):
        assert translated("NeverSeen", status).uncertain, status


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("AccessDenied", 403),
        ("ValidationError", 400),
        ("LimitExceeded", 400),
        ("Odd.NotFound", 400),
        ("InsufficientInstanceCapacity", 500),
    ],
)
def test_no_other_error_is_retried(cloud, salt, code, status):
    cloud.refuse("DescribeAutoScalingGroups", code, "Its own words.", status, times=ALWAYS)
    with pytest.raises(CommandExecutionError, match=f"Its own words \\({code}\\)"):
        salt("aws_asg.list")
    assert len(cloud.calls) == 1


@pytest.mark.orderly
def test_the_profile_sets_tries_first_delay_and_growth_and_pauses_have_jitter(cloud, salt):
    cloud.refuse("DescribeAutoScalingGroups", "Throttling", times=ALWAYS)
    profile, rounds = {"retry_tries": 4, "retry_delay": 1, "retry_growth": 3}, []
    for _ in range(6):
        cloud.calls.clear()
        with pytest.raises(CommandExecutionError, match="Throttling"):
            salt("aws_asg.list", profile=profile)
        rounds.append(pauses(cloud))
    for waited in rounds:
        assert [
            0.5 <= pause / most <= 1.2 for pause, most in zip(waited, (1, 3, 9), strict=True)
        ] == [True] * 3
    assert max(it[2] for it in rounds) - min(it[2] for it in rounds) > 0.1


def test_the_last_real_error_is_what_the_user_sees(cloud, apply):
    cloud.refuse("DescribeAutoScalingGroups", "Throttling", "First.", times=2)
    cloud.refuse("DescribeAutoScalingGroups", "InternalFailure", "Last.", 500, times=ALWAYS)
    result = apply("aws_asg.absent", "web", profile={"retry_tries": 3})
    assert (result["result"], "Last (InternalFailure)" in result["comment"]) == (False, True)


def test_not_found_is_retried_for_what_was_just_seen_and_a_typo_fails_at_once(cloud, web, salt):
    web.up(0)
    late = [
        cloud.refuse(
            "UpdateAutoScalingGroup", "ValidationError", "AutoScalingGroup name not found", times=3
        ),
        cloud.refuse("ConfigureHealthCheck", "LoadBalancerNotFound", times=3),
    ]
    assert salt("aws_asg.update", "web", cooldown=7)["cooldown"] == 7
    assert salt("aws_elb.set_health_check", "web", {"interval": 9})["health_check"]["interval"] == 9
    assert [each.fired for each in late] == [3, 3]
    cloud.calls.clear()
    with pytest.raises(CommandExecutionError, match="'typo'"):
        salt("aws_asg.update", "typo", cooldown=7)
    assert cloud.count_calls("*AutoScaling*") == 1


def test_a_throttled_create_is_sent_again_and_makes_one(cloud, web):
    web.template()
    throttled = cloud.refuse("CreateAutoScalingGroup", "Throttling", times=3)
    ok(web.present(min_size=0, max_size=0))
    assert (throttled.fired, cloud.true_ids("asg")) == (3, ["web"])


def test_a_termination_that_may_have_worked_is_looked_at_before_it_is_sent_again(cloud, web, salt):
    (old,) = web.up(1)
    name = "TerminateInstanceInAutoScalingGroup"
    cloud.refuse(name, "InternalFailure", status=500)
    assert salt("aws_asg.replace", "web") == [old]
    first, second = (index for index, call in enumerate(cloud.calls) if call.name == name)
    assert {call.name for call in cloud.calls[first + 1 : second]} == {"DescribeAutoScalingGroups"}
