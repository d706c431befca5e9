"""RDS databases."""

import dataclasses
from collections.abc import Iterator
from typing import Any, ClassVar

from salt_ext.aws import hidden, tagging
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kms import snapshots as kms_snapshots
from salt_ext.aws.kms.reference import KMS_KEY, key_spelling
from salt_ext.aws.named import settings
from salt_ext.aws.rds import (
    creating,
    modification,
    own_groups,
    replicas,
    snapshots,
    statuses,
    storage,
    versions,
)
from salt_ext.aws.rds.instance_arguments import FinalSnapshot, InstanceArgs
from salt_ext.aws.rds.kind import PART_OF, RdsKind
from salt_ext.aws.rds.own_groups import PARAMETERS, SUBNETS
from salt_ext.aws.rds.parameter_group import Values
from salt_ext.aws.reading import Read
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import HIDDEN, Changes, Plan, Resolved, Step, change, part_differences
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label, mark_of
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, SecretText, Word
from salt_ext.core.wait import NotYet, within

_LAST = (
    *("iam_authentication", "log_exports", "performance_insights", "performance_insights_days"),
    "snapshot",
)
"""The last parameters of ``create``, whose earlier ones keep their positions."""


class Instance(RdsKind[InstanceArgs]):
    """
    Ensure that an RDS database exists and is available. A new one is private and encrypted.

    .. code-block:: yaml

        web-b:
          aws_subnet.present:
            - vpc: main
            - cidr_block: 10.0.2.0/24
            - zone: us-east-1b

        main-db:
          aws_rds_instance.present:
            - engine: postgres
            - engine_version: '16'
            - instance_class: db.t4g.micro
            - storage: 20
            - username: shop
            - subnets: [web-a, web-b]

    These change in place:

    .. code-block:: yaml

        main-db:
          aws_rds_instance.present:
            - instance_class: db.t4g.small
            - max_storage: 100
            - storage: 40
            - storage_type: gp3
            - security_groups: [web]
            - parameter_family: postgres16
            - parameters: {log_min_duration_statement: 500}
            - multi_az: True
            - backup_retention_days: 14
            - backup_window: 03:00-04:00
            - maintenance_window: sun:05:00-sun:06:00
            - auto_minor_upgrade: False
            - deletion_protection: True
    """

    name, noun, arguments = "aws_rds_instance", "database", InstanceArgs
    key, missing = "DBInstanceIdentifier", ("DBInstanceNotFound",)
    valid_name = (
        r"(?=.{1,63}$)[a-z](-?[a-z0-9])*",
        "a letter, then up to 62 letters, digits and single hyphens",
    )
    reading = Read(
        "describe_db_instances", "DBInstances", arn=r"rds:db:(.+)", by=key, tags="TagList"
    )
    outputs: ClassVar = {
        "id": key,
        "name": key,
        "arn": "DBInstanceArn",
        "state": "DBInstanceStatus",
        "address": "Endpoint.Address",
        "secret_arn": "MasterUserSecret.SecretArn",
        "managed_password": "MasterUserSecret != null",
        "resource_id": "DbiResourceId",
        "incarnation": "DbiResourceId",
        "cluster": "DBClusterIdentifier",
        "vpc_id": "DBSubnetGroup.VpcId",
        "subnet_ids": "DBSubnetGroup.Subnets[].SubnetIdentifier",
        "pending": "keys(PendingModifiedValues || `{}`)",
        "parameters": None,
    }
    creation = Create(
        "create_db_instance",
        None,
        "DBInstanceSettled",
        name=key,
        conflicts=("DBInstanceAlreadyExists",),
        needs=(
            *("CreateDBInstanceReadReplica", "RestoreDBInstanceFromDBSnapshot", "ModifyDBInstance"),
            *("iam:CreateServiceLinkedRole", "iam:PassRole", "kms:CreateGrant", "kms:DescribeKey"),
            *("secretsmanager:CreateSecret", "secretsmanager:TagResource"),
        ),
    )
    deletion = Delete("delete_db_instance", "DBInstanceGone")
    may_lack = ("kms_key", "replica_of")
    timeout, holds_data, guards_data = modification.TIMEOUT, True, True
    failed_states = statuses.ADVICE
    calls = ("aws_rds_subnet_group.delete", "aws_rds_parameter_group.delete")
    absent_operations = ("data", "modify")
    create_takes = (..., "subnets", "parameters", "parameter_family", *_LAST)
    _key_spelling = key_spelling

    def convert(self, item: Reply) -> Resource:
        """Count a change that awaits the maintenance window as made."""
        pending = item.get("PendingModifiedValues") or {}
        found = super().convert(item | pending | {self.key: item[self.key]})
        return found | {"replica_of": replicas.canonical(found["replica_of"], found["arn"])}

    @detail("parameters", calls=["aws_rds_parameter_group.values"])
    def _parameters(self, aws: Account, found: Resource, wanted: InstanceArgs | None) -> Resource:
        """Return the values in the database's own parameter group, if it uses one."""
        own = found["parameter_group"] == found["id"] and PARAMETERS.part(aws, found["id"])
        names = list(wanted.parameters or ()) if wanted else None
        return {"parameters": PARAMETERS.values(aws, own, names)} if own else {}

    # Planning

    def choose(
        self, reader: Reader, wanted: InstanceArgs, matches: list[Resource]
    ) -> list[Resource]:
        """Wait out a delete that is under way, since the database holds its name until it ends."""
        if matches and matches[0].get("state") == "deleting":
            reader.settle(f"{self.name}.wait", None, name=matches[0]["id"])
            reader.subjects = []
            return []
        return matches

    def resolve(self, reader: Reader, wanted: InstanceArgs, found: Resource | None) -> InstanceArgs:
        return super().resolve(
            reader, hidden.from_pillar(reader.cloud.host, wanted, "password"), found
        )

    def observe(self, reader: Reader, wanted: InstanceArgs, found: Resource) -> Resource:
        name = found["id"]
        moved = self.changes(wanted, found, "subnets") and not wanted.replace
        if moved and (found["subnet_group"] != name or not own_groups.find(reader, SUBNETS, name)):
            raise InputError(
                f"The database {label(found)} shares the subnet group {found['subnet_group']}. "
                "Give `subnet_group`, and change the subnets in that group's state."
            )
        if wanted.parameters and "parameters" not in found:
            own_groups.check_name_is_free(reader, PARAMETERS, name)
        return found

    def validate(self, reader: Reader, wanted: InstanceArgs) -> None:
        for kind, given in ((SUBNETS, wanted.subnets), (PARAMETERS, wanted.parameters)):
            if given:
                own_groups.check_name_is_free(reader, kind, wanted.name)
        for source in reader.matches(self.name, wanted.replica_of) if wanted.replica_of else ():
            replicas.check_source(source)
        if wanted.snapshot:
            snapshot = reader.call(f"{self.name}.get_snapshot", snapshot=wanted.snapshot)
            snapshots.check_restorable(wanted, snapshot)
        if reader.subjects and wanted.engine and wanted.instance_class:
            asked = wanted.given("engine", "instance_class", "engine_version")
            reader.call(f"{self.name}.check_offered", **asked)

    def compare(self, wanted: InstanceArgs, found: Resource, name: str) -> Changes:
        if name == "parameters":
            return part_differences(wanted, {name: found.get(name) or {}}, name)
        if name in modification.HOW or (
            name == "storage" and (found[name] or 0) >= (wanted.storage or 0)
        ):
            return {}
        # A limit that is the size itself turns growth off, and then reads as none.
        if name == "max_storage" and not found[name] and wanted.max_storage == found["storage"]:
            return {}
        if name == "iops" and storage.has_fixed_iops(self._disk(wanted, found)):
            return {}
        if name == "replica_of":
            wanted = wanted.but(replica_of=replicas.canonical(wanted.replica_of, found["arn"]))
        if name == "engine_version" and not versions.is_due(
            str(wanted.engine_version), found, wanted.allow_major_upgrade
        ):
            return {}
        return super().compare(wanted, found, name)

    def _disk(self, wanted: InstanceArgs, found: Resource) -> Resource:
        """Return the disk that the database will have."""
        changed = wanted.given("storage_type", *self.changes(wanted, found, "storage"))
        return storage.after(changed, found)

    def immovable(self, wanted: InstanceArgs, found: Resource) -> Changes:
        vpcs = {
            each.resource.get("vpc_id")
            for each in wanted.subnets or ()
            if isinstance(each, Resolved)
        }
        moved = vpcs and found["vpc_id"] not in (None, *vpcs)
        return super().immovable(wanted, found) | (
            self.changes(wanted, found, "subnets") if moved else {}
        )

    def planned(self, wanted: InstanceArgs) -> Resource:
        return super().planned(wanted) | {
            "subnet_ids": wanted.subnets,
            "parameters": wanted.parameters,
            "pending": [],
            "managed_password": not (wanted.password or wanted.replica_of),
            "encrypted": wanted.encrypted is not False,
        }

    def plan_create(self, wanted: InstanceArgs) -> Iterator[Step]:
        if not (wanted.replica_of or wanted.snapshot):
            wanted.require("create a database", "engine", "instance_class", "storage", "username")
        return super().plan_create(wanted)

    def plan_update(self, wanted: InstanceArgs, found: Resource) -> Iterator[Step]:
        storage.check_iops(self._disk(wanted, found), wanted.iops)
        steps = [_with_note(each, wanted, found) for each in super().plan_update(wanted, found)]
        if mark_of(found, creating.RESTORING):
            steps = [step for step in steps if "password" not in step.changes]
            changes = change("password", "the snapshot's", HIDDEN)
            steps.append(self.step("finish_restore", found, changes, **wanted.given("password")))
        if statuses.is_broken(found):
            yield from self._mending_first(found, steps)
            return
        if found["state"] == "creating" or (steps and found["state"] not in (None, "available")):
            yield self.step("wait", found, {})
        yield from steps

    def _mending_first(self, found: Resource, steps: list[Step]) -> list[Step]:
        """Return the steps in the order in which a broken database takes them."""
        mending = [step for step in steps if statuses.may_mend(found, step.changes)]
        # RDS takes no other change until the database has started with its corrected parameters.
        if mending and found["state"] == statuses.INCOMPATIBLE_PARAMETERS:
            mending.append(self.step("reboot", found, change("state", found["state"], "available")))
        return [*mending, *(step for step in steps if step not in mending)]

    def plan_absent(self, reader: Reader, wanted: InstanceArgs, doomed: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, doomed)
        if doomed or reader.matches(self.name, wanted.name):
            return plan
        # A run may have ended between the database and its groups.
        groups = _own_groups(reader, wanted.name)
        if left := [kind for kind, it in groups if mark_of(it, "stack") == wanted.stack]:
            changes = change("groups", [kind.noun for kind in left], [])
            step = self.step("delete_groups", {"id": wanted.name}, changes)
            ends = [(kind.name, wanted.name) for kind in left]
            plan.steps.append(dataclasses.replace(step, ends=ends))
        return plan

    def plan_delete(self, reader: Reader, wanted: InstanceArgs, found: Resource) -> Iterator[Step]:
        yield from self.unprotection(wanted, found, "modify")
        final = statuses.takes_snapshot(found) and wanted.final_snapshot
        ends = [(kind.name, it["id"]) for kind, it in _own_groups(reader, found["id"])]
        step = dataclasses.replace(self.delete_step(found, final_snapshot=final), ends=ends)
        if final:
            snapshot = {"id": f"(the final one of {found['id']})", "name": found["kms_key"]}
            step = dataclasses.replace(
                step, note="It leaves a final snapshot.", makes=[(kms_snapshots.LISTING, snapshot)]
            )
        yield step if final else dataclasses.replace(step, note="It leaves no snapshot.")

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return not found["cluster"] and super().is_exported(survey, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        values, shared = state.arguments, found["subnet_group"]
        group = survey.get(SUBNETS.name, shared)
        own = group and mark_of(group, PART_OF) == found["id"]
        values["subnet_group" if own else "subnets"] = None
        kms_key = survey.get("aws_kms_key", found["kms_key"], "arn") or {}
        if kms_key.get("manager") == "AWS" or not KMS_KEY.passes(found["kms_key"] or ""):
            values["kms_key"] = None
        if values["parameters"] is not None:
            values["parameter_group"], values["parameters"] = None, values["parameters"] or None
        if storage.has_fixed_iops(found):
            values["iops"] = None
        if not found["performance_insights"]:
            values["performance_insights_days"] = None
        for key in ("subnet_group", "parameter_group", "option_group"):
            if str(values[key]).startswith("default"):
                values[key] = None
        return state

    # Writing

    def send_create(self, aws: Account, wanted: InstanceArgs, params: Reply) -> Resource:
        aws.secrets |= {wanted.password} if wanted.password else set()
        if wanted.replica_of:
            return creating.replica(self, aws, wanted, params)
        if wanted.snapshot:
            return creating.restored(self, aws, wanted, params)
        return creating.empty(self, aws, wanted, params)

    def _await_recovery(self, aws: Account, database: Resource) -> None:
        """Give a broken database time to leave its status, which a waiter takes for a failure."""

        def probe() -> None:
            reads = self.fetch(aws, [database["id"]], {})
            if {each["state"] for each in reads} <= {database["state"]}:
                raise NotYet(database["state"])

        if statuses.is_broken(database):
            within(4 * aws.window, f"database {database['id']} to recover", probe)

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        def done(error: ProviderError) -> bool:
            # A repeat after a lost reply finds it being deleted, or its snapshot begun.
            states = {each["state"] for each in self.fetch(aws, [found["id"]], {})}
            return error.code in self.missing or states == {"deleting"}

        name, busy = found["final_snapshot"], modification.passing_refusals(aws, found)
        return self.call(
            aws,
            "delete_db_instance",
            found,
            FinalDBSnapshotIdentifier=name,
            SkipFinalSnapshot=not name,
            done=done,
            lagging=busy,
        )

    @operation("CreateDBSnapshot", "AddTagsToResource", destroys="find_with_groups")
    def delete(
        self,
        aws: Account,
        name: Word,
        delete_data: Flag = False,
        final_snapshot: FinalSnapshot = True,
    ) -> Resource | None:
        """Delete the database and its own groups. Returns it, or None if there was none."""
        if not (found := self.recall(aws, name)):
            return None
        if final_snapshot is True:
            final_snapshot = snapshots.timed_name(f"{found['id']}-final")
        kept = statuses.takes_snapshot(found) and final_snapshot
        found = {**found, "final_snapshot": kept or None}
        if found["state"] == "deleting":
            self.wait_gone(aws, [found])
        else:
            if found["final_snapshot"] and found["state"] in statuses.PASSING:
                self.wait(aws, "DBInstanceSettled", found)
            self.delete_and_wait(aws, found)
        self.delete_groups(aws, found["id"])
        return found

    def find_groups(self, aws: Account, name: str) -> list[tuple[str, Resource]]:
        """Return the database's own groups, each with its kind, for the gate."""
        return [(kind.name, it) for kind in (SUBNETS, PARAMETERS) if (it := kind.part(aws, name))]

    def find_with_groups(self, aws: Account, name: str) -> list[Any]:
        """Return what a direct call of ``delete`` would delete, for the gate."""
        found = self.find_to_delete(aws, name)
        return [*found, *(it for each in found for it in self.find_groups(aws, each["id"]))]

    @operation(destroys="find_groups")
    def delete_groups(self, aws: Account, name: Word) -> list[Resource]:
        """Delete the subnet group and the parameter group that a deleted database has left."""
        parts = [(kind, kind.part(aws, name)) for kind in (SUBNETS, PARAMETERS)]
        return [kind.delete_and_wait(aws, group) for kind, group in parts if group]

    @operation("aws_rds_subnet_group.create", "aws_rds_subnet_group.modify", updates=["subnets"])
    def set_subnets(self, aws: Account, database: Found, subnets: Many[Name]) -> Resource:
        """Change the subnets of the database's own subnet group."""
        own_groups.set_subnets(
            aws, database["id"], self.wanted(aws, database, subnets=subnets).subnets or []
        )
        return self.shown(aws, database, subnets=subnets)

    @operation(
        *("aws_rds_parameter_group.create", "aws_rds_parameter_group.set_parameters"),
        *("DescribeDBEngineVersions", "ModifyDBInstance"),
        updates=["parameters"],
        along_with=["parameter_family"],
        example="main-db '{work_mem: 8192}'",
    )
    def set_parameters(
        self,
        aws: Account,
        database: Found,
        parameters: Values,
        parameter_family: versions.Family | None = None,
    ) -> Resource:
        """Set parameters in the database's own parameter group, which is made if need be."""
        group = own_groups.set_parameters(aws, database, parameters, parameter_family)
        if database["parameter_group"] == group:
            return database
        aws.warn(f"The database {database['id']} uses its new parameter group once it is rebooted.")
        return dict(self.modify(aws, database, parameter_group=group, apply_immediately=False))

    @operation(
        "ModifyDBInstance",
        "iam:PassRole",
        updates=modification.SETTINGS,
        along_with=modification.HOW,
        parameters=settings(*modification.PARAMETERS),
        example="main-db storage=40",
        loses=modification.dropped_history,
    )
    def modify(self, aws: Account, database: Found, **given: Any) -> Resource:
        """Change the database's settings, and wait until that is done or has been scheduled."""
        wanted = self.wanted(aws, database, **given)
        params = modification.request(wanted, database)
        passes = modification.passing_refusals(aws, database, wanted)
        self.call(aws, "modify_db_instance", database, lagging=passes, **params)
        shown = self.shown(aws, database, **given)
        if statuses.is_broken(database):
            awaits_reboot = database["state"] == statuses.INCOMPATIBLE_PARAMETERS
            if awaits_reboot or not statuses.may_mend(database, given):
                return shown
            self._await_recovery(aws, database)
        # It reads as available for a while before it starts on the change.
        return self.wait(
            aws, "DBInstanceModified" if wanted.apply_immediately else "DBInstanceSettled", database
        )

    @operation("ModifyDBInstance", updates=["password"], loses=modification.dropped_secret)
    def set_password(self, aws: Account, database: Found, password: SecretText) -> Resource:
        """Give the administrator a new password at once, and leave pending changes pending."""
        return self._send_password(aws, database, password)

    @operation("ModifyDBInstance")
    def finish_restore(
        self, aws: Account, database: Found, password: SecretText | None = None
    ) -> Resource:
        """Replace the password that a restored database took from its snapshot."""
        if not mark_of(database, creating.RESTORING):
            raise InputError(f"No restore of the database {label(database)} is unfinished.")
        if password or not database["managed_password"]:
            self._send_password(aws, database, password)
        return dict(self.set_marks(aws, database, remove=[creating.RESTORING]))

    def _send_password(self, aws: Account, database: Resource, password: str | None) -> Resource:
        """Set the password or, with None, have AWS make one and keep it in a secret."""
        aws.secrets |= {password} if password else set()
        managed = password is None
        self.call(
            aws,
            "modify_db_instance",
            database,
            MasterUserPassword=password,
            ManageMasterUserPassword=None if managed == database["managed_password"] else managed,
            done=lambda error: managed and self._is_managed(aws, database),
            lagging=modification.passing_refusals(aws, database),
        )

        def applied(read: Resource) -> bool:
            pending = "MasterUserPassword" in read["pending"]
            return read["managed_password"] == managed and not pending

        self.until(aws, database, "take its new password", applied)
        return self.wait(aws, "DBInstanceSettled", database)

    def _is_managed(self, aws: Account, database: Resource) -> bool:
        return any(each["managed_password"] for each in self.fetch(aws, [database["id"]], {}))

    @operation("RebootDBInstance")
    def reboot(self, aws: Account, database: Found, failover: Flag = False) -> Resource:
        """Restart the database and wait for it. With ``failover``, its standby takes over."""
        if failover and not database["multi_az"]:
            raise InputError(
                f"The database {label(database)} has no standby to fail over to. Leave `failover` "
                "out, or declare it with `multi_az: True`."
            )

        def begun(error: ProviderError) -> bool:
            reads = self.fetch(aws, [database["id"]], {}) if error.uncertain else ()
            return any(each["state"] == "rebooting" for each in reads)

        # A call that got no reply is repeated only if the database shows no sign of it.
        passes = modification.passing_refusals(aws, database)
        self.call(
            aws,
            "reboot_db_instance",
            database,
            ForceFailover=failover or None,
            sending=lambda: None,
            done=begun,
            lagging=lambda error: error.uncertain or passes(error),
        )
        self._await_recovery(aws, database)
        return self.wait(aws, "DBInstanceSettled", database)

    @operation("CreateDBSnapshot", "AddTagsToResource", example="main-db before-upgrade")
    def create_snapshot(
        self,
        aws: Account,
        database: Found,
        snapshot: Word | None = None,
        tags: tagging.Tags | None = None,
    ) -> Resource:
        """Take a snapshot, by default named after the database and the time, and wait for it."""
        name = snapshot or snapshots.timed_name(database["id"])
        return snapshots.take(
            aws, database, name, tags, modification.passing_refusals(aws, database)
        )

    @operation("DescribeDBSnapshots")
    def get_snapshot(self, aws: Account, snapshot: Name) -> Resource:
        """Return the snapshot with this name or ARN, or fail."""
        return snapshots.need(aws, snapshot)

    @operation("DescribeOrderableDBInstanceOptions", example="postgres db.t4g.micro")
    def check_offered(
        self,
        aws: Account,
        engine: versions.Engine,
        instance_class: Word,
        engine_version: Name | None = None,
    ) -> bool:
        """Fail if RDS does not offer the engine on this class. Return False if it will not say."""
        return versions.check_offered(aws, engine, instance_class, engine_version)

    @operation()
    def wait_(self, aws: Account, database: Found) -> Resource | None:
        """Wait out a create, a change or a delete that is under way."""
        if database["state"] != "deleting":
            return self.wait(aws, "DBInstanceSettled", database)
        self.wait_gone(aws, [database])
        return None

    @operation()
    def data(self, aws: Account, database: Found) -> str | None:
        """Return in words what a delete of the database would lose, or None."""
        return None if database["state"] == "deleting" else "its data and its automated backups"


def _with_note(step: Step, wanted: InstanceArgs, found: Resource) -> Step:
    """Return the step with a note on when RDS makes its changes, and which others it makes."""
    if not step.function.endswith(".modify"):
        return step
    if not wanted.apply_immediately:
        return dataclasses.replace(step, note="Some changes wait for its maintenance window.")
    if pending := ", ".join(found["pending"]):
        return dataclasses.replace(step, note=f"What was pending is applied too: {pending}.")
    return step


def _own_groups(reader: Reader, database: str) -> list[tuple[Any, Resource]]:
    """Return the subnet group and the parameter group that go with a database, with their kinds."""
    found = ((kind, own_groups.find(reader, kind, database)) for kind in (SUBNETS, PARAMETERS))
    return [(kind, group) for kind, group in found if group]
