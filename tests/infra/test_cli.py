"""The real salt-run, with no daemon, and with parallel states."""

import shutil
import threading

import pytest

from salt_ext.sandbox import Faults
from tests.infra.support import add_group, add_subnet, add_vpc, backwards
from tests.support.minion import state
from tests.support.stack import check_stack, named

pytestmark = pytest.mark.cli


@pytest.fixture
def salt_run(salt_call):
    def run(*arguments, code=0):
        finished = salt_call(*arguments, program="salt-run")
        assert "Traceback" not in finished.out + finished.err, finished.err
        assert finished.code == code, finished.out + finished.err
        return finished

    # As on a machine where no master has ever run.
    shutil.rmtree(salt_call.cachedir / "proc")
    return run


def test_the_life_of_a_stack_that_is_written_backwards(cloud, salt_call, salt_run):
    cloud.reset(Faults(lag=0.5, seed=3))
    sls, ec2 = salt_call.sls_name(backwards("stack")), cloud.aws("ec2")

    assert salt_run("infra.plan", sls).data["totals"]["create"] == 7
    assert cloud.writes() == []

    # None of these three gets its reply until all have been sent.
    together = threading.Barrier(3, timeout=60)
    for call in ("CreateSubnet", "CreateSecurityGroup", "CreateInternetGateway"):
        cloud.after(call, lambda _: together.wait())
    applied = salt_run("infra.apply", sls)
    assert not together.broken
    assert "[7/7]" in applied.err and "aws_instance demo-server: created" in applied.err
    assert cloud.count_calls("GetCallerIdentity") == 1
    check_stack(cloud)

    stranger = add_vpc(ec2, {"Name": "stranger"}, "10.20.0.0/16")
    theirs = {stranger, add_group(ec2, stranger, "demo-web")}
    theirs.add(add_subnet(ec2, stranger, "10.20.1.0/24", {"Name": "theirs"}))
    cloud.calls.clear()
    assert salt_run("infra.drift", sls).data["drifted"] == []
    vpc = named(cloud, "vpc", "demo-vpc")
    ec2.create_tags(Resources=[vpc], Tags=[{"Key": "team", "Value": "{{ on }}"}])
    drifted = salt_run("infra.drift", sls, "--out=infra", code=2)
    assert f"~ aws_vpc demo-vpc ({vpc})\n    tags.team: {{{{ on }}}} -> platform" in drifted.out

    salt_run("infra.export", "vpc=demo-vpc", f"path={salt_call.states}/found.sls")
    assert salt_run("infra.apply", "found").data["summary"] == "5 unchanged."
    assert salt_run("infra.destroy", sls).data["totals"]["delete"] == 7
    assert cloud.writes() == []

    salt_run("infra.destroy", sls, "confirm=True")
    assert {each.split()[1] for each in cloud.leftovers()} == theirs


def test_forks_keep_requisites_conditions_and_failures(cloud, salt_call, salt_run):
    def group(peer):
        return state(
            "aws_security_group.present", vpc="main", ingress=[{"ports": 1, "group": peer}]
        )

    cloud.refuse("CreateSubnet", "SubnetLimitExceeded")
    sls = {
        "host": state("aws_instance.running", subnet="net", image=cloud.image),
        "net": state("aws_subnet.present", vpc="main", cidr_block="10.0.1.0/24"),
        "a": group("b"),
        "b": group("a"),
        "rescue": state("aws_iam_role.present", onfail=["net"]),
        "idle": state("aws_iam_role.present", onfail=["a"]),
        "guarded": state("aws_iam_role.present", unless=[{"fun": "test.true"}]),
        "main": state("aws_vpc.present", cidr_block="10.0.0.0/16"),
        "aside": state("test.succeed_with_changes", parallel=True, onchanges=["main"]),
        "before": state("test.succeed_with_changes", prereq=["last"]),
        "last": state("aws_iam_role.present"),
    }
    report = salt_run("infra.apply", salt_call.sls_name(sls), code=1).data
    assert {each["id"]: each["outcome"] for each in report["states"]} == {
        **dict.fromkeys(("a", "b", "rescue", "main", "last"), "create"),
        **dict.fromkeys(("idle", "guarded"), "unchanged"),
        **dict.fromkeys(("aside", "before"), "update"),
        "net": "failed",
        "host": "skipped",
    }
    assert cloud.true_ids("role") == sorted(named(cloud, "role", n) for n in ("rescue", "last"))
    assert named(cloud, "security_group", "a") != named(cloud, "security_group", "b")
