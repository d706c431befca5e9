"""The policies of infra.policy, on a sandbox that enforces them."""

import json

import pytest

from salt_ext.stack.text import render
from tests.stack.support import VPC, subnet
from tests.support.minion import state


def actions(policy):
    return {action for each in policy["Statement"] for action in each["Action"]}


def live_under_its_policies(cloud, infra, sls, **how):
    report, settings = infra.ok("policy", sls, **how), cloud.aws_settings
    settings.policy = report["read_only_policy"]
    assert infra.ok("plan", sls, **how)["notes"] == []
    settings.policy = report["policy"]
    assert infra.ok("apply", sls, **how)["totals"]["create"]
    settings.policy = report["read_only_policy"]
    infra.ok("drift", sls, **how)
    infra.ok("output", sls, **how)
    assert infra("destroy", sls, confirm=True, delete_data=True, **how)["totals"]["delete"] == 0
    settings.policy = report["policy"]
    infra.ok("destroy", sls, confirm=True, delete_data=True, **how)
    assert cloud.leftovers() == []
    return report


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "how"),
    [
        *((example, {}) for example in ("stack", "network", "scaling", "legacy")),
        *((example, {"stack": "blue"}) for example in ("legacy", "function")),
    ],
)
def test_an_example_needs_no_more_than_its_policies(cloud, infra, example, how):
    live_under_its_policies(cloud, infra, example, **how)


@pytest.mark.slow
def test_any_type_gets_what_its_handlers_call(cloud, infra):
    report = live_under_its_policies(cloud, infra, "function")
    assert {"lambda:CreateFunction", "iam:PassRole"} <= actions(report["policy"])
    assert {it for it in actions(report["read_only_policy"]) if it.startswith("lambda:")} == {
        *("lambda:GetFunction", "lambda:GetPolicy", "lambda:ListFunctions")
    }
    by_id = {"AWS::Lambda::Function|job": state("aws_resource.absent")}
    removing = actions(infra.ok("policy", by_id)["policy"])
    assert "lambda:DeleteFunction" in removing and "lambda:CreateFunction" not in removing
    assert "`type`" in infra("policy", {"job": state("aws_resource.present")})["error"]


def test_a_policy_has_only_what_the_files_use(cloud, infra):
    report = infra.ok("policy", VPC | {"a": subnet(1)}, read_only=False, lock="s3://locks/blue")
    policy = json.loads(render(report, False))
    writes = {it for it in policy["Statement"][0]["Action"] if ":Describe" not in it}
    assert {"ec2:CreateVpc", "ec2:CreateSubnet", "ec2:DeleteSubnet"} <= writes
    assert writes.isdisjoint({"ec2:RunInstances", "ec2:ModifySubnetAttribute", "iam:PassRole"})
    assert [each["Resource"] for each in policy["Statement"][1:]] == [
        *("arn:aws:s3:::locks/blue", "arn:aws:s3:::locks")
    ]
    assert cloud.calls == []
