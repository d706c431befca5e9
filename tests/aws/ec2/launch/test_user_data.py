"""User data that is rendered with ``template`` and ``context``."""

import base64

import pytest

from tests.support.minion import state

PRESENT = "aws_instance.present"


@pytest.fixture
def held(cloud, ec2):
    def read():
        (only,) = cloud.true_ids("instance")
        reply = ec2.describe_instance_attribute(InstanceId=only, Attribute="userData")
        return base64.b64decode(reply["UserData"]["Value"]).decode()

    return read


def test_it_is_rendered_once_compared_and_never_shown(
    cloud, minion, converge, refused, held, machine
):
    minion.write("boot.sh", "#!/bin/sh\necho {{ word }} {{ pillar.image }}\n")
    machine |= {"user_data": "salt://boot.sh", "template": "jinja"}

    result = converge(PRESENT, "web", context={"word": "hunter2{{ 7 }}"}, **machine)
    assert held() == "#!/bin/sh\necho hunter2{{ 7 }} " + f"{cloud.image}\n"
    assert "hunter2" not in str(result)

    machine["context"] = {"word": "hunter3"}
    assert "hunter" not in refused(PRESENT, "web", **machine)
    assert "hunter" not in str(converge(PRESENT, "web", allow_stop=True, **machine))
    assert held() == f"#!/bin/sh\necho hunter3 {cloud.image}\n"


def test_without_template_braces_stay(converge, held, machine):
    converge(PRESENT, "web", user_data="echo {{ a }}", **machine)

    assert held() == "echo {{ a }}"


def test_what_cannot_be_rendered_launches_nothing(refused, machine):
    for arguments, cause in (
        ({"context": {"a": 1}}, "needs `template`"),
        ({"template": "jinja"}, "'a' is undefined"),
        ({"template": "jinga"}, "jinga"),
        ({"template": "jinja", "context": {"a": "x" * 17000}}, "EC2 takes 16384"),
    ):
        comment = refused(PRESENT, "web", user_data="hunter2 {{ a }}", **machine, **arguments)
        assert cause in comment and "hunter2" not in comment


@pytest.mark.cli
@pytest.mark.slow
def test_grains_reach_it_under_salt_call(cloud, salt_call, held):
    salt_call.write("boot.sh", "echo {{ word }} {{ grains.id }}\r\n")
    boot = {"user_data": "salt://boot.sh", "template": "jinja", "context": {"word": "from"}}

    salt_call.highstate(
        {"web": state(PRESENT, image=cloud.image, instance_type="t3.micro", **boot)}
    ).ok()

    assert held() == "echo from test\n"
