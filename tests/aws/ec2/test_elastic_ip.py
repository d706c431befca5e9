"""``aws_elastic_ip``."""

import pytest

from tests.support.minion import state

PRESENT, ABSENT = "aws_elastic_ip.present", "aws_elastic_ip.absent"


def test_it_is_made_once_and_moves_only_when_allowed(cloud, ec2, salt, machine, converge, refused):
    salt("aws_internet_gateway.create", "door", vpc="main")
    hosts = [salt("aws_instance.create", name, **machine)[0]["id"] for name in "ab"]
    cloud.faults.lag = 3
    lost = [cloud.drop_reply(f"{verb}Address") for verb in ("Allocate", "Associate", "Release")]
    converge(PRESENT, "mail", instance="a")
    assert "`detach: True`" in refused(PRESENT, "mail", instance="b")
    converge(PRESENT, "mail", instance="b", detach=True)
    assert [each["InstanceId"] for each in ec2.describe_addresses()["Addresses"]] == [hosts[1]]
    assert "`detach: True`" in refused(ABSENT, "mail")
    converge(ABSENT, "mail", detach=True)
    assert ec2.describe_addresses()["Addresses"] == []
    assert all(script.fired for script in lost)


def test_a_nat_gateway_that_holds_it_is_named(salt, apply, subnet):
    salt("aws_internet_gateway.create", "door", vpc="main")
    apply(PRESENT, "out")
    apply("aws_nat_gateway.present", "way-out", subnet="web-a", allocation_id="out")
    result = apply(ABSENT, "out", detach=True)
    assert result["result"] is False and "NAT gateway way-out" in result["comment"]


@pytest.fixture
def host(salt, machine):
    salt("aws_internet_gateway.create", "door", vpc="main")
    return salt("aws_instance.create", "a", **machine)[0]


def test_on_an_instance_means_its_primary_interface_and_address(
    ec2, apply, converge, refused, host
):
    def place():
        (held,) = ec2.describe_addresses()["Addresses"]
        return held["NetworkInterfaceId"], held["PrivateIpAddress"]

    second = {"subnet": "web-a", "instance": "a", "secondary_ips": "10.0.1.200"}
    interface = apply("aws_network_interface.present", "second", **second)["resource"]
    converge(PRESENT, "mail", network_interface="second", private_ip="10.0.1.200")
    assert place() == (interface["id"], "10.0.1.200")

    assert "`private_ip` 10.0.1.200" in refused(PRESENT, "mail", network_interface="second")
    assert interface["id"] in refused(PRESENT, "mail", instance="a")
    converge(PRESENT, "mail", instance="a", detach=True)
    assert place() == (host["network_interface_ids"][0], host["private_ip"])


def test_two_addresses_do_not_take_turns_and_a_namesake_is_left(ec2, highstate, unchanged, host):
    failures = highstate({name: state(PRESENT, instance="a") for name in "xy"}).failures

    assert list(failures) == ["y"] and "The state x" in failures["y"]
    assert len(ec2.describe_addresses()["Addresses"]) == 1
    assert unchanged(ABSENT, "x", instance="other", detach=True)["warnings"]
