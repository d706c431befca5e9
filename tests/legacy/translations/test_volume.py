"""The volumes of ``boto_ec2``."""

from tests.legacy.support import PRESENT, volume_of
from tests.support.stack import named, tags_of


def test_a_volume_moves_and_authoritative_tags_spare_its_name(
    cloud, apply, name_it, server, machine, converge
):
    other = apply(PRESENT, "web-2", **machine)["resource"]["id"]
    disk = {"volume_name": "data", "device": "/dev/sdf"}
    converge("boto_ec2.volume_present", "x", instance_id=server, size=5, **disk)
    converge("boto_ec2.volume_present", "x", instance_name="web-2", size=9, **disk)
    volume_id = name_it(named(cloud, "volume", "data"), "data", stale="x")
    maps = [{"filters": {"volume_ids": [volume_id]}, "tags": {"team": "a"}}]
    converge("boto_ec2.volumes_tagged", "x", tag_maps=maps, authoritative=True)
    found = volume_of(cloud, "data")
    assert (found["Size"], found["Attachments"][0]["InstanceId"]) == (5, other)
    assert tags_of(found) == {"Name": "data", "team": "a"}
