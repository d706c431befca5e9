"""Cloud TPU under lag, lost replies, failed operations and transitions."""

import pytest

from salt_ext.sandbox import Faults
from tests.gcp.held import own_labels

pytestmark = pytest.mark.sweep

BARE = {"name": "t", "zone": "us-central1-b"}
VM = {**BARE, "accelerator_type": "v3-8", "runtime_version": "tpu-ubuntu2204-base"}


def begun(cloud):
    return [each.operation for each in cloud.tpu.operations()]


@pytest.mark.parametrize("kind", ["node", "queued_resource"])
def test_a_lost_reply_for_a_tpu_not_yet_visible_creates_one(cloud, converges, kind):
    lost, hidden = cloud.drop_reply(f"tpu.create_{kind}"), cloud.hide_new("node", seconds=20)

    result = converges("gcp_tpu.present", **VM, queued=kind != "node")

    assert lost.fired and hidden.fired
    assert (begun(cloud), result["resource"]["state"]) == (
        [f"create_{kind}", "patch_node"],
        "READY",
    )


@pytest.mark.parametrize("lost", [False, True])
@pytest.mark.parametrize(
    ("lack", "text"), [("lack_capacity", "no more"), ("exceed_quota", "Quota")]
)
def test_an_operation_that_ends_in_an_error_fails_the_state(cloud, apply, lack, text, lost):
    getattr(cloud.tpu, lack)()
    cloud.tpu.slow_next("create_node", 100)
    cloud.drop_reply("tpu.create_node", times=lost)

    result = apply("gcp_tpu.present", **VM)

    assert (result["result"], result["changes"]) == (False, {})
    assert text in result["comment"]
    assert cloud.leftovers() == []
    assert apply("gcp_tpu.present", **VM)["result"] is True


@pytest.mark.parametrize("kind", ["node", "queued_resource"])
@pytest.mark.parametrize(("then", "left"), [("present", ["t"]), ("absent", [])])
def test_a_run_killed_after_its_create_is_followed_up(cloud, minion, apply, kind, then, left):
    cloud.faults.lag, wanted = 5, {**VM, "queued": kind != "node"}
    assert minion.killed(cloud, f"tpu.create_{kind}", lambda: apply("gcp_tpu.present", **wanted))

    result = apply(f"gcp_tpu.{then}", **wanted)

    assert result["result"] is True, result["comment"]
    assert cloud.true_ids(kind) == cloud.true_ids("node") == left
    assert cloud.count_calls(f"tpu.create_{kind}") == 1


def test_a_queued_request_that_fails_gives_its_reason_and_is_removed(cloud, apply):
    cloud.faults.lag = 3
    cloud.tpu.exceed_quota("provision")

    result = apply("gcp_tpu.present", **VM, queued=True)

    assert (result["result"], result["changes"]) == (False, {})
    assert "Quota limit" in result["comment"]
    assert cloud.leftovers() == []


def test_a_request_that_failed_unwatched_is_made_again(cloud, clock, apply, converges):
    cloud.tpu.exceed_quota("provision")
    apply("gcp_tpu.present", **VM, queued=True, wait=False)
    clock.sleep(60)

    result = converges("gcp_tpu.present", **VM, queued=True)

    assert "Quota limit" in result["comment"] and cloud.tpu.node("t")["state"] == "READY"


@pytest.mark.parametrize(
    ("operation", "function", "arguments"),
    [
        ("stop_node", "stopped", {}),
        ("patch_node", "present", {"description": "x"}),
        ("delete_node", "absent", {}),
    ],
)
def test_every_operations_error_surfaces(cloud, apply, operation, function, arguments):
    cloud.tpu.add_node("t")
    cloud.tpu.fail_next(operation, message="The gears jammed.")

    result = apply(f"gcp_tpu.{function}", **BARE, **arguments)

    assert (result["result"], result["changes"]) == (False, {})
    assert "The gears jammed" in result["comment"]


def test_a_pod_cannot_be_stopped(cloud, apply):
    cloud.tpu.add_node("t", acceleratorType="v3-32")

    result = apply("gcp_tpu.stopped", **BARE)

    assert result["result"] is False and "not supported on pod nodes" in result["comment"]


def test_a_recreate_without_capacity_says_that_the_old_tpu_is_gone(cloud, apply, converges):
    cloud.tpu.add_node("t", "PREEMPTED", schedulingConfig={"spot": True})
    cloud.tpu.lack_capacity()

    result = apply("gcp_tpu.running", **VM, spot=True, adopt=True)

    assert result["result"] is False and "no more capacity" in result["comment"]
    assert result["changes"] == {"state": {"old": "PREEMPTED", "new": None}}
    converges("gcp_tpu.running", **VM, spot=True)


def test_a_node_that_is_being_created_is_awaited(cloud, holds):
    cloud.tpu.add_node("t", "CREATING", settles_in=300)

    assert holds("gcp_tpu.present", **VM)["resource"]["state"] == "READY"
    assert cloud.tpu.node("t")["state"] == "READY"


@pytest.mark.parametrize(
    ("state", "function", "operations"),
    [
        ("DELETING", "present", ["create_node", "patch_node"]),
        ("STOPPING", "running", ["start_node"]),
        ("STARTING", "stopped", ["stop_node"]),
        ("CREATING", "absent", ["delete_node"]),
        ("DELETING", "absent", []),
    ],
)
def test_a_transition_is_awaited_before_the_next(cloud, converges, state, function, operations):
    cloud.tpu.add_node("t", state, settles_in=300)

    converges(f"gcp_tpu.{function}", **VM)

    end = {"stopped": ["STOPPED"], "absent": []}.get(function, ["READY"])
    assert (begun(cloud), [node["state"] for node in cloud.tpu.nodes()]) == (operations, end)


def test_a_timeout_names_the_operation_and_the_next_run_goes_on(cloud, apply, holds):
    cloud.tpu.slow_next("create_node", 900)

    first = apply("gcp_tpu.present", **VM, timeout=60)

    assert first["result"] is False and cloud.tpu.operations()[0].id in first["comment"]
    assert apply("gcp_tpu.present", **VM)["changes"] == {}
    assert begun(cloud) == ["create_node", "patch_node"]
    assert holds("gcp_tpu.present", **VM)["resource"]["state"] == "READY"


def test_a_token_that_expires_mid_run_is_renewed(cloud, converges):
    cloud.tpu.slow_next("create_node", 4000)

    converges("gcp_tpu.present", **VM, timeout=5000)

    assert any(call.status == 401 for call in cloud.calls)


@pytest.mark.parametrize("seed", range(4))
def test_a_whole_life_under_seeded_faults(cloud, clock, apply, holds, seed):
    faults = Faults(lag=seed % 4 * 3, stale=4, throttle=0.15, lost_replies=0.6, dropped=0.05)
    faults.seed, faults.page_size = seed, 2
    cloud.reset(faults, clock)
    spot = {**VM, "name": "s", "spot": True, "queued": seed % 2 == 1}

    def reaches(function, wanted, state):
        result = apply(f"gcp_tpu.{function}", **wanted)
        assert result["result"] is True, result["comment"]
        held = [each for each in cloud.tpu.nodes() if each["name"].endswith(f"/{wanted['name']}")]
        expected = [(state, wanted.get("labels", {}))] if state else []
        assert [(each["state"], own_labels(each.get("labels"))) for each in held] == expected
        holds(f"gcp_tpu.{function}", **wanted)

    reaches("present", VM, "READY")
    reaches("stopped", VM, "STOPPED")
    reaches("running", {**VM, "labels": {"a": "b"}}, "READY")
    reaches("running", spot, "READY")
    clock.sleep(60)
    cloud.tpu.preempt("s")
    clock.sleep(10)
    reaches("running", spot, "READY")
    reaches("absent", spot, None)
    reaches("absent", VM, None)

    assert cloud.leftovers() == []
    assert sum(each.startswith("create") for each in begun(cloud)) == 3
    assert {"lost", "throttled"} <= {call.fault for call in cloud.calls}
