"""Stacks that know what they own: orphans, pruning and targets."""

import pytest

from salt_ext.sandbox import Faults
from salt_ext.stack.text import render
from tests.stack.support import VPC, add_subnet, add_vpc, subnet
from tests.support.minion import EXAMPLES, state
from tests.support.stack import named

BLUE = {"stack": "blue"}
NET = {**VPC, "a": subnet(1), "b": subnet(2)}


def orphans(report):
    return sorted(each["name"] for each in report["orphans"])


@pytest.mark.slow
def test_blue_and_green_from_one_file_beside_a_stranger(cloud, infra, events):
    cloud.reset(Faults(lag=2, seed=1))
    ec2 = cloud.aws("ec2")
    add_subnet(ec2, add_vpc(ec2, {"Name": "theirs"}), "10.99.1.0/24", {"Name": "b"})
    side = {
        "side": state("aws_vpc.present", cidr_block="10.1.0.0/16"),
        "c": state("aws_subnet.present", vpc="side", cidr_block="10.1.1.0/24"),
    }
    infra.ok("apply", NET | side, **BLUE)
    others = set(cloud.leftovers())
    infra.ok("apply", NET | side, stack="green")
    green = set(cloud.leftovers()) - others
    assert len(green) == 5

    sls = {**VPC, "a": subnet(1), "web": subnet(2, renamed_from="b")}
    cloud.calls.clear()
    shown = infra.ok("plan", sls, stack="green")
    assert orphans(shown) == ["c", "side"] and shown["totals"]["delete"] == 0
    assert "  orphan: aws_vpc side (vpc-" in render(shown, False)
    assert "name: b -> web" in render(shown, False)
    pruning = infra.outcomes("plan", sls, stack="green", prune=True)
    assert (pruning["c"], pruning["side"]) == ("delete", "delete")
    assert cloud.writes() == []

    infra.ok("apply", sls, stack="green")
    assert set(cloud.leftovers()) == others | green
    drift = infra("drift", sls, stack="green")
    assert (drift["retcode"], drift["drifted"], orphans(events[0])) == (2, [], ["c", "side"])

    assert infra.ok("apply", sls, stack="green", prune=True)["totals"]["delete"] == 2
    assert len(set(cloud.leftovers()) & green) == 3
    assert infra.ok("drift", sls, stack="green")["orphans"] == []

    infra.ok("destroy", VPC, stack="green", prune=True, confirm=True)
    assert set(cloud.leftovers()) == others


@pytest.mark.slow
def test_what_is_never_an_orphan(cloud, infra):
    # Salt now holds a list of files that lacks those below.
    infra.ok("plan", VPC)
    infra.write("other.sls", "x: {aws_subnet.present: [vpc: main, cidr_block: 10.0.7.0/24]}")
    infra.write("dropped.sls", "y: {aws_subnet.present: [vpc: main, cidr_block: 10.0.8.0/24]}")
    infra.write("emptied.sls", "z: {aws_subnet.present: [vpc: main, cidr_block: 10.0.9.0/24]}")
    everything = NET | {"c": subnet(3), "d": subnet(4)}
    infra.ok("apply", everything, "other", "dropped", "emptied", **BLUE)
    (infra.states / "dropped.sls").unlink()
    infra.write("emptied.sls", "{% if False %}{% endif %}")
    sls = {
        "include": ["emptied"],
        **VPC,
        "a": subnet(1, onlyif=[{"fun": "test.false"}]),
        "b": subnet(2, onchanges=["main"]),
        "c": subnet(3, colour="red"),
        "d": subnet(4, require=["c"]),
    }
    report = infra("plan", sls, **BLUE)
    assert (orphans(report), report["missing_files"][0]["name"]) == (["z"], "y")
    excluded = {"include": ["other"], "exclude": [{"id": "x"}], **everything}
    assert orphans(infra("plan", excluded, **BLUE)) == []

    held = cloud.leftovers()
    report = infra("apply", sls, prune=True, confirm=True, **BLUE)
    assert report["retcode"] == 1 and "Nothing is pruned" in report["notes"][0]
    assert cloud.leftovers() == held


@pytest.mark.slow
def test_pruning_is_refused_before_any_write(cloud, infra, events):
    infra.ok("apply", NET, **BLUE)
    new = VPC | {"new": subnet(3)}
    cloud.calls.clear()

    def refusal(sls, **how):
        report = infra("apply", sls, prune=True, **how)
        assert report["retcode"] == 1 and cloud.writes() == []
        return report["error"]

    assert "`prune` needs `stack`" in refusal(NET)
    assert "declare no cloud resource" in refusal({"x": state("test.nop")}, confirm=True, **BLUE)
    assert "cannot go with `target`" in refusal(new, target="main", **BLUE)
    assert "2 of the 3 resources" in refusal(new, **BLUE)
    denied = cloud.refuse("DescribeVolumes", "UnauthorizedOperation", times=99)
    assert "Could not list aws_volume" in refusal(new, confirm=True, **BLUE)
    assert infra("drift", NET, **BLUE)["summary"].startswith("Drift cannot be ruled out")
    denied.times = 0

    infra.ok("apply", new, prune=True, confirm=True, **BLUE)
    assert cloud.true_ids("subnet", "new") and not cloud.true_ids("subnet", "a")


@pytest.mark.slow
def test_protection_data_and_a_change_of_owner_outlast_the_state(cloud, infra):
    disk = state("aws_volume.present", zone="us-east-1a", size=1)
    rest = NET | {"c": subnet(3)}
    infra.set_pillar({"aws": BLUE})
    infra.ok("apply", rest | {"safe": subnet(4, protect=True), "disk": disk, "moved": subnet(5)})
    held, moved = cloud.leftovers(), named(cloud, "subnet", "moved")

    def move(_):
        mark = {"Key": "salt-ext:sls", "Value": "stack"}
        cloud.aws("ec2").create_tags(Resources=[moved], Tags=[mark])

    cloud.after("CreateTags", move)
    rest["c"] = subnet(3, tags={"a": "b"})
    failed = {it["id"]: it["comment"] for it in infra("apply", rest, prune=True)["states"]}
    assert "is protected" in failed["safe"] and "add delete_data=True" in failed["disk"]
    assert cloud.leftovers() == held
    infra("apply", rest, prune=True, delete_data=True)
    assert len(cloud.leftovers()) == len(held) - 1 and not cloud.true_ids("volume")


@pytest.mark.slow
def test_an_orphan_goes_after_the_state_that_used_it_has_let_go(cloud, infra):
    def host(group):
        return state(
            "aws_instance.running",
            subnet="a",
            image=cloud.image,
            instance_type="t3.micro",
            security_groups=[group],
        )

    group = state("aws_security_group.present", vpc="main")
    infra.ok("apply", NET | {"old": group, "host": host("old")}, **BLUE)
    sls = NET | {"new": group, "host": host("new")}
    for command in ("plan", "apply"):
        assert infra.outcomes(command, sls, prune=True, **BLUE)["old"] == "delete"
    assert not cloud.true_ids("security_group", "old")


def test_a_copy_of_the_stack_in_the_default_region_is_no_orphan(cloud, infra):
    infra.set_pillar({"aws": {"region": "us-east-1"}})
    infra.ok("apply", VPC, **BLUE)
    far = {"main": state("aws_vpc.present", cidr_block="10.0.0.0/16", region="eu-west-1")}
    infra.ok("apply", far, **BLUE)
    assert infra.ok("apply", far, prune=True, **BLUE)["orphans"] == []
    assert cloud.count_calls("DeleteVpc") == 0


def test_a_provider_that_no_state_uses_stops_a_prune_only_if_it_has_a_profile(
    cloud, infra, monkeypatch
):
    monkeypatch.setenv("CLC_V2_API_PASSWD", "wrong")
    (note,) = infra.ok("plan", VPC, prune=True, **BLUE)["notes"]
    assert note.startswith("Could not look for orphans in clc")
    infra.set_pillar({"clc": BLUE})
    assert "a listing failed" in infra("plan", VPC, prune=True, **BLUE)["error"]


def test_a_target_brings_what_it_needs_and_nothing_else(cloud, infra):
    sls = NET | {"role": state("aws_iam_role.present"), "c": subnet(3, require=["role"])}
    assert set(infra.outcomes("apply", sls, target="a")) == {"main", "a"}
    assert len(cloud.leftovers()) == 2
    assert set(infra.outcomes("apply", sls, target="c,b")) == {"main", "b", "c", "role"}
    assert infra.outcomes("destroy", sls, target="a", confirm=True) == {"a": "delete"}
    assert set(infra.outcomes("destroy", sls, target="main", confirm=True)) == {*NET, "c"}
    assert cloud.true_ids("role") and not cloud.true_ids("vpc", "main")
    for target, message in {"mian": "did you mean `main`", "": "`target` is empty"}.items():
        assert message in infra("destroy", sls, target=target, confirm=True)["error"]


@pytest.mark.slow
@pytest.mark.parametrize("example", ["stack", "network", "scaling", "legacy", "clc", "tpu"])
def test_no_part_is_an_orphan_and_every_kind_is_pruned(cloud, infra, no_examples, example):
    anchor = {"anchor": state("aws_iam_role.present")}
    infra.ok("apply", anchor, **BLUE)
    before = cloud.leftovers()
    infra.write("part.sls", (EXAMPLES / f"{example}.sls").read_text())
    infra.ok("apply", anchor, "part", **BLUE)
    report = infra.ok("plan", anchor, "part", **BLUE)
    assert (report["orphans"], report["notes"]) == ([], [])
    infra.write("part.sls", "")
    infra.ok("apply", anchor, "part", prune=True, confirm=True, delete_data=True, **BLUE)
    assert cloud.leftovers() == before


@pytest.mark.slow
def test_a_plan_of_a_thousand_resources_stays_under_sixty_calls(cloud, infra):
    ec2 = cloud.aws("ec2")

    def marked(name):
        marks = {"stack": "blue", "name": name, "sls": "given"}
        return {"Name": name, **{f"salt-ext:{key}": value for key, value in marks.items()}}

    sls = {}
    for v in range(5):
        block = f"10.{v}.0.0/16"
        vpc = add_vpc(ec2, marked(f"v{v}"), block)
        sls[f"v{v}"] = state("aws_vpc.present", cidr_block=block)
        for n in range(199):
            block = f"10.{v}.{n}.0/24"
            add_subnet(ec2, vpc, block, marked(f"s{v}-{n}"))
            sls[f"s{v}-{n}"] = state("aws_subnet.present", vpc=f"v{v}", cidr_block=block)
    cloud.calls.clear()
    report = infra.ok("plan", sls, **BLUE)
    assert (report["summary"], report["notes"]) == ("1000 unchanged.", [])
    assert len(cloud.calls) < 60, [each.name for each in cloud.calls]
