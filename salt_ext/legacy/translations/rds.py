"""``boto_rds``."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, model_validator

from salt_ext.aws.arguments import spelled
from salt_ext.aws.rds.instance import Instance
from salt_ext.aws.rds.instance_arguments import InstanceArgs
from salt_ext.aws.rds.parameter_group import ParameterGroup
from salt_ext.aws.rds.subnet_group import SubnetGroup
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list, label
from salt_ext.core.values import Count, Document, Flag, Many, Name, SecretText, Word
from salt_ext.legacy.arguments import AsText, OldState, OldTags, unsupported
from salt_ext.legacy.job import Job

_OF_BOTH = {
    "db_instance_class": "instance_class",
    "availability_zone": "zone",
    "auto_minor_version_upgrade": "auto_minor_upgrade",
    "option_group_name": "option_group",
    "publicly_accessible": "public",
    "db_parameter_group_name": "parameter_group",
    **{same: same for same in ("port", "iops", "tags")},
}
_NoCluster = Annotated[None, unsupported("declare a cluster's member with `aws_resource`")]
_NoHsm = Annotated[None, unsupported("AWS has retired CloudHSM Classic")]


class _Rds(OldState):
    service = "rds"

    tags: OldTags | None = None
    """A removal ignores them, as it did."""


class _Database(Instance):
    def __init__(self, create_only: Any = ()) -> None:
        self.create_only = tuple(create_only)

    def plan_delete(self, reader: Reader, wanted: InstanceArgs, found: Resource) -> Iterator[Step]:
        if "final_snapshot" not in wanted.model_fields_set:
            raise InputError(
                f"To delete the database {label(found)}, give `final_db_snapshot_identifier` or "
                "`skip_final_snapshot: True`."
            )
        return super().plan_delete(reader, wanted, found)


class _Settings(_Rds):
    db_instance_class: Word | None = None
    availability_zone: Word | None = None
    port: Count | None = None
    auto_minor_version_upgrade: Flag | None = None
    iops: Count | None = None
    option_group_name: Name | None = None
    publicly_accessible: Flag | None = None
    db_parameter_group_name: Word | None = None


class Present(_Settings):
    exclusive = (("availability_zone", "multi_az"),)
    plain: ClassVar = {
        **_OF_BOTH,
        "allocated_storage": "storage",
        "master_username": "username",
        "master_user_password": "password",
        "db_name": "database",
        "db_subnet_group_name": "subnet_group",
        "preferred_maintenance_window": "maintenance_window",
        "preferred_backup_window": "backup_window",
        "backup_retention_period": "backup_retention_days",
        "storage_encrypted": "encrypted",
        "kms_keyid": "kms_key",
        "character_set_name": "character_set",
        "monitoring_role_arn": "monitoring_role",
        "domain_iam_role_name": "domain_role",
        **{same: same for same in ("engine", "engine_version", "storage_type", "multi_az")},
        **{same: same for same in ("license_model", "copy_tags_to_snapshot", "domain")},
        "monitoring_interval": "monitoring_interval",
    }
    reshaped: ClassVar = dict.fromkeys(
        ("vpc_security_group_ids", "vpc_security_groups"), "security_groups"
    )

    allocated_storage: Count
    db_instance_class: Word
    engine: Word
    master_username: Name
    master_user_password: SecretText = Field(repr=False)
    db_name: Name | None = None
    storage_type: Word | None = None
    vpc_security_group_ids: Many[Name] | None = None
    vpc_security_groups: Many[Name] | None = None
    db_subnet_group_name: Word | None = None
    preferred_maintenance_window: Word | None = None
    storage_encrypted: Flag = False
    kms_keyid: Name | None = None
    backup_retention_period: Count | None = None
    preferred_backup_window: Name | None = None
    multi_az: Flag | None = None
    engine_version: Annotated[Name, AsText] | None = None
    license_model: Word | None = None
    character_set_name: Name | None = None
    copy_tags_to_snapshot: Flag | None = None
    domain: Name | None = None
    domain_iam_role_name: Name | None = None
    monitoring_interval: Count | None = None
    monitoring_role_arn: Name | None = None
    wait_status: Annotated[str, spelled("available", "modifying", "backing-up")] | None = None
    """Any is met: the state always waits until the database is available."""
    promotion_tier: Count | None = None
    """It means something only in a cluster."""
    db_security_groups: Annotated[None, unsupported("AWS has retired EC2-Classic")] = None
    db_cluster_identifier: _NoCluster = None
    tde_credential_arn: _NoHsm = None
    tde_credential_password: _NoHsm = None

    def perform(self, job: Job) -> None:
        groups = [*(self.vpc_security_group_ids or ()), *(self.vpc_security_groups or ())]
        native = self.native(security_groups=groups or None)
        job.converge(_Database(native), "present", self.name, native)


class ReplicaPresent(_Settings):
    plain: ClassVar = {**_OF_BOTH, "source": "replica_of"}

    source: Name

    def perform(self, job: Job) -> None:
        native = self.native()
        kind = _Database(native.keys() - {"parameter_group"})
        job.converge(kind, "present", self.name, native | {"apply_immediately": False})


class Absent(_Rds):
    exclusive = (("skip_final_snapshot", "final_db_snapshot_identifier", "final_snapshot"),)

    skip_final_snapshot: Flag = False
    final_db_snapshot_identifier: Word | None = None
    final_snapshot: Flag = False
    """Not an old argument: leave one that is named after the database and the time."""
    wait_for_deletion: Flag = True
    """Either is met: the state always waits until the database is gone."""

    def perform(self, job: Job) -> None:
        snapshot = self.final_db_snapshot_identifier or self.final_snapshot or None
        native = self.native(final_snapshot=False if self.skip_final_snapshot else snapshot)
        job.converge(_Database(), "absent", self.name, native)


class _SubnetGroup(SubnetGroup):
    create_only = ("subnets", "description", "tags")


class SubnetGroupPresent(_Rds):
    needed = (("subnet_ids", "subnet_names"),)
    plain: ClassVar = {"description": "description", "tags": "tags"}
    reshaped: ClassVar = {"subnet_ids": "subnets", "subnet_names": "subnets"}

    description: Name
    subnet_ids: Many[Name] | None = None
    subnet_names: Many[Name] | None = None

    def perform(self, job: Job) -> None:
        native = self.native(subnets=self.subnet_ids or self.subnet_names)
        job.converge(_SubnetGroup(), "present", self.name, native)


class SubnetGroupAbsent(_Rds):
    def perform(self, job: Job) -> None:
        job.converge(SubnetGroup(), "absent", self.name)


class _ParameterGroup(ParameterGroup):
    create_only = ("family", "tags")


class ParameterPresent(_Rds):
    plain: ClassVar = {
        "db_parameter_group_family": "family",
        "description": "description",
        "tags": "tags",
    }

    db_parameter_group_family: Word
    description: Name
    parameters: Annotated[list[Document], BeforeValidator(as_list)] | None = None
    apply_method: Annotated[str, spelled("pending-reboot", "immediate")] = "pending-reboot"

    @model_validator(mode="after")
    def _filled(self) -> "ParameterPresent":
        if empty := [key for it in self.parameters or () for key in it if it[key] is None]:
            raise ValueError(f"`parameters`: {empty[0]} has no value")
        return self

    def perform(self, job: Job) -> None:
        values = {
            name: ("off", "on")[value] if isinstance(value, bool) else str(value)
            for each in self.parameters or ()
            for name, value in each.items()
        }
        native = self.native(
            parameters=values or None, apply_immediately=self.apply_method == "immediate"
        )
        job.converge(_ParameterGroup(), "present", self.name, native)


class ParameterAbsent(_Rds):
    def perform(self, job: Job) -> None:
        job.converge(ParameterGroup(), "absent", self.name)
