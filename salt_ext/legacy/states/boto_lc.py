"""The old states for launch configurations."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import lc


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a launch configuration exists. Native: ``aws_launch_config.present``.

    .. code-block:: yaml

        web-v1:
          boto_lc.present:
            - image_id: ami-0123456789abcdef0
            - instance_type: t3.micro
    """
    return perform(globals(), lc.Present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a launch configuration is gone. Native: ``aws_launch_config.absent``.

    .. code-block:: yaml

        web-v1:
          boto_lc.absent: []
    """
    return perform(globals(), lc.Absent, name, kwargs)
