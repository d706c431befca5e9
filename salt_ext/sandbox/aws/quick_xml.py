"""EC2's replies from plain data, many times faster than moto, which looks for every field."""

import uuid
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

from moto.core.serialize import TimestampSerializer

_TIMES = TimestampSerializer(TimestampSerializer.TIMESTAMP_FORMAT_ISO8601_ZEROED)


class NotPlain(Exception):
    """The result holds something that only moto can write."""


def body(operation: Any, result: Any) -> bytes:
    root, namespace = f"{operation.name}Response", operation.metadata["xmlNamespace"]
    content = _content(result, operation.output_shape)
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<{root} xmlns="{namespace}">{content}'
        f"<requestId>{uuid.uuid4()}</requestId></{root}>"
    ).encode()


@cache
def _members(shape: Any) -> dict[str, tuple[str, Any]]:
    return {key: (it.serialization.get("name", key), it) for key, it in shape.members.items()}


def _content(value: Any, shape: Any) -> str:
    kind = shape.type_name
    if kind == "string":
        return escape(str(value))
    if kind == "structure":
        members = _members(shape)
        if not isinstance(value, dict) or not value.keys() <= members.keys():
            raise NotPlain
        parts = ((members[key], item) for key, item in value.items() if item is not None)
        return "".join(f"<{tag}>{_content(item, of)}</{tag}>" for (tag, of), item in parts)
    if kind == "list":
        tag = shape.member.serialization.get("name", "member")
        items = (_content(item, shape.member) for item in value if item not in (None, {}))
        return "".join(f"<{tag}>{item}</{tag}>" for item in items)
    if kind == "boolean":
        return "true" if str(value).lower() == "true" else "false"
    if kind in ("integer", "long"):
        return str(int(value))
    if kind == "timestamp":
        written: dict[str, Any] = {}
        _TIMES.serialize(written, value, shape, kind)
        return str(written[kind])
    raise NotPlain
