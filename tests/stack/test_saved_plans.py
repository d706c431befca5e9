"""A reviewed plan is what runs, and runs take turns."""

import json
from pathlib import Path

import pytest

from salt_ext.stack.text import render
from tests.stack.support import VPC, add_subnet, add_vpc, queues, subnet
from tests.support.minion import state
from tests.support.stack import named

SECRET = "correct-horse-battery"
LOCK = "s3://locks/blue"


@pytest.mark.slow
def test_a_saved_plan_runs_once_and_holds_no_secret(cloud, infra, tmp_path):
    path, note = tmp_path / "plan", tmp_path / "note"
    infra.write("boot.sh", f"echo {SECRET}")
    sls = """
main:
  aws_vpc.present: [cidr_block: 10.0.0.0/16, profile: {access_key: a, secret_key: {{ pillar.pw }}}]
NOTE: {file.managed: [contents: {{ pillar.pw }}]}
template:
  aws_launch_template.present: [image: {{ pillar.image }}, user_data: salt://boot.sh]
""".replace("NOTE", str(note))
    how = {"plan": str(path), "pillar": {"pw": SECRET}}
    infra.ok("plan", sls, save=str(path), stack="blue", pillar=how["pillar"])
    assert SECRET not in path.read_text() and "10.0.0.0/16" in path.read_text()
    assert path.stat().st_mode & 0o777 == 0o600

    assert "pillar have changed" in infra("apply", **how | {"pillar": {"pw": "x"}})["error"]
    assert "another `stack`" in infra("apply", stack="green", **how)["error"]
    infra.write("boot.sh", "reboot")
    assert "files or the pillar have changed" in infra("apply", **how)["error"]
    assert cloud.writes() == [] and not note.exists()

    infra.write("boot.sh", f"echo {SECRET}")
    assert infra.ok("apply", **how)["totals"]["create"] == 2
    assert infra.ok("plan", sls, stack="blue", pillar=how["pillar"])["summary"] == "3 unchanged."
    assert "was create, and is now unchanged" in infra("apply", **how)["error"]


@pytest.mark.slow
def test_a_saved_plan_is_refused_when_the_cloud_has_changed(cloud, infra, tmp_path, monkeypatch):
    path, ec2 = str(tmp_path / "plan"), cloud.aws("ec2")
    infra.ok("apply", VPC | {"a": subnet(1), "b": subnet(2), "c": subnet(3)}, stack="blue")
    sls = VPC | {"a": subnet(1, tags={"tier": "web"}), "new": subnet(4), "c": subnet(3)}
    infra.ok("plan", sls, stack="blue", prune=True, save=path)
    tag = {"Resources": [named(cloud, "subnet", "a")], "Tags": [{"Key": "tier", "Value": "db"}]}
    ec2.create_tags(**tag)
    cloud.calls.clear()
    assert "aws_subnet.present a is update, but not as it was" in infra("apply", plan=path)["error"]
    ec2.delete_tags(**tag)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("AWS_DEFAULT_REGION", "eu-west-1")
        assert "another account, region" in infra("apply", plan=path)["error"]
    assert cloud.writes() == []
    assert infra.ok("apply", plan=path)["summary"].startswith("1 created, 1 updated, 1 deleted")


def test_a_saved_plan_deletes_nothing_that_turns_up_while_it_runs(cloud, infra, tmp_path):
    path, ec2 = str(tmp_path / "plan"), cloud.aws("ec2")
    theirs = add_vpc(ec2, {})
    infra.ok("plan", VPC | {"late": state("aws_subnet.absent")}, save=path)
    cloud.after("CreateVpc", lambda _: add_subnet(ec2, theirs, "10.99.1.0/24", {"Name": "late"}))
    assert "saved plan does not delete" in infra("apply", plan=path)["states"][1]["comment"]
    assert cloud.true_ids("subnet", "late")


@pytest.mark.slow
def test_a_saved_plan_is_refused_for_new_data_and_not_for_more(cloud, infra, no_examples, tmp_path):
    path, s3 = tmp_path / "plan", cloud.aws("s3")
    infra.ok("apply", queues("a", "b") | {"files": state("aws_s3_bucket.present")}, stack="blue")
    how = {"stack": "blue", "prune": True, "delete_data": True, "save": str(path)}
    assert "loses" not in render(infra.ok("plan", queues("a", "b"), **how), False)
    s3.put_object(Bucket="files", Key="one", Body=b"1")
    cloud.calls.clear()
    assert (
        "did not say that aws_s3_bucket files would lose" in infra("apply", plan=str(path))["error"]
    )
    assert cloud.writes() == []

    path.chmod(0o644)
    assert "\n    loses " in render(infra.ok("plan", queues("a", "b"), **how), False)
    assert path.stat().st_mode & 0o777 == 0o600
    s3.put_object(Bucket="files", Key="two", Body=b"2")
    infra.ok("apply", plan=str(path))
    assert not cloud.true_ids("bucket")


def test_data_that_arrives_while_a_saved_plan_runs_is_kept(cloud, infra, tmp_path):
    path, s3 = str(tmp_path / "plan"), cloud.aws("s3")
    s3.create_bucket(Bucket="files")
    infra.ok("plan", VPC | {"files": state("aws_s3_bucket.absent")}, delete_data=True, save=path)
    cloud.after("CreateVpc", lambda _: s3.put_object(Bucket="files", Key="one", Body=b"1"))
    assert "saved plan loses no data" in infra("apply", plan=path)["states"][1]["comment"]
    assert cloud.true_ids("bucket")


def test_a_plan_that_the_first_release_saved_still_runs(cloud, infra, tmp_path, write):
    path = tmp_path / "plan"
    write(
        "small", "main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}\njobs: aws_sqs_queue.present"
    )
    # The digest of a place holds the sandbox's port, so only that one is made anew.
    infra.ok("plan", "small", stack="red", save=str(path))
    old = json.loads(Path(__file__).with_name("first_release.plan").read_text())
    path.write_text(json.dumps(old | {"places": json.loads(path.read_text())["places"]}))
    infra.ok("apply", plan=str(path))
    assert cloud.true_ids("vpc", "main") and cloud.true_ids("queue")


def test_a_plan_of_global_kinds_is_saved_without_a_region(cloud, infra, tmp_path, monkeypatch):
    for name in ("AWS_DEFAULT_REGION", "AWS_REGION"):
        monkeypatch.delenv(name, raising=False)
    infra.ok("plan", {"role": state("aws_iam_role.present")}, save=str(tmp_path / "plan"))
    infra.ok("apply", plan=str(tmp_path / "plan"))
    assert cloud.count_calls("CreateRole") == 1


def test_other_files_are_no_plans_and_a_failed_plan_is_not_saved(cloud, infra, tmp_path):
    path = tmp_path / "plan"
    assert infra("plan", {"a": subnet(1)}, save=str(path))["retcode"] == 1
    assert "There is no file" in infra("apply", plan=str(path))["error"]
    path.write_text("mine")
    assert "not a plan" in infra("apply", plan=str(path))["error"]
    assert "not a saved plan" in infra("plan", VPC, save=str(path))["error"]
    assert path.read_text() == "mine"


@pytest.mark.slow
def test_a_run_holds_the_lease_from_start_to_end_and_stops_if_it_loses_it(cloud, infra):
    s3, key = cloud.aws("s3"), {"Bucket": "locks", "Key": "blue"}
    s3.create_bucket(Bucket="locks")

    def record():
        return json.load(s3.get_object(**key)["Body"])

    holders, sls = [], VPC | {"a": subnet(1), "b": subnet(2)}
    infra.set_pillar({"aws": {"lock": LOCK, "lock_wait": 5}})
    infra.ok("plan", sls)
    assert cloud.writes() == []
    cloud.after("CreateSubnet", lambda _: holders.append(record()["holder"]), times=2)
    infra.ok("apply", sls)
    assert len(holders) == 2 and all(holders) and record()["holder"] is None
    assert cloud.count_calls("GetObject") == 1

    def take(_):
        s3.put_object(Body=json.dumps(record() | {"holder": "ci@other", "term": 9000}), **key)
        cloud.world.clock.sleep(60)

    cloud.after("DeleteSubnet", take)
    infra.set_pillar({"aws": {"lock_wait": 5}})
    report = infra("destroy", sls, confirm=True, lock=LOCK)
    assert report["retcode"] == 1 and cloud.count_calls("Delete*") == 1
    assert "Another run has taken the lock" in report["states"][-1]["comment"]
    for command in ("apply", "drift"):
        assert "held by ci@other" in infra(command, sls, lock=LOCK)["error"]
