"""DynamoDB tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, model_validator

from salt_ext.aws import expiry
from salt_ext.aws.arguments import Tagged, expression, spelled
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.dynamodb import schema
from salt_ext.aws.dynamodb.schema import Indexes, Key, Units
from salt_ext.aws.kms.reference import KMS_KEY, key_spelling
from salt_ext.aws.named import NamedKind, NameOrOff, settings
from salt_ext.aws.reading import Read
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Fixed, Required
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, unique, yes_or_no

_CAPACITY = ("billing", "read_capacity", "write_capacity")
_SETTINGS = (*_CAPACITY, "stream", "kms_key", "deletion_protection")
_IN_USE = "ResourceInUseException"
_BROKEN = {
    "INACCESSIBLE_ENCRYPTION_CREDENTIALS": "DynamoDB cannot use its key. Enable the key, or "
    "correct its policy. After seven days of this, the table is archived.",
    "ARCHIVING": "DynamoDB could not use its key. Restore the backup that it is making.",
    "ARCHIVED": "DynamoDB could not use its key. Enable the key, and restore the table's backup.",
    "REPLICATION_NOT_AUTHORIZED": "Give DynamoDB's replication role its permissions back.",
}
_VIEWS = ("keys_only", "new_image", "old_image", "new_and_old_images")
_Stream = Annotated[Literal[False] | Annotated[str, spelled(*_VIEWS)], BeforeValidator(yes_or_no)]
_Named = Annotated[Indexes, unique("name")]


class TableArgs(Tagged):
    hash_key: Annotated[Key | None, Required, Fixed] = None
    """The partition key: `id:S`, `age:N` or `hash:B`. A name alone is a string."""
    range_key: Annotated[Key | None, Fixed] = None
    """The sort key, in the same form."""
    billing: Annotated[str, spelled("on_demand", "provisioned")] | None = None
    """A new one is `on_demand`, unless it is given a capacity."""
    read_capacity: Units | None = None
    """Makes it `provisioned`. Leave it out where autoscaling sets it."""
    write_capacity: Units | None = None
    """The same, for writes."""
    global_indexes: _Named | None = None
    """All that it has. One whose keys or projection differ is built anew."""
    local_indexes: Annotated[_Named | None, Fixed] = None
    """Other sort keys for the same partition key."""
    stream: _Stream | None = None
    """What its stream carries, such as `new_and_old_images`, or False."""
    kms_key: Annotated[NameOrOff | None, Api("SSEDescription.KMSMasterKeyArn"), KMS_KEY] = None
    """The key that encrypts it. False, or by default: DynamoDB's own."""
    deletion_protection: Annotated[Flag | None, Api("DeletionProtectionEnabled", default=False)] = (
        None
    )
    """AWS refuses to delete it."""
    ttl: NameOrOff | None = None
    """The attribute that holds an item's expiry, or False. AWS allows one change an hour."""
    point_in_time_recovery: Flag | None = None
    """Continuous backups."""

    @model_validator(mode="after")
    def _consistent(self) -> "TableArgs":
        if self.read_capacity or self.write_capacity:
            if self.billing == "on_demand":
                raise ValueError("`billing: on_demand` takes no capacity")
            self.billing = "provisioned"
        if not all(each.range_key for each in self.local_indexes or ()):
            raise ValueError("each of `local_indexes` needs a `range_key`")
        if any(
            isinstance(key, list)
            for it in self.local_indexes or ()
            for key in (it.hash_key, it.range_key)
        ):
            raise ValueError("only a global index can have several attributes in a key")
        indexes = [*(self.global_indexes or ()), *(self.local_indexes or ())]
        names = [it["AttributeName"] for it in schema.definitions(*map(dict, (self, *indexes)))]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"the attribute {twice[0]} is given two types")
        return self


def _expired_items(table: Resource, arguments: Mapping[str, Any]) -> str | None:
    attribute = arguments.get("ttl")
    is_new = attribute and attribute != table.get("ttl")
    return f"the items whose attribute {attribute} holds a past time" if is_new else None


def _dropped_backups(table: Resource, arguments: Mapping[str, Any]) -> str | None:
    ends = table.get("point_in_time_recovery") and arguments.get("point_in_time_recovery") is False
    return "its continuous backups" if ends else None


class Table(NamedKind[TableArgs]):
    """
    Ensure that a DynamoDB table exists and is active. AWS encrypts every one.

    .. code-block:: yaml

        orders:
          aws_dynamodb_table.present:
            - hash_key: id
            - range_key: placed:N

    These change in place:

    .. code-block:: yaml

        orders:
          aws_dynamodb_table.present:
            - global_indexes:
              - {name: by-customer, hash_key: customer, projection: keys_only}
              - {name: by-total, range_key: 'total:N', projection: [customer]}
            - stream: new_image
            - ttl: expires
            - point_in_time_recovery: True
            - deletion_protection: True
    """

    name, noun, arguments = "aws_dynamodb_table", "table", TableArgs
    service, key, missing = "dynamodb", "TableName", ("ResourceNotFoundException",)
    valid_name = (r"[A-Za-z0-9_.-]{3,255}", "3 to 255 letters, digits and _.-")
    outputs: ClassVar = {
        "id": key,
        "name": key,
        "arn": "TableArn",
        "incarnation": "TableId",
        "state": "TableStatus",
        "stream_arn": "LatestStreamArn",
        "busy_indexes": "GlobalSecondaryIndexes[?IndexStatus && IndexStatus != 'ACTIVE'].IndexName",
        **dict.fromkeys(("hash_key", "range_key", *_CAPACITY, "global_indexes", "local_indexes")),
        **dict.fromkeys(("stream", "ttl", "point_in_time_recovery")),
    }
    creation = Create("create_table", None, "TableSettled", name=key, conflicts=(_IN_USE,))
    deletion = Delete("delete_table", "TableNotExists")
    may_lack = ("range_key", "local_indexes")
    tag_calls = Tagging("tag_resource", "untag_resource", "ResourceArn", "arn")
    reading = Read(
        "list_tables",
        "TableNames",
        arn=r"dynamodb:table/([^/]+)",
        one=("describe_table", "Table"),
        tags_call="list_tags_of_resource",
    )
    failed_states = _BROKEN
    dead, timeout, holds_data, guards_data = ("DELETING",), 3600.0, True, True
    absent_operations = ("data", "configure")
    create_takes = ("hash_key", "range_key", *_SETTINGS, "global_indexes", "local_indexes", "tags")
    _key_spelling = key_spelling

    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        if names is None:
            return self._describe(aws, self.reading.listing(aws, self.service))
        items = self._describe(aws, names)
        if new := [self.convert(each) for each in items if each.get("TableStatus") == "CREATING"]:
            # Until a table is made, its tags answer NotFound, and nothing tells whose it is.
            self.wait_all(aws, "TableCreated", new)
            return self._describe(aws, names)
        return items

    def _describe(self, aws: Account, names: Sequence[str]) -> list[Reply]:
        return self.reading.by_names(aws, self.service, self.key, names, self.missing)

    def convert(self, item: Reply) -> Resource:
        provisioned = item.get("BillingModeSummary", {}).get("BillingMode") != "PAY_PER_REQUEST"
        stream = item.get("StreamSpecification", {})
        return super().convert(item) | {
            **schema.keys_from(item, item),
            **schema.capacity_from(item if provisioned else {}),
            "billing": "provisioned" if provisioned else "on_demand",
            "global_indexes": schema.indexes_from(item, "GlobalSecondaryIndexes", provisioned),
            "local_indexes": schema.indexes_from(item, "LocalSecondaryIndexes", False),
            "stream": stream.get("StreamViewType", "").lower()
            if stream.get("StreamEnabled")
            else None,
        }

    @detail("ttl", calls=["DescribeTimeToLive"])
    def _ttl(self, aws: Account, table: Resource, _: TableArgs | None = None) -> Resource:
        held = self.call(aws, "describe_time_to_live", table).get("TimeToLiveDescription", {})
        on = held.get("TimeToLiveStatus") in ("ENABLED", "ENABLING")
        return {"ttl": held.get("AttributeName") if on else None}

    @detail("point_in_time_recovery", calls=["DescribeContinuousBackups"])
    def _recovery(self, aws: Account, table: Resource, _: TableArgs | None) -> Resource:
        held = self.call(aws, "describe_continuous_backups", table)
        path = "*.PointInTimeRecoveryDescription.PointInTimeRecoveryStatus"
        return {"point_in_time_recovery": "ENABLED" in expression(path).search(held)}

    def observe(self, reader: Reader, wanted: TableArgs, found: Resource) -> Resource:
        return expiry.checked(self, reader, wanted, found, ttl=_expired_items)

    def compare(self, wanted: TableArgs, found: Resource, name: str) -> Changes:
        if not name.endswith("_indexes"):
            return super().compare(wanted, found, name)
        old, new = found[name], schema.declared(getattr(wanted, name), found["hash_key"])
        same = list(map(schema.shape, old)) == list(map(schema.shape, new))
        billed = name == "global_indexes" and (wanted.billing or found["billing"]) == "provisioned"
        if same and (
            not billed or all(b.items() <= a.items() for a, b in zip(old, new, strict=True))
        ):
            return {}
        return change(
            name, [it for it in old if it not in new], [it for it in new if it not in old]
        )

    def planned(self, wanted: TableArgs) -> Resource:
        indexes = {
            it: schema.declared(getattr(wanted, it), wanted.hash_key)
            for it in ("global_indexes", "local_indexes")
        }
        return super().planned(wanted) | wanted.given("hash_key", "range_key", *_SETTINGS) | indexes

    def plan_create(self, wanted: TableArgs) -> Iterator[Step]:
        if wanted.billing == "provisioned":
            wanted.require("create a provisioned table", *_CAPACITY)
        if wanted.local_indexes:
            wanted.require("create a table with `local_indexes`", "range_key")
        return super().plan_create(wanted)

    def plan_update(self, wanted: TableArgs, found: Resource) -> Iterator[Step]:
        if wanted.billing == "provisioned" and found["billing"] == "on_demand":
            wanted.require("make a table provisioned", *_CAPACITY)
        if wanted.ttl and found.get("ttl") not in (None, wanted.ttl):
            raise InputError(
                f"AWS cannot move `ttl` from {found['ttl']} to {wanted.ttl} in one step. "
                "Declare `ttl: False` first, and the new attribute an hour later."
            )
        is_busy = found["state"] == "UPDATING" or found["busy_indexes"]
        if is_busy and found["state"] not in _BROKEN:
            yield self.step("wait", found, {})
        yield from super().plan_update(wanted, found)

    def plan_delete(self, reader: Reader, wanted: TableArgs, found: Resource) -> Iterator[Step]:
        yield from self.unprotection(wanted, found, "configure")
        yield self.delete_step(found)

    def send_create(self, aws: Account, wanted: TableArgs, params: Reply) -> Resource:
        # A table that is being deleted counts as absent, and yet holds the name.
        if any(it.get("TableStatus") in self.dead for it in self._describe(aws, [wanted.name])):
            self.wait_all(aws, self.deletion.waiter, [{"id": wanted.name, "name": wanted.name}])
        own = dict(wanted)
        billed = own if wanted.billing == "provisioned" or wanted.read_capacity else None
        wide, local = (
            schema.declared(it, wanted.hash_key)
            for it in (wanted.global_indexes, wanted.local_indexes)
        )
        params = {
            "KeySchema": schema.key_schema(own),
            "AttributeDefinitions": schema.definitions(own, *wide, *local),
            "BillingMode": "PROVISIONED" if billed else "PAY_PER_REQUEST",
            "ProvisionedThroughput": billed and schema.throughput(own),
            "GlobalSecondaryIndexes": [schema.index_to_api(it, billed) for it in wide] or None,
            "LocalSecondaryIndexes": [schema.index_to_api(it, None) for it in local] or None,
            "StreamSpecification": _stream(wanted.stream) if wanted.stream else None,
            "SSESpecification": _encryption(wanted.kms_key) if wanted.kms_key else None,
            "DeletionProtectionEnabled": wanted.deletion_protection,
        }
        return super().send_create(aws, wanted, params)

    def _update(
        self, aws: Account, table: Resource, check: Callable[[Resource], object], **params: Any
    ) -> Resource:
        """DynamoDB takes one change at a time, and refuses one that it has already made."""
        if table["busy_indexes"]:
            table = self.wait(aws, "TableSettled", table)
        table = self.write_once(aws, "update_table", table, check, **params)
        return self.wait(aws, "TableSettled", table)

    @operation(
        "UpdateTable",
        "kms:DescribeKey",
        "kms:CreateGrant",
        "kms:Decrypt",
        updates=_SETTINGS,
        parameters=settings(*_SETTINGS),
        example="orders read_capacity=5",
    )
    def configure(self, aws: Account, table: Found, **given: Any) -> Resource:
        """Change the table's capacity, stream, key or protection."""
        wanted = self.wanted(aws, table, **given)

        def update(names: tuple[str, ...], **params: Any) -> None:
            if self.changes(wanted, table, *names):
                self._update(aws, table, lambda it: not self.changes(wanted, it, *names), **params)

        capacity = schema.throughput(dict(wanted), table)
        if wanted.billing == "on_demand":
            update(_CAPACITY, BillingMode="PAY_PER_REQUEST")
        elif table["billing"] == "provisioned":
            update(_CAPACITY, ProvisionedThroughput=capacity)
        else:
            each = [
                {"Update": {"IndexName": it["name"], "ProvisionedThroughput": capacity}}
                for it in table["global_indexes"]
            ]
            update(
                _CAPACITY,
                BillingMode="PROVISIONED",
                ProvisionedThroughput=capacity,
                GlobalSecondaryIndexUpdates=each or None,
            )
        if wanted.stream and table["stream"] not in (None, wanted.stream):
            self._update(
                aws, table, lambda it: not it["stream"], StreamSpecification=_stream(False)
            )
        update(("stream",), StreamSpecification=_stream(wanted.stream))
        update(("kms_key",), SSESpecification=_encryption(wanted.kms_key))
        update(("deletion_protection",), DeletionProtectionEnabled=wanted.deletion_protection)
        return self.shown(aws, table, **given)

    @operation(
        "UpdateTable",
        updates=["global_indexes"],
        example="orders '[{name: by-day, hash_key: day}]'",
    )
    def set_indexes(self, aws: Account, table: Found, global_indexes: _Named) -> Resource:
        """Make these the table's global indexes. New ones are active before old ones go."""
        wanted = {it["name"]: it for it in schema.declared(global_indexes, table["hash_key"])}
        held = {it["name"]: it for it in table["global_indexes"]}
        billed = table if table["billing"] == "provisioned" else None

        def send(verb: str, body: Reply, goal: Resource | None) -> Resource:
            def check(read: Resource) -> bool:
                now = next(
                    (it for it in read["global_indexes"] if it["name"] == body["IndexName"]), None
                )
                return goal.items() <= now.items() if goal and now else goal is now

            owners = [table, *table["global_indexes"], *table["local_indexes"], goal or {}]
            definitions = schema.definitions(*owners) if verb == "Create" else None
            return self._update(
                aws,
                table,
                check,
                GlobalSecondaryIndexUpdates=[{verb: body}],
                AttributeDefinitions=definitions,
            )

        for name, index in wanted.items():
            index = {key: it for key, it in index.items() if billed or key not in _CAPACITY}
            if name in held and schema.shape(held[name]) != schema.shape(index):
                table = send("Delete", {"IndexName": held.pop(name)["name"]}, None)
            if name not in held:
                table = send("Create", schema.index_to_api(index, billed), index)
            elif not index.items() <= held[name].items():
                capacity = schema.throughput(index, held[name])
                table = send(
                    "Update", {"IndexName": name, "ProvisionedThroughput": capacity}, index
                )
        for name in sorted(held.keys() - wanted.keys()):
            table = send("Delete", {"IndexName": name}, None)
        return table

    @operation(
        "UpdateTimeToLive",
        updates=["ttl"],
        loses=expiry.unless_empty(_expired_items),
    )
    def set_ttl(self, aws: Account, table: Found, ttl: NameOrOff) -> Resource:
        """Name the attribute that holds an item's expiry, or False."""

        def done(_: object = None) -> bool:
            return self._ttl(aws, table)["ttl"] == (ttl or None)

        if name := ttl or self._ttl(aws, table)["ttl"]:
            self.call(
                aws,
                "update_time_to_live",
                table,
                TimeToLiveSpecification={"Enabled": bool(ttl), "AttributeName": name},
                done=done,
            )
        return self.shown(aws, table, ttl=ttl)

    @operation(
        "DescribeContinuousBackups",
        "UpdateContinuousBackups",
        updates=["point_in_time_recovery"],
        loses=_dropped_backups,
    )
    def set_recovery(self, aws: Account, table: Found, point_in_time_recovery: Flag) -> Resource:
        """Turn continuous backups on or off."""
        self.call(
            aws,
            "update_continuous_backups",
            table,
            PointInTimeRecoverySpecification={"PointInTimeRecoveryEnabled": point_in_time_recovery},
        )
        return self.shown(aws, table, point_in_time_recovery=point_in_time_recovery)

    @operation()
    def wait_(self, aws: Account, table: Found) -> Resource:
        """Wait until the table and its indexes are active."""
        return self.wait(aws, "TableSettled", table)

    @operation("Scan")
    def data(self, aws: Account, table: Found) -> str | None:
        """Return in words what a delete of the table would lose, or None."""
        if table["state"] in _BROKEN:
            return "its items, which cannot be read"
        # A description's count of items is hours old.
        page = self.call(aws, "scan", table, Limit=1, Select="COUNT", ConsistentRead=True)
        return "its items" if page.get("Count") or page.get("LastEvaluatedKey") else None


def _stream(view: str | bool | None) -> Reply:
    return {"StreamEnabled": bool(view), **({"StreamViewType": str(view).upper()} if view else {})}


def _encryption(key: str | bool | None) -> Reply:
    return {"Enabled": bool(key), **({"SSEType": "KMS", "KMSMasterKeyId": key} if key else {})}
