"""RDS subnet groups."""

from typing import Annotated, ClassVar

from salt_ext.aws.calls import Create, Delete, Update
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.named import for_a_while
from salt_ext.aws.rds.kind import Group, RdsArgs
from salt_ext.aws.reading import Read
from salt_ext.core.fields import Api, Place, Ref, Required, Selector
from salt_ext.core.resource import Resource
from salt_ext.core.values import Many, Name


class SubnetGroupArgs(RdsArgs):
    subnets: Annotated[
        Many[Name] | None,
        Api("SubnetIds", "Subnets[].SubnetIdentifier"),
        Ref("aws_subnet", enforced=False),
        Required,
        Place,
        Selector,
    ] = None
    """In two zones or more."""
    description: Annotated[Name | None, Api("DBSubnetGroupDescription")] = None
    """Default: its name."""


class SubnetGroup(Group[SubnetGroupArgs]):
    """
    Ensure that a subnet group exists, for databases to share.

    A database that is given ``subnets`` has one of its own, and needs no such state.

    .. code-block:: yaml

        web-b:
          aws_subnet.present:
            - vpc: main
            - cidr_block: 10.0.2.0/24
            - zone: us-east-1b

        databases:
          aws_rds_subnet_group.present:
            - subnets: [web-a, web-b]

    These change in place:

    .. code-block:: yaml

        databases:
          aws_rds_subnet_group.present:
            - description: For all databases
    """

    name, noun, arguments = "aws_rds_subnet_group", "subnet group", SubnetGroupArgs
    key, missing = "DBSubnetGroupName", ("DBSubnetGroupNotFoundFault",)
    valid_name = (r"[a-z0-9][a-z0-9._ -]{0,254}", "up to 255 letters, digits, spaces and ._-")
    reading = Read(
        "describe_db_subnet_groups",
        "DBSubnetGroups",
        arn=r"rds:subgrp:(.+)",
        by=key,
        tags="TagList",
        tags_call="list_tags_for_resource",
    )
    outputs: ClassVar = {"id": key, "name": key, "arn": "DBSubnetGroupArn", "vpc_id": "VpcId"}
    creation = Create(
        "create_db_subnet_group",
        None,
        "DBSubnetGroupExists",
        name=key,
        conflicts=("DBSubnetGroupAlreadyExists",),
        # It is often an account's first call to RDS, which then makes its own role.
        needs=("iam:CreateServiceLinkedRole",),
    )
    deletion = Delete(
        "delete_db_subnet_group", "DBSubnetGroupDeleted", held=("InvalidDBSubnetGroupStateFault",)
    )

    def send_create(self, aws: Account, wanted: SubnetGroupArgs, params: Reply) -> Resource:
        params["DBSubnetGroupDescription"] = wanted.description or wanted.name
        # RDS learns of a new subnet later than EC2 does.
        lagging = for_a_while(aws.window, "InvalidSubnet", "InvalidParameterValue")
        return self.create_once(aws, wanted.name, wanted.tags, params, lagging)

    modify = Update(
        "modify_db_subnet_group",
        "subnets",
        "description",
        together=True,
        text="Change the group's subnets or its description.",
    )
