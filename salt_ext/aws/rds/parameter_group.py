"""RDS parameter groups."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator

from salt_ext.aws.arguments import chunks
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.rds.kind import Group, RdsArgs
from salt_ext.aws.rds.versions import Family
from salt_ext.aws.reading import Read
from salt_ext.core.details import detail
from salt_ext.core.fields import Api, CreateOnly, Fixed, Required
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, part_differences
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, Many, Name, TextMap

_BITS = {"True": "1", "False": "0"}
Values = Annotated[TextMap, AfterValidator(lambda it: {k: _BITS.get(v, v) for k, v in it.items()})]
"""Every engine takes 1 and 0 for a switch."""


class ParameterGroupArgs(RdsArgs):
    family: Annotated[Family | None, Api("DBParameterGroupFamily"), Required, Fixed] = None
    """Such as `postgres16`."""
    description: Annotated[Name | None, Api("Description"), CreateOnly] = None
    """Default: its name."""
    parameters: Values | None = None
    """Merged into those that are set. A static one takes effect at the next reboot."""
    apply_immediately: Flag = True
    """False leaves the dynamic ones for the next reboot too."""


class ParameterGroup(Group[ParameterGroupArgs]):
    """
    Ensure that a parameter group exists, for databases to share.

    A database that is given ``parameters`` has one of its own, and needs no such state.

    .. code-block:: yaml

        tuned:
          aws_rds_parameter_group.present:
            - family: postgres16
            - parameters: {log_min_duration_statement: 500}

    These change in place:

    .. code-block:: yaml

        tuned:
          aws_rds_parameter_group.present:
            - parameters: {log_min_duration_statement: 100, log_connections: True}
    """

    name, noun, arguments = "aws_rds_parameter_group", "parameter group", ParameterGroupArgs
    key, missing = "DBParameterGroupName", ("DBParameterGroupNotFound",)
    valid_name = (r"[a-z](-?[a-z0-9.]){0,254}", "a letter, then letters, digits and single hyphens")
    reading = Read(
        "describe_db_parameter_groups",
        "DBParameterGroups",
        arn=r"rds:pg:(.+)",
        by=key,
        tags="TagList",
        tags_call="list_tags_for_resource",
    )
    reads = ("DescribeDBParameters",)
    outputs: ClassVar = {"id": key, "name": key, "arn": "DBParameterGroupArn", "parameters": None}
    creation = Create(
        "create_db_parameter_group",
        None,
        "DBParameterGroupExists",
        name=key,
        conflicts=("DBParameterGroupAlreadyExists",),
    )
    deletion = Delete(
        "delete_db_parameter_group",
        "DBParameterGroupDeleted",
        held=("InvalidDBParameterGroupState",),
    )

    def _parameters(self, aws: Account, group: Resource, **more: str) -> dict[str, Reply]:
        items = aws.api("rds").all(
            "describe_db_parameters", "Parameters", DBParameterGroupName=group["id"], **more
        )
        return {each["ParameterName"]: each for each in items}

    @detail("parameters")
    def _values(self, aws: Account, group: Resource, wanted: ParameterGroupArgs | None) -> Resource:
        names = list(wanted.parameters or ()) if wanted else None
        return {"parameters": self.values(aws, group, names)}

    def compare(self, wanted: ParameterGroupArgs, found: Resource, name: str) -> Changes:
        if name != "parameters":
            return super().compare(wanted, found, name)
        return part_differences(wanted, {name: found.get(name) or {}}, name)

    def send_create(self, aws: Account, wanted: ParameterGroupArgs, params: Reply) -> Resource:
        return super().send_create(
            aws, wanted, {**params, "Description": wanted.description or wanted.name}
        )

    @operation()
    def values(
        self, aws: Account, group: Found, names: Many[Name] | None = None
    ) -> dict[str, str | None]:
        """Return the parameters that have been set, or those in ``names``."""
        held = self._parameters(aws, group, Source="user")
        # A parameter that was set to its default does not count as the user's.
        if set(names or ()) - held.keys():
            held = self._parameters(aws, group)
        return {name: held.get(name, {}).get("ParameterValue") for name in names or held}

    @operation(
        "ModifyDBParameterGroup",
        updates=["parameters"],
        along_with=["apply_immediately"],
        example="tuned '{work_mem: 8192}'",
    )
    def set_parameters(
        self, aws: Account, group: Found, parameters: Values, apply_immediately: Flag = True
    ) -> Resource:
        """Set these parameters, and leave the others."""
        known, items = self._parameters(aws, group), []
        for name, value in parameters.items():
            if known.get(name, {}).get("ParameterValue") == value:
                continue
            static = known.get(name, {}).get("ApplyType") == "static"
            if static:
                aws.warn(f"The parameter {name} takes effect when a database is next rebooted.")
            method = "immediate" if apply_immediately and not static else "pending-reboot"
            items.append({"ParameterName": name, "ParameterValue": value, "ApplyMethod": method})
        for some in chunks(items, 20):
            self.call(aws, "modify_db_parameter_group", group, Parameters=some)
        return self.shown(aws, group, parameters=parameters)
