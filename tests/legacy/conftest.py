"""Fixtures for the old states."""

import pytest

from tests.aws.conftest import converge, ec2, refused, subnet, unchanged, vpc
from tests.legacy.services import is_declared

__all__ = ["converge", "ec2", "refused", "subnet", "unchanged", "vpc"]


@pytest.fixture
def gateway(salt, vpc):
    return salt("aws_internet_gateway.create", "door", vpc="main")["id"]


@pytest.fixture
def group(salt, vpc):
    return salt("aws_security_group.create", "web", vpc="main")["id"]


@pytest.fixture
def machine(cloud, subnet):
    """The least that launches an instance."""
    return {"image_id": cloud.image, "instance_type": "t3.micro", "subnet_name": "web-a"}


@pytest.fixture
def server(apply, machine):
    return apply("boto_ec2.instance_present", "web-1", **machine)["resource"]["id"]


@pytest.fixture
def zone(cloud):
    made = cloud.aws("route53").create_hosted_zone(Name="example.test", CallerReference="1")
    return made["HostedZone"]["Id"]


@pytest.fixture
def records(cloud, zone):
    """What the zone holds, apart from its own records and our marks."""

    def read():
        listed = cloud.aws("route53").list_resource_record_sets(HostedZoneId=zone)
        return {
            (it["Name"], it["Type"]): (it["TTL"], [r["Value"] for r in it["ResourceRecords"]])
            for it in listed["ResourceRecordSets"]
            if is_declared(it)
        }

    return read


@pytest.fixture
def name_it(ec2):
    """Name a resource as the old modules did: by a tag, afterwards."""

    def tag(resource_id, name, **tags):
        pairs = [{"Key": key, "Value": value} for key, value in {"Name": name, **tags}.items()]
        ec2.create_tags(Resources=[resource_id], Tags=pairs)
        return resource_id

    return tag


@pytest.fixture
def s3(cloud):
    client = cloud.aws("s3")
    client.create_bucket(Bucket="builds")
    client.put_object(Bucket="builds", Key="job.zip", Body=b"one")
    return client
