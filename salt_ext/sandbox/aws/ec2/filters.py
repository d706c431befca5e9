"""EC2's filters: wildcards, escapes and limits."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from salt_ext.sandbox.aws.wire import AwsError, Json

Test = Callable[[Iterable[Any]], bool]

_PIECES = re.compile(r"\\[*?\\]|.", re.DOTALL)
_WILDCARDS = {"*": ".*", "?": ".?"}


def parse(filters: list[Json]) -> list[tuple[str, Test]]:
    """Each filter's name, and a test of whether any of some values passes it."""
    values = [value for each in filters for value in each.get("Values", ())]
    if len(filters) > 50:
        raise AwsError("FilterLimitExceeded", "The maximum number of filters is 50")
    if len(values) > 200:
        raise AwsError(
            "FilterLimitExceeded",
            "The maximum number of filter values specified on a single call is 200",
        )
    if any(len(value) > 255 for value in values):
        raise AwsError("FilterLimitExceeded", "The maximum length for a filter value is 255")
    return [(each.get("Name", "null"), _test(each.get("Values", []))) for each in filters]


def _test(wanted: list[str]) -> Test:
    exact, patterns = set(), []
    for value in wanted:
        pieces = _PIECES.findall(value)
        if _WILDCARDS.keys() & pieces:
            patterns.append("".join(_WILDCARDS.get(it) or re.escape(it[-1]) for it in pieces))
        else:
            exact.add("".join(piece[-1] for piece in pieces))
    pattern = re.compile("|".join(patterns), re.DOTALL) if patterns else None

    def test(values: Iterable[Any]) -> bool:
        for value in values:
            text = str(value).lower() if isinstance(value, bool) else str(value)
            if value is not None and (text in exact or (pattern and pattern.fullmatch(text))):
                return True
        return False

    return test


def is_tag(name: str) -> bool:
    return name.startswith("tag:") or name in ("tag-key", "tag-value")


def tag_values(name: str, tags: Mapping[str, str]) -> Iterable[str | None]:
    if name.startswith("tag:"):
        return (tags.get(name[4:]),)
    return tags if name == "tag-key" else tags.values()


def at(data: Any, path: str) -> Iterator[Any]:
    """The values at a dotted path, through any lists on the way."""
    if isinstance(data, list):
        for item in data:
            yield from at(item, path)
    elif not path:
        yield data
    elif isinstance(data, dict):
        key, _, rest = path.partition(".")
        yield from at(data.get(key), rest)


def invalid(name: str) -> AwsError:
    return AwsError("InvalidParameterValue", f"The filter '{name}' is invalid")


def select(filters: list[Json], views: Iterable[Json], paths: Mapping[str, str]) -> list[Json]:
    tests = parse(filters)
    for name, _ in tests:
        if name not in paths and not is_tag(name):
            raise invalid(name)
    return [view for view in views if passes(tests, view, paths)]


def passes(tests: list[tuple[str, Test]], view: Json, paths: Mapping[str, str]) -> bool:
    tags = {tag["Key"]: tag["Value"] for tag in view.get("Tags") or view.get("TagSet") or ()}
    return all(
        test(tag_values(name, tags) if is_tag(name) else at(view, paths[name]))
        for name, test in tests
    )


def paths(table: str) -> dict[str, str]:
    """Read ``filter=Path`` words. A bare filter's path is its name in AWS's capitals."""
    pairs = (word.partition("=") for word in table.split())
    return {name: path or name.title().replace("-", "") for name, _, path in pairs}
