"""The statuses of a database that no waiting ends, and what mends each of them."""

from dataclasses import dataclass

from salt_ext.core.resource import Resource

INCOMPATIBLE_PARAMETERS = "incompatible-parameters"
PASSING = ("creating", "backing-up", "modifying", "upgrading", "rebooting", "starting")
"""A database in one of these becomes available by itself."""


@dataclass(frozen=True)
class Fault:
    advice: str
    mended_by: tuple[str, ...] = ()
    """The arguments of the state whose change may end the status."""


_MAKE_AGAIN = Fault("RDS cannot recover it. Delete it, and declare it again with a `snapshot`.")
_FAULTS = {
    "failed": _MAKE_AGAIN,
    "restore-error": _MAKE_AGAIN,
    "incompatible-restore": _MAKE_AGAIN,
    "incompatible-create": Fault("Its events name the cause. Delete it, and declare it again."),
    "incompatible-network": Fault(
        "Its subnets are gone or have no free address. Mend those, and start the database."
    ),
    "incompatible-option-group": Fault(
        "Correct the options in its option group, or give another `option_group`.",
        ("option_group",),
    ),
    INCOMPATIBLE_PARAMETERS: Fault(
        "Correct its `parameters`. If they are in a shared group, correct that group and call "
        "aws_rds_instance.reboot.",
        ("parameters", "parameter_group"),
    ),
    "inaccessible-encryption-credentials": Fault(
        "RDS has lost the use of its key. Enable the key, delete the database, and declare it "
        "again with a `snapshot`."
    ),
    "inaccessible-encryption-credentials-recoverable": Fault(
        "RDS cannot use its key. Enable the key, and start the database."
    ),
    "insufficient-capacity": Fault(
        "AWS has no room for its class in its zone. Give another `instance_class`, or wait.",
        ("instance_class",),
    ),
    "storage-full": Fault("Raise its `storage`.", ("storage", "max_storage")),
}


def fault_of(database: Resource) -> Fault | None:
    """Return what is wrong with the database, or None if it works or is only busy."""
    return _FAULTS.get(database.get("state") or "")


def takes_snapshot(database: Resource) -> bool:
    """Return whether a delete can leave a snapshot. A replica or a failed database leaves none."""
    never_worked = ("failed", "incompatible-restore", "incompatible-network")
    return not database.get("replica_of") and database.get("state") not in never_worked
