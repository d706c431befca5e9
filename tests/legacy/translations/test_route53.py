"""``boto_route53`` and ``boto3_route53``."""

import pytest

from tests.legacy.services import has, record_sets, values
from tests.support.minion import state


@pytest.mark.parametrize(
    ("function", "given", "held"),
    [
        (
            "boto_route53.present",
            {"record_type": "txt", "value": '"a, b","c"', "ttl": "30"},
            {"TTL": 30, "ResourceRecords": values('"a, b"', '"c"')},
        ),
        (
            "boto_route53.rr_present",
            {"record_type": "MX", "value": ["1 a.test.", "2 b.test"], "identifier": ["blue", 10]},
            {"SetIdentifier": "blue", "Weight": 10},
        ),
        (
            "boto_route53.present",
            {"record_type": "CNAME", "value": "a.test", "identifier": ["eu", "eu-west-1"]},
            {"SetIdentifier": "eu", "Region": "eu-west-1"},
        ),
        (
            "boto3_route53.rr_present",
            {"Type": "A", "TTL": 5, "ResourceRecords": ["192.0.2.1"], "SetIdentifier": "de"}
            | {"GeoLocation": {"CountryCode": "DE"}},
            {"GeoLocation": {"CountryCode": "DE"}},
        ),
        (
            "boto3_route53.rr_present",
            {"Type": "A", "AliasTarget": {"DNSName": "d1.cloudfront.net.", "HostedZoneId": "Z2"}},
            {
                "AliasTarget": {
                    "DNSName": "d1.cloudfront.net.",
                    "HostedZoneId": "Z2",
                    "EvaluateTargetHealth": False,
                }
            },
        ),
    ],
)
def test_records(cloud, converge, zone, function, given, held):
    place = {"HostedZoneId": zone} if "Type" in given else {"zone": "Example.test."}
    converge(function, "a.example.test", **given, **place)
    has(*record_sets(cloud, "example.test."), **held)


def test_a_record_takes_an_instances_address(ec2, highstate, machine, records):
    magic = ["magic:ec2_instance_tag:role:web:private_ip_address"]
    sls = {
        "web": state("boto_ec2.instance_present", **machine, tags={"role": "web"}),
        "a.example.test": state(
            "boto_route53.present", zone="example.test", record_type="A", value="private:web"
        ),
    }
    highstate(sls, test=True).ok()
    sls["b.example.test"] = state(
        "boto3_route53.rr_present", DomainName="example.test.", Type="A", ResourceRecords=magic
    )
    highstate(sls).ok()
    address = ec2.describe_instances()["Reservations"][0]["Instances"][0]["PrivateIpAddress"]
    assert [held for _, held in records().values()] == [[address], [address]]


def test_split_zones_are_told_apart(cloud, apply, vpc, zone, records):
    inside = {"private_zone": True, "vpc_name": "main"}
    made = apply("boto_route53.hosted_zone_present", "example.test.", **inside)["resource"]["id"]
    record = {"zone": "example.test", "record_type": "A", "value": "10.0.0.1"}
    apply("boto_route53.present", "a.example.test", **record, split_dns=True, private_zone=True)
    assert records() == {}
    listed = cloud.aws("route53").list_resource_record_sets(HostedZoneId=made)
    assert "10.0.0.1" in str(listed)
    apply("boto_route53.hosted_zone_absent", "example.test.")
    left = cloud.aws("route53").list_hosted_zones()["HostedZones"]
    assert [each["Id"] for each in left] == [f"/hostedzone/{made}"]
