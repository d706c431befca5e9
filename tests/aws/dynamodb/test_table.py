"""DynamoDB tables."""

import pytest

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


def describe_as(stub, change):
    """Have DescribeTable answer with what ``change`` makes of the sandbox's table."""

    def described(_, ask):
        table = ask()["Table"]
        # The model's minimum for a counter in there is 1.
        for each in (table, *table.get("GlobalSecondaryIndexes", ())):
            each.pop("ProvisionedThroughput", None)
        change(table)
        return {"Table": {key: value for key, value in table.items() if value != []}}

    stub("DescribeTable", described)


@pytest.mark.parametrize("more", [{}, {"stream": "keys_only"}])
def test_an_index_that_still_fills_is_waited_for(cloud, apply, clock, stub, more):
    indexes = [{"name": "by-day", "hash_key": "day"}]
    ok(apply(TABLE, "shop", hash_key="id", global_indexes=indexes))
    filled_at = clock.time() + 200

    def filling(table):
        if clock.time() < filled_at:
            table["GlobalSecondaryIndexes"][0]["IndexStatus"] = "CREATING"

    describe_as(stub, filling)

    ok(apply(TABLE, "shop", global_indexes=indexes, **more))

    assert clock.time() >= filled_at
    assert all(call.at >= filled_at for call in cloud.calls if call.name == "UpdateTable")


def test_a_table_that_is_being_created_is_not_taken_for_absent(cloud, minion, apply, clock, stub):
    ok(apply(TABLE, "shop", hash_key="id", stack="blue"))
    minion.forget()
    made_at = clock.time() + 200

    def creating(_=None):
        return clock.time() < made_at

    describe_as(stub, lambda table: creating() and table.update(TableStatus="CREATING"))
    cloud.refuse("ListTagsOfResource", "ResourceNotFoundException", times=1000, when=creating)

    assert ok(apply("aws_dynamodb_table.absent", "shop", stack="blue"))["action"] == "delete"
    assert cloud.leftovers() == []


def test_a_global_index_has_up_to_four_attributes_in_a_key(cloud, converge, refused):
    index = {"name": "by-place", "hash_key": ["country", "city"], "range_key": ["year:N", "day"]}
    converge(TABLE, "shop", hash_key="id", global_indexes=[index])

    held = cloud.aws("dynamodb").describe_table(TableName="shop")["Table"]
    assert [tuple(it.values()) for it in held["GlobalSecondaryIndexes"][0]["KeySchema"]] == [
        ("country", "HASH"),
        ("city", "HASH"),
        ("year", "RANGE"),
        ("day", "RANGE"),
    ]
    last_only = index | {"hash_key": "city", "range_key": ["day"]}
    assert "global_indexes" in converge(TABLE, "shop", global_indexes=[last_only])["changes"]
    assert "at most 4" in refused(TABLE, "shop", global_indexes=[index | {"hash_key": [*"abcde"]}])
    assert "only a global index" in refused(TABLE, "shop", local_indexes=[index])


@pytest.mark.parametrize("status", ["INACCESSIBLE_ENCRYPTION_CREDENTIALS", "ARCHIVED"])
def test_a_table_that_has_lost_its_key_is_not_as_declared(apply, refused, stub, status):
    ok(apply(TABLE, "shop", hash_key="id"))
    describe_as(stub, lambda table: table.update(TableStatus=status))

    assert f"The table shop is {status}. DynamoDB c" in refused(TABLE, "shop", hash_key="id")
    assert "cannot be read" in refused("aws_dynamodb_table.absent", "shop")
