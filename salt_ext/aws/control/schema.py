"""A resource type's schema, from CloudFormation's registry."""

import contextlib
import functools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from salt_ext.aws import tagging
from salt_ext.aws.client import Account
from salt_ext.aws.control import known
from salt_ext.core import clock
from salt_ext.core.errors import InputError
from salt_ext.core.resource import as_list, digest

Json = dict[str, Any]
Path = tuple[str, ...]
"""Of a property. ``*`` is any item of a list."""

_CACHE_LIFE = 24 * 3600.0
_A_MARK = tagging.reserved({"token": "0a-1b", "kind": "aws_resource"})


def schema_of(aws: Account, type_name: str) -> "Schema":
    """Return a type's schema. A run reads it once, and Salt's cache keeps it for a day."""
    key = ("aws_resource.schema", type_name)
    if key not in aws.memo:
        aws.memo[key] = Schema(_fetch(aws, type_name))
    schema: Schema = aws.memo[key]
    return schema


def _fetch(aws: Account, type_name: str) -> Json:
    path = aws.cache / "schemas" / digest(aws.place(""), aws.identity(), type_name)
    with contextlib.suppress(OSError, ValueError):
        at, document = json.loads(path.read_bytes())
        if 0 <= clock.now() - at < _CACHE_LIFE:
            return dict(document)
    reply = aws.api("cloudformation").describe_type(
        Type="RESOURCE", TypeName=type_name, done=("TypeNotFoundException",)
    )
    if not reply.get("Schema"):
        raise InputError(
            f"CloudFormation's registry in {aws.region} has no type {type_name}. "
            "Check the spelling and the letter case, as in AWS::Lambda::Function."
        )
    document = json.loads(reply["Schema"])
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([clock.now(), document]))
    return dict(document)


class Schema:
    def __init__(self, document: Json) -> None:
        self.document, self.type = document, str(document["typeName"])
        self.noun = self.type.rpartition("::")[2]
        self.handlers: Json = document.get("handlers") or {}
        self.read_only = self._paths("readOnlyProperties")
        self.write_only = self._paths("writeOnlyProperties")
        self.create_only = self._paths("createOnlyProperties")
        self.identifiers = self._paths("primaryIdentifier")
        self.caseless = {
            _path(pointer)
            for pointer, transform in document.get("propertyTransform", {}).items()
            if re.fullmatch(r"\$(lower|upper)case\([\w.]+\)", transform)
        }
        self.root = Node(self, document, ())

    def _paths(self, trait: str) -> list[Path]:
        return [_path(pointer) for pointer in self.document.get(trait, ())]

    @property
    def has_own_identifier(self) -> bool:
        """Whether the caller chooses the identifier, and not AWS."""
        return bool(self.identifiers) and not any(it in self.read_only for it in self.identifiers)

    @functools.cached_property
    def name_property(self) -> str | None:
        """The property that a state's name stands for, unless its properties give that."""
        if self.has_own_identifier:
            (first, *inner), *others = self.identifiers
            return None if inner or others else first
        names = (f"{self.noun}Name", "Name")
        usable = (self.root.child(name) for name in names if name in self.root.properties)
        return next((it.path[0] for it in usable if not it.read_only and not it.write_only), None)

    @functools.cached_property
    def tag_property(self) -> str | None:
        """Where tags go, if the type has tags that can be read back and that can hold ours."""
        trait = self.document.get("tagging", {})
        name, *inner = _path(trait.get("tagProperty", "/properties/Tags"))
        if inner or name not in self.root.properties or trait.get("taggable") is False:
            return None
        node = self.root.child(name)
        if node.read_only or node.write_only or any(node.errors(_as_tags(node, _A_MARK))):
            return None
        return name

    def with_tags(self, properties: Json, tags: Mapping[str, str]) -> Json:
        if not (name := self.tag_property):
            return properties
        return {**properties, name: _as_tags(self.root.child(name), tags)}

    def is_create_only(self, path: str) -> bool:
        """Return whether the place at a path such as ``Targets[0].Arn`` cannot change."""
        return Node(self, {}, tuple(re.sub(r"\[\d+\]", ".*", path).split("."))).create_only

    @property
    def has_changeable_tags(self) -> bool:
        if not self.tag_property or self.root.child(self.tag_property).create_only:
            return False
        return self.document.get("tagging", {}).get("tagUpdatable") is not False

    @property
    def _listing(self) -> Json:
        return dict(self.handlers.get("list", {}).get("handlerSchema", {}))

    @property
    def needed_to_list(self) -> list[str]:
        """The properties that a listing must be given."""
        return list(self._listing.get("required", ()))

    @functools.cached_property
    def listed_by(self) -> list[str]:
        """The properties that name a parent, and that a listing takes."""
        optional = [it for it in self._listing.get("properties", ()) if (it,) in self.create_only]
        in_identifier = [it[0] for it in self.identifiers if not self.has_own_identifier]
        defaulted = known.DEFAULT_PARENTS.get(self.type, ())
        names = (*self.needed_to_list, *optional, *in_identifier, *defaulted)
        return [
            name
            for name in dict.fromkeys(names)
            if name in self.needed_to_list
            or (name != self.name_property and not self.root.child(name).read_only)
        ]

    @functools.cached_property
    def scope(self) -> list[str]:
        """The properties that two resources of one state's name may differ in, and both stay."""
        own = [path[0] for path in self.identifiers if self.has_own_identifier]
        network = [name for name in ("VpcId",) if (name,) in self.create_only]
        return list(dict.fromkeys((*self.listed_by, *own, *network)))

    @property
    def can_be_managed(self) -> bool:
        return {"create", "read", "delete"} <= self.handlers.keys()

    def permissions(self, *verbs: str) -> list[str]:
        """Cloud Control calls the type's own service with the caller's credentials."""
        found = (self.handlers.get(verb, {}).get("permissions", ()) for verb in verbs)
        return sorted({action for actions in found for action in actions if action})


@dataclass(frozen=True)
class Node:
    """What a schema says of one place in a resource's properties."""

    schema: Schema
    written: Json
    path: Path
    is_free_form: bool = False
    """The schema does not name this place: it is in a map, or in a document such as a policy."""
    _children: dict[str, "Node"] = field(default_factory=dict, repr=False, compare=False)

    @functools.cached_property
    def rules(self) -> Json:
        """With references followed, and the properties of all alternatives side by side."""
        return _flattened(self.written, self.schema.document)

    @functools.cached_property
    def properties(self) -> Json:
        return dict(self.rules.get("properties") or {})

    @property
    def types(self) -> list[str]:
        return as_list(self.rules.get("type", []))

    @property
    def is_map(self) -> bool:
        """Whether the user chooses the keys here."""
        return bool(self.rules.get("patternProperties") or self.rules.get("additionalProperties"))

    @property
    def is_set(self) -> bool:
        return not self.rules.get("insertionOrder", not self.rules.get("uniqueItems"))

    @functools.cached_property
    def read_only(self) -> bool:
        return self._among(self.schema.read_only)

    @functools.cached_property
    def write_only(self) -> bool:
        return self._among(self.schema.write_only)

    @functools.cached_property
    def create_only(self) -> bool:
        return "update" not in self.schema.handlers or self._among(self.schema.create_only)

    def _among(self, paths: list[Path]) -> bool:
        return any(self.path[: len(each)] == each for each in paths)

    def child(self, key: str) -> "Node":
        if key not in self._children:
            others: list[Json] = [*(self.rules.get("patternProperties") or {}).values(), {}]
            written, is_named = self.properties.get(key, others[0]), key in self.properties
            self._children[key] = Node(self.schema, written, (*self.path, key), not is_named)
        return self._children[key]

    @functools.cached_property
    def item(self) -> "Node":
        written = self.rules.get("items") or {}
        return Node(self.schema, written, (*self.path, "*"), self.is_free_form)

    def rivals(self, wanted: Mapping[str, Any], found: Mapping[str, Any]) -> list[str]:
        """Return the keys of ``found`` that must go, because ``wanted`` makes another choice."""
        new = {key for key in wanted if key not in found and not self.child(key).write_only}
        old = [key for key in found if key not in wanted and not self.child(key).read_only]
        if not new or not old:
            return []
        options = [set(it.get("required", ())) for it in self.rules.get("oneOf", ())]
        if chosen := [it for it in options if it & new and it <= wanted.keys()]:
            return [key for key in old if key in set().union(*options) - chosen[0]]
        # Few schemas declare a choice. Most have one object for each option, as in {Allow: {}}.
        is_choice = self.rules.get("maxProperties") == 1 or (
            len(wanted) == len(found) == 1
            and all(self.child(key).types == ["object"] for key in self.properties)
        )
        return old if is_choice and self.path and self.properties else []

    def errors(self, value: Any) -> Iterator[Any]:
        return _validator()(self.schema.document).evolve(schema=self.written).iter_errors(value)


@functools.cache
def _validator() -> Any:
    """
    Return a validator class that leaves patterns to AWS, since Python cannot read Java's.

    Without patterns, a rule that excludes a value would exclude too much, so those are left too.
    """
    from jsonschema import Draft7Validator, validators

    def unchecked(*_: Any) -> None:
        return None

    def one_of(validator: Any, options: list[Json], *rest: Any) -> Any:
        by_keys = all(it.keys() <= {"required", "description", "title"} for it in options)
        return Draft7Validator.VALIDATORS["oneOf" if by_keys else "anyOf"](
            validator, options, *rest
        )

    skipped = ("pattern", "patternProperties", "additionalProperties", "not", "if")
    return validators.extend(Draft7Validator, dict.fromkeys(skipped, unchecked) | {"oneOf": one_of})


def _path(pointer: str) -> Path:
    return tuple(pointer.strip("/").split("/")[1:])


def _flattened(rules: Any, document: Json) -> Json:
    if not isinstance(rules, dict):
        return {}
    flat = {key: value for key, value in rules.items() if key != "$ref"}
    if "$ref" in rules:
        target = functools.reduce(lambda at, key: at[key], rules["$ref"].split("/")[1:], document)
        flat = _flattened(target, document) | flat
    for each in (it for key in ("allOf", "anyOf", "oneOf") for it in rules.get(key, ())):
        other = _flattened(each, document)
        if "type" not in rules and "type" in other:
            flat["type"] = list(
                dict.fromkeys(as_list(flat.get("type", [])) + as_list(other["type"]))
            )
        flat["properties"] = other.get("properties", {}) | flat.get("properties", {})
        flat = {key: other[key] for key in ("items", "insertionOrder") if key in other} | flat
    return flat


def _as_tags(node: Node, tags: Mapping[str, str]) -> Any:
    return tagging.to_api(tags) if "array" in node.types else dict(tags)
