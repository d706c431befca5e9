"""SNS topics and their subscriptions."""

import json

from tests.aws.data_services import key, ok, queue, sent

QUEUE, TOPIC = "aws_sqs_queue.present", "aws_sns_topic.present"


def test_subscriptions_are_swapped_with_no_gap_and_show_no_password(cloud, apply):
    ok(apply(QUEUE, "shop"))
    hook = {"protocol": "https", "endpoint": "https://shop:hunter2-hunter2@example.com/hook"}
    assert "hunter2" not in str(ok(apply(TOPIC, "shop", subscriptions=[hook])))

    ok(apply(TOPIC, "shop", subscriptions=[{"queue": "shop"}]))

    assert cloud.writes()[-2:] == ["Subscribe", "Unsubscribe"]
    held = cloud.aws("sns").list_subscriptions()["Subscriptions"]
    assert [each["Endpoint"] for each in held] == [queue(cloud)["QueueArn"]]


def test_a_subscription_that_awaits_its_confirmation_is_not_sent_again(cloud, apply, stub):
    ok(apply(TOPIC, "shop"))
    pending = {"SubscriptionArn": "PendingConfirmation", "Protocol": "email", "Endpoint": "a@b.c"}
    stub("ListSubscriptionsByTopic", lambda *_: {"Subscriptions": [pending]})

    for wanted in ([{"protocol": "email", "endpoint": "a@b.c", "filter": {"a": [1]}}], []):
        assert ok(apply(TOPIC, "shop", subscriptions=wanted))["changes"] == {}


def topic(cloud):
    (arn,) = cloud.true_ids("topic")
    return cloud.aws("sns").get_topic_attributes(TopicArn=arn)["Attributes"]


def subscription(cloud):
    sns = cloud.aws("sns")
    (only,) = sns.list_subscriptions()["Subscriptions"]
    return sns.get_subscription_attributes(SubscriptionArn=only["SubscriptionArn"])["Attributes"]


def test_a_topic_is_encrypted_only_on_request_and_then_stays_so(cloud, converge):
    converge("aws_kms_key.present", "shop")
    converge(TOPIC, "shop")
    assert not topic(cloud).get("KmsMasterKeyId")

    for settings, held in (
        ({"encrypted": True}, "alias/aws/sns"),
        ({"kms_key": "shop"}, key(cloud)["Arn"]),
        ({"kms_key": False}, "alias/aws/sns"),
        ({"encrypted": False}, ""),
    ):
        converge(TOPIC, "shop", **settings)
        assert topic(cloud).get("KmsMasterKeyId", "") == held


def test_an_empty_policy_brings_back_the_default(cloud, converge, unchanged):
    converge(TOPIC, "shop", policy={})
    assert "SetTopicAttributes" not in cloud.writes()
    default = json.loads(topic(cloud)["Policy"])
    other = {"Effect": "Allow", "Principal": {"AWS": "210987654321"}, "Action": "sns:Publish"}
    converge(TOPIC, "shop", policy={"Statement": [other]})

    converge(TOPIC, "shop", policy={})

    assert json.loads(topic(cloud)["Policy"]) == default


def test_a_filter_on_the_body_gets_its_scope_first_and_loses_it_last(cloud, converge):
    converge(QUEUE, "shop")
    flat = {"queue": "shop", "filter": {"level": ["error"]}, "filter_scope": "messageattributes"}
    nested = {"queue": "shop", "filter": {"a": {"b": [1]}}, "filter_scope": "MessageBody"}
    converge(TOPIC, "shop", subscriptions=[flat])

    converge(TOPIC, "shop", subscriptions=[nested])
    assert subscription(cloud)["FilterPolicyScope"] == "MessageBody"
    converge(TOPIC, "shop", subscriptions=[flat])

    names = [each["AttributeName"] for each in sent(cloud, "SetSubscriptionAttributes")]
    assert names == ["FilterPolicyScope", "FilterPolicy", "FilterPolicy", "FilterPolicyScope"]


def test_a_firehose_subscription_has_a_role_and_a_dead_letter_queue(cloud, converge, refused):
    converge(QUEUE, "shop")
    role = converge("aws_iam_role.present", "writer")["resource"]["arn"]
    stream = {
        "protocol": "firehose",
        "endpoint": "arn:aws:firehose:us-east-1:123456789012:deliverystream/events",
    }
    assert "give its `role`" in refused(TOPIC, "shop", subscriptions=[stream])

    converge(
        TOPIC, "shop", subscriptions=[stream | {"role": "writer", "dead_letter_queue": "shop"}]
    )
    held = subscription(cloud)
    assert held["SubscriptionRoleArn"] == role
    assert json.loads(held["RedrivePolicy"]) == {"deadLetterTargetArn": queue(cloud)["QueueArn"]}

    converge(TOPIC, "shop", subscriptions=[stream | {"dead_letter_queue": False}])
    assert not subscription(cloud).get("RedrivePolicy")
