"""``aws_network_interface``."""

import pytest

from tests.support.stack import named

PRESENT, ABSENT = "aws_network_interface.present", "aws_network_interface.absent"


def admin(cloud):
    ids = [named(cloud, "network_interface", "admin")]
    reply = cloud.aws("ec2").describe_network_interfaces(NetworkInterfaceIds=ids)
    return reply["NetworkInterfaces"][0]


@pytest.mark.slow
def test_it_converges_moves_routes_and_goes(cloud, salt, machine, converge, refused):
    hosts = [salt("aws_instance.create", name, **machine)[0]["id"] for name in "ab"]
    group = salt("aws_security_group.create", "ssh", vpc="main")["id"]
    vars(cloud.faults).update(lag=3, lost_replies=0.5)
    addresses = {"private_ip": "10.0.1.5", "secondary_ips": ["10.0.1.6"]}
    converge(PRESENT, "admin", subnet="web-a", instance="a", **addresses)
    assert "`detach: True`" in refused(PRESENT, "admin", instance="b")
    changed = {"security_groups": "ssh", "source_dest_check": False, "description": "x"}
    converge(PRESENT, "admin", instance="b", detach=True, secondary_ips="10.0.1.7", **changed)
    found = admin(cloud)
    assert (found["Attachment"]["InstanceId"], found["Groups"][0]["GroupId"]) == (hosts[1], group)
    assert (found["SourceDestCheck"], found["Description"]) == (False, "x")
    assert {it["PrivateIpAddress"] for it in found["PrivateIpAddresses"]} == {
        "10.0.1.5",
        "10.0.1.7",
    }
    route = {"destination": "0.0.0.0/0", "network_interface": "admin"}
    converge("aws_route_table.present", "t", vpc="main", routes=[route])
    assert "`detach: True`" in refused(ABSENT, "admin")
    converge(ABSENT, "admin", detach=True)
    assert cloud.true_ids("network_interface", "admin") == []


def test_bad_input(subnet, refused):
    assert "outside the subnet" in refused(PRESENT, "admin", subnet="web-a", private_ip="10.9.0.5")
    assert "give `instance`" in refused(PRESENT, "admin", subnet="web-a", device_index=2)


def test_a_namesake_in_another_subnet_is_left(salt, apply, subnet, unchanged, refused):
    salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24")
    apply(PRESENT, "admin", subnet="web-a")

    assert "is left alone" in unchanged(ABSENT, "admin", subnet="web-b")["warnings"][0]
    assert "`subnet` is empty" in refused(ABSENT, "admin", subnet=None)


def test_a_replace_hands_over_its_place_and_addresses(cloud, salt, apply, machine):
    salt("aws_instance.create", "a", **machine)
    same = {"subnet": "web-a", "instance": "a", "secondary_ips": "10.0.1.200"}
    apply(PRESENT, "admin", private_ip="10.0.1.100", **same)
    cloud.calls.clear()

    result = apply(PRESENT, "admin", private_ip="10.0.1.101", replace=True, detach=True, **same)

    assert result["result"] and cloud.writes()[0] == "CreateNetworkInterface"
    assert len(admin(cloud)["PrivateIpAddresses"]) == 2
    assert admin(cloud)["Attachment"]["Status"] == "attached"


def test_another_index_of_its_instance_is_another_attachment(
    cloud, salt, apply, converge, refused, machine
):
    salt("aws_instance.create", "a", **machine)
    apply(PRESENT, "admin", subnet="web-a", instance="a", device_index=1)

    assert "`device_index` 1" in refused(PRESENT, "admin", instance="a", device_index=2)
    converge(PRESENT, "admin", instance="a", device_index=2, detach=True)

    assert admin(cloud)["Attachment"]["DeviceIndex"] == 2
