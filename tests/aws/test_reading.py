"""What follows from a kind's `reading` and its details."""

import pytest

from salt_ext.aws import tag_index
from tests.support.minion import state

SUBNETS, PARAMETERS = "aws_rds_subnet_group", "aws_rds_parameter_group"


@pytest.mark.parametrize("backwards", [False, True])
def test_the_tag_index_gives_a_kind_only_its_own_type(
    highstate, salt, monkeypatch, subnet, backwards
):
    salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24", zone="us-east-1b")
    tuned, read = {"name": "shop", "family": "postgres16"}, tag_index._read
    monkeypatch.setattr(
        tag_index,
        "_read",
        lambda *args, **params: dict(sorted(read(*args, **params).items(), reverse=backwards)),
    )
    shared = state(f"{SUBNETS}.present", name="shop", subnets=["web-a", "web-b"], stack="blue")

    highstate({"subnets": shared, "tuned": state(f"{PARAMETERS}.present", **tuned)}).ok()
    assert salt(f"{PARAMETERS}.owned", "blue") == []
    highstate({"tuned": state(f"{PARAMETERS}.present", **tuned, stack="blue", adopt=True)}).ok()

    types = [
        it["arn"].split(":")[5]
        for kind in (SUBNETS, PARAMETERS)
        for it in salt(f"{kind}.owned", "blue")
    ]
    assert types == ["subgrp", "pg"]


def test_a_detail_is_read_only_for_a_state_that_gives_it(cloud, unchanged, salt, vpc):
    def calls(run):
        cloud.calls.clear()
        run()
        return cloud.count_calls("DescribeVpcAttribute")

    assert calls(lambda: unchanged("aws_vpc.present", "main")) == 0
    assert calls(lambda: unchanged("aws_vpc.present", "main", dns_support=True)) > 0
    assert salt("aws_vpc.get", "main")["dns_support"] is True
