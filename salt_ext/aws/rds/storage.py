"""Which sizes and IOPS RDS takes for a database's disk."""

from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource

_DISK = ("storage", "storage_type", "iops")
_GP3_BASELINE = 3000


def has_fixed_iops(disk: Resource) -> bool:
    """Return whether the disk is gp3, and too small for RDS to take any `iops`."""
    engine = disk.get("engine") or ""
    if disk.get("storage_type") != "gp3" or not disk.get("storage") or "sqlserver" in engine:
        return False
    return bool(disk["storage"] < (200 if "oracle" in engine else 400))


def check_iops(disk: Resource, iops: int | None) -> None:
    """Refuse ``iops`` that the disk cannot have."""
    if iops not in (None, _GP3_BASELINE) and has_fixed_iops(disk):
        raise InputError(
            f"A gp3 disk of {disk['storage']} GiB always has {_GP3_BASELINE} IOPS. Leave `iops` "
            "out, or raise `storage` to 400 GiB (200 for Oracle)."
        )


def after(changed: Resource, database: Resource) -> Resource:
    """Return the database's disk as it will be once the ``changed`` settings have been sent."""
    disk = {key: changed.get(key, database[key]) for key in ("engine", *_DISK)}
    held = database["storage"] or 0
    size = disk["storage"] or 0
    if size > held and "sqlserver" not in (disk["engine"] or ""):
        # RDS may refuse to grow a disk by less than a tenth, though it documents rounding up.
        disk["storage"] = max(size, -(-held * 11 // 10))
    return disk


def request(changed: Resource, database: Resource) -> Resource:
    """Return the `storage` and `iops` to send with a change. RDS wants the two together."""
    if changed.keys().isdisjoint(_DISK):
        return {}
    disk = after(changed, database)
    check_iops(disk, changed.get("iops"))
    was_gp3 = disk["storage_type"] == database["storage_type"] == "gp3"
    raised = was_gp3 and (database["iops"] or 0) > _GP3_BASELINE
    iops = disk["iops"] if raised or disk["storage_type"] in ("io1", "io2") else changed.get("iops")
    return {"storage": disk["storage"], "iops": None if has_fixed_iops(disk) else iops}
