"""One patience for a service that is busy with another change."""

import pytest
from botocore.exceptions import ResponseStreamingError
from botocore.response import StreamingBody

from salt_ext.sandbox.cloud import ALWAYS

DATABASE = {"engine": "postgres", "instance_class": "db.t3.micro", "storage": 20, "username": "app"}


def busy_for(cloud, clock, seconds, call, code):
    end = clock.time() + seconds
    return cloud.refuse(call, code, times=ALWAYS, when=lambda _: clock.time() < end)


def test_the_name_of_a_deleted_bucket_is_awaited_for_most_of_an_hour(cloud, clock, apply):
    busy = busy_for(cloud, clock, 3000, "CreateBucket", "OperationAborted")

    result = apply("aws_s3_bucket.present", "assets")

    assert busy.fired and result["result"] is True, result["comment"]
    assert cloud.true_ids("bucket") == ["assets"]


def test_a_database_may_be_busy_for_as_long_as_its_kind_waits(cloud, clock, apply):
    assert apply("aws_rds_instance.present", "shop", **DATABASE)["result"]
    busy = busy_for(cloud, clock, 900, "ModifyDBInstance", "InvalidDBInstanceState")

    result = apply("aws_rds_instance.present", "shop", **DATABASE | {"storage": 40})

    assert busy.fired and result["result"] is True, result["comment"]
    assert cloud.aws("rds").describe_db_instances()["DBInstances"][0]["AllocatedStorage"] == 40


def test_the_timeout_of_a_state_makes_the_patience_longer(cloud, clock, apply):
    busy_for(cloud, clock, 700, "CreateTopic", "ConcurrentAccess")

    assert apply("aws_sns_topic.present", "news", timeout=800)["result"] is True
    assert len(cloud.true_ids("topic")) == 1


@pytest.mark.parametrize(
    ("kind", "call", "code"),
    [
        ("aws_s3_bucket", "CreateBucket", "OperationAborted"),
        ("aws_log_group", "CreateLogGroup", "OperationAbortedException"),
        ("aws_iam_role", "CreateRole", "ConcurrentModification"),
    ],
)
def test_a_create_that_stays_busy_fails_at_its_timeout_in_the_words_of_aws(
    cloud, clock, apply, kind, call, code
):
    busy, start = cloud.refuse(call, code, "Try later.", times=ALWAYS), clock.time()

    result = apply(f"{kind}.present", "assets", timeout=5)

    assert (result["result"], result["changes"]) == (False, {})
    assert f"Waited 5 s for AWS to accept {call}" in result["comment"]
    assert f"Try later ({code})" in result["comment"] and "Traceback" not in result["comment"]
    assert clock.time() - start < 10
    busy.times = 0
    assert apply(f"{kind}.present", "assets")["result"] is True


def test_a_lease_whose_body_breaks_off_is_read_again(cloud, apply, monkeypatch):
    cloud.aws("s3").create_bucket(Bucket="locks")
    locked = {"profile": {"lock": "s3://locks/blue"}}
    assert apply("aws_vpc.present", "first", cidr_block="10.0.0.0/16", **locked)["result"]
    read, resets = StreamingBody.read, [ResponseStreamingError(error="Connection reset by peer")]

    def reset_once(body, amt=None):
        if resets:
            raise resets.pop()
        return read(body, amt)

    monkeypatch.setattr(StreamingBody, "read", reset_once)
    result = apply("aws_vpc.present", "second", cidr_block="10.1.0.0/16", **locked)

    assert not resets and result["result"] is True, result["comment"]
    assert len(cloud.true_ids("vpc")) == 2
