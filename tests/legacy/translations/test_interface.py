"""The network interfaces of ``boto_ec2``."""

import pytest

from salt_ext.sandbox import Faults
from tests.legacy.support import ABSENT, PRESENT, volume_of
from tests.support.minion import state
from tests.support.stack import census, instance_of, named, tags_of


def addresses_of(cloud, name):
    ids = [named(cloud, "network_interface", name)]
    (found,) = cloud.aws("ec2").describe_network_interfaces(NetworkInterfaceIds=ids)[
        "NetworkInterfaces"
    ]
    return {each["PrivateIpAddress"] for each in found["PrivateIpAddresses"] if not each["Primary"]}


@pytest.mark.parametrize(
    "faults", [Faults(), Faults(lag=3, throttle=0.1, lost_replies=0.4, seed=3)]
)
@pytest.mark.slow
def test_an_interface_with_its_address_records_instance_and_volume(
    cloud, highstate, subnet, gateway, group, machine, records, faults
):
    before = census(cloud)
    vars(cloud.faults).update(vars(faults))
    arecords = [
        {"name": "in.example.test", "zone": "example.test"},
        {"name": "out.example.test.", "zone": "example.test.", "public": True, "ttl": 30},
    ]
    sls = {
        "eth0": state(
            "boto_ec2.eni_present",
            subnet_name="web-a",
            groups=["web"],
            private_ip_address="10.0.1.9",
            source_dest_check=False,
            allocate_eip="vpc",
            arecords=arecords,
        ),
        "more": state(
            "boto_ec2.private_ips_present",
            network_interface_name="eth0",
            private_ip_addresses=["10.0.1.10"],
        ),
        "web": state(PRESENT, network_interface_name="eth0", **machine),
        "disk": state(
            "boto_ec2.volume_present",
            volume_name="web",
            instance_name="web",
            device="/dev/sdf",
            size=5,
        ),
        "tags": state(
            "boto_ec2.volumes_tagged",
            tag_maps=[{"filters": {"instance_name": "web"}, "tags": {"team": "a"}}],
        ),
    }
    highstate(sls, test=True).ok()
    assert census(cloud) == before
    highstate(sls).ok()
    found = instance_of(cloud, named(cloud, "instance", "web"))
    assert (found["PrivateIpAddress"], addresses_of(cloud, "eth0")) == ("10.0.1.9", {"10.0.1.10"})
    assert records() == {
        ("in.example.test.", "A"): (60, ["10.0.1.9"]),
        ("out.example.test.", "A"): (30, [found["PublicIpAddress"]]),
    }
    disk = volume_of(cloud, "web")
    assert (disk["Size"], disk["Attachments"][0]["Device"]) == (5, "/dev/sdf")
    assert tags_of(disk) == {"Name": "web", "team": "a"}
    highstate(sls).unchanged()
    down = {
        "disk": state("boto_ec2.volume_absent", instance_name="web", device="/dev/sdf"),
        "web": state(ABSENT),
        "eth0": state("boto_ec2.eni_absent", release_eip=True, arecords=arecords),
    }
    highstate(down, test=True).ok()
    highstate(down).ok()
    assert census(cloud) == before
    highstate(down).unchanged()


def test_private_addresses_move_only_when_allowed(cloud, apply, subnet, group, converge, unchanged):
    for name in "ab":
        converge("boto_ec2.eni_present", name, subnet_id=subnet, groups=group)
    on = {
        name: {"network_interface_name": name, "private_ip_addresses": "10.0.1.7"} for name in "ab"
    }
    converge("boto_ec2.private_ips_present", "x", **on["a"])
    assert apply("boto_ec2.private_ips_present", "x", **on["b"])["result"] is False
    converge("boto_ec2.private_ips_present", "x", allow_reassignment=True, **on["b"])
    assert (addresses_of(cloud, "a"), addresses_of(cloud, "b")) == (set(), {"10.0.1.7"})
    converge("boto_ec2.private_ips_absent", "x", **on["b"])
    assert addresses_of(cloud, "b") == set()
