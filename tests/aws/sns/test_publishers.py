"""An alarm or a bucket fails when it names a topic at which nothing of its would arrive."""

import pytest

from tests.support.minion import state

ARN = "arn:aws:sns:us-east-1:123456789012:alerts"
METRIC = {"namespace": "Shop", "metric": "Errors", "statistic": "Sum", "period": 60}


def alarm(topic):
    return state("aws_alarm.present", **METRIC, comparison=">", threshold=0, ok_actions=[topic])


def bucket(topic):
    events = {"TopicArn": topic, "Events": "s3:ObjectCreated:*"}
    return state("aws_s3_bucket.present", notifications={"TopicConfigurations": [events]})


def key_policy(service):
    statement = {"Effect": "Allow", "Action": "kms:*", "Resource": "*"}
    principals = ({"AWS": "123456789012"}, {"Service": f"{service}.amazonaws.com"})
    return {"Statement": [statement | {"Principal": each} for each in principals]}


@pytest.fixture(params=["cloudwatch", "s3"])
def service(request):
    return request.param


@pytest.fixture
def publish(service, highstate):
    """Apply a key, the topic and the publisher. Return the publisher's failure, if any."""

    def run(topic, key=None):
        sls = {
            "shop": state("aws_kms_key.present", **key or {}),
            "alerts": state("aws_sns_topic.present", **topic),
            "publisher": {"cloudwatch": alarm, "s3": bucket}[service](ARN),
        }
        dry, real = (highstate(sls, test=test).failures for test in (True, False))
        assert dry.keys() == real.keys() <= {"publisher"}
        return real.get("publisher")

    return run


def test_a_topic_under_aws_key_fails_its_publisher_until_it_is_mended(publish, service):
    assert publish({}) is None

    failure = publish({"encrypted": True})

    assert f"Nothing would arrive at the topic alerts: {service}.amazonaws.com" in failure
    assert "`encrypted: False`" in failure
    assert publish({"encrypted": False}) is None


def test_a_topic_under_your_key_needs_the_service_in_that_keys_policy(publish, service):
    assert publish({}) is None
    for policy in (None, key_policy("events")):
        assert "kms:GenerateDataKey*" in publish({"kms_key": "shop"}, {"policy": policy})

    assert publish({"kms_key": "shop"}, {"policy": key_policy(service)}) is None


@pytest.mark.parametrize("topic", [{"encrypted": True}, {"kms_key": "shop"}])
def test_a_plan_foresees_the_failure_of_a_new_topic(highstate, publish, topic):
    highstate({"shop": state("aws_kms_key.present")}).ok()
    assert "Nothing would arrive" in publish(topic)


def test_a_new_topic_may_have_a_new_key_that_lets_the_service_in(publish, service):
    assert publish({"kms_key": "shop"}, {"policy": key_policy(service)}) is None


def test_a_plan_follows_a_reference_to_a_new_topic(salt, highstate, service):
    arn = salt("aws_sns_topic.ref", "alerts", "arn")
    sls = {
        "alerts": state("aws_sns_topic.present", encrypted=True),
        "publisher": {"cloudwatch": alarm, "s3": bucket}[service](arn),
    }
    assert "Nothing would arrive" in highstate(sls, test=True).failures["publisher"]


def test_credentials_that_may_not_read_the_topic_still_manage_an_alarm(cloud, highstate):
    denied = cloud.refuse("GetTopicAttributes", "AuthorizationError", status=403, times=100)

    highstate({"errors": alarm(ARN)}).ok()

    assert denied.fired
    assert cloud.aws("cloudwatch").describe_alarms()["MetricAlarms"][0]["OKActions"] == [ARN]
