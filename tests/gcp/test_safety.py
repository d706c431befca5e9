"""No gcp_tpu state destroys or cuts the wrong thing."""

import pytest

from tests.clc.promise import all_refused, garbled
from tests.support.minion import state

BARE = {"name": "t", "zone": "us-central1-b"}
VM = {**BARE, "accelerator_type": "v3-8", "runtime_version": "tpu-ubuntu2204-base"}


def test_an_empty_value_deletes_stops_and_strips_nothing(cloud, minion, highstate, holds):
    cloud.tpu.add_node("t", labels={"a": "b"}, metadata={"c": "d"})
    minion.pillar = {"gcp": {"zone": "us-central1-b"}}
    keys = ("zone", "project", "network", "subnetwork", "profile")

    for function in ("absent", "stopped"):
        cases = [({**BARE, key: None}, f"leave `{key}` out") for key in keys]
        all_refused(cloud, highstate, f"gcp_tpu.{function}", cases)
    nulls = {"labels": None, "purge_labels": True, "metadata": None, "purge_metadata": True}
    assert "`labels: {}`" in holds("gcp_tpu.present", **BARE, **nulls)["warnings"][0]


def test_a_namesake_elsewhere_is_left(cloud, highstate, apply):
    cloud.tpu.add_zone("europe-west4-a"), cloud.tpu.add_node("t")
    differing = {"network": "other", "subnetwork": "other", "accelerator_type": "v2-8"}

    sls = {key: state("gcp_tpu.absent", **BARE, **{key: it}) for key, it in differing.items()}
    sls["zone"] = state("gcp_tpu.absent", name="t", zone="europe-west4-a")
    results = highstate(sls).unchanged()

    assert all(f"`{key}` is" in results[key]["warnings"][0] for key in differing)
    node_id = cloud.tpu.node("t")["name"]
    gone = apply("gcp_tpu.absent", name=node_id, network="default")
    assert gone["removed"] == [{"kind": "gcp_tpu", "id": node_id, "name": "t", "ours": False}]
    assert cloud.leftovers() == []


def test_a_tpu_is_not_recreated_on_a_withdrawn_version(cloud, refused, apply):
    cloud.tpu.add_node("t", "STOPPED", schedulingConfig={"spot": True})
    cloud.tpu.edit_node("t", runtimeVersion="tpu-withdrawn")

    assert "offers no version 'tpu-withdrawn'" in refused("gcp_tpu.running", **BARE)
    cloud.refuse("tpu.*runtime_version*", "PERMISSION_DENIED", status=403, times=9)
    plan = apply("gcp_tpu.running", **BARE, adopt=True, test=True)

    assert "Could not check" in plan["warnings"][0]
    assert ([it["name"] for it in plan["removed"]], plan["forced_by"]) == (["t"], ["state"])


def test_two_states_never_take_turns(cloud, highstate):
    cloud.tpu.add_node("t")
    first = {"labels": {"a": "1"}, "metadata": {"k": "1"}, "description": "1"}
    rivals = {
        "labels": {"a": "2"},
        "metadata": {"k": "2"},
        "description": "2",
        "purge_labels": True,
    }
    sls = {"first": state("gcp_tpu.present", **BARE, **first)}
    sls |= {key: state("gcp_tpu.present", **BARE, **{key: it}) for key, it in rivals.items()}
    sls["agrees"] = state("gcp_tpu.stopped", **BARE, labels={"b": "1"}, metadata={"k": "1"})

    failures = highstate(sls).failures

    assert list(failures) == list(rivals)
    assert all("The state first " in each for each in failures.values())
    held = cloud.tpu.node("t")
    assert (held["labels"], held["metadata"]) == ({"a": "1", "b": "1"}, {"k": "1"})


def test_a_quota_refusal_is_final_and_a_rate_limit_is_not(cloud, apply):
    cloud.tpu.exceed_quota(at_once=True)

    result = apply("gcp_tpu.present", **VM)

    assert (result["result"], result["changes"]) == (False, {})
    assert "has been exceeded" in result["comment"] and cloud.count_calls("tpu.create_node") == 1
    rate = "Quota limit 'CreateNodeRequestsPerMinutePerProject' has been exceeded."
    cloud.refuse("tpu.create_node", "RESOURCE_EXHAUSTED", rate, status=429)
    assert apply("gcp_tpu.present", **VM)["result"] is True


def test_a_preempted_vm_that_will_not_start_is_kept_and_the_way_on_is_named(cloud, apply):
    cloud.tpu.add_node("t", "PREEMPTED", schedulingConfig={"preemptible": True})
    cloud.refuse("tpu.start_node", "FAILED_PRECONDITION", "Cannot start.", status=400)

    result = apply("gcp_tpu.running", **VM)

    assert result["result"] is False and "set `replace: True`" in result["comment"]
    assert cloud.true_ids("node") == ["t"]


def test_a_recreate_does_not_send_back_the_subnets_block(cloud, monkeypatch, apply):
    assert apply("gcp_tpu.running", **VM, spot=True)["result"] is True
    cloud.tpu.preempt("t")
    wide = {"cidrBlock": "10.128.0.0/20"}
    garbled(monkeypatch, lambda it: it | wide if "runtimeVersion" in it else it)

    result = apply("gcp_tpu.running", **VM)

    assert (result["result"], result["action"]) == (True, "replace"), result["comment"]
    assert cloud.tpu.node("t")["state"] == "READY"


@pytest.mark.parametrize(
    ("change", "fine"),
    [
        (lambda it: {key: it[key] for key in ("name", "state")}, True),
        (lambda it: {**dict.fromkeys(it), "name": it["name"], "state": "READY"}, True),
        (lambda it: {**it, "cidrBlock": "10.128.0.0/20", "apiVersion": "V3"}, True),
        (lambda it: {**it, "dataDisks": [{"mode": "BRAND_NEW"}]}, True),
        (lambda it: {**it, "state": "BRAND_NEW"}, False),
        (lambda it: {"name": it["name"]}, False),
    ],
)
def test_an_odd_reply_gives_no_traceback_and_no_write(cloud, monkeypatch, apply, change, fine):
    cloud.tpu.add_node("t", cidrBlock="10.2.0.0/29")
    garbled(monkeypatch, lambda it: change(it) if "runtimeVersion" in it else it)
    wanted = {**VM, "cidr_block": "10.2.0.0/29", "network": "default", "data_disks": []}

    result = apply("gcp_tpu.running", **wanted, replace=True)

    assert result["result"] is fine and (fine or "is left alone" in result["comment"]), result
    assert cloud.writes() == []
