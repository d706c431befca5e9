"""``boto_s3_bucket``."""

import pytest

from tests.legacy.support import PUBLIC


def test_a_bucket_loses_what_is_left_out_but_not_what_is_null(s3, converge, unchanged):
    unchanged("boto_s3_bucket.present", "b", Bucket="builds")
    settings = {"Policy": PUBLIC, "Tagging": {"a": "b"}, "Versioning": {"Status": "Enabled"}}
    converge("boto_s3_bucket.present", "b", Bucket="builds", **settings)
    kept = unchanged("boto_s3_bucket.present", "b", Bucket="builds", **dict.fromkeys(settings))
    assert "`Tagging` is null" in str(kept["warnings"])
    converge("boto_s3_bucket.present", "b", Bucket="builds")
    assert s3.get_bucket_versioning(Bucket="builds")["Status"] == "Suspended"
    with pytest.raises(s3.exceptions.ClientError, match="NoSuchBucketPolicy"):
        s3.get_bucket_policy(Bucket="builds")


def test_only_a_bucket_of_our_making_is_opened(cloud, s3, apply):
    shut = dict.fromkeys(("BlockPublicPolicy", "RestrictPublicBuckets"), True)
    s3.put_public_access_block(Bucket="builds", PublicAccessBlockConfiguration=shut)
    for name, blocked in (("builds", True), ("site", False)):
        result = apply("boto_s3_bucket.present", "b", Bucket=name, Policy=PUBLIC)
        held = s3.get_public_access_block(Bucket=name)["PublicAccessBlockConfiguration"]
        assert held["BlockPublicPolicy"] is blocked
    assert result["warnings"]


def test_a_bucket_is_made_and_found_in_its_own_region(cloud, converge):
    converge("boto_s3_bucket.present", "b", Bucket="far", LocationConstraint="EU")
    assert cloud.aws("s3").get_bucket_location(Bucket="far")["LocationConstraint"] == "eu-west-1"
    converge("boto_s3_bucket.absent", "b", Bucket="far")
    assert cloud.leftovers() == []
