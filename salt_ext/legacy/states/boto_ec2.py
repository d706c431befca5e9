"""The old states for instances and their parts."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import instance, key


def key_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a key pair exists. Native: ``aws_key_pair.present``.

    .. code-block:: yaml

        deploy:
          boto_ec2.key_present:
            - upload_public: salt://keys/deploy.pub
    """
    return perform(globals(), key.Present, name, kwargs)


def key_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a key pair is gone. Native: ``aws_key_pair.absent``.

    .. code-block:: yaml

        deploy:
          boto_ec2.key_absent: []
    """
    return perform(globals(), key.Absent, name, kwargs)


def instance_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an instance exists. Native: ``aws_instance.present``.

    .. code-block:: yaml

        web-1:
          boto_ec2.instance_present:
            - image_id: ami-0123456789abcdef0
            - instance_type: t3.micro
            - subnet_name: web-a
    """
    return perform(globals(), instance.Present, name, kwargs)


def instance_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an instance is terminated. Native: ``aws_instance.absent``.

    .. code-block:: yaml

        web-1:
          boto_ec2.instance_absent: []
    """
    return perform(globals(), instance.Absent, name, kwargs)
