"""Declare subnets."""

from typing import Any

from salt_ext.core.converge import StateReturn, converge
from salt_ext.kinds.aws_subnet import KIND


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a subnet exists and is available.

    .. code-block:: yaml

        web-a:
          aws_subnet.present:
            - vpc: main
            - cidr_block: 10.0.1.0/24
            - zone: us-east-1a
    """
    return converge(globals(), KIND, KIND.present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a subnet is gone. It waits for instances and gateways that are on their way out.

    .. code-block:: yaml

        web-a:
          aws_subnet.absent:
            - vpc: main
    """
    return converge(globals(), KIND, KIND.absent, name, kwargs)
