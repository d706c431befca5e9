"""``boto_rds``."""

from tests.legacy.support import DATABASE


def test_a_database_is_only_created_and_goes_only_as_told(cloud, converge, unchanged, refused):
    converge("boto_rds.present", "db", **DATABASE, db_security_groups=[], storage_encrypted=True)
    unchanged(
        "boto_rds.present", "db", **DATABASE | {"allocated_storage": 50, "engine": "postgres"}
    )
    for given in ({}, {"final_db_snapshot_identifier": "", "skip_final_snapshot": False}):
        assert "skip_final_snapshot: True" in refused("boto_rds.absent", "db", **given)
    converge("boto_rds.absent", "db", final_db_snapshot_identifier="last")
    assert cloud.aws("rds").describe_db_snapshots(DBSnapshotIdentifier="last")["DBSnapshots"]


def test_parameters_wait_for_a_reboot(cloud, apply):
    group = {"db_parameter_group_family": "mysql8.0", "description": "x"}
    apply("boto_rds.parameter_present", "tuned", **group, parameters=[{"max_connections": 9}])
    (call,) = [each for each in cloud.calls if each.name == "ModifyDBParameterGroup"]
    assert "pending-reboot" in str(call.params)
