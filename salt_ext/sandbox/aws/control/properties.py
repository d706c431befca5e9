"""What a schema means for a resource's properties."""

import copy
import functools
import json
import re
import secrets
import warnings
from collections.abc import Iterator
from typing import Any

from salt_ext.sandbox.aws.control.schemas import ResourceType
from salt_ext.sandbox.aws.wire import AwsError, Json


def _paths(schema: Json, trait: str) -> list[list[str]]:
    return [pointer.split("/")[2:] for pointer in schema.get(trait, ())]


def _places(data: Any, path: list[str]) -> Iterator[tuple[Json, str]]:
    """Each object and key that a path leads to. A star is every item of a list."""
    if path[0] == "*":
        for item in data if isinstance(data, list) and path[1:] else ():
            yield from _places(item, path[1:])
    elif isinstance(data, dict) and path[0] in data:
        yield from _places(data[path[0]], path[1:]) if path[1:] else [(data, path[0])]


def _values(data: Json, path: list[str]) -> list[Any]:
    return [holder[key] for holder, key in _places(data, path)]


def invalid(message: str) -> AwsError:
    return AwsError("ValidationException", message)


def parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise invalid(f"The document is not valid JSON: {error}") from None


def _for_python(rules: Any) -> Any:
    """Return the rules with each pattern that only Java can read, such as ``\\p{L}``, left open."""
    if isinstance(rules, list):
        return [_for_python(each) for each in rules]
    if not isinstance(rules, dict):
        return rules
    rules = {key: _for_python(each) for key, each in rules.items()}
    if isinstance(rules.get("pattern"), str):
        rules["pattern"] = _readable(rules["pattern"])
    if patterns := rules.get("patternProperties"):
        rules["patternProperties"] = {_readable(key): each for key, each in patterns.items()}
    return rules


def _readable(pattern: str) -> str:
    try:
        with warnings.catch_warnings():
            # Python warns of Java's nested sets, and would misread them.
            warnings.simplefilter("error")
            return re.compile(pattern).pattern
    except (re.error, Warning):
        return ".*"


def _validate(schema: Json, properties: Any) -> None:
    # Imported here, since it would slow the start of every sandbox.
    from jsonschema import Draft7Validator  # type: ignore[import-untyped, unused-ignore]

    for error in Draft7Validator(_for_python(schema)).iter_errors(properties):
        where = "/".join(map(str, ("#", *error.path)))
        raise invalid(f"Model validation failed ({where}: {error.message})")


def _with_defaults(kind: ResourceType, properties: Json) -> Json:
    declared = kind.schema["properties"].items()
    defaults = {name: it["default"] for name, it in declared if "default" in it} | kind.defaults
    return copy.deepcopy(defaults) | properties


def new(kind: ResourceType, wanted: Any, where: str) -> Json:
    """The properties of a new resource, with what the provider adds."""
    schema = kind.schema
    _validate(schema, wanted)
    for path in _paths(schema, "readOnlyProperties"):
        if _values(wanted, path):
            raise invalid(f"Model validation failed (#/{'/'.join(path)}: it is read-only)")
    properties = _with_defaults(kind, wanted)
    service, noun = schema["typeName"].lower().split("::")[1:]
    made_up = _paths(schema, "primaryIdentifier") + _paths(schema, "readOnlyProperties")
    # As CloudFormation does, name a resource that is given no name.
    made_up += [path for path in _paths(schema, "createOnlyProperties") if path == ["Name"]]
    for name, *inner in made_up:
        if not inner and schema["properties"][name].get("type", "string") == "string":
            prefix = f"arn:aws:{service}:{where}:{noun}/" if name.endswith("Arn") else f"{noun}-"
            properties.setdefault(name, prefix + secrets.token_hex(8))
    return properties | kind.outputs(properties, where)


def primary(schema: Json, properties: Json) -> Json:
    return {path[0]: properties.get(path[0]) for path in _paths(schema, "primaryIdentifier")}


def identifier(schema: Json, properties: Json) -> str:
    paths = _paths(schema, "primaryIdentifier")
    return "|".join(str(value) for path in paths for value in _values(properties, path))


def _reordered(value: Any, part: Json, schema: Json) -> Any:
    while "$ref" in part:
        named = functools.reduce(dict.__getitem__, part["$ref"].split("/")[1:], schema)
        part = {key: it for key, it in part.items() if key != "$ref"} | named
    if isinstance(value, dict):
        parts = part.get("properties", {})
        return {key: _reordered(it, parts.get(key, {}), schema) for key, it in value.items()}
    if isinstance(value, list):
        items = [_reordered(it, part.get("items", {}), schema) for it in value]
        # A fixed order, so that a patch by index means what the last read showed.
        ordered = part.get("insertionOrder", True)
        return items if ordered else sorted(items, key=_text, reverse=True)
    return value


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def as_read(kind: ResourceType, properties: Json, where: str) -> Json:
    schema, shown = kind.schema, copy.deepcopy(kind.shown(properties, where))
    for path in _paths(schema, "writeOnlyProperties"):
        for holder, key in list(_places(shown, path)):
            del holder[key]
    return _reordered(shown, schema, schema)


def patched(kind: ResourceType, properties: Json, patch: Any, where: str) -> Json:
    """A patch applies to what a read shows, so a write-only value is lost unless it is resent."""
    import jsonpatch

    schema, before = kind.schema, as_read(kind, properties, where)
    try:
        after = jsonpatch.JsonPatch(patch).apply(before)
    except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, TypeError) as error:
        raise invalid(f"The patch cannot be applied: {error}") from None
    for trait in ("createOnlyProperties", "readOnlyProperties"):
        for path in _paths(schema, trait):
            if _values(before, path) != _values(_reordered(after, schema, schema), path):
                code = "NotUpdatableException" if "create" in trait else "ValidationException"
                message = f"{trait} [/properties/{'/'.join(path)}] cannot be updated"
                raise AwsError(code, f"Invalid patch update: {message}")
    fixed = [path[0] for path in _paths(schema, "createOnlyProperties") if len(path) == 1]
    after |= {name: properties[name] for name in fixed if name in properties}
    # What the sandbox has made up for a read-only property need not fit the schema.
    made_up = {path[0] for path in _paths(schema, "readOnlyProperties") if len(path) == 1}
    _validate(schema, {name: value for name, value in after.items() if name not in made_up})
    return _with_defaults(kind, after)
