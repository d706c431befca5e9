"""``aws_peering_connection``."""

PRESENT, ABSENT = "aws_peering_connection.present", "aws_peering_connection.absent"


def codes(ec2):
    listed = ec2.describe_vpc_peering_connections()["VpcPeeringConnections"]
    return [each["Status"]["Code"] for each in listed]


def test_it_is_made_once_and_is_the_same_from_either_end(
    cloud, ec2, salt, vpc, converge, unchanged, refused
):
    salt("aws_vpc.create", "data", "10.1.0.0/16")
    cloud.faults.lag, lost = 3, cloud.drop_reply("*VpcPeeringConnection", times=3)
    converge(PRESENT, "p", vpc="main", peer_vpc="data")
    assert codes(ec2) == ["active"]
    unchanged(PRESENT, "p", vpc="data", peer_vpc="main")
    assert "peered already" in refused(PRESENT, "q", vpc="main", peer_vpc="data")
    converge(ABSENT, "p")
    assert (codes(ec2), lost.fired) == (["deleted"], 3)


def test_a_peer_in_another_region_accepts_there(ec2, salt, vpc, converge, unchanged, refused):
    salt("aws_vpc.create", "far", "10.1.0.0/16", region="eu-west-1")
    ends = {"vpc": "main", "peer_vpc": "far", "peer_region": "eu-west-1"}
    assert "peer's account and region" in refused(PRESENT, "p", accept=True, **ends)
    made = converge(PRESENT, "p", **ends)["resource"]
    assert codes(ec2) == ["pending-acceptance"]
    converge(PRESENT, made["id"], region="eu-west-1")
    assert codes(ec2) == ["active"]
    unchanged(PRESENT, "p", **ends)


def test_overlapping_blocks_fail_with_awss_reason(cloud, salt, apply, vpc):
    salt("aws_vpc.create", "twin", "10.0.0.0/16")
    cloud.faults.lag = 3
    result = apply(PRESENT, "p", vpc="main", peer_vpc="twin")
    assert result["result"] is False and "overlapping" in result["comment"]
