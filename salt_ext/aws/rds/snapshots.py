"""Snapshots of a database: taking one, and checking that a state can be restored from one."""

import time
from collections.abc import Callable, Mapping

from salt_ext.aws import tagging, waiters
from salt_ext.aws.client import Account
from salt_ext.aws.rds import versions
from salt_ext.aws.rds.instance_arguments import InstanceArgs
from salt_ext.core import clock
from salt_ext.core.errors import Exists, InputError, ProviderError
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet

_KEYS = {
    "id": "DBSnapshotIdentifier",
    "arn": "DBSnapshotArn",
    "state": "Status",
    "database": "DBInstanceIdentifier",
    "engine": "Engine",
    "engine_version": "EngineVersion",
    "storage": "AllocatedStorage",
    "storage_type": "StorageType",
    "username": "MasterUsername",
    "encrypted": "Encrypted",
    "kms_key": "KmsKeyId",
}


def timed_name(prefix: str) -> str:
    """Return a snapshot name that ends in the current time, in UTC."""
    return f"{prefix}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime(clock.now()))}"


def find(aws: Account, name: str) -> Resource | None:
    """Return the snapshot with this name or ARN. Another account's is known only by its ARN."""
    own_prefix = name.startswith("arn:") and f":{aws.region}:{aws.account()}:snapshot:"
    if own_prefix and own_prefix in name:
        name = name.partition(own_prefix)[2]
    items = aws.api("rds").all(
        "describe_db_snapshots",
        "DBSnapshots",
        DBSnapshotIdentifier=name,
        IncludeShared=name.startswith("arn:") or None,
        done=["DBSnapshotNotFound"],
    )
    return {key: items[0].get(field) for key, field in _KEYS.items()} if items else None


def need(aws: Account, name: str) -> Resource:
    """Return the snapshot, or fail."""
    if snapshot := find(aws, name):
        return snapshot
    raise InputError(
        f"No snapshot of a database is named {name!r} in {aws.region}. Check `snapshot` and the "
        "region; one that another account shares needs its ARN."
    )


def wait(aws: Account, name: str) -> None:
    """Wait until the snapshot is complete."""
    params = {"DBSnapshotIdentifier": name}
    waiters.wait(aws, "rds", "DBSnapshotComplete", params, f"the snapshot {name}")


def take(
    aws: Account,
    database: Resource,
    name: str,
    tags: Mapping[str, str] | None,
    busy: Callable[[ProviderError], object],
) -> Resource:
    """Take a snapshot, and return it once it is complete. ``busy`` tells refusals that pass."""
    unanswered: list[ProviderError] = []

    def begun(error: ProviderError) -> bool:
        """Return whether an earlier try, which got no reply, has started the snapshot."""
        if error.uncertain:
            unanswered.append(error)
        taken = error.code == "DBSnapshotAlreadyExists"
        if taken and not unanswered:
            raise _exists(name)
        return taken

    if find(aws, name):
        raise _exists(name)
    aws.api("rds").create_db_snapshot(
        DBInstanceIdentifier=database["id"],
        DBSnapshotIdentifier=name,
        Tags=tagging.to_api(tags) if tags else None,
        sending=lambda: None,
        done=begun,
        lagging=lambda error: error.uncertain or busy(error),
    )
    wait(aws, name)
    return aws.wait(f"the snapshot {name} to show", lambda: _shown(aws, name), aws.window)


def _exists(name: str) -> Exists:
    """To return the old snapshot would pass it off as a backup of today's data."""
    return Exists(f"The snapshot {name} exists. Choose another name, or leave the name out.")


def _shown(aws: Account, name: str) -> Resource:
    if snapshot := find(aws, name):
        return snapshot
    raise NotYet("not visible")


def check_restorable(wanted: InstanceArgs, snapshot: Resource) -> None:
    """Refuse a state that a database restored from ``snapshot`` could never satisfy."""
    held = {
        "engine": snapshot["engine"],
        "username": snapshot["username"],
        # A restore can add encryption, and cannot take it away.
        "encrypted": snapshot["encrypted"] or None,
    }
    for name, value in wanted.given(*held).items():
        if held[name] not in (None, value):
            raise InputError(
                f"The snapshot {snapshot['id']} has `{name}: {held[name]}`, which a restore keeps. "
                f"Correct `{name}`, or leave it out."
            )
    if wanted.engine_version:
        upgrades = wanted.auto_minor_upgrade is not False
        restored = {**snapshot, "name": wanted.name, "auto_minor_upgrade": upgrades}
        # The snapshot stays as it is, so a major upgrade of the copy needs no consent.
        versions.is_due(wanted.engine_version, restored, allow_major=True)
