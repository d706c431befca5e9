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


@pytest.mark.slow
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


def test_a_namesake_elsewhere_or_of_another_size_is_left(ec2, hosts, unchanged, refused):
    tags = [{"ResourceType": "volume", "Tags": [{"Key": "Name", "Value": "data"}]}]
    made = ec2.create_volume(AvailabilityZone="us-east-1b", Size=900, TagSpecifications=tags)

    for said in ({"zone": "us-east-1a"}, {"size": 10}, DISK | {"size": 900}):
        assert made["VolumeId"] in unchanged(ABSENT, "data", **said)["warnings"][0]
    assert "`zone` is empty" in refused(ABSENT, "data", zone=None)
    old = refused("boto_ec2.volume_absent", "gone", volume_name="data", device=None)
    assert "`device` is empty" in old


def test_one_that_another_instance_has_is_left(apply, hosts, unchanged):
    apply(PRESENT, "data", **DISK)

    result = unchanged(ABSENT, "data", detach=True, **DISK | {"instance": "b"})

    assert "is left alone" in result["warnings"][0]


def test_the_root_disk_of_a_namesake_instance_is_not_meant(ec2, salt, hosts, converge):
    def sizes():
        held = [{"Name": "attachment.instance-id", "Values": hosts[:1]}]
        found = ec2.describe_volumes(Filters=held)["Volumes"]
        return {it["Attachments"][0]["Device"]: it["Size"] for it in found}

    before = sizes()
    converge(PRESENT, "a", **DISK | {"size": 100})
    assert sizes() == before | {"/dev/sdf": 100}
    assert salt("aws_volume.get", "a")["size"] == 100
    converge(ABSENT, "a", detach=True)
    assert sizes() == before

    (root,) = before
    converge(PRESENT, "a", size=50, instance="a", device_name=root)
    assert sizes() == {root: 50}


@pytest.mark.parametrize("again", [{"iops": 20000}, {}])
def test_a_new_type_keeps_the_speed(cloud, apply, salt, again):
    apply(PRESENT, "data", zone="us-east-1a", size=500, type="io2", iops=20000)

    if again:
        assert apply(PRESENT, "data", type="io1", **again)["result"]
    else:
        salt("aws_volume.modify", "data", type="io1")

    assert (data(cloud)["VolumeType"], data(cloud)["Iops"]) == ("io1", 20000)


def test_growing_while_it_optimizes_gives_the_reason_at_once(cloud, clock, apply):
    cloud.aws_settings.optimizing_seconds = 7200
    apply(PRESENT, "data", zone="us-east-1a", size=10)
    lost = cloud.drop_reply("ModifyVolume")
    assert apply(PRESENT, "data", size=20)["result"] and lost.fired
    start = clock.time()

    result = apply(PRESENT, "data", size=30)

    assert "has not completed" in result["comment"] and result["changes"] == {}
    assert clock.time() - start < 5 and data(cloud)["Size"] == 20


def test_a_replace_makes_the_new_one_first_and_a_killed_one_is_finished(
    cloud, minion, apply, hosts
):
    old = apply(PRESENT, "data", **DISK)["resource"]["id"]
    smaller = DISK | {"size": 5, "replace": True, "detach": True}
    cloud.refuse("CreateVolume", "VolumeLimitExceeded")
    assert apply(PRESENT, "data", **smaller)["result"] is False
    assert (data(cloud)["VolumeId"], data(cloud)["State"]) == (old, "in-use")

    assert minion.killed(cloud, "CreateVolume", lambda: apply(PRESENT, "data", **smaller))
    assert apply(PRESENT, "data", **smaller)["result"]

    assert (data(cloud)["Size"], data(cloud)["Attachments"][0]["Device"]) == (5, "/dev/sdf")


def test_its_key_may_be_declared_or_given_by_arn(cloud, highstate, converge):
    disk = {"zone": "us-east-1a", "size": 1, "encrypted": True}
    states = {"key": state("aws_kms_key.present"), "data": state(PRESENT, kms_key="key", **disk)}
    highstate(states, test=True).ok()

    arn = highstate(states).ok()["key"]["resource"]["arn"]

    assert data(cloud)["KmsKeyId"] == arn
    assert converge(PRESENT, "other", kms_key=arn, **disk)["resource"]["kms_key"] == arn


def test_two_volumes_cannot_have_one_device(highstate, hosts):
    failures = highstate({name: state(PRESENT, **DISK) for name in "xy"}, test=True).failures

    assert list(failures) == ["y"] and "The state x" in failures["y"]


def test_growing_a_gp3_volume_sends_its_speed_again(cloud, apply, salt, machine):
    fast = {"type": "gp3", "size": 100, "iops": 6000, "throughput": 500}
    root = {"device_name": "/dev/xvda"}
    apply(PRESENT, "data", zone="us-east-1a", **fast)
    salt("aws_instance.create", "web", volumes=[root | fast], **machine)

    assert apply(PRESENT, "data", size=200)["result"]
    assert apply("aws_instance.present", "web", volumes=[root | {"size": 200}])["result"]

    sent = [each.params for each in cloud.calls if each.name == "ModifyVolume"]
    assert [(it["Size"], it["Iops"], it["Throughput"]) for it in sent] == [(200, 6000, 500)] * 2


def test_another_device_of_its_instance_is_another_attachment(
    cloud, apply, converge, refused, hosts
):
    apply(PRESENT, "data", **DISK)
    moved = DISK | {"device_name": "/dev/sdg"}

    assert "`device_name` /dev/sdf" in refused(PRESENT, "data", **moved)
    converge(PRESENT, "data", detach=True, **moved)

    assert [each["Device"] for each in data(cloud)["Attachments"]] == ["/dev/sdg"]
