"""DynamoDB tables."""

from tests.aws.data_services import ok, refusal, sent

TABLE = "aws_dynamodb_table.present"


def test_a_table_takes_one_change_at_a_time_and_new_indexes_first(cloud, apply):
    def indexes(*names):
        return [{"name": f"by-{name}", "hash_key": name} for name in names]

    ok(apply(TABLE, "shop", hash_key="id", global_indexes=indexes("a"), ttl="expires"))
    lost = cloud.drop_reply("UpdateTable", skip=1)

    ok(apply(TABLE, "shop", global_indexes=indexes("b", "c"), read_capacity=2, write_capacity=3))

    held = cloud.aws("dynamodb").describe_table(TableName="shop")["Table"]
    assert lost.fired
    assert sorted(each["IndexName"] for each in held["GlobalSecondaryIndexes"]) == ["by-b", "by-c"]
    assert held["ProvisionedThroughput"]["WriteCapacityUnits"] == 3
    updates = [each["GlobalSecondaryIndexUpdates"] for each in sent(cloud, "UpdateTable")]
    verbs = [[verb for each in update for verb in each] for update in updates]
    assert verbs == [["Update"], ["Create"], ["Create"], ["Delete"]]
    assert "an hour later" in refusal(apply(TABLE, "shop", ttl="ends"))
    assert "`hash_key` is 'id:S'" in refusal(apply(TABLE, "shop", hash_key="id:N"))


def test_a_table_that_is_being_deleted_is_waited_out(cloud, apply, clock, stub):
    gone_at = clock.time() + 200
    arn = "arn:aws:dynamodb:us-east-1:123456789012:table/shop"
    deleting = {"Table": {"TableName": "shop", "TableStatus": "DELETING", "TableArn": arn}}

    def described(_, ask):
        if clock.time() < gone_at:
            return deleting
        table = ask()["Table"]
        # The model's minimum for a counter in there is 1.
        del table["ProvisionedThroughput"]
        return {"Table": table}

    stub("DescribeTable", described)

    ok(apply(TABLE, "shop", hash_key="id"))

    assert [call.at >= gone_at for call in cloud.calls if call.write] == [True]
