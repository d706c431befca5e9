"""Gives kinds and providers by name, with their types. ``discovery.py`` finds and imports them."""

from typing import TYPE_CHECKING, Any, cast

from salt_ext.core import discovery
from salt_ext.core.discovery import names, noun_of

if TYPE_CHECKING:
    # A caller that wants only the names should not pay for importing these.
    from salt_ext.core.connection import Provider
    from salt_ext.core.finder import Finder
    from salt_ext.core.kind import Kind

__all__ = ["finder", "kind", "kinds", "names", "noun_of", "provider", "providers"]


def kinds() -> list["Kind[Any, Any]"]:
    return [kind(name) for name in names()]


def kind(name: str) -> "Kind[Any, Any]":
    return cast("Kind[Any, Any]", discovery.load(name))


def finder(name: str) -> "Finder[Any]":
    """Return a kind, or a part of one that has its own finder, such as an instance profile."""
    return cast("Finder[Any]", discovery.load(name))


def providers() -> list["Provider"]:
    return [provider(name) for name in sorted({name.partition("_")[0] for name in names()})]


def provider(name: str) -> "Provider":
    """Return a provider, by its own name or by the name of one of its kinds."""
    return cast("Provider", discovery.load_provider(name))
