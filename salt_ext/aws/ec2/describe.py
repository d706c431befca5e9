"""EC2's describe calls. They ask by filter, since one unknown id would fail a whole call."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from salt_ext.aws.client import Account, Reply
from salt_ext.aws.reading import Read
from salt_ext.core.resource import Where, as_list

MOST_VALUES, _LONGEST_VALUE = 200, 255


def literal(text: str) -> str:
    """Return a filter value with no wildcards. Text that is too long matches by its start."""
    parts = [f"\\{char}" if char in "\\*?" else char for char in text]
    if sum(map(len, parts)) <= _LONGEST_VALUE:
        return "".join(parts)
    return "".join(parts[: _LONGEST_VALUE // 2]) + "*"


def filters(values: Mapping[str, Any]) -> list[Reply]:
    return [
        {"Name": name, "Values": [literal(_text(each)) for each in as_list(value)]}
        for name, value in values.items()
    ]


def patterns(values: Mapping[str, Any]) -> list[Reply]:
    """Return filters as their author wrote them: ``*`` and ``?`` are wildcards."""
    return [
        {"Name": name, "Values": [_text(each) for each in as_list(value)]}
        for name, value in values.items()
    ]


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def has_id_form(prefix: str, text: str) -> bool:
    return bool(re.fullmatch(rf"{prefix}-([0-9a-fA-F]{{8}}|[0-9a-fA-F]{{17}})", text))


@dataclass(frozen=True)
class Describe(Read):
    """How an EC2 kind is read. The type of its ARN follows from the kind's ``resource_type``."""

    prefix: str
    """Of an id, as in ``vpc-0123456789abcdef0``."""
    filters: Mapping[str, str] = field(default_factory=dict)
    """The filter for each key of a resource that EC2 can select by."""
    name_filter: str = "tag:Name"
    id_filter: str | None = None
    """Default: ``vpc-id`` for the kind's ``key`` VpcId."""
    page: int | None = 1000
    filter_key: str = "Filters"
    whole: bool = False
    """A region has few of them, so every read lists them all."""

    def matching(self, aws: Account, given: list[Reply]) -> list[Reply]:
        """Return the items that pass the filters ``given``, from every page."""
        given = [] if self.whole else given
        params = {**self.params, self.filter_key: given or None, "MaxResults": self.page}
        return aws.ec2.all(self.call, self.items, **params)

    def narrowed(self, where: Where) -> dict[str, Any]:
        """Return filters for ``where``. They only save bytes: the finder checks every match."""
        narrowed = {
            self.filters[name]: value
            for name, value in where.items()
            if name in self.filters and None not in as_list(value) and len(as_list(value)) <= 50
        }
        for key, value in list(where.get("tags", {}).items())[:10]:
            narrowed |= {f"tag:{key}": value} if value else {"tag-key": key}
        for key, value in where.get("marks", {}).items():
            narrowed[f"tag:salt-ext:{key}"] = value
        return narrowed

    def as_reply(self, items: list[Reply]) -> Reply:
        """Return what the call would answer if it were asked for just these."""
        *outer, last = (part.removesuffix("[]") for part in self.items.split("."))
        return functools.reduce(lambda inner, key: {key: [inner]}, outer, {last: items})
