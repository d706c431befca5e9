"""The old states for security groups."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import secgroup


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a security group has these rules. Native: ``aws_security_group.present``.

    .. code-block:: yaml

        web:
          boto_secgroup.present:
            - description: Web servers
            - vpc_name: main
            - rules:
              - {ip_protocol: tcp, from_port: 443, to_port: 443, cidr_ip: 0.0.0.0/0}
    """
    return perform(globals(), secgroup.Present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a security group is gone. Native: ``aws_security_group.absent``.

    .. code-block:: yaml

        web:
          boto_secgroup.absent:
            - vpc_name: main
    """
    return perform(globals(), secgroup.Absent, name, kwargs)
