"""Changing a database in place: what can change, how RDS takes it, and what it would lose."""

from collections.abc import Callable, Mapping
from typing import Any

from salt_ext.aws import expiry
from salt_ext.aws.arguments import to_api
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.named import for_a_while
from salt_ext.aws.rds import statuses, storage
from salt_ext.aws.rds.instance_arguments import InstanceArgs
from salt_ext.core.errors import ProviderError
from salt_ext.core.resource import Resource

TIMEOUT = 3600.0
HOW = ("apply_immediately", "allow_major_upgrade")
"""The arguments that say how a change is made."""
PARAMETERS = (
    *("engine_version", "instance_class", "storage", "max_storage", "storage_type", "iops", "port"),
    *("public", "security_groups", "parameter_group", "option_group", "multi_az", "license_model"),
    *("backup_retention_days", "backup_window", "maintenance_window", "auto_minor_upgrade"),
    *("copy_tags_to_snapshot", "deletion_protection", *HOW),
    *("monitoring_interval", "monitoring_role", "iam_authentication", "log_exports"),
    *("performance_insights", "performance_insights_days"),
)
"""The parameters of ``modify``, in their order."""
SETTINGS = tuple(name for name in PARAMETERS if name not in HOW)


def request(wanted: InstanceArgs, database: Resource) -> Reply:
    """Return the parameters of ModifyDBInstance for the settings that ``wanted`` gives."""
    values = wanted.given(*SETTINGS)
    values |= storage.request(values, database)
    if "performance_insights_days" in values:
        values["performance_insights"] = True
    if wanted.monitoring_interval or wanted.monitoring_role:
        # RDS refuses either of the two without the other.
        values = {key: database[key] for key in ("monitoring_interval", "monitoring_role")} | values
    params = to_api(InstanceArgs, values)
    if (logs := params.pop("EnableCloudwatchLogsExports", None)) is not None:
        new, held = set(logs), set(database["log_exports"])
        lists = {"EnableLogTypes": sorted(new - held), "DisableLogTypes": sorted(held - new)}
        filled = {key: types for key, types in lists.items() if types}
        params["CloudwatchLogsExportConfiguration"] = filled or None
    params["DBPortNumber"] = params.pop("Port", None)
    params["ApplyImmediately"] = wanted.apply_immediately
    params["AllowMajorVersionUpgrade"] = wanted.allow_major_upgrade or None
    return params


def passing_refusals(
    aws: Account, database: Resource, wanted: InstanceArgs | None = None
) -> Callable[[ProviderError], bool]:
    """Return a test for the refusals that pass: a busy database, and a role that is too new."""
    lasting = database.get("state") == "stopped" or statuses.is_broken(database)
    has_role = wanted and wanted.given("monitoring_interval", "monitoring_role", "domain_role")
    unseen = for_a_while(4 * aws.window if has_role else 0, "InvalidParameterValue")

    def passes(error: ProviderError) -> bool:
        if error.code == "InvalidDBInstanceState":
            return not lasting
        return unseen(error) and "role" in str(error).lower()

    return passes


def dropped_history(database: Resource, arguments: Mapping[str, Any]) -> str | None:
    """Return in words the backups and the performance records that a change would delete."""
    lost = []
    days = arguments.get("backup_retention_days")
    if days is not None and days < (database["backup_retention_days"] or 0):
        lost.append(expiry.older_than("backups", days) if days else "its automated backups")
    if database["performance_insights"]:
        days = arguments.get("performance_insights_days") or 0
        if arguments.get("performance_insights") is False:
            lost.append("its Performance Insights records")
        elif expiry.is_shorter(days, database["performance_insights_days"]):
            lost.append(expiry.older_than("Performance Insights records", days))
    return " and ".join(lost) or None


def dropped_secret(database: Resource, arguments: Mapping[str, Any]) -> str | None:
    """Return in words what a new password would delete."""
    return "the secret in which AWS keeps its password" if database["managed_password"] else None
