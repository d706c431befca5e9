"""IPv6 for VPCs, subnets and routes."""

import ipaddress

import pytest

from salt_ext.sandbox import Faults
from salt_ext.sandbox.aws.ec2 import kinds
from tests.support.minion import state

DUAL_STACK = {
    "main": state("aws_vpc.present", cidr_block="10.0.0.0/16", ipv6=True),
    "web-a": state(
        "aws_subnet.present",
        vpc="main",
        cidr_block="10.0.1.0/24",
        ipv6_cidr_block=17,
        assign_ipv6=True,
    ),
    "out": state("aws_egress_only_gateway.present", vpc="main"),
    "private": state(
        "aws_route_table.present",
        vpc="main",
        routes={"destination": "::0/0", "egress_only_gateway": "out"},
    ),
}


def blocks(item):
    return [
        ipaddress.ip_network(each["Ipv6CidrBlock"])
        for each in item.get("Ipv6CidrBlockAssociationSet", ())
        if each.get("Ipv6CidrBlockState", {}).get("State") != "disassociated"
    ]


def blocks_of_vpc(cloud, ec2):
    return blocks(ec2.describe_vpcs(VpcIds=cloud.true_ids("vpc"))["Vpcs"][0])


@pytest.mark.parametrize("seed", [1, 2])
def test_a_dual_stack_network_is_built_once(cloud, ec2, highstate, seed):
    cloud.reset(Faults(lag=3, seed=seed))
    lost = cloud.drop_reply("Associate*CidrBlock", times=2)

    highstate(DUAL_STACK, test=True).ok()
    highstate(DUAL_STACK).ok()
    highstate(DUAL_STACK).unchanged()

    (block,) = blocks_of_vpc(cloud, ec2)
    (subnet,) = ec2.describe_subnets(SubnetIds=cloud.true_ids("subnet"))["Subnets"]
    assert blocks(subnet) == [list(block.subnets(new_prefix=64))[17]]
    assert subnet["AssignIpv6AddressOnCreation"] and lost.fired == 2
    (table,) = ec2.describe_route_tables(RouteTableIds=cloud.true_ids("route_table", "private"))[
        "RouteTables"
    ]
    assert [table["Routes"][-1]["EgressOnlyInternetGatewayId"]] == cloud.true_ids(
        "egress_only_gateway"
    )


def test_a_killed_run_adds_no_second_block(cloud, minion, ec2, vpc):
    cloud.faults.lag, sls = 5, {"main": DUAL_STACK["main"]}

    assert minion.killed(cloud, "AssociateVpcCidrBlock", lambda: minion.highstate(sls))
    minion.highstate(sls).ok()

    assert cloud.count_calls("AssociateVpcCidrBlock") == len(blocks_of_vpc(cloud, ec2)) == 1


def test_a_block_is_given_up_on_request(cloud, ec2, converge, unchanged, vpc):
    converge("aws_vpc.present", "main", ipv6=True)
    unchanged("aws_vpc.present", "main")
    converge("aws_vpc.present", "main", ipv6=False)

    assert blocks_of_vpc(cloud, ec2) == []


def test_bad_blocks_are_refused_before_any_write(salt, refused, subnet):
    def comment(**arguments):
        return refused("aws_subnet.present", "web-a", **arguments)

    assert "`ipv6: True`" in comment(ipv6_cidr_block=1)
    salt("aws_vpc.set_ipv6", "main", True)
    assert "give `ipv6_cidr_block`" in comment(assign_ipv6=True)
    assert "0 to 255" in comment(ipv6_cidr_block="256")
    assert "outside VPC main" in comment(ipv6_cidr_block="2001:db8::/64")
    assert "neither a number nor" in comment(ipv6_cidr_block="10.0.0.0/24")
    salt("aws_subnet.add_ipv6", "web-a", 0)
    assert "cannot be changed in place" in comment(ipv6_cidr_block=1)


def test_a_repeated_delete_of_an_egress_gateway_may_get_another_code(
    cloud, converge, monkeypatch, vpc
):
    code = "InvalidEgressOnlyInternetGatewayId.NotFound"
    monkeypatch.setattr(kinds.EGRESS_ONLY_GATEWAY, "not_found", code)
    converge("aws_egress_only_gateway.present", "out", vpc="main")
    lost = cloud.drop_reply("DeleteEgressOnlyInternetGateway")

    converge("aws_egress_only_gateway.absent", "out")

    assert lost.fired and cloud.true_ids("egress_only_gateway") == []
