"""Keeps a name with Salt 3006 or 3007, or with saltext.boto3, wherever it works there."""

from importlib.util import find_spec
from typing import Any, cast

from salt.utils.versions import check_boto_reqs


def _exists(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:
        return False


def salt_has(module: str) -> bool:
    """Return whether Salt's own ``states.boto_rds``, say, can load. Each needs boto 2."""
    return _exists(f"salt.{module}") and check_boto_reqs() is True


def saltext_has(module: str) -> bool:
    return _exists(f"saltext.boto3.{module}")


def yield_to_salt(scope: dict[str, Any], folder: str) -> None:
    """
    Run Salt's file of the same name over ours, if it works. ``scope`` is our ``globals()``.

    The loader reads one file of a name, so ours would hide all of Salt's. Another file name is no
    way out: which of two wins then depends on what was looked up first, and Salt's states load, to
    fail later, once they see one getter of ours.
    """
    name = scope["__name__"]
    module = f"{folder}.{name.rpartition('.')[2]}"
    if name.startswith("salt.loaded.") and salt_has(module):
        spec = cast(Any, find_spec(f"salt.{module}"))
        exec(spec.loader.get_code(spec.name), scope)
