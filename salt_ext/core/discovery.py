"""
Finds kinds and providers by name, and imports only those that are asked for.

The kind ``aws_s3_bucket`` lives in ``aws/s3/bucket.py`` or ``aws/*/s3_bucket.py``, or in a folder
of that name. Its class is registered by having a ``name``.

The modules that ``Kind`` itself is built on use this one, which does not know that class. All
others use :mod:`salt_ext.core.registry`, which gives the same objects with their types.
"""

import functools
import importlib
import pkgutil
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[1]
_classes: dict[str, type] = {}


def register(name: str, finder_class: type) -> None:
    """Register a class under its name. A variant that inherits the name does not displace it."""
    _classes.setdefault(name, finder_class)


@functools.cache
def names() -> tuple[str, ...]:
    """Return the names of all kinds, from their files in ``states/``. It imports no kind."""
    modules = (each.name for each in pkgutil.iter_modules([str(_ROOT / "states")]))
    return tuple(name for name in modules if _modules_for(name))


@functools.cache
def load(name: str) -> Any:
    """Return a kind, or a part of one that has its own finder, such as an instance profile."""
    for module in _modules_for(name.partition(".")[0]):
        if name not in _classes:
            importlib.import_module(module)
    return _classes[name]()


def load_provider(name: str) -> Any:
    """Return a provider, by its own name or by the name of one of its kinds."""
    return importlib.import_module(f"salt_ext.{name.partition('_')[0]}.provider").PROVIDER


def noun_of(name: str) -> str:
    """Return what messages call a kind, a part of a kind, or what a listing function gives."""
    for each in (name, name.partition(".")[0]):
        try:
            return str(load(each).noun)
        except KeyError:
            continue
    return name.partition("_")[2].replace("_", " ")


@functools.cache
def _modules_for(name: str) -> list[str]:
    folder, _, rest = name.partition("_")
    stems = (rest, f"*/{rest}", rest.replace("_", "/", 1))
    paths = [
        path.parent if path.stem == "__init__" else path.with_suffix("")
        for stem in dict.fromkeys(stems)
        for end in (".py", "/__init__.py")
        for path in sorted((_ROOT / folder).glob(stem + end))
    ]
    return [".".join(path.relative_to(_ROOT.parent).parts) for path in paths]
