"""IAM policy documents, compared by meaning."""

import functools
import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, TypeAdapter, ValidationError

from salt_ext.core.arguments import explain, unknown
from salt_ext.core.connection import Connection, Host
from salt_ext.core.errors import InputError
from salt_ext.core.files import text_or_file
from salt_ext.core.plan import Changes, change
from salt_ext.core.resource import as_list
from salt_ext.core.values import Document, account_id

EC2_MAY_ASSUME = {
    "Version": "2012-10-17",
    "Statement": [
        {
            "Effect": "Allow",
            "Principal": {"Service": "ec2.amazonaws.com"},
            "Action": "sts:AssumeRole",
        }
    ],
}
_PRINCIPALS = ("Principal", "NotPrincipal")
_STATEMENT_KEYS = (
    *("Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Condition"),
    *_PRINCIPALS,
)
_VERSIONS = ("2012-10-17", "2008-10-17")
_ACCOUNT_KEY = re.compile(r"(Account|Owner)$", re.I)


def _account(value: Any) -> Any:
    return [account_id(each) for each in value] if isinstance(value, list) else account_id(value)


def _refuse_unknown(mapping: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for key in mapping:
        if key not in known:
            raise ValueError(unknown(key, known))


def _statement(statement: Any) -> dict[str, Any]:
    if not isinstance(statement, Mapping) or "Effect" not in statement:
        raise ValueError("each item of `Statement` needs to be a mapping with an `Effect`")
    _refuse_unknown(statement, _STATEMENT_KEYS)
    mended = {**statement, "Effect": str(statement["Effect"]).strip().capitalize()}
    if mended["Effect"] not in ("Allow", "Deny"):
        raise ValueError(f"`Effect` is Allow or Deny, not {statement['Effect']!r}")
    if not (mended.get("Action") or mended.get("NotAction")):
        raise ValueError("each item of `Statement` needs an `Action`")
    for key in _PRINCIPALS:
        if isinstance(mended.get(key), Mapping) and "AWS" in mended[key]:
            mended[key] = {**mended[key], "AWS": _account(mended[key]["AWS"])}
    if conditions := mended.get("Condition"):
        if not isinstance(conditions, Mapping) or not all(
            isinstance(tests, Mapping) for tests in conditions.values()
        ):
            raise ValueError("`Condition` needs to map operators to mappings of keys to values")
        # YAML reads the operator Null as nothing.
        mended["Condition"] = {
            operator or "Null": {
                key: _account(value) if _ACCOUNT_KEY.search(str(key)) else value
                for key, value in tests.items()
            }
            for operator, tests in conditions.items()
        }
    return mended


def _checked(document: dict[str, Any]) -> dict[str, Any]:
    _refuse_unknown(document, ("Version", "Id", "Statement"))
    if str(document.get("Version", _VERSIONS[0])) not in _VERSIONS:
        raise ValueError(
            f"`Version` names the policy language, and is {_VERSIONS[0]}, "
            f"not {document['Version']!r}"
        )
    if not (statements := document.get("Statement")):
        raise ValueError("needs a `Statement`")
    mended = [_statement(each) for each in as_list(statements)]
    whole = {**document, "Statement": mended if isinstance(statements, list) else mended[0]}
    return dict(json.loads(json.dumps(whole, default=str)))


def _checked_if_inline(value: Any) -> Any:
    return _adapter().validate_python(value) if isinstance(value, Mapping) else value


Policy = Annotated[Document, AfterValidator(_checked)]
PolicyOrFile = Annotated[Any, AfterValidator(_checked_if_inline)]
"""A mapping, or text that :func:`loaded` makes one of."""


def loaded(host: Host, value: Any, argument: str) -> dict[str, Any] | None:
    """An argument that is a mapping, JSON text, a path or a ``salt://`` URL, checked."""
    if isinstance(value, str):
        value = text_or_file(host, value, argument, lambda text: "{" in text)
    try:
        return None if value is None else _adapter().validate_python(value)
    except ValidationError as error:
        raise InputError(f"Bad arguments: {explain(error, argument)}.") from None


@functools.cache
def _adapter() -> TypeAdapter[dict[str, Any]]:
    return TypeAdapter(Policy)


def text(document: Mapping[str, Any]) -> str:
    """IAM takes only Latin-1 characters, so the rest stay escaped."""
    return json.dumps(document, separators=(",", ":"))


def size(document: Mapping[str, Any]) -> int:
    """As IAM counts it: without white space."""
    return len("".join(text(document).split()))


def parsed(document: str | Mapping[str, Any] | None) -> dict[str, Any] | None:
    """Of a reply. IAM gives a mapping, and the other services JSON text."""
    if not document:
        return None
    return dict(json.loads(document) if isinstance(document, str) else document)


def same(one: Mapping[str, Any] | None, other: Mapping[str, Any] | None) -> bool:
    return one is not None and other is not None and difference(one, other) == ({}, {})


def difference(
    old: Mapping[str, Any], new: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each document without what it shares with the other."""
    return _beyond(old, new), _beyond(new, old)


def changes(name: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None) -> Changes:
    """For a plan: only the statements that go and come. A ``new`` of None is unmanaged."""
    if new is None or same(old, new):
        return {}
    return change(name, *difference(old, new)) if old else change(name, None, new)


def warnings(
    name: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None
) -> Iterator[str]:
    """For each new statement that lets anybody in, or allows everything."""
    for each in _beyond(new or {}, old or {}).get("Statement", ()):
        meaning = _canonical_statement(each)
        if each.get("Effect") != "Allow" or "Condition" in meaning:
            continue
        if "*" in meaning.get("Principal", {}).get("AWS", ()):
            yield f"`{name}` lets in anybody, from any AWS account: its `Principal` is `*`."
        elif "*" in meaning.get("Action", ()) and "Principal" not in meaning:
            yield f"`{name}` allows every action: its `Action` is `*`."


def warn(
    cloud: Connection, name: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None
) -> None:
    for warning in warnings(name, old, new):
        cloud.warn(warning)


def _beyond(document: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
    shared = [_canonical_statement(each) for each in as_list(other.get("Statement", []))]
    own = as_list(document.get("Statement", []))
    rest = {
        key: document.get(key) or default
        for key, default in (("Version", _VERSIONS[1]), ("Id", None))
        if (document.get(key) or default) != (other.get(key) or default)
    }
    statements = [each for each in own if _canonical_statement(each) not in shared]
    return rest | ({"Statement": statements} if statements else {})


def _canonical_statement(statement: Mapping[str, Any]) -> dict[str, Any]:
    canonical: dict[str, Any] = {}
    for key, value in statement.items():
        if value in ("", {}, None):
            continue
        if key in ("Action", "NotAction"):
            value = [str(action).lower() for action in as_list(value)]
        elif key in _PRINCIPALS:
            value = dict(value) if isinstance(value, Mapping) else {"AWS": value}
            if "AWS" in value:
                value["AWS"] = [_bare_account(str(each)) for each in as_list(value["AWS"])]
        canonical[key] = _canonical(value)
    return canonical


def _bare_account(principal: str) -> str:
    return re.sub(r"^arn:[^:]+:iam::(\d{12}):root$", r"\1", principal)


def _canonical(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _canonical(item) for key, item in value.items()}
    return sorted({str(v).lower() if isinstance(v, bool) else str(v) for v in as_list(value)})


def trusted_roles(document: Mapping[str, Any]) -> list[str]:
    """The names of the roles that a policy has as principals."""
    return re.findall(r':role/(?:[^"]*/)?([^"/]+)"', text(document))
