"""What the AWS states take, and how arguments map to requests and from replies."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import jmespath
from pydantic import BaseModel, BeforeValidator, model_validator

from salt_ext.aws.client import Reply
from salt_ext.aws.tagging import Tags
from salt_ext.core.arguments import Arguments
from salt_ext.core.fields import Hidden, Selector, arguments_of
from salt_ext.core.plan import plain
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, Word

expression = functools.cache(jmespath.compile)


class AwsArguments(Arguments):
    region: Annotated[Word | None, Selector] = None
    """Overrides the profile's region."""

    def connection(self) -> dict[str, Any]:
        return self.given("profile", "region", "timeout")


class Tagged(AwsArguments):
    tags: Tags | None = None
    """Merged into the tags that are there."""
    purge_tags: Flag = False
    """Remove the tags that are not in `tags`. With a null `tags`, none is removed."""

    @model_validator(mode="before")
    @classmethod
    def _null_is_unmanaged(cls, given: Any) -> Any:
        null = isinstance(given, Mapping) and given.get("tags", {}) is None
        return {**given, "purge_tags": False} if null else given


def to_api(model: type[BaseModel], values: Mapping[str, Any]) -> Reply:
    """Return those of ``values`` that have an ``Api``, as the parameters of a request."""
    params: Reply = {}
    for name, each in arguments_of(model).items():
        if each.api and values.get(name) is not None:
            *outer, last = each.api.parameter.split(".")
            inner = functools.reduce(lambda part, key: part.setdefault(key, {}), outer, params)
            inner[last] = _sent(values[name])
    return params


def _sent(value: Any) -> Any:
    if isinstance(value, list):
        return [_sent(each) for each in value]
    return to_api(type(value), dict(value)) if isinstance(value, BaseModel) else plain(value)


def from_api(model: type[BaseModel], item: Reply) -> Resource:
    """Return what an item of a reply shows for each argument that has an ``Api``."""
    found = {}
    for each in arguments_of(model).values():
        if each.api and Hidden not in each.traits:
            value = expression(each.api.reply or each.api.parameter).search(item)
            found[each.key] = each.api.default if value in (None, "") else value
    return found


def chunks(items: Sequence[Any], size: int) -> Iterator[list[Any]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))


def spelled(*choices: str, others: str | None = None) -> BeforeValidator:
    """Return a validator for ``choices`` in any letter case, or for the prefix ``others``."""
    known = {choice.lower(): choice for choice in choices}

    def check(value: Any) -> str:
        text = str(value).strip()
        if others and text.startswith(others):
            return text
        if text.lower() not in known:
            raise ValueError(f"{text!r:.60} is none of {', '.join(choices)}")
        return known[text.lower()]

    return BeforeValidator(check)
