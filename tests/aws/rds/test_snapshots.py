"""Taking a snapshot, restoring from one, and rebooting."""

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.sandbox import Faults
from tests.aws.data_services import DATABASE, database, ok, sent
from tests.support.minion import state

PRESENT = "aws_rds_instance.present"


@pytest.fixture
def snapshot(apply, salt):
    ok(apply(PRESENT, "shop", **DATABASE, engine_version="16.4", password="first-password"))
    salt("aws_rds_instance.create_snapshot", "shop", "nightly")


def test_a_snapshot_is_taken_once_and_never_mistaken_for_an_old_one(cloud, apply, salt):
    cloud.reset(Faults(lag=4))
    ok(apply(PRESENT, "shop", **DATABASE))
    lost = cloud.drop_reply("CreateDBSnapshot")

    taken = salt("aws_rds_instance.create_snapshot", "shop", tags={"why": "upgrade"})

    (held,) = cloud.aws("rds").describe_db_snapshots(SnapshotType="manual")["DBSnapshots"]
    assert (lost.fired, taken["id"], taken["state"]) == (
        1,
        held["DBSnapshotIdentifier"],
        "available",
    )
    assert taken["id"].startswith("shop-20")
    assert held["TagList"] == [{"Key": "why", "Value": "upgrade"}]
    with pytest.raises(CommandExecutionError, match="Choose another name"):
        salt("aws_rds_instance.create_snapshot", "shop", taken["id"])


def test_a_restored_database_gets_what_the_restore_does_not_take(cloud, converge, snapshot):
    settings = {"engine_version": "16.6", "max_storage": 90, "parameters": {"work_mem": 64}}
    settings["parameter_family"] = "postgres16"

    made = converge(PRESENT, "copy", snapshot="nightly", stack="blue", storage=10, **settings)

    held = database(cloud, "copy")
    assert (held["MasterUsername"], held["AllocatedStorage"]) == ("shop", 20)
    assert (held["EngineVersion"], held["MaxAllocatedStorage"]) == ("16.6", 90)
    assert held["DBParameterGroups"][0]["DBParameterGroupName"] == "copy"
    assert held["PubliclyAccessible"] is False
    assert held["MasterUserSecret"]["SecretArn"] == made["resource"]["secret_arn"]
    assert made["resource"]["marks"]["stack"] == "blue"
    assert cloud.count_calls("RestoreDBInstanceFromDBSnapshot") == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"snapshot": "nigthly"}, "No snapshot of a database is named 'nigthly'"),
        ({"engine": "mysql"}, "has `engine: postgres`"),
        ({"username": "other"}, "has `username: shop`"),
        ({"encrypted": False}, "has `encrypted: True`"),
        ({"engine_version": "15"}, "cannot go back"),
        ({"replica_of": "shop"}, "not both"),
    ],
)
def test_a_restore_that_could_never_rest_is_refused(refused, snapshot, settings, message):
    assert message in refused(PRESENT, "copy", **{"snapshot": "nightly", **settings})


def test_the_next_run_finishes_an_interrupted_restore(cloud, apply, converge, snapshot):
    restored = {"snapshot": "nightly", "password": "second-password"}
    cloud.refuse("ModifyDBInstance", "AccessDenied")
    assert apply(PRESENT, "copy", **restored)["result"] is False

    assert "second-password" not in str(converge(PRESENT, "copy", **restored))

    passwords = [each["MasterUserPassword"] for each in sent(cloud, "ModifyDBInstance")]
    assert passwords == ["second-password"] * 2
    assert cloud.count_calls("RestoreDBInstanceFromDBSnapshot") == 1


def test_a_reboot_waits_for_a_busy_database_and_fails_over_only_to_a_standby(cloud, apply, salt):
    ok(apply(PRESENT, "shop", **DATABASE))
    with pytest.raises(CommandExecutionError, match="has no standby"):
        salt("aws_rds_instance.reboot", "shop", failover=True)
    ok(apply(PRESENT, "shop", multi_az=True))
    cloud.refuse("RebootDBInstance", "InvalidDBInstanceState", times=2)

    assert salt("aws_rds_instance.reboot", "shop", failover=True)["state"] == "available"

    assert [each["ForceFailover"] for each in sent(cloud, "RebootDBInstance")] == [True] * 3


@pytest.mark.cli
@pytest.mark.slow
def test_day_two_on_an_untouched_moto(moto, salt_call):
    watched = {"iam_authentication": True, "log_exports": "upgrade"}
    # moto cannot restore a database that has Performance Insights, so another one has that.
    sls = {
        "shop": state(PRESENT, **DATABASE, **watched, password="first-password"),
        "busy": state(PRESENT, **DATABASE, performance_insights_days=31),
    }
    salt_call.highstate(sls).ok()
    for call in (("create_snapshot", "shop", "nightly"), ("reboot", "shop")):
        finished = salt_call(f"aws_rds_instance.{call[0]}", *call[1:])
        assert (finished.code, finished.returned["state"]) == (0, "available"), finished.err

    sls["copy"] = state(
        PRESENT, snapshot="nightly", iam_authentication=True, log_exports="postgresql"
    )
    assert list(salt_call.highstate(sls).ok().changes) == ["copy"]
    salt_call.highstate(sls).unchanged()

    held = {
        it["DBInstanceIdentifier"]: it for it in moto("rds").describe_db_instances()["DBInstances"]
    }
    assert held.pop("busy")["PerformanceInsightsEnabled"]
    assert [it["IAMDatabaseAuthenticationEnabled"] for it in held.values()] == [True, True]
    assert [it["EnabledCloudwatchLogsExports"] for it in held.values()] == [
        ["upgrade"],
        ["postgresql"],
    ]
    assert held["copy"]["MasterUsername"] == "shop"
