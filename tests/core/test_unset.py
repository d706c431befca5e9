"""Nothing is created from what a template has made of a key that is not set."""

import pytest

VPC = {"cidr_block": "10.0.0.0/16"}


@pytest.mark.parametrize(
    ("function", "name", "arguments", "cause"),
    [
        ("aws_vpc.present", "None", VPC, "The name is the text None"),
        ("aws_vpc.present", "main", {**VPC, "stack": None}, "`stack` is empty"),
        ("aws_security_group.present", "web", {"vpc": None}, "`vpc` is empty"),
    ],
)
def test_a_create_is_refused(cloud, apply, function, name, arguments, cause):
    result = apply(function, name, **arguments)

    assert result["result"] is False and cause in result["comment"]
    assert cloud.writes() == []


def test_a_null_stack_takes_the_profiles(cloud, apply):
    apply("aws_vpc.present", "main", **VPC, stack=None, profile={"stack": "blue"})

    (vpc,) = cloud.aws("ec2").describe_vpcs(VpcIds=cloud.true_ids("vpc", name="main"))["Vpcs"]
    assert {"Key": "salt-ext:stack", "Value": "blue"} in vpc["Tags"]


def test_what_was_named_none_by_accident_can_be_removed(cloud, salt, apply):
    salt("aws_vpc.create", "None", **VPC)

    apply("aws_vpc.absent", "None")

    assert cloud.true_ids("vpc", name="None") == []
