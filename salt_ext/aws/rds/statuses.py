"""The statuses of a database that no waiting ends, and what mends each of them."""

from collections.abc import Iterable

from salt_ext.core.kind import REPLACE_IT
from salt_ext.core.resource import Resource

INCOMPATIBLE_PARAMETERS = "incompatible-parameters"
PASSING = ("creating", "backing-up", "modifying", "upgrading", "rebooting", "starting")
"""A database in one of these becomes available by itself."""

_RESTORE_IT = "RDS cannot recover it. Delete it, and declare it again with a `snapshot`."
ADVICE = {
    "failed": _RESTORE_IT,
    "restore-error": _RESTORE_IT,
    "incompatible-create": REPLACE_IT,
    "incompatible-restore": REPLACE_IT,
    "incompatible-network": (
        "Its subnets are gone or have no free address. Mend those, and start the database."
    ),
    "incompatible-option-group": (
        "Correct the options in its option group, or give another `option_group`."
    ),
    INCOMPATIBLE_PARAMETERS: (
        "Correct its `parameters`. If they are in a shared group, correct that group and call "
        "aws_rds_instance.reboot."
    ),
    "inaccessible-encryption-credentials": (
        "RDS has lost the use of its key. Enable the key, delete the database, and declare it "
        "again with a `snapshot`."
    ),
    "inaccessible-encryption-credentials-recoverable": (
        "RDS cannot use its key. Enable the key, and start the database."
    ),
    "insufficient-capacity": (
        "AWS has no room for its class in its zone. Give another `instance_class`, or wait."
    ),
    "storage-full": "Raise its `storage`.",
}
_MENDED_BY = {
    "incompatible-option-group": {"option_group"},
    INCOMPATIBLE_PARAMETERS: {"parameters", "parameter_group"},
    "insufficient-capacity": {"instance_class"},
    "storage-full": {"storage", "max_storage"},
}
_NEVER_WORKED = ("failed", "incompatible-create", "incompatible-restore", "incompatible-network")


def is_broken(database: Resource) -> bool:
    return database.get("state") in ADVICE


def may_mend(database: Resource, arguments: Iterable[str]) -> bool:
    """Return whether a change to these arguments may end the database's status."""
    return not _MENDED_BY.get(database["state"], set()).isdisjoint(arguments)


def takes_snapshot(database: Resource) -> bool:
    """Return whether a delete can leave a snapshot. A replica or a failed database leaves none."""
    return not database.get("replica_of") and database.get("state") not in _NEVER_WORKED
