"""Remembers which providers a stack has used, so that a plan need not search the others."""

import contextlib
from pathlib import Path

from salt_ext.core.resource import digest


def note(cache: Path, provider: str, stack: str) -> None:
    # Without the note a plan may miss an orphan, which `drift` and a prune still find.
    with contextlib.suppress(OSError):
        if not (path := _path(cache, provider, stack)).exists():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            path.touch()


def is_noted(cache: Path, provider: str, stack: str) -> bool:
    return _path(cache, provider, stack).exists()


def _path(cache: Path, provider: str, stack: str) -> Path:
    return cache / "providers" / digest(provider, stack)
