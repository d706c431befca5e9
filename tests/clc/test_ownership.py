"""Stacks of CenturyLink Cloud servers, whose marks are in the description."""

import json

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.core.resource import digest
from tests.support.leftovers import check_pruned
from tests.support.minion import state

WEB = {"name": "web", "template": "ubuntu"}
FLEET = {**WEB, "count_group": "Default Group", "exact_count": 2}
TOKEN = "6f1c1e0a-3b52-4c0e-9d57-0c6a1f6f2a11"
RELEASED = f"Front [salt-ext name=web&token={TOKEN}&template=UBUNTU-14-64-TEMPLATE]"


def test_two_stacks_share_a_group_and_a_name(cloud, apply, holds, refused, salt):
    blue = apply("clc_server.present", **FLEET, stack="Blue.1")["server_ids"]
    green = apply("clc_server.present", **FLEET, profile={"stack": "green"})["server_ids"]
    assert cloud.writes() == (["clc.create_server"] * 2 + ["clc.patch_server"] * 2) * 2
    stranger = cloud.clc.add_server("web")
    holds("clc_server.present", **FLEET, stack="green")
    assert [each["id"] for each in salt("clc_server.owned", "Blue.1")] == blue

    assert "stack Blue.1" in refused("clc_server.stopped", name="x", server_ids=blue, stack="green")
    assert "its disks" in refused("clc_server.absent", **FLEET, stack="green")
    gone = apply("clc_server.absent", **FLEET, stack="green", delete_data=True)

    assert gone["changes"]["server_ids"]["old"] == green
    assert cloud.true_ids("server") == [*blue, stranger]


def test_what_the_first_release_built_is_adopted_and_protected(cloud, converges, refused, salt):
    web = cloud.clc.add_server("web", description=RELEASED)
    wanted = {**WEB, "stack": "blue", "description": "New"}
    assert "adopt: True" in refused("clc_server.present", **wanted)
    cloud.faults.stale = 4

    converges("clc_server.present", **wanted, adopt=True, protect=True)

    cloud.faults.stale = 0
    text = cloud.clc.server(web).description
    assert text.startswith("New [salt-ext name=web&template=UBUNTU-14-64-TEMPLATE&token=" + TOKEN)
    assert "&stack=blue" in text and "&protect=True" in text
    with pytest.raises(CommandExecutionError, match="is protected"):
        salt("clc_server.delete", "web")
    renamed = {**wanted, "name": "www", "renamed_from": "web"}
    assert "cannot rename" in refused("clc_server.present", **renamed)


def test_default_tags_are_custom_fields_and_a_ref_is_a_value(cloud, highstate, salt):
    team, peer = cloud.clc.add_custom_field("Team"), cloud.clc.add_custom_field("Peer")
    profile = {"default_tags": {"Team": "a", "Peer": "none"}, "allowed_accounts": "salt"}
    address = salt("clc_server.ref", "WEB", "private_ip", group="Default Group")
    sls = {
        "web": state("clc_server.present", template="ubuntu", profile=profile),
        "db": state(
            "clc_server.present",
            template="ubuntu",
            profile=profile,
            custom_fields={"peer": address},
        ),
    }

    highstate(sls, test=True).ok(), highstate(sls).ok()

    db, web = cloud.clc.servers("db") + cloud.clc.servers("web")
    assert web.custom_fields == {team: "a", peer: "none"}
    assert db.custom_fields == {team: "a", peer: web.ip_address}
    with pytest.raises(CommandExecutionError, match="allowed_accounts"):
        salt("clc_server.stop", "web", profile={"allowed_accounts": "prod"})


def test_the_lock_carries_a_killed_build_to_another_machine(cloud, minion, apply):
    cloud.aws("s3").create_bucket(Bucket="locks")
    cloud.hide_new("server", seconds=20)
    wanted = {**WEB, "profile": {"lock": "s3://locks/clc", "lock_term": 2}}
    assert minion.killed(cloud, "clc.create_server", lambda: apply("clc_server.present", **wanted))
    (intent,) = (minion.cachedir / "salt_ext/journal/v1").glob("*/open.*")
    stored = json.loads(intent.read_text())
    minion.forget()

    assert apply("clc_server.present", **wanted)["result"] is True

    assert cloud.count_calls("clc.create_server") == 1
    # The first release's intents are known by this.
    request = {"name": "web", "groupId": cloud.clc.group_id(), "type": "standard", "cpu": 1}
    assert stored["request"] == digest(
        {**request, "sourceServerId": cloud.clc.template, "memoryGB": 1}
    )


def test_a_destroy_without_a_stack_removes_our_server_and_leaves_a_hand_made_one(cloud, infra):
    found = cloud.clc.add_server("db")
    sls = {name: state("clc_server.present", template="ubuntu") for name in ("web", "db")}
    infra.ok("apply", sls)

    infra.ok("destroy", sls, confirm=True)

    assert cloud.true_ids("server") == [found]


@pytest.mark.parametrize("stack", [{}, {"stack": "blue"}], ids=["alone", "stack"])
def test_a_clone_is_neither_counted_nor_deleted(cloud, converges, holds, stack):
    (first, _) = converges("clc_server.present", **FLEET, **stack)["server_ids"]
    clone = cloud.clc.add_server("web", description=cloud.clc.server(first).description)

    holds("clc_server.present", **FLEET, **stack)
    converges("clc_server.absent", **FLEET, **stack, delete_data=True)

    assert cloud.true_ids("server") == [clone]


def test_a_count_deletes_a_hand_made_server_only_once_it_is_adopted(cloud, converges, refused):
    for _ in range(3):
        cloud.clc.add_server("web")

    assert "adopt: True" in refused("clc_server.present", **FLEET)
    converges("clc_server.present", **FLEET, adopt=True)

    assert len(cloud.true_ids("server")) == 2


def test_a_prune_closes_the_ports_that_left_the_file(cloud, infra):
    kept, dropped = {"template": "ubuntu", "add_public_ip": True}, {"public_ip_ports": [22]}

    def held():
        return [it["protocol"] for it in cloud.clc.servers()[0].public_ips[0].ports]

    assert check_pruned(infra, "clc_server.present", "web", kept, dropped, held) == ["ICMP"]
