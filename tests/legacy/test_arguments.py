"""Empty and bad arguments of the old states."""

import pytest

from tests.legacy.support import DATABASE, JOB


def test_an_empty_value_never_chooses_what_is_deleted(apply, refused, s3, zone):
    record = {"DomainName": "example.test", "Type": "A"}
    old_record = {"zone": "example.test", "record_type": "A"}
    apply("boto_route53.present", "a.example.test", **old_record, value="192.0.2.1")
    apply("boto3_route53.hosted_zone_present", "empty.test")
    apply("boto_cloudwatch_event.present", "r", ScheduleExpression="rate(1 day)")
    apply("boto_dynamodb.present", "orders", hash_key="id")
    apply("boto_sqs.present", "q")
    for function, name, given, empty in (
        ("boto_route53.absent", "a.example.test", old_record, "identifier"),
        ("boto3_route53.rr_absent", "a.example.test", record, "SetIdentifier"),
        ("boto3_route53.rr_absent", "a.example.test", record, "Name"),
        ("boto3_route53.rr_absent", "a.example.test", record, "PrivateZone"),
        ("boto_route53.hosted_zone_absent", "empty.test", {}, "domain_name"),
        ("boto3_route53.hosted_zone_absent", "empty.test", {}, "Name"),
        ("boto_cloudwatch_event.absent", "r", {}, "Name"),
        ("boto_dynamodb.absent", "orders", {}, "table_name"),
        ("boto_s3_bucket.absent", "builds", {"Force": True}, "Bucket"),
        ("boto_sqs.absent", "q", {}, "region"),
        ("boto_sqs.absent", "q", {}, "profile"),
    ):
        assert f"`{empty}`" in refused(function, name, **given, **{empty: None})
    assert "Force: True" in refused("boto_s3_bucket.absent", "b", Bucket="builds")


@pytest.mark.parametrize(
    ("function", "given", "said"),
    [
        ("boto_s3_bucket.present", {"Bucket": "abc", "ACL": {"GrantRead": "id=1"}}, "`Policy`"),
        ("boto_s3_bucket.present", {"Bucket": "abc", "CORSRules": [{"Typo": 1}]}, "`CORSRules`"),
        ("boto_rds.present", {**DATABASE, "db_cluster_identifier": "c"}, "aws_resource"),
        ("boto_sqs.present", {"attributes": {"DelaySeconds": 901}}, "attributes.DelaySeconds"),
        ("boto_sqs.present", {"attributes": {"FifoQueue": True}}, ".fifo"),
        ("boto_lambda.function_present", {**JOB, "ZipFile": "/none.zip"}, "`ZipFile`"),
        ("boto_lambda.function_present", {**JOB, "S3Bucket": "b"}, "`S3Key`"),
        ("boto_route53.hosted_zone_present", {"private_zone": True}, "`vpc_name`"),
    ],
)
def test_bad_input_is_named_in_the_old_words(refused, function, given, said):
    assert said in refused(function, "a", **given)


@pytest.mark.parametrize("empty", [[], {}, "", False])
def test_any_empty_value_is_not_given(cloud, apply, subnet, empty):
    listeners = [{"elb_port": 80, "instance_port": 80, "elb_protocol": "HTTP"}]
    others = ("attributes", "health_check", "cnames", "alarms", "policies", "backends", "tags")
    given = {"subnets": [subnet], "scheme": "internal", **dict.fromkeys(others, empty)}
    result = apply("boto_elb.present", "web", listeners=listeners, **given)
    assert result["result"], result["comment"]
    assert cloud.aws("elb").describe_load_balancers()["LoadBalancerDescriptions"]
