"""The example group: up, rolled and down."""

import pytest

from salt_ext.sandbox import Faults
from tests.aws.autoscaling.helpers import (
    NEW_IMAGE,
    SERVERS,
    check_example,
    has_record,
    launches,
    member_ids,
    sample_serving,
    sizes,
)

ROUGH = {"lag": 1, "throttle": 0.3, "lost_replies": 0.3, "stale": 2}


def nothing_left_to_do(cloud, minion, pillar=None):
    cloud.calls.clear()
    minion.highstate("scaling", pillar).unchanged()
    assert cloud.writes() == []


@pytest.mark.parametrize("faults", [{}, ROUGH], ids=["calm", "rough"])
@pytest.mark.slow
def test_up_rolled_and_down(cloud, minion, faults):
    cloud.reset(Faults(**faults))
    minion.highstate("scaling").ok()
    check_example(cloud, cloud.image)
    nothing_left_to_do(cloud, minion)

    new, samples = {"image": cloud.add_image(NEW_IMAGE)}, sample_serving(cloud, SERVERS)
    minion.highstate("scaling", new).ok()
    check_example(cloud, NEW_IMAGE)
    assert (min(samples), max(samples), launches(cloud, SERVERS)) == (6, 8, 12)
    nothing_left_to_do(cloud, minion, new)

    minion.highstate("scaling-absent").ok()
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_dry_runs_show_what_the_real_runs_then_do(cloud, minion):
    new = {"image": cloud.add_image(NEW_IMAGE)}
    for sls, pillar in (("scaling", None), ("scaling", new), ("scaling-absent", None)):
        cloud.calls.clear()
        planned = minion.highstate(sls, pillar, test=True).ok()
        assert cloud.writes() == []
        assert planned[SERVERS]["result"] is None
        assert planned.changes == minion.highstate(sls, pillar).ok().changes


@pytest.mark.cli
@pytest.mark.slow
def test_real_salt_call_rolls_six_under_throttling_and_survives_a_kill(cloud, salt_call):
    salt_call.highstate("scaling").ok()
    old, new = member_ids(cloud, SERVERS), {"image": cloud.add_image(NEW_IMAGE)}
    cloud.faults.lag, cloud.faults.throttle = 0.3, 0.3
    samples = sample_serving(cloud, SERVERS)

    planned = salt_call.highstate("scaling", new, test=True)[SERVERS]
    assert (planned["result"], planned["changes"]["instances"]["old"]) == (None, old)
    assert member_ids(cloud, SERVERS) == old

    finished = salt_call(*salt_call.state_arguments("scaling", new))
    assert finished.code == 0, finished.out
    assert [f"batch {number}:" in finished.err for number in (1, 2, 3, 4)] == [True] * 3 + [False]
    check_example(cloud, NEW_IMAGE)

    back = salt_call.state_arguments("scaling")
    assert salt_call.killed(cloud, "TerminateInstanceInAutoScalingGroup", *back, skip=2)
    assert (sizes(cloud, SERVERS), has_record(cloud, SERVERS)) == ((6, 7, 8), True)
    salt_call.forget()
    salt_call.highstate("scaling").ok()
    check_example(cloud, cloud.image)

    assert (min(samples), max(samples), launches(cloud, SERVERS)) == (6, 8, 18)
    assert any(call.fault == "throttled" for call in cloud.calls)
    nothing_left_to_do(cloud, salt_call)
