"""A destroy deletes only what salt-ext made or adopted, and counts what of that it leaves."""

import pytest

from salt_ext.stack.text import render
from tests.stack.support import VPC, add_subnet, add_vpc, queues, subnet
from tests.support.minion import state
from tests.support.stack import named

pytestmark = pytest.mark.slow

NET = VPC | {"a": subnet(1), "b": subnet(2)}


def left(report):
    assert report["retcode"] == 1 and report["totals"]["left"] == len(report["left"])
    return sorted(each["name"] for each in report["left"])


@pytest.mark.parametrize("how", [{}, {"stack": "blue"}])
def test_a_resource_that_a_state_only_found_goes_only_with_adopt(cloud, infra, how):
    theirs = add_vpc(cloud.aws("ec2"), {"Name": "main"}, "10.0.0.0/16")
    infra.ok("apply", NET, **how)
    report = infra.ok("destroy", NET, confirm=True, **how)
    assert cloud.leftovers() == [f"vpc {theirs}"] and report["left"] == []
    assert "adopt" in render(report, False)
    infra.ok("destroy", NET, confirm=True, adopt=True, **how)
    assert cloud.leftovers() == []


@pytest.mark.parametrize("how", [{}, {"stack": "blue"}])
def test_what_a_run_has_adopted_is_destroyed(cloud, infra, how):
    add_vpc(cloud.aws("ec2"), {"Name": "main"}, "10.0.0.0/16")
    cloud.calls.clear()
    assert infra.outcomes("plan", NET, adopt=True, **how)["main"] == "update"
    assert cloud.writes() == []
    infra.ok("apply", NET, adopt=True, **how)
    infra.ok("destroy", NET, confirm=True, **how)
    assert cloud.leftovers() == []


@pytest.mark.parametrize(
    ("made", "destroyed", "way_on"),
    [({}, {"stack": "blue"}, {"adopt": True}), ({"stack": "blue"}, {}, {"stack": "blue"})],
)
def test_what_was_made_under_another_stack_setting_is_left(cloud, infra, made, destroyed, way_on):
    infra.ok("apply", NET, **made)
    report = infra("destroy", NET, confirm=True, **destroyed)
    assert left(report) == ["a", "b", "main"] and len(cloud.leftovers()) == 3
    text = render(report, False)
    assert "3 left" in text and text.count("{}={}".format(*next(iter(way_on.items())))) == 3
    infra.ok("destroy", NET, confirm=True, **destroyed | way_on)
    assert cloud.leftovers() == []


def test_another_stack_of_the_same_files_is_not_counted(cloud, infra):
    infra.ok("apply", NET, stack="blue")
    report = infra.ok("destroy", NET, stack="green", confirm=True)
    assert report["left"] == [] and "The stack green owns nothing here" in report["summary"]


def test_orphans_and_held_back_states_are_left(cloud, infra):
    infra.ok("apply", queues("a", "dropped", "held"), stack="blue")
    sls = queues("a") | {"held": state("aws_sqs_queue.present", unless=[{"fun": "test.true"}])}
    report = infra("destroy", sls, stack="blue", confirm=True)
    assert left(report) == ["dropped", "held"] and "add prune=True" in render(report, False)
    infra.ok("destroy", queues("a"), stack="blue", confirm=True, prune=True)
    assert cloud.leftovers() == []


@pytest.mark.parametrize("blocked", [False, True])
@pytest.mark.parametrize("by", ["state", "mark"])
def test_one_protected_resource_refuses_the_whole_destroy(cloud, infra, by, blocked):
    safe = {"main": state("aws_vpc.present", cidr_block="10.0.0.0/16", protect=True)}
    sls = NET | queues("jobs")
    infra.ok("apply", sls | safe if by == "mark" else sls)
    if blocked:
        add_subnet(cloud.aws("ec2"), named(cloud, "vpc", "main"), "10.0.9.0/24", {})
    sls |= safe if by == "state" else {}
    cloud.calls.clear()
    for confirm in (False, True):
        report = infra("destroy", sls, confirm=confirm)
        assert "aws_vpc main (vpc-" in report["error"] and "`target`" in report["error"]
    assert report["retcode"] == 1 and cloud.writes() == []
    infra.ok("destroy", sls, confirm=True, target="jobs,a")
    assert not cloud.true_ids("subnet", "a") and cloud.true_ids("subnet", "b")


def test_an_old_state_is_protected_and_counted_too(cloud, infra):
    old = {"main": state("boto_vpc.present", cidr_block="10.0.0.0/16")}
    infra.ok("apply", old)
    assert left(infra("destroy", old, stack="blue", confirm=True)) == ["main"]


def test_the_last_saltenv_to_destroy_a_resource_deletes_it(cloud, infra, saltenvs):
    sls = """
main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}
{{ saltenv }}: {aws_subnet.present: [vpc: main, cidr_block: 10.0.{{ saltenv | length }}.0/24]}
both: aws_sqs_queue.present
"""
    for name, folder in saltenvs.items():
        (folder / "app.sls").write_text(sls)
        infra.ok("apply", "app", saltenv=name, stack="shop")
    report = infra("destroy", "app", saltenv="dev", stack="shop", confirm=True)
    assert left(report) == ["both", "main"] and "the saltenv prod declares" in str(report["left"])
    assert len(cloud.leftovers()) == 3 and not cloud.true_ids("subnet", "dev")
    infra.ok("destroy", "app", saltenv="prod", stack="shop", confirm=True)
    assert cloud.leftovers() == []


def test_what_a_file_outside_the_run_declares_too_is_left(cloud, infra, write):
    write("other", queues("both", "theirs"))
    infra.ok("apply", "other", stack="shop")
    infra.ok("apply", queues("both", "mine"), stack="shop")
    assert left(infra("destroy", "given", stack="shop", confirm=True)) == ["both"]
    assert len(cloud.leftovers()) == 2
    infra.ok("destroy", "other", stack="shop", confirm=True)
    assert cloud.leftovers() == []


def test_what_a_missing_file_has_declared_too_needs_retire(cloud, infra, write):
    other = write("other", queues("both"))
    infra.ok("apply", "other", stack="shop")
    other.unlink()
    infra.ok("apply", queues("both"), stack="shop")
    report = infra("destroy", "given", stack="shop", confirm=True)
    assert left(report) == ["both"] and "add retire=other" in render(report, False)
    infra.ok("destroy", "given", stack="shop", confirm=True, retire="other")
    assert cloud.leftovers() == []


def test_a_default_group_that_cannot_go_keeps_only_its_own_vpc(cloud, infra):
    theirs = add_vpc(cloud.aws("ec2"), {})
    groups = {
        f"in {vpc}": state("aws_security_group.present", name="default", vpc=vpc, adopt=True)
        for vpc in ("main", theirs)
    }
    infra.ok("apply", VPC | groups, stack="blue")

    outcomes = infra.outcomes("destroy", VPC | groups, stack="blue", confirm=True)

    assert outcomes[f"in {theirs}"] == "failed"
    assert theirs in cloud.true_ids("vpc") and not cloud.true_ids("vpc", "main")
