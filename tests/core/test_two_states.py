"""Two states of one run never take turns."""

import pytest

from tests.support.minion import state

DISK = {"name": "data", "zone": "us-east-1a", "size": 10}


def both(first, second):
    return {
        "first": state("aws_volume.present", **{**DISK, **first}),
        "second": state("aws_volume.present", **{**DISK, **second}),
    }


@pytest.mark.parametrize(
    ("first", "second", "field"),
    [
        ({"type": "gp3"}, {"type": "gp2"}, "type"),
        ({"tags": {"env": "a"}}, {"tags": {"env": "b"}}, "tags"),
        ({"tags": {"env": "a"}}, {"tags": {"team": "b"}, "purge_tags": True}, "tags"),
        ({"tags": {"env": "a"}, "purge_tags": True}, {"tags": {"team": "b"}}, "tags"),
    ],
)
def test_the_later_fails_and_names_the_earlier(cloud, highstate, first, second, field):
    for test in (True, False, True, False):
        failures = highstate(both(first, second), test=test).failures
        assert failures.keys() == {"second"}
        assert "The state first " in failures["second"] and f"`{field}`" in failures["second"]
    assert cloud.writes() == ["CreateVolume", "CreateTags"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"type": "gp3"}, {"type": "GP3"}),
        ({"type": "gp3"}, {"tags": {"env": "a"}}),
        ({"tags": {"env": "a"}}, {"tags": {"team": "b"}}),
    ],
)
def test_states_that_agree_or_keep_apart_go_on_working(highstate, first, second):
    highstate(both(first, second), test=True).ok()
    highstate(both(first, second)).ok()

    highstate(both(first, second)).unchanged()


def test_two_volumes_cannot_claim_one_device(cloud, apply, highstate, machine):
    apply("aws_instance.running", "web", **machine)
    place = {"size": 1, "instance": "web", "device_name": "/dev/sdf"}
    states = {name: state("aws_volume.present", **place) for name in ("one", "two")}

    for test in (True, False):
        assert "The state one " in highstate(states, test=test).failures["two"]
    assert cloud.true_ids("volume", "two") == []
