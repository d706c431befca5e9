"""Stacks of TPUs, whose marks are labels."""

import json
import re

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.core.resource import digest
from salt_ext.gcp import labels
from tests.support.leftovers import check_pruned
from tests.support.minion import state

ZONE = {"zone": "us-central1-b"}
BARE = {"name": "t", **ZONE}
VM = {**BARE, "accelerator_type": "v3-8", "runtime_version": "tpu-ubuntu2204-base"}


def test_any_mark_fits_googles_labels():
    marks = {"stack": "Blue.1_a", "sls": "ml.Träining " * 21, "empty": ""}

    written = labels.from_marks(marks)

    assert written["salt-ext_stack"] == "_blue_0461_095a"
    assert all(re.fullmatch(r"[a-z0-9_-]{0,63}", it) for pair in written.items() for it in pair)
    assert labels.to_marks({**written, "team": "ml"}) == marks


def test_a_stack_marks_in_the_create_and_keeps_that_through_a_recreate(cloud, apply, refused, salt):
    cloud.tpu.add_zone("europe-west4-a")
    profile = {"stack": "Blue.1", "default_tags": {"Team": "ML", "a": "0"}}
    apply("gcp_tpu.present", **VM, spot=True, labels={"a": "1"}, protect=True, profile=profile)
    assert cloud.writes() == ["tpu.create_node", "tpu.patch_node"]
    assert "allows only one" in refused("gcp_tpu.present", **VM, stack="green")
    renamed = {**VM, "name": "u", "renamed_from": "t"}
    assert "cannot rename" in refused("gcp_tpu.present", **renamed, stack="Blue.1")
    cloud.tpu.preempt("t")

    assert "is protected" in refused("gcp_tpu.running", **BARE, stack="Blue.1")
    for function in ("delete", "recreate"):
        with pytest.raises(CommandExecutionError, match="is protected"):
            salt(f"gcp_tpu.{function}", "t", **ZONE)
    assert apply("gcp_tpu.running", **BARE, stack="Blue.1", protect=False)["action"] == "replace"

    held = cloud.tpu.node("t")["labels"]
    assert (held["team"], held["a"], held["salt-ext_stack"]) == ("ml", "1", "_blue_0461")
    assert "salt-ext_protect" not in held
    assert [each["labels"] for each in salt("gcp_tpu.owned", "Blue.1")] == [
        {"team": "ml", "a": "1"}
    ]
    assert "its boot disk" in refused("gcp_tpu.absent", **BARE, stack="Blue.1")


def test_an_unmarked_tpu_is_adopted_and_a_purge_spares_the_marks(cloud, converges, refused):
    cloud.tpu.add_node("t", labels={"a": "1", "salt-ext-owner": "me"})
    cloud.tpu.add_node("old", api_version="v1")
    wanted = {**BARE, "stack": "blue", "labels": {"salt-ext-owner": "you"}, "purge_labels": True}
    assert "adopt: True" in refused("gcp_tpu.present", **wanted)
    old = {**ZONE, "name": "old", "api_version": "v1", "stack": "blue", "adopt": True}
    assert "cannot change labels" in refused("gcp_tpu.present", **old)
    cloud.faults.stale = 4

    converges("gcp_tpu.present", **wanted, adopt=True)

    held = cloud.tpu.node("t")["labels"]
    assert held.pop("salt-ext_record")
    assert held == {
        "salt-ext-owner": "you",
        "salt-ext_stack": "blue",
        "salt-ext_sls": "given",
    }


def test_a_ref_is_unknown_in_a_plan_and_a_value_in_a_run(cloud, highstate, salt):
    peer = {"description": salt("gcp_tpu.ref", "T", "private_ip")}
    sls = {
        "t": state("gcp_tpu.present", **VM),
        "u": state("gcp_tpu.present", **VM | peer | {"name": "u"}),
    }

    plan = highstate(sls, test=True).ok()
    highstate(sls).ok()

    assert plan["u"]["changes"]["description"]["new"] == "(known after apply)"
    assert (
        cloud.tpu.node("u")["description"]
        == cloud.tpu.node("t")["networkEndpoints"][0]["ipAddress"]
    )


def test_an_intent_is_written_as_the_first_release_wrote_it(cloud, minion, apply):
    apply("gcp_tpu.present", **VM, protect=True, labels={"a": "b"})

    (entry,) = (minion.cachedir / "salt_ext/journal/v1").glob("*/made.*")
    request = {"acceleratorType": "v3-8", "runtimeVersion": VM["runtime_version"]}
    assert json.loads(entry.read_text())["request"] == digest({**request, "labels": {"a": "b"}})


def test_a_destroy_without_a_stack_removes_our_tpu_and_leaves_a_hand_made_one(cloud, infra):
    cloud.tpu.add_node("found")
    sls = {name: state("gcp_tpu.present", **VM | {"name": name}) for name in ("made", "found")}
    infra.ok("apply", sls)

    infra.ok("destroy", sls, confirm=True)

    assert [each["name"].rpartition("/")[2] for each in cloud.tpu.nodes()] == ["found"]


@pytest.mark.parametrize("name", ["t", "copy"], ids=["remade", "another name"])
def test_a_copy_of_our_labels_owns_nothing(cloud, clock, converges, holds, salt, name):
    converges("gcp_tpu.present", **VM, stack="blue")
    held = cloud.tpu.node("t")["labels"]
    cloud.tpu.remove_node("t")
    cloud.tpu.add_node(name, labels=held)
    clock.sleep(60)

    holds("gcp_tpu.absent", name=name, **ZONE, stack="blue", delete_data=True)

    assert salt("gcp_tpu.owned", "blue") == []


def test_a_v1_node_with_the_marks_of_the_first_release_is_still_owned(cloud, converges, holds):
    marks = labels.from_marks({"stack": "blue", "sls": "given", "token": "1"})
    cloud.tpu.add_node("t", api_version="v1", labels=marks)

    holds("gcp_tpu.present", **BARE, api_version="v1", stack="blue")
    converges("gcp_tpu.absent", **BARE, api_version="v1", stack="blue")


def test_a_prune_takes_away_the_network_access_that_left_the_file(cloud, infra):
    dropped = {"network_tags": ["ssh"], "external_ips": True}

    def held():
        node = cloud.tpu.node("t")
        return node.get("tags", []), node["networkConfig"].get("enableExternalIps", False)

    assert check_pruned(infra, "gcp_tpu.present", "t", VM, dropped, held) == ([], False)
