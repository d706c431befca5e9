"""Whose keys are accepted and removed. Judged by the folders of Salt's key store."""

import json

import pytest
from salt.pillar import Pillar

from salt_ext.minions.ledger import Ledger
from salt_ext.minions.watch import Watch
from salt_ext.salt_io import compat
from salt_ext.salt_io.master import Master
from salt_ext.stack.text import render
from tests.minions.boot import user_data
from tests.minions.office import console_line, key
from tests.stack.support import add_instance, forget_records
from tests.support.minion import state
from tests.support.stack import instance_of

pytestmark = pytest.mark.sweep

MINION = {"master": "salt"}


def servers(cloud, count=1, **more):
    launch = {"image": cloud.image, "instance_type": "t3.micro", "minion": MINION} | more
    return {"web": state("aws_instance.present", exact_count=count, tags={"role": "web"}, **launch)}


def outcomes(report):
    assert "minions" in report, report
    return {each["id"]: each["outcome"] for each in report["minions"]}


@pytest.fixture
def up(cloud, infra, office):
    def run(count=1, **more):
        infra.ok("apply", servers(cloud, count, **more))
        return cloud.true_ids("instance")

    return run


@pytest.fixture
def enroll(infra):
    """Of the states that were applied last."""
    return lambda **more: infra("enroll", "given", **{"timeout": 0} | more)


def test_apply_enrols_new_machines_and_a_second_run_changes_nothing(cloud, infra, office):
    sls = servers(cloud, 2, instance_type="t2.micro")
    with office.booting():
        first = infra.ok("apply", sls, enroll=True, stack="shop")
    ids = cloud.true_ids("instance")

    assert office.keys() == {each: key(each) for each in ids} and len(ids) == 2
    assert outcomes(first) == dict.fromkeys(ids, "accepted")
    assert f"+ minion web ({ids[0]})" in render(first, False)
    cloud.calls.clear()
    second = infra.ok("apply", sls, enroll=True, stack="shop")
    assert outcomes(second) == dict.fromkeys(ids, "unchanged")
    assert (cloud.count_calls("GetConsoleOutput"), cloud.writes()) == (0, [])
    assert office.fired("accepted") == office.fired("ready") == ids
    assert "ec2:GetConsoleOutput" in str(infra.ok("policy", sls)["policy"])


def test_without_a_running_master_nothing_is_made(cloud, infra):
    report = infra("apply", servers(cloud), enroll=True)

    assert "Start salt-master" in report["error"] and cloud.writes() == []


def test_an_impostor_is_never_accepted_and_cannot_keep_the_machine_out(cloud, office, up, enroll):
    (real,) = up()
    office.ask(real, key("impostor"))
    forged = console_line(real, key("impostor")).strip()
    noise = f"sshd: Invalid user {forged}\n{console_line('i-0123456789abcdef0', key('impostor'))}"

    for console in ("", noise, console_line(real, key(real))):
        cloud.write_console(real, console)
        report = enroll()
        assert (report["retcode"], outcomes(report), office.keys()) == (1, {real: "waiting"}, {})
    office.ask(real, key(real))
    assert office.keys("minions_denied") == {real: key(real)}

    assert enroll()["retcode"] == 0
    assert office.keys() == {real: key(real)}
    assert office.keys("minions_pre") == office.keys("minions_denied") == {}
    assert real in office.fired("refused")


def test_a_key_that_is_swapped_just_before_it_is_accepted_does_not_stay(
    office, up, enroll, monkeypatch
):
    (real,), accept = up(), compat.MasterKeys.accept
    office.boot()

    def swapped(self, minion_id):
        (office.pki / "minions_pre" / real).write_text(key("impostor"))
        accept(self, minion_id)

    monkeypatch.setattr(compat.MasterKeys, "accept", swapped)

    assert (outcomes(enroll()), office.keys()) == ({real: "waiting"}, {})


def test_only_live_machines_of_the_files_and_the_stack_count(cloud, infra, office, up, enroll):
    ec2 = cloud.aws("ec2")
    good, stopped, ended = up(3, stack="shop")
    add_instance(ec2, cloud.image, {"Name": "db", "salt-ext:stack": "shop"})
    add_instance(ec2, cloud.image, {"Name": "web", "salt-ext:stack": "other"})
    unclaimed = add_instance(ec2, cloud.image, {"Name": "web"})
    office.boot()
    ec2.stop_instances(InstanceIds=[stopped])
    ec2.terminate_instances(InstanceIds=[ended])
    # A change that apply would refuse hides no machine.
    infra.sls_name(servers(cloud, 3, stack="shop", instance_type="t3.large"))

    assert (outcomes(enroll(test=True)), office.keys()) == ({good: "accepted"}, {})
    assert enroll()["retcode"] == 0
    assert list(office.keys()) == [good] and len(office.keys("minions_pre")) == 5
    report = infra("enroll", servers(cloud, stack="new"), timeout=0)
    assert (report["retcode"], outcomes(report)) == (1, {unclaimed: "refused"})
    assert "it belongs to no stack" in render(report, False) and list(office.keys()) == [good]


def test_a_namesake_that_was_launched_by_hand_gets_no_key_and_no_pillar(
    cloud, infra, office, up, enroll
):
    (ours,) = up()
    for _ in range(2):
        add_instance(cloud.aws("ec2"), cloud.image, {"Name": "web"})
    pending, accepted_by_hand = sorted(set(cloud.true_ids("instance")) - {ours})
    office.boot()
    office.by_hand(accepted_by_hand, "minions")

    report = enroll()

    assert outcomes(report) == {ours: "accepted", pending: "refused", accepted_by_hand: "refused"}
    assert "salt-ext did not make it" in render(report, False)
    assert set(office.keys()) == {ours, accepted_by_hand}
    assert [each.id for each in Ledger(infra.opts).all()] == [ours]


@pytest.mark.parametrize(
    ("left_out", "more"),
    [
        ((), {}),
        (("salt-ext:record", "salt-ext:token"), {}),
        ((), {"InstanceMarketOptions": {"MarketType": "spot"}}),
    ],
    ids=["all tags", "some tags", "as Spot"],
)
def test_a_copy_of_our_tags_gets_no_key(cloud, office, up, enroll, left_out, more):
    (ours,), ec2 = up(stack="shop"), cloud.aws("ec2")
    tags = {it["Key"]: it["Value"] for it in instance_of(cloud, ours)["Tags"]}
    add_instance(ec2, cloud.image, {k: v for k, v in tags.items() if k not in left_out}, **more)
    office.boot()

    enroll()
    assert list(office.keys()) == [ours]
    ec2.terminate_instances(InstanceIds=[ours])
    enroll()
    assert office.keys() == {}


@pytest.mark.parametrize("spot", [False, True])
def test_an_apply_does_not_vouch_for_a_spot_copy_of_a_machine_that_has_ended(
    cloud, infra, office, up, spot
):
    more = {"stack": "shop"} | ({"spot": True} if spot else {})
    (ours,), ec2 = up(**more), cloud.aws("ec2")
    tags = {it["Key"]: it["Value"] for it in instance_of(cloud, ours)["Tags"]}
    like_ours = {
        "UserData": user_data(cloud, ours),
        "InstanceMarketOptions": {"MarketType": "spot"},
    }
    copy = add_instance(ec2, cloud.image, tags, **like_ours)
    ec2.terminate_instances(InstanceIds=[ours])
    office.boot()

    report = infra("apply", servers(cloud, **more), enroll=True)

    assert (outcomes(report), office.keys()) == ({copy: "refused"}, {})


def test_marks_without_a_record_keep_a_minion_and_enrol_none_until_an_apply(
    cloud, infra, office, enroll
):
    early, late = (add_instance(cloud.aws("ec2"), cloud.image, {"Name": it}) for it in "ab")
    sls = {name: state("aws_instance.present", adopt=True, stack="shop") for name in "ab"}
    office.boot(early)
    infra.ok("apply", sls, enroll=True)
    forget_records(cloud)
    office.boot(late)

    assert outcomes(enroll()) == {early: "unchanged", late: "refused"}
    assert outcomes(infra.ok("apply", sls, enroll=True)) == {early: "unchanged", late: "accepted"}


def test_a_machine_that_the_files_name_by_its_id_is_enrolled(cloud, infra, office):
    add_instance(cloud.aws("ec2"), cloud.image, {"Name": "web"})
    (named,) = cloud.true_ids("instance")
    office.boot()

    infra.ok("enroll", {"web": state("aws_instance.running", instance_ids=[named])}, timeout=0)

    assert office.keys() == {named: key(named)}


@pytest.mark.parametrize("tags", [[], [{"Key": "salt-ext:token", "Value": "copied"}]], ids=len)
def test_the_members_of_a_group_that_was_made_by_hand_are_enrolled_once_it_is_adopted(
    cloud, infra, office, tags
):
    data = {"ImageId": cloud.image, "InstanceType": "t3.micro"}
    cloud.aws("ec2").create_launch_template(LaunchTemplateName="web", LaunchTemplateData=data)
    cloud.aws("autoscaling").create_auto_scaling_group(
        AutoScalingGroupName="web",
        LaunchTemplate={"LaunchTemplateName": "web"},
        AvailabilityZones=["us-east-1a"],
        MinSize=1,
        MaxSize=1,
        Tags=[each | {"PropagateAtLaunch": False} for each in tags],
    )
    (member,) = cloud.true_ids("instance")
    office.boot()

    report = infra("enroll", {"web": state("aws_asg.present")}, timeout=0)

    assert (outcomes(report), office.keys()) == ({member: "refused"}, {})
    infra.ok("apply", {"web": state("aws_asg.present", adopt=True)}, enroll=True)
    assert office.keys() == {member: key(member)}


def test_a_group_without_a_record_still_grows_while_it_has_an_enrolled_member(
    cloud, infra, office, enroll
):
    launch = {"image": cloud.image, "instance_type": "t3.micro", "minion": MINION}
    group = {"launch_template": "web", "zones": ["us-east-1a"], "min_size": 1, "max_size": 2}
    web = state("aws_launch_template.present", **launch) | state("aws_asg.present", **group)
    with office.booting():
        infra.ok("apply", {"web": web}, enroll=True)
    scaling, named = cloud.aws("autoscaling"), {"ResourceType": "auto-scaling-group"}
    scaling.delete_tags(Tags=[named | {"ResourceId": "web", "Key": "salt-ext:record"}])
    scaling.set_desired_capacity(AutoScalingGroupName="web", DesiredCapacity=2)
    office.boot()

    assert sorted(outcomes(enroll()).values()) == ["accepted", "unchanged"]
    assert sorted(office.keys()) == cloud.true_ids("instance")


def test_a_minion_that_takes_ten_seconds_to_answer_is_heard(office, up, enroll, monkeypatch):
    (web,) = up()
    office.boot()
    prompt = office.cmd_iter

    def slow(*arguments, timeout, **options):
        return prompt(*arguments, timeout=timeout, **options) if timeout >= 10 else []

    monkeypatch.setattr(office, "cmd_iter", slow)

    assert outcomes(enroll(timeout=120)) == {web: "accepted"}


def test_what_cannot_be_enrolled_is_named_and_left(cloud, office, up, enroll):
    absent, mute, rejected, taken, twofold = up(5)
    office.ask(taken, key("earlier"))
    office.by_hand(taken, "minions")
    office.boot(mute, rejected, taken, twofold)
    office.by_hand(rejected, "minions_rejected")
    office.mute.add(mute)
    cloud.write_console(twofold, console_line(twofold, key("second")))

    report = enroll(timeout=3)

    refused = dict.fromkeys((rejected, taken, twofold), "refused")
    assert outcomes(report) == {absent: "waiting", mute: "silent", **refused}
    assert office.keys() == {mute: key(mute), taken: key("earlier")}
    assert report["retcode"] == 1 and f"! minion web ({mute}) has an" in render(report, False)


@pytest.mark.parametrize(
    ("lines", "outcome", "words"),
    [
        (["waiting for its own user_data to end"], "waiting", "is waiting for its own user_data"),
        (
            ["waiting to try again", "failed to install Salt"],
            "failed",
            "has failed to install Salt",
        ),
        (["failed to install Salt", "waiting for the installer"], "waiting", "for the installer"),
        (["failed \x1b[2J"], "waiting", "has not asked the master"),
    ],
)
def test_the_bootstraps_last_words_are_reported(cloud, clock, up, enroll, lines, outcome, words):
    (web,) = up()
    for each in lines:
        cloud.write_console(web, f"\r\nsalt-ext-minion-status {web} {each}\r\n")
    began = clock.time()

    report = enroll(timeout=60)

    assert (report["retcode"], outcomes(report)) == (1, {web: outcome})
    assert words in render(report, False) and "Nitro" not in render(report, False)
    assert (clock.time() - began < 60) == (outcome == "failed")
    assert cloud.count_calls("GetConsoleOutput") <= 5


def test_a_late_console_is_named_and_a_later_run_enrols_the_machine(
    cloud, clock, office, up, enroll
):
    (web,) = up(instance_type="t2.micro")
    cloud.faults.lag = 600
    office.boot()

    assert "not a Nitro instance, so its console can be 20 minutes late" in render(enroll(), False)
    clock.sleep(1200)
    assert (enroll()["retcode"], office.keys()) == (0, {web: key(web)})


def test_only_our_keys_of_ended_machines_are_removed(cloud, office, up, enroll):
    ec2 = cloud.aws("ec2")
    ended, manual, rekeyed, stopped, undeclared = ids = up(5)
    office.boot()
    office.by_hand(manual, "minions")
    assert enroll()["retcode"] == 0
    (office.pki / "minions" / rekeyed).write_text(key("later"))
    ec2.terminate_instances(InstanceIds=[ended, manual, rekeyed])
    ec2.stop_instances(InstanceIds=[stopped])
    ec2.create_tags(Resources=[undeclared], Tags=[{"Key": "Name", "Value": "other"}])

    denied = cloud.refuse("DescribeInstances", "UnauthorizedOperation", status=403, times=99)
    assert "No key was removed" in enroll()["error"]
    denied.times = 0
    assert outcomes(enroll(test=True)) == {ended: "removed"}
    assert sorted(office.keys()) == ids
    assert outcomes(enroll()) == {ended: "removed"}
    assert sorted(office.keys()) == ids[1:] and office.fired("removed") == [ended]


def test_an_unlisted_machine_is_gone_only_in_its_own_account_and_after_a_while(
    cloud, clock, infra, office, up, enroll
):
    (lost,) = up()
    office.boot()
    enroll()
    other = {"access_key": "AKIA222222222222", "secret_key": "other", "region": "us-east-1"}
    for elsewhere in ({"profile": other}, {"region": "eu-west-1"}) * 2:
        assert infra("enroll", servers(cloud, **elsewhere))["retcode"] == 0
        clock.sleep(600)
    assert list(office.keys()) == [lost]

    infra.sls_name(servers(cloud))
    cloud.reset()
    assert (outcomes(enroll()), list(office.keys())) == ({}, [lost])
    clock.sleep(600)
    assert (outcomes(enroll()), office.keys()) == ({lost: "removed"}, {})


def test_the_pillar_comes_from_the_cloud_and_not_from_the_minion(cloud, infra, office, up, enroll):
    (web,) = up(stack="shop")
    office.boot()
    enroll()
    top = {"base": {"infra:tags:vault:open": [{"match": "pillar"}, "secret"]}}
    (infra.pillars / "top.sls").write_text(json.dumps(top))
    (infra.pillars / "secret.sls").write_text("password: sesame")
    opts = dict(infra.opts) | {"ext_pillar": [{"infra": {}}], "ext_pillar_first": True}
    claim = {"infra": {"tags": {"vault": "open"}}}

    def pillar(minion_id, sent=None):
        return Pillar(opts, claim, minion_id, None, pillar_override=sent).compile_pillar()

    assert pillar(web)["infra"] == {
        "id": web,
        "name": "web",
        "stack": "shop",
        "group": None,
        "region": "us-east-1",
        "zone": "us-east-1a",
        "tags": {"Name": "web", "role": "web"},
    }
    assert "password" not in pillar(web, claim) | pillar("stranger", claim)
    cloud.aws("ec2").create_tags(Resources=[web], Tags=[{"Key": "vault", "Value": "open"}])
    enroll()
    assert pillar(web)["password"] == "sesame"
    assert office.jobs == [(web, "saltutil.refresh_pillar")]

    (office.pki / "minions" / web).write_text(key("impostor"))
    enroll()
    assert "infra" not in pillar(web)


def test_a_machine_that_leaves_the_files_loses_its_tags_and_keeps_its_key_to_the_end(
    cloud, salt, infra, office, up, enroll
):
    (web,) = up(count_tags={"role": "web"})
    office.boot()
    enroll()
    cloud.aws("ec2").delete_tags(Resources=[web], Tags=[{"Key": "role"}])
    enroll()
    assert Ledger(infra.opts).get(web).pillar["tags"] == {"Name": "web"}

    cloud.faults.lag = 30
    salt("aws_instance.delete", web, wait=False)
    assert (outcomes(enroll()), list(office.keys())) == ({web: "waiting"}, [web])
    assert (outcomes(enroll(timeout=120)), office.keys()) == ({web: "removed"}, {})


@pytest.mark.slow
def test_the_engine_looks_when_a_machine_asks_and_outlives_failures(
    cloud, clock, infra, office, up
):
    early, late = up(2)
    watch = Watch(Master(infra.opts), {"sls": "given", "interval": 600})

    def asks(minion_id):
        clock.sleep(10)
        cloud.calls.clear()
        watch.step(("salt/auth", {"act": "pend", "id": minion_id}))
        return cloud.count_calls()

    office.boot(early)
    watch.step(None)
    assert list(office.keys()) == office.fired("ready") == [early]
    assert [bool(asks(it)) for it in ("../*", *["i-0123456789abcdef0"] * 2)] == [False, True, False]

    office.boot(late)
    denied = cloud.refuse("GetConsoleOutput", "UnauthorizedOperation", status=403)
    assert asks(late) and denied.fired and list(office.keys()) == [early]
    infra.write("given.sls", "{{ broken")
    asks(late)
    infra.sls_name(servers(cloud, 2))
    asks(late)
    watch.step((f"salt/minion/{late}/start", {"id": late}))
    assert sorted(office.keys()) == office.fired("ready") == [early, late]

    cloud.aws("ec2").terminate_instances(InstanceIds=[early])
    clock.sleep(600)
    watch.step(None)
    assert (list(office.keys()), office.fired("removed")) == ([late], [early])
