"""The subnet group and the parameter group that a database's state makes, under its own name."""

from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.rds.kind import PART_OF, Group
from salt_ext.aws.rds.parameter_group import ParameterGroup
from salt_ext.aws.rds.subnet_group import SubnetGroup
from salt_ext.core.errors import InputError
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, mark_of

SUBNETS, PARAMETERS = SubnetGroup(), ParameterGroup()


def find(reader: Reader, kind: Group[Any], database: str) -> Resource | None:
    """Return the database's own group of this kind, if it has one."""
    group = reader.find(kind.name, database)
    return group if group and mark_of(group, PART_OF) == database else None


def check_name_is_free(reader: Reader, kind: Group[Any], database: str) -> None:
    """Refuse a group that has the database's name and is not its own."""
    if reader.find(kind.name, database) and not find(reader, kind, database):
        argument = kind.noun.replace(" ", "_")
        raise InputError(
            f"A {kind.noun} {database} exists, and is not this database's own. "
            f"Use it with `{argument}: {database}`, or remove it."
        )


def set_subnets(aws: Account, database: str, subnets: list[str]) -> str:
    """Create or change the database's subnet group, and return its name."""
    if not (group := SUBNETS.part(aws, database)):
        SUBNETS.create_part(aws, database, subnets=subnets)
    elif set(group["subnet_ids"]) != set(subnets):
        SUBNETS.modify(aws, group, subnets=subnets)
    return database


def set_parameters(
    aws: Account, database: Resource, values: dict[str, str], family: str | None
) -> str:
    """Create or change the database's parameter group, and return its name."""
    name = str(database["name"])
    if not (group := PARAMETERS.part(aws, name)):
        group = PARAMETERS.create_part(aws, name, family=family or _family(aws, database))
    PARAMETERS.set_parameters(aws, group, values)
    return name


def _family(aws: Account, database: Resource) -> str:
    engine, version = database["engine"], database["engine_version"]
    families = aws.api("rds").all(
        "describe_db_engine_versions",
        "DBEngineVersions[].DBParameterGroupFamily",
        Engine=engine,
        EngineVersion=version,
        DefaultOnly=None if version else True,
    )
    if not families:
        raise InputError(
            f"RDS offers no {engine} {version or ''}. Check that, or give `parameter_family`."
        )
    return str(families[0])
