"""What ``aws_iam_role`` takes."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.iam import documents
from salt_ext.aws.iam.kind import Path
from salt_ext.core.fields import Api, Fixed, Grants, Ref
from salt_ext.core.values import Flag, Many, Name, Text, Whole

POLICY = "aws_iam_policy"
SETTINGS = ("description", "max_session_duration", "permissions_boundary")
Duration = Annotated[Whole, Field(ge=3600, le=43200)]
Description = Annotated[Text, Field(max_length=1000)]
_MANAGED = Ref(POLICY, "arn")


def _merged(value: Any) -> Any:
    """SLS files often have a list of one-key mappings where a mapping is meant."""
    if isinstance(value, list) and all(isinstance(part, Mapping) for part in value):
        return {key: item for part in value for key, item in part.items()}
    return value


_Policies = Annotated[dict[Name, documents.PolicyOrFile], BeforeValidator(_merged)]


class RoleArgs(Tagged):
    never_null = ("permissions_boundary",)

    trust_policy: Annotated[
        documents.PolicyOrFile, Api("AssumeRolePolicyDocument"), Grants(documents.EC2_MAY_ASSUME)
    ] = None
    """A mapping, JSON text, a path or a `salt://` URL. A new role trusts EC2 by default."""
    policies: Annotated[_Policies | None, Grants({})] = None
    """The whole set of inline policies: name to document, each written like `trust_policy`."""
    managed_policies: Annotated[
        Annotated[Many[Name], Field(max_length=25)] | None, _MANAGED, Grants([])
    ] = None
    """The whole set of attached policies, the account's or AWS's, by name or ARN."""
    instance_profile: Flag = True
    """Whether an instance profile of the same name holds the role."""
    path: Annotated[Path | None, Api("Path", default="/"), Fixed] = None
    """Default for a new role: `/`."""
    description: Annotated[Description | None, Api("Description", default="")] = None
    """Free text."""
    max_session_duration: Annotated[Duration | None, Api("MaxSessionDuration", default=3600)] = None
    """In seconds, from 3,600 to 43,200."""
    permissions_boundary: Annotated[
        Name | None,
        Api("PermissionsBoundary", "PermissionsBoundary.PermissionsBoundaryArn"),
        _MANAGED,
    ] = None
    """A managed policy, by name or ARN."""
    purge: Flag = True
    """False keeps the inline and managed policies that are not listed."""
