"""Arguments that may name a file: a ``salt://`` URL, or a path on the minion."""

from collections.abc import Callable

from salt_ext.core.connection import Host
from salt_ext.core.values import file_text


def text_or_file(host: Host, value: str, argument: str, is_text: Callable[[str], bool]) -> str:
    return value if is_text(value) else read_text(host, value.strip(), argument)


def user_data(host: Host, value: str | bytes | None) -> str | bytes | None:
    """Return the user data: the value itself, or the file that a ``salt://`` URL names."""
    if not isinstance(value, str) or not value.startswith("salt://"):
        return value
    content = host.read_bytes(value.strip(), "user_data")
    # A byte order mark or CRLF would break a script's first line. Compressed data stays as it is.
    return content if content.startswith(b"\x1f\x8b") else file_text(content)


def read_text(host: Host, source: str, argument: str) -> str:
    return file_text(host.read_bytes(source, argument))
