"""Declare EBS volumes."""

from typing import Any

from salt_ext.core.converge import StateReturn, converge
from salt_ext.kinds.aws_volume import KIND


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a volume exists, and is attached where it should be.

    .. code-block:: yaml

        data:
          aws_volume.present:
            - size: 100
            - type: gp3
            - instance: web-1
            - device_name: /dev/sdf
    """
    return converge(globals(), KIND, KIND.present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a volume is gone, with its data. One that is in use needs ``detach: True``.

    .. code-block:: yaml

        data:
          aws_volume.absent:
            - detach: True
    """
    return converge(globals(), KIND, KIND.absent, name, kwargs)
