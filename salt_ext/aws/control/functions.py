"""The execution functions for any type. An id is the type, a bar and Cloud Control's identifier."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar

from salt_ext.aws import tag_index, tagging
from salt_ext.aws.client import Account
from salt_ext.aws.control import ledger, requests, writing
from salt_ext.aws.control.declared import Declared, type_in
from salt_ext.aws.control.intents import Intents
from salt_ext.aws.control.lookup import Lookup
from salt_ext.aws.control.observed import Observed
from salt_ext.aws.control.schema import Json, schema_of
from salt_ext.aws.control.values import checks, retention
from salt_ext.aws.kind import AwsKind, W
from salt_ext.core.connection import Work
from salt_ext.core.errors import InputError
from salt_ext.core.operation import Found, operation
from salt_ext.core.resource import Resource, Where, mark_of, only, preferred
from salt_ext.core.values import Document, Flag, Many, Name, StackName, Text, TextMap, matching

TypeName = Annotated[Name, matching(r"\w+::\w+::\w+", "a type such as AWS::Lambda::Function")]
_EXAMPLE = "job type=AWS::Lambda::Function"
_STATUS = "cloudformation:GetResourceRequestStatus"
_UPDATE = ("cloudformation:UpdateResource", _STATUS, *ledger.WRITES)
_LAST_SEARCH = "aws_resource.last search"


def last_search(aws: Account) -> Lookup:
    """Return the look-up behind the latest ``list``, for what it found beside the resources."""
    lookup: Lookup = aws.memo[_LAST_SEARCH]
    return lookup


def _data_lost_by_update(found: Resource, arguments: Mapping[str, Any]) -> str | None:
    return retention.lost(found["properties"], arguments.get("properties") or {})


class Functions(AwsKind[W]):
    service = requests.SERVICE
    outputs: ClassVar = dict.fromkeys(
        ("type", "identifier", "arn", "state", "properties", "in_ledger", "refers_to", "known_as")
    )
    reads = (
        *(f"cloudformation:{it}" for it in ("DescribeType", "GetResource", "ListResources")),
        requests.LOG_ACTION,
        tag_index.ACTION,
        *ledger.READS,
    )

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        """Without a type, only an id can be found."""
        typed = [(name, type_name) for name in names or () if (type_name := type_in(name))]
        return [
            it for name, each in typed for it in Lookup(Declared.of(aws, each)).search(aws, name)
        ]

    @operation(example="AWS::Lambda::Function")
    def schema(self, aws: Account, type: TypeName) -> Json:
        """Return a type's schema: its properties, and which are read-only or create-only."""
        return schema_of(aws, type).document

    @operation(example="type=AWS::Lambda::Function")
    def list_(
        self,
        aws: Account,
        names: Many[Name] | None = None,
        type: TypeName | None = None,
        properties: Document | None = None,
        key: Many[Name] | None = None,
    ) -> list[Resource]:
        """Return the resources of a type. Some are listed by a parent, given in ``properties``."""
        if not type:
            if names is None or not all(map(type_in, names)):
                raise InputError("Give `type`, or an id such as 'AWS::Lambda::Function|job'.")
            return self.fetch(aws, names, {})
        if others := {type_in(name) for name in names or ()} - {None, type}:
            raise InputError(f"The id is of the type {others.pop()}, and `type` is {type}.")
        declared = Declared.of(aws, type, properties, key)
        lookup = aws.memo[_LAST_SEARCH] = Lookup(declared, in_any_scope=properties is None)
        if names is None:
            return self.noted(aws, lookup.find(aws))
        return self.noted(aws, [each for name in names for each in lookup.search(aws, name)])

    @operation(example=_EXAMPLE)
    def get(
        self, aws: Account, name: Name, type: TypeName | None = None, reveal: Flag = False
    ) -> Resource | None:
        """
        Return the resource with this name, identifier or id, or None.

        Its secrets are hidden unless you give ``reveal=True``, which puts them in the job cache.
        """
        found = only(preferred(self.list_(aws, [name], type), aws.stack, name), self.noun, name)
        return (
            {**found, "properties": Observed.last(aws, found).held} if found and reveal else found
        )

    @operation()
    def owned(self, aws: Account, stack: StackName) -> list[Resource]:
        """Return each resource that a stack owns through this module."""
        with aws.working(Work({"stack": stack})):
            entries, pointers = ledger.of_stack(aws, stack)
            ids = [each.id for each in entries]
            for each in pointers:
                if each.intent:
                    declared = Declared.of(aws, each.intent.type)
                    ids += Intents(aws, declared, [each]).candidates(each)
            found = self.fetch(aws, list(dict.fromkeys(ids)), {})
        return [each for each in found if mark_of(each, "stack") == stack]

    @operation(
        "cloudformation:CreateResource",
        _STATUS,
        *ledger.WRITES,
        example="nightly AWS::Events::Rule '{ScheduleExpression: rate(1 day)}'",
    )
    def create(
        self,
        aws: Account,
        name: Name,
        type: TypeName,
        properties: Document | None = None,
        tags: tagging.Tags | None = None,
        key: Many[Name] | None = None,
        sensitive: Many[Name] | None = None,
    ) -> Resource:
        """Create a resource, and return it once it can be read."""
        schema = schema_of(aws, type)
        named = {schema.name_property: name} if schema.name_property and not key else {}
        declared = _checked(
            Declared.of(aws, type, named | (properties or {}), key, sensitive), True
        )
        declared, own_tags = declared.without_tags()
        marks = {**aws.work.marks, "name": name, "kind": self.name}
        made = writing.create(aws, declared, name, own_tags | (tags or {}), marks)
        return self.noted(aws, [made.resource])[0]

    @operation(
        *_UPDATE, example="'AWS::Lambda::Function|job' '{Timeout: 30}'", loses=_data_lost_by_update
    )
    def update(
        self,
        aws: Account,
        found: Found,
        properties: Document | None = None,
        tags: tagging.Tags | None = None,
        remove: Many[Text] | None = None,
        sensitive: Many[Name] | None = None,
    ) -> Resource:
        """Set ``properties`` and ``tags``, and remove the tags in ``remove``. Give an id."""
        observed = Observed.last(aws, found)
        declared = _checked(Declared.of(aws, found["type"], properties, (), sensitive), False)
        declared, own_tags = declared.without_tags()
        put = own_tags | (tags or {})
        remove = tagging.removable(found["tags"], put, remove or ())
        after = writing.update(aws, declared, observed, observed.marks, put, remove)
        return self.noted(aws, [{**after.resource, "name": found["name"]}])[0]

    @operation(*_UPDATE, loses=_data_lost_by_update)
    def set_marks(
        self,
        aws: Account,
        found: Found,
        marks: TextMap | None = None,
        remove: Many[Name] | None = None,
        properties: Document | None = None,
        sensitive: Many[Name] | None = None,
    ) -> Resource:
        """Write or remove our marks. The update brings ``properties``, lest write-only ones go."""
        observed = Observed.last(aws, found)
        put = {"name": found["name"], "kind": self.name, **(marks or {})}
        after = {k: v for k, v in (observed.marks | put).items() if k not in (remove or ())}
        if not observed.has_ledger and not observed.schema.has_changeable_tags:
            raise ledger.needed(f"hold the marks of {found['id']}")
        declared = _checked(Declared.of(aws, found["type"], properties, (), sensitive), False)
        marked = writing.update(aws, declared.without_tags()[0], observed, after)
        return self.noted(aws, [marked.resource])[0]

    def write_marks(
        self, aws: Account, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        self.set_marks(aws, found, dict(put), list(remove))

    def _to_delete(self, aws: Account, name: str, **given: Any) -> list[Resource]:
        found = self.get(aws, name, given.get("type"))
        return [found] if found else []

    @operation(
        "cloudformation:DeleteResource",
        _STATUS,
        *ledger.WRITES,
        example=_EXAMPLE,
        destroys="_to_delete",
    )
    def delete(self, aws: Account, name: Name, type: TypeName | None = None) -> Resource | None:
        """Delete a resource, and wait until it is gone. Returns it, or None if there was none."""
        found = aws.work.reads.get((self.name, name)) or self.get(aws, name, type)
        if not found:
            return None
        writing.delete(aws, Observed.last(aws, found))
        self.note_gone(aws, [found], for_good=False)
        Lookup(Declared.of(aws, found["type"])).note_gone(aws, [found])
        return found

    @operation("ssm:DeleteParameter", example=_EXAMPLE)
    def forget(self, aws: Account, name: Name, type: TypeName) -> list[str]:
        """Erase the ledger entries of this name whose resources are gone. Returns their paths."""
        dead = Lookup(Declared.of(aws, type)).dead_pointers_of(aws, name)
        for each in dead:
            ledger.erase_pointer(aws, each)
        return [each.path for each in dead]


def _checked(declared: Declared, whole: bool) -> Declared:
    checks.check_sensitive(declared.schema, declared.sensitive)
    return replace(declared, properties=checks.checked(declared.top, declared.properties, whole))
