"""
A Cloud Control that nobody here wrote. It has no registry, so the schemas are the sandbox's.

MiniStack pins botocore, so `make test-all` installs it apart, and names its program in MINISTACK.
"""

import json
import os

import boto3
import pytest

from tests.support.minion import state
from tests.support.servers import LOOPBACK, free_port, serving

pytestmark = [pytest.mark.slow, pytest.mark.cli]

TYPES = {
    "AWS::Events::Rule": {"ScheduleExpression": "rate(1 day)"},
    "AWS::EC2::CustomerGateway": {"IpAddress": "192.0.2.1", "Type": "ipsec.1"},
}


@pytest.fixture
def control(cloud, monkeypatch, tmp_path):
    if not (program := os.environ.get("MINISTACK")):
        pytest.skip("MINISTACK is not set")
    port = free_port()
    env = {"BIND_HOST": LOOPBACK, "GATEWAY_PORT": str(port), "TMPDIR": str(tmp_path)}
    # At its start it would stop the containers of any other MiniStack.
    env["DOCKER_HOST"] = f"unix://{tmp_path}/no-docker"
    with serving([program], port, {**cloud.env(), **env, "SFTP_ENABLED": "0"}) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL_CLOUDCONTROL", url)
        yield boto3.Session().client("cloudcontrol", endpoint_url=url)


def test_up_at_rest_changed_and_down(cloud, control, salt_call):
    def run(goal="present", **more):
        states = {
            name.rpartition(":")[2]: state(
                f"aws_resource.{goal}", type=name, properties=given, **more
            )
            for name, given in TYPES.items()
        }
        return salt_call.highstate(states).ok()

    def tags():
        listed = (control.list_resources(TypeName=it)["ResourceDescriptions"] for it in TYPES)
        return [json.loads(each["Properties"])["Tags"] for found in listed for each in found]

    run()
    run().unchanged()
    run(tags={"team": "web"})
    assert [{"Key": "team", "Value": "web"} in each for each in tags()] == [True, True]
    run("absent")
    assert tags() == []
    assert set(cloud.writes()) == {"PutParameter", "DeleteParameter"}, "only the ledger is here"
    assert cloud.leftovers() == []
