"""``boto_dynamodb``."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator

from salt_ext.aws.arguments import spelled
from salt_ext.aws.cloudwatch.alarm import Positive
from salt_ext.aws.dynamodb import schema
from salt_ext.aws.dynamodb.table import Table, TableArgs
from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Step
from salt_ext.core.resource import Resource, as_list, without_none
from salt_ext.core.values import Flag, Many, Name
from salt_ext.legacy.adoption import OldSelectors
from salt_ext.legacy.arguments import OldModel, OldState
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations import alarms

_CAPACITY = {"read_capacity_units": "read_capacity", "write_capacity_units": "write_capacity"}
_CONSUMED = {
    "ConsumedReadCapacityUnits": "read_capacity_units",
    "ConsumedWriteCapacityUnits": "write_capacity_units",
}
_Type = Annotated[str, spelled("S", "N", "B")]


class _Keyed(OldModel):
    hash_key: Name | None = None
    hash_key_data_type: _Type = "S"
    range_key: Name | None = None
    range_key_data_type: _Type = "S"
    read_capacity_units: schema.Units | None = None
    write_capacity_units: schema.Units | None = None

    def key_schema(self) -> dict[str, str]:
        given = self.given("hash_key", "range_key").items()
        return {key: f"{name}:{getattr(self, f'{key}_data_type')}" for key, name in given}


def _flat(index: Any) -> Any:
    """An index is written as ``{index: [{name: a}, {hash_key: b}]}``."""
    if not isinstance(index, Mapping) or "name" in index:
        return index
    parts = [part for each in index.values() for part in as_list(each)]
    if not all(isinstance(part, Mapping) for part in parts):
        return index
    return {key: value for part in parts for key, value in part.items()}


class Index(_Keyed):
    exclusive = (("includes", "keys_only"),)

    name: Name
    includes: Many[Name] | None = None
    keys_only: Flag = False

    def local(self) -> dict[str, Any]:
        """The old state gave each local index all attributes."""
        return {"name": self.name, **self.key_schema()}

    def wide(self) -> dict[str, Any]:
        projection = self.includes or ("keys_only" if self.keys_only else "all")
        return self.local() | self.renamed(_CAPACITY) | {"projection": projection}


_Indexes = Many[Annotated[Index, BeforeValidator(_flat)]]


class _Share(Model):
    threshold_percent: float
    period: Positive


class _Table(OldSelectors, Table):
    narrowing = (("table_name",),)
    create_only = ("hash_key", "range_key", "local_indexes")

    def plan_update(self, wanted: TableArgs, found: Resource) -> Iterator[Step]:
        kept = [*map(schema.shape, schema.declared(wanted.global_indexes, found["hash_key"]))]
        for index in found["global_indexes"] if kept else ():
            if schema.shape(index) not in kept:
                raise InputError(
                    f"`global_indexes` lacks {index['name']} as the table has it, and this state "
                    "deletes no index. Declare it, or use `aws_dynamodb_table.present`."
                )
        return super().plan_update(wanted, found)


class Absent(OldState):
    service = "dynamodb2"

    table_name: Name | None = None
    """With the rest, not an old argument of the removal."""
    alarms: dict[Any, Any] | None = None
    alarms_from_pillar: Name = "boto_dynamodb_alarms"

    @property
    def table(self) -> str:
        return self.table_name or self.name

    def perform(self, job: Job) -> None:
        held = {} if self.alarms is None else job.over_default(self.alarms, self.alarms_from_pillar)
        job.converge(_Table(), "absent", self.table)
        for name in (each.get("name") for each in held.values() if isinstance(each, Mapping)):
            alarms.Alarm.model_construct(name=name).converge(job, self.table, "absent", {})


class Present(_Keyed, Absent):
    plain: ClassVar = _CAPACITY

    local_indexes: _Indexes | None = None
    global_indexes: _Indexes | None = None
    backup_configs_from_pillars: Name = "boto_dynamodb_backup_configs"

    def _in_units(self, alarm: Any) -> Any:
        """A threshold may be a share of the capacity, over the alarm's period."""
        given = alarm.get("attributes") if isinstance(alarm, Mapping) else None
        if not isinstance(given, Mapping) or "threshold_percent" not in given:
            return alarm
        rest = {key: value for key, value in given.items() if key != "threshold_percent"}
        if (capacity := _CONSUMED.get(str(given.get("metric")))) and "threshold" not in given:
            self.require("use `threshold_percent`", capacity)
            share = _Share.check({key: given.get(key) for key in _Share.model_fields}, "`alarms`")
            units = math.ceil(getattr(self, capacity) * share.threshold_percent)
            rest["threshold"] = units * share.period
        return {**alarm, "attributes": rest}

    def perform(self, job: Job) -> None:
        held = job.over_default(self.alarms, self.alarms_from_pillar)
        dimensions = {"TableName": self.table}
        watches = [
            (it, it.native(self.table, dimensions) | alarms.with_arns(job, it, self.table, {}))
            for it in alarms.checked({key: self._in_units(each) for key, each in held.items()})
        ]
        if job.pillar(self.backup_configs_from_pillars):
            job.warnings.append(
                f"No Data Pipeline is made for the backups in {self.backup_configs_from_pillars}. "
                "Use `point_in_time_recovery` of `aws_dynamodb_table.present`."
            )
        indexes = {
            "local_indexes": [each.local() for each in self.local_indexes or ()] or None,
            "global_indexes": [each.wide() for each in self.global_indexes or ()] or None,
        }
        native = self.native(**self.key_schema(), **without_none(indexes))
        job.converge(_Table(), "present", self.table, native)
        for watch, settings in watches:
            watch.converge(job, self.table, "present", settings)
