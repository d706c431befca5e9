"""RDS: an instance takes time to create, holds its subnet and groups, and meets RDS's refusals."""

from typing import Any

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.ec2 import interfaces
from salt_ext.sandbox.aws.wire import AwsError

_REPLICA = "CreateDBInstanceReadReplica"
_CREATES = ("CreateDBInstance", _REPLICA, "RestoreDBInstanceFromDBSnapshot")


@action("rds", *_CREATES, "ModifyDBInstance", "DeleteDBInstance")
def _write(context: Context) -> Any:
    rds = context.backend("rds")
    before = dict(rds.databases)
    if context.call.name == _REPLICA:
        _check_replica(
            context.params, rds.find_db_from_id(context.need("SourceDBInstanceIdentifier"))
        )
    reply = context.moto()
    name = context.params.get("DBInstanceIdentifier", "").lower()
    if reply.status >= 300:
        return reply
    for key in before.keys() - rds.databases.keys():
        interfaces.keep(context, f"rds {key}", [], [], "")
    for key, database in rds.databases.items():
        if key in before and key.lower() != name:
            continue
        group = getattr(database, "db_subnet_group", None)
        subnets = group._subnets[:1] if group else []
        group_ids = database.vpc_security_group_ids
        interfaces.keep(context, f"rds {key}", subnets, group_ids, "RDSNetworkInterface")
        _show_insights(context.params, database)
        if context.call.name in _CREATES:
            _settle(context, database)
    return reply


def _check_replica(params: dict[str, Any], source: Any) -> None:
    if source.manage_master_user_password and "sqlserver" not in source.engine:
        raise AwsError("InvalidParameterValue", "The source's password is in Secrets Manager.")
    if "DBSubnetGroupName" in params and not params["SourceDBInstanceIdentifier"].startswith(
        "arn:"
    ):
        raise AwsError("DBSubnetGroupNotAllowedFault", "A subnet group needs the source's ARN.")
    if "DBParameterGroupName" in params and not source.engine.startswith(("oracle", "db2")):
        raise AwsError("InvalidParameterCombination", "This replica takes no parameter group.")


def _show_insights(params: dict[str, Any], database: Any) -> None:
    """moto shows Performance Insights only as CreateDBInstance has set it."""
    database.performance_insights_enabled = params.get(
        "EnablePerformanceInsights", database.performance_insights_enabled
    )


def _settle(context: Context, database: Any) -> None:
    database.status = "creating"
    context.later(lambda: setattr(database, "status", "available"), 3)
