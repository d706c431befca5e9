"""The old states for Auto Scaling groups."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import asg


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a group exists with these settings and alarms. Native: ``aws_asg.present``.

    .. code-block:: yaml

        web:
          boto_asg.present:
            - launch_config_name: web-v1
            - availability_zones: [us-east-1a]
            - min_size: 1
            - max_size: 3
    """
    return perform(globals(), asg.Present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a group is gone. Native: ``aws_asg.absent``.

    .. code-block:: yaml

        web:
          boto_asg.absent:
            - force: True
    """
    return perform(globals(), asg.Absent, name, kwargs)
