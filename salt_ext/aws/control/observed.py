"""
A resource as it was read, with its ledger entry.

The properties may hold secrets, so they stay in the run's memory. What leaves an execution function
is :attr:`Observed.resource`, in which those are hidden.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from salt_ext.aws import tagging
from salt_ext.aws.client import Account
from salt_ext.aws.control import links
from salt_ext.aws.control.declared import Declared, is_local
from salt_ext.aws.control.ledger import Entry
from salt_ext.aws.control.requests import SERVICE
from salt_ext.aws.control.schema import Json, Schema
from salt_ext.aws.control.values import spelling
from salt_ext.aws.control.values.applied import Applied
from salt_ext.aws.control.values.compare import Difference, Sort
from salt_ext.aws.control.values.place import Place, readable
from salt_ext.core.resource import Resource, digest

MISSING = ("ResourceNotFoundException",)
_READS = "aws_resource.reads"
_CREATION_TIME = re.compile(r"Creat(e|ed|ion)(At|Date|DateTime|Time|Times?tamp)$", re.I)


def is_ledger_only(mark: str) -> bool:
    """Return whether a mark is kept out of the tags, where each change would cost an update."""
    return mark == "replaces" or mark.startswith("record")


def read_properties(aws: Account, schema: Schema, identifier: str) -> Json | None:
    """Return what Cloud Control shows of a resource, or None if there is none."""
    reply = aws.api(SERVICE).get_resource(TypeName=schema.type, Identifier=identifier, done=MISSING)
    if not reply:
        return None
    description = reply["ResourceDescription"]
    # A handler may take only the name from an ARN, and answer with a namesake in this account.
    arns = set(filter(spelling.is_arn, identifier.split("|")))
    arns -= set(description.get("Identifier", identifier).split("|"))
    if not all(is_local(aws, each) for each in arns):
        return None
    return dict(readable(schema.root, json.loads(description["Properties"] or "{}")))


def stamps_of(schema: Schema, held: Json) -> dict[str, str]:
    """Return digests of the properties that last as long as the resource, and no longer."""
    top = Place.top(schema)

    def lasts(name: str) -> bool:
        node = schema.root.child(name)
        if node.read_only:
            is_time = _CREATION_TIME.search(name) and "Version" not in name
            return bool(is_time) or name in ("Id", f"{schema.noun}Id")
        # Where there are tags, those tell. The service's own API may change more than this one.
        return not schema.tag_property and (name,) in schema.create_only

    plain = {name: it for name, it in top.masked(held).items() if not isinstance(it, list | dict)}
    return {name: digest(value)[:8] for name, value in plain.items() if lasts(name)}


@dataclass(frozen=True)
class Observed:
    schema: Schema
    id: str
    held: Json = field(repr=False)
    entry: Entry | None = None
    """None if the ledger has none, or one that was written for an earlier resource of this id."""
    is_saved: bool = True
    """False if ``entry`` comes from the intent of a create that was cut short."""
    has_ledger: bool = True
    """False if the credentials may not read the ledger."""

    @classmethod
    def last(cls, aws: Account, found: Resource) -> "Observed":
        """Return the read that ``found`` was made from."""
        observed: Observed = aws.memo[_READS, found["id"]]
        return observed

    def kept(self, aws: Account) -> "Observed":
        aws.memo[_READS, self.id] = self
        aws.secrets.update(self.top().secrets(self.held))
        return self

    def unsaved(self, aws: Account) -> "Observed":
        """Return the read of a resource whose entry is written, and whose pointer is not."""
        return replace(self, is_saved=False).kept(aws)

    def with_entry(self, entry: Entry | None) -> "Observed":
        """Return the read with its entry, unless that was written for an earlier resource."""
        if entry is None:
            return self
        stamps = stamps_of(self.schema, self.held)
        remade = any(stamps.get(name, it) != it for name, it in entry.stamps.items())
        if self.schema.tag_property:
            # An entry of an earlier release has no record, and may lack the token.
            mark = "token" if entry.applied else "stack"
            remade |= self.tag_marks.get(mark) != entry.marks.get(mark)
        return self if remade else replace(self, entry=entry)

    @property
    def identifier(self) -> str:
        return self.id.partition("|")[2]

    @property
    def applied(self) -> Applied | None:
        return self.entry.applied if self.entry else None

    @property
    def tags(self) -> dict[str, str]:
        """All its tags, ours and AWS's included."""
        return tagging.from_api(self.held.get(self.schema.tag_property or ""))

    @property
    def tag_marks(self) -> dict[str, str]:
        return dict(tagging.fields(self.tags)["marks"])

    @property
    def is_copy(self) -> bool:
        """Whether its tags say that the ledger has a record of it, and the ledger has none."""
        return "record" in self.tag_marks and self.has_ledger and not self.entry

    @property
    def marks(self) -> dict[str, str]:
        """The record is in the ledger. The other marks are in the tags, if those can be changed."""
        in_ledger, in_tags = self.entry.marks if self.entry else {}, self.tag_marks
        if self.entry and not self.schema.has_changeable_tags:
            return {key: in_tags[key] for key in ("token",) if key in in_tags} | in_ledger
        if self.is_copy:
            return {key: in_tags[key] for key in ("protect",) if key in in_tags}
        marks = {key: it for key, it in in_tags.items() if not is_ledger_only(key)}
        return marks and marks | {key: it for key, it in in_ledger.items() if is_ledger_only(key)}

    @property
    def name(self) -> str:
        own = self.held.get(self.schema.name_property or "") or self.tags.get("Name")
        return str(self.marks.get("name") or own or self.identifier)

    def top(self, declared: Declared | None = None) -> Place:
        """Return the top of its properties, with what this state and the last one hide."""
        paths = [
            *(self.entry.sensitive if self.entry else ()),
            *(declared.sensitive if declared else ()),
        ]
        return Place.top(self.schema, paths)

    def outstanding(self, declared: Declared) -> list[Difference]:
        """Return what an update or a replace would have to change."""
        applied, differences = self.applied or Applied(), declared.differences(self.held)
        found = applied.outstanding(declared.top, declared.properties, differences)
        # Without a record, a write-only value would be sent on every run.
        return [it for it in found if self.has_ledger or it.sort is not Sort.WRITE_ONLY]

    def refused(self, declared: Declared) -> list[Difference]:
        """Return the differences that it was created with, and that no update can mend."""
        if not (applied := self.applied) or not applied.refused:
            return []
        return [
            it for it in self.outstanding(declared) if applied.fingerprint(it) in applied.refused
        ]

    @property
    def resource(self) -> Resource:
        marks, shown = self.marks, self.top().masked(self.held)
        if self.schema.tag_property in self.held:
            shown[self.schema.tag_property] = self.held[self.schema.tag_property]
        has_token = self.schema.tag_property or self.has_ledger
        return {
            "id": self.id,
            "name": self.name,
            "type": self.schema.type,
            "identifier": self.identifier,
            "arn": links.arn_of(self.schema, self.identifier, self.held),
            "state": self._state,
            "properties": shown,
            "in_ledger": bool(self.entry and self.is_saved),
            "tags": tagging.users(self.tags),
            "marks": marks,
            **({"token": marks.get("token")} if has_token else {}),
            **({"copied_marks": self.tag_marks} if self.is_copy else {}),
            "refers_to": links.refers_to(self.schema, shown, self.applied),
            "known_as": links.known_as(self.schema, self.identifier, shown),
        }

    def as_declared(self, declared: Declared) -> Resource:
        """Return the keys of :attr:`resource` that differ in a state's return, which shows less."""
        top = self.top(declared)
        # Whether a value is hidden may depend on a neighbour that the state does not declare.
        shown = _declared_part(declared, top, declared.properties, self.held, top.masked(self.held))
        refers_to = links.refers_to(self.schema, top.masked(declared.properties), None)
        return {"properties": shown, "refers_to": refers_to}

    @property
    def _state(self) -> str | None:
        noun = self.schema.noun
        names = (f"{noun}Status", f"{noun}State", "Status", "State", "CurrentState")
        values = (self.held.get(it) for it in names if self.schema.root.child(it).read_only)
        return next((each for each in values if isinstance(each, str)), None)


def _declared_part(declared: Declared, place: Place, wanted: Any, held: Any, shown: Any) -> Any:
    """Return those parts of ``shown``, which is ``held`` masked, that are wanted or read-only."""
    if isinstance(held, Mapping) and isinstance(shown, Mapping):
        wanted = wanted if isinstance(wanted, Mapping) else {}
        children = {key: place.child(key, held) for key in held}
        parts = {
            key: shown[key]
            if child.node.read_only
            else _declared_part(declared, child, wanted.get(key), held[key], shown[key])
            for key, child in children.items()
            if key in wanted or child.node.read_only or isinstance(held[key], Mapping)
        }
        return {key: part for key, part in parts.items() if key in wanted or part != {}}
    if isinstance(held, list) and isinstance(wanted, list):
        pairs = sorted(declared.comparer.pairs(place, wanted, held).items())
        return [
            _declared_part(declared, place.item(index), wanted[index], held[at], shown[at])
            for index, at in pairs
        ]
    return shown
