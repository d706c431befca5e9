"""A resource that AWS calls broken fails its state, and a replace mends it."""

import pytest

BROKEN = [
    ("aws_volume", "volume", "DescribeVolumes", "Volumes", "error"),
    ("aws_subnet", "subnet", "DescribeSubnets", "Subnets", "failed-insufficient-capacity"),
    ("aws_vpc_endpoint", "vpc_endpoint", "DescribeVpcEndpoints", "VpcEndpoints", "rejected"),
    ("aws_image", "image", "DescribeImages", "Images", "failed"),
]
ARGUMENTS = {
    "aws_volume": {"zone": "us-east-1a", "size": 1},
    "aws_subnet": {"vpc": "main", "cidr_block": "10.0.9.0/24"},
    "aws_vpc_endpoint": {"vpc": "main", "service": "s3"},
    "aws_image": {"instance": "web"},
}


@pytest.mark.parametrize(("kind", "sort", "action", "items", "status"), BROKEN)
def test_it_fails_with_its_status_until_it_is_replaced(
    cloud, salt, apply, refused, stub, machine, kind, sort, action, items, status
):
    salt("aws_instance.create", "web", **machine)
    function, arguments = f"{kind}.present", ARGUMENTS[kind]
    broken = apply(function, "thing", **arguments)["resource"]["id"]

    def is_broken(item):
        return broken in item.values() and not item["State"].lower().startswith("delet")

    def with_status(_, ask):
        reply = ask()[items]
        return {items: [it | {"State": status} if is_broken(it) else it for it in reply]}

    stub(action, with_status)

    comment = refused(function, "thing", **arguments)
    assert f"is {status}" in comment and "`replace: True`" in comment

    result = apply(function, "thing", replace=True, **arguments)
    assert (result["result"], result["action"]) == (True, "replace"), result["comment"]
    assert broken not in cloud.true_ids(sort) and len(cloud.true_ids(sort, "thing")) == 1
