"""S3 buckets."""

import pytest

from salt_ext.aws.s3.settings import same
from tests.aws.data_services import ok, refusal

BUCKET = "aws_s3_bucket.present"


def bucket_tags(cloud):
    pairs = cloud.aws("s3").get_bucket_tagging(Bucket="shop")["TagSet"]
    return {each["Key"]: each["Value"] for each in pairs}


@pytest.mark.parametrize(
    ("found", "wanted", "equal"),
    [
        ([{"ID": "x1", "Filter": {"Prefix": ""}, "Days": 7}], [{"Days": "7"}], True),
        ([{"ID": "x1", "Days": 7}], [{"ID": "mine", "Days": 7}], False),
        ([{"Methods": ["GET", "PUT"]}], [{"Methods": ["PUT", "GET"]}], True),
        ([{"Methods": ["GET", "PUT"]}], [{"Methods": "GET"}], False),
        ([{"Date": "2030-01-01 00:00:00+00:00"}], [{"Date": "2030-01-01"}], True),
        ({}, {"EventBridgeConfiguration": {}}, False),
        (None, {}, True),
    ],
)
def test_a_buckets_documents_are_compared_by_meaning(found, wanted, equal):
    assert same(found, wanted) is equal


def test_a_buckets_other_tags_survive(cloud, apply):
    s3 = cloud.aws("s3")
    s3.create_bucket(Bucket="shop")
    s3.put_bucket_tagging(Bucket="shop", Tagging={"TagSet": [{"Key": "theirs", "Value": "1"}]})

    ok(apply(BUCKET, "shop", tags={"ours": 2}))
    assert bucket_tags(cloud) == {"theirs": "1", "ours": "2"}

    ok(apply(BUCKET, "shop", tags={}, purge_tags=True))
    assert cloud.writes() == ["PutBucketTagging", "DeleteBucketTagging"]


def test_a_bucket_under_abac_is_tagged_through_s3_control(cloud, apply, stub):
    s3 = cloud.aws("s3")
    s3.create_bucket(Bucket="shop")
    cloud.refuse("PutBucketTagging", "BadRequest", times=2)
    stub("GetBucketAbac", lambda *_: {"AbacStatus": {"Status": "Disabled"}})
    assert "BadRequest" in refusal(apply(BUCKET, "shop", tags={"a": "1"}))

    def tag(params, _):
        s3.put_bucket_tagging(Bucket="shop", Tagging={"TagSet": params["Tags"]})
        return {}

    stub("GetBucketAbac", lambda *_: {"AbacStatus": {"Status": "Enabled"}})
    requests = stub("TagResource", tag)
    ok(apply(BUCKET, "shop", tags={"a": "1"}))

    assert [(it["AccountId"], it["ResourceArn"]) for it in requests] == [
        ("123456789012", "arn:aws:s3:::shop")
    ]
    assert bucket_tags(cloud) == {"a": "1"}


def test_a_bucket_of_another_account_is_never_touched(cloud, apply):
    theirs = cloud.aws("s3", access_key="AKIA210987654321")
    theirs.create_bucket(Bucket="shop")

    assert "BucketAlreadyExists" in refusal(apply(BUCKET, "shop", versioning=True))
    assert ok(apply("aws_s3_bucket.absent", "shop", delete_data=True))["changes"] == {}
    assert cloud.writes() == ["CreateBucket"]


def test_a_bucket_of_another_region_is_left(cloud, apply, stub):
    ok(apply(BUCKET, "shop", region="eu-west-1"))
    assert cloud.aws("s3").get_bucket_location(Bucket="shop")["LocationConstraint"] == "eu-west-1"
    stub("ListBuckets", lambda *_: {"Buckets": [{"Name": "shop", "BucketRegion": "eu-west-1"}]})
    writes = cloud.writes()

    assert "Set `region: eu-west-1`" in refusal(apply(BUCKET, "shop", versioning=True))
    assert "left alone" in ok(apply("aws_s3_bucket.absent", "shop"))["warnings"][0]
    assert cloud.writes() == writes


def test_a_bucket_opens_with_a_warning_and_closes_in_the_order_that_s3_takes(cloud, apply):
    wide = {"block_public_access": False, "object_ownership": "ObjectWriter", "acl": "public-read"}
    assert "lets in anybody" in ok(apply(BUCKET, "shop", **wide))["warnings"][0]
    assert cloud.writes()[-3:] == [
        "PutPublicAccessBlock",
        "PutBucketOwnershipControls",
        "PutBucketAcl",
    ]

    ok(apply(BUCKET, "shop", object_ownership="BucketOwnerEnforced", acl="private"))
    assert cloud.writes()[-2:] == ["PutBucketAcl", "PutBucketOwnershipControls"]


def test_emptying_a_bucket_that_is_still_written_to_ends(cloud, apply):
    s3 = cloud.aws("s3")
    s3.create_bucket(Bucket="shop")
    s3.put_object(Bucket="shop", Key="log")
    cloud.after("DeleteObjects", lambda _: s3.put_object(Bucket="shop", Key="log"), times=50)

    result = apply("aws_s3_bucket.absent", "shop", delete_data=True, timeout=1)

    assert result["result"] is False and "not empty" in result["comment"]


def test_a_conflicting_operation_on_a_new_bucket_is_waited_out(cloud, apply):
    actions = ("PutPublicAccessBlock", "PutBucketEncryption", "PutBucketVersioning")
    busy = [cloud.refuse(each, "OperationAborted", status=409, times=2) for each in actions]

    ok(apply(BUCKET, "shop", versioning=True))

    assert [each.fired for each in busy] == [2, 2, 2]
    assert cloud.aws("s3").get_bucket_versioning(Bucket="shop")["Status"] == "Enabled"
