"""A page with a token and no items says nothing about what exists."""

import itertools

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.sandbox import Unkindness


@pytest.fixture(autouse=True)
def _every_listing_begins_empty(cloud):
    cloud.unkindness = Unkindness(refusals=0, empty_pages=1)


def test_a_log_group_with_streams_is_not_deleted(cloud, apply, refused):
    assert apply("aws_log_group.present", "app")["result"]
    cloud.aws("logs").create_log_stream(logGroupName="app", logStreamName="web")

    assert "its log streams" in refused("aws_log_group.absent", "app")


def test_a_bucket_whose_listing_goes_on_is_not_deleted(apply, refused, stub):
    assert apply("aws_s3_bucket.present", "assets")["result"]
    empty = {"IsTruncated": True, "NextKeyMarker": "logo"}
    pages = itertools.cycle([empty, {"IsTruncated": False, "Versions": [{"Key": "logo.png"}]}])
    stub("ListObjectVersions", lambda *_: dict(next(pages)))

    assert "its objects" in refused("aws_s3_bucket.absent", "assets")


def test_a_waiter_does_not_take_a_group_for_gone(salt, web):
    web.up(0)
    params = {"AutoScalingGroupNames": ["web"]}

    with pytest.raises(CommandExecutionError, match="Waited 1 s"):
        salt("aws_waiter.wait", "autoscaling", "GroupDeleted", params=params, timeout=1)


def test_the_activities_of_a_group_are_found(salt, web):
    web.up(1)

    assert "Launching" in salt("aws_asg.activities", "web")[0]["description"]


def test_a_type_that_no_zone_offers_is_known_as_such(cloud, salt):
    zones = cloud.aws("ec2").describe_availability_zones()["AvailabilityZones"]
    cloud.aws_settings.withheld_types = {("t3.large", each["ZoneName"]) for each in zones}

    assert salt("aws_instance.zones_offering", "t3.large") == []
