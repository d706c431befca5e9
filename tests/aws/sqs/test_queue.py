"""SQS queues."""

from salt_ext.sandbox import Faults
from tests.aws.data_services import key, ok, queue, refusal, sent

QUEUE = "aws_sqs_queue.present"


def test_a_queue_is_made_again_once_its_name_is_free(cloud, apply):
    cloud.reset(Faults(lag=1))
    ok(apply(QUEUE, "shop.fifo"))
    ok(apply("aws_sqs_queue.absent", "shop.fifo"))

    ok(apply(QUEUE, "shop.fifo", content_based_deduplication=True))

    assert cloud.count_calls("CreateQueue") > 3
    held = queue(cloud, "shop.fifo")
    assert (held["FifoQueue"], held["ContentBasedDeduplication"]) == ("true", "true")


def test_a_dead_letter_queue_stays_while_it_is_used(cloud, apply):
    for name in ("failed", "other"):
        ok(apply(QUEUE, name))
    ok(apply(QUEUE, "shop", dead_letter_queue="failed"))

    assert "used by queue shop" in refusal(apply("aws_sqs_queue.absent", "failed"))
    assert cloud.count_calls("ListQueues") == 0

    ok(apply(QUEUE, "shop", dead_letter_queue=False))
    ok(apply("aws_sqs_queue.absent", "failed"))
    assert sorted(cloud.true_ids("queue")) == ["other", "shop"]


def test_a_queue_that_gives_up_its_key_stays_encrypted(cloud, apply):
    ok(apply("aws_kms_key.present", "shop"))
    ok(apply(QUEUE, "shop", kms_key="alias/shop"))
    assert queue(cloud)["KmsMasterKeyId"] == key(cloud)["Arn"]

    ok(apply(QUEUE, "shop", kms_key=False))

    assert (queue(cloud).get("KmsMasterKeyId") or None) is None
    assert queue(cloud)["SqsManagedSseEnabled"] == "true"


def test_a_key_reuse_period_needs_a_key(cloud, converge, refused):
    assert "needs a `kms_key`" in refused(QUEUE, "shop", key_reuse_period=600)
    converge(QUEUE, "shop")
    assert "needs a `kms_key`" in refused(QUEUE, "shop", key_reuse_period=600)

    converge(QUEUE, "shop", kms_key="alias/aws/sqs")
    converge(QUEUE, "shop", key_reuse_period=600)

    assert queue(cloud)["KmsDataKeyReusePeriodSeconds"] == "600"
    assert "needs a `kms_key`" in refused(QUEUE, "shop", key_reuse_period=600, kms_key=False)


def test_a_standard_queue_is_sent_no_fifo_attribute(cloud, converge, refused):
    converge(QUEUE, "shop", content_based_deduplication=False)
    converge(QUEUE, "shop", content_based_deduplication=False, delay=5)

    requests = sent(cloud, "CreateQueue") + sent(cloud, "SetQueueAttributes")
    assert [sorted(each["Attributes"]) for each in requests] == [
        ["SqsManagedSseEnabled"],
        ["DelaySeconds"],
    ]
    for name, value in {
        "content_based_deduplication": True,
        "deduplication_scope": "queue",
        "throughput_limit": "perQueue",
    }.items():
        assert f"`{name}` is for a FIFO queue" in refused(QUEUE, "shop", **{name: value})
