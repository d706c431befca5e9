"""Parameters in Parameter Store."""

import pytest

from tests.aws.data_services import ok


def test_a_parameter_keeps_what_its_state_does_not_manage(cloud, apply):
    ssm = cloud.aws("ssm")
    kept = {"AllowedPattern": r"^\d+$", "Description": "A port", "Type": "SecureString"}
    ssm.put_parameter(Name="/shop/port", Value="80", **kept)
    lost = cloud.drop_reply("PutParameter")

    ok(apply("aws_parameter.present", "/shop/port", value="8080"))
    assert lost.fired
    assert {**kept, "Version": 2}.items() <= ssm.describe_parameters()["Parameters"][0].items()

    opened = ok(apply("aws_parameter.present", "/shop/port", type="String"))
    assert "no longer encrypted" in opened["warnings"][0]
    assert ssm.get_parameter(Name="/shop/port")["Parameter"]["Value"] == "8080"


PRESENT = "aws_parameter.present"


def held(cloud):
    return cloud.aws("ssm").get_parameter(Name="shop", WithDecryption=True)["Parameter"]["Value"]


@pytest.mark.parametrize("written", ["0123", "012345670123", "12:30", "8080", "None", "[a, 0123]"])
def test_a_value_that_yaml_or_jinja_may_have_changed_is_refused(cloud, highstate, written):
    sls = f"shop:\n  {PRESENT}:\n    - type: StringList\n    - value: {written}\n"

    comment = highstate(sls).failures["shop"]

    assert ("{literal: None}" if written == "None" else "in quotes") in comment
    assert cloud.writes() == []


def test_a_plan_shows_a_plain_value_and_no_other(cloud, minion, converge):
    def shown(**arguments):
        return tuple(converge(PRESENT, "shop", **arguments)["changes"]["value"].values())

    assert shown(type="String", value="dark") == (None, "dark")
    assert shown(value="light") == ("dark", "light")
    minion.pillar["theme"] = "blue"
    assert shown(value_pillar="theme") == ("(hidden)", "(hidden), new")
    assert shown(type="SecureString", value="red") == ("(hidden)", "(hidden), new")
    assert shown(type="String", value="green") == ("(hidden)", "(hidden), new")


def test_a_string_list_takes_a_list(cloud, minion, converge, unchanged, refused):
    assert "needs `type: StringList`" in refused(PRESENT, "shop", value=["a", "b"])

    converge(PRESENT, "shop", type="StringList", value=["a", "b"])
    assert held(cloud) == "a,b"
    unchanged(PRESENT, "shop", value="a,b")
    minion.pillar["zones"] = ["b", "c"]
    converge(PRESENT, "shop", value_pillar="zones")
    assert held(cloud) == "b,c"

    assert "has a comma" in refused(PRESENT, "shop", value=["a,b"])
    assert "is empty" in refused(PRESENT, "shop", value=[])
