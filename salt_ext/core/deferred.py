"""
References to attributes: text that stands for a value until the state that holds it runs.

The text is a plain YAML scalar, and ends in a checksum, so that no other text is taken for one.
"""

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from salt_ext.core import discovery
from salt_ext.core.arguments import unknown
from salt_ext.core.errors import InputError
from salt_ext.core.resource import digest

PREFIX = "salt-ext-ref."
_PATTERN = re.compile(r"(salt-ext-ref\.(\w+)\.([a-z2-7]+)\.)([0-9a-f]{12})")


@dataclass(frozen=True)
class Reference:
    kind: str
    name: str
    attribute: str
    """A key of the resource. Dots lead into a mapping or a list."""
    scope: Mapping[str, Any]
    """Arguments of the kind's ``get``, the connection's included."""
    fault: str | None = None
    """What is wrong with the call that made it. The state that holds it fails with this."""

    @classmethod
    def to(
        cls, kind: Any, name: str | None, attribute: Any, scope: Mapping[str, Any]
    ) -> "Reference":
        if name is None:
            raise InputError("The name is null, as an unset key would leave it. Give a name.")
        attribute = str(attribute).strip()
        kind.check_attribute(attribute.partition(".")[0])
        known = [*kind.get_arguments, "stack", "profile"]
        known += discovery.load_provider(kind.name).overrides
        for key, value in scope.items():
            if key not in known:
                raise InputError(f"Bad arguments: {unknown(key, known)}.")
            if isinstance(value, Mapping) or key.startswith("service_account"):
                raise InputError(
                    f"`{key}` may hold a secret, which a reference must not. Give the config or "
                    "pillar key of a profile, or nothing for that of the state which uses it."
                )
        return cls(kind.name, name, attribute, {k: v for k, v in scope.items() if v is not None})

    @property
    def text(self) -> str:
        fields = [self.name, self.attribute, self.scope, *filter(None, [self.fault])]
        content = json.dumps(fields, sort_keys=True).encode()
        body = f"{PREFIX}{self.kind}.{base64.b32encode(content).decode().rstrip('=').lower()}."
        return body + digest(body)[:12]

    def check(self) -> None:
        if self.fault:
            raise InputError(f"{self.kind}.ref({self.name!r}, {self.attribute!r}): {self.fault}")

    def __str__(self) -> str:
        return f"{self.attribute} of {discovery.noun_of(self.kind)} {self.name}"


def _parsed(match: re.Match[str]) -> Reference | None:
    if digest(match[1])[:12] != match[4]:
        return None
    content = base64.b32decode(match[3].upper() + "=" * (-len(match[3]) % 8))
    return Reference(match[2], *json.loads(content))


def references_in(value: Any) -> Iterator[Reference]:
    """Yield the references in text, and in the keys and items of mappings and lists."""
    if isinstance(value, str):
        yield from filter(None, map(_parsed, _PATTERN.finditer(value))) if PREFIX in value else ()
    elif isinstance(value, Mapping | list | tuple):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from references_in(item)


def substituted(value: Any, resolve: Callable[[Reference], Any]) -> Any:
    """Return ``value`` with its references replaced. A lone reference may become a list."""
    if isinstance(value, Mapping):
        return {substituted(k, resolve): substituted(v, resolve) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [substituted(item, resolve) for item in value]
    if not isinstance(value, str) or PREFIX not in value:
        return value
    if (whole := _PATTERN.fullmatch(value)) and (reference := _parsed(whole)):
        return resolve(reference)

    def as_text(match: re.Match[str]) -> str:
        if not (reference := _parsed(match)):
            return match[0]
        if isinstance(found := resolve(reference), list | Mapping):
            raise InputError(
                f"The {reference} is a list or a mapping, so it cannot stand inside text. "
                f"Name one item, as in `{reference.attribute}.0`."
            )
        return str(found)

    return _PATTERN.sub(as_text, value)
