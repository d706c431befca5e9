"""Arguments that may name a file."""

from pathlib import Path

from salt_ext.bridge.settings import Scope
from salt_ext.core.errors import InputError
from salt_ext.core.values import file_text


def read_text(scope: Scope, source: str, argument: str) -> str:
    """The text of a ``salt://`` URL, or of a file on the minion."""
    path = source
    if source.startswith("salt://"):
        path = scope["__salt__"]["cp.cache_file"](source, scope.get("__env__") or "base")
        if not path:
            raise InputError(f"`{argument}`: {source} was not found. Check it and the saltenv.")
    try:
        return file_text(Path(path).expanduser().read_bytes())
    except (OSError, RuntimeError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"`{argument}`: cannot read the file {source:.200}: {reason}.") from None
