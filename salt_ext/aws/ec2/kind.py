"""What all EC2 kinds share: how they are read, awaited and tagged."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from salt_ext.aws import tagging, waiters
from salt_ext.aws.arguments import chunks
from salt_ext.aws.calls import Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.describe import MOST_VALUES, Describe, filters, has_id_form, patterns
from salt_ext.aws.kind import AwsKind, W
from salt_ext.core import budget
from salt_ext.core.errors import NotFound
from salt_ext.core.operation import derived
from salt_ext.core.resource import Resource, Where, as_list, is_named, mark_of
from salt_ext.core.values import Name

MOST_IDS = 1000
_DECLARED_NAME = f"tag:{tagging.OURS}name"
_SHARED_READS = budget.Bucket(size=15, refill=6)
"""The budget for one kind's reads, shared by all workers. The fewer, the more each covers."""


class Ec2Kind(AwsKind[W]):
    service = "ec2"
    named_by_tag = True
    tag_calls = Tagging("create_tags", "delete_tags", "Resources")
    reading: ClassVar[Describe]
    resource_type: ClassVar[str]
    """As ``TagSpecifications`` names it."""
    has_fleets: ClassVar[bool] = False
    """One state may own several of one name."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "reading" in vars(cls):
            cls.reading = dataclasses.replace(cls.reading, arn=f"ec2:{cls.resource_type}/(.+)")

    def convert(self, item: Reply) -> Resource:
        tags = tagging.fields(item.get(self.reading.tags))
        named = {"id": item[self.key], "name": tags["tags"].get("Name") or None}
        return named | tags | super().convert(item)

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        narrowed = self.reading.narrowed(where)
        if names is None:
            return [self.convert(item) for item in self.reading.matching(aws, filters(narrowed))]
        ids = [name for name in names if self._may_be_id(aws, name)]
        found = {it["id"]: it for _, it in self._by(aws, self._id_filter, ids, narrowed)}
        # "subnet-20240101" has the form of an id, and may still be a name.
        rest = [n for n in names if n not in found and not (n in ids and aws.window_left(n))]
        found |= {it["id"]: it for _, it in self._by(aws, self.reading.name_filter, rest, narrowed)}
        if aws.stack and self.renamable:
            # Somebody may have edited the Name of one of the stack's own.
            ours = [it for it in found.values() if mark_of(it, "stack") == aws.stack]
            shown = {mark_of(it, "name") for it in ours}
            lost = [n for n in rest if n not in shown or self.has_fleets]
            found |= {it["id"]: it for _, it in self._by(aws, _DECLARED_NAME, lost, narrowed)}
        return list(found.values())

    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        """Read all the resources by one filter, and answer the waiter as if it had asked by id."""
        if aws.method(config.operation) != self.reading.call:
            return super().poll(aws, config, resources, seen)
        ids = [each["id"] for each in resources]
        pairs = {it["id"]: (item, it) for item, it in self._by(aws, self._id_filter, ids, {})}
        self.noted(aws, [found for _, found in pairs.values()])
        replies = {}
        for each in ids:
            if each in pairs:
                replies[each], seen[each] = self.reading.as_reply([pairs[each][0]]), pairs[each][1]
                aws.saw([each] if self.alive(seen[each]) else [], self.name)
            elif self.ended and self.lag_left(aws, each):
                # A dead one would be listed, so this new one is only not listed yet.
                replies[each] = self.reading.as_reply([])
            else:
                replies[each] = waiters.error_reply(self.missing[0])
        return replies

    def with_tags(self, aws: Account, params: Reply, tags: Mapping[str, str]) -> Reply:
        specification = {"ResourceType": self.resource_type, "Tags": tagging.to_api(tags)}
        return {**params, "TagSpecifications": [specification]}

    def write_tags(
        self,
        aws: Account,
        resources: Sequence[Resource],
        put: Mapping[str, str],
        remove: Sequence[str],
    ) -> None:
        for ids in chunks([each["id"] for each in resources], MOST_IDS):
            # Never with an empty list: DeleteTags would then delete them all.
            if remove:
                aws.ec2.delete_tags(Resources=ids, Tags=[{"Key": key} for key in remove])
            if put:
                aws.ec2.create_tags(Resources=ids, Tags=tagging.to_api(put))

    def is_id(self, name: str) -> bool:
        return has_id_form(self.reading.prefix, name)

    def check_name(self, name: str) -> None:
        """A state that addresses a resource by id must not make a new one of that name."""
        if self.is_id(name):
            raise NotFound(
                f"No {self.noun} has the id {name}. Check the id and the region; "
                "to create one, give it a name that does not look like an id."
            )

    @derived()
    def search(self, aws: Account, filters: dict[Name, Any]) -> list[Resource]:
        """Return each {noun} that matches EC2's own filters. ``*`` and ``?`` are wildcards."""
        found = map(self.convert, self.reading.matching(aws, patterns(filters)))
        return sorted(found, key=lambda each: each["id"])

    @functools.cached_property
    def _id_filter(self) -> str:
        words = "".join(f"-{char.lower()}" if char.isupper() else char for char in self.key)
        return self.reading.id_filter or words.lstrip("-")

    def _may_be_id(self, aws: Account, name: str) -> bool:
        # Other clouds have other forms of id; those are known by having been seen.
        seen = name.startswith(f"{self.reading.prefix}-") and aws.window_left(name) > 0
        return seen or self.is_id(name)

    def _by(
        self, aws: Account, key: str, values: Sequence[str], narrowed: Mapping[str, Any]
    ) -> list[tuple[Reply, Resource]]:
        """Return each item with one of ``values`` in the filter ``key``, and its resource."""

        def items(some: Sequence[str]) -> list[tuple[Reply, Resource]]:
            room = MOST_VALUES - sum(len(as_list(value)) for value in narrowed.values())
            return [
                (item, self.convert(item))
                for part in chunks(some, room)
                for item in self.reading.matching(aws, filters({**narrowed, key: part}))
            ]

        def by_value(asked: list[str]) -> dict[str, list[Any]]:
            pairs = items(asked)
            return {
                each: [
                    (item, it)
                    for item, it in pairs
                    if each == mark_of(it, "name") or is_named(it, [each])
                ]
                for each in asked
            }

        if not values or narrowed or not aws.work.forked:
            return items(values)
        folder = aws.shared_path(self.name, key)
        answers = budget.shared_read(folder, values, _SHARED_READS, by_value)
        return [pair for pairs in answers.values() for pair in pairs]
