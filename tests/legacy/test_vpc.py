"""``boto_vpc``."""

import pytest

from salt_ext.sandbox import Faults
from tests.support.minion import state
from tests.support.stack import census, named

OUT = {"destination_cidr_block": "0.0.0.0/0"}


def table_of(cloud, name):
    table_id = named(cloud, "route_table", name)
    return cloud.aws("ec2").describe_route_tables(RouteTableIds=[table_id])["RouteTables"][0]


def peerings(ec2):
    listed = ec2.describe_vpc_peering_connections()["VpcPeeringConnections"]
    return [each["Status"]["Code"] for each in listed]


def test_what_the_old_modules_made_is_adopted_as_it_is(ec2, name_it, unchanged):
    vpc = name_it(ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"], "old", team="a")
    name_it(ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.1.0/24")["Subnet"]["SubnetId"], "old")
    name_it(ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"], "old")
    options = ec2.create_dhcp_options(DhcpConfigurations=[{"Key": "domain-name", "Values": ["a"]}])
    name_it(options["DhcpOptions"]["DhcpOptionsId"], "old")
    edited = {"tags": {"team": "b", "version": 1.5}}
    result = unchanged(
        "boto_vpc.present", "old", cidr_block="10.9.0.0/16", dns_hostnames=True, **edited
    )
    assert "`cidr_block` applies only at creation" in result["comment"]
    edited["vpc_name"] = "old"
    unchanged(
        "boto_vpc.subnet_present",
        "old",
        cidr_block="10.0.2.0/24",
        auto_assign_public_ipv4=True,
        **edited,
    )
    unchanged("boto_vpc.internet_gateway_present", "old", **edited)
    unchanged("boto_vpc.dhcp_options_present", "old", domain_name="b", **edited)


def test_quoted_booleans_keep_their_meaning(cloud, ec2, converge):
    converge(
        "boto_vpc.present",
        "a",
        cidr_block="10.0.0.0/16",
        dns_support="false",
        dns_hostnames="False",
    )
    held = ec2.describe_vpc_attribute(VpcId=named(cloud, "vpc", "a"), Attribute="enableDnsSupport")
    assert held["EnableDnsSupport"]["Value"] is False


@pytest.mark.parametrize("killed", [False, True])
def test_a_new_vpcs_main_table_has_its_old_name(cloud, minion, killed):
    sls = {
        "a": state("boto_vpc.present", cidr_block="10.0.0.0/16"),
        "door": state("boto_vpc.internet_gateway_present", vpc_name="a"),
        "a-default-table": state(
            "boto_vpc.route_table_present",
            vpc_name="a",
            routes=[OUT | {"internet_gateway_name": "door"}],
        ),
    }
    minion.highstate(sls, test=True).ok()
    assert not killed or minion.killed(cloud, "CreateVpc", lambda: minion.highstate(sls))
    minion.highstate(sls).ok()
    table = table_of(cloud, "a-default-table")
    assert (table["Associations"][0]["Main"], len(table["Routes"])) == (True, 2)


def test_tags_narrow_a_removal_and_an_id_outranks_the_name(cloud, subnet, converge, unchanged):
    converge("boto_vpc.subnet_absent", "a label", subnet_id=subnet)
    unchanged("boto_vpc.absent", "main", tags={"team": "other"})
    converge("boto_vpc.absent", "main", tags={"Name": "main"})
    assert cloud.leftovers() == []


def test_an_attached_gateway_needs_detach(gateway, refused):
    assert "`detach: True`" in refused("boto_vpc.internet_gateway_absent", "door")


def test_of_two_option_sets_the_later_keeps_the_vpc(cloud, vpc, highstate):
    sls = {it: state("boto_vpc.dhcp_options_present", vpc_id=vpc, domain_name=it) for it in "ab"}
    highstate(sls).ok()
    highstate(sls).unchanged()


def test_omitted_routes_mean_none_and_omitted_subnets_are_left_alone(
    cloud, subnet, gateway, converge
):
    routes = [
        OUT | {"gateway_id": gateway},
        {"destination_cidr_block": "10.0.0.0/16", "gateway_id": "local"},
    ]
    converge("boto_vpc.route_table_present", "t", vpc_name="main", routes=routes)
    converge("boto_vpc.subnet_present", "web-a", cidr_block="10.0.1.0/24", route_table_name="t")
    converge("boto_vpc.route_table_present", "t", vpc_name="main")
    table = table_of(cloud, "t")
    assert (len(table["Routes"]), table["Associations"][0]["SubnetId"]) == (1, subnet)
    converge("boto_vpc.route_table_present", "t", vpc_name="main", subnet_names=[])
    assert table_of(cloud, "t")["Associations"] == []


def test_a_namesake_table_in_another_vpc_is_not_purged(salt, vpc, refused):
    salt("aws_route_table.create", "t", "main")
    salt("aws_vpc.create", "other", "10.1.0.0/16")
    assert "not in other" in refused("boto_vpc.route_table_present", "t", vpc_name="other")


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        ("subnet_present", {"cidr_block": "10.0.1.0/24"}, "give `vpc_name`"),
        (
            "subnet_present",
            {"cidr_block": "10.0.1.0/24", "vpc_id": "a", "vpc_name": "b"},
            "`vpc_id`",
        ),
        ("route_table_present", {"routes": [OUT | {"gateway": "x"}]}, "`gateway` is unknown"),
        ("dhcp_options_present", {"domain_name_servers": ["x"]}, "`domain_name_servers[0]`"),
        ("nat_gateway_present", {}, "`subnet_name`"),
    ],
)
def test_errors_name_the_old_argument(refused, function, arguments, words):
    assert words in refused(f"boto_vpc.{function}", "x", **arguments)


NAT = {
    "any label": state("boto_vpc.nat_gateway_present", subnet_name="web-a"),
    "private": state(
        "boto_vpc.route_table_present",
        vpc_name="main",
        routes=[OUT | {"nat_gateway_subnet_name": "web-a"}],
    ),
}


def test_a_nat_gateway_is_known_by_its_subnet(
    cloud, subnet, gateway, highstate, converge, unchanged
):
    cloud.faults.lag, cloud.faults.lost_replies = 3, 0.3
    assert {each["result"] for each in highstate(NAT, test=True).values()} == {None}
    highstate(NAT).ok()
    assert table_of(cloud, "private")["Routes"][1]["NatGatewayId"] in cloud.true_ids("nat_gateway")
    unchanged("boto_vpc.nat_gateway_present", "another label", subnet_id=subnet)
    unchanged("aws_nat_gateway.present", "web-a", subnet="web-a")
    assert highstate({"x": state("boto_vpc.nat_gateway_absent", subnet_name="web-a")}).ok().changes
    assert not {"nat_gateway", "address"} & census(cloud).keys()


def test_an_old_nat_gateways_address_is_released_even_after_a_kill(
    cloud, minion, ec2, subnet, gateway, unchanged
):
    ec2.create_nat_gateway(SubnetId=subnet, AllocationId=ec2.allocate_address()["AllocationId"])
    unchanged("boto_vpc.nat_gateway_present", "x", subnet_name="web-a")
    sls = {"x": state("boto_vpc.nat_gateway_absent", subnet_name="web-a")}
    assert minion.killed(cloud, "DeleteNatGateway", lambda: minion.highstate(sls))
    minion.highstate(sls).ok()
    assert ec2.describe_addresses()["Addresses"] == []


@pytest.mark.parametrize("faults", [Faults(), Faults(lag=3, lost_replies=0.5, seed=2)])
def test_peering_is_requested_accepted_routed_and_removed(cloud, ec2, highstate, faults):
    cloud.reset(faults)
    ends = {"requester_vpc_name": "a", "peer_vpc_name": "b", "conn_name": "ab"}
    route = {"destination_cidr_block": "10.1.0.0/16", "vpc_peering_connection_name": "ab"}
    sls = {
        "a": state("boto_vpc.present", cidr_block="10.0.0.0/16"),
        "b": state("boto_vpc.present", cidr_block="10.1.0.0/16"),
        "ask": state("boto_vpc.request_vpc_peering_connection", **ends),
        "answer": state("boto_vpc.accept_vpc_peering_connection", conn_name="ab"),
        "t": state("boto_vpc.route_table_present", vpc_name="a", routes=[route]),
    }
    assert {each["result"] for each in highstate(sls, test=True).values()} == {None}
    highstate(sls).ok()
    assert peerings(ec2) == ["active"]
    assert table_of(cloud, "t")["Routes"][1]["VpcPeeringConnectionId"] == named(
        cloud, "peering", "ab"
    )
    highstate(sls).unchanged()
    highstate({"x": state("boto_vpc.vpc_peering_connection_absent", conn_name="ab")}).ok()
    assert peerings(ec2) == ["deleted"]


def test_only_the_other_end_accepts_a_peering(salt, ec2, vpc, converge, unchanged):
    salt("aws_vpc.create", "data", "10.1.0.0/16")
    function = "boto_vpc.vpc_peering_connection_present"
    converge(function, "x", requester_vpc_name="main", peer_vpc_name="data")
    unchanged(
        function, "without conn_name any label will do", requester_vpc_id=vpc, peer_vpc_name="data"
    )
    assert peerings(ec2) == ["pending-acceptance"]
    converge(function, "y", requester_vpc_name="data", peer_vpc_name="main", conn_name="x")
    assert peerings(ec2) == ["active"]
