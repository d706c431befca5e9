"""The policies of infra.policy, on a sandbox that enforces them."""

import json

import pytest

from salt_ext.sandbox.aws.control.schemas import TYPES
from salt_ext.stack.text import render
from tests.legacy import services
from tests.stack.support import VPC, subnet
from tests.support.minion import state


def actions(policy):
    parts = policy if isinstance(policy, list) else [policy]
    return {action for part in parts for each in part["Statement"] for action in each["Action"]}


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
        *("lambda:GetFunction", "lambda:GetPolicy", "lambda:ListFunctions", "lambda:ListTags")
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


def test_rights_that_are_too_long_come_as_policies_that_can_each_be_attached(infra):
    how = {"stack": "blue", "prune": True, "lock": "s3://locks/blue"}
    report = infra.ok("policy", "service", **how)
    parts = report["policy"]

    assert all(len("".join(json.dumps(each).split())) <= 6144 for each in parts)
    assert {"acm:RequestCertificate", "sqs:DeleteQueue", "s3:PutObject"} <= actions(parts)
    assert f"2 of {len(parts)} (read_only=False part=2 prints" in render(report, False)
    second = infra.ok("policy", "service", read_only=False, part=2, **how)
    assert json.loads(render(second, False)) == parts[1]
    assert "part=1" in infra("policy", "service", read_only=False, **how)["error"]
    assert "no part 2" in infra("policy", VPC, read_only=False, part=2)["error"]


def test_the_read_only_policy_has_no_write_that_a_read_handler_lists(cloud, infra):
    schema = TYPES["AWS::Events::Rule"].schema | {"typeName": "Test::Events::Rule"}
    writes = ["iam:PassRole", "sts:AssumeRole", "sts:GetWebIdentityToken", "kms:CreateKey", "s3:*"]
    reads = ["sqs:GetQueueAttributes", "apigateway:GET", "iam:listUsers", "kms:Decrypt"]
    handlers = schema["handlers"] | {"read": {"permissions": [*writes, *reads]}}
    cloud.add_resource_type(schema | {"handlers": handlers})

    report = infra.ok("policy", {"jobs": state("aws_resource.present", type=schema["typeName"])})

    assert actions(report["read_only_policy"]) & {*writes, *reads} == set(reads)
    assert actions(report["policy"]) >= {*writes, *reads}


@pytest.mark.parametrize(
    ("function", "arguments", "needed"),
    [
        ("aws_load_balancer.present", {}, "ec2:GetSecurityGroupsForVpc"),
        ("aws_rds_subnet_group.present", {}, "iam:CreateServiceLinkedRole"),
        # Without a stack, these keep their record in a tag or under /salt-ext/.
        ("aws_alarm.present", {}, "cloudwatch:TagResource"),
        ("aws_launch_config.present", {}, "ssm:PutParameter"),
        ("aws_resource.present", {"type": "AWS::Events::Rule"}, "ssm:PutParameter"),
    ],
)
def test_a_policy_has_what_is_done_beside_the_create(infra, function, arguments, needed):
    assert needed in actions(infra.ok("policy", {"it": state(function, **arguments)})["policy"])


def test_old_states_get_what_the_handlers_of_their_types_call(infra):
    policy = infra.ok("policy", services.PRESENT, pillar=services.PILLAR)["policy"]

    assert {"lambda:CreateFunction", "lambda:AddPermission", "events:PutRule"} <= actions(policy)
