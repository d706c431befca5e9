"""Declare route tables."""

from typing import Any

from salt_ext.core.converge import StateReturn, converge
from salt_ext.kinds.aws_route_table import KIND


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a route table has these routes and serves these subnets.

    .. code-block:: yaml

        public:
          aws_route_table.present:
            - vpc: main
            - routes:
              - {destination: 0.0.0.0/0, internet_gateway: edge}
            - subnets: [web-a]
    """
    return converge(globals(), KIND, KIND.present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a route table is gone. Its subnets go back to the main table.

    .. code-block:: yaml

        public:
          aws_route_table.absent:
            - vpc: main
    """
    return converge(globals(), KIND, KIND.absent, name, kwargs)
