"""Manage subnets."""

from salt_ext.bridge.aws import aws_function
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, Many, Name, Text, TextMap, Word
from salt_ext.providers.aws import ec2
from salt_ext.providers.aws import subnet as subnets
from salt_ext.providers.aws import vpc as vpcs
from salt_ext.providers.aws.account import Account
from salt_ext.providers.aws.tags import Tags

__func_alias__ = {"list_": "list"}


@aws_function
def get(aws: Account, name: Name, vpc: Name | None = None) -> Resource | None:
    """
    Return the subnet with this name or id, or None.

    CLI Example:

    .. code-block:: bash

        salt-call aws_subnet.get web-a
    """
    return subnets.finder.get(aws, name, vpcs.within(aws, vpc))


@aws_function
def list_(
    aws: Account,
    names: Many[Name] | None = None,
    vpc: Name | None = None,
    tags: TextMap | None = None,
) -> list[Resource]:
    """
    Return the subnets that match all that is given. ``names`` may hold ids.

    CLI Example:

    .. code-block:: bash

        salt-call aws_subnet.list
    """
    return subnets.finder.find(aws, names, {"tags": tags, **vpcs.within(aws, vpc)})


@aws_function
def zones(aws: Account) -> list[str]:
    """
    Return the region's availability zones.

    CLI Example:

    .. code-block:: bash

        salt-call aws_subnet.zones
    """
    return subnets.zones(aws)


@aws_function
def create(
    aws: Account,
    name: Name,
    vpc: Name,
    cidr_block: vpcs.Block,
    zone: Word | None = None,
    tags: Tags | None = None,
) -> Resource:
    """
    Create a subnet, and return it once it is available.

    CLI Example:

    .. code-block:: bash

        salt-call aws_subnet.create web-a main 10.0.1.0/24
    """
    return subnets.create(aws, name, vpcs.finder.need(aws, vpc), cidr_block, zone, tags)


@aws_function
def set_map_public_ip(aws: Account, name: Name, enabled: Flag) -> Resource:
    """
    Choose whether new instances get a public address.

    CLI Example:

    .. code-block:: bash

        salt-call aws_subnet.set_map_public_ip web-a True
    """
    return subnets.set_map_public_ip(aws, subnets.finder.need(aws, name), enabled)


@aws_function
def set_tags(
    aws: Account, name: Name, tags: Tags | None = None, remove: Many[Text] | None = None
) -> Resource:
    """
    Write ``tags``, and remove the keys in ``remove``.

    CLI Example:

    .. code-block:: bash

        salt-call aws_subnet.set_tags web-a tags='{team: web}'
    """
    return ec2.tag(aws, subnets.finder, name, tags, remove)


@aws_function
def dependents(aws: Account, name: Name) -> list[Resource]:
    """
    Return what would keep the subnet from being deleted.

    CLI Example:

    .. code-block:: bash

        salt-call aws_subnet.dependents web-a
    """
    return _holders(aws, subnets.finder.need(aws, name))


@aws_function
def delete(aws: Account, name: Name, vpc: Name | None = None) -> Resource | None:
    """
    Delete the subnet and wait until it is gone. Returns it, or None if there was none.

    CLI Example:

    .. code-block:: bash

        salt-call aws_subnet.delete web-a
    """
    found = subnets.finder.get(aws, name, vpcs.within(aws, vpc))
    return found and subnets.delete(aws, found, lambda: _holders(aws, found))


def _holders(aws: Account, found: Resource) -> list[Resource]:
    # It imports every other kind, which a run that deletes nothing should not pay for.
    from salt_ext.providers.aws.dependents import of_subnet

    return of_subnet(aws, found)
