"""Values that are never shown: not in a plan, and not in an error."""

import hmac
import secrets
from typing import TypeVar

from salt_ext.core import values
from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Host
from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource

W = TypeVar("W", bound=Arguments)

_KEY = secrets.token_bytes(32)


SecretText = values.SecretText


def from_pillar(host: Host, wanted: W, field: str) -> W:
    """Fill ``field`` from ``<field>_pillar``. Salt caches and logs what an SLS renders to."""
    argument = f"{field}_pillar"
    if (key := getattr(wanted, argument)) is None:
        return wanted
    if getattr(wanted, field) is not None:
        raise InputError(f"Bad arguments: give `{field}` or `{argument}`, not both.")
    if (value := host.pillar(key)) is None:
        raise InputError(f"`{argument}`: the pillar has no such key. Give one like `shop:token`.")
    checked = wanted.check({"name": wanted.name, field: value}, f"pillar value of `{argument}`")
    return wanted.but(**{field: getattr(checked, field)})


def claim(found: Resource, value: str | None) -> dict[str, str]:
    """A secret's digest for ``Kind.claims``. Returns carry it, so its key is short-lived."""
    if not value or not found.get("arn"):
        return {}
    return {f"the value of {found['arn']}": hmac.digest(_KEY, value.encode(), "sha256").hex()}
