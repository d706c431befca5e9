"""The ways in which AWS writes one value."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from salt_ext.aws.control.schema import Node

IsLocal = Callable[[str], bool]
"""Says whether an ARN is in the account and the region of the connection."""

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_ACCOUNT_ROOT = re.compile(r"arn:[\w-]+:iam::(\d{12}):root")


def is_arn(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("arn:") and value.count(":") >= 5


def same(node: Node, wanted: Any, found: Any, is_local: IsLocal) -> bool:
    """Return whether two texts, numbers or booleans are known to mean the same."""
    if isinstance(wanted, bool) or isinstance(found, bool):
        return str(wanted).lower() == str(found).lower()
    if wanted == found or str(wanted) == str(found):
        return True
    if not (isinstance(wanted, str) and isinstance(found, str)):
        texts = (str(wanted), str(found))
        return all(map(_NUMBER.fullmatch, texts)) and Decimal(texts[0]) == Decimal(texts[1])
    if wanted.lower() == found.lower():
        return node.path in node.schema.caseless or "enum" in node.rules
    return _stands_for(node, wanted, found, is_local) or _stands_for(node, found, wanted, is_local)


def _stands_for(node: Node, short: str, arn: str, is_local: IsLocal) -> bool:
    """Return whether ``short`` is the name, the id or the account that ``arn`` spells out."""
    if is_arn(short) or not is_arn(arn) or not _takes_names(node):
        return False
    if root := _ACCOUNT_ROOT.fullmatch(arn):
        return root[1] == short
    resource = arn.split(":", 5)[5]
    names = {resource, re.split("[:/]", resource, maxsplit=1)[-1]}
    if resource.startswith(("role/", "instance-profile/")):
        names.add(resource.rpartition("/")[2])
    return short in names and is_local(arn)


def _takes_names(node: Node) -> bool:
    """In a policy's resources, or in an environment variable, a name is not as good as an ARN."""
    keys = [key for key in node.path if key != "*"]
    if keys[-2:] == ["Principal", "AWS"]:
        return True
    return bool(keys) and not node.is_free_form and not keys[-1].endswith(("Value", "Description"))


def is_empty(value: Any) -> bool:
    """Return whether AWS may leave the value out of a read, though it has taken it."""
    if isinstance(value, dict):
        return all(map(is_empty, value.values()))
    return value in (None, "", 0, [])


def resembles(wanted: Any, found: Any) -> bool:
    """Return whether two texts differ only in case, in spacing, or in how much they spell out."""
    if not (isinstance(wanted, str) and isinstance(found, str)):
        return False
    short, long = sorted((re.sub(r"\s", "", it).lower() for it in (wanted, found)), key=len)
    return bool(short and re.search(rf"(?<![^\W_]){re.escape(short)}(?![^\W_])", long))


def may_be_respelt(node: Node, wanted: Any, found: Any) -> bool:
    """Return whether AWS may mean ``wanted`` by ``found``. A number or a choice has one form."""
    if resembles(wanted, found):
        return True
    plain = (
        _NUMBER.fullmatch(str(it)) or str(it).lower() in ("true", "false") for it in (wanted, found)
    )
    return not (any(plain) or is_empty(found) or "enum" in node.rules)
