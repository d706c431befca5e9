"""Which changes to a bucket's rules would lose data."""

import pytest

from salt_ext.aws.s3 import losses


def expire(days=30, **more):
    return {"Status": "Enabled", "Expiration": {"Days": days}, **more}


def on_date(date):
    return {"Status": "Enabled", "Expiration": {"Date": date}}


def old_versions(**settings):
    return {"Status": "Enabled", "NoncurrentVersionExpiration": {"NoncurrentDays": 9, **settings}}


TMP = {"Filter": {"Prefix": "tmp/"}}
TAG = {"Key": "keep", "Value": "no"}


@pytest.mark.parametrize(
    ("held", "wanted", "lost"),
    [
        (None, expire(**TMP), "the objects under tmp/ that are older than 30 days"),
        (expire(), expire("7"), "the objects that are older than 7 days"),
        (expire(), expire("100"), None),
        (expire(Filter={"Prefix": ""}, ID="x1"), expire(**TMP), None),
        (expire(Prefix="tmp/"), expire(Filter={"And": {"Prefix": "tmp/a", "Tags": [TAG]}}), None),
        (expire(**TMP), expire(), "the objects that are older than 30 days"),
        (expire(Filter={"Tag": TAG}), expire(), "the objects that are older than 30 days"),
        (expire(Filter={"Tag": TAG}), expire(60, Filter={"And": {"Tags": [TAG]}}), None),
        (expire(Status="Disabled"), expire(), "the objects that are older than 30 days"),
        (None, expire(Status="Disabled"), None),
        (on_date("2031-01-01 00:00:00+00:00"), on_date("2031-01-01"), None),
        (on_date("2031-01-01"), on_date("2030-01-01"), "the objects from 2030-01-01 on"),
        (on_date("2031-01-01"), expire(), "the objects that are older than 30 days"),
        (expire(1), old_versions(), "the old versions that are older than 9 days"),
        (old_versions(), old_versions(NewerNoncurrentVersions=3), None),
        (
            old_versions(NewerNoncurrentVersions=3),
            old_versions(),
            "the old versions that are older than 9 days",
        ),
        (None, {"Status": "Enabled", "Expiration": {"ExpiredObjectDeleteMarker": True}}, None),
        (None, {"Status": "Enabled", "Transitions": [{"Days": 1}]}, None),
        (expire(), None, None),
    ],
)
def test_only_a_new_wider_or_earlier_expiry_loses_objects(held, wanted, lost):
    bucket, arguments = ({"lifecycle": [each] if each else []} for each in (held, wanted))

    assert losses.of_lifecycle(bucket, arguments) == lost


def test_the_end_of_a_replication_loses_its_copies():
    def to(name, status="Enabled"):
        rule = {"Status": status, "Destination": {"Bucket": f"arn:aws:s3:::{name}"}}
        return {"replication": {"Rules": [rule]}}

    for wanted in ({"replication": {}}, to("backup", "Disabled"), to("other")):
        assert losses.of_replication(to("backup"), wanted).endswith("new objects in backup")
    for wanted in ({"replication": None}, to("backup")):
        assert losses.of_replication(to("backup"), wanted) is None
