"""The refusals of Lambda that pass."""

from collections.abc import Callable

from salt_ext.core import clock
from salt_ext.core.errors import ProviderError

CONFLICT = "ResourceConflictException"
_PATIENCE = 120.0
"""For how many seconds Lambda may not know of a new role, or of a role's new policy."""
_NOT_YET = (
    "cannot be assumed by Lambda",
    "execution role does not have permissions",
    "ensure the role can perform",
    "KMS key is invalid for CreateGrant",
    "throttled by EC2",
    "principal was invalid",
)
"""Lambda has one code for these and for bad input, so only its words tell them apart."""


def passing(*codes: str) -> Callable[[ProviderError], bool]:
    """Return a ``lagging`` test for a role that is too new, and for the errors ``codes``."""
    deadline = clock.now() + _PATIENCE

    def passes(error: ProviderError) -> bool:
        is_new = error.code == "InvalidParameterValueException" and any(
            words in str(error) for words in _NOT_YET
        )
        return (is_new or error.uncertain or error.code in codes) and clock.now() < deadline

    return passes


def new_role() -> Callable[[ProviderError], bool]:
    """Return the test for a create, whose lost replies are left to the journal."""
    passes = passing()
    return lambda error: not error.uncertain and passes(error)
