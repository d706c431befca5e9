"""Arguments that may name a file."""

from collections.abc import Callable
from pathlib import Path

from salt_ext.bridge.settings import Scope
from salt_ext.core.errors import InputError
from salt_ext.core.values import file_text


def text_or_file(scope: Scope, value: str, argument: str, is_text: Callable[[str], bool]) -> str:
    return value if is_text(value) else read_text(scope, value.strip(), argument)


def user_data(scope: Scope, value: str | bytes | None) -> str | bytes | None:
    """The user data itself, where a ``salt://`` URL stands for it."""
    if not isinstance(value, str) or not value.startswith("salt://"):
        return value
    content = read_bytes(scope, value.strip(), "user_data")
    # A byte order mark or CRLF would break a script's first line. Compressed data stays as it is.
    return content if content.startswith(b"\x1f\x8b") else file_text(content)


def read_text(scope: Scope, source: str, argument: str) -> str:
    return file_text(read_bytes(scope, source, argument))


def read_bytes(scope: Scope, source: str, argument: str) -> bytes:
    """The content of a ``salt://`` URL, or of a file on the minion."""
    path = source
    if source.startswith("salt://"):
        path = scope["__salt__"]["cp.cache_file"](source, scope.get("__env__") or "base")
        if not path:
            raise InputError(f"`{argument}`: {source} was not found. Check it and the saltenv.")
    try:
        return Path(path).expanduser().read_bytes()
    except (OSError, RuntimeError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"`{argument}`: cannot read the file {source:.200}: {reason}.") from None
