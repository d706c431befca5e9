"""The NAT gateways of ``boto_vpc``."""

from tests.legacy.support import OUT, table_of
from tests.support.minion import state
from tests.support.stack import census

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
