"""One place in a resource's properties, and whether the value there may be shown."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from salt_ext.aws.control.schema import Node, Path, Schema
from salt_ext.core.plan import HIDDEN

_SECRET_WORD = (
    r"passw(or)?d|passphrase|secret|token|credential|user[_-]?data"
    r"|(private|api|shared|stream|license|access)[_-]?key"
)
_ENDS_AS_SECRET = re.compile(rf"({_SECRET_WORD}|authorization|(^|[_.-])(pass|pwd))s?$", re.I)
_MENTIONS_SECRET = re.compile(_SECRET_WORD, re.I)
_HARMLESS = re.compile(
    r"(Arn|ARN|Id|Identifier|Name|Bucket|S3Key|ImageUri|Version|Type|Format|Description)s?$"
)
"""The keys that only point at something, even if they are write-only or mention a secret."""
_ENVIRONMENT = re.compile(r"(^Env|Environment|Variables|EnvVars)$", re.I)
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:[^/\s@]+@")


@dataclass(frozen=True)
class Place:
    node: Node
    sensitive: frozenset[Path]
    """The paths that the state hides, without the steps into lists."""
    steps: tuple[str | int, ...] = ()
    """The keys and the list positions that lead here from the top."""
    under_secret_name: bool = False
    """A key at or above this place names a secret."""
    in_environment: bool = False
    """This is the value of an environment variable."""

    @classmethod
    def top(cls, schema: Schema, sensitive: Iterable[str] = ()) -> "Place":
        return cls(schema.root, frozenset(map(keys_in, sensitive)))

    def __str__(self) -> str:
        """Return the path as a plan shows it, such as ``Targets[0].Arn``."""
        parts = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.steps)
        return "".join(parts).removeprefix(".")

    @property
    def keys(self) -> Path:
        return tuple(step for step in self.steps if isinstance(step, str))

    def child(self, key: str, holder: Mapping[str, Any]) -> "Place":
        """Return the place of ``key`` in the mapping ``holder``, which is the value here."""
        is_value = key.lower().endswith("value")
        # In {Name: password, Value: ...} it is the neighbour that says what the value is.
        names = self._labels(holder) if is_value else []
        named = any(map(_MENTIONS_SECRET.search, names)) or any(
            map(_ENDS_AS_SECRET.search, (key, *names))
        )
        variable = bool(self.keys and _ENVIRONMENT.search(self.keys[-1])) and (
            is_value or not (self.node.properties or isinstance(self.steps[-1], int))
        )
        return Place(
            self.node.child(key),
            self.sensitive,
            (*self.steps, key),
            self.under_secret_name or named,
            self.in_environment or variable,
        )

    def item(self, index: int) -> "Place":
        steps, node = (*self.steps, index), self.node.item
        return Place(node, self.sensitive, steps, self.under_secret_name, self.in_environment)

    def also_hiding(self, other: "Place") -> "Place":
        return replace(self, sensitive=self.sensitive | other.sensitive)

    def _labels(self, holder: Mapping[str, Any]) -> list[str]:
        if not self.steps:
            return [self.node.schema.noun]
        return [str(it) for key, it in holder.items() if key.lower().endswith(("name", "key"))]

    def hides(self, value: Any) -> bool:
        """Return whether a text, number or boolean at this place is kept from all output."""
        keys = self.keys
        if self.in_environment or any(keys[: len(path)] == path for path in self.sensitive):
            return True
        if isinstance(value, bool) or "enum" in self.node.rules or not keys:
            return False
        if not isinstance(value, str):
            return self.under_secret_name
        if value.startswith("arn:") or not value:
            return False
        if self.under_secret_name or _PASSWORD_IN_URL.search(value):
            return True
        suspect = self.node.write_only or _MENTIONS_SECRET.search(keys[-1])
        return bool(suspect) and not _HARMLESS.search(keys[-1])

    def masked(self, value: Any) -> Any:
        """Return ``value`` as it may be shown."""
        if isinstance(value, Mapping):
            return {key: self.child(key, value).masked(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.item(index).masked(each) for index, each in enumerate(value)]
        if value is None or self.hides(value):
            return None if value is None else HIDDEN
        if (document := parsed(value)) is not value and self.masked(document) != document:
            return json.dumps(self.masked(document))
        return value

    def leaves(self, value: Any) -> Iterator[tuple["Place", Any]]:
        """Yield each text, number and boolean in ``value`` with its place."""
        if isinstance(value, Mapping):
            for key, each in value.items():
                yield from self.child(key, value).leaves(each)
        elif isinstance(value, list):
            for index, each in enumerate(value):
                yield from self.item(index).leaves(each)
        else:
            yield self, value

    def secrets(self, value: Any) -> Iterator[str]:
        """Yield the hidden texts in ``value``, so that they can be taken out of AWS's errors."""
        for place, each in self.leaves(value):
            if place.hides(each):
                yield str(each)
            if (document := parsed(each)) is not each:
                yield from place.secrets(document)

    def write_only(self, value: Any) -> Iterator[tuple["Place", Any]]:
        """Yield each write-only value in ``value``. A write-only list counts as one value."""
        if isinstance(value, Mapping) and value:
            for key, each in value.items():
                yield from self.child(key, value).write_only(each)
        elif self.node.write_only:
            yield self, value
        elif isinstance(value, list):
            for index, each in enumerate(value):
                yield from self.item(index).write_only(each)


def keys_in(path: str) -> Path:
    """Return the keys of a path such as ``Targets[0].Input`` or ``Targets.*.Input``."""
    parts = re.split(r"[./\[\]]", path.strip())
    return tuple(part for part in parts if part not in ("", "*") and not part.isdigit())


def parsed(value: Any) -> Any:
    """Return the document in JSON text. Any other value is returned as it is."""
    if not isinstance(value, str) or value.lstrip()[:1] not in ("{", "["):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value


def readable(node: Node, value: Any) -> Any:
    """Return ``value`` without its write-only parts."""
    if isinstance(value, Mapping):
        children = {key: node.child(key) for key in value}
        return {key: readable(it, value[key]) for key, it in children.items() if not it.write_only}
    if isinstance(value, list):
        return [] if node.item.write_only else [readable(node.item, each) for each in value]
    return value
