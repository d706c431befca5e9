"""The old states for classic load balancers."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import elb


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a balancer exists, with its DNS names and alarms. Native: ``aws_elb.present``.

    .. code-block:: yaml

        web:
          boto_elb.present:
            - subnet_names: [web-a]
            - security_groups: [web]
            - listeners:
              - {elb_port: 80, instance_port: 8080, elb_protocol: HTTP}
            - cnames:
              - {name: www.example.com, zone: example.com}
    """
    return perform(globals(), elb.Present, name, kwargs)


def register_instances(name: str, **kwargs: Any) -> StateReturn:
    """
    Add instances to a balancer. Native: ``aws_elb.present`` with ``purge: False``.

    .. code-block:: yaml

        web:
          boto_elb.register_instances:
            - instances: [i-0123456789abcdef0]
    """
    return perform(globals(), elb.RegisterInstances, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a balancer is gone. Native: ``aws_elb.absent``.

    .. code-block:: yaml

        web:
          boto_elb.absent: []
    """
    return perform(globals(), elb.Absent, name, kwargs)
