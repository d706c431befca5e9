"""The elastic IPs of ``boto_ec2``."""

import pytest

from tests.legacy.support import ABSENT, PRESENT
from tests.support.minion import state
from tests.support.stack import named


@pytest.mark.parametrize("call", ["RunInstances", "AllocateAddress"])
def test_an_allocated_address_survives_a_kill(cloud, minion, ec2, gateway, machine, call):
    sls = {"web": state(PRESENT, allocate_eip=True, **machine)}
    assert "elastic_ip.name" in minion.highstate(sls, test=True).ok().changes["web"]
    assert minion.killed(cloud, call, lambda: minion.highstate(sls))
    minion.highstate(sls).ok()
    (address,) = ec2.describe_addresses()["Addresses"]
    assert address["InstanceId"] == named(cloud, "instance", "web")
    minion.highstate(sls).unchanged()


def test_a_given_address_is_not_stolen_and_is_released_even_after_a_kill(
    cloud, minion, ec2, gateway, server, machine, converge, refused
):
    public_ip = ec2.allocate_address()["PublicIp"]
    converge(PRESENT, "web-1", public_ip=public_ip, **machine)
    assert server in refused(PRESENT, "web-2", public_ip=public_ip, **machine)
    sls = {"web-1": state(ABSENT, release_eip=True)}
    assert minion.killed(cloud, "TerminateInstances", lambda: minion.highstate(sls))
    minion.highstate(sls).ok()
    assert ec2.describe_addresses()["Addresses"] == []
