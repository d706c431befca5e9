"""Profiles from Salt's config and pillar, and the connections that a run has opened."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from salt_ext.core.connection import Connection
from salt_ext.core.errors import InputError
from salt_ext.core.run import Local, Run

C = TypeVar("C", bound=Connection)
Scope = Mapping[str, Any]
"""The ``globals()`` of a module that Salt has loaded."""


def profile_settings(scope: Scope, profile: Any, default_key: str) -> Mapping[str, Any]:
    """``profile`` itself, or what the config or pillar key of that name holds."""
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
    """Salt's search takes longer than the rest of an unchanged state, so states share it."""
    known = Run(scope).history.settings if "__lowstate__" in scope else {}
    if key not in known:
        known[key] = scope["__salt__"]["config.get"](key, None)
    return known[key]


def connection(scope: Scope, key: object, open_: Callable[[Path], C]) -> C:
    """One connection per run for each ``key``. ``open_`` gets our folder in Salt's cache."""
    connections: dict[str, C] = Local.of(scope["__context__"]).setdefault("connections", {})
    text = repr(key)
    if text not in connections:
        connections[text] = open_(Path(scope["__opts__"]["cachedir"]).absolute() / "salt_ext")
    return connections[text]
