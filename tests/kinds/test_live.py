"""`make live` itself, with fake credentials against the sandbox."""

import io
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from salt_ext.sandbox import Faults
from salt_ext.sandbox.aws.client import ACCESS_KEY, SECRET_KEY
from salt_ext.sandbox.aws.wire import ACCOUNT
from tests.kinds.examples import AWS_KINDS, Life, short, sls
from tests.kinds.judge import Judge
from tests.kinds.live import __main__ as program
from tests.kinds.live.scope import LEFT_OUT, Place, costly, life_of
from tests.kinds.targets import InSandbox
from tests.kinds.witnesses import WITNESSES
from tests.support.environment import only_the_sandbox

# The edits by hand are plain boto3 calls, which do not wait for a busy service.
pytestmark = pytest.mark.orderly

OTHER_ACCOUNT = "210987654321"
RUNNABLE = [
    kind for kind in AWS_KINDS if kind in WITNESSES and "create" not in LEFT_OUT.get(kind, ())
]


@pytest.fixture
def live(cloud, minion, monkeypatch, tmp_path, capsys):
    """The program in this process, on the fast clock. Gives its exit code and what it printed."""
    monkeypatch.setattr(program, "InProcess", lambda _: minion)

    def run(*arguments, typed=ACCOUNT):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        code = program.main([*arguments, "--folder", str(tmp_path)])
        return code, capsys.readouterr().out

    return run


@pytest.fixture
def make(cloud, tmp_path):
    """The real `make live`, with the environment that runs these tests for its own."""

    def start(arguments):
        venv = [f"VENV={sys.prefix}", "-o", f"{sys.prefix}/.ready"]
        return subprocess.Popen(
            ["make", "live", *venv, f"ARGS={arguments} --folder {tmp_path}"],
            cwd=Path(__file__).parents[2],
            env=only_the_sandbox(cloud),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    return start


@pytest.mark.parametrize("typed", ["", "yes", ACCOUNT[:-1], OTHER_ACCOUNT])
def test_only_the_right_account_id_lets_it_start(cloud, live, typed):
    code, out = live("aws_subnet", typed=typed)

    assert code == program.REFUSED and "Nothing was changed" in out
    assert re.search(r"aws_vpc sx\w+-main\n +aws_route_table .*\n +aws_subnet .*\nTo go ahead", out)
    assert ACCOUNT not in out
    assert [it.name for it in cloud.calls] == ["GetCallerIdentity"] * (typed == OTHER_ACCOUNT)


def test_nothing_costly_or_foreign_is_declared_without_the_flag():
    place = Place("111122223333", "eu-west-1", zones=("eu-west-1a", "eu-west-1b"))
    for kind in AWS_KINDS:
        life, gaps = life_of(kind, "sx00000000", place, with_costly=False)
        assert "create" in gaps or costly([*life.all_needs, life.own]) == [], kind
        assert all("sx00000000" in each.name for each in (*life.all_needs, life.own)), kind
        assert not re.search(f"us-east-1|example.com|{ACCOUNT}|{OTHER_ACCOUNT}", repr(life)), kind


def test_what_is_costly_is_skipped_and_says_so(cloud, live):
    code, out = live("aws_nat_gateway", "aws_parameter")

    assert code == 0, out
    assert "skipped aws_nat_gateway create: costly" in out and "ok      aws_parameter drift" in out
    assert {call.service for call in cloud.calls if call.write} == {"ssm"}


@pytest.mark.slow
def test_a_failure_is_cleaned_up_and_reported_without_secrets(cloud, live, tmp_path):
    words = f"arn:aws:iam::{ACCOUNT}:user/someone, {ACCESS_KEY}, {SECRET_KEY}, {ACCOUNT}"
    cloud.refuse("ModifySubnetAttribute", "UnauthorizedOperation", words)

    code, _ = live("aws_subnet", "aws_key_pair")

    (report,) = (path.read_text() for path in tmp_path.glob("report-*"))
    assert code == program.FAILED and cloud.leftovers() == []
    assert "FAILED  aws_subnet create" in report and "ok      aws_key_pair delete" in report
    assert "(caller)" in report
    assert not re.search(f"someone|{ACCESS_KEY}|{SECRET_KEY}|{ACCOUNT}", report)


@pytest.mark.slow
def test_what_cannot_be_removed_stops_the_run_and_is_remembered(cloud, live, monkeypatch):
    refusal = cloud.refuse("DeleteKeyPair", "UnauthorizedOperation", times=99)

    code, out = live("aws_key_pair", "aws_vpc")
    assert code == program.FAILED and "Resources are left" in out
    assert "CreateVpc" not in cloud.writes()

    refusal.times = 0
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("AWS_DEFAULT_REGION", "eu-west-1")
        assert live("--clean")[0] == program.REFUSED
    assert live("--clean", typed=OTHER_ACCOUNT)[0] == program.REFUSED and cloud.leftovers()
    assert live("--clean")[0] == 0 and cloud.leftovers() == []
    assert "has left anything" in live("--clean", typed="")[1]


def test_a_lost_folder_is_cleaned_by_its_stack_and_only_that(cloud, live, minion):
    place = Place(ACCOUNT, "us-east-1")
    ours, theirs = (life_of(kind, "sx00000000", place)[0] for kind in ("aws_vpc", "aws_key_pair"))
    minion.highstate(sls(theirs.states)).ok()
    before = cloud.leftovers()
    minion.highstate(sls(ours.states, stack="sx00000000")).ok()
    minion.forget()

    live("aws_key_pair", "aws_vpc", "--clean", "sx00000000")

    assert cloud.leftovers() == before


def test_two_runs_do_not_share_a_folder(cloud, live, tmp_path):
    with filelock.FileLock(tmp_path / "lock"):
        assert live()[0] == program.REFUSED
    assert cloud.calls == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", RUNNABLE, ids=short)
def test_live_leaves_the_examples_namesakes_alone(cloud, live, minion, kind):
    theirs, judge = Life.of(kind), Judge(InSandbox(minion, cloud))
    minion.highstate(sls(theirs.states)).ok()

    def held():
        new_in_each_read = {"ResponseMetadata": None, "LatestRestorableTime": None}
        found = [it | new_in_each_read for each in theirs.states for it in judge.held(each)]
        return cloud.leftovers(), found

    before = held()

    code, out = live(kind, "--costly")

    assert code == 0 and f"ok      {kind} delete" in out, out[out.find("FAILED") :]
    assert held() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "call"),
    [
        ("subnet", "CreateSubnet"),
        ("nat_gateway", "AllocateAddress"),
        ("instance", "StopInstances"),
        ("iam_role", "CreateInstanceProfile"),
        ("dns_record", "CreateHostedZone"),
        ("s3_bucket", "CreateBucket"),
        ("rds_instance", "CreateDBSubnetGroup"),
        ("asg", "PutLifecycleHook"),
    ],
)
def test_the_next_run_cleans_up_after_a_kill(cloud, live, minion, kind, call):
    cloud.reset(Faults(lag=1))

    assert minion.killed(cloud, call, lambda: live(f"aws_{kind}", "--costly"))
    assert cloud.leftovers()

    code, out = live("aws_key_pair")
    assert code == 0 and cloud.leftovers() == [], out


@pytest.mark.cli
@pytest.mark.slow
def test_make_live_refuses_another_account_and_survives_signals(cloud, make):
    def run(arguments, typed=ACCOUNT, sent=None):
        process = make(arguments)
        cloud.after("CreateSubnet", lambda _: os.killpg(process.pid, sent), times=int(bool(sent)))
        out, _ = process.communicate(f"{typed}\n", timeout=300)
        return process.returncode, out

    code, out = run("aws_subnet", typed=OTHER_ACCOUNT)
    assert code and "another account" in out and cloud.writes() == []

    code, out = run("aws_subnet", sent=signal.SIGTERM)
    assert code and "interrupted" in out and cloud.leftovers() == [], out

    code, out = run("aws_subnet", sent=signal.SIGKILL)
    assert code == -signal.SIGKILL and len(cloud.leftovers()) == 2

    code, out = run("aws_key_pair")
    assert code == 0 and cloud.leftovers() == [], out
    assert "cleaned aws_subnet" in out and "ok      aws_key_pair delete" in out
