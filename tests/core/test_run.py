"""States within one run: dry runs that build on each other, batched reads, and stale reads."""

import pytest

from salt_ext.sandbox import Faults
from tests.support.minion import state
from tests.support.stack import named, route_table_of, tags_of

MAIN = {"cidr_block": "10.0.0.0/16"}
SUBNET = {"vpc": "main", "cidr_block": "10.0.1.0/24"}


def test_a_dry_run_knows_only_what_earlier_states_would_make(highstate):
    results = highstate(
        {
            "early": state("aws_subnet.present", **SUBNET),
            "main": state("aws_vpc.present", **MAIN),
            "late": state("aws_subnet.present", **SUBNET),
            "typo": state("aws_subnet.present", **SUBNET | {"vpc": "mian"}),
        },
        test=True,
    )

    assert set(results.failures) == {"early", "typo"}


def test_a_dry_run_counts_earlier_deletions_as_done(highstate, subnet):
    states = {
        "web-a": state("aws_subnet.absent"),
        "main": state("aws_vpc.present", cidr_block="10.1.0.0/16", replace=True),
        "again": state("aws_subnet.present", name="web-a", vpc="main", cidr_block="10.1.1.0/24"),
    }

    dry = highstate(states, test=True).ok()

    assert highstate(states).ok().changes == dry.changes != {}


def test_a_prereq_leaves_no_planned_resource_in_a_real_run(cloud, highstate):
    states = {
        "before": state("test.succeed_with_changes", prereq=[{"aws_vpc": "main"}]),
        "main": state("aws_vpc.present", **MAIN),
        "web-a": state("aws_subnet.present", **SUBNET),
    }

    assert set(highstate(states).ok().changes) == set(states)
    assert (len(cloud.true_ids("vpc")), len(cloud.true_ids("subnet"))) == (1, 1)
    highstate(states).unchanged()


def test_watch_and_onchanges_follow_our_changes(highstate):
    states = {
        "main": state("aws_vpc.present", **MAIN),
        "then": state("test.succeed_with_changes", onchanges=[{"aws_vpc": "main"}]),
        "web-a": state("aws_subnet.present", watch=[{"aws_vpc": "main"}], **SUBNET),
    }

    assert set(highstate(states).ok().changes) == set(states)
    highstate(states).unchanged()


def test_a_batch_is_dropped_when_another_state_changes_something(
    cloud, highstate, salt, ec2, subnet
):
    other = salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24")["id"]
    # The edit comes right after the read that covers both subnets.
    cloud.after("DescribeSubnets", lambda _: ec2.delete_subnet(SubnetId=other))

    highstate(
        {
            "web-a": state("aws_subnet.present", **SUBNET),
            "script": state("test.succeed_with_changes"),
            "web-b": state("aws_subnet.present", vpc="main", cidr_block="10.0.2.0/24"),
        }
    ).ok()

    assert len(cloud.true_ids("subnet", "web-b")) == 1


def test_a_miss_in_a_batch_is_read_afresh_before_a_create(cloud, highstate, ec2, vpc):
    tags = [{"ResourceType": "vpc", "Tags": [{"Key": "Name", "Value": "second"}]}]
    cloud.after(
        "DescribeVpcs", lambda _: ec2.create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=tags)
    )

    highstate({name: state("aws_vpc.present", **MAIN) for name in ("main", "second")}).unchanged()

    assert len(cloud.true_ids("vpc", "second")) == 1


def test_a_change_that_does_not_hold_is_a_failure(cloud, apply, ec2, vpc):
    shown = []

    def undo(_):
        if tags_of(ec2.describe_vpcs(VpcIds=[vpc])["Vpcs"][0]).get("team") and not shown:
            shown.append(ec2.delete_tags(Resources=[vpc], Tags=[{"Key": "team"}]))

    cloud.after("DescribeVpcs", undo, times=999)

    result = apply("aws_vpc.present", "main", tags={"team": "a"})

    assert shown and result["result"] is False and "still differs in: tags" in result["comment"]


@pytest.mark.parametrize("seed", range(4))
def test_our_own_write_outranks_a_stale_read(cloud, apply, ec2, seed):
    cloud.reset(Faults(stale=5, seed=seed))
    for team in "aba":
        assert apply("aws_vpc.present", "main", tags={"team": team}, **MAIN)["changes"]
        assert apply("aws_vpc.present", "main", tags={"team": team}, **MAIN)["changes"] == {}
        assert tags_of(ec2.describe_vpcs(VpcIds=cloud.true_ids("vpc"))["Vpcs"][0])["team"] == team

    assert apply("aws_vpc.absent", "main")["changes"]
    assert apply("aws_vpc.absent", "main")["changes"] == {}
    assert apply("aws_vpc.present", "main", **MAIN)["changes"]
    assert len(cloud.true_ids("vpc")) == 1


def test_what_one_state_saw_by_name_is_not_missed_by_the_next(cloud, minion, highstate, salt):
    flicker = cloud.hide_new("vpc", reads=0)
    salt("aws_vpc.create", "main", "10.0.0.0/16")
    minion.forget()
    flicker.after, flicker.reads = 1, 3

    highstate(
        {
            "main": state("aws_vpc.present", **MAIN),
            "script": state("test.succeed_with_changes"),
            "again": state("aws_vpc.present", name="main", **MAIN),
        }
    ).ok()

    assert flicker.fired == 3 and len(cloud.true_ids("vpc")) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_route_to_a_gateway_whose_attachment_shows_late(cloud, highstate, seed):
    cloud.reset(Faults(stale=5, seed=seed))
    route = {"destination": "0.0.0.0/0", "internet_gateway": "edge"}

    highstate(
        {
            "main": state("aws_vpc.present", **MAIN),
            "edge": state("aws_internet_gateway.present", vpc="main"),
            "out": state("aws_route_table.present", vpc="main", routes=route),
        }
    ).ok()

    assert route_table_of(cloud, "out")[0] == {
        "0.0.0.0/0": named(cloud, "internet_gateway", "edge")
    }
