"""`wait_for_highstate`."""

import pytest

from tests.aws.autoscaling.helpers import member_ids, sizes
from tests.minions.office import PASSED, key
from tests.stack.support import add_instance
from tests.support.minion import state

GROUP = {"launch_template": "web", "zones": ["us-east-1a"], "min_size": 2, "max_size": 2}
FAILED = {"pkg_|-nginx_|-nginx_|-installed": {"result": False, "comment": "sesame"}}
BUSY = ['The function "state.apply" is running as PID 7 and was started at 12:00 with jid 1']


@pytest.fixture
def roll(cloud, infra, office):
    def run(release, command="apply", **more):
        minion = {"master": "salt", "grains": {"release": release}}
        launch = {"image": cloud.image, "instance_type": "t3.micro", "minion": minion}
        group = GROUP | {"replace_outdated": True, "wait_for_highstate": True} | more
        web = state("aws_launch_template.present", **launch) | state("aws_asg.present", **group)
        with office.booting():
            return infra(command, {"web": web})

    return run


@pytest.mark.slow
def test_a_roll_ends_old_members_after_highstates_and_leaves_no_dead_key(cloud, office, roll):
    assert roll(1)["retcode"] == 0
    old, alive = member_ids(cloud, "web"), []
    answers = iter([BUSY, None, PASSED, PASSED])

    def highstate(_):
        alive.append(len(set(old) & set(cloud.true_ids("instance"))))
        return next(answers)

    office.highstate = highstate
    assert roll(2)["retcode"] == 0

    new = member_ids(cloud, "web")
    assert alive == [2, 2, 2, 1] and set(new).isdisjoint(old)
    assert office.keys() == {each: key(each) for each in new}
    office.jobs.clear()
    cloud.calls.clear()
    assert roll(2)["totals"]["unchanged"] == 2
    assert (office.jobs, cloud.writes()) == ([], [])


@pytest.mark.slow
def test_a_bad_highstate_stops_a_roll_and_the_next_run_ends_it(cloud, office, roll):
    roll(1)
    old, answers = member_ids(cloud, "web"), iter([PASSED, FAILED])
    office.highstate = lambda _: next(answers)

    comment = roll(2)["states"][-1]["comment"]

    assert "after replacing 1" in comment and "failed: nginx" in comment and "sesame" not in comment
    left = member_ids(cloud, "web")
    assert len(set(old) & set(left)) == 1 and office.jobs[-1][0] not in left
    assert (sizes(cloud, "web"), sorted(office.keys())) == ((2, 2, 2), left)
    office.highstate = lambda _: PASSED
    assert roll(2)["retcode"] == 0 and set(old).isdisjoint(cloud.true_ids("instance"))


@pytest.mark.slow
def test_a_group_fails_until_a_highstate_passes(office, roll):
    for returned, words in (
        (["Rendering SLS failed: sesame"], "did not render"),
        ({"no_|-states_|-states_|-None": {"result": False}}, "the top file has nothing"),
        (None, "runs its highstate"),
    ):
        office.highstate = lambda _, returned=returned: returned
        report = roll(1, timeout=10)
        assert report["retcode"] == 1 and words in report["states"][-1]["comment"]
    office.highstate = lambda _: PASSED
    assert roll(1)["retcode"] == 0


def test_only_the_members_of_a_group_are_enrolled(cloud, infra, office, roll):
    roll(1, wait_for_highstate=False)
    stranger = add_instance(cloud.aws("ec2"), cloud.image, {"Name": "web"})
    office.boot(stranger)

    infra.ok("enroll", "given")

    assert sorted(office.keys()) == member_ids(cloud, "web")
    assert list(office.keys("minions_pre")) == [stranger]


@pytest.mark.cli
@pytest.mark.slow
def test_it_is_refused_where_it_cannot_work(cloud, salt_call):
    cloud.aws("ec2").create_launch_template(
        LaunchTemplateName="web", LaunchTemplateData={"ImageId": cloud.image}
    )
    cloud.calls.clear()
    for more, words in (({}, "only on the master"), ({"replace_strategy": "refresh"}, "rolling")):
        sls = {"web": state("aws_asg.present", wait_for_highstate=True, **GROUP, **more)}
        result = salt_call.highstate(sls)["web"]
        assert (result["result"], cloud.writes()) == (False, []) and words in result["comment"]
