"""Plain botocore clients that meet the sandbox's faults."""

import contextlib
import functools
import os

import botocore.session
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError


@pytest.fixture(scope="session")
def _clients(sandbox):
    nowhere = (None, None, os.devnull, None)
    session = botocore.session.Session(
        {"profile": (None,) * 4, "config_file": nowhere, "credentials_file": nowhere}
    )

    @functools.cache
    def make(service, region="us-east-1", access_key="sandbox"):
        return session.create_client(
            service,
            region_name=region,
            endpoint_url=sandbox.url,
            aws_access_key_id=access_key,
            aws_secret_access_key="secret",
            config=Config(retries={"total_max_attempts": 1}, proxies={}),
        )

    return make


@pytest.fixture
def aws_client(cloud, _clients):
    """These clients neither retry nor page, so they get an orderly cloud."""
    cloud.unkindness = None
    return _clients


@pytest.fixture
def ec2(aws_client):
    return aws_client("ec2")


@pytest.fixture
def aws_error():
    @contextlib.contextmanager
    def expect(code, text=""):
        with pytest.raises(ClientError) as caught:
            yield
        error = caught.value.response["Error"]
        assert error["Code"] == code, error
        assert text in error["Message"]

    return expect


@pytest.fixture
def network(cloud):
    """A VPC with a gateway, a subnet and a security group, made without lag."""
    truth = cloud.aws("ec2")
    vpc = truth.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    gateway = truth.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
    truth.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
    subnet = truth.create_subnet(VpcId=vpc, CidrBlock="10.0.1.0/24")["Subnet"]["SubnetId"]
    group = truth.create_security_group(GroupName="web", Description="web", VpcId=vpc)["GroupId"]
    return {"vpc": vpc, "gateway": gateway, "subnet": subnet, "group": group}
