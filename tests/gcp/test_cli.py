"""A TPU's whole life through the real salt-call, with faults and a SIGKILL."""

import pytest

from tests.clc.promise import Watched

pytestmark = pytest.mark.cli


@pytest.mark.slow
def test_a_life_under_lag_throttling_lost_replies_and_a_kill(cloud, salt_call, monkeypatch):
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    run, cloud.faults.lag = Watched(salt_call), 0.3
    profile = {"service_account_contents": cloud.tpu.key_info(), "consistency_window": 3}
    salt_call.set_pillar({"gcp": profile})
    writes = ("create_node", "stop_node", "start_node", "delete_node")
    vm = {"zone": "us-central1-b", "accelerator_type": "v3-8", "runtime_version": "tpu-vm-base"}
    vm |= {"metadata": {"api-key": "Sup3r-secret"}}

    def held():
        return [each["state"] for each in cloud.tpu.nodes()]

    run.killed(cloud, "tpu.create_node", "gcp_tpu.present", name="first", **vm)
    assert run("gcp_tpu.present", name="first", **vm)["changes"] == {}
    assert (held(), cloud.writes()) == (["READY"], ["tpu.create_node", "tpu.patch_node"])
    cloud.tpu.remove_node("first")

    faults = [cloud.drop_reply(f"tpu.{name}") for name in writes]
    faults += [
        cloud.refuse(f"tpu.{n}", "RESOURCE_EXHAUSTED", status=429) for n in (*writes, "token")
    ]
    run("gcp_tpu.present", name="t", **vm)
    assert held() == ["READY"]
    assert run("gcp_tpu.present", name="t", **vm)["changes"] == {}
    run("gcp_tpu.stopped", name="t", **vm)
    assert held() == ["STOPPED"]
    run("gcp_tpu.running", name="t", **vm)
    assert held() == ["READY"]
    run("gcp_tpu.absent", name="t", **vm)

    assert cloud.leftovers() == []
    assert all(each.fired for each in faults)
    assert run.leaks([*cloud.tpu.secrets(), "Sup3r-secret"]) == []
