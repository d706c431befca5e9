"""Manage elastic IP addresses."""

from salt_ext.bridge.aws import aws_function
from salt_ext.core.resource import Resource
from salt_ext.core.values import Many, Name, Text, TextMap
from salt_ext.providers.aws import ec2, nat_gateway
from salt_ext.providers.aws import elastic_ip as addresses
from salt_ext.providers.aws.account import Account
from salt_ext.providers.aws.tags import Tags

__func_alias__ = {"list_": "list"}


@aws_function
def get(aws: Account, name: Name) -> Resource | None:
    """
    Return the address with this name or id, or None.

    CLI Example:

    .. code-block:: bash

        salt-call aws_elastic_ip.get mail
    """
    return addresses.finder.get(aws, name)


@aws_function
def list_(
    aws: Account, names: Many[Name] | None = None, tags: TextMap | None = None
) -> list[Resource]:
    """
    Return the addresses that match all that is given. ``names`` may hold ids.

    CLI Example:

    .. code-block:: bash

        salt-call aws_elastic_ip.list
    """
    return addresses.finder.find(aws, names, {"tags": tags})


@aws_function
def create(aws: Account, name: Name, tags: Tags | None = None) -> Resource:
    """
    Allocate an address.

    CLI Example:

    .. code-block:: bash

        salt-call aws_elastic_ip.create mail
    """
    return addresses.create(aws, name, tags)


@aws_function
def set_tags(
    aws: Account, name: Name, tags: Tags | None = None, remove: Many[Text] | None = None
) -> Resource:
    """
    Write ``tags``, and remove the keys in ``remove``.

    CLI Example:

    .. code-block:: bash

        salt-call aws_elastic_ip.set_tags mail tags='{team: web}'
    """
    return ec2.tag(aws, addresses.finder, name, tags, remove)


@aws_function
def delete(aws: Account, name: Name) -> Resource | None:
    """
    Delete the address and wait until it is gone. Returns it, or None if there was none.

    CLI Example:

    .. code-block:: bash

        salt-call aws_elastic_ip.delete mail
    """
    found = addresses.finder.get(aws, name)
    return found and addresses.release(aws, found, lambda: nat_gateway.holders(aws, found))
