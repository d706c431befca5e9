"""Engines and their versions. AWS raises the minor version by itself, and never goes back."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator

from salt_ext.aws.client import Account
from salt_ext.aws.failures import DENIED
from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource
from salt_ext.core.values import Word

_ENGINES = r"postgres|mysql|mariadb|docdb|neptune|aurora(-\S+)?|(oracle|sqlserver|db2|custom)-\S+"


def _as_rds_spells_it(name: str) -> str:
    return re.sub(r"^postgresql(?=\d|$)", "postgres", name)


def _known_engine(engine: str) -> str:
    if not re.fullmatch(_ENGINES, engine):
        raise ValueError(
            f"RDS has no engine {engine!r:.60}. Give postgres, mysql, mariadb, or an edition such "
            "as oracle-ee, sqlserver-ex or db2-se"
        )
    return engine


Family = Annotated[Word, AfterValidator(_as_rds_spells_it)]
"""The family of a parameter group, such as ``postgres16``."""
Engine = Annotated[Family, AfterValidator(_known_engine)]


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)]


def _major(engine: str, version: str) -> list[int]:
    numbers = _numbers(version)
    two_parts = engine in ("mysql", "mariadb") or (engine == "postgres" and numbers < [10])
    return numbers[: 1 + two_parts]


def is_due(wanted: str, found: Resource, allow_major: bool) -> bool:
    """Return whether ``found`` has yet to be upgraded. Refuse a change that RDS cannot make."""
    held, engine = found["engine_version"] or wanted, found["engine"]
    if f"{held}.".startswith(f"{wanted}."):
        return False
    same_major = _major(engine, held) == _major(engine, wanted)
    if _numbers(wanted) < _numbers(held):
        if same_major and found["auto_minor_upgrade"]:
            return False
        raise InputError(
            f"The database {found['name']} has version {held}, and RDS cannot go back to {wanted}. "
            f"Set `engine_version: '{held}'`."
        )
    if not same_major and not allow_major:
        raise InputError(
            f"From {held} to {wanted} is a major upgrade of the database {found['name']}, which "
            "cannot be undone. To allow it, set `allow_major_upgrade: True`."
        )
    return True


def check_offered(aws: Account, engine: str, instance_class: str, version: str | None) -> bool:
    """Fail if RDS does not offer the engine on this class. Return False if it will not say."""

    def offered(**narrowed: str) -> Iterator[str]:
        return aws.api("rds").each(
            "describe_orderable_db_instance_options",
            "OrderableDBInstanceOptions[].EngineVersion",
            Engine=engine,
            done=DENIED,
            **narrowed,
        )

    held = offered(DBInstanceClass=instance_class)
    if any(not version or f"{each}.".startswith(f"{version}.") for each in held):
        return True
    if any(offered()):
        raise InputError(
            f"RDS offers no {engine}{f' {version}' if version else ''} on {instance_class} in "
            f"{aws.region}. Correct `instance_class` or `engine_version`."
        )
    aws.warn(f"Could not check that RDS offers {engine} on {instance_class}.")
    return False
