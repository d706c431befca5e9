"""The real salt-run, with no daemon, and with parallel states."""

import os
import shutil
import signal
import threading

import pytest

from salt_ext.sandbox import Faults
from tests.stack.support import VPC, add_group, add_subnet, add_vpc, backwards, subnet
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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_reviewed_prune_under_a_lock(cloud, salt_call, salt_run, tmp_path):
    cloud.aws("s3").create_bucket(Bucket="locks")
    how, plan = ("stack=blue", "lock=s3://locks/blue"), tmp_path / "plan"
    kept = VPC | {"a": subnet(1)}
    salt_run("infra.apply", salt_call.sls_name(kept | {"b": subnet(2), "c": subnet(3)}), *how)
    renamed = named(cloud, "subnet", "b")

    sls = salt_call.sls_name(kept | {"web": subnet(2, renamed_from="b")})
    shown = salt_run("infra.plan", sls, *how, "prune=True", f"save={plan}", "--out=infra").out
    assert "- aws_subnet c (orphan, subnet-" in shown and "name: b -> web" in shown
    salt_run("infra.apply", f"plan={plan}")
    assert named(cloud, "subnet", "web") == renamed and not cloud.true_ids("subnet", "c")
    assert "no longer holds" in salt_run("infra.apply", f"plan={plan}", code=1).data["error"]
    assert salt_run("infra.output", sls, "stack=blue").data["outputs"]["web"]["id"] == renamed

    salt_run("infra.destroy", sls, *how, "confirm=True")
    assert not cloud.true_ids("subnet", "a") and not cloud.true_ids("vpc", "main")


@pytest.mark.slow
def test_parallel_states_do_not_take_turns(cloud, salt_call, salt_run):
    sls = VPC | {
        "a": subnet(1, tags={"tier": "web"}),
        "again": subnet(1, name="a", tags={"tier": "db"}),
        "b": subnet(2),
        "first": state("aws_route_table.present", vpc="main", subnets=["b"]),
    }
    sls["second"] = sls["first"]
    for _ in range(2):
        cloud.calls.clear()
        report = salt_run("infra.apply", salt_call.sls_name(sls), code=1).data
        failed = {it["id"]: it["comment"] for it in report["states"] if it["outcome"] == "failed"}
        assert failed.keys() == {"again", "second"}
        assert "The state a (" in failed["again"] and "The state first (" in failed["second"]
    assert cloud.writes() == []


@pytest.mark.slow
def test_ctrl_c_stops_every_fork_and_says_what_is_left(cloud, salt_call, salt_run):
    nets = {name: subnet(n, map_public_ip=True) for n, name in enumerate("abc")}
    sls = salt_call.sls_name(VPC | nets)
    process = salt_call.start("infra.apply", sls, "parallel=2", program="salt-run")
    # A terminal sends it to the whole group.
    together = threading.Barrier(2, lambda: os.killpg(process.pid, signal.SIGINT), timeout=60)
    cloud.after("CreateSubnet", lambda _: together.wait(), times=2)
    finished = salt_call.finish(process)
    assert "Traceback" not in finished.err and finished.code == 1, finished.err
    assert finished.data["summary"].startswith("Interrupted: 1 created, 2 failed, 1 skipped.")
    assert all(each["changes"] for each in finished.data["states"][:3])
    assert cloud.count_calls("ModifySubnetAttribute") == 0
    salt_run("infra.apply", sls)
    assert len(cloud.leftovers()) == 4
