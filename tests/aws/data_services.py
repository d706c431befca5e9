"""States of the data kinds, and plain boto3 reads of what they made."""

from tests.support.minion import state

DATABASE = {
    "engine": "postgres",
    "instance_class": "db.t4g.micro",
    "storage": 20,
    "username": "shop",
}
SMALLEST = {
    "aws_kms_key": ("kms_key", "CreateKey", {}),
    "aws_s3_bucket": ("bucket", "CreateBucket", {}),
    "aws_sqs_queue": ("queue", "CreateQueue", {}),
    "aws_sns_topic": ("topic", "CreateTopic", {}),
    "aws_log_group": ("log_group", "CreateLogGroup", {}),
    "aws_rds_instance": ("db_instance", "CreateDBInstance", DATABASE),
    "aws_dynamodb_table": ("table", "CreateTable", {"hash_key": "id"}),
    "aws_secret": ("secret", "CreateSecret", {"generate": True}),
    "aws_parameter": ("parameter", "PutParameter", {"value": "dark"}),
}
"""By kind: the sandbox's name for it, its create call, and the least that its state needs."""

SHOP = """
shop-vpc: {aws_vpc.present: [cidr_block: 10.40.0.0/16]}
shop-a: {aws_subnet.present: [vpc: shop-vpc, cidr_block: 10.40.1.0/24, zone: us-east-1a]}
shop-b: {aws_subnet.present: [vpc: shop-vpc, cidr_block: 10.40.2.0/24, zone: us-east-1b]}
shop-data: {aws_security_group.present: [vpc: shop-vpc]}
shop-key: {aws_kms_key.present: [rotation: True]}
shop-assets: {aws_s3_bucket.present: [versioning: True, kms_key: shop-key]}
shop-failed-jobs: {aws_sqs_queue.present: []}
shop-jobs:
  aws_sqs_queue.present:
    - visibility_timeout: 120
    - dead_letter_queue: shop-failed-jobs
    - max_receive_count: 5
shop-alerts: {aws_sns_topic.present: []}
shop-logs: {aws_log_group.present: [retention_days: 30]}
shop-db:
  aws_rds_instance.present:
    - engine: postgres
    - instance_class: db.t4g.micro
    - storage: 20
    - username: shop
    - kms_key: shop-key
    - subnets: [shop-a, shop-b]
    - security_groups: [shop-data]
"""
MORE = """
shop-orders: {aws_dynamodb_table.present: [hash_key: id, point_in_time_recovery: True]}
shop-token: {aws_secret.present: [value: first-token]}
/shop/theme: {aws_parameter.present: [value: dark, type: String]}
/shop/pin: {aws_parameter.present: [value: first-pin]}
"""


def one_of_each(goal="present", **more):
    """All are named ``shop``. The key is first."""
    return {
        kind: state(f"{kind}.{goal}", name="shop", **own, **more)
        for kind, (*_, own) in SMALLEST.items()
    }


def ok(result):
    assert result["result"] is True, result["comment"]
    return result


def refusal(result):
    assert (result["result"], result["changes"]) == (False, {}), result
    return result["comment"]


def database(cloud, name="shop"):
    return cloud.aws("rds").describe_db_instances(DBInstanceIdentifier=name)["DBInstances"][0]


def queue_url(cloud, name="shop"):
    return cloud.aws("sqs").get_queue_url(QueueName=name)["QueueUrl"]


def queue(cloud, name="shop"):
    url = queue_url(cloud, name)
    return cloud.aws("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]


def key(cloud, name="shop"):
    return cloud.aws("kms").describe_key(KeyId=f"alias/{name}")["KeyMetadata"]


def encryption(cloud, name="shop"):
    held = cloud.aws("s3").get_bucket_encryption(Bucket=name)["ServerSideEncryptionConfiguration"]
    return held["Rules"][0]["ApplyServerSideEncryptionByDefault"]


def sent(cloud, action):
    return [call.params for call in cloud.calls if call.name == action]
