"""The images of ``boto_ec2``."""

from tests.legacy.support import PRESENT
from tests.support.minion import state
from tests.support.stack import instance_of, named


def test_an_image_name_that_strangers_share_is_refused(cloud, machine, refused):
    for digit in "12":
        cloud.add_image(f"ami-{digit * 17}", "popular", owner=digit * 12)
    del machine["image_id"]
    assert "Give `image_id`" in refused(PRESENT, "web", image_name="popular", **machine)


def test_an_image_is_made_once_and_a_later_state_launches_it(cloud, highstate, server, machine):
    del machine["image_id"]
    sls = {
        "backup": state("boto_ec2.snapshot_created", ami_name="web-v1", instance_name="web-1"),
        "clone": state(PRESENT, image_name="web-v1", **machine),
    }
    highstate(sls, test=True).ok()
    assert cloud.count_calls("CreateImage") == 0
    highstate(sls).ok()
    highstate(sls).unchanged()
    clone = instance_of(cloud, named(cloud, "instance", "clone"))
    assert clone["ImageId"] == named(cloud, "image", "web-v1")
