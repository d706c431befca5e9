"""RDS databases."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

from salt_ext.aws import expiry, hidden, tagging
from salt_ext.aws.arguments import to_api
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kms import snapshots as kms_snapshots
from salt_ext.aws.named import KMS_KEY, for_a_while, settings
from salt_ext.aws.rds import replicas, snapshots, statuses, storage, versions
from salt_ext.aws.rds.instance_arguments import FinalSnapshot, InstanceArgs
from salt_ext.aws.rds.kind import PART_OF, Group, RdsKind
from salt_ext.aws.rds.parameter_group import ParameterGroup, Values
from salt_ext.aws.rds.subnet_group import SubnetGroup
from salt_ext.core.errors import CloudError, InputError, ProviderError
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import HIDDEN, Changes, Plan, Resolved, Step, change, part_differences
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label, mark_of
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, SecretText, Word
from salt_ext.core.wait import NotYet, within

SUBNETS, PARAMETERS = SubnetGroup(), ParameterGroup()
_MODIFIABLE = (
    *("engine_version", "instance_class", "storage", "max_storage", "storage_type", "iops", "port"),
    *("public", "security_groups", "parameter_group", "option_group", "multi_az", "license_model"),
    *("backup_retention_days", "backup_window", "maintenance_window", "auto_minor_upgrade"),
    *("copy_tags_to_snapshot", "deletion_protection", "monitoring_interval", "monitoring_role"),
    *("iam_authentication", "log_exports", "performance_insights", "performance_insights_days"),
)
_HOW = ("apply_immediately", "allow_major_upgrade")
_BUSY = "InvalidDBInstanceState"
_RESTORING = "restoring"
"""The mark of a restored database that still has the password of its snapshot."""


def _dropped_history(database: Resource, arguments: Mapping[str, Any]) -> str | None:
    """Return in words the backups and the performance records that a change would delete."""
    lost = []
    days = arguments.get("backup_retention_days")
    if days is not None and days < (database["backup_retention_days"] or 0):
        lost.append(
            f"the backups that are older than {days} days" if days else "its automated backups"
        )
    if database["performance_insights"]:
        days = arguments.get("performance_insights_days")
        if arguments.get("performance_insights") is False:
            lost.append("its Performance Insights records")
        elif expiry.is_shorter(days, database["performance_insights_days"]):
            lost.append(f"the Performance Insights records that are older than {days} days")
    return " and ".join(lost) or None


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
    describe, tag_listing = ("describe_db_instances", "DBInstances"), (None, "TagList")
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
    )
    deletion = Delete("delete_db_instance", "DBInstanceGone")
    may_lack = ("kms_key", "replica_of")
    timeout, holds_data, guards_data = 3600.0, True, True
    reads = ("DescribeDBInstances",)
    calls = ("aws_rds_subnet_group.delete", "aws_rds_parameter_group.delete")
    absent_operations = ("data", "modify")

    def actions(self, purpose: str) -> list[str]:
        creating = [
            *("CreateDBInstanceReadReplica", "iam:CreateServiceLinkedRole", "kms:CreateGrant"),
            *("kms:DescribeKey", "secretsmanager:CreateSecret", "secretsmanager:TagResource"),
            *("iam:PassRole", "RestoreDBInstanceFromDBSnapshot", "ModifyDBInstance"),
        ]
        return [*super().actions(purpose), *(creating if purpose == "create" else ())]

    @property
    def create_arguments(self) -> list[str]:
        return [*super().create_arguments, "subnets", "parameters", "parameter_family"]

    def convert(self, item: Reply) -> Resource:
        """What awaits the maintenance window counts as made."""
        pending = item.get("PendingModifiedValues") or {}
        found = super().convert(item | pending | {self.key: item[self.key]})
        return found | {"replica_of": replicas.canonical(found["replica_of"], found["arn"])}

    def failed(self, found: Resource) -> CloudError:
        fault = statuses.fault_of(found)
        return super().failed(found | {"state_reason": fault and fault.advice})

    def with_details(self, aws: Account, found: Resource) -> Resource:
        own = found["parameter_group"] == found["id"] and PARAMETERS.part(aws, found["id"])
        return {**found, "parameters": PARAMETERS.values(aws, own)} if own else found

    # Planning

    def mine(self, reader: Reader, wanted: InstanceArgs) -> list[Resource]:
        found = super().mine(reader, wanted)
        if found and found[0].get("state") == "deleting":
            reader.settle(f"{self.name}.wait", None, name=found[0]["id"])
            reader.subjects = []
            return []
        return found

    def managed(self, wanted: InstanceArgs) -> InstanceArgs:
        return (
            super()
            .managed(wanted)
            .but(**wanted.given("parameter_family", "password", "password_pillar"))
        )

    def resolve(self, reader: Reader, wanted: InstanceArgs, found: Resource | None) -> InstanceArgs:
        return super().resolve(
            reader, hidden.from_pillar(reader.cloud.host, wanted, "password"), found
        )

    def detail(self, reader: Reader, wanted: InstanceArgs, found: Resource) -> Resource:
        moved = self.changes(wanted, found, "subnets")
        if (
            moved
            and not wanted.replace
            and (found["subnet_group"] != found["id"] or not _part(reader, SUBNETS, found["id"]))
        ):
            raise InputError(
                f"The database {label(found)} shares the subnet group {found['subnet_group']}. "
                "Give `subnet_group`, and change the subnets in that group's state."
            )
        if not wanted.parameters:
            return found
        values = {}
        if (
            _part(reader, PARAMETERS, found["id"], needed=True)
            and found["parameter_group"] == found["id"]
        ):
            values = reader.call(
                f"{PARAMETERS.name}.values", name=found["id"], names=list(wanted.parameters)
            )
        return {**found, "parameters": values}

    def validate(self, reader: Reader, wanted: InstanceArgs) -> None:
        for kind, given in ((SUBNETS, wanted.subnets), (PARAMETERS, wanted.parameters)):
            if given:
                _part(reader, kind, wanted.name, needed=True)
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
        if name in _HOW or (name == "storage" and (found[name] or 0) >= (wanted.storage or 0)):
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
        own = {"subnet_ids": wanted.subnets, "parameters": wanted.parameters, "pending": []}
        own["managed_password"] = not (wanted.password or wanted.replica_of)
        return super().planned(wanted) | own | {"encrypted": wanted.encrypted is not False}

    def plan_create(self, wanted: InstanceArgs) -> Iterator[Step]:
        if not (wanted.replica_of or wanted.snapshot):
            wanted.require("create a database", "engine", "instance_class", "storage", "username")
        return super().plan_create(wanted)

    def plan_update(self, wanted: InstanceArgs, found: Resource) -> Iterator[Step]:
        storage.check_iops(self._disk(wanted, found), wanted.iops)
        steps = list(super().plan_update(wanted, found))
        if mark_of(found, _RESTORING):
            changes = change("password", "the snapshot's", HIDDEN)
            steps.append(self.step("finish_restore", found, changes, **wanted.given("password")))
        if fault := statuses.fault_of(found):
            yield from self._mending_first(found, fault, steps)
            return
        if found["state"] == "creating" or (steps and found["state"] not in (None, "available")):
            yield self.step("wait", found, {})
        yield from steps

    def _mending_first(
        self, found: Resource, fault: statuses.Fault, steps: list[Step]
    ) -> Iterator[Step]:
        """Order the steps for a broken database, or fail if none of them could mend it."""
        mending = [step for step in steps if not step.changes.keys().isdisjoint(fault.mended_by)]
        if not mending:
            raise self.failed(found)
        # RDS takes no other change until the database has started with its corrected parameters.
        if found["state"] == statuses.INCOMPATIBLE_PARAMETERS:
            mending.append(self.step("reboot", found, change("state", found["state"], "available")))
        yield from mending
        yield from (step for step in steps if step not in mending)

    def update_step(
        self, function: str, wanted: InstanceArgs, found: Resource, changes: Changes
    ) -> Step:
        more = {"modify": _HOW, "set_parameters": ("parameter_family",)}.get(function, ())
        step = self.step(function, found, changes, **wanted.given(*changes, *more))
        if function == "modify" and not wanted.apply_immediately:
            return dataclasses.replace(step, note="Some changes wait for its maintenance window.")
        if function == "modify" and found["pending"]:
            return dataclasses.replace(
                step, note=f"What was pending is applied too: {', '.join(found['pending'])}."
            )
        return step

    def plan_absent(self, reader: Reader, wanted: InstanceArgs, doomed: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, doomed)
        if not doomed and reader.matches(self.name, wanted.name):
            return plan
        name = doomed[0]["id"] if doomed else wanted.name
        parts = [(kind, it) for kind in (SUBNETS, PARAMETERS) if (it := _part(reader, kind, name))]
        if doomed:
            ends = [(kind.name, name) for kind, _ in parts]
            plan.steps = [
                dataclasses.replace(step, ends=ends) if step.action == "delete" else step
                for step in plan.steps
            ]
        elif left := [kind for kind, it in parts if mark_of(it, "stack") == wanted.stack]:
            # A run has ended between the database and its groups.
            changes = change("groups", [kind.noun for kind in left], [])
            step = self.step("delete_groups", {"id": name}, changes)
            plan.steps.append(dataclasses.replace(step, ends=[(it.name, name) for it in left]))
        return plan

    def plan_delete(self, wanted: InstanceArgs, found: Resource) -> Iterator[Step]:
        yield from self.unprotection(wanted, found, "modify")
        final = statuses.takes_snapshot(found) and wanted.final_snapshot
        step = self.delete_step(found, final_snapshot=final)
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
        params["PubliclyAccessible"] = bool(wanted.public)
        if wanted.replica_of:
            return self._create_replica(aws, wanted, params, wanted.replica_of)
        if wanted.snapshot:
            return self._restore(aws, wanted, params, snapshots.need(aws, wanted.snapshot))
        params |= {
            "StorageEncrypted": wanted.encrypted is not False,
            "ManageMasterUserPassword": None if wanted.password else True,
        }
        return self._launch(aws, wanted, params, {})

    def _launch(
        self, aws: Account, wanted: InstanceArgs, params: Reply, origin: Resource
    ) -> Resource:
        """
        Make the database's own groups, and send those of ``params`` that the create call takes.

        ``origin`` is the source or the snapshot, which supplies what the state does not say.
        """
        new = origin | wanted.given("name", "engine", "storage", "storage_type")
        new.setdefault("engine_version", wanted.engine_version)
        storage.check_iops(new, wanted.iops)
        if storage.has_fixed_iops(new):
            params["Iops"] = None
        if wanted.subnets:
            params["DBSubnetGroupName"] = self._subnet_group(aws, wanted.name, wanted.subnets)
        if wanted.parameters:
            params["DBParameterGroupName"] = self._parameter_group(
                aws, new, wanted.parameters, wanted.parameter_family
            )
        taken = aws.parameters("rds", self.creation.call)
        params = {key: value for key, value in params.items() if key in taken}
        request = {**params, "MasterUserPassword": None}
        passes = self._passing(aws, wanted, {})
        return self.create_once(aws, wanted.name, wanted.tags, params, passes, request=request)

    def _create_replica(
        self, aws: Account, wanted: InstanceArgs, params: Reply, source_name: str
    ) -> Resource:
        # A source in another region or account is not found, and stays an ARN.
        source = self.recall(aws, source_name) or {}
        if source:
            replicas.check_source(source)
            # RDS takes a subnet group only from a replica that names its source by ARN.
            placed = wanted.subnets or wanted.subnet_group
            params["SourceDBInstanceIdentifier"] = source["arn" if placed else "name"]
        first = wanted
        if not replicas.takes_parameter_group(source.get("engine") or wanted.engine):
            first, params["DBParameterGroupName"] = wanted.but(parameters=None), None
        replica = _Replica()._launch(aws, first, params, source)
        group = wanted.parameter_group
        if wanted.parameters:
            group = self._parameter_group(aws, replica, wanted.parameters, wanted.parameter_family)
        completed = self._complete(aws, wanted.but(parameter_group=group), replica)
        # Nothing uses the replica yet, so it can start again with its own parameter group.
        moved = group not in (None, replica["parameter_group"])
        return self.reboot(aws, completed) if moved else completed

    def _restore(
        self, aws: Account, wanted: InstanceArgs, params: Reply, snapshot: Resource
    ) -> Resource:
        snapshots.check_restorable(wanted, snapshot)
        if snapshot["state"] != "available":
            snapshots.wait(aws, snapshot["id"])
        engine = snapshot["engine"] or ""
        if not engine.startswith(("oracle", "sqlserver")):
            params["DBName"] = None
        if "sqlserver" in engine or (wanted.storage or 0) <= (snapshot["storage"] or 0):
            wanted_now, params["AllocatedStorage"] = wanted.but(storage=None), None
        else:
            wanted_now = wanted
        if not (snapshot["encrypted"] or wanted.kms_key or wanted.encrypted is False):
            params["KmsKeyId"] = "alias/aws/rds"
        marks, aws.work.marks = aws.work.marks, {**aws.work.marks, _RESTORING: "True"}
        try:
            restored = _Restored()._launch(aws, wanted_now, params, snapshot)
        finally:
            aws.work.marks = marks
        return self.finish_restore(aws, self._complete(aws, wanted, restored), wanted.password)

    def _complete(self, aws: Account, wanted: InstanceArgs, new: Resource) -> Resource:
        """Give a new replica or a restored database the settings that its create did not take."""
        if rest := self.changes(wanted, new, *_MODIFIABLE):
            return dict(self.modify(aws, new, **wanted.given(*rest, "allow_major_upgrade")))
        return new

    def _passing(
        self, aws: Account, wanted: InstanceArgs | None, database: Resource
    ) -> Callable[[ProviderError], bool]:
        """Return a test for the refusals that pass: a busy database, and a role that is too new."""
        lasting = database.get("state") == "stopped" or statuses.fault_of(database)
        busy = for_a_while(0 if lasting else self.timeout, _BUSY)
        has_role = wanted and wanted.given("monitoring_interval", "monitoring_role", "domain_role")
        unseen = for_a_while(4 * aws.window if has_role else 0, "InvalidParameterValue")
        return lambda error: busy(error) or (unseen(error) and "role" in str(error).lower())

    def _await_recovery(self, aws: Account, database: Resource) -> None:
        """Give a broken database time to leave its status, which a waiter takes for a failure."""

        def probe() -> None:
            reads = self.fetch(aws, [database["id"]], {})
            if {each["state"] for each in reads} <= {database["state"]}:
                raise NotYet(database["state"])

        if statuses.fault_of(database):
            within(4 * aws.window, f"database {database['id']} to recover", probe)

    def _subnet_group(self, aws: Account, name: str, subnets: list[str]) -> str:
        if not (group := SUBNETS.part(aws, name)):
            SUBNETS.create_part(aws, name, subnets=subnets)
        elif set(group["subnet_ids"]) != set(subnets):
            SUBNETS.modify(aws, group, subnets=subnets)
        return name

    def _parameter_group(
        self, aws: Account, database: Resource, values: dict[str, str], family: str | None
    ) -> str:
        name = str(database["name"])
        if not (group := PARAMETERS.part(aws, name)):
            group = PARAMETERS.create_part(aws, name, family=family or _family(aws, database))
        PARAMETERS.set_parameters(aws, group, values)
        return name

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        def done(error: ProviderError) -> bool:
            # A repeat after a lost reply finds it being deleted, or its snapshot begun.
            states = {each["state"] for each in self.fetch(aws, [found["id"]], {})}
            return error.code in self.missing or states == {"deleting"}

        name, busy = found["final_snapshot"], self._passing(aws, None, found)
        return self.call(
            aws,
            "delete_db_instance",
            found,
            FinalDBSnapshotIdentifier=name,
            SkipFinalSnapshot=not name,
            done=done,
            lagging=busy,
        )

    @operation("CreateDBSnapshot", "AddTagsToResource", destroys="find_to_delete")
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
            self.remove(aws, found)
        self.delete_groups(aws, found["id"])
        return found

    @operation()
    def delete_groups(self, aws: Account, name: Word) -> list[Resource]:
        """Delete the subnet group and the parameter group that a deleted database has left."""
        parts = [(kind, kind.part(aws, name)) for kind in (SUBNETS, PARAMETERS)]
        return [kind.remove(aws, group) for kind, group in parts if group]

    @operation("aws_rds_subnet_group.create", "aws_rds_subnet_group.modify", updates=["subnets"])
    def set_subnets(self, aws: Account, database: Found, subnets: Many[Name]) -> Resource:
        """Change the subnets of the database's own subnet group."""
        self._subnet_group(
            aws, database["id"], self.wanted(aws, database, subnets=subnets).subnets or []
        )
        return self.shown(aws, database, subnets=subnets)

    @operation(
        *("aws_rds_parameter_group.create", "aws_rds_parameter_group.set_parameters"),
        *("DescribeDBEngineVersions", "ModifyDBInstance"),
        updates=["parameters"],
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
        group = self._parameter_group(aws, database, parameters, parameter_family)
        if database["parameter_group"] == group:
            return database
        aws.warn(f"The database {database['id']} uses its new parameter group once it is rebooted.")
        return dict(self.modify(aws, database, parameter_group=group, apply_immediately=False))

    @operation(
        "ModifyDBInstance",
        "iam:PassRole",
        updates=_MODIFIABLE,
        parameters=settings(*_MODIFIABLE, *_HOW),
        example="main-db storage=40",
        loses=_dropped_history,
    )
    def modify(self, aws: Account, database: Found, **given: Any) -> Resource:
        """Change the database's settings, and wait until that is done or has been scheduled."""
        wanted = self.wanted(aws, database, **given)
        params, passes = _modification(wanted, database), self._passing(aws, wanted, database)
        self.call(aws, "modify_db_instance", database, lagging=passes, **params)
        shown = self.shown(aws, database, **given)
        if fault := statuses.fault_of(database):
            awaits_reboot = database["state"] == statuses.INCOMPATIBLE_PARAMETERS
            if awaits_reboot or given.keys().isdisjoint(fault.mended_by):
                return shown
            self._await_recovery(aws, database)
        # It reads as available for a while before it starts on the change.
        return self.wait(
            aws, "DBInstanceModified" if wanted.apply_immediately else "DBInstanceSettled", database
        )

    @operation("ModifyDBInstance")
    def finish_restore(
        self, aws: Account, database: Found, password: SecretText | None = None
    ) -> Resource:
        """Replace the password that a restored database took from its snapshot."""
        if not mark_of(database, _RESTORING):
            raise InputError(f"No restore of the database {label(database)} is unfinished.")
        if password or not database["managed_password"]:
            self._send_password(aws, database, password)
        return dict(self.set_marks(aws, database, remove=[_RESTORING]))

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
            lagging=self._passing(aws, None, database),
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
        passes = self._passing(aws, None, database)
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
        return snapshots.take(aws, database, name, tags, self._passing(aws, None, database))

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
        """Fail if RDS does not offer the engine on this class. False: it would not say."""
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


class _Replica(Instance):
    creation = dataclasses.replace(Instance.creation, call="create_db_instance_read_replica")


class _Restored(Instance):
    creation = dataclasses.replace(Instance.creation, call="restore_db_instance_from_db_snapshot")


def _modification(wanted: InstanceArgs, database: Resource) -> Reply:
    """Return the parameters of ModifyDBInstance for the settings that ``wanted`` gives."""
    values = wanted.given(*_MODIFIABLE)
    values |= storage.request(values, database)
    if "performance_insights_days" in values:
        values["performance_insights"] = True
    if wanted.monitoring_interval or wanted.monitoring_role:
        # RDS refuses either of the two without the other.
        values = {key: database[key] for key in ("monitoring_interval", "monitoring_role")} | values
    params = to_api(InstanceArgs, values)
    if (logs := params.pop("EnableCloudwatchLogsExports", None)) is not None:
        new, held = set(logs), set(database["log_exports"])
        lists = {"EnableLogTypes": sorted(new - held), "DisableLogTypes": sorted(held - new)}
        params["CloudwatchLogsExportConfiguration"] = {
            k: it for k, it in lists.items() if it
        } or None
    params["DBPortNumber"] = params.pop("Port", None)
    params["ApplyImmediately"] = wanted.apply_immediately
    params["AllowMajorVersionUpgrade"] = wanted.allow_major_upgrade or None
    return params


def _part(reader: Reader, kind: Group[Any], database: str, needed: bool = False) -> Resource | None:
    """The database's own group. With ``needed``, a stranger of its name is refused."""
    group = reader.find(kind.name, database)
    if not group or mark_of(group, PART_OF) == database:
        return group
    if needed:
        argument = kind.noun.replace(" ", "_")
        raise InputError(
            f"A {kind.noun} {database} exists, and is not this database's own. "
            f"Use it with `{argument}: {database}`, or remove it."
        )
    return None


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
