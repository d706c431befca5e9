"""Fixtures for `aws_resource`."""

import pytest

from salt_ext.core.resource import without_none
from tests.aws.control.helpers import CODE
from tests.support.minion import state


@pytest.fixture
def function(cloud):
    trust = '{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sts:AssumeRole"}]}'
    role = cloud.aws("iam").create_role(RoleName="job", AssumeRolePolicyDocument=trust)["Role"]
    return {"Role": role["Arn"], "Code": {"ZipFile": CODE}}


@pytest.fixture
def resource(highstate):
    def run(type, properties=None, goal="present", name="job", test=False, **more):
        given = without_none({"type": type, "properties": properties, **more})
        one = state(f"aws_resource.{goal}", **given)
        return highstate({name: one}, test=test)[name]

    return run


@pytest.fixture
def rests(cloud, minion, resource):
    """Check that a state changes nothing, even from another machine and with `replace`."""

    def run(*arguments, **more):
        minion.forget()
        writes = len(cloud.writes())
        result = resource(*arguments, replace=True, delete_data=True, **more)
        assert (result["result"], result["changes"]) == (True, {}), result["comment"]
        assert cloud.writes()[writes:] == []

    return run
