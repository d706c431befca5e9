"""What all data kinds promise: safe defaults, one create, drift undone, and no data lost."""

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.sandbox import Faults
from tests.aws.data_services import (
    MORE,
    SHOP,
    SMALLEST,
    database,
    encryption,
    key,
    one_of_each,
    queue,
    queue_url,
)

pytestmark = pytest.mark.sweep


@pytest.mark.slow
def test_new_ones_are_private_and_encrypted_and_keep_their_data(cloud, highstate, salt):
    highstate(one_of_each()).ok()

    s3, (topic,) = cloud.aws("s3"), cloud.true_ids("topic")
    blocks = s3.get_public_access_block(Bucket="shop")["PublicAccessBlockConfiguration"]
    assert list(blocks.values()) == [True] * 4
    assert encryption(cloud)["SSEAlgorithm"] == "AES256"
    assert queue(cloud)["SqsManagedSseEnabled"] == "true"
    attributes = cloud.aws("sns").get_topic_attributes(TopicArn=topic)["Attributes"]
    assert not attributes.get("KmsMasterKeyId")
    assert cloud.aws("ssm").get_parameter(Name="shop")["Parameter"]["Type"] == "SecureString"
    held = database(cloud)
    assert (held["StorageEncrypted"], held["PubliclyAccessible"]) == (True, False)
    assert ":secret:rds!" in held["MasterUserSecret"]["SecretArn"]

    s3.put_bucket_versioning(Bucket="shop", VersioningConfiguration={"Status": "Enabled"})
    s3.put_object(Bucket="shop", Key="a", Body=b"1")
    s3.delete_object(Bucket="shop", Key="a")
    cloud.aws("sqs").send_message(QueueUrl=queue_url(cloud), MessageBody="1")
    cloud.aws("logs").create_log_stream(logGroupName="shop", logStreamName="a")
    cloud.aws("dynamodb").put_item(TableName="shop", Item={"id": {"S": "1"}})
    guarded = {kind: it for kind, it in one_of_each("absent").items() if kind != "aws_sns_topic"}
    writes = cloud.writes()

    for test in (True, False):
        failures = highstate(guarded, test=test).failures
        assert failures.keys() == guarded.keys()
        assert all("set `delete_data: True`" in each for each in failures.values()), failures
    for kind in guarded:
        with pytest.raises(CommandExecutionError, match="give `delete_data=True`"):
            salt(f"{kind}.delete", "shop")
    assert cloud.writes() == writes

    highstate(one_of_each("absent", delete_data=True)).ok()
    assert [each.split()[0] for each in cloud.leftovers()] == ["db_snapshot"]
    highstate(one_of_each("absent")).unchanged()


def test_empty_ones_go_without_delete_data(cloud, highstate):
    kinds = ("aws_s3_bucket", "aws_sqs_queue", "aws_log_group", "aws_dynamodb_table")
    for goal, left in (("present", 4), ("absent", 0)):
        highstate({kind: one_of_each(goal)[kind] for kind in kinds}).ok()
        assert len(cloud.leftovers()) == left


@pytest.mark.parametrize("kind", SMALLEST)
def test_a_lost_reply_under_lag_makes_one_and_deletes_it(cloud, apply, kind):
    stored, action, own = SMALLEST[kind]
    cloud.reset(Faults(lag=4, flicker=0))
    lost = cloud.drop_reply(action)

    first = apply(f"{kind}.present", "shop", stack="blue", **own)

    assert lost.fired
    assert (first["result"], first["action"]) == (True, "create"), first["comment"]
    assert first["resource"]["marks"]["stack"] == "blue"
    assert len([each for each in cloud.leftovers() if each.startswith(stored)]) == 1

    lost = cloud.drop_reply("ScheduleKeyDeletion" if stored == "kms_key" else "Delete*")
    gone = apply(f"{kind}.absent", "shop", stack="blue", delete_data=True)

    assert lost.fired
    assert (gone["result"], gone["action"]) == (True, "delete"), gone["comment"]
    left = [each.split()[0] for each in cloud.leftovers()]
    assert left == (["db_snapshot"] if stored == "db_instance" else [])


@pytest.mark.slow
@pytest.mark.parametrize("kind", SMALLEST)
def test_a_run_killed_at_its_create_is_finished_by_the_next(cloud, minion, apply, kind):
    stored, action, own = SMALLEST[kind]
    cloud.reset(Faults(lag=4))

    def run():
        return apply(f"{kind}.present", "shop", stack="blue", **own)

    assert minion.killed(cloud, action, run)
    assert run()["result"] is True
    assert run()["changes"] == {}
    assert len([each for each in cloud.leftovers() if each.startswith(stored)]) == 1
    assert len(cloud.true_ids(stored, name="shop")) == 1


@pytest.mark.slow
@pytest.mark.orderly
def test_a_service_rests_on_few_calls_and_hand_edits_are_undone(cloud, highstate):
    highstate(SHOP + MORE).ok()
    start = len(cloud.calls)
    highstate(SHOP).unchanged()
    calls = [each.name for each in cloud.calls[start:] if each.service not in ("ec2", "sts")]
    assert len(calls) <= 20, calls

    aws, arn = cloud.aws, key(cloud, "shop-key")["Arn"]
    groups = database(cloud, "shop-db")["VpcSecurityGroups"]
    aws("kms").disable_key_rotation(KeyId=arn)
    suspended = {"Status": "Suspended"}
    aws("s3").put_bucket_versioning(Bucket="shop-assets", VersioningConfiguration=suspended)
    aws("s3").delete_bucket_encryption(Bucket="shop-assets")
    edits = {"VisibilityTimeout": "1", "RedrivePolicy": ""}
    aws("sqs").set_queue_attributes(QueueUrl=queue_url(cloud, "shop-jobs"), Attributes=edits)
    aws("sns").delete_topic(TopicArn=cloud.true_ids("topic")[0])
    aws("logs").delete_retention_policy(logGroupName="shop-logs")
    aws("rds").modify_db_instance(DBInstanceIdentifier="shop-db", DBInstanceClass="db.m5.large")
    aws("dynamodb").update_continuous_backups(
        TableName="shop-orders",
        PointInTimeRecoverySpecification={"PointInTimeRecoveryEnabled": False},
    )
    aws("secretsmanager").put_secret_value(SecretId="shop-token", SecretString="other")
    aws("ssm").put_parameter(Name="/shop/pin", Value="0", Type="SecureString", Overwrite=True)
    writes = cloud.writes()

    planned = highstate(SHOP + MORE, test=True).ok().changes
    assert cloud.writes() == writes
    assert {name: sorted(each) for name, each in planned.items()} == {
        "shop-key": ["rotation"],
        "shop-assets": ["kms_key", "versioning"],
        "shop-jobs": ["dead_letter_queue", "max_receive_count", "visibility_timeout"],
        "shop-alerts": ["name"],
        "shop-logs": ["retention_days"],
        "shop-db": ["instance_class"],
        "shop-orders": ["point_in_time_recovery"],
        "shop-token": ["value"],
        "/shop/pin": ["value"],
    }
    assert highstate(SHOP + MORE).ok().changes == planned

    assert aws("kms").get_key_rotation_status(KeyId=arn)["KeyRotationEnabled"]
    assert aws("s3").get_bucket_versioning(Bucket="shop-assets")["Status"] == "Enabled"
    assert encryption(cloud, "shop-assets")["KMSMasterKeyID"] == arn
    jobs, held = queue(cloud, "shop-jobs"), database(cloud, "shop-db")
    assert jobs["VisibilityTimeout"] == "120"
    assert queue(cloud, "shop-failed-jobs")["QueueArn"] in jobs["RedrivePolicy"]
    assert len(cloud.true_ids("topic")) == 1
    assert aws("logs").describe_log_groups()["logGroups"][0]["retentionInDays"] == 30
    assert (held["DBInstanceClass"], held["KmsKeyId"]) == ("db.t4g.micro", arn)
    assert held["VpcSecurityGroups"] == groups
    assert "'PointInTimeRecoveryStatus': 'ENABLED'" in str(
        aws("dynamodb").describe_continuous_backups(TableName="shop-orders")
    )
    secret = aws("secretsmanager").get_secret_value(SecretId="shop-token")
    pin = aws("ssm").get_parameter(Name="/shop/pin", WithDecryption=True)["Parameter"]
    assert (secret["SecretString"], pin["Value"]) == ("first-token", "first-pin")


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        ("aws_log_group", {"retention_days": 2}, "AWS offers only 0, 1, 3"),
        ("aws_s3_bucket", {"name": "Shop_Assets"}, "lower-case letters"),
        ("aws_s3_bucket", {"lifecycle": [{"Staus": "Enabled"}]}, "Staus"),
        ("aws_s3_bucket", {"acl": "public-read"}, "object_ownership: ObjectWriter"),
        ("aws_sqs_queue", {"max_receive_count": 3}, "needs a `dead_letter_queue`"),
        ("aws_sqs_queue", {"dead_letter_queue": "typo"}, "No queue has the name or id 'typo'"),
        ("aws_sns_topic", {"subscriptions": [{"endpoint": "a@example.com"}]}, "needs a `protocol`"),
        ("aws_rds_instance", {"engine_version": 16.10}, "quotes"),
        ("aws_rds_instance", {"password": 12345678}, "`password`: YAML did not read this as text"),
        ("aws_rds_instance", {"password": ""}, "`password`: is empty"),
        ("aws_rds_instance", {"subnets": []}, "`subnets` is empty"),
        ("aws_rds_instance", {"kms_key": "typo"}, "No KMS key has the name or id 'typo'"),
        ("aws_dynamodb_table", {"read_capacity": 5}, "give `write_capacity`"),
        ("aws_dynamodb_table", {"local_indexes": [{"name": "a"}]}, "needs a `range_key`"),
        ("aws_secret", {"value": "text"}, "give `value` or `generate`"),
        ("aws_parameter", {"value": True}, "put it in quotes"),
        ("aws_kms_key", {"name": "aws/mine"}, "no `aws/` first"),
    ],
)
def test_bad_input_is_named_before_any_write(cloud, apply, kind, arguments, message):
    result = apply(f"{kind}.present", **{"name": "shop", **SMALLEST[kind][2], **arguments})

    assert result["result"] is False
    assert message in result["comment"]
    assert cloud.writes() == []
