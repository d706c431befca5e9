"""Warnings about values that are valid, and may not do what their author expects."""

import ipaddress
import re
from collections.abc import Iterator, Mapping
from typing import Any

from salt_ext.core.resource import Resource
from salt_ext.core.states import texts


def warnings(given: Mapping[str, Any], found: Resource | None) -> Iterator[str]:
    """Warn of a null that leaves entries in place, and of a CIDR block with host bits."""
    for name, value in given.items():
        if value is None and found and isinstance(held := found.get(name), list | dict) and held:
            empty = "[]" if isinstance(held, list) else "{}"
            yield (
                f"`{name}` is null, so it is unmanaged and what is there stays. "
                f"To declare that there is none, write `{name}: {empty}`."
            )
    for _, text in texts(given):
        if re.fullmatch(r"[\da-fA-F.:]+/\d+", text) and (block := _wider(text)):
            yield f"{text} has host bits set, and stands for all of {block}. Check the prefix."


def _wider(text: str) -> str | None:
    try:
        written = ipaddress.ip_interface(text)
    except ValueError:
        return None
    return str(written.network) if written.ip != written.network.network_address else None
