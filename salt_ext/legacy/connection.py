"""The old connection arguments and config keys, as a native profile."""

from collections.abc import Mapping
from typing import Any

from salt_ext.aws.profile import AwsProfile
from salt_ext.core.errors import InputError
from salt_ext.core.resource import without_none
from salt_ext.salt_io.runs import Scope

AUTH = ("region", "key", "keyid", "profile")
DEFAULT_REGION = "us-east-1"
"""Whatever the environment says: that is where the old modules put things."""
_SERVICES = {
    "secgroup": "ec2",
    "iam_role": "iam",
    "lc": "asg",
    "s3_bucket": "s3",
    "dynamodb": "dynamodb2",
    "cloudwatch_alarm": "cloudwatch",
    "cloudwatch_event": "events",
}


def option(scope: Scope, key: str) -> Any:
    """Return a key of the config, the grains or the pillar, or None if it is unset or empty."""
    return scope["__salt__"]["config.option"](key) or None


def native_profile(
    scope: Scope,
    service: str,
    region: Any = None,
    key: Any = None,
    keyid: Any = None,
    profile: Any = None,
) -> dict[str, Any]:
    """Return the native profile. ``service`` prefixes the flat options, as in ``vpc.region``."""
    native: dict[str, Any] = {}
    if profile:
        held = _held_by(scope, profile)
        native = {field: held[field] for field in AwsProfile.model_fields if field in held}
        region, key, keyid = held.get("region") or region, held.get("key"), held.get("keyid")
    native["region"] = region or option(scope, f"{service}.region") or DEFAULT_REGION
    if not native.keys() & {"access_key", "aws_profile"}:
        keyid = keyid or option(scope, f"{service}.keyid")
        key = key or option(scope, f"{service}.key")
        if bool(key) != bool(keyid):
            raise InputError("Give both `keyid` and `key`, or neither.")
        native |= without_none({"access_key": keyid, "secret_key": key})
    return native


def profile_of(scope: Scope, low: Mapping[str, Any]) -> dict[str, Any]:
    """Return the native profile of a compiled old state."""
    module = low["state"].partition("_")[2]
    service = _SERVICES.get(module, module)
    return native_profile(scope, service, **{key: low.get(key) for key in AUTH})


def _held_by(scope: Scope, profile: Any) -> Mapping[str, Any]:
    held = option(scope, profile) if isinstance(profile, str) else profile
    if isinstance(held, Mapping):
        return held
    # A mapping that a template has turned into text would hold secrets.
    is_key = isinstance(profile, str) and len(profile) < 60 and "{" not in profile
    raise InputError(
        f"`profile`{f' {profile!r}' if is_key else ''} is not a mapping of `region`, `keyid` and "
        "`key`, nor a top-level key of the minion's config or pillar that holds one."
    )
