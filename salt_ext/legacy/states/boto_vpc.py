"""The old states for VPCs and their parts."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import nat, peering, route_table, vpc


def present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a VPC exists. Native: ``aws_vpc.present``.

    .. code-block:: yaml

        main:
          boto_vpc.present:
            - cidr_block: 10.0.0.0/16
    """
    return perform(globals(), vpc.Present, name, kwargs)


def absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a VPC is gone. ``tags`` narrow the match. Native: ``aws_vpc.absent``.

    .. code-block:: yaml

        main:
          boto_vpc.absent: []
    """
    return perform(globals(), vpc.Absent, name, kwargs)


def subnet_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a subnet exists. Native: ``aws_subnet.present``.

    .. code-block:: yaml

        web-a:
          boto_vpc.subnet_present:
            - vpc_name: main
            - cidr_block: 10.0.1.0/24
    """
    return perform(globals(), vpc.SubnetPresent, name, kwargs)


def subnet_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a subnet is gone. Native: ``aws_subnet.absent``.

    .. code-block:: yaml

        web-a:
          boto_vpc.subnet_absent: []
    """
    return perform(globals(), vpc.SubnetAbsent, name, kwargs)


def dhcp_options_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a DHCP option set exists. Native: ``aws_dhcp_options.present``.

    .. code-block:: yaml

        office:
          boto_vpc.dhcp_options_present:
            - vpc_name: main
            - domain_name: example.com
    """
    return perform(globals(), vpc.DhcpOptionsPresent, name, kwargs)


def dhcp_options_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a DHCP option set is gone. Native: ``aws_dhcp_options.absent``.

    .. code-block:: yaml

        office:
          boto_vpc.dhcp_options_absent: []
    """
    return perform(globals(), vpc.DhcpOptionsAbsent, name, kwargs)


def internet_gateway_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an internet gateway exists. Native: ``aws_internet_gateway.present``.

    .. code-block:: yaml

        door:
          boto_vpc.internet_gateway_present:
            - vpc_name: main
    """
    return perform(globals(), vpc.InternetGatewayPresent, name, kwargs)


def internet_gateway_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that an internet gateway is gone. Native: ``aws_internet_gateway.absent``.

    .. code-block:: yaml

        door:
          boto_vpc.internet_gateway_absent:
            - detach: True
    """
    return perform(globals(), vpc.InternetGatewayAbsent, name, kwargs)


def route_table_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a route table has exactly these routes. Native: ``aws_route_table.present``.

    .. code-block:: yaml

        public:
          boto_vpc.route_table_present:
            - vpc_name: main
            - subnet_names: [web-a]
            - routes:
              - {destination_cidr_block: 0.0.0.0/0, internet_gateway_name: door}
    """
    return perform(globals(), route_table.Present, name, kwargs)


def route_table_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a route table is gone. Native: ``aws_route_table.absent``.

    .. code-block:: yaml

        public:
          boto_vpc.route_table_absent: []
    """
    return perform(globals(), route_table.Absent, name, kwargs)


def nat_gateway_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a subnet has a NAT gateway. Native: ``aws_nat_gateway.present``.

    .. code-block:: yaml

        way-out:
          boto_vpc.nat_gateway_present:
            - subnet_name: web-a
    """
    return perform(globals(), nat.Present, name, kwargs)


def nat_gateway_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Remove a subnet's NAT gateways and their addresses. Native: ``aws_nat_gateway.absent``.

    .. code-block:: yaml

        way-out:
          boto_vpc.nat_gateway_absent:
            - subnet_name: web-a
    """
    return perform(globals(), nat.Absent, name, kwargs)


def request_vpc_peering_connection(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a peering is requested. Native: ``aws_peering_connection.present``.

    .. code-block:: yaml

        ask:
          boto_vpc.request_vpc_peering_connection:
            - requester_vpc_name: main
            - peer_vpc_name: data
            - conn_name: main-to-data
    """
    return perform(globals(), peering.Request, name, kwargs)


def vpc_peering_connection_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Request a peering, or accept the other end's. Native: ``aws_peering_connection.present``.

    .. code-block:: yaml

        ask:
          boto_vpc.vpc_peering_connection_present:
            - requester_vpc_name: main
            - peer_vpc_name: data
            - conn_name: main-to-data
    """
    return perform(globals(), peering.Present, name, kwargs)


def accept_vpc_peering_connection(name: str, **kwargs: Any) -> StateReturn:
    """
    Accept a pending request. Native: ``aws_peering_connection.present``.

    .. code-block:: yaml

        answer:
          boto_vpc.accept_vpc_peering_connection:
            - conn_name: main-to-data
    """
    return perform(globals(), peering.Accept, name, kwargs)


def delete_vpc_peering_connection(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a peering is gone. Native: ``aws_peering_connection.absent``.

    .. code-block:: yaml

        part:
          boto_vpc.delete_vpc_peering_connection:
            - conn_name: main-to-data
    """
    return perform(globals(), peering.Absent, name, kwargs)


def vpc_peering_connection_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a peering is gone. Native: ``aws_peering_connection.absent``.

    .. code-block:: yaml

        part:
          boto_vpc.vpc_peering_connection_absent:
            - conn_name: main-to-data
    """
    return perform(globals(), peering.Absent, name, kwargs)
