"""Keeps secrets out of the printed states: each is looked up where it was found, or left out."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from salt_ext.core import registry
from salt_ext.legacy.connection import option
from salt_ext.legacy.equivalents import Native
from salt_ext.salt_io.runs import Scope

Path = tuple[Any, ...]

_KEY = re.compile(r"secret|passw|token|credential|(^|_)key$", re.I)
_IN_URL = re.compile(r"://[^:/@]+:[^/]+@")
_PARTLY_SECRET = ("profile", "properties", "public_key")
"""Arguments that no message shows, but of which at most some parts are secret."""


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _leaves(item, (*path, key))
    elif value is not None:
        yield path, value


def found_in(native: Native) -> Iterator[tuple[Path, Any]]:
    """Yield the path and the value of each argument of a state that may be a secret."""
    fields = registry.kind(native.kind).arguments.model_fields
    for path, value in _leaves(native.arguments):
        if path[0] in _PARTLY_SECRET:
            hidden = len(path) > 1 and bool(_KEY.search(str(path[-1])))
        else:
            is_switch = len(path) > 1 and str(value).lower() in ("true", "false")
            hidden = path[0] in fields and not fields[path[0]].repr and not is_switch
        if hidden or _IN_URL.search(str(value)):
            yield path, value


def sources(scope: Scope, options: list[str]) -> dict[str, str]:
    """Return the Jinja expression that gives each value of the pillar and of these config keys."""
    pillar = scope["__pillar__"]
    roots = {f"salt['config.option']({json.dumps(key)})": option(scope, key) for key in options}
    roots["pillar"] = getattr(pillar, "value", lambda: pillar)()
    return {
        str(value): root + "".join(f"[{json.dumps(key)}]" for key in path)
        for root, held in roots.items()
        for path, value in _leaves(held)
    }
