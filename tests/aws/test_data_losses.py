"""A setting that makes data expire, or ends its backups, needs the consent that a delete needs."""

import pytest
from salt.exceptions import CommandExecutionError

from tests.aws.data_services import SMALLEST, ok, queue_url, refusal

EXPIRY = [{"Status": "Enabled", "Expiration": {"Days": 7}}]
INSIGHTS = {"performance_insights_days": 93}
# The kind, its function, the settings before and after, and what would be lost.
EXPIRING = [
    ("aws_log_group", "set_retention", {"retention_days": 3653}, {"retention_days": 3}, "3 days"),
    ("aws_log_group", "set_retention", {}, {"retention_days": 3653}, "older than 3653 days"),
    ("aws_sqs_queue", "configure", {}, {"retention": 60}, "older than 60 seconds"),
    ("aws_s3_bucket", "set_lifecycle", {}, {"lifecycle": EXPIRY}, "older than 7 days"),
    ("aws_s3_bucket", "set_versioning", {"versioning": True}, {"versioning": False}, "versions"),
    ("aws_dynamodb_table", "set_ttl", {}, {"ttl": "ends"}, "whose attribute ends"),
]
HISTORY = [
    (
        "aws_dynamodb_table",
        "set_recovery",
        {"point_in_time_recovery": True},
        {"point_in_time_recovery": False},
        "its continuous backups",
    ),
    *(
        ("aws_rds_instance", "modify", before, after, lost)
        for before, after, lost in (
            ({"backup_retention_days": 35}, {"backup_retention_days": 0}, "its automated backups"),
            ({"backup_retention_days": 35}, {"backup_retention_days": 7}, "older than 7 days"),
            (INSIGHTS, {"performance_insights": False}, "its Performance Insights records"),
            (INSIGHTS, {"performance_insights_days": 7}, "records that are older than 7 days"),
        )
    ),
]


def fill(cloud, kind):
    if kind == "aws_log_group":
        cloud.aws("logs").create_log_stream(logGroupName="shop", logStreamName="a")
    elif kind == "aws_sqs_queue":
        cloud.aws("sqs").send_message(QueueUrl=queue_url(cloud), MessageBody="1")
    elif kind == "aws_s3_bucket":
        cloud.aws("s3").put_object(Bucket="shop", Key="a", Body=b"1")
    elif kind == "aws_dynamodb_table":
        cloud.aws("dynamodb").put_item(TableName="shop", Item={"id": {"S": "1"}})


@pytest.mark.parametrize("case", EXPIRING + HISTORY, ids=lambda case: f"{case[0]}: {case[4]}")
def test_a_loss_needs_delete_data_and_no_protection(cloud, apply, salt, case):
    kind, function, before, after, lost = case
    present = f"{kind}.present"
    ok(apply(present, "shop", **SMALLEST[kind][2], **before, protect=True))
    if case in EXPIRING:
        fill(cloud, kind)
    writes = cloud.writes()

    assert "is protected" in refusal(apply(present, "shop", **after, delete_data=True))
    comment = refusal(apply(present, "shop", **after, protect=False))
    assert lost in comment and "set `delete_data: True`" in comment
    with pytest.raises(CommandExecutionError, match=lost):
        salt(f"{kind}.{function}", "shop", **after)
    assert cloud.writes() == writes

    done = ok(apply(present, "shop", **after, protect=False, delete_data=True))
    assert lost in done["loses"][0]["data"]
    if before:
        assert ok(apply(present, "shop", **before))["changes"]


@pytest.mark.parametrize("case", EXPIRING, ids=lambda case: f"{case[0]}: {case[4]}")
def test_what_holds_no_data_loses_none(apply, case):
    kind, _, before, after, _ = case
    ok(apply(f"{kind}.present", "shop", **SMALLEST[kind][2], **before))

    changed = ok(apply(f"{kind}.present", "shop", **after))

    assert changed["changes"].keys() == after.keys()
    assert "loses" not in changed


def test_protection_guards_a_retention_even_before_the_first_event(cloud, apply):
    cloud.refuse("PutRetentionPolicy", "AccessDeniedException")
    assert (
        apply("aws_log_group.present", "shop", retention_days=90, protect=True)["result"] is False
    )
    ok(apply("aws_log_group.present", "shop", retention_days=90, protect=True))

    comment = refusal(apply("aws_log_group.present", "shop", retention_days=1))

    assert "is protected" in comment and "older than 1 day." in comment
