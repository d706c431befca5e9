"""Checks a state's properties against the type's schema, before anything is written."""

import datetime
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from salt_ext.aws.control.schema import Json, Node, Schema
from salt_ext.aws.control.values.place import Place, keys_in
from salt_ext.core.arguments import unknown
from salt_ext.core.errors import InputError, Invalid
from salt_ext.core.values import IS_NULL, IS_UNSET_TEXT, UNKNOWN, UNSET_TEXT, yes_or_no

_DEEPEST = 60
_LITERAL_NONE = {"literal": UNSET_TEXT}
_ABOUT_PRESENCE = ("required", "anyOf", "oneOf", "dependencies")


def checked(top: Place, given: Json, whole: bool) -> Json:
    """
    Return the properties in the schema's own types and spelling.

    With ``whole`` they are to make a new resource, so the required ones must be there.
    """
    properties: Json = _typed(top, given)
    for error in top.node.errors(properties):
        if error.validator == "required" and (whole or error.path):
            raise _bad(_path_text(error.path), error.message)
        if UNKNOWN in str(error.instance):
            continue
        if whole or error.path or error.validator not in _ABOUT_PRESENCE:
            # The library's own message quotes the value, which may be a password.
            rule = f"breaks the schema's rule {error.validator}: {error.validator_value!s:.200}"
            raise _bad(_path_text(error.path), rule)
    return properties


def check_hidden_values(top: Place, given: Json) -> None:
    """Refuse the text None where no plan would show it."""
    for place, value in top.leaves(given):
        if value == UNSET_TEXT and place.steps[-1] != "literal" and place.hides(value):
            advice = "Set the key or, to mean it, write {literal: None}"
            raise _bad(_path_text(place.steps), f"{IS_UNSET_TEXT}. {advice}")


def check_sensitive(schema: Schema, paths: Iterable[str]) -> None:
    """Refuse a path that leads nowhere, since the value that was meant would be shown."""
    for path in paths:
        node = schema.root
        for key in keys_in(path):
            while "items" in node.rules:
                node = node.item
            if _is_closed(node) and key not in node.properties:
                raise InputError(f"Bad arguments: `sensitive`: {unknown(key, node.properties)}.")
            node = node.child(key)


def _path_text(steps: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)


def _bad(path: str, problem: str) -> Invalid:
    return Invalid(f"Bad arguments: `properties{path}`: {problem}.")


def _is_closed(node: Node) -> bool:
    rules = node.rules
    return rules.get("additionalProperties") is False and not rules.get("patternProperties")


def _typed(place: Place, value: Any) -> Any:
    node, path = place.node, _path_text(place.steps)
    if len(place.steps) > _DEEPEST:
        raise _bad(_path_text(place.steps[:3]), f"is nested more than {_DEEPEST} deep")
    if node.read_only:
        raise _bad(path, "is read-only. Leave it out; `aws_resource.ref` gives its value")
    if value is None and not node.is_free_form:
        raise _bad(path, IS_NULL)
    if value == _LITERAL_NONE:
        return UNSET_TEXT
    if node.types == ["array"] and not isinstance(value, list) and value != UNKNOWN:
        value = [value]
    if isinstance(value, Mapping):
        value = {str(key): each for key, each in value.items()}
        for key in value if _is_closed(node) else ():
            if key not in node.properties:
                raise _bad(path, unknown(key, node.properties))
        typed = {key: _typed(place.child(key, value), each) for key, each in value.items()}
        return json.dumps(typed) if node.types == ["string"] else typed
    if isinstance(value, list):
        items = [_typed(place.item(index), each) for index, each in enumerate(value)]
        is_document = node.types == ["string"] and any(isinstance(it, Mapping) for it in items)
        return json.dumps(items) if is_document else items
    is_secret_number = place.under_secret_name and type(value) is int
    if node.types == ["string"] and (isinstance(value, float) or is_secret_number):
        raise _bad(path, "needs text, and YAML read this as a number. Put it in quotes")
    return _scalar(node, value)


def _scalar(node: Node, value: Any) -> Any:
    text = str(value).strip()
    choices = {str(each).lower(): each for each in node.rules.get("enum", ())}
    if choices and value not in node.rules["enum"] and text.lower() in choices:
        return choices[text.lower()]
    if isinstance(value, datetime.date) or (node.types == ["string"] and type(value) is int):
        return text
    if node.types == ["boolean"]:
        return yes_or_no(value)
    if node.types in (["integer"], ["number"]) and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text):
        return json.loads(text)
    return value
