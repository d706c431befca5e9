"""Finds the resource that an ``aws_resource.ref`` means, with the value that it asks for."""

from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.control.declared import type_in
from salt_ext.aws.control.schema import schema_of
from salt_ext.core.arguments import unknown
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import InputError
from salt_ext.core.finder import not_found
from salt_ext.core.plan import HIDDEN, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource


def referred(aws: Account, reader: Reader, reference: Reference) -> Resource:
    """Return the resource with its properties among its own keys."""
    kind, name, run = reference.kind, reference.name, reader.run
    declared = {it.get("type") for it in run.history.declared.get((kind, name), ())}
    types = {reference.scope.get("type") or type_in(name)} - {None} or declared
    if len(types) != 1:
        raise InputError(f"Give `type` in the reference to the resource {name}.")
    schema, first = schema_of(aws, types.pop()), reference.attribute.partition(".")[0]
    if first[:1].isupper() and first not in schema.root.properties:
        raise InputError(f"Bad attribute: {unknown(first, schema.root.properties)}.")
    earlier = [
        *(it.get("resource") for tag, it in run.results.items() if tag.startswith(kind)),
        *run.history.made.get((reader.key(kind), name), ()),
    ]
    known = [it for it in earlier if it and (it["name"], it["type"]) == (name, schema.type)]
    found = known[-1] if known else None
    if found and is_planned(found["id"]):
        shown = {key: it for key, it in found["properties"].items() if HIDDEN not in str(it)}
        return {**shown, **found, "properties": shown}
    # A state's return leaves out what is secret, and what the state does not declare.
    if not found or not _is_whole({**found["properties"], **found}.get(first)):
        sought = found["id"] if found else name
        found = reader.call(f"{kind}.get", name=sought, type=schema.type, reveal=True)
    if not found:
        raise not_found(schema.type, name)
    return {**found["properties"], **found}


def _is_whole(value: Any) -> bool:
    return isinstance(value, str | int | float) and HIDDEN not in str(value)
