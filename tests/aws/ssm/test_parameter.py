"""Parameters in Parameter Store."""

from tests.aws.data_services import ok


def test_a_parameter_keeps_what_its_state_does_not_manage(cloud, apply):
    ssm = cloud.aws("ssm")
    kept = {"AllowedPattern": r"^\d+$", "Description": "A port", "Type": "SecureString"}
    ssm.put_parameter(Name="/shop/port", Value="80", **kept)
    lost = cloud.drop_reply("PutParameter")

    ok(apply("aws_parameter.present", "/shop/port", value=8080))
    assert lost.fired
    assert {**kept, "Version": 2}.items() <= ssm.describe_parameters()["Parameters"][0].items()

    opened = ok(apply("aws_parameter.present", "/shop/port", type="String"))
    assert "no longer encrypted" in opened["warnings"][0]
    assert ssm.get_parameter(Name="/shop/port")["Parameter"]["Value"] == "8080"
