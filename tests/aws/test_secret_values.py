"""Passwords and secret values reach AWS, and nothing else."""

import json
import logging

import pytest

from tests.aws.data_services import DATABASE, sent
from tests.support.minion import state

VALUE = "correct-horse-battery"


def holding(value):
    return {
        "db": state("aws_rds_instance.present", password=value, **DATABASE),
        "token": state("aws_secret.present", value=value),
        "pin": state("aws_parameter.present", value=value),
    }


def from_pillar(key):
    return {
        "db": state("aws_rds_instance.present", password_pillar=key, **DATABASE),
        "token": state("aws_secret.present", value_pillar=key),
        "pin": state("aws_parameter.present", value_pillar=key),
    }


def secret(cloud):
    return cloud.aws("secretsmanager").get_secret_value(SecretId="shop")["SecretString"]


def test_no_value_reaches_a_plan_a_return_an_error_a_log_or_a_file(cloud, minion, caplog):
    caplog.set_level(logging.DEBUG)
    actions = ("CreateDBInstance", "CreateSecret", "PutParameter")
    for action in actions:
        cloud.refuse(action, "ValidationError", f"{VALUE} is not good enough")
    seen = [minion.highstate(holding(VALUE))]
    assert len(seen[0].failures) == 3

    for value in (VALUE, f"{VALUE}-2"):
        seen += [minion.highstate(holding(value), test=test).ok() for test in (True, False)]
    for kind in ("aws_rds_instance", "aws_secret", "aws_parameter"):
        seen += [minion.call(f"{kind}.get", it["id"]) for it in minion.call(f"{kind}.list")]

    assert all(VALUE in str(sent(cloud, action)[1]) for action in actions)
    assert VALUE not in str(seen)
    assert VALUE not in caplog.text
    files = [each for each in (minion.cachedir / "salt_ext").rglob("*") if each.is_file()]
    assert files
    assert not [each for each in files if VALUE.encode() in each.read_bytes()]


@pytest.mark.cli
@pytest.mark.slow
def test_a_value_from_the_pillar_is_in_none_of_salts_files_or_logs(cloud, salt_call):
    salt_call.set_pillar({"shop": {"value": VALUE}})
    sls = from_pillar("shop:value")

    finished = salt_call(*salt_call.state_arguments(sls), "-l", "debug")

    assert finished.code == 0, finished.out
    assert cloud.aws("secretsmanager").get_secret_value(SecretId="token")["SecretString"] == VALUE
    assert sent(cloud, "CreateDBInstance")[0]["MasterUserPassword"] == VALUE
    assert VALUE not in finished.out + finished.err
    files = [each for each in salt_call.root.rglob("*") if each.is_file()]
    assert {each.name for each in files if VALUE.encode() in each.read_bytes()} == {"data.sls"}


@pytest.mark.parametrize(
    ("pillar", "message"),
    [({}, "has no such key"), ({"value": ""}, "is empty"), ({"value": 1.10}, "put it in quotes")],
)
def test_an_unset_pillar_key_is_refused(cloud, highstate, pillar, message):
    failures = highstate(from_pillar("value"), pillar).failures

    assert [message in each for each in failures.values()] == [True] * 3
    assert cloud.writes() == []


def test_the_runner_reads_the_pillar_and_saves_no_value_in_a_plan(cloud, infra, tmp_path):
    infra.set_pillar({"value": {"token": VALUE}})
    sls, saved = {"shop": state("aws_secret.present", value_pillar="value")}, tmp_path / "plan"

    reports = [infra.ok("plan", sls, save=str(saved)), infra.ok("apply", sls, plan=str(saved))]

    assert json.loads(secret(cloud)) == {"token": VALUE}
    assert VALUE not in str(reports) + saved.read_text()


@pytest.mark.parametrize("kind", ["aws_secret", "aws_parameter"])
def test_two_states_do_not_take_turns_at_a_value(cloud, highstate, kind):
    values = {"first": VALUE, "same": VALUE, "other": f"{VALUE}-2"}

    results = highstate(
        {name: state(f"{kind}.present", name="shop", value=it) for name, it in values.items()}
    )

    assert list(results.failures) == ["other"]
    assert "wants something else for the value of arn:" in results.failures["other"]
    assert len([each for each in cloud.writes() if "Tag" not in each]) == 1
