"""Reads Salt's slots that call a kind's function. A slot on ``get`` means what a ``ref`` does."""

from collections.abc import Callable, Iterator
from typing import Any

from salt_ext.core import registry
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import InputError
from salt_ext.core.resource import as_list
from salt_ext.salt_io.compat import parse_slot
from salt_ext.salt_io.syntax import SLOT


def as_references(value: Any) -> Any:
    """Return an argument with a reference for each ``get`` slot. An unknown attribute fails."""
    return _replaced(value, _as_reference)


def named_by(value: Any) -> Iterator[tuple[str, str]]:
    """Yield the kind and the name of each resource that the slots of an argument ask about."""
    texts: list[str] = []
    _replaced(value, texts.append)
    for function, args, kwargs, *_ in filter(None, map(parse_slot, texts)):
        if (kind := function.partition(".")[0]) in registry.names():
            names = as_list(args[:1] or kwargs.get("name") or kwargs.get("names") or [])
            yield from ((kind, str(each).strip()) for name in names for each in as_list(name))


def _replaced(value: Any, replace: Callable[[str], Any], depth: int = 0) -> Any:
    """
    Return a value with its slots replaced.

    Salt looks for slots in a list, a mapping and a list of mappings. Deeper down, a slot is text.
    """
    if isinstance(value, str):
        return replace(value) if value.startswith(SLOT) else value
    if isinstance(value, list) and depth == 0:
        return [_replaced(item, replace, 1) for item in value]
    if isinstance(value, dict) and depth < 2:
        return {key: _replaced(item, replace, 2) for key, item in value.items()}
    return value


def _as_reference(text: str) -> str:
    """Return the reference that a slot stands for, or the slot itself if it is no plain ``get``."""
    function, args, kwargs, attribute, suffix = parse_slot(text) or ("", [], {}, "", "")
    module, _, verb = function.partition(".")
    if verb != "get" or module not in registry.names() or not attribute:
        return text
    kind = registry.kind(module)
    kind.check_attribute(attribute.partition(".")[0])
    scope = dict(zip(("name", *kind.get_arguments), args, strict=False)) | kwargs
    if "name" not in scope or len(scope) != len(args) + len(kwargs):
        return text
    try:
        found = Reference.to(kind, str(scope.pop("name")).strip(), attribute, scope)
    except InputError:
        return text
    # A reference would take over the connection of its state, which a slot does not.
    own = dict.fromkeys(("profile", *registry.provider(module).overrides))
    return Reference(module, found.name, attribute, own | dict(found.scope)).text + suffix
