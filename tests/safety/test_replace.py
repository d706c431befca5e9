"""`replace` is no licence to delete somebody else's namesake."""

import pytest

from tests.stack.support import add_subnet
from tests.torture.bystanders import add_bystanders, snapshot

MOVES = {
    "aws_volume": ("data", {"zone": "us-east-1a", "size": 10}),
    "aws_instance": ("db", {"subnet": "ours", "instance_type": "t3.micro"}),
    "aws_nat_gateway": ("nat", {"subnet": "ours", "connectivity": "private"}),
}


@pytest.fixture
def theirs(cloud):
    ids = add_bystanders(cloud)
    add_subnet(cloud.aws("ec2"), ids[0], "10.99.3.0/24", {"Name": "ours"})
    return ids


@pytest.mark.parametrize("kind", MOVES)
def test_a_strangers_namesake_elsewhere_is_replaced_only_with_adopt(cloud, apply, theirs, kind):
    name, arguments = MOVES[kind]
    arguments = arguments | ({"image": cloud.image} if kind == "aws_instance" else {})
    before = snapshot(cloud, theirs)

    for test in (True, False):
        refused = apply(f"{kind}.present", name, replace=True, test=test, **arguments)
        assert refused["result"] is False and "`adopt: True`" in refused["comment"]
    assert snapshot(cloud, theirs) == before

    assert apply(f"{kind}.present", name, replace=True, adopt=True, **arguments)["result"]
    assert snapshot(cloud, theirs) != before


def test_an_empty_place_does_not_widen_a_replace(cloud, apply, theirs):
    before = snapshot(cloud, theirs)

    refused = apply("aws_volume.present", "data", zone=None, size=10, replace=True)

    assert refused["result"] is False and "`zone`" in refused["comment"]
    assert snapshot(cloud, theirs) == before
