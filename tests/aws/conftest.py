"""Fixtures for the AWS states."""

import pytest
from botocore import xform_name
from botocore.client import BaseClient
from botocore.stub import Stubber

from tests.aws.autoscaling.web import Web


@pytest.fixture
def ec2(cloud):
    """A plain client that meets no fault, for reads and outside edits."""
    return cloud.aws("ec2")


@pytest.fixture
def converge(cloud, apply):
    """Apply a state that has work to do, and hold it to the whole promise."""

    def run(function, /, name, **arguments):
        before = len(cloud.writes())
        dry = apply(function, name, test=True, **arguments)
        assert dry["result"] is None, dry["comment"]
        assert len(cloud.writes()) == before
        real = apply(function, name, **arguments)
        assert real["result"] is True, real["comment"]
        assert real["changes"] == dry["changes"]
        before = len(cloud.writes())
        again = apply(function, name, **arguments)
        assert (again["result"], again["changes"]) == (True, {}), again["comment"]
        assert len(cloud.writes()) == before
        return real

    return run


@pytest.fixture
def unchanged(cloud, apply):
    def run(function, /, name, **arguments):
        before = len(cloud.writes())
        result = apply(function, name, **arguments)
        assert (result["result"], result["changes"]) == (True, {}), result["comment"]
        assert len(cloud.writes()) == before
        return result

    return run


@pytest.fixture
def refused(cloud, apply):
    """Apply a state that must fail before any write, in a dry run too. Returns its comment."""

    def run(function, /, name, **arguments):
        before = len(cloud.writes())
        for test in (True, False):
            result = apply(function, name, test=test, **arguments)
            assert (result["result"], result["changes"]) == (False, {}), result["comment"]
            assert "Traceback" not in result["comment"]
        assert len(cloud.writes()) == before
        return result["comment"]

    return run


@pytest.fixture
def vpc(salt):
    return salt("aws_vpc.create", "main", "10.0.0.0/16")["id"]


@pytest.fixture
def subnet(salt, vpc):
    return salt("aws_subnet.create", "web-a", "main", "10.0.1.0/24", zone="us-east-1a")["id"]


@pytest.fixture
def machine(cloud, subnet):
    """The least that launches an instance."""
    return {"image": cloud.image, "instance_type": "t3.micro", "subnet": "web-a"}


@pytest.fixture
def web(cloud, minion):
    """A small Auto Scaling group behind a balancer."""
    return Web(cloud, minion)


@pytest.fixture
def stub(cloud, monkeypatch):
    """
    For what moto lacks: ``stub(action, answer)`` has botocore's Stubber answer that call.

    The request and the reply are checked against botocore's model. ``answer`` is given the
    parameters, and a function that asks the sandbox. Returns the list of the requests.
    """
    real, stubs = BaseClient._make_api_call, {}

    def call(client, action, params):
        if action not in stubs:
            return real(client, action, params)
        answer, requests = stubs[action]
        reply = answer(params, lambda: real(client, action, params))
        requests.append(params)
        with Stubber(client) as stubber:
            stubber.add_response(xform_name(action), reply, params)
            return real(client, action, params)

    def add(action, answer=lambda *_: {}):
        if cloud.unkindness:
            # An answer edits the items that the sandbox gives.
            cloud.unkindness.empty_pages = 0
        stubs[action] = answer, []
        return stubs[action][1]

    monkeypatch.setattr(BaseClient, "_make_api_call", call)
    return add
