"""The inventory, and the roster that is made of it."""

import threading

import pytest
import salt.roster

from salt_ext.stack.hosts import hosts
from salt_ext.stack.text import render
from tests.stack.support import add_instance
from tests.support.stack import instance_of

KEYS = {"blue": "AKIA111111111111", "green": "AKIA222222222222"}
REGIONS = ["eu-west-1", "us-east-1"]


@pytest.fixture
def fleet(cloud, infra):
    """A web server and a database in each of two regions of two accounts."""
    infra.set_pillar({name: {"access_key": key, "secret_key": "x"} for name, key in KEYS.items()})
    return {
        (profile, region, role): add_instance(
            cloud.aws("ec2", region, key), cloud.image, {"Name": role, "role": role}
        )
        for profile, key in KEYS.items()
        for region in REGIONS
        for role in ("web", "db")
    }


def test_places_are_asked_at_once_and_filtered_by_tag(cloud, infra, fleet):
    together = threading.Barrier(4, timeout=20)
    cloud.after("DescribeInstances", lambda _: together.wait(), times=4)
    report = infra.ok("inventory", profiles="blue,green", regions=REGIONS, tags={"role": "web"})
    assert not together.broken
    found = {(m["profile"], m["region"], m["name"]): m["id"] for m in report["machines"]}
    assert found == {key: value for key, value in fleet.items() if key[2] == "web"}


def test_a_failing_region_or_profile_hides_no_other(cloud, infra, fleet):
    cloud.refuse("DescribeInstances", "AuthFailure", when=lambda call: call.region == REGIONS[0])
    report = infra("inventory", profiles=["blue", "lost"], regions="all")
    assert report["retcode"] == 1
    assert {each["id"] for each in report["machines"]} == {
        fleet["blue", REGIONS[1], role] for role in ("web", "db")
    }
    text = render(report, False)
    assert "! aws blue eu-west-1: " in text and "! aws lost: The profile 'lost'" in text


def test_all_three_providers_and_the_machines_of_one_file(cloud, infra):
    infra.ok("apply", "stack", "clc", "tpu")
    machines = infra.ok("inventory")["machines"]
    assert [(each["provider"], each["name"], each["state"]) for each in machines] == [
        ("aws", "demo-server", "running"),
        ("clc", "web", "running"),
        ("clc", "web", "running"),
        ("clc", "db", "stopped"),
        ("gcp", "sweep", "running"),
        ("gcp", "trainer", "running"),
    ]
    assert len(hosts(machines, None)) == 5
    labelled = infra.ok("inventory", tags={"team": "ml"})["machines"]
    assert [each["name"] for each in labelled] == ["trainer"]
    declared = infra.ok("inventory", "clc")["machines"]
    assert sorted(each["id"] for each in declared) == cloud.true_ids("server")


@pytest.mark.parametrize(("times", "code"), [(1, 0), (99, 1)])
def test_a_zone_that_google_denies_counts_only_if_all_are_denied(cloud, infra, times, code):
    cloud.tpu.add_zone("europe-west4-a")
    denied = cloud.refuse("tpu.list_nodes", "PERMISSION_DENIED", status=403, times=times)
    assert infra("inventory", providers="gcp")["retcode"] == code
    assert denied.fired


def test_the_roster_gives_running_machines_to_salt_ssh(cloud, infra):
    ec2 = cloud.aws("ec2")
    names = ["web", "web", "web-solo", "web-off", "web/../x", "db"]
    ids = [add_instance(ec2, cloud.image, {"Name": name}) for name in names]
    ec2.stop_instances(InstanceIds=[ids[3]])
    opts = dict(infra.opts) | {"roster": "infra", "roster_defaults": {"user": "admin"}}
    opts["infra_roster"] = {"providers": "aws", "address": "private"}
    roster = salt.roster.Roster(opts, "infra")
    expected = {f"web-{ids[0]}": ids[0], f"web-{ids[1]}": ids[1], "web-solo": ids[2]}
    assert roster.targets("web*", "glob") == {
        name: {"host": instance_of(cloud, each)["PrivateIpAddress"], "user": "admin"}
        for name, each in expected.items()
    }
    assert set(roster.targets("*", "glob")) == {*expected, ids[4], "db"}
