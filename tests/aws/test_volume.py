"""``aws_volume``."""

import pytest

from tests.support.minion import state
from tests.support.stack import named

PRESENT, ABSENT = "aws_volume.present", "aws_volume.absent"
DISK = {"size": 10, "type": "gp3", "instance": "a", "device_name": "/dev/sdf"}


@pytest.fixture
def hosts(salt, machine):
    return [salt("aws_instance.create", name, **machine)[0]["id"] for name in "ab"]


def data(cloud):
    ids = [named(cloud, "volume", "data")]
    return cloud.aws("ec2").describe_volumes(VolumeIds=ids)["Volumes"][0]


def test_it_grows_and_leaves_its_instance_only_when_allowed(cloud, hosts, converge, refused):
    vars(cloud.faults).update(lag=3, lost_replies=0.5)
    converge(PRESENT, "data", **DISK)
    assert "`size` is 10 and should be 5" in refused(PRESENT, "data", size=5)
    assert "`detach: True`" in refused(PRESENT, "data", **DISK | {"instance": "b"})
    assert "`detach: True`" in refused(ABSENT, "data")
    converge(PRESENT, "data", detach=True, **DISK | {"instance": "b", "size": 20})
    (held,) = data(cloud)["Attachments"]
    assert (data(cloud)["Size"], held["InstanceId"], held["State"]) == (20, hosts[1], "attached")
    converge(ABSENT, "data", detach=True)
    assert cloud.true_ids("volume", "data") == []


@pytest.mark.parametrize("call", ["CreateVolume", "AttachVolume"])
def test_a_killed_run_is_finished(cloud, minion, hosts, call):
    cloud.faults.lag, sls = 3, {"data": state(PRESENT, **DISK)}
    assert minion.killed(cloud, call, lambda: minion.highstate(sls))
    minion.highstate(sls).ok()
    assert data(cloud)["Attachments"][0]["State"] == "attached"


def test_it_goes_right_after_an_instance_that_was_not_waited_for(cloud, apply, highstate, hosts):
    apply(PRESENT, "data", **DISK)
    cloud.faults.lag = 5
    highstate({"a": state("aws_instance.absent", wait=False), "data": state(ABSENT)}).ok()
    assert cloud.true_ids("volume", "data") == []


def test_bad_input(hosts, refused):
    assert "`zone` or `instance`" in refused(PRESENT, "data", size=1)
    assert "us-east-1a" in refused(PRESENT, "data", zone="us-east-1b", **DISK)
    assert "`device_name`" in refused(PRESENT, "data", size=1, instance="a")
