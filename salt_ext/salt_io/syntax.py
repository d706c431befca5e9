"""Text that Salt gives a meaning of its own, wherever it stands in a state."""

import re

SLOT = "__slot__:"
"""Salt calls the function that follows this in an argument, and has no way to quote it."""


def is_usable_name(name: str | None) -> bool:
    """Return whether a state can find a resource by this name."""
    if not name or name != name.strip() or not name.isprintable():
        return False
    looks_like_id = re.fullmatch(r"[a-z]+-([0-9a-fA-F]{8}|[0-9a-fA-F]{17})", name)
    # Salt splits a state's tag at "_|-".
    return not (looks_like_id or name.startswith((SLOT, "planned:")) or "_|-" in name)
