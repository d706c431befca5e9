"""Manage VPCs."""

from salt_ext.bridge.aws import aws_function
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, Many, Name, Text, TextMap
from salt_ext.providers.aws import ec2
from salt_ext.providers.aws import vpc as vpcs
from salt_ext.providers.aws.account import Account
from salt_ext.providers.aws.tags import Tags

__func_alias__ = {"list_": "list"}


@aws_function
def get(aws: Account, name: Name) -> Resource | None:
    """
    Return the VPC with this name or id, with its DNS attributes, or None.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.get main
    """
    found = vpcs.finder.get(aws, name)
    return found and found | vpcs.attributes(aws, found["id"])


@aws_function
def list_(
    aws: Account,
    names: Many[Name] | None = None,
    is_default: Flag | None = None,
    tags: TextMap | None = None,
) -> list[Resource]:
    """
    Return the VPCs that match all that is given. ``names`` may hold ids.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.list
    """
    return vpcs.finder.find(aws, names, {"tags": tags, "is_default": is_default})


@aws_function
def attributes(aws: Account, vpc_id: Name) -> dict[str, bool]:
    """
    Return ``dns_support`` and ``dns_hostnames``, which ``list`` leaves out.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.attributes vpc-0123456789abcdef0
    """
    return vpcs.attributes(aws, vpc_id)


@aws_function
def create(
    aws: Account,
    name: Name,
    cidr_block: vpcs.Block,
    tenancy: vpcs.Tenancy | None = None,
    tags: Tags | None = None,
) -> Resource:
    """
    Create a VPC, and return it once it is available.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.create main 10.0.0.0/16
    """
    return vpcs.create(aws, name, cidr_block, tenancy, tags)


@aws_function
def set_dns(
    aws: Account, name: Name, dns_support: Flag | None = None, dns_hostnames: Flag | None = None
) -> Resource:
    """
    Switch DNS resolution or DNS host names on or off.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.set_dns main dns_hostnames=True
    """
    found = vpcs.finder.need(aws, name)
    changes = {"dns_support": dns_support, "dns_hostnames": dns_hostnames}
    # Host names need resolution: that comes on first, and goes off last.
    for attribute in sorted(changes, reverse=bool(dns_support)):
        if (enabled := changes[attribute]) is not None:
            vpcs.set_attribute(aws, found, attribute, enabled)
    return found


@aws_function
def share_tenancy(aws: Account, name: Name) -> Resource:
    """
    Change the tenancy from dedicated to default. AWS has no way back.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.share_tenancy main
    """
    return vpcs.share_tenancy(aws, vpcs.finder.need(aws, name))


@aws_function
def set_tags(
    aws: Account, name: Name, tags: Tags | None = None, remove: Many[Text] | None = None
) -> Resource:
    """
    Write ``tags``, and remove the keys in ``remove``.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.set_tags main tags='{team: web}'
    """
    return ec2.tag(aws, vpcs.finder, name, tags, remove)


@aws_function
def dependents(aws: Account, name: Name) -> list[Resource]:
    """
    Return what would keep the VPC from being deleted.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.dependents main
    """
    return _holders(aws, vpcs.finder.need(aws, name))


@aws_function
def delete(aws: Account, name: Name) -> Resource | None:
    """
    Delete the VPC and wait until it is gone. Returns it, or None if there was none.

    CLI Example:

    .. code-block:: bash

        salt-call aws_vpc.delete main
    """
    found = vpcs.finder.get(aws, name)
    return found and vpcs.delete(aws, found, lambda: _holders(aws, found))


def _holders(aws: Account, found: Resource) -> list[Resource]:
    # It imports every other kind, which a run that deletes nothing should not pay for.
    from salt_ext.providers.aws.dependents import of_vpc

    return of_vpc(aws, found)
