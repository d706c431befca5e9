"""Log groups."""

from tests.aws.data_services import key, ok


def test_a_log_group_is_not_taken_for_one_with_a_longer_name(cloud, apply):
    cloud.aws("logs").create_log_group(logGroupName="/shop/web")

    ok(apply("aws_log_group.present", "/shop", retention_days="7"))
    assert sorted(cloud.true_ids("log_group")) == ["/shop", "/shop/web"]
    ok(apply("aws_log_group.absent", "/shop"))
    assert cloud.true_ids("log_group") == ["/shop/web"]


def test_a_log_groups_key_comes_and_goes(cloud, apply, stub):
    ok(apply("aws_kms_key.present", "shop"))
    ok(apply("aws_log_group.present", "shop"))
    added, removed = stub("AssociateKmsKey"), stub("DisassociateKmsKey")

    def with_key(_, ask):
        shown = {"kmsKeyId": added[0]["kmsKeyId"]} if added and not removed else {}
        return {"logGroups": [ask()["logGroups"][0] | shown]}

    stub("DescribeLogGroups", with_key)
    for value in ("shop", "shop", False, False):
        ok(apply("aws_log_group.present", "shop", kms_key=value))

    assert added == [{"logGroupName": "shop", "kmsKeyId": key(cloud)["Arn"]}]
    assert removed == [{"logGroupName": "shop"}]


def test_an_accounts_retention_policy_is_named_at_once(cloud, apply, refused, unchanged, stub):
    ok(apply("aws_log_group.present", "shop"))
    imposed = {"retentionInDays": 30, "retentionPolicyName": "company"}
    stub("DescribeLogGroups", lambda _, ask: {"logGroups": [ask()["logGroups"][0] | imposed]})

    comment = refused("aws_log_group.present", "shop", retention_days=90)

    assert "retention policy company keeps the events of the log group shop for 30 days" in comment
    unchanged("aws_log_group.present", "shop", retention_days=30)


def test_a_conflicting_operation_is_waited_out(cloud, apply):
    actions = ("CreateLogGroup", "PutRetentionPolicy", "DeleteLogGroup")
    busy = [cloud.refuse(each, "OperationAbortedException", times=2) for each in actions]

    ok(apply("aws_log_group.present", "shop", retention_days=7))
    assert cloud.aws("logs").describe_log_groups()["logGroups"][0]["retentionInDays"] == 7
    ok(apply("aws_log_group.absent", "shop"))

    assert ([each.fired for each in busy], cloud.leftovers()) == ([2, 2, 2], [])
