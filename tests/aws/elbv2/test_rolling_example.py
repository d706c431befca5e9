"""``examples/rolling``: an orchestration updates two instances while one of them always serves."""

import contextlib
import threading

import pytest

from salt_ext.sandbox import Faults
from tests.aws.elbv2.serving import Served
from tests.support.cli import Cli, SaltRun

pytestmark = [pytest.mark.cli, pytest.mark.slow]


@contextlib.contextmanager
def watching(read):
    """Gives a list that gains ``read()`` many times a second."""
    samples, done = [], threading.Event()

    def watch():
        while not done.wait(0.05):
            samples.append(read())

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()


def roll(cli):
    pillar = "pillar={instance_type: t3.small}"
    finished = cli("state.orchestrate", "rolling", pillar, program="salt-run")
    assert finished.code == 0, finished.out
    (results,) = finished.data["data"].values()
    return {each["__id__"] for each in results.values() if each["changes"]}


def check_roll(cli, aws):
    SaltRun(cli).ok("apply", "rolling.servers")
    served, ec2 = Served(aws("elbv2")), aws("ec2")
    cli("aws_target_group.register", "app-targets", "[app-1, app-2]")
    arn = served.groups()["app-targets"]["TargetGroupArn"]

    def registered_states():
        return [
            it["TargetHealth"]["State"]
            for it in served.client.describe_target_health(TargetGroupArn=arn)[
                "TargetHealthDescriptions"
            ]
        ]

    with watching(registered_states) as samples:
        assert {"drain app-1", "drain app-2"} <= roll(cli)

    assert min(each.count("healthy") for each in samples) == 1
    assert not any("unused" in each for each in samples), "one was stopped before it had drained"
    assert registered_states() == ["healthy", "healthy"]
    listed = ec2.describe_instances()["Reservations"]
    assert [it["InstanceType"] for each in listed for it in each["Instances"]] == ["t3.small"] * 2
    assert not any(each.startswith(("drain", "update")) for each in roll(cli))


def test_on_the_lagging_sandbox(cloud, salt_call):
    cloud.reset(Faults(lag=0.5))
    check_roll(salt_call, cloud.aws)


def test_no_server_is_drained_while_the_other_cannot_serve(cloud, salt_call):
    salt_call.configure(aws={"consistency_window": 1})
    SaltRun(salt_call).ok("apply", "rolling.servers")
    cloud.aws("ec2").stop_instances(InstanceIds=cloud.true_ids("instance", "app-2"))
    cloud.calls.clear()

    pillar = "pillar={instance_type: t3.small}"
    finished = salt_call("state.orchestrate", "rolling", pillar, program="salt-run")

    assert finished.code != 0 and "can send no traffic" in finished.out
    assert cloud.writes() == []


def test_on_an_untouched_moto(moto, tmp_path):
    cli = Cli(tmp_path / "minion")
    cli.set_pillar(
        {"image": moto("ec2").describe_images(Owners=["amazon"])["Images"][0]["ImageId"]}
    )
    check_roll(cli, moto)

    served = Served(moto("elbv2"))
    for port in (8081, 8082):
        group = {"aws_target_group.present": [{"port": port}, {"replace": True}]}
        cli.highstate({"app-targets": group}).ok()
        (found,) = served.groups().values()
        assert (found["Port"], served.forwards()) == (port, [{found["TargetGroupArn"]: 1}])
        assert served.fewest() == 2
