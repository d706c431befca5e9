"""
The three ways to create a database: empty, as a replica, and from a snapshot.

The calls for the last two take only some settings, so a change follows for the others.
"""

import dataclasses
from typing import TYPE_CHECKING, Any

from salt_ext.aws.client import Account, Reply
from salt_ext.aws.rds import modification, own_groups, replicas, snapshots, storage
from salt_ext.aws.rds.instance_arguments import InstanceArgs
from salt_ext.core.resource import Resource

if TYPE_CHECKING:
    from salt_ext.aws.rds.instance import Instance

RESTORING = "restoring"
"""The mark of a restored database that still has the password of its snapshot."""


def empty(kind: "Instance", aws: Account, wanted: InstanceArgs, params: Reply) -> Resource:
    """Create an empty database. It is encrypted, and AWS makes its password, unless told not to."""
    params |= {
        "StorageEncrypted": wanted.encrypted is not False,
        "ManageMasterUserPassword": None if wanted.password else True,
    }
    return _send(kind, aws, kind.creation.call, wanted, params, {})


def replica(kind: "Instance", aws: Account, wanted: InstanceArgs, params: Reply) -> Resource:
    """Create a read replica of ``wanted.replica_of``."""
    # A source in another region or account is not found, and stays an ARN.
    if source := kind.recall(aws, str(wanted.replica_of)) or {}:
        replicas.check_source(source)
        # RDS takes a subnet group only from a replica that names its source by ARN.
        is_placed = wanted.subnets or wanted.subnet_group
        params["SourceDBInstanceIdentifier"] = source["arn" if is_placed else "name"]
    at_first = wanted
    if not replicas.takes_parameter_group(source.get("engine") or wanted.engine):
        at_first, params["DBParameterGroupName"] = wanted.but(parameters=None), None
    new = _send(kind, aws, "create_db_instance_read_replica", at_first, params, source)
    group = wanted.parameter_group
    if wanted.parameters:
        group = own_groups.set_parameters(aws, new, wanted.parameters, wanted.parameter_family)
    completed = _complete(kind, aws, wanted.but(parameter_group=group), new)
    # Nothing uses the replica yet, so it can start again with its own parameter group.
    return completed if group in (None, new["parameter_group"]) else kind.reboot(aws, completed)


def restored(kind: "Instance", aws: Account, wanted: InstanceArgs, params: Reply) -> Resource:
    """Create a database from ``wanted.snapshot``."""
    snapshot = snapshots.need(aws, str(wanted.snapshot))
    snapshots.check_restorable(wanted, snapshot)
    if snapshot["state"] != "available":
        snapshots.wait(aws, str(wanted.snapshot))
    engine, at_first = snapshot["engine"] or "", wanted
    if not engine.startswith(("oracle", "sqlserver")):
        params["DBName"] = None
    if "sqlserver" in engine or (wanted.storage or 0) <= (snapshot["storage"] or 0):
        at_first, params["AllocatedStorage"] = wanted.but(storage=None), None
    if not (snapshot["encrypted"] or wanted.kms_key or wanted.encrypted is False):
        params["KmsKeyId"] = "alias/aws/rds"
    call, marks = "restore_db_instance_from_db_snapshot", {RESTORING: "True"}
    new = _send(kind, aws, call, at_first, params, snapshot, marks=marks)
    return kind.finish_restore(aws, _complete(kind, aws, wanted, new), wanted.password)


def _send(
    kind: "Instance",
    aws: Account,
    call: str,
    wanted: InstanceArgs,
    params: Reply,
    origin: Resource,
    **more: Any,
) -> Resource:
    """
    Make the database's own groups, and send those of ``params`` that ``call`` takes.

    ``origin`` is the source or the snapshot, which supplies what the state does not say.
    """
    given = wanted.given("name", "engine", "storage", "storage_type")
    new = {"engine_version": wanted.engine_version, **origin, **given}
    storage.check_iops(new, wanted.iops)
    if storage.has_fixed_iops(new):
        params["Iops"] = None
    if wanted.subnets:
        params["DBSubnetGroupName"] = own_groups.set_subnets(aws, wanted.name, wanted.subnets)
    if wanted.parameters:
        params["DBParameterGroupName"] = own_groups.set_parameters(
            aws, new, wanted.parameters, wanted.parameter_family
        )
    params["PubliclyAccessible"] = bool(wanted.public)
    taken = aws.parameters("rds", call)
    params = {key: value for key, value in params.items() if key in taken}
    return kind.create_once(
        aws,
        wanted.name,
        wanted.tags,
        params,
        modification.passing_refusals(aws, {}, wanted),
        creation=dataclasses.replace(kind.creation, call=call),
        request={**params, "MasterUserPassword": None},
        **more,
    )


def _complete(kind: "Instance", aws: Account, wanted: InstanceArgs, new: Resource) -> Resource:
    """Send the settings that the create did not take. The database is a copy, so none is a risk."""
    wanted = wanted.but(allow_major_upgrade=True)
    if rest := kind.changes(wanted, new, *modification.SETTINGS):
        how = ["allow_major_upgrade"] if "engine_version" in rest else []
        return dict(kind.modify(aws, new, **wanted.given(*rest, *how)))
    return new
