"""What needs `delete_data`."""

import pytest

from salt_ext.aws.control import known
from salt_ext.aws.control.values import retention
from tests.aws.control.helpers import THING, add_thing, the


@pytest.mark.parametrize(
    ("type", "holds_data"),
    [
        ("AWS::RedshiftServerless::Namespace", True),
        ("AWS::S3::Bucket", True),
        ("AWS::CloudFront::KeyValueStore", True),
        ("AWS::EC2::Instance", True),
        ("AWS::Newest::Policy", True),
        ("Vendor::ECS::Service", True),
        ("AWS::ECS::Cluster", False),
        ("AWS::EC2::RouteTable", False),
        ("AWS::Lambda::Permission", False),
    ],
)
def test_a_type_holds_data_unless_we_know_that_it_does_not(type, holds_data):
    assert known.holds_data(type) == holds_data


def test_an_unknown_type_goes_only_with_consent(cloud, resource, salt):
    add_thing(cloud, {})
    resource(THING)

    assert "delete_data" in resource(THING, None, "absent")["comment"]
    with pytest.raises(Exception, match="delete_data"):
        salt("aws_resource.delete", "job", THING)
    assert cloud.true_ids(THING) == ["job"]
    assert salt("aws_resource.delete", "job", THING, delete_data=True)
    assert cloud.true_ids(THING) == []


def test_a_shorter_retention_needs_consent(cloud, resource):
    add_thing(cloud, {"RetentionInDays": {"type": "integer"}})
    for days in (30, 90):
        assert resource(THING, {"RetentionInDays": days})["result"]

    assert "delete_data" in resource(THING, {"RetentionInDays": 3})["comment"]
    assert the(cloud, THING)["RetentionInDays"] == 90
    assert resource(THING, {"RetentionInDays": 3}, delete_data=True)["loses"]
    assert the(cloud, THING)["RetentionInDays"] == 3


def rules(*items):
    return {"LifecycleConfiguration": {"Rules": list(items)}}


EXPIRY = {"Status": "Enabled", "Prefix": "logs/", "ExpirationInDays": 7}


@pytest.mark.parametrize(
    ("found", "wanted", "loses"),
    [
        ({}, {"RetentionInDays": 7}, True),
        ({"BackupRetentionPeriod": 35}, {"BackupRetentionPeriod": 0}, True),
        ({"BackupRetentionPeriod": 0}, {"BackupRetentionPeriod": 7}, False),
        ({"RetentionPeriodHours": 48}, {"RetentionPeriodHours": 48}, False),
        ({"RetentionDays": 7}, {"RetentionDays": 0}, False),
        (
            {"Spec": {"PointInTimeRecoveryEnabled": True}},
            {"Spec": {"PointInTimeRecoveryEnabled": False}},
            True,
        ),
        ({}, {"TimeToLiveSpecification": {"Enabled": True, "AttributeName": "until"}}, True),
        ({}, rules(EXPIRY), True),
        ({}, rules(EXPIRY | {"Status": "Disabled"}), False),
        (rules(EXPIRY | {"Id": "by AWS"}), rules(EXPIRY), False),
        (rules(EXPIRY), rules(EXPIRY | {"Prefix": ""}), True),
    ],
)
def test_which_updates_lose_data(found, wanted, loses):
    assert bool(retention.lost(found, wanted)) == loses
