"""One line in ``stock/kinds.py`` serves a service that stock moto has."""

import boto3
import pytest
from botocore.exceptions import ClientError

from salt_ext.sandbox import Faults
from salt_ext.sandbox.aws import inventory, moto_adapter, wire
from salt_ext.sandbox.aws.stock import kinds


@pytest.fixture
def add_line(monkeypatch):
    monkeypatch.setattr(moto_adapter, "STOCK_SERVICES", {*moto_adapter.STOCK_SERVICES})
    monkeypatch.setattr(wire, "SIGNING_NAMES", {**wire.SIGNING_NAMES})

    def add(name, *fields, **more):
        monkeypatch.setitem(kinds.KINDS, name, kinds.Kind(name, *fields, **more))
        monkeypatch.setattr(inventory, "_NAMES", (*inventory._NAMES, name))

    return add


def test_a_service_without_a_line_is_refused(cloud):
    with pytest.raises(ClientError, match="UnsupportedOperation"):
        cloud.aws("kinesis").list_streams()


def test_one_line_gives_calls_lag_inventory_and_the_tag_index(cloud, clock, add_line):
    add_line("repository", "ecr", "repositories", ("CreateRepository",))
    cloud.reset(Faults(lag=2, flicker=0))
    ecr, index = map(boto3.Session().client, ("ecr", "resourcegroupstaggingapi"))

    made = ecr.create_repository(repositoryName="web", tags=[{"Key": "team", "Value": "web"}])

    assert cloud.true_ids("repository") == ["web"]
    assert ecr.describe_repositories()["repositories"] == []
    assert index.get_resources()["ResourceTagMappingList"] == []
    clock.sleep(5)
    assert len(ecr.describe_repositories()["repositories"]) == 1
    (listed,) = index.get_resources(ResourceTypeFilters=["ecr"])["ResourceTagMappingList"]
    assert listed["ResourceARN"] == made["repository"]["repositoryArn"]


def test_a_service_may_sign_under_another_name(cloud, add_line):
    fields = ("efs", "file_systems_by_id", ("CreateFileSystem",))
    add_line("file_system", *fields, signs_as="elasticfilesystem")

    made = cloud.aws("efs").create_file_system(CreationToken="1")

    assert cloud.true_ids("file_system") == [made["FileSystemId"]]
