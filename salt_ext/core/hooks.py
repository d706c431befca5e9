"""Tells the methods that a kind may override from the helpers that it only calls."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def hook(method: F) -> F:
    """
    Declare that a kind may override this method of a base class.

    Every other method of a base class is final. ``docs/architecture.md`` lists the hooks in the
    order of their calls, and ``tests/kinds/test_hooks.py`` holds the kinds and that page to them.
    """
    cast(Any, method).is_hook = True
    return method
