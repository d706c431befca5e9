"""A broken database fails its state, and takes the change that mends it."""

import pytest
from moto.rds.models import rds_backends

from tests.aws.data_services import DATABASE, database, ok

PRESENT = "aws_rds_instance.present"
BROKEN = [
    "failed",
    "inaccessible-encryption-credentials",
    "inaccessible-encryption-credentials-recoverable",
    "incompatible-create",
    "incompatible-network",
    "incompatible-option-group",
    "incompatible-parameters",
    "incompatible-restore",
    "insufficient-capacity",
    "restore-error",
]


def become(status):
    rds_backends["123456789012"]["us-east-1"].databases["shop"].status = status


def test_a_broken_database_is_not_as_declared(apply, refused):
    ok(apply(PRESENT, "shop", **DATABASE))

    for status in (*BROKEN, "storage-full"):
        become(status)
        assert f"The database shop is {status}. " in refused(PRESENT, "shop", **DATABASE)
    assert "Raise its `storage`" in refused(PRESENT, "shop")


def test_a_wait_ends_when_the_database_breaks(cloud, apply, clock):
    ok(apply(PRESENT, "shop", **DATABASE))
    start = clock.time()

    for days, status in enumerate(BROKEN, 2):
        become("available")
        cloud.after("ModifyDBInstance", lambda _, status=status: become(status))
        change = {"backup_retention_days": days, "apply_immediately": days % 2 == 0}
        assert f"is {status}" in apply(PRESENT, "shop", **change)["comment"]

    assert clock.time() - start < 600


@pytest.mark.parametrize(
    ("status", "correction", "writes"),
    [
        (
            "incompatible-parameters",
            {"parameters": {"work_mem": 32}, "multi_az": True},
            ["ModifyDBParameterGroup", "RebootDBInstance", "ModifyDBInstance"],
        ),
        ("insufficient-capacity", {"instance_class": "db.m5.large"}, ["ModifyDBInstance"]),
        ("storage-full", {"storage": 40}, ["ModifyDBInstance"]),
    ],
)
def test_the_correction_is_sent(cloud, converge, status, correction, writes):
    converge(PRESENT, "shop", **DATABASE, parameters={"work_mem": 64})
    become(status)
    mending = "RebootDBInstance" if "RebootDBInstance" in writes else "ModifyDBInstance"
    # RDS goes on showing the old status for a while.
    cloud.after(
        "DescribeDBInstances",
        lambda _: become("available"),
        skip=3,
        when=lambda _: mending in cloud.writes(),
    )
    before = len(cloud.writes())

    converge(PRESENT, "shop", **correction)

    assert cloud.writes()[before:] == writes
    assert database(cloud)["DBInstanceStatus"] == "available"


def test_a_failed_database_can_be_deleted_past_its_deletion_protection(cloud, apply):
    ok(apply(PRESENT, "shop", **DATABASE, deletion_protection=True))
    become("failed")

    ok(apply("aws_rds_instance.absent", "shop", delete_data=True, deletion_protection=False))

    assert cloud.leftovers() == []
