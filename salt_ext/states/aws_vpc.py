"""Declare VPCs."""

from typing import Any

from salt_ext.core.converge import StateReturn, converge
from salt_ext.kinds.aws_vpc import KIND


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a VPC exists and is available.

    .. code-block:: yaml

        main:
          aws_vpc.present:
            - cidr_block: 10.0.0.0/16
            - dns_hostnames: True
    """
    return converge(globals(), KIND, KIND.present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a VPC is gone. What is in it is not removed, but named in the error.

    .. code-block:: yaml

        main:
          aws_vpc.absent: []
    """
    return converge(globals(), KIND, KIND.absent, name, kwargs)
