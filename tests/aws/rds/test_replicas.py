"""Read replicas."""

import pytest

from tests.aws.data_services import DATABASE, database, ok, refusal, sent
from tests.support.minion import state

PRESENT, ABSENT = "aws_rds_instance.present", "aws_rds_instance.absent"
SOURCE_ARN = "arn:aws:rds:us-east-1:123456789012:db:shop"


@pytest.fixture
def source(apply):
    ok(apply(PRESENT, "shop", **DATABASE, password="first-password"))


def test_a_replica_gets_what_its_create_does_not_take_and_holds_its_source(cloud, apply, source):
    ok(apply(PRESENT, "copy", replica_of="shop", backup_retention_days=7))

    held = database(cloud, "copy")
    assert held["ReadReplicaSourceDBInstanceIdentifier"] == "shop"
    assert held["BackupRetentionPeriod"] == 7
    assert "used by database copy" in refusal(apply(ABSENT, "shop", delete_data=True))
    ok(apply(ABSENT, "copy", delete_data=True))
    assert sent(cloud, "DeleteDBInstance")[0]["SkipFinalSnapshot"] is True


def test_a_replica_has_subnets_and_parameters_of_its_own(cloud, converge, apply, source):
    subnets = [each["SubnetId"] for each in cloud.aws("ec2").describe_subnets()["Subnets"]][:2]

    tuned = {"parameters": {"work_mem": 64}, "parameter_family": "postgres16"}
    converge(PRESENT, "copy", replica_of="shop", subnets=subnets, **tuned)

    held = database(cloud, "copy")
    assert held["DBSubnetGroup"]["DBSubnetGroupName"] == "copy"
    assert held["DBParameterGroups"][0]["DBParameterGroupName"] == "copy"
    assert cloud.count_calls("RebootDBInstance") == 1
    assert "used by database copy" in refusal(apply(ABSENT, "shop", delete_data=True))


def test_the_arn_of_a_source_in_this_region_is_its_name(cloud, salt, unchanged, source):
    boldly = {"replace": True, "delete_data": True}

    # A function leaves no record, which would otherwise learn the other spelling.
    salt("aws_rds_instance.create", "copy", replica_of=SOURCE_ARN)

    assert database(cloud, "copy")["ReadReplicaSourceDBInstanceIdentifier"] == "shop"
    for spelling in (SOURCE_ARN, "shop"):
        unchanged(PRESENT, "copy", replica_of=spelling, **boldly)


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({}, "Give that database a `password_pillar`"),
        ({"password": "first-password", "backup_retention_days": 0}, "to 1 or more"),
    ],
)
def test_a_source_that_rds_would_refuse_fails_the_first_plan(cloud, highstate, settings, fix):
    sls = {
        "shop": state(PRESENT, **DATABASE, **settings),
        "copy": state(PRESENT, replica_of="shop"),
    }

    for test in (True, False):
        assert fix in highstate(sls, test=test).failures["copy"]

    assert "CreateDBInstanceReadReplica" not in cloud.writes()
