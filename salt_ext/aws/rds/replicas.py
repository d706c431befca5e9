"""What RDS asks of a read replica and of its source."""

from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource


def canonical(source: str | None, replica_arn: str | None) -> str | None:
    """Return a source as RDS shows it: by name in the replica's account and region, else by ARN."""
    if not source or not replica_arn:
        return source
    return source.removeprefix(replica_arn.rpartition(":")[0] + ":")


def check_source(source: Resource) -> None:
    """Refuse a source of which RDS makes no replica."""
    if source.get("managed_password") and "sqlserver" not in (source.get("engine") or ""):
        raise InputError(
            f"RDS makes no replica of the database {source['name']} while AWS manages its "
            "password. Give that database a `password_pillar` first."
        )
    if source.get("backup_retention_days") == 0:
        raise InputError(
            f"RDS makes no replica of the database {source['name']} while its backups are off. "
            "Set its `backup_retention_days` to 1 or more first."
        )


def takes_parameter_group(engine: str | None) -> bool:
    """Return whether the call that creates a replica of this engine takes a parameter group."""
    return (engine or "").startswith(("oracle", "db2"))
