"""The real schemas of all resource types, as cfn-lint ships them, and resources made from them."""

import importlib.util
import json
from collections import Counter
from pathlib import Path

from salt_ext.aws.control.schema import Schema

_DEEPEST = 7


def documents():
    folder = Path(importlib.util.find_spec("cfnlint").origin).parent / "data/schemas/resources"
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]


class Generated:
    """
    A resource as declared, and as a provider would show it.

    It reads the schema by itself, so that a misreading in the product does not cancel out.
    """

    def __init__(self, document, random):
        self.document, self.random, self.count = document, random, 0
        self.changeable = []
        """The object and the key of each text that a read shows."""
        self.declared, self.shown = self._value(document, "/properties")

    def _has(self, trait, pointer):
        return pointer in self.document.get(trait, ())

    def _value(self, rules, pointer):
        while "$ref" in rules:
            target = self.document
            for part in rules["$ref"].split("/")[1:]:
                target = target[part]
            rules = target | {key: it for key, it in rules.items() if key != "$ref"}
        self.count += 1
        kind = rules.get("type")
        if "properties" in rules:
            return self._object(rules["properties"], pointer)
        if kind == "array":
            deep = pointer.count("/") > _DEEPEST
            items = [
                self._value(rules.get("items", {}), f"{pointer}/*") for _ in range(2 - 2 * deep)
            ]
            shown = (
                [] if self._has("writeOnlyProperties", f"{pointer}/*") else [it for _, it in items]
            )
            return [it for it, _ in items], shown if rules.get("insertionOrder", True) else shown[
                ::-1
            ]
        simple = {"integer": self.count, "number": self.count + 0.5, "boolean": True}
        value = simple.get(str(kind), f"v{self.count}")
        return ({"a": value}, {"a": value}) if kind == "object" else (value, value)

    def _object(self, properties, pointer):
        declared, shown = {}, {}
        for key, rules in properties.items() if pointer.count("/") <= _DEEPEST else ():
            place, before = f"{pointer}/{key}", len(self.changeable)
            if pointer.count("/") > 2 and self.random.random() < 0.4:
                continue
            given, read = self._value(rules, place)
            ours = not self._has("readOnlyProperties", place) and self.random.random() < 0.7
            hidden = self._has("writeOnlyProperties", place)
            if ours:
                declared[key] = given
            if not hidden:
                shown[key] = read
            if hidden or not ours or self._has("writeOnlyProperties", f"{place}/*"):
                del self.changeable[before:]
            elif isinstance(read, str):
                self.changeable.append((shown, key))
        return declared, shown


def census():
    """How many types are found in which way, and why the others cannot be managed."""
    return Counter(map(_verdict, map(Schema, documents())))


def _verdict(schema):
    if not schema.can_be_managed:
        return "refused: Cloud Control cannot create, read and delete it"
    if schema.has_own_identifier:
        return "by its identifier"
    if "list" not in schema.handlers:
        return "only by the ledger"
    if schema.name_property or schema.tag_property:
        return "by a name or a tag, in a listing"
    return "only by the ledger or by `key`"


if __name__ == "__main__":
    for verdict, count in census().most_common():
        print(f"{count:5} {verdict}")
