"""The old states for instances and their parts."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import images, instance, interface, key, volume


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


def eni_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a network interface exists. Native: ``aws_network_interface.present``.

    .. code-block:: yaml

        admin:
          boto_ec2.eni_present:
            - subnet_name: web-a
            - groups: [ssh]
    """
    return perform(globals(), interface.Present, name, kwargs)


def eni_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Detach and delete a network interface. Native: ``aws_network_interface.absent``.

    .. code-block:: yaml

        admin:
          boto_ec2.eni_absent:
            - release_eip: True
    """
    return perform(globals(), interface.Absent, name, kwargs)


def private_ips_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an interface has these addresses. Native: ``aws_network_interface.present``.

    .. code-block:: yaml

        floating:
          boto_ec2.private_ips_present:
            - network_interface_name: admin
            - private_ip_addresses: [10.0.1.9]
    """
    return perform(globals(), interface.PrivateIpsPresent, name, kwargs)


def private_ips_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an interface lacks these addresses. Native: ``aws_network_interface.present``.

    .. code-block:: yaml

        floating:
          boto_ec2.private_ips_absent:
            - network_interface_name: admin
            - private_ip_addresses: [10.0.1.9]
    """
    return perform(globals(), interface.PrivateIpsAbsent, name, kwargs)


def volume_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a volume is attached, moving it if need be. Native: ``aws_volume.present``.

    .. code-block:: yaml

        data:
          boto_ec2.volume_present:
            - volume_name: data
            - instance_name: web-1
            - device: /dev/sdf
            - size: 100
    """
    return perform(globals(), volume.Present, name, kwargs)


def volume_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Detach and delete a volume. Native: ``aws_volume.absent``.

    .. code-block:: yaml

        data:
          boto_ec2.volume_absent:
            - volume_name: data
    """
    return perform(globals(), volume.Absent, name, kwargs)


def volumes_tagged(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that the volumes which match have these tags. Native: ``aws_volume.present``.

    .. code-block:: yaml

        owners:
          boto_ec2.volumes_tagged:
            - tag_maps:
              - {filters: {instance_name: web-1}, tags: {team: web}}
    """
    return perform(globals(), volume.Tagged, name, kwargs)


def snapshot_created(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an image of this name has been made. Native: ``aws_image.present``.

    .. code-block:: yaml

        backup:
          boto_ec2.snapshot_created:
            - ami_name: web-v1
            - instance_name: web-1
    """
    return perform(globals(), images.SnapshotCreated, name, kwargs)
