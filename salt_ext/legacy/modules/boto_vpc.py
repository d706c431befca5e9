"""The old look-ups of VPCs and their parts. A refusal by AWS comes back under ``error``."""

from typing import Any

from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource
from salt_ext.legacy import shapes
from salt_ext.legacy.functions import Api, old_function, one, some

_function = old_function("vpc", wrap_errors=True)
_KINDS = {
    "vpc": "aws_vpc",
    "subnet": "aws_subnet",
    "route_table": "aws_route_table",
    "internet_gateway": "aws_internet_gateway",
    "dhcp_options": "aws_dhcp_options",
    "nat_gateway": "aws_nat_gateway",
    "vpc_peering_connection": "aws_peering_connection",
    "network_interface": "aws_network_interface",
}


def _vpcs(api: Api, vpc_id: Any, name: Any, cidr: Any, tags: Any) -> list[Resource]:
    return api.select("aws_vpc", id=vpc_id, name=name, cidr_block=cidr, tags=tags)


def _subnets(api: Api, found: list[Resource]) -> list[dict[str, Any]]:
    vpc_ids = {each["vpc_id"] for each in found}
    where = {"vpc": vpc_ids.pop()} if len(vpc_ids) == 1 else {}
    tables = api.call("aws_route_table.list", **where) if found else []
    associations = {key: it for table in tables for key, it in table["associations"].items()}
    return [shapes.subnet(each, associations.get(each["id"])) for each in found]


@_function
def get_id(api: Api, name: Any = None, cidr: Any = None, tags: Any = None) -> dict[str, Any]:
    """
    Return ``{id: ...}`` of the one VPC that matches.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.get_id main
    """
    some(name=name, cidr=cidr, tags=tags)
    found = one(_vpcs(api, None, name, cidr, tags), "VPC")
    return {"id": found and found["id"]}


@_function
def get_resource_id(
    api: Api, resource: Any, name: Any = None, resource_id: Any = None
) -> dict[str, Any]:
    """
    Return ``{id: ...}`` of a ``subnet``, ``route_table``, ``internet_gateway`` or the like.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.get_resource_id subnet web-a
    """
    some(name=name, resource_id=resource_id)
    if resource not in _KINDS:
        raise InputError(f"`resource` {resource!r} is not one of: {', '.join(_KINDS)}.")
    found = one(api.select(_KINDS[resource], id=resource_id, name=name), resource)
    return {"id": found and found["id"]}


@_function
def exists(
    api: Api, vpc_id: Any = None, name: Any = None, cidr: Any = None, tags: Any = None
) -> dict[str, Any]:
    """
    Return ``{exists: ...}`` for a VPC.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.exists name=main
    """
    some(vpc_id=vpc_id, name=name, cidr=cidr, tags=tags)
    return {"exists": bool(_vpcs(api, vpc_id, name, cidr, tags))}


@_function
def subnet_exists(
    api: Api,
    subnet_id: Any = None,
    name: Any = None,
    subnet_name: Any = None,
    cidr: Any = None,
    tags: Any = None,
    zones: Any = None,
) -> dict[str, Any]:
    """
    Return ``{exists: ...}`` for a subnet.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.subnet_exists subnet_name=web-a
    """
    name = name or subnet_name
    some(subnet_id=subnet_id, subnet_name=name, cidr=cidr, tags=tags, zones=zones)
    found = api.select(
        "aws_subnet", id=subnet_id, name=name, cidr_block=cidr, tags=tags, zone=zones
    )
    return {"exists": bool(found)}


@_function
def describe(api: Api, vpc_id: Any = None, vpc_name: Any = None) -> dict[str, Any]:
    """
    Return ``{vpc: ...}``; with no argument, of the default VPC.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.describe vpc_name=main
    """
    found = (
        _vpcs(api, vpc_id, vpc_name, None, None)
        if vpc_id or vpc_name
        else api.call("aws_vpc.list", is_default=True)
    )
    vpc = one(found, "VPC")
    return {"vpc": vpc and shapes.vpc(vpc, api.region)}


@_function
def describe_vpcs(
    api: Api, vpc_id: Any = None, name: Any = None, cidr: Any = None, tags: Any = None
) -> dict[str, Any]:
    """
    Return ``{vpcs: [...]}``.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.describe_vpcs name=main
    """
    return {"vpcs": [shapes.vpc(it, api.region) for it in _vpcs(api, vpc_id, name, cidr, tags)]}


@_function
def describe_subnet(api: Api, subnet_id: Any = None, subnet_name: Any = None) -> dict[str, Any]:
    """
    Return ``{subnet: ...}``.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.describe_subnet subnet_name=web-a
    """
    some(subnet_id=subnet_id, subnet_name=subnet_name)
    found = one(api.select("aws_subnet", id=subnet_id, name=subnet_name), "subnet")
    return {"subnet": found and _subnets(api, [found])[0]}


@_function
def describe_subnets(
    api: Api, subnet_ids: Any = None, subnet_names: Any = None, vpc_id: Any = None, cidr: Any = None
) -> dict[str, Any]:
    """
    Return ``{subnets: [...]}`` in the order of their names, or ``{subnets: None}``.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.describe_subnets subnet_names='[web-*]'
    """
    found = api.select(
        "aws_subnet", id=subnet_ids, name=subnet_names, vpc_id=vpc_id, cidr_block=cidr
    )
    return {"subnets": _subnets(api, found) or None}


@_function
def get_subnet_association(api: Api, subnets: Any) -> dict[str, Any]:
    """
    Return ``{vpc_id: ...}`` of these subnet ids, or ``{vpc_ids: [...]}`` if they have several.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.get_subnet_association subnet-0123456789abcdef0
    """
    some(subnets=subnets)
    vpc_ids = sorted({each["vpc_id"] for each in api.select("aws_subnet", id=subnets)})
    return {"vpc_ids": vpc_ids} if len(vpc_ids) > 1 else {"vpc_id": next(iter(vpc_ids), None)}


@_function
def describe_route_tables(
    api: Api,
    route_table_id: Any = None,
    route_table_name: Any = None,
    vpc_id: Any = None,
    tags: Any = None,
) -> list[dict[str, Any]]:
    """
    Return a list of route tables with their routes and associations.

    CLI Example:

    .. code-block:: bash

        salt-call boto_vpc.describe_route_tables route_table_name=public
    """
    some(route_table_id=route_table_id, route_table_name=route_table_name, vpc_id=vpc_id, tags=tags)
    tables = api.select(
        "aws_route_table", id=route_table_id, name=route_table_name, vpc_id=vpc_id, tags=tags
    )
    vpcs = api.call("aws_vpc.list", names=sorted({each["vpc_id"] for each in tables}))
    blocks = {each["id"]: each["cidr_blocks"] for each in vpcs}
    return [shapes.route_table(each, blocks.get(each["vpc_id"], [])) for each in tables]
