"""The lease in S3, between machines that share no cache."""

import json

import pytest

LOCKED = {"cidr_block": "10.0.0.0/16", "profile": {"lock": "s3://locks/blue", "lock_term": 10}}


@pytest.fixture
def s3(cloud):
    client = cloud.aws("s3")
    client.create_bucket(Bucket="locks")
    return client


def record(s3):
    return json.loads(s3.get_object(Bucket="locks", Key="blue")["Body"].read())


def hand_to(s3, holder, term):
    content = {"format": 1, "holder": holder, "term": term, "journal": {}}
    s3.put_object(Bucket="locks", Key="blue", Body=json.dumps(content))


def test_it_is_given_back_and_an_unchanged_run_does_not_take_it(cloud, s3, converge):
    converge("aws_vpc.present", "main", **LOCKED)

    assert record(s3)["holder"] is None


@pytest.mark.parametrize(("lock", "vpcs"), [(True, 1), (False, 2)])
def test_a_run_killed_on_one_machine_is_finished_from_another(cloud, s3, minion, apply, lock, vpcs):
    cloud.faults.lag, cloud.faults.flicker = 20, 0
    arguments = LOCKED if lock else {"cidr_block": "10.0.0.0/16"}

    assert minion.killed(cloud, "CreateVpc", lambda: apply("aws_vpc.present", "main", **arguments))
    minion.forget()
    apply("aws_vpc.present", "main", **arguments)

    assert len(cloud.true_ids("vpc")) == vpcs


def test_a_second_run_waits_and_then_names_the_holder(cloud, s3, apply, clock):
    hand_to(s3, "ci@runner-7, process 12", term=1000)
    profile, start = {**LOCKED["profile"], "lock_wait": 40}, clock.time()

    result = apply("aws_vpc.present", "main", **{**LOCKED, "profile": profile})

    assert "held by ci@runner-7, process 12" in result["comment"]
    assert clock.time() - start >= 40
    assert cloud.true_ids("vpc") == []


def test_a_run_that_loses_its_lease_stops_writing(cloud, s3, apply):
    cloud.faults.lag = 10
    cloud.after("CreateVpc", lambda _: hand_to(s3, "somebody else", term=1000))

    result = apply("aws_vpc.present", "main", dns_hostnames=True, **LOCKED)

    assert "Another run has taken the lock" in result["comment"]
    assert cloud.count_calls("ModifyVpcAttribute") == 0
    assert record(s3)["holder"] == "somebody else"


def test_a_lost_reply_to_its_own_write_does_not_lose_it(cloud, s3, apply):
    lost = cloud.drop_reply("PutObject", times=3)

    assert apply("aws_vpc.present", "main", **LOCKED)["result"] is True
    assert lost.fired and record(s3)["holder"] is None


def test_an_object_that_is_no_lock_is_not_overwritten(s3, apply):
    s3.put_object(Bucket="locks", Key="blue", Body=b"precious")

    assert "is not a lock" in apply("aws_vpc.present", "main", **LOCKED)["comment"]
    assert s3.get_object(Bucket="locks", Key="blue")["Body"].read() == b"precious"
