"""Takes secret values from the pillar, and compares them between states without showing them."""

import hmac
import secrets
from typing import TypeVar

from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Host
from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource

W = TypeVar("W", bound=Arguments)

_KEY = secrets.token_bytes(32)


def from_pillar(host: Host, wanted: W, field: str) -> W:
    """Fill ``field`` from ``<field>_pillar``, which keeps it out of Salt's cache of the SLS."""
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
    """Return a secret's digest for ``claims``. It reaches a state's return, so it is keyed."""
    if not value or not found.get("arn"):
        return {}
    return {f"the value of {found['arn']}": hmac.digest(_KEY, value.encode(), "sha256").hex()}
