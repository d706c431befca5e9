"""SNS topics and their subscriptions."""

from tests.aws.data_services import ok, queue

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
