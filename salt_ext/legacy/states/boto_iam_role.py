"""The old states for IAM roles."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import iam_role


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a role exists with these policies. Native: ``aws_iam_role.present``.

    .. code-block:: yaml

        web:
          boto_iam_role.present:
            - managed_policies: [AmazonS3ReadOnlyAccess]
    """
    return perform(globals(), iam_role.Present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Remove a role, its policies and its instance profile. Native: ``aws_iam_role.absent``.

    .. code-block:: yaml

        web:
          boto_iam_role.absent: []
    """
    return perform(globals(), iam_role.Absent, name, kwargs)
