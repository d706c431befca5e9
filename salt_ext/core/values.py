"""Argument types that take values as people write them, and refuse what YAML has made ambiguous."""

import ipaddress
import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator

T = TypeVar("T")

UNKNOWN = "(known after apply)"
"""What a dry run has in the place of a value that only an apply can tell."""
UNSET_TEXT = "None"
"""What Jinja writes for a value that is not set. YAML reads it as text, and not as a null."""
IS_UNSET_TEXT = "is the text None, which is what Jinja writes for a key that is not set"
IS_NULL = (
    "is null, as an unset key or an empty loop would leave it, and doing without it could allow "
    "more than was meant. Give it a value or, to do without it on purpose, leave it out"
)
_LITERAL_NONE = {"literal": UNSET_TEXT}


class LiteralText(str):
    """Text that was written as ``{literal: None}``. A later check accepts it again."""

    __slots__ = ()


def as_declared(text: str) -> str | dict[str, str]:
    """Return what a state file must say for ``text`` to arrive as a secret or a stack's name."""
    return dict(_LITERAL_NONE) if text == UNSET_TEXT else text


def _not_unset_text(value: Any, check: Callable[[Any], str]) -> str:
    if isinstance(value, LiteralText) or value == _LITERAL_NONE:
        return LiteralText(UNSET_TEXT)
    if (text := check(value)).strip() == UNSET_TEXT:
        raise ValueError(f"{IS_UNSET_TEXT}. Set the key or, to mean it, write {{literal: None}}")
    if re.search(rf"://[^/@]*:{UNSET_TEXT}@", text):
        raise ValueError(f"has a URL whose password {IS_UNSET_TEXT}. Set the key")
    return text


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each scalar in nested data with its path, such as ``Rules[0].Filter.Prefix``."""
    pending = [(path, value)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, Mapping):
            inner = [(f"{path}.{key}" if path else str(key), item) for key, item in value.items()]
        elif isinstance(value, list | tuple):
            inner = [(f"{path}[{index}]", item) for index, item in enumerate(value)]
        else:
            inner = []
            yield path, value
        pending += reversed(inner)


def _secret_text(value: Any) -> Any:
    # YAML reads 0123 as 123, and nobody would see that the password has changed.
    if not isinstance(value, str):
        raise ValueError("YAML did not read this as text; put it in quotes")
    return _filled(value)


def _secret_as_json(value: Any) -> Any:
    if not isinstance(value, Mapping) or not value or value == _LITERAL_NONE:
        return value
    for path, leaf in leaves(value):
        if leaf is None or leaf == UNSET_TEXT:
            problem = "is null" if leaf is None else IS_UNSET_TEXT
            raise ValueError(f"`{path}` {problem}. Set the key or, to mean it, give JSON text")
    return json.dumps(value, sort_keys=True, default=str)


def _text(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"YAML read this as the boolean {value}; put it in quotes")
    if isinstance(value, float):
        raise ValueError(
            f"YAML read this as the number {value}, which may not be what was written; "
            "put it in quotes"
        )
    return str(value) if isinstance(value, int) else value


def _trimmed(value: Any) -> Any:
    value = _text(value)
    return value.strip() if isinstance(value, str) else value


def _filled(value: str) -> str:
    if not value:
        raise ValueError("is empty; give a value or leave the argument out")
    return value


def _lower(value: Any) -> Any:
    value = _trimmed(value)
    return value.lower() if isinstance(value, str) else value


def _flag(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def yes_or_no(value: Any) -> Any:
    """Turn the words for a boolean into one, in an argument that may also hold other text."""
    words = {"true": True, "yes": True, "false": False, "no": False}
    return words.get(value.strip().lower(), value.strip()) if isinstance(value, str) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"needs a number, not {value}")
    return _flag(value)


def _list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def split_commas(value: Any) -> Any:
    """Split text at its commas. Use it only for a list whose items cannot hold a comma."""
    return value.split(",") if isinstance(value, str) else value


def _network(value: str) -> str:
    try:
        if "/" not in value:
            raise ValueError
        return str(ipaddress.ip_network(value, strict=False))
    except ValueError:
        raise ValueError(f"{value!r} is not a CIDR block such as 10.0.0.0/16") from None


def _address(value: str) -> str:
    try:
        return str(ipaddress.ip_address(value))
    except ValueError:
        raise ValueError(f"{value!r} is not an IP address such as 10.0.1.5") from None


def account_id(value: Any) -> Any:
    """Return digits as the text of an AWS account id, and any other value as it is."""
    text = str(value).strip()
    if not text.isdigit():
        return value
    if len(text) != 12:
        raise ValueError(
            f"the account id {text} does not have 12 digits. YAML drops leading zeros from a "
            "number, so put it in quotes"
        )
    return text


def _tag_pairs(item: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    """Return the tags in one item of a list, which may be AWS's ``{Key: team, Value: web}``."""
    lowered = {str(key).lower(): tag for key, tag in item.items()}
    if not {"key", "value"} <= lowered.keys():
        return list(item.items())
    if len(item) > 2:
        raise ValueError(
            "an item with `Key` and `Value` is one tag, and takes nothing else. "
            "Write the tags as a mapping, such as {team: web}"
        )
    if lowered["value"] is None:
        raise ValueError(f'the `Value` of {lowered["key"]!r} is null; for no value, write ""')
    return [(lowered["key"], lowered["value"])]


def tag_mapping(value: Any) -> dict[str, Any]:
    """Return tags as one mapping with text for keys. They may come as a list of mappings."""
    parts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(part, Mapping) for part in parts):
        raise ValueError("needs a mapping of keys to values, such as {team: web}")
    tags: dict[str, Any] = {}
    listed = (pair for part in parts for pair in _tag_pairs(part))
    for key, tag in value.items() if isinstance(value, Mapping) else listed:
        try:
            text = _text(key)
            if not isinstance(text, str) or not text:
                raise ValueError("needs to be text that is not empty")
            if "account" in text.lower() and isinstance(tag, int) and 10**8 < tag < 10**11:
                account_id(tag)
            tag = str(tag) if isinstance(tag, bool) else _text(tag)
        except ValueError as error:
            raise ValueError(f"at key {key!r}: {error}") from None
        if tags.setdefault(text, tag) != tag:
            raise ValueError(f"key {text!r} is given twice with different values")
    return tags


def _tags(value: Any) -> dict[str, Any]:
    return {key: "" if tag is None else tag for key, tag in tag_mapping(value).items()}


def file_text(content: str | bytes) -> str:
    """Return a file's text without the byte order mark and the CRLF that an editor may add."""
    if isinstance(content, bytes):
        utf16 = content[:2] in (b"\xff\xfe", b"\xfe\xff")
        content = content.decode("utf-16" if utf16 else "utf-8", errors="replace")
    return content.lstrip("\ufeff").replace("\r\n", "\n")


def _document(value: Any) -> Any:
    if not isinstance(value, str | bytes):
        return value
    try:
        return json.loads(file_text(value))
    except ValueError as error:
        raise ValueError(f"is neither a mapping nor JSON text ({error})") from None


def _without_null_keys(document: dict[str, Any]) -> dict[str, Any]:
    """A null in a list is left as it is: it is never dropped, and event patterns match by it."""
    for path, leaf in leaves(document):
        if leaf is None and not path.endswith("]"):
            raise ValueError(f"`{path}` {IS_NULL}")
    return document


def matching(pattern: str, description: str) -> AfterValidator:
    """Annotate text that must match ``pattern``. The error says that it needs ``description``."""

    def check(value: str) -> str:
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ValueError(f"needs {description}, not {value!r:.80}")
        return value

    return AfterValidator(check)


Text = Annotated[str, BeforeValidator(_text)]
"""Text that is kept exactly as it is given."""
Name = Annotated[str, BeforeValidator(_trimmed), AfterValidator(_filled)]
"""A name or an id: not empty, and without stray spaces."""
NotUnset = WrapValidator(_not_unset_text)
"""Annotates text that may be ``None`` only when it is written as ``{literal: None}``."""
StackName = Annotated[
    Name, matching(r"[\w.-]{1,63}", "up to 63 ASCII letters, digits and ._-"), NotUnset
]
LockUrl = Annotated[Name, matching(r"s3://[^/\s]+/\S+", "a URL such as s3://bucket/key")]
Lower = BeforeValidator(_lower)
"""Annotates a choice that is written in any letter case."""
Word = Annotated[str, Lower, AfterValidator(_filled)]
SecretText = Annotated[str, BeforeValidator(_secret_text), NotUnset]
"""A value that no plan shows, so it must have been text in the file: a number is refused."""
SecretJson = Annotated[SecretText, BeforeValidator(_secret_as_json)]
"""Secret text, or a mapping that becomes JSON text."""
Flag = Annotated[bool, BeforeValidator(_flag)]
Whole = Annotated[int, BeforeValidator(_number)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_number)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_number)]
Many = Annotated[list[T], BeforeValidator(_list)]
"""A list, or one value for a list of one."""
Cidr = Annotated[Name, AfterValidator(_network)]
"""A CIDR block without its host bits, as providers store it."""
Address = Annotated[Name, AfterValidator(_address)]
TextMap = Annotated[dict[str, str], BeforeValidator(_tags)]
"""Tags or labels. The booleans become ``True`` and ``False``, and no value becomes ``""``."""
Document = Annotated[dict[str, Any], BeforeValidator(_document), AfterValidator(_without_null_keys)]
"""A mapping, or JSON text. A key whose value is null is refused, at any depth."""


def unique(key: str) -> AfterValidator:
    """Annotate a list of models, no two of which may have the same ``key``."""

    def check(items: list[Any]) -> list[Any]:
        keys = [getattr(item, key) for item in items]
        if twice := [each for each in keys if keys.count(each) > 1]:
            raise ValueError(f"the {key} {twice[0]} is given twice")
        return items

    return AfterValidator(check)
