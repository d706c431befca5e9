"""Arguments and changes that make a call which no other test of their state makes."""

from tests.support.minion import state
from tests.support.stack import instance_of, named, rules_of


def test_vpc_narrows_the_search_for_an_instance_and_a_nat_gateway(cloud, converge, salt, machine):
    salt("aws_vpc.create", "other", "10.1.0.0/16")
    there = salt("aws_subnet.create", "web-a", "other", "10.1.1.0/24")["id"]

    converge("aws_instance.present", "web", vpc="other", **machine)
    converge("aws_nat_gateway.present", "out", vpc="other", subnet="web-a", connectivity="private")
    assert instance_of(cloud, named(cloud, "instance", "web"))["SubnetId"] == there

    converge("aws_instance.absent", "web", vpc="other")
    converge("aws_nat_gateway.absent", "out", vpc="other")
    assert cloud.true_ids("instance") == cloud.true_ids("nat_gateway") == []


def test_scaling_down_cancels_a_persistent_spot_request(converge, ec2, machine):
    converge("aws_instance.present", "web", exact_count=1, spot={"interruption": "stop"}, **machine)

    converge("aws_instance.present", "web", exact_count=0, **machine)

    (request,) = ec2.describe_spot_instance_requests()["SpotInstanceRequests"]
    assert request["State"] == "cancelled"


def test_many_profiles_are_listed_in_one_call(cloud, highstate, salt, machine):
    names = [f"role-{number}" for number in range(8)]
    for name in names:
        cloud.aws("iam").create_instance_profile(InstanceProfileName=name)
    states = {n: state("aws_instance.present", instance_profile=n, **machine) for n in names}

    highstate(states, test=True).ok()
    highstate({name: state("aws_iam_role.present") for name in names}, test=True).ok()
    highstate({name: state("aws_iam_role.absent") for name in names}, test=True).ok()

    assert cloud.count_calls("ListInstanceProfiles") == 3


def test_egress_is_reworded_and_lets_go_of_a_doomed_group(cloud, converge, highstate, salt, vpc):
    target = salt("aws_security_group.create", "db", vpc="main")["id"]
    for text in ("old", "new"):
        rule = {"ports": 5432, "group": "db", "description": text}
        converge("aws_security_group.present", "web", vpc="main", egress=rule)
    assert rules_of(cloud, "web", "egress") == {("tcp", 5432, 5432, target)}

    highstate({name: state("aws_security_group.absent") for name in ("db", "web")}).ok()

    assert cloud.true_ids("security_group") == []


def test_a_balancers_groups_are_swapped(cloud, converge, salt, subnet):
    salt("aws_internet_gateway.create", "edge", vpc="main")
    for name in "ab":
        group = salt("aws_security_group.create", name, vpc="main")["id"]
        arguments = {"subnets": "web-a", "listeners": {"port": 80}, "security_groups": name}
        converge("aws_elb.present", "web", **arguments)

    (held,) = cloud.aws("elb").describe_load_balancers()["LoadBalancerDescriptions"]
    assert held["SecurityGroups"] == [group]


def test_the_old_name_for_deleting_a_peering(cloud, converge, salt, vpc):
    salt("aws_vpc.create", "data", "10.1.0.0/16")
    converge("aws_peering_connection.present", "link", vpc="main", peer_vpc="data")

    converge("boto_vpc.delete_vpc_peering_connection", "label", conn_name="link")

    assert cloud.true_ids("peering") == []
