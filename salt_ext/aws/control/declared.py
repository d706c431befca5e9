"""What one state, or one call of a function, says of a resource."""

import functools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import jmespath

from salt_ext.aws import tagging
from salt_ext.aws.client import Account
from salt_ext.aws.control import known
from salt_ext.aws.control.schema import Json, Schema, schema_of
from salt_ext.aws.control.values import spelling
from salt_ext.aws.control.values.compare import Comparer, Difference, Sort
from salt_ext.aws.control.values.place import Place, readable

REMOVED = "salt-ext:removed"
"""In place of a top-level property's value: take the property out. A prune gives this."""
_ROOM_FOR_TRAITS = 1000


def id_of(type_name: str, identifier: str) -> str:
    return f"{type_name}|{identifier}"


def type_in(name: str) -> str | None:
    """Return the type, if ``name`` is an id."""
    type_name, bar, _ = name.partition("|")
    return type_name if bar and type_name.count("::") == 2 else None


def is_local(aws: Account, arn: str) -> bool:
    """Return whether an ARN may be in this account and region. Some ARNs leave either out."""
    region, account = arn.split(":")[3:5]
    return region in ("", aws.region) and (account in ("", "aws") or account == aws.account())


@dataclass(frozen=True)
class Declared:
    schema: Schema
    comparer: Comparer
    properties: Json = field(repr=False)
    key: Sequence[str] = ()
    """The properties that tell the resource from all others of its type and parent."""
    sensitive: Sequence[str] = ()
    removed: Sequence[str] = ()
    """The properties that the resource is not to have."""

    @classmethod
    def of(
        cls,
        aws: Account,
        type_name: str,
        properties: Json | None = None,
        key: Iterable[str] | None = None,
        sensitive: Iterable[str] | None = None,
    ) -> "Declared":
        """Also have the connection take the secrets among ``properties`` out of AWS's errors."""
        comparer = Comparer(functools.partial(is_local, aws))
        schema, paths = schema_of(aws, type_name), sorted(sensitive or ())
        given = {name: value for name, value in (properties or {}).items() if value != REMOVED}
        removed = sorted((properties or {}).keys() - given.keys())
        declared = cls(schema, comparer, given, list(key or ()), paths, removed)
        aws.secrets.update(declared.top.secrets(declared.properties))
        return declared

    @functools.cached_property
    def top(self) -> Place:
        return Place.top(self.schema, self.sensitive)

    @property
    def identifier(self) -> str | None:
        """Cloud Control's identifier, if the properties give all of it."""
        parts = [jmespath.search(".".join(it), self.properties) for it in self.schema.identifiers]
        return "|".join(map(str, parts)) if parts and None not in parts else None

    @property
    def scope(self) -> Json:
        """The parents and the parts of the identifier, of which a parent may be AWS's default."""
        return known.DEFAULT_PARENTS.get(self.schema.type, {}) | self.some(self.schema.scope)

    @property
    def traits(self) -> Json:
        """As many properties as a ledger entry has room for, if they can be read and shown."""
        traits: Json = {}
        for name in self.key or self.properties:
            part = readable(self.schema.root, self.some([name]))
            if self.top.masked(part) == part and len(json.dumps(traits | part)) < _ROOM_FOR_TRAITS:
                traits |= part
        return traits

    def without_tags(self) -> tuple["Declared", dict[str, str]]:
        """Return the declaration without the tags among its properties, and those tags."""
        properties = dict(self.properties)
        tags = tagging.from_api(properties.pop(self.schema.tag_property or "", None))
        return replace(self, properties=properties), tags

    def some(self, names: Iterable[str]) -> Json:
        return {name: self.properties[name] for name in names if name in self.properties}

    def differences(self, held: Json) -> list[Difference]:
        places = (self.top.child(name, held) for name in self.removed if held.get(name))
        return [
            *self.comparer.differences(self.top, self.properties, held),
            *(
                Difference(Sort.UNWANTED, place, held[str(place)], None)
                for place in places
                if not place.node.create_only
            ),
        ]

    def agrees(self, some: Json, held: Json) -> bool:
        return self.comparer.agrees(self.top, some, held) if some else True

    def same(self, name: str, wanted: Any, found: Any) -> bool:
        """Return whether two values of a top-level property agree, even if it is write-only."""
        node = self.schema.root.child(name)
        if isinstance(wanted, str) and isinstance(found, str):
            return spelling.same(node, wanted, found, self.comparer.is_local)
        return bool(wanted == found) or (
            not node.write_only and self.agrees({name: wanted}, {name: found})
        )

    def may_be(self, some: Json, held: Json) -> bool:
        """Return whether ``held`` is like ``some`` but for what AWS is apt to respell or add."""
        return not some or all(
            spelling.resembles(it.wanted, it.found)
            if it.sort is Sort.VALUE
            else it.sort is not Sort.MISSING or spelling.is_empty(it.wanted)
            for it in self.comparer.differences(self.top, some, held)
        )
