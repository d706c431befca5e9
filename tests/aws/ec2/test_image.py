"""``aws_image``."""

import pytest


def test_it_is_made_once_outlives_its_instance_and_goes_with_its_snapshots(
    cloud, ec2, salt, machine, converge, unchanged
):
    salt("aws_instance.create", "web", **machine)
    cloud.faults.lag, lost = 3, cloud.drop_reply("CreateImage")
    converge("aws_image.present", "web-v1", instance="web")
    images = ec2.describe_images(Owners=["self"])["Images"]
    assert ([(it["Name"], it["State"]) for it in images], lost.fired) == (
        [("web-v1", "available")],
        1,
    )
    salt("aws_instance.delete", "web")
    unchanged("aws_image.present", "web-v1", instance="web")
    converge("aws_image.absent", "web-v1")
    assert [it for it in cloud.leftovers() if it.startswith(("image", "snapshot"))] == []


@pytest.fixture
def snapshot(salt, machine):
    salt("aws_instance.create", "web", **machine)
    return salt("aws_image.create", "web-v1", "web")["snapshots"][0]


def test_a_snapshot_that_failed_to_go_is_tried_again(cloud, converge, snapshot):
    cloud.aws_settings.undeletable_snapshots = {snapshot: "internal-error"}

    converge("aws_image.absent", "web-v1")

    assert cloud.true_ids("snapshot") == []


def test_a_snapshot_that_stays_is_named(cloud, apply, snapshot):
    cloud.aws_settings.undeletable_snapshots = {snapshot: "missing-permissions"}
    cloud.refuse("DeleteSnapshot", "UnauthorizedOperation")

    result = apply("aws_image.absent", "web-v1")

    assert result["result"] is False and snapshot in result["comment"]
    assert result["changes"]["name"] == {"old": "web-v1", "new": None}
    assert (cloud.true_ids("image"), cloud.true_ids("snapshot")) == ([], [snapshot])


def test_a_snapshot_that_another_image_uses_stays_with_a_warning(cloud, apply, snapshot):
    cloud.aws_settings.undeletable_snapshots = {snapshot: "skipped"}

    result = apply("aws_image.absent", "web-v1")

    assert result["result"] and snapshot in result["warnings"][0]
    assert cloud.true_ids("snapshot") == [snapshot]
