"""RDS, and the key that its snapshots need."""

import pytest

from salt_ext.aws.rds.instance import Instance
from salt_ext.core import planner
from salt_ext.core.errors import InputError
from tests.aws.data_services import DATABASE, database, key, ok, refusal, sent
from tests.support.minion import state

PRESENT, ABSENT = "aws_rds_instance.present", "aws_rds_instance.absent"


def steps(wanted, **item):
    kind = Instance()
    held = {"DBInstanceIdentifier": "shop", "DBInstanceStatus": "available", "Engine": "postgres"}
    found = kind.convert({**held, **item}) | {"tags": {}}
    return planner.steps_for(kind, None, kind.arguments.check({"name": "Shop", **wanted}), found)


@pytest.mark.parametrize(
    ("wanted", "item", "changed"),
    [
        ({"engine_version": "16.3"}, {"EngineVersion": "16.10"}, []),
        ({"engine_version": 16}, {"EngineVersion": "16.10"}, []),
        ({"engine_version": "16.10"}, {"EngineVersion": "16.3"}, ["engine_version"]),
        ({"engine_version": "16.10"}, {"EngineVersion": "16.1"}, ["engine_version"]),
        ({"storage": 21}, {"AllocatedStorage": 22}, []),
        ({"storage": "30"}, {"AllocatedStorage": 22}, ["storage"]),
        ({"max_storage": 20}, {"AllocatedStorage": 20}, []),
        ({"multi_az": True}, {"PendingModifiedValues": {"MultiAZ": True}}, []),
        ({"multi_az": False}, {"PendingModifiedValues": {"MultiAZ": True}}, ["multi_az"]),
    ],
)
def test_what_rds_does_by_itself_is_no_drift(wanted, item, changed):
    assert [name for step in steps(wanted, **item) for name in step.changes] == changed


@pytest.mark.parametrize(
    ("wanted", "item", "message"),
    [
        ("16.3", {"EngineVersion": "16.4", "AutoMinorVersionUpgrade": False}, "cannot go back"),
        ("15.9", {"EngineVersion": "16.4"}, "cannot go back"),
        ("17", {"EngineVersion": "16.4"}, "allow_major_upgrade"),
        ("8.4", {"EngineVersion": "8.0.35", "Engine": "mysql"}, "allow_major_upgrade"),
    ],
)
def test_a_downgrade_or_an_unasked_major_upgrade_is_refused(wanted, item, message):
    with pytest.raises(InputError, match=message):
        steps({"engine_version": wanted}, **item)


def test_a_plan_names_the_pending_changes_that_it_releases():
    pending = {"DBInstanceClass": "db.m5.large", "DBInstanceIdentifier": "renamed"}

    (step,) = steps({"multi_az": True}, PendingModifiedValues=pending)

    assert step.note == "What was pending is applied too: DBInstanceClass, DBInstanceIdentifier."
    assert step.arguments["name"] == "shop"


def test_a_change_for_the_maintenance_window_is_sent_once(cloud, apply, stub):
    ok(apply(PRESENT, "Shop", **DATABASE))
    requests = stub("ModifyDBInstance")

    def with_pending(_, ask):
        pending = {name: each[name] for each in requests for name in ["DBInstanceClass"]}
        return {"DBInstances": [ask()["DBInstances"][0] | {"PendingModifiedValues": pending}]}

    stub("DescribeDBInstances", with_pending)
    later = {"instance_class": "db.m5.large", "apply_immediately": False}

    assert "maintenance window" in ok(apply(PRESENT, "Shop", **later))["comment"]
    assert ok(apply(PRESENT, "Shop", **later))["changes"] == {}
    assert requests == [
        {
            "DBInstanceIdentifier": "shop",
            "DBInstanceClass": "db.m5.large",
            "ApplyImmediately": False,
        }
    ]


def test_iops_go_with_a_new_size_only_where_rds_takes_them(cloud, apply):
    disks = {"small": ("gp3", 3000, 20), "large": ("gp3", 12000, 400), "fast": ("io1", 1000, 100)}
    for name, (storage_type, iops, size) in disks.items():
        disk = {"storage_type": storage_type, "iops": iops, "storage": size}
        ok(apply(PRESENT, name, **DATABASE | disk))
        ok(apply(PRESENT, name, storage=500))
    ok(apply(PRESENT, "fast", storage_type="io2"))

    disks = [(it["AllocatedStorage"], it.get("Iops")) for it in sent(cloud, "ModifyDBInstance")]
    assert disks == [(500, None), (500, 12000), (500, 1000), (500, 1000)]
    assert [it.get("Iops") for it in sent(cloud, "CreateDBInstance")] == [None, 12000, 1000]


def test_a_small_gp3_disk_is_given_no_iops_nor_exported_with_any(cloud, refused, infra):
    small = DATABASE | {"storage_type": "gp3"}
    assert "always has 3000 IOPS" in refused(PRESENT, "shop", **small, iops=6000)
    cloud.aws("rds").create_db_instance(
        DBInstanceIdentifier="shop",
        DBInstanceClass="db.t4g.micro",
        Engine="postgres",
        AllocatedStorage=20,
        StorageType="gp3",
        Iops=3000,
    )
    path = infra.states / "found.sls"

    infra.ok("export", path=str(path), overwrite=True)

    assert "storage_type: gp3" in path.read_text()
    assert "iops" not in path.read_text()


def test_a_disk_grows_by_a_tenth_at_least(cloud, converge):
    converge(PRESENT, "shop", **DATABASE | {"storage": 105})
    converge(PRESENT, "shop", storage=106)

    assert database(cloud)["AllocatedStorage"] == 116


def test_an_engine_is_known_by_its_products_name(cloud, converge, refused):
    converge(PRESENT, "shop", **DATABASE | {"engine": "PostgreSQL"})

    assert database(cloud)["Engine"] == "postgres"
    assert "such as oracle-ee" in refused(PRESENT, "other", **DATABASE | {"engine": "SQL Server"})


def test_a_monitoring_role_that_is_too_new_is_waited_out(cloud, apply):
    ok(apply("aws_iam_role.present", "monitor"))
    unseen = "IAM role ARN value is invalid or does not include the required permissions"
    actions = ("CreateDBInstance", "ModifyDBInstance")
    early = [cloud.refuse(each, "InvalidParameterValue", unseen, times=3) for each in actions]

    for seconds in (60, 30):
        watched = {"monitoring_interval": seconds, "monitoring_role": "monitor"}
        ok(apply(PRESENT, "shop", **DATABASE, **watched))
        assert database(cloud)["MonitoringInterval"] == seconds

    assert [each.fired for each in early] == [3, 3]


@pytest.mark.slow
def test_the_final_snapshot_keeps_its_key(cloud, highstate, apply):
    up = {
        "key": state("aws_kms_key.present", name="shop"),
        "db": state(PRESENT, name="shop", kms_key="shop", parameters={"work_mem": 64}, **DATABASE),
    }
    down = {
        "db": state(ABSENT, name="shop", delete_data=True),
        "key": state("aws_kms_key.absent", name="shop", delete_data=True),
    }
    highstate(up).ok()
    assert "used by database shop" in highstate({"key": down["key"]}).failures["key"]

    for test in (True, False):
        results = highstate(down, test=test).ok()
        assert "final snapshot" in results["db"]["comment"]
        assert results["key"]["changes"] == {}
        assert "cannot be restored without it" in results["key"]["warnings"][0]

    assert sorted(each.split()[0] for each in cloud.leftovers()) == ["db_snapshot", "kms_key"]
    (snapshot,) = cloud.aws("rds").describe_db_snapshots(SnapshotType="manual")["DBSnapshots"]
    assert snapshot["DBSnapshotIdentifier"] in results["key"]["warnings"][0]
    assert (snapshot["KmsKeyId"], key(cloud)["KeyState"]) == (key(cloud)["Arn"], "Enabled")

    cloud.aws("rds").delete_db_snapshot(DBSnapshotIdentifier=snapshot["DBSnapshotIdentifier"])
    highstate(down).ok()
    assert cloud.leftovers() == []


def test_deletion_protection_is_lifted_only_on_request(cloud, apply):
    ok(apply(PRESENT, "shop", **DATABASE, deletion_protection=True))
    gone = {"delete_data": True, "final_snapshot": "no"}

    assert "`deletion_protection: False`" in refusal(apply(ABSENT, "shop", **gone))
    assert database(cloud)["DeletionProtection"]
    assert "no snapshot" in ok(apply(ABSENT, "shop", **gone, deletion_protection=False))["comment"]
    assert cloud.leftovers() == []


def test_a_replace_is_checked_before_the_old_one_goes(cloud, apply, stub):
    ok(apply(PRESENT, "shop", **DATABASE))

    def offers(params, _):
        known = params.get("DBInstanceClass") in (None, "db.t4g.micro")
        return {"OrderableDBInstanceOptions": [{"EngineVersion": "16.4"}] * known}

    stub("DescribeOrderableDBInstanceOptions", offers)
    new, writes = {**DATABASE, "username": "other", "replace": True}, cloud.writes()

    assert "`delete_data: True`" in refusal(apply(PRESENT, "shop", **new))
    new["delete_data"] = True
    for typo in ({"instance_class": "db.t4g.mirco"}, {"engine_version": "61"}):
        assert "RDS offers no postgres" in refusal(apply(PRESENT, "shop", **new | typo))
    assert cloud.writes() == writes

    assert ok(apply(PRESENT, "shop", **new))["forced_by"] == ["username"]
    assert database(cloud)["MasterUsername"] == "other"
    assert len(cloud.true_ids("db_snapshot")) == 1


def test_a_namesake_in_other_subnets_is_left(cloud, apply):
    ec2 = cloud.aws("ec2")
    subnets = [each["SubnetId"] for each in ec2.describe_subnets()["Subnets"]]
    ok(apply(PRESENT, "shop", **DATABASE, subnets=subnets[:2]))
    writes = cloud.writes()

    left = ok(apply(ABSENT, "shop", subnets=subnets[2:4], delete_data=True))

    assert "is left alone" in left["warnings"][0]
    assert "`subnets` is empty" in refusal(apply(ABSENT, "shop", subnets=None, delete_data=True))
    assert cloud.writes() == writes
    ok(apply(ABSENT, "shop", subnets=subnets[:2], delete_data=True, final_snapshot=False))
    assert cloud.leftovers() == []


def test_groups_that_a_failed_delete_left_go_on_the_next_run(cloud, apply):
    ok(apply(PRESENT, "shop", **DATABASE, parameters={"work_mem": 64}))
    cloud.refuse("DeleteDBParameterGroup", "AccessDenied")

    assert apply(ABSENT, "shop", delete_data=True, final_snapshot=False)["result"] is False
    assert cloud.leftovers() == ["db_parameter_group shop"]
    ok(apply(ABSENT, "shop"))
    assert cloud.leftovers() == []


def test_authentication_logs_and_insights_come_and_go(cloud, converge):
    def held():
        keys = ("IAMDatabaseAuthenticationEnabled", "PerformanceInsightsEnabled")
        item = database(cloud)
        return *(item[key] for key in keys), sorted(item.get("EnabledCloudwatchLogsExports", ()))

    converge(PRESENT, "shop", **DATABASE, log_exports="upgrade")
    assert held() == (False, False, ["upgrade"])

    logs = ["postgresql", "iam-db-auth-error"]
    converge(
        PRESENT, "shop", iam_authentication=True, performance_insights_days=31, log_exports=logs
    )
    assert held() == (True, True, sorted(logs))
    assert database(cloud)["PerformanceInsightsRetentionPeriod"] == 31

    off = {"iam_authentication": False, "performance_insights": False, "log_exports": []}
    converge(PRESENT, "shop", **off, delete_data=True)
    assert held() == (False, False, [])
