"""Declare machine images."""

from typing import Any

from salt_ext.core.converge import StateReturn, converge
from salt_ext.kinds.aws_image import KIND


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that the account has an image of this name. It is made once, from ``instance``.

    .. code-block:: yaml

        web-v1:
          aws_image.present:
            - instance: web-1
    """
    return converge(globals(), KIND, KIND.present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an image is gone, with its snapshots.

    .. code-block:: yaml

        web-v1:
          aws_image.absent: []
    """
    return converge(globals(), KIND, KIND.absent, name, kwargs)
