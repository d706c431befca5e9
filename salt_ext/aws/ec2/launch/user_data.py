"""User data: where it comes from, and how it is compared without being shown."""

import base64
import hashlib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from salt_ext.aws.client import Account
from salt_ext.aws.ec2.launch import bootstrap
from salt_ext.aws.ec2.launch.bootstrap import Minion
from salt_ext.core import files
from salt_ext.core.arguments import Model
from salt_ext.core.connection import Host
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Hidden
from salt_ext.core.resource import Resource
from salt_ext.core.values import Word

MOST_BYTES = 16 * 1024
CHANGED = "(hidden, and different)"

B = TypeVar("B", bound="Boot")


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def sha256(content: str | bytes | None) -> str | None:
    """User data may hold secrets, so only this is ever returned."""
    return hashlib.sha256(as_bytes(content)).hexdigest() if content else None


def shown(content: str | bytes | None) -> Resource:
    """Return the keys that stand for this user data in a resource."""
    return {
        "user_data_sha256": sha256(content),
        "bootstrap": bootstrap.declared_in(as_bytes(content or "")),
    }


def shown_of_reply(encoded: str | None) -> Resource:
    """Return :func:`shown` for user data as AWS returns it."""
    try:
        return shown(base64.b64decode(encoded or ""))
    except ValueError:
        return shown(encoded)


def is_held(content: str | bytes | None, found: Resource) -> bool:
    """Return whether ``found`` has this user data, or the same `minion` in other words."""
    wanted = shown(content)
    return bool(
        wanted["user_data_sha256"] == found.get("user_data_sha256", "unknown")
        or bootstrap.satisfies(found.get("bootstrap"), wanted["bootstrap"])
    )


def keep_secret(aws: Account, content: str | bytes | None) -> None:
    if content:
        raw = as_bytes(content)
        aws.secrets |= {raw.decode(errors="replace"), base64.b64encode(raw).decode()}


def check(content: Any) -> Any:
    if not isinstance(content, str | bytes):
        raise ValueError("needs text; write it as a `|` block")
    if (size := len(as_bytes(content))) > MOST_BYTES:
        raise ValueError(f"is {size} bytes, and EC2 takes {MOST_BYTES}; have it fetch the rest")
    return content


UserData = Annotated[str | bytes, BeforeValidator(check)]


class Boot(Model):
    """The arguments that make up a machine's user data."""

    user_data: Annotated[UserData | None, Hidden] = Field(None, repr=False)
    """Text or a `salt://` URL, up to 16 KiB. It is never returned or logged."""
    template: Annotated[Word | None, Hidden] = None
    """The engine that renders `user_data`, such as `jinja`."""
    context: Annotated[Mapping[str, Any] | None, Hidden] = Field(None, repr=False)
    """Variables for `template`. A `ref` reaches a `salt://` file this way."""
    minion: Annotated[Minion | None, Hidden] = None
    """Make the machine a minion at its first boot, after `user_data` has run."""

    @model_validator(mode="after")
    def _rendered(self) -> "Boot":
        if self.context and not self.template:
            raise ValueError("`context` needs `template`, such as `template: jinja`")
        return self


def assembled(host: Host, wanted: B, found: Resource | None = None) -> B:
    """
    With ``user_data`` as EC2 gets it, and the other arguments of :class:`Boot` used up.

    All user data passes through here, so this is where a further part joins the user's own.
    """
    content = _own(host, wanted)
    if wanted.minion:
        content = bootstrap.joined(host, wanted.minion, content)
        # A listing of instances shows no user data, and a machine that runs installs nothing.
        if not found or ("bootstrap" in found and not is_held(content, found)):
            bootstrap.check_version(host, wanted.minion)
    try:
        check(content or "")
    except ValueError as error:
        beside = " with `minion`" if wanted.minion else ""
        raise InputError(f"Bad arguments: `user_data`{beside}: {error}.") from None
    return wanted.but(**dict.fromkeys(Boot.model_fields) | {"user_data": content})


def _own(host: Host, wanted: Boot) -> str | bytes | None:
    content = files.user_data(host, wanted.user_data)
    if not content or not wanted.template:
        return content
    if isinstance(content, bytes):
        raise InputError("`user_data` is binary, so it cannot be rendered. Leave `template` out.")
    return host.render(content, wanted.template, wanted.context or {}, "user_data")
