"""The instances of ``boto_ec2``."""

import pytest

from tests.legacy.support import ABSENT, PRESENT
from tests.support.stack import instance_of, named, tags_of


def test_tags_are_exact_but_the_name_stays_and_the_rest_is_create_only(
    cloud, ec2, name_it, subnet, machine, converge, unchanged
):
    old = ec2.run_instances(ImageId=cloud.image, MinCount=1, MaxCount=1, SubnetId=subnet)
    instance_id = name_it(old["Instances"][0]["InstanceId"], "web", stale="x")
    drifted = machine | {"image_id": "ami-gone", "key_name": "gone", "allocate_eip": True}
    unchanged(PRESENT, "a label", instance_name="web", **drifted)
    attributes = {"sourceDestCheck": "false", "disableApiTermination": True}
    converge(PRESENT, "web", tags={"role": "web"}, attributes=attributes, **drifted)
    found = instance_of(cloud, named(cloud, "instance", "web"))
    assert (found["InstanceId"], found["SourceDestCheck"]) == (instance_id, False)
    assert tags_of(found) == {"Name": "web", "role": "web"}


def test_a_launch_takes_the_old_spellings(cloud, ec2, machine, group, converge):
    devices = '{"/dev/sdf": {"size": 20, "volume_type": "gp3"}}'
    del machine["image_id"]
    named_image = {"image_name": "al2023-ami-2023.*-x86_64", "vpc_name": "main"}
    converge(
        PRESENT,
        "web",
        security_group_names="web",
        block_device_map=devices,
        **named_image,
        **machine,
    )
    found = instance_of(cloud, named(cloud, "instance", "web"))
    assert (found["ImageId"], found["SecurityGroups"][0]["GroupId"]) == (cloud.image, group)
    disk = next(it["Ebs"] for it in found["BlockDeviceMappings"] if it["DeviceName"] == "/dev/sdf")
    assert disk["DeleteOnTermination"] is False


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"additional_info": "x"}, "`additional_info` is not supported"),
        ({"attributes": {"sriovNetSupport": "simple"}}, "`sriovNetSupport`"),
        ({"attributes": {"instanceType": "t3.large"}}, "`attributes.instanceType` from t3.micro"),
        ({"public_ip": "192.0.2.1"}, "`public_ip`"),
        ({"public_ip": "192.0.2.1", "allocate_eip": True}, "only one of"),
    ],
)
def test_what_cannot_be_honoured_is_refused(server, machine, refused, arguments, words):
    comment = refused(PRESENT, "web-1", **machine, **arguments)
    assert words in comment and "allow_stop" not in comment


def test_target_state_is_honoured(cloud, server, machine, converge):
    converge(PRESENT, "web-1", target_state="stopped", **machine)
    assert instance_of(cloud, server)["State"]["Name"] == "stopped"


def test_a_removal_that_matches_nothing_ends_nothing(cloud, server, converge, unchanged):
    unchanged(ABSENT, "other")
    unchanged(ABSENT, "other", filters={"instance_type": "t3.micro"})
    unchanged(ABSENT, "web-1", filters={"instance-type": "t3.large"})
    converge(ABSENT, "web-1", filters={"instance_type": "t3.*"})
    assert cloud.true_ids("instance") == []
