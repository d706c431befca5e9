"""What the state of an RDS database takes."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.aws.kms.reference import KMS_KEY
from salt_ext.aws.rds.kind import RdsArgs
from salt_ext.aws.rds.parameter_group import Values
from salt_ext.aws.rds.versions import Engine, Family
from salt_ext.core.fields import (
    Api,
    CreateOnly,
    Fixed,
    Grants,
    Hidden,
    Place,
    Ref,
    Selector,
    WriteOnly,
)
from salt_ext.core.values import Count, Flag, Many, Name, SecretText, Word, yes_or_no

FinalSnapshot = Annotated[bool | Word, BeforeValidator(yes_or_no)]
_EITHER = (
    ("subnets", "subnet_group"),
    ("parameters", "parameter_group"),
    ("password", "replica_of"),
    ("password_pillar", "replica_of"),
    ("snapshot", "replica_of"),
)


def _offered_days(days: int) -> int:
    if days not in (7, 731, *range(31, 714, 31)):
        raise ValueError(f"AWS offers 7, 731, and the multiples of 31 between them, not {days}")
    return days


_InsightsDays = Annotated[Count, AfterValidator(_offered_days)]
_LogTypes = Annotated[Many[Word], AfterValidator(lambda types: sorted({*types}))]


class InstanceArgs(RdsArgs):
    engine: Annotated[Engine | None, Api("Engine"), Fixed] = None
    """Such as `postgres` or `mysql`. Required for a new one."""
    engine_version: Annotated[Name | None, Api("EngineVersion")] = None
    """In quotes. `'16'` is any 16.x, and so is a minor version that AWS has since upgraded."""
    instance_class: Annotated[Word | None, Api("DBInstanceClass")] = None
    """Such as `db.t4g.micro`. Required for a new one."""
    storage: Annotated[Count | None, Api("AllocatedStorage")] = None
    """At least so many GiB. It grows by a tenth or more, and never shrinks."""
    max_storage: Annotated[Count | None, Api("MaxAllocatedStorage")] = None
    """Up to where RDS grows it by itself."""
    storage_type: Annotated[Word | None, Api("StorageType")] = None
    """Such as `gp3` or `io2`."""
    iops: Annotated[Count | None, Api("Iops")] = None
    """Required for io1 and io2. A gp3 disk takes it from 400 GiB on."""
    username: Annotated[Name | None, Api("MasterUsername"), Fixed] = None
    """Of the administrator. Required for a new one."""
    password: Annotated[SecretText | None, Api("MasterUserPassword"), Hidden, WriteOnly] = Field(
        None, repr=False
    )
    """A changed one is sent once. By default AWS makes one, and keeps it in `secret_arn`."""
    password_pillar: Name | None = None
    """The pillar key that holds the password, which then stays out of Salt's cache of the SLS."""
    database: Annotated[Name | None, Api("DBName"), CreateOnly] = None
    """A database to create in it."""
    port: Annotated[Count | None, Api("Port", "Port || Endpoint.Port")] = None
    """Default: the engine's."""
    encrypted: Annotated[Flag | None, Api("StorageEncrypted", default=False), Fixed] = None
    """A new one is."""
    kms_key: Annotated[Name | None, Api("KmsKeyId"), KMS_KEY, Fixed] = None
    """The key that encrypts it. Default: AWS's key for RDS."""
    public: Annotated[Flag | None, Api("PubliclyAccessible", default=False), Grants(False)] = None
    """Whether it has a public address. A new one has none."""
    subnets: Annotated[Many[Name] | None, Ref("aws_subnet", enforced=False), Place, Selector] = None
    """In two zones or more. They become a subnet group of the database's name."""
    subnet_group: Annotated[
        Word | None,
        Api("DBSubnetGroupName", "DBSubnetGroup.DBSubnetGroupName"),
        Ref("aws_rds_subnet_group", "name", as_is="default$"),
        Fixed,
        Place,
        Selector,
    ] = None
    """A shared group, in place of `subnets`."""
    security_groups: Annotated[
        Many[Name] | None,
        Api("VpcSecurityGroupIds", "VpcSecurityGroups[?Status != 'removing'].VpcSecurityGroupId"),
        Ref("aws_security_group"),
    ] = None
    """Default: the VPC's default group."""
    parameters: Values | None = None
    """The engine's settings. They become a parameter group of the database's name."""
    parameter_family: Family | None = None
    """Of that group. Default: the engine version's."""
    parameter_group: Annotated[
        Word | None,
        Api("DBParameterGroupName", "DBParameterGroups[0].DBParameterGroupName"),
        Ref("aws_rds_parameter_group", "name", as_is=r"default\."),
    ] = None
    """A shared group, in place of `parameters`."""
    option_group: Annotated[
        Name | None,
        Api(
            "OptionGroupName",
            "OptionGroupMemberships[?!contains(Status, 'remov')] | [0].OptionGroupName",
        ),
    ] = None
    """The name of one that exists."""
    zone: Annotated[Word | None, Api("AvailabilityZone"), CreateOnly] = None
    """Default: AWS's choice."""
    multi_az: Annotated[Flag | None, Api("MultiAZ", default=False)] = None
    """Keep a standby in another zone."""
    backup_retention_days: Annotated[Count | None, Field(le=35), Api("BackupRetentionPeriod")] = (
        None
    )
    """0 turns automated backups off."""
    backup_window: Annotated[Name | None, Api("PreferredBackupWindow")] = None
    """In UTC, such as `03:00-04:00`."""
    maintenance_window: Annotated[Word | None, Api("PreferredMaintenanceWindow")] = None
    """In UTC, such as `sun:05:00-sun:06:00`."""
    auto_minor_upgrade: Annotated[Flag | None, Api("AutoMinorVersionUpgrade", default=True)] = None
    """Whether AWS upgrades the minor version by itself."""
    copy_tags_to_snapshot: Annotated[Flag | None, Api("CopyTagsToSnapshot", default=False)] = None
    """Whether its snapshots get its tags."""
    deletion_protection: Annotated[Flag | None, Api("DeletionProtection", default=False)] = None
    """AWS refuses to delete it."""
    license_model: Annotated[Word | None, Api("LicenseModel")] = None
    """Such as `license-included`."""
    character_set: Annotated[Name | None, Api("CharacterSetName"), CreateOnly] = None
    """For Oracle."""
    monitoring_interval: Annotated[Count | None, Api("MonitoringInterval")] = None
    """The seconds between the readings of Enhanced Monitoring."""
    monitoring_role: Annotated[
        Name | None, Api("MonitoringRoleArn"), Ref("aws_iam_role", "arn", as_is="arn:")
    ] = None
    """The role that sends those to CloudWatch Logs."""
    iam_authentication: Annotated[
        Flag | None,
        Api("EnableIAMDatabaseAuthentication", "IAMDatabaseAuthenticationEnabled", default=False),
        Grants(False),
    ] = None
    """Whether its users may log in with a token from IAM."""
    log_exports: Annotated[
        _LogTypes | None,
        Api("EnableCloudwatchLogsExports", "sort(EnabledCloudwatchLogsExports || `[]`)"),
    ] = None
    """All the logs that it sends to CloudWatch Logs, such as `[postgresql, upgrade]`."""
    performance_insights: Annotated[
        Flag | None, Api("EnablePerformanceInsights", "PerformanceInsightsEnabled", default=False)
    ] = None
    """Whether Performance Insights records its load."""
    performance_insights_days: Annotated[
        _InsightsDays | None, Api("PerformanceInsightsRetentionPeriod")
    ] = None
    """Turns that on, and keeps the records for 7 days, a multiple of 31, or 731. Default: 7."""
    domain: Annotated[Name | None, Api("Domain", "DomainMemberships[0].Domain"), CreateOnly] = None
    """The id of the Active Directory that it joins."""
    domain_role: Annotated[
        Name | None, Api("DomainIAMRoleName", "DomainMemberships[0].IAMRoleName"), CreateOnly
    ] = None
    """The name of the role with which it does so."""
    replica_of: Annotated[
        Name | None,
        Api("SourceDBInstanceIdentifier", "ReadReplicaSourceDBInstanceIdentifier"),
        Ref("aws_rds_instance", "name", as_is="arn:"),
        Fixed,
    ] = None
    """The database that it is a read replica of, and takes its engine and its users from."""
    snapshot: Annotated[Name | None, Api("DBSnapshotIdentifier"), CreateOnly] = None
    """The name or the ARN of a snapshot from which a new one takes its data, engine and users."""
    apply_immediately: Flag = True
    """Make changes now, with those that were pending. False waits for the maintenance window."""
    allow_major_upgrade: Flag = False
    """Allow an `engine_version` of a later major version. That cannot be undone."""
    final_snapshot: FinalSnapshot = True
    """What a delete leaves: a snapshot named after it and the time, one of this name, or False."""

    @model_validator(mode="after")
    def _consistent(self) -> "InstanceArgs":
        for pair in _EITHER:
            if len(self.given(*pair)) == 2:
                raise ValueError("give `{}` or `{}`, not both".format(*pair))
        if self.kms_key and self.encrypted is False:
            raise ValueError("`kms_key` contradicts `encrypted: False`")
        if self.performance_insights_days:
            if self.performance_insights is False:
                raise ValueError("`performance_insights_days` needs `performance_insights`")
            self.performance_insights = True
        for name in ("subnets", "security_groups"):
            if getattr(self, name) == []:
                raise ValueError(f"`{name}` is empty; give some, or leave the argument out")
        return self
