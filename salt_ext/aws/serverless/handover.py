"""
Takes over a function that ``aws_resource`` made, as ``boto_lambda`` once did through it.

Its tags already hold its marks. What must go is the mark ``kind``, and the ledger's entries for the
function and its permissions, by which a prune would take those for orphans of ``aws_resource``.
"""

from salt_ext.aws.client import Account
from salt_ext.aws.control import ledger
from salt_ext.aws.serverless import permissions
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, mark_of

OLD_KIND = "aws_resource"
FUNCTION, PERMISSION = "AWS::Lambda::Function", "AWS::Lambda::Permission"


def is_due(function: Resource) -> bool:
    return mark_of(function, "kind") == OLD_KIND


def is_declared(reader: Reader, type_name: str, name: str | None = None) -> bool:
    """Return whether the run has an ``aws_resource`` state of this type and, if given, name."""
    return any(
        each.written.get("type") == type_name and name in (None, each.name)
        for each in reader.other_states(OLD_KIND, "present")
    )


def entries(aws: Account, function: Resource, with_permissions: bool) -> list[ledger.Entry]:
    """Return the entries of the function, and of the permissions that were declared with it."""
    statements = permissions.read(aws, function["id"]) if with_permissions else []
    ids = [
        f"{PERMISSION}|{parent}|{each['id']}"
        for each in statements
        for parent in (function["id"], function["arn"])
    ]
    found = (ledger.entry_of(aws, each) for each in (*ids, f"{FUNCTION}|{function['id']}"))
    return [
        each
        for each in found
        if each and all(each.marks.get(key) == mark_of(function, key) for key in ("stack", "sls"))
    ]
