"""Declare internet gateways."""

from typing import Any

from salt_ext.core.converge import StateReturn, converge
from salt_ext.kinds.aws_internet_gateway import KIND


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an internet gateway exists and is attached to its VPC.

    .. code-block:: yaml

        edge:
          aws_internet_gateway.present:
            - vpc: main
    """
    return converge(globals(), KIND, KIND.present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an internet gateway is detached and gone.

    .. code-block:: yaml

        edge:
          aws_internet_gateway.absent: []
    """
    return converge(globals(), KIND, KIND.absent, name, kwargs)
