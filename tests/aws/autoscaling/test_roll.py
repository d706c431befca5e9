"""The rolling replace."""

import itertools
from functools import partial

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.sandbox.cloud import ALWAYS
from tests.aws.autoscaling.helpers import (
    NEW_IMAGE,
    converges,
    has_record,
    images,
    launches,
    member_ids,
    ok,
    refused,
    sample_serving,
    sizes,
)

pytestmark = pytest.mark.sweep

TERMINATE = "TerminateInstanceInAutoScalingGroup"


def terminated(cloud):
    return sorted(
        it.params["InstanceId"] for it in cloud.calls if it.name == TERMINATE and it.status
    )


@pytest.mark.parametrize(("size", "batch"), [(1, 1), (2, 1), (3, 2), (2, 5)])
def test_slow_new_machines_never_cost_capacity_and_only_the_old_ones_end(cloud, web, size, batch):
    old = web.up(size)
    web.outdate()
    cloud.faults.lag = 2
    samples = sample_serving(cloud, "web")

    result = ok(web.present(replace_outdated=True, replace_batch_size=batch))

    assert result["changes"]["instances"] == {"old": old, "new": []}
    assert terminated(cloud) == old
    assert (min(samples), max(samples)) == (size, size + min(batch, size))
    assert (images(cloud, "web"), launches(cloud, "web")) == ([NEW_IMAGE] * size, 2 * size)
    assert (sizes(cloud, "web"), has_record(cloud, "web")) == ((size,) * 3, False)


def test_a_new_template_alone_replaces_nothing(cloud, web):
    old = web.up(2)
    web.outdate()
    assert ok(web.present())["changes"] == {"launch_template_version": {"old": "1", "new": "2"}}
    assert member_ids(cloud, "web") == old


def test_a_group_that_follows_latest_is_rolled_too(cloud, web):
    web.up(1, launch_template_version="$Latest")
    web.outdate()
    assert list(converges(cloud, partial(web.present, replace_outdated=True))["changes"]) == [
        "instances",
        "replacements",
    ]
    assert images(cloud, "web") == [NEW_IMAGE]


def test_a_stale_read_does_not_hide_a_new_version_from_the_group(cloud, web, salt):
    web.up(0)
    cloud.faults.stale = 60
    web.outdate()
    assert {salt("aws_launch_template.get", "web")["latest_version"] for _ in range(10)} == {2}


def test_a_stale_read_of_a_roll_that_has_ended_is_not_an_interrupted_one(cloud, web, salt):
    web.up(1)
    cloud.faults.stale = 60
    salt("aws_asg.replace", "web")
    assert [web.present(test=True)["changes"] for _ in range(8)] == [{}] * 8


def test_a_template_that_changes_during_a_roll_does_not_make_it_endless(cloud, web, salt):
    old = web.up(1, launch_template_version="$Latest")
    web.outdate()
    add = partial(cloud.aws("ec2").create_launch_template_version, LaunchTemplateName="web")
    data = {"SourceVersion": "2", "LaunchTemplateData": {"InstanceType": "t3.small"}}
    cloud.after("UpdateAutoScalingGroup", lambda _: add(**data))
    cloud.faults.lag = 0.5
    cloud.refuse(TERMINATE, "AccessDenied", skip=1, times=ALWAYS)
    assert salt("aws_asg.replace", "web", outdated=True) == terminated(cloud) == old


def test_a_new_launch_configuration_is_rolled_out(cloud, web, apply):
    web.up(1)
    ok(
        apply(
            "aws_launch_config.present",
            "v2",
            image=cloud.add_image(NEW_IMAGE),
            instance_type="t3.micro",
        )
    )
    converges(
        cloud, partial(web.present, launch_template=None, launch_config="v2", replace_outdated=True)
    )
    assert images(cloud, "web") == [NEW_IMAGE]


@pytest.mark.parametrize("size", [1, 4])
def test_resizing_in_the_same_run_as_a_roll(cloud, web, size):
    web.up(2)
    web.outdate()
    cloud.faults.lag = cloud.faults.stale = 2
    samples = sample_serving(cloud, "web")
    ok(web.present(min_size=size, max_size=size, replace_outdated=True))
    assert (images(cloud, "web"), sizes(cloud, "web")) == ([NEW_IMAGE] * size, (size,) * 3)
    assert min(samples) == min(size, 2)


def test_given_instances_are_replaced_once(cloud, web):
    doomed, kept = web.up(2)
    converges(cloud, partial(web.present, replace_instances=[doomed]))
    assert (kept in cloud.serving("web"), doomed in cloud.true_ids("instance")) == (True, False)
    assert launches(cloud, "web") == 3


def test_the_execution_function_replaces_all_or_given_ids(cloud, web, salt):
    first, second = web.up(2)
    with pytest.raises(CommandExecutionError, match="has no instance i-typo"):
        salt("aws_asg.replace", "web", instances=[first, "i-typo"])
    assert salt("aws_asg.replace", "web", instances=[]) == []
    assert salt("aws_asg.replace", "web", instances=first) == [first]
    before = member_ids(cloud, "web")
    assert second in before
    assert salt("aws_asg.replace", "web", batch_size=2) == before
    assert len(set(cloud.serving("web")) - set(before)) == 2


@pytest.mark.parametrize("check", ["EC2", "ELB"])
def test_machines_that_never_get_healthy_stop_the_roll_and_the_old_ones_stay(cloud, web, check):
    old = web.up(2, health_check_type=check, health_check_grace_period=20)
    web.outdate(cloud.sick_image)
    cloud.faults.lag = 2
    samples = sample_serving(cloud, "web")

    result = web.present(replace_outdated=True, replace_batch_size=2, timeout=100)

    assert result["result"] is False
    assert "did not get healthy" in result["comment"]
    assert "old ones were kept" in result["comment"]
    assert "instances" not in result["changes"]
    assert (cloud.true_ids("instance"), min(samples)) == (old, 2)
    assert (sizes(cloud, "web"), has_record(cloud, "web")) == ((2, 2, 2), False)


def test_a_fleet_that_is_sick_already_can_be_rolled_to_a_good_image(cloud, web):
    web.up(0)
    web.outdate(cloud.sick_image)
    ok(web.present(min_size=3, max_size=3, wait=False))
    assert (len(member_ids(cloud, "web")), cloud.serving("web")) == (3, [])
    web.outdate()
    ok(web.present(min_size=3, max_size=3, replace_outdated=True))
    assert (images(cloud, "web"), len(cloud.serving("web"))) == ([NEW_IMAGE] * 3, 3)


def test_a_launch_that_keeps_failing_stops_the_roll_with_its_reason(cloud, web, clock):
    old = web.up(2)
    web.outdate()
    cloud.aws_settings.no_capacity, start = True, clock.time()
    result = web.present(replace_outdated=True)
    assert (result["result"], "capacity" in result["comment"]) == (False, True)
    assert 300 <= clock.time() - start < 360
    assert (cloud.serving("web"), sizes(cloud, "web"), has_record(cloud, "web")) == (
        old,
        (2, 2, 2),
        False,
    )


@pytest.mark.parametrize("fault", ["drop_reply", "drop_request"])
def test_a_termination_without_a_reply_takes_effect_once(cloud, web, fault):
    old = web.up(2)
    web.outdate()
    script = getattr(cloud, fault)(TERMINATE)
    ok(web.present(replace_outdated=True))
    assert (script.fired, terminated(cloud), launches(cloud, "web")) == (1, old, 4)


def test_sizes_that_cannot_be_put_back_are_left_to_the_next_run(cloud, web):
    web.up(1)
    web.outdate()
    denial = cloud.refuse(TERMINATE, "AccessDenied", times=ALWAYS)
    result = web.present(replace_outdated=True)
    assert (result["result"], "The next run puts the sizes back" in result["comment"]) == (
        False,
        True,
    )
    denial.times = 0
    ok(web.present(replace_outdated=True))
    assert (images(cloud, "web"), sizes(cloud, "web"), launches(cloud, "web")) == (
        [NEW_IMAGE],
        (1, 1, 1),
        2,
    )


@pytest.mark.slow
def test_a_kill_after_any_write_of_a_roll_is_mended_from_another_machine(cloud, web, minion):
    web.up(2, replace_outdated=True)
    pair, samples = (cloud.add_image(NEW_IMAGE), cloud.image), sample_serving(cloud, "web")
    for skip in itertools.count():
        cloud.faults.lag = 0
        web.template(image := pair[skip % 2])
        cloud.faults.lag, before = 0.3, launches(cloud, "web")
        if not minion.killed(cloud, "*", web.present, skip=skip, when=lambda call: call.write):
            break
        minion.forget()
        ok(web.present())
        assert (images(cloud, "web"), launches(cloud, "web") - before) == ([image] * 2, 2)
        assert (sizes(cloud, "web"), has_record(cloud, "web"), min(samples)) == (
            (2, 2, 2),
            False,
            2,
        )
    assert skip >= 8


def killed_with_a_batch_up(cloud, web, minion, size):
    """The group is one above its resting capacity, and holds its record."""
    web.outdate()
    roll = partial(web.present, replace_outdated=True)
    assert minion.killed(
        cloud, "UpdateAutoScalingGroup", roll, when=lambda it: "MaxSize" in it.params
    )
    minion.forget()
    assert sizes(cloud, "web")[1] == size + 1


def test_a_run_that_asks_for_no_roll_puts_the_sizes_back_and_keeps_the_old(cloud, web, minion):
    old = web.up(2)
    killed_with_a_batch_up(cloud, web, minion, 2)
    result = converges(cloud, web.present)
    assert result["changes"]["desired_capacity"] == {"old": 3, "new": 2}
    assert (cloud.true_ids("instance"), sizes(cloud, "web"), has_record(cloud, "web")) == (
        old,
        (2, 2, 2),
        False,
    )


def test_new_sizes_after_a_killed_roll_win_over_its_record(cloud, web, minion):
    web.up(2)
    killed_with_a_batch_up(cloud, web, minion, 2)
    ok(web.present(max_size=3, replace_outdated=True))
    assert (images(cloud, "web"), sizes(cloud, "web")) == ([NEW_IMAGE] * 2, (2, 2, 3))


def test_a_killed_roll_goes_back_to_the_autoscalers_capacity_not_the_minimum(cloud, web, minion):
    web.up(1, max_size=5)
    cloud.aws("autoscaling").set_desired_capacity(AutoScalingGroupName="web", DesiredCapacity=2)
    killed_with_a_batch_up(cloud, web, minion, 2)
    ok(web.present(replace_outdated=True))
    assert (images(cloud, "web"), sizes(cloud, "web")) == ([NEW_IMAGE] * 2, (1, 2, 5))


@pytest.mark.parametrize(("most", "scaled"), [(5, 4), (2, 1)])
def test_scaling_in_the_middle_of_a_roll_stands(cloud, web, most, scaled):
    web.up(2, max_size=most)
    web.outdate()
    scale = partial(cloud.aws("autoscaling").set_desired_capacity, AutoScalingGroupName="web")
    cloud.after(TERMINATE, lambda _: scale(DesiredCapacity=scaled))
    ok(web.present(min_size=1, replace_outdated=True))
    assert (images(cloud, "web"), sizes(cloud, "web")) == ([NEW_IMAGE] * scaled, (1, scaled, most))


@pytest.mark.parametrize("process", ["Launch", "Terminate", "AddToLoadBalancer"])
def test_a_roll_that_a_suspended_process_would_stall_is_refused(cloud, web, process):
    web.up(1)
    web.outdate()
    refused(
        cloud, partial(web.present, replace_outdated=True, suspended_processes=process), process
    )


@pytest.mark.parametrize("trouble", ["none", "lost reply", "kill"])
def test_an_instance_refresh_is_started_once_and_followed(cloud, web, minion, trouble):
    web.up(2, health_check_type="ELB", health_check_grace_period=60)
    web.outdate()
    cloud.faults.lag = 0.5
    samples = sample_serving(cloud, "web")
    refresh = partial(web.present, replace_outdated=True, replace_strategy="refresh")
    if trouble == "lost reply":
        cloud.drop_reply("StartInstanceRefresh")
    elif trouble == "kill":
        assert minion.killed(cloud, "StartInstanceRefresh", refresh)
    ok(refresh())
    started = cloud.aws("autoscaling").describe_instance_refreshes(AutoScalingGroupName="web")
    assert [each["Status"] for each in started["InstanceRefreshes"]] == ["Successful"]
    assert (len(cloud.serving("web")), min(samples), terminated(cloud)) == (2, 2, [])
    assert images(cloud, "web") == [NEW_IMAGE] * 2


def test_a_refresh_that_fails_gives_the_reason(cloud, web):
    web.up(1, health_check_type="ELB", health_check_grace_period=5000)
    web.outdate(cloud.sick_image)
    cloud.faults.lag, cloud.faults.latency = 60, 60
    result = web.present(replace_outdated=True, replace_strategy="refresh")
    assert (result["result"], "ended as Failed: Instances were" in result["comment"]) == (
        False,
        True,
    )
