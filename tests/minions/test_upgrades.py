"""Neither a newer salt-ext nor a newer master stops a machine or rolls a group."""

import base64
from pathlib import Path

import pytest

from tests.minions.boot import SCRIPT
from tests.support.minion import state

RELEASED = Path(__file__).with_name("released_user_data.txt").read_text()
"""What the first release made of SCRIPT and MINION under Salt 3007."""
MINION = {
    "master": "salt.example.com",
    "master_key": "-----BEGIN PUBLIC KEY-----\n"
    "MCowBQYDK2VwAyEAGb9ECWmEzf6FQbrBZ9w7lshQhqowtrbLDFw4rXAxZuE=\n-----END PUBLIC KEY-----",
}
KINDS = ("aws_instance", "aws_launch_template", "aws_launch_config")


@pytest.fixture
def present(cloud, apply):
    def run(kind, **more):
        launch = {"image": cloud.image, "instance_type": "t3.micro", "user_data": SCRIPT}
        return apply(f"{kind}.present", "web", **launch | more)

    return run


def differs(result):
    """An instance and a launch configuration refuse the change that a template makes."""
    return "user_data" in result["changes"] or "user_data" in result["comment"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("made_with", [{"user_data": RELEASED}, {"minion": MINION}], ids=list)
def test_only_a_change_of_the_state_is_a_change(cloud, present, salt_version, kind, made_with):
    salt_version("3007.1")
    assert present(kind, **made_with)["result"] is True
    cloud.calls.clear()

    for master in ("3007.1", "3007.13", "3008.4"):
        salt_version(master)
        again = present(kind, minion=MINION)
        assert (again["result"], again["changes"], cloud.writes()) == (True, {}, [])
    edits = [{"version": 3006}, {"grains": {"a": 1}}, {"installer": {"sha256": "0" * 64}}]
    for edit in edits:
        assert differs(present(kind, minion=MINION | edit, test=True)), edit
    assert differs(present(kind, minion=MINION, user_data=SCRIPT + "date\n", test=True))


def test_a_released_version_stays_and_a_script_that_was_edited_is_drift(present):
    kind = "aws_launch_template"
    present(kind, user_data=RELEASED)
    assert present(kind, minion=MINION | {"version": 3007})["changes"] == {}

    present(kind, user_data=RELEASED.replace("systemctl enable", "systemctl disable"))
    assert differs(present(kind, minion=MINION | {"version": "3007.1"}))
    assert differs(present(kind, minion=MINION)), "the pin was taken out"
    present(kind, user_data=RELEASED.replace("systemctl enable", "systemctl disable"))
    assert differs(present(kind, minion=MINION))


def test_a_templates_next_version_takes_the_bootstrap_of_today(cloud, present, salt_version):
    present("aws_launch_template", user_data=RELEASED)
    salt_version("3008.2")

    present("aws_launch_template", minion=MINION, instance_type="t3.small")

    (latest,) = cloud.aws("ec2").describe_launch_template_versions(
        LaunchTemplateName="web", Versions=["$Latest"]
    )["LaunchTemplateVersions"]
    assert b"newest=3008.2\n" in base64.b64decode(latest["LaunchTemplateData"]["UserData"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_master_launches_no_newer_minion_and_leaves_one_that_runs(
    cloud, infra, office, salt_version, kind
):
    minion = {"master": "salt", "version": "3007.13"}
    launch = {"image": cloud.image, "instance_type": "t3.micro", "minion": minion}
    sls = {"web": state(f"{kind}.present", **launch)}

    salt_version("3007.2")
    assert "the master runs Salt 3007.2" in str(infra("apply", sls)) and cloud.writes() == []
    salt_version("3007.13")
    infra.ok("apply", sls)
    salt_version("3007.2")
    assert infra.outcomes("apply", sls) == {"web": "unchanged"}
