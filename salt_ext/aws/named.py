"""What the kinds of the data services share: a unique name, tags apart from it, and data."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, cast

from pydantic import BeforeValidator, WrapValidator

from salt_ext.aws import tag_index, tagging
from salt_ext.aws.arguments import expression
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.iam import documents
from salt_ext.aws.kind import AwsKind, W
from salt_ext.core import clock
from salt_ext.core.details import detail, details_of
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.fields import Ref, arguments_of
from salt_ext.core.operation import Found, Parameters, derived, operations_of
from salt_ext.core.ownership import check_delete
from salt_ext.core.plan import Changes, Plan, Resolved, Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, label, satisfies
from salt_ext.core.values import Flag, Many, Name, yes_or_no

KMS_KEY = Ref("aws_kms_key", "arn", as_is="arn:")
NameOrOff = Annotated[Name | Literal[False], BeforeValidator(yes_or_no)]
"""False declares that there is none."""
ResourcePolicy = Annotated[
    documents.Policy, WrapValidator(lambda value, check: {} if value == {} else check(value))
]
"""An empty mapping declares that there is none."""


def for_a_while(seconds: float, *codes: str) -> Callable[[ProviderError], bool]:
    """For ``lagging``: refusals that pass once the service has learnt of something new."""
    deadline = clock.now() + seconds
    return lambda error: error.code in codes and clock.now() < deadline


def settings(*names: str) -> Callable[[Any], Parameters]:
    """For an operation whose ``**`` stands for these arguments of the state."""
    return lambda kind: {
        name: (arguments_of(kind.arguments)[name].annotation, False) for name in names
    }


class NamedKind(AwsKind[W]):
    """A kind that AWS knows by a unique name. Its ``outputs`` have ``id``, ``name`` and ``arn``."""

    refuses_namesake = True
    absent_operations: ClassVar[tuple[str, ...]] = ("data",)

    def compare(self, wanted: W, found: Resource, name: str) -> Changes:
        """How one argument differs. All empty values are the same."""
        old, new = found.get(name), getattr(wanted, name)
        if name in found and not old and not new:
            return {}
        if name == "policy" and new:
            return documents.changes(name, old, new)
        if name == "kms_key" and isinstance(new, Resolved):
            # Some services show a key as it was given to them.
            alias = f"alias/{new.resource['name']}"
            if old in (new.resource["id"], alias) or str(old).endswith(f":{alias}"):
                return {}
        return super().compare(wanted, found, name)

    def finish(self, reader: Reader, wanted: W, plan: Plan) -> Plan:
        old, new = (plan.resource or {}).get("policy"), getattr(wanted, "policy", None)
        for warning in documents.warnings("policy", old, new):
            reader.cloud.warn(warning)
        return plan

    def unprotection(self, wanted: Any, found: Resource, function: str) -> Iterator[Step]:
        """Before a delete: AWS's own protection is lifted only where the state says so."""
        if not found.get("deletion_protection"):
            return
        if wanted.deletion_protection is not False:
            raise InputError(
                f"The {self.noun} {label(found)} has AWS's deletion protection. To delete or "
                "replace it, declare it with `deletion_protection: False`."
            )
        changes = self.changes(wanted, found, "deletion_protection")
        yield self.step(function, found, changes, deletion_protection=False)

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        return reader.call(f"{self.name}.data", name=found["id"]) if self.holds_data else None

    # Writing

    def wanted(self, aws: Account, found: Resource, **given: Any) -> W:
        """An execution function's arguments, with their references resolved."""
        if all(value is None for value in given.values()):
            raise InputError("Give a setting to change.")
        given = {"name": found["id"], **given}
        return self.resolver(aws, found).model(self.arguments.model_construct(**given))

    def shown(self, aws: Account, found: Resource, **given: Any) -> Resource:
        """Wait until a read shows the arguments as ``given``."""
        return self.until_shown(aws, found, self.wanted(aws, found, **given), *given)

    def write_once(
        self,
        aws: Account,
        call: str,
        found: Resource,
        made: Callable[[Resource], object],
        busy: str,
        **params: Any,
    ) -> Resource:
        """For a write that cannot simply be repeated. ``made`` tells whether a read shows it."""
        self.call(
            aws,
            call,
            found,
            sending=lambda: None,
            done=lambda _: any(map(made, self.fetch(aws, [found["id"]], {}))),
            lagging=lambda error: error.uncertain or error.code == busy,
            **params,
        )
        return self.until(aws, found, check=made)

    @derived()
    def details(self, aws: Account, found: Found, parts: Many[Name]) -> Resource:
        """Return the {noun} with those of its settings that ``parts`` names."""
        for each in details_of(type(self)):
            if not set(each.arguments).isdisjoint(parts):
                found = found | each.read(self, aws, [found], None)[0]
        return found

    @derived()
    def data(self, aws: Account, found: Found) -> str | None:
        """Return in words what a delete of the {noun} would lose, or None."""
        return "its data" if self.holds_data else None

    def to_delete(self, aws: Account, name: str, delete_data: bool) -> Resource | None:
        """Outside a state, this is where protection and data are guarded."""
        found = self.recall(aws, name)
        if found and not aws.in_state:
            check_delete(self.noun, found)
            if not delete_data and (lost := self.data(aws, found)):
                raise InputError(
                    f"Deleting {self.noun} {label(found)} would lose {lost}. "
                    "To allow that, give `delete_data=True`."
                )
        return found

    @derived(destroys="find_to_delete")
    def delete(self, aws: Account, name: Name, delete_data: Flag = False) -> Resource | None:
        """Delete the {noun} and wait until it is gone. Returns it, or None if there was none."""
        found = self.recall(aws, name)
        return found and self.remove(aws, found)

    # transitional, to the end of the file

    tag_listing: ClassVar[tuple[str | None, str]]
    parts: ClassVar[Mapping[str, str]] = {}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "parts" in vars(cls):

            def read(self: Any, aws: Account, found: Resource, wanted: Any) -> Resource:
                names = list(wanted.given(*self.parts) if wanted else self.parts)
                return dict(self.read_parts(aws, found, names))

            cast(Any, cls)._old_parts = detail(*cls.parts)(read)

    def update_step(self, function: str, wanted: W, found: Resource, changes: Changes) -> Step:
        each = operations_of(type(self))[function]
        return self.step(function, found, changes, **wanted.given(*changes, *each.along_with))

    def listed(self, aws: Account) -> list[str]:
        """All names, at the least cost."""
        return [self.convert(item)["name"] for item in self.items(aws, None)]

    def item(self, aws: Account, name: str) -> Reply | None:
        raise NotImplementedError

    def items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        """A kind has :meth:`listed` and :meth:`item`, or replaces this."""
        described = (self.item(aws, name) for name in (names or self.listed(aws)))
        return [each for each in described if each]

    def name_in(self, handle: str) -> str:
        """The name that an ARN holds. Other text stays as it is."""
        return handle.rpartition(":")[2] if handle.startswith("arn:") else handle

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        if hasattr(self, "reading"):
            return super().read(aws, names, where)
        stack = where.get("marks", {}).get("stack")
        if names is not None:
            bare = dict.fromkeys(map(self.name_in, names))
            if not (
                names := [each for each in bare if re.fullmatch((self.valid_name or "")[0], each)]
            ):
                return []
        elif stack and self.tag_listing[0]:
            return self.indexed(aws, stack)
        found = []
        for item in self.items(aws, names):
            resource = self.convert(item)
            if satisfies(resource, {key: it for key, it in where.items() if key in resource}):
                tags = self.tags_of(aws, item, resource)
                found += [] if tags is None else [resource | tagging.fields(tags)]
                # A call may name it by these, and is then repeated if it misses it.
                aws.saw(filter(None, map(resource.get, ("arn", "url"))), "parameter")
        return found

    def indexed(self, aws: Account, stack: str) -> list[Resource]:
        """What a stack owns, with no more than its names and tags."""
        index = tag_index.owned(aws, stack, self.service)
        there = set(self.listed(aws)) if index else set()
        return [
            {"id": name, "name": name, "arn": arn, **fields}
            for arn, fields in index.items()
            if (name := self.name_in(arn)) in there
        ]

    def tags_of(self, aws: Account, item: Reply, found: Resource) -> dict[str, str] | None:
        """The resource's tags, or None if it has gone meanwhile."""
        call, path = self.tag_listing
        pages = [item]
        if call and self.tag_calls:
            named = {self.tag_calls.parameter: found[self.tag_calls.value], **self.tag_calls.more}
            pages = aws.api(self.service).all(call, "[@]", done=self.missing, **named)
        tags = (tagging.from_api(expression(path).search(page)) for page in pages)
        return {key: tag for page in tags for key, tag in page.items()} if all(pages) else None

    def actions(self, purpose: str) -> list[str]:
        call = self.tag_listing[0] if purpose == "read" and not hasattr(self, "reading") else None
        return [*super().actions(purpose), *([call, tag_index.ACTION] if call else ())]

    def read_parts(self, aws: Account, found: Resource, names: Sequence[str]) -> Resource:
        for method in dict.fromkeys(self.parts[name] for name in names if name in self.parts):
            found = found | getattr(self, method)(aws, found)
        return found
