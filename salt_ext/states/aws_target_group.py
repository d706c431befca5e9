"""Declare target groups."""

from typing import Any

from salt_ext.core.converge import StateReturn, converge
from salt_ext.kinds.aws_target_group import KIND


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a target group exists with these settings.

    .. code-block:: yaml

        web:
          aws_target_group.present:
            - vpc: main
            - port: 8080
            - health_check: {path: /health}
            - deregistration_delay: 30
    """
    return converge(globals(), KIND, KIND.present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a target group is gone.

    .. code-block:: yaml

        web:
          aws_target_group.absent: []
    """
    return converge(globals(), KIND, KIND.absent, name, kwargs)
