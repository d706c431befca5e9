"""Names that the old modules derived from Python's own ``str()`` of an argument."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

Pairs = list[tuple[str, str]]


def _plain(pairs: Pairs) -> str:
    return "{" + ", ".join(f"{key}: {item}" for key, item in pairs) + "}"


def _ordered(pairs: Pairs) -> str:
    listed = ", ".join(f"({key}, {item})" for key, item in pairs)
    return f"OrderedDict([{listed}])" if pairs else "OrderedDict()"


def _ordered_since_3_12(pairs: Pairs) -> str:
    return f"OrderedDict({_plain(pairs) if pairs else ''})"


def _text(value: Any, mapping: Callable[[Pairs], str]) -> str:
    if isinstance(value, Mapping):
        return mapping([(repr(key), _text(item, mapping)) for key, item in value.items()])
    if isinstance(value, list):
        return "[" + ", ".join(_text(item, mapping) for item in value) + "]"
    return repr(value)


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def launch_config_names(prefix: str, launch_config: Any) -> list[str]:
    """
    Return every name that the old state may have given a launch configuration, the usual one first.

    How a mapping printed depended on the renderer and on Python's version.
    """
    forms = (_ordered, _ordered_since_3_12, _plain)
    return [f"{prefix}-{_md5(_text(launch_config, form))}" for form in forms]


def policy_name(name: str, policy_type: str, attributes: Mapping[str, Any]) -> str:
    pairs = sorted(attributes.items(), key=lambda pair: str(pair[0]))
    return f"{policy_type.removesuffix('Type')}-{name}-{_md5(str(pairs))}"
