"""
Which resources a resource refers to, so that a prune deletes the users first.

One resource uses another if its ``refers_to`` has the other's id, its ARN or one of its
``known_as``. A cluster and a service may share a name, so a name comes with its noun, as in
``Cluster:web``.
"""

import re
from collections.abc import Iterator

from salt_ext.aws.control.schema import Json, Schema
from salt_ext.aws.control.values.applied import Applied
from salt_ext.aws.control.values.place import Place, keys_in
from salt_ext.aws.control.values.spelling import is_arn
from salt_ext.core.plan import HIDDEN

_ENDING = re.compile(r"(Name|Id|Identifier|Arn|ARN)?s?$")
_WORD = re.compile(r"[A-Z][a-z0-9]+|[A-Z]+(?![a-z])")
_PLAIN_ID = re.compile(r"[a-z-]+-[0-9a-f]{8,17}")
_NATIVE_BY_NAME = ("Role", "Bucket", "Queue", "Table", "Profile")


def arn_of(schema: Schema, identifier: str, held: Json) -> str | None:
    own = (held.get(name) for name in ("Arn", "ARN", f"{schema.noun}Arn", f"{schema.noun}ARN"))
    chosen_by_aws = (
        part
        for part, path in zip(identifier.split("|"), schema.identifiers, strict=False)
        if path in schema.read_only
    )
    return next(filter(is_arn, (*own, *chosen_by_aws)), None)


def known_as(schema: Schema, identifier: str, held: Json) -> list[str]:
    """Return the texts by which other resources may refer to this one."""
    parts = zip(identifier.split("|"), schema.identifiers, strict=False)
    own = [part for part, path in parts if path[0] not in schema.listed_by]
    own += [name] if isinstance(name := held.get(schema.name_property or ""), str) else []
    return sorted({_handle(_noun(schema.noun), each) for each in own})


def refers_to(schema: Schema, shown: Json, applied: Applied | None) -> list[str]:
    """Return the ARNs, ids and names in the properties. ``shown`` has its secrets hidden."""
    leaves = [
        (place.keys, value)
        for place, value in Place.top(schema).leaves(shown)
        if place.keys and not place.node.read_only
    ]
    for path, noted in applied.write_only.items() if applied else ():
        values = noted.get("value")
        leaves += [(keys_in(path), it) for it in (values if isinstance(values, list) else [values])]
    own = (schema.name_property, schema.tag_property)
    return sorted(
        {it for keys, value in leaves if keys[0] not in own for it in _handles(keys[-1], value)}
    )


def _handles(key: str, value: object) -> Iterator[str]:
    if not isinstance(value, str) or value == HIDDEN or not re.fullmatch(r"\S{1,2048}", value):
        return
    if is_arn(value) or _PLAIN_ID.fullmatch(value):
        yield value
    elif noun := _noun(_ENDING.sub("", key, count=1)):
        yield _handle(noun, value)
        yield from [value] if noun in _NATIVE_BY_NAME else ()


def _handle(noun: str, value: str) -> str:
    return value if is_arn(value) or _PLAIN_ID.fullmatch(value) else f"{noun}:{value}"


def _noun(name: str) -> str:
    """Return the last word: a ``DBSubnetGroup`` is named by ``SubnetGroupName``, or the like."""
    return "".join(_WORD.findall(name)[-1:])
