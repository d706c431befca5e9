"""``aws_target_group``."""

from functools import partial

from tests.support.stack import named, tags_of

PRESENT = "aws_target_group.present"
WEB = {"vpc": "main", "port": 80, "protocol": "http"}


def test_a_target_group_through_its_life(cloud, vpc, converge, refused, salt):
    present = partial(converge, PRESENT, "web", **WEB)
    present(health_check={"path": "/up"}, tags={"team": "web"})
    changed = {
        "health_check": {"matcher": 204, "port": 8080},
        "deregistration_delay": 0,
        "attributes": {"stickiness.enabled": True},
        "purge_tags": True,
    }
    present(**changed)
    client, arn = cloud.aws("elbv2"), named(cloud, "target_group", "web")
    (found,) = client.describe_target_groups()["TargetGroups"]
    assert (found["HealthCheckPath"], found["HealthCheckPort"], found["Matcher"]) == (
        "/up",
        "8080",
        {"HttpCode": "204"},
    )
    held = {
        it["Key"]: it["Value"]
        for it in client.describe_target_group_attributes(TargetGroupArn=arn)["Attributes"]
    }
    assert (held["stickiness.enabled"], held["deregistration_delay.timeout_seconds"]) == (
        "true",
        "0",
    )
    assert tags_of(client.describe_tags(ResourceArns=[arn])["TagDescriptions"][0]) == {}
    assert salt("aws_target_group.list")[0]["attributes"] == held

    assert "`port` is 80 and should be 81" in refused(PRESENT, "web", **WEB | {"port": 81})
    present(port=81, replace=True)
    assert [it["Port"] for it in client.describe_target_groups()["TargetGroups"]] == [81]
