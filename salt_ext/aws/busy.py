"""The refusals with which AWS says that another change is under way. They took no effect."""

import re

from salt_ext.core.errors import ProviderError

_ANY = ".*"
_CALLS = {
    "ConcurrentAccess": "sns:.*",
    "ConcurrentModification": _ANY,
    "ConcurrentModificationException": _ANY,
    "ConcurrentOperationException": "cloudcontrol:.*",
    "ConcurrentTagAccess": "ec2:.*",
    "ConflictException": "acm:DeleteCertificate|cloudwatch:(Tag|Untag)Resource",
    "ContinuousBackupsUnavailableException": "dynamodb:UpdateContinuousBackups",
    # For a delete, it means that a database uses the group.
    "InvalidDBParameterGroupState": "rds:(Modify|Reset)DBParameterGroup",
    "OperationAborted": "s3:.*",
    "OperationAbortedException": "logs:.*",
    "ResourceConflictException": "cloudcontrol:.*",
    "ResourceContention": _ANY,
    # For a create, it means that the name is taken.
    "ResourceInUseException": "dynamodb:(?!CreateTable).*",
    "ScalingActivityInProgress": _ANY,
    # The tags of a deleted topic linger under its ARN.
    "StaleTag": "sns:.*",
    "TooManyUpdates": "ssm:.*",
}
"""For each error code, a pattern for the calls (``service:Action``) in which it means "busy"."""

_LEAST_PATIENCE = 300.0
_LONGER_PATIENCE = {("s3", "CreateBucket"): 3600.0}
"""S3 may hold the name of a deleted bucket for an hour."""


class Busy(ProviderError):
    """The same call will work once another change has ended."""


def is_busy(code: str, service: str, action: str) -> bool:
    return code in _CALLS and bool(re.fullmatch(_CALLS[code], f"{service}:{action}"))


def patience(service: str, action: str, kind_timeout: float) -> float:
    """Return for how many seconds a call is repeated, unless its state has a ``timeout``."""
    return max(kind_timeout, _LONGER_PATIENCE.get((service, action), _LEAST_PATIENCE))
