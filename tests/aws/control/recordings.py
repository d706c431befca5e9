"""
Recorded pairs of declared properties and AWS's answer, and the sandbox answering with them.

Nothing here uses the product's comparison, so that a mistake in that does not cancel out.
"""

import copy
import difflib
import json
import re
from pathlib import Path

from salt_ext.aws.control.schema import Schema

PAIRS = Path(__file__).parents[4] / "shared/data/cloud-control-pairs.jsonl"
INSIDE = object()
"""The step of a path that leads into JSON text."""


def pairs():
    return [json.loads(line) for line in PAIRS.read_text().splitlines()]


class Recording:
    def __init__(self, pair, document):
        self.case, self.type, self.live = pair["case"], pair["type"], pair["live"]
        self.declared, self.document = dict(pair["declared"]), dict(document)
        self.schema = Schema(document)
        self.edit = None
        """A path and a value: what somebody has changed in the cloud."""
        # The recordings lack the properties whose values were unresolved.
        options = [document, *document.get("anyOf", ())[:1]]
        for name in (name for it in options for name in it.get("required", ())):
            if name not in self.declared and name in self.live:
                self.declared[name] = self.live[name]
        required = [it for it in document.get("required", ()) if it in self.declared]
        self.document["required"] = required
        # These are cfn-lint's own rules, which AWS did not hold the recorded resources to.
        for key in ("allOf", "if", "then", "else"):
            self.document.pop(key, None)
        # CloudFormation makes a name up, where a state gives its own.
        self.name = self.live.get(self.schema.name_property) or "example"

    def serve(self, cloud):
        cloud.add_resource_type(self.document, shown=self._shown)

    def _shown(self, held, _):
        schema = self.schema
        own = (schema.name_property, *(path[0] for path in schema.identifiers))
        shown = {name: held[name] for name in own if name in held} | copy.deepcopy(self.live)
        if tags := schema.tag_property:
            shown[tags] = copy.deepcopy(held.get(tags, []))
            if isinstance(recorded := self.live.get(tags), list):
                shown[tags] += [each for each in recorded if each["Key"].startswith("aws:")]
        return changed(shown, *self.edit) if self.edit else shown

    def node(self, path):
        node = self.schema.root
        for step in (step for step in path if step is not INSIDE):
            node = node.item if isinstance(step, int) else node.child(step)
        return node

    def others(self, path, value):
        """Return values that differ from ``value`` as little as the schema may allow."""
        if choices := self.node(path).rules.get("enum"):
            return [it for it in choices if str(it).lower() != str(value).lower()][:3]
        if str(value).lower() in ("true", "false"):
            flipped = str(value).lower() == "false"
            return [flipped if isinstance(value, bool) else str(flipped).lower()]
        if isinstance(value, int | float):
            return [value + 1, value - 1, value * 2]
        if isinstance(value, list | dict):
            return []
        last = re.search(r"[A-Za-z0-9](?=[^A-Za-z0-9]*$)", value)
        other = last and ("87" if last[0].isdigit() else "qz")[last[0].lower() in "8q"]
        return [value[: last.start()] + other + value[last.end() :] if last else f"{value}x"]


def _document(value):
    try:
        return json.loads(value) if isinstance(value, str) and value[:1] in "{[" else None
    except ValueError:
        return None


def leaves(value, path=()):
    """Yield the path of each text, number and boolean, with that value."""
    if (document := _document(value)) is not None:
        yield from leaves(document, (*path, INSIDE))
    elif isinstance(value, dict | list):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(each, (*path, step))
    else:
        yield path, value


def changed(value, path, new):
    if not path:
        return new
    if path[0] is INSIDE:
        return json.dumps(changed(json.loads(value), path[1:], new))
    value = copy.copy(value)
    value[path[0]] = changed(value[path[0]], path[1:], new)
    return value


def counterpart(declared, read, path):
    """Return the path and the value at which a read shows a declared value, or None."""
    if path and path[0] is INSIDE:
        return counterpart(json.loads(declared), read, path[1:])
    if (document := _document(read)) is not None:
        step, declared, read = INSIDE, declared, document
    elif isinstance(read, list):
        is_item = bool(path) and isinstance(path[0], int)
        declared, path = (declared[path[0]], path[1:]) if is_item else (declared, path)
        if not read:
            return None
        step = max(range(len(read)), key=lambda at: _likeness(declared, read[at]))
        read = read[step]
    elif not path:
        return None if isinstance(read, dict) else ((), read)
    elif isinstance(path[0], int):
        return counterpart(declared[path[0]], read, path[1:])
    else:
        key, declared, path = path[0], declared[path[0]], path[1:]
        if not isinstance(read, dict):
            return None
        keys = (it for it in read if it.lower() == key.lower())
        if (step := key if key in read else next(keys, None)) is None:
            return None
        read = read[step]
    found = counterpart(declared, read, path)
    return found and ((step, *found[0]), found[1])


def _likeness(declared, read):
    def facts(value):
        return {
            (tuple(step for step in path if isinstance(step, str)), str(each).lower())
            for path, each in leaves(value)
        }

    closeness = difflib.SequenceMatcher(None, str(declared)[:80], str(read)[:80]).ratio()
    return len(facts(declared) & facts(read)), closeness


def as_text(path):
    return ".".join("*" if isinstance(it, int) else it for it in path if it is not INSIDE)
