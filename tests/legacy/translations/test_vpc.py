"""The VPCs, subnets, gateways and option sets of ``boto_vpc``."""

import pytest

from tests.legacy.support import OUT, table_of
from tests.support.minion import state
from tests.support.stack import named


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
