"""Who may invoke a function. A statement is known by what it grants, whatever its id is."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from salt_ext.aws.arguments import to_api
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.serverless import lag
from salt_ext.core.arguments import Model
from salt_ext.core.fields import Api
from salt_ext.core.plan import plain
from salt_ext.core.resource import Resource, as_list, digest
from salt_ext.core.values import Name, account_id, matching

_MISSING = ("ResourceNotFoundException",)
_CONDITIONS = {
    ("ArnLike", "aws:sourcearn"): "source_arn",
    ("StringEquals", "aws:sourceaccount"): "source_account",
    ("StringEquals", "aws:principalorgid"): "organization",
    ("StringEquals", "lambda:functionurlauthtype"): "url_auth_type",
}


def _bare(principal: str) -> str:
    """Lambda shows an account as the ARN of its root."""
    return re.sub(r"^arn:[^:]+:iam::(\d{12}):root$", r"\1", principal)


_Account = Annotated[Name, BeforeValidator(account_id)]


class Permission(Model):
    principal: Annotated[_Account, AfterValidator(_bare), Api("Principal")]
    """A service such as `s3.amazonaws.com`, an account, or the ARN of a role."""
    action: Annotated[
        Name, matching(r"lambda:(\*|[A-Za-z]+)|\*", "an action of Lambda"), Api("Action")
    ] = "lambda:InvokeFunction"
    """What it may do."""
    source_arn: Annotated[Name | None, Api("SourceArn")] = None
    """The one bucket, topic or rule for which the service may do that."""
    source_account: Annotated[_Account | None, Api("SourceAccount")] = None
    """The account that must own the source."""
    organization: Annotated[Name | None, Api("PrincipalOrgID")] = None
    """The id of the organization that the principal must be in."""
    url_auth_type: Annotated[Name | None, Api("FunctionUrlAuthType")] = None
    """For a function URL: `AWS_IAM` or `NONE`."""

    @property
    def is_open(self) -> bool:
        """Whether anybody can use it, if need be through a resource of their own."""
        is_shared = self.principal == "*" or self.principal.endswith(".amazonaws.com")
        return is_shared and not (self.source_arn or self.source_account or self.organization)


def read(aws: Account, function: str) -> list[Resource]:
    """Return the statements of a function's policy, each with its ``id``."""
    reply = aws.api("lambda").get_policy(FunctionName=function, done=_MISSING)
    statements = json.loads(reply.get("Policy") or "{}").get("Statement", [])
    return [_converted(each) for each in as_list(statements)]


def grant_of(statement: Resource) -> Resource:
    return {key: value for key, value in statement.items() if key != "id"}


def difference(
    wanted: Sequence[Permission], held: Sequence[Resource], purge: bool
) -> tuple[list[Permission], list[Resource]]:
    """Return the permissions to add, and the statements to remove."""
    grants, distinct = [*map(grant_of, held)], {digest(plain(it)): it for it in wanted}
    add = [each for each in distinct.values() if plain(each) not in grants]
    return add, [each for each in held if purge and digest(grant_of(each)) not in distinct]


def write(aws: Account, function: str, wanted: Sequence[Permission], purge: bool) -> None:
    """Add before removing, so that a caller whose permission changes is never locked out."""
    add, remove = difference(wanted, read(aws, function), purge)
    for each in add:
        _add(aws, function, each)
    for statement in remove:
        aws.api("lambda").remove_permission(
            FunctionName=function,
            StatementId=statement["id"],
            done=_MISSING,
            lagging=lag.passing(lag.CONFLICT),
        )


def _add(aws: Account, function: str, permission: Permission) -> None:
    statement_id = f"salt-ext-{digest(plain(permission))}"
    aws.api("lambda").add_permission(
        FunctionName=function,
        StatementId=statement_id,
        sending=lambda: None,
        # A conflict means either that an earlier try has worked, or that the function is busy.
        done=lambda error: (
            (error.uncertain or error.code == lag.CONFLICT)
            and any(each["id"] == statement_id for each in read(aws, function))
        ),
        lagging=lag.passing(lag.CONFLICT),
        **to_api(Permission, dict(permission)),
    )


def _converted(statement: Reply) -> Resource:
    principal: Any = statement.get("Principal")
    if isinstance(principal, dict) and len(principal) == 1:
        (principal,) = principal.values()
    found = {
        "id": statement.get("Sid"),
        "principal": _bare(principal) if isinstance(principal, str) else principal,
        "action": statement.get("Action"),
    }
    if statement.get("Effect") != "Allow":
        found["effect"] = statement.get("Effect")
    for test, values in statement.get("Condition", {}).items():
        for key, value in values.items():
            found[_CONDITIONS.get((test, key.lower()), f"{test} {key}")] = value
    return found
