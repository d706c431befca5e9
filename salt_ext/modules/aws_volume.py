"""Manage EBS volumes."""

from typing import Any

from salt_ext.bridge.aws import aws_function
from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.values import Count, Flag, Many, Name, Text, TextMap, Word
from salt_ext.providers.aws import ec2
from salt_ext.providers.aws import instance as instances
from salt_ext.providers.aws import volume as volumes
from salt_ext.providers.aws.account import Account
from salt_ext.providers.aws.tags import Tags

__func_alias__ = {"list_": "list"}


@aws_function
def get(aws: Account, name: Name) -> Resource | None:
    """
    Return the volume with this name or id, or None.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.get data
    """
    return volumes.finder.get(aws, name)


@aws_function
def list_(
    aws: Account,
    names: Many[Name] | None = None,
    instance: Name | None = None,
    tags: TextMap | None = None,
) -> list[Resource]:
    """
    Return the volumes that match all that is given. ``names`` may hold ids.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.list
    """
    host = instance and instances.finder.need(aws, instance)["id"]
    return volumes.finder.find(aws, names, {"tags": tags, "instance_id": host})


@aws_function
def search(aws: Account, filters: dict[Name, Any]) -> list[Resource]:
    """
    Return the volumes that match EC2's own filters, in which ``*`` and ``?`` are wildcards.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.search '{status: available}'
    """
    return ec2.search(aws, volumes.finder, filters)


@aws_function
def create(
    aws: Account,
    name: Name,
    zone: Word,
    size: Count | None = None,
    type: Word | None = None,
    iops: Count | None = None,
    throughput: Count | None = None,
    snapshot: Name | None = None,
    encrypted: Flag | None = None,
    kms_key: Name | None = None,
    tags: Tags | None = None,
) -> Resource:
    """
    Create a volume, and return it once it is available.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.create data us-east-1a size=100 type=gp3
    """
    settings = {"zone": zone, "size": size, "type": type, "iops": iops, "throughput": throughput}
    settings |= {"snapshot": snapshot, "encrypted": encrypted, "kms_key": kms_key}
    return volumes.create(aws, name, without_none(settings), tags)


@aws_function
def modify(
    aws: Account,
    name: Name,
    size: Count | None = None,
    type: Word | None = None,
    iops: Count | None = None,
    throughput: Count | None = None,
) -> Resource:
    """
    Grow the volume, or change its type or speed.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.modify data size=200
    """
    settings = without_none({"size": size, "type": type, "iops": iops, "throughput": throughput})
    if not settings:
        raise InputError("Give one of `size`, `type`, `iops` and `throughput`.")
    return volumes.modify(aws, volumes.finder.need(aws, name), settings)


@aws_function
def attach(aws: Account, name: Name, instance: Name, device_name: Name) -> Resource:
    """
    Attach the volume to an instance in its zone.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.attach data web-1 /dev/sdf
    """
    machine = instances.finder.need(aws, instance)
    return volumes.attach(aws, volumes.finder.need(aws, name), machine, device_name)


@aws_function
def detach(aws: Account, name: Name, force: Flag = False) -> Resource:
    """
    Detach the volume. ``force`` does not wait for the instance to flush it.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.detach data
    """
    return volumes.detach(aws, volumes.finder.need(aws, name), force)


@aws_function
def wait(aws: Account, name: Name) -> Resource:
    """
    Wait out a create, an attach or a detach that is under way.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.wait data
    """
    return volumes.settle(aws, volumes.finder.need(aws, name))


@aws_function
def set_tags(
    aws: Account, name: Name, tags: Tags | None = None, remove: Many[Text] | None = None
) -> Resource:
    """
    Write ``tags``, and remove the keys in ``remove``.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.set_tags data tags='{team: web}'
    """
    return ec2.tag(aws, volumes.finder, name, tags, remove)


@aws_function
def delete(aws: Account, name: Name) -> Resource | None:
    """
    Delete the volume and wait until it is gone. Returns it, or None if there was none.

    CLI Example:

    .. code-block:: bash

        salt-call aws_volume.delete data
    """
    found = volumes.finder.get(aws, name)
    return found and volumes.delete(aws, found)
