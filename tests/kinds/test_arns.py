"""An ARN as a state's name counts with its account, its region and its type, in every kind."""

import pytest

from salt_ext.core import registry
from salt_ext.sandbox.aws.wire import ACCOUNT, REGION
from tests.kinds.examples import AWS_KINDS, Life, example, sls

KINDS = [it for it in AWS_KINDS if it not in ("aws_dns_record", "aws_resource")]
"""A record has no ARN, and `aws_resource` is named by its type and identifier."""
HERE = f"{REGION}:{ACCOUNT}"
_NOT_SHOWN = {
    "aws_dns_zone": "arn:aws:route53:::hostedzone/{}",
    "aws_elb": f"arn:aws:elasticloadbalancing:{HERE}:loadbalancer/{{}}",
    "aws_s3_object": "arn:aws:s3:::{}",
}


def arn_of(kind, found):
    ec2 = f"arn:aws:ec2:{HERE}:{getattr(registry.kind(kind), 'resource_type', '')}/{{}}"
    return found.get("arn") or _NOT_SHOWN.get(kind, ec2).format(found["id"].removeprefix("s3://"))


def strangers(arn):
    """Return the ARNs of its namesakes: in another region, account, partition and service."""
    parts = arn.split(":", 5)
    others = {1: "aws-cn", 2: "glacier", 3: "eu-west-1", 4: "999999999999"}
    return [":".join([*parts[:at], it, *parts[at + 1 :]]) for at, it in others.items() if parts[at]]


@pytest.mark.sweep
@pytest.mark.parametrize("kind", KINDS)
def test_only_its_own_arn_names_a_resource(cloud, minion, kind):
    *_, made = minion.highstate(sls(example(kind))).ok().values()
    own, writes = Life.of(kind).own, len(cloud.writes())
    arn = arn_of(kind, made["resource"])

    def run(goal, name):
        bare = own.other(kind, name).but(goal, delete_data=True)
        return next(iter(minion.highstate(sls([bare])).values()))

    found = run("present", arn)
    assert (found["result"], found["changes"]) == (True, {}), found["comment"]
    assert found["resource"]["id"] == made["resource"]["id"]
    for other in strangers(arn):
        for goal in ("present", "absent"):
            result = run(goal, other)
            assert result["result"] is False and other in result["comment"], result["comment"]
    assert len(cloud.writes()) == writes


@pytest.mark.parametrize(
    ("kind", "arn"),
    [
        ("aws_vpc", f"arn:aws:ec2:{HERE}:vpc/vpc-0123456789abcdef0"),
        ("aws_sqs_queue", f"arn:aws:sqs:{HERE}:jobs"),
    ],
)
def test_nothing_is_created_under_an_arn(cloud, apply, kind, arn):
    result = apply(f"{kind}.present", arn, **Life.of(kind).own.arguments)

    assert result["result"] is False and cloud.writes() == []


def test_a_function_finds_a_resource_only_by_its_own_arn(salt):
    arn = arn_of("aws_vpc", salt("aws_vpc.create", "main", "10.0.0.0/16"))

    assert salt("aws_vpc.get", arn)["name"] == "main"
    assert [salt("aws_vpc.delete", each) for each in strangers(arn)] == [None] * 4
