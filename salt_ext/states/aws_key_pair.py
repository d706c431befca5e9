"""Declare EC2 key pairs."""

from typing import Any

from salt_ext.core.converge import StateReturn, converge
from salt_ext.kinds.aws_key_pair import KIND


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a key pair exists and has this key.

    .. code-block:: yaml

        deploy:
          aws_key_pair.present:
            - public_key: salt://keys/deploy.pub
    """
    return converge(globals(), KIND, KIND.present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a key pair is gone. A saved private key stays.

    .. code-block:: yaml

        deploy:
          aws_key_pair.absent: []
    """
    return converge(globals(), KIND, KIND.absent, name, kwargs)
