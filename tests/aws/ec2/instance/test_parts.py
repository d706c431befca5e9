"""The volumes and interfaces that go with an instance pass the gate too."""

import re

import pytest
from salt.exceptions import CommandExecutionError

from tests.support.stack import instance_of

PRESENT, ABSENT = "aws_instance.present", "aws_instance.absent"
DISKS = [
    {"device_name": "/dev/sdf", "size": 5},
    {"device_name": "/dev/sdg", "size": 5, "delete_on_termination": False},
]


@pytest.fixture
def parts(cloud, apply, machine):
    """Launches ``db``, and returns the ids of its parts."""
    made = instance_of(cloud, apply(PRESENT, "db", volumes=DISKS, **machine)["resource"]["id"])
    volumes = {it["DeviceName"]: it["Ebs"]["VolumeId"] for it in made["BlockDeviceMappings"]}
    return {
        "root": volumes[made["RootDeviceName"]],
        "data": volumes["/dev/sdf"],
        "kept": volumes["/dev/sdg"],
        "interface": made["NetworkInterfaces"][0]["NetworkInterfaceId"],
    }


def test_the_plan_lists_the_data_disk_that_goes(cloud, apply, parts):
    for test in (True, False):
        instance, *others = apply(ABSENT, "db", test=test)["removed"]
        assert instance["kind"] == "aws_instance"
        assert [(it["kind"], it["id"]) for it in others] == [("aws_volume", parts["data"])]
    assert cloud.true_ids("volume") == [parts["kept"]]


@pytest.mark.parametrize(
    ("kind", "part"),
    [("aws_volume", "data"), ("aws_volume", "root"), ("aws_network_interface", "interface")],
)
def test_a_protected_part_keeps_its_instance(
    cloud, salt, apply, refused, machine, parts, kind, part
):
    assert apply(f"{kind}.present", parts[part], protect=True)["result"] is True
    protected = rf"{parts[part]}\)? is protected"

    for function, more in (
        (ABSENT, {"protect": False}),
        (PRESENT, {"exact_count": 0}),
        (PRESENT, machine | {"image": cloud.sick_image, "replace": True}),
    ):
        assert re.search(protected, refused(function, "db", **more))
    with pytest.raises(CommandExecutionError, match=protected):
        salt("aws_instance.delete", "db")

    assert len(cloud.true_ids("instance")) == 1


def test_a_protected_volume_that_stays_is_no_obstacle(cloud, apply, converge, parts):
    apply("aws_volume.present", parts["kept"], protect=True)

    converge(ABSENT, "db")

    assert cloud.true_ids("volume") == [parts["kept"]]
