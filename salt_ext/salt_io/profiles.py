"""Finds a connection profile in Salt's config or pillar."""

from collections.abc import Mapping
from typing import Any

from salt_ext.core.errors import InputError
from salt_ext.salt_io.runs import Scope, history_of


def profile_settings(scope: Scope, profile: Any, default_key: str) -> Mapping[str, Any]:
    """Return ``profile`` itself, or what the config or pillar key of that name holds."""
    if isinstance(profile, Mapping):
        return profile
    if profile is not None and not isinstance(profile, str):
        raise InputError("`profile` must be a mapping, or a config or pillar key that holds one.")
    key = default_key if profile is None else profile.strip()
    found = _setting(scope, key)
    if found is None and profile is None:
        return {}
    if not isinstance(found, Mapping):
        # A mapping that a template has turned into text would hold secrets.
        shown = repr(key) if len(key) < 60 and "{" not in key else "given as text"
        problem = "was not found" if found is None else "is not a mapping"
        raise InputError(
            f"The profile {shown} {problem}. Put a mapping of connection settings under that key "
            "in the minion's config or pillar."
        )
    return found


def _setting(scope: Scope, key: str) -> Any:
    """Look up a key once for many states: the search takes longer than an unchanged state."""
    known = history_of(scope).settings
    if key not in known:
        known[key] = scope["__salt__"]["config.get"](key, None)
    return known[key]
