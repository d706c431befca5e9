"""A table's keys and indexes, as a state has them and as DynamoDB does."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from salt_ext.aws.client import Reply
from salt_ext.core.arguments import Model
from salt_ext.core.resource import Resource, as_list, without_none
from salt_ext.core.values import Many, Name, Whole

_TYPES = {"s": "S", "string": "S", "n": "N", "number": "N", "b": "B", "binary": "B"}
_ROLES = {"hash_key": "HASH", "range_key": "RANGE"}


def _typed(key: str) -> str:
    name, colon, kind = key.rpartition(":")
    kind = kind.strip().lower()
    return f"{name.strip()}:{_TYPES[kind]}" if colon and kind in _TYPES else f"{key}:S"


def _projection(value: Any) -> Any:
    whole = isinstance(value, str) and value.strip().lower() in ("all", "keys_only")
    return (
        value.strip().lower()
        if whole
        else sorted(map(str, value if isinstance(value, list) else [value]))
    )


Key = Annotated[Name, AfterValidator(_typed)]
"""An attribute and its type: ``id:S``, ``age:N`` or ``hash:B``. A name alone is a string."""
_IndexKey = Annotated[
    Many[Key],
    Field(min_length=1, max_length=4),
    AfterValidator(lambda keys: keys[0] if len(keys) == 1 else keys),
]
"""One attribute as text, or several as a list."""
Units = Annotated[Whole, Field(ge=1)]


class Index(Model):
    name: Name
    """Unique in the table."""
    hash_key: _IndexKey | None = None
    """Default: the table's. A global index takes a list of up to four attributes."""
    range_key: _IndexKey | None = None
    """A local index needs one. A global index takes a list of up to four attributes."""
    projection: Annotated[str | list[str], BeforeValidator(_projection)] = "all"
    """`all`, `keys_only`, or a list of more attributes."""
    read_capacity: Units | None = None
    """Of a global index in a provisioned table. Default for a new one: the table's."""
    write_capacity: Units | None = None
    """The same, for writes."""


Indexes = Many[Index]


def declared(indexes: Iterable[Index] | None, hash_key: str | None) -> list[Resource]:
    """In the form in which a table shows them."""
    own = (without_none({**dict(it), "hash_key": it.hash_key or hash_key}) for it in indexes or ())
    return sorted(own, key=lambda each: each["name"])


def shape(index: Resource) -> tuple[Any, ...]:
    """What cannot change in place."""
    return tuple(index.get(key) for key in ("name", *_ROLES, "projection"))


def keys_from(item: Reply, table: Reply) -> Resource:
    types = {
        it["AttributeName"]: it["AttributeType"] for it in table.get("AttributeDefinitions", ())
    }
    known = {name: f"{name}:{kind}" for name, kind in types.items() if kind in _TYPES.values()}
    parts = item.get("KeySchema", ())
    keys: Resource = dict.fromkeys(_ROLES)
    # With a part that we cannot read, the whole key is unknown.
    if all(it["AttributeName"] in known and it["KeyType"] in _ROLES.values() for it in parts):
        for key, role in _ROLES.items():
            own = [known[it["AttributeName"]] for it in parts if it["KeyType"] == role]
            keys[key] = own[0] if len(own) == 1 else own or None
    return keys


def capacity_from(item: Reply) -> Resource:
    held = item.get("ProvisionedThroughput") or {}
    return {
        f"{it.lower()}_capacity": held.get(f"{it}CapacityUnits") or None for it in ("Read", "Write")
    }


def indexes_from(table: Reply, key: str, provisioned: bool) -> list[Resource]:
    found = []
    for item in table.get(key) or ():
        if item.get("IndexStatus") == "DELETING":
            continue
        held = item.get("Projection", {})
        projection = (
            sorted(held.get("NonKeyAttributes") or ()) or held.get("ProjectionType", "").lower()
        )
        index = {"name": item["IndexName"], **keys_from(item, table), "projection": projection}
        found.append(without_none(index | (capacity_from(item) if provisioned else {})))
    return sorted(found, key=lambda each: each["name"])


def key_schema(owner: Mapping[str, Any]) -> list[Reply]:
    return [
        {"AttributeName": attribute.rpartition(":")[0], "KeyType": role}
        for key, role in _ROLES.items()
        for attribute in as_list(owner.get(key) or [])
    ]


def definitions(*owners: Mapping[str, Any]) -> list[Reply]:
    keys = sorted({it for each in owners for key in _ROLES for it in as_list(each.get(key) or [])})
    return [{"AttributeName": it[:-2], "AttributeType": it[-1]} for it in keys]


def throughput(*owners: Mapping[str, Any]) -> Reply:
    """Each figure from the first that has it."""
    return {
        f"{it}CapacityUnits": next(
            filter(None, (each.get(f"{it.lower()}_capacity") for each in owners)), None
        )
        for it in ("Read", "Write")
    }


def index_to_api(index: Resource, table: Mapping[str, Any] | None) -> Reply:
    """``table`` is given where the index has a capacity of its own."""
    projection = index["projection"]
    return {
        "IndexName": index["name"],
        "KeySchema": key_schema(index),
        "Projection": {"ProjectionType": "INCLUDE", "NonKeyAttributes": projection}
        if isinstance(projection, list)
        else {"ProjectionType": projection.upper()},
        **({"ProvisionedThroughput": throughput(index, table)} if table else {}),
    }
