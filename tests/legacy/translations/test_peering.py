"""The peering connections of ``boto_vpc``."""

import pytest

from salt_ext.sandbox import Faults
from tests.legacy.support import table_of
from tests.support.minion import state
from tests.support.stack import named


def peerings(ec2):
    listed = ec2.describe_vpc_peering_connections()["VpcPeeringConnections"]
    return [each["Status"]["Code"] for each in listed]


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
