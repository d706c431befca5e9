"""``boto_sqs``."""

from tests.legacy.services import has


def test_a_fifo_queue_with_its_attributes_as_text(cloud, converge):
    attributes = {
        "FifoQueue": "true",
        "DeduplicationScope": "messageGroup",
        "FifoThroughputLimit": "perMessageGroupId",
        "KmsMasterKeyId": "alias/aws/sqs",
        "KmsDataKeyReusePeriodSeconds": "600",
    }
    url = converge("boto_sqs.present", "a.fifo", attributes=attributes)["resource"]["url"]
    held = cloud.aws("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=["All"])
    has(held["Attributes"], **attributes)
