"""Finds the resource that an ``aws_resource.ref`` means, with the value that it asks for."""

from collections.abc import Iterator
from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.control.declared import type_in
from salt_ext.aws.control.schema import schema_of
from salt_ext.aws.control.values.place import Place
from salt_ext.core.arguments import unknown
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import InputError
from salt_ext.core.finder import not_found
from salt_ext.core.plan import HIDDEN, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, only

_SECRETS = "aws_resource.referred secrets"


def referred_secrets(aws: Account) -> set[str]:
    """Return the secrets that references have given, which stay secret wherever they are put."""
    return set(aws.memo.get(_SECRETS, ()))


def referred(aws: Account, reader: Reader, reference: Reference) -> Resource:
    """Return the resource with its properties among its own keys."""
    kind, name = reference.kind, reference.name
    declared = {it.arguments.get("type") for it in reader.other_states(kind) if it.name == name}
    types = {reference.scope.get("type") or type_in(name)} - {None} or declared
    if len(types) != 1:
        raise InputError(f"Give `type` in the reference to the resource {name}.")
    schema, first = schema_of(aws, str(types.pop())), reference.attribute.partition(".")[0]
    if first[:1].isupper() and first not in schema.root.properties:
        raise InputError(f"Bad attribute: {unknown(first, schema.root.properties)}.")
    planned, returned = (
        [each for each in resources if each["type"] == schema.type]
        for resources in (reader.planned(kind, name), reader.returned(kind, name))
    )
    # In a dry run, a state that replaces its resource returns the old one.
    known = [*(it for it in returned if not reader.is_gone(kind, it["id"])), *planned]
    found = only(list({each["id"]: each for each in known}.values()), schema.type, name)
    if found and is_planned(found["id"]):
        shown = {key: it for key, it in found["properties"].items() if HIDDEN not in str(it)}
        return {**shown, **found, "properties": shown}
    # A state's return leaves out what is secret, and what the state does not declare.
    if not found or not _is_whole({**found["properties"], **found}.get(first)):
        sought = found["id"] if found else name
        found = reader.call(f"{kind}.get", name=sought, type=schema.type, reveal=True)
    if not found:
        raise not_found(schema.type, name)
    aws.memo.setdefault(_SECRETS, set()).update(_secrets_in(Place.top(schema), found, first))
    return {**found["properties"], **found}


def _secrets_in(top: Place, found: Resource, attribute: str) -> Iterator[str]:
    asked = {key: it for key, it in found["properties"].items() if attribute in (key, "properties")}
    return top.secrets(asked)


def _is_whole(value: Any) -> bool:
    return isinstance(value, str | int | float) and HIDDEN not in str(value)
