"""Groups and their launch sources never end or cut the wrong thing."""

from functools import partial

import pytest

from salt_ext.stack import text
from tests.aws.autoscaling.helpers import NEW_IMAGE, group_of, member_ids, ok, refused, versions
from tests.support.minion import state
from tests.support.stack import census, instance_of, named


def network(colour):
    block = f"10.{len(colour)}.0.0"
    subnet = {"vpc": colour, "cidr_block": f"{block}/24", "zone": "us-east-1a"}
    return {
        colour: state("aws_vpc.present", cidr_block=f"{block}/16"),
        f"{colour}-a": state("aws_subnet.present", **subnet),
        f"{colour}-app": state("aws_security_group.present", vpc=colour),
    }


def app(cloud, colour, source="launch_template", size=0, **machine):
    machine = {"image": cloud.image, "instance_type": "t3.micro"} | machine
    group = {"vpc": colour, "subnets": [f"{colour}-a"], "min_size": size, "max_size": size}
    return {
        "source": state(f"aws_{source}.present", name="app", **machine),
        "app": state("aws_asg.present", **{source: "app"}, **group, tags={"Name": "app-server"}),
    }


def old_app(cloud, colour, inline=False, **machine):
    machine = {"image_id": cloud.image, "instance_type": "t3.micro"} | machine
    group = {"launch_config_name": "app", "subnet_names": [f"{colour}-a"], "min_size": 0}
    if inline:
        return {"app": state("boto_asg.present", **group, max_size=0, launch_config=[machine])}
    return {
        "source": state("boto_lc.present", name="app", **machine),
        "app": state("boto_asg.present", **group, max_size=0),
    }


SPELLINGS = {
    "template": app,
    "configuration": partial(app, source="launch_config"),
    "old": old_app,
    "old inline": partial(old_app, inline=True),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.slow
def test_a_namesake_in_another_vpc_and_its_source_are_left_alone(cloud, infra, spelling):
    blue, green = (network(it) | SPELLINGS[spelling](cloud, it) for it in ("blue", "green"))
    infra.ok("apply", blue)
    before = cloud.leftovers(), group_of(cloud, "app")

    assert infra.outcomes("destroy", green, confirm=True)["app"] == "left"
    assert infra.outcomes("apply", green)["app"] == "failed"
    assert infra.outcomes("destroy", green, confirm=True)["app"] == "left"

    assert (cloud.leftovers(), group_of(cloud, "app")) == before
    infra.ok("destroy", blue, confirm=True)
    assert cloud.leftovers() == []


def test_a_template_is_not_moved_from_under_a_group_in_another_vpc(cloud, highstate, apply):
    blue = app(cloud, "blue", security_groups=["blue-app"])
    highstate(network("blue") | network("green") | blue).ok()
    template = partial(apply, "aws_launch_template.present", "app", security_groups=["green-app"])

    refused(cloud, template, "another VPC", "Auto Scaling group app")
    refused(cloud, partial(apply, "aws_asg.present", "app", subnets=["green-a"]), "another VPC")
    old = old_app(cloud, "green", inline=True)
    refused(cloud, lambda: highstate(old)["app"], "another VPC")


def test_a_configuration_that_contradicts_the_state_is_left(cloud, apply):
    machine = {"image": cloud.image, "instance_type": "t3.micro"}
    cloud.aws("autoscaling").create_launch_configuration(
        LaunchConfigurationName="app", ImageId=cloud.image, InstanceType="m5.large"
    )
    ok(apply("aws_launch_config.present", "own", **machine, stack="shop"))

    result = ok(apply("aws_launch_config.absent", "app", **machine))
    ok(apply("aws_launch_config.absent", "own", instance_type="m5.large", stack="shop"))

    assert "'m5.large'" in str(result["warnings"])
    assert cloud.leftovers() == ["launch_config app"]


def test_an_empty_place_never_widens_a_delete(cloud, highstate, apply):
    highstate(network("blue") | app(cloud, "blue")).ok()
    for function, place in [
        ("aws_asg.absent", "vpc"),
        ("aws_asg.absent", "subnets"),
        ("boto_asg.absent", "subnet_names"),
    ]:
        refused(cloud, partial(apply, function, "app", **{place: None}), f"`{place}` is empty")
    nothing = {"tags": None, "purge_tags": True, "replace_instances": [], "target_groups": None}
    assert ok(apply("aws_asg.present", "app", **nothing))["changes"] == {}


@pytest.mark.parametrize("source", ["launch_template", "launch_config"])
@pytest.mark.slow
def test_an_undeclared_group_keeps_its_source_and_what_that_names(cloud, infra, highstate, source):
    machine = {"security_groups": ["blue-app"], "instance_profile": "role"}
    states = network("blue") | {"role": state("aws_iam_role.present")}
    states |= app(cloud, "blue", source, **machine)
    highstate(states).ok()
    del states["app"]
    cloud.calls.clear()

    for report in (infra("destroy", states), infra("destroy", states, confirm=True)):
        comments = {each["id"]: each["comment"] for each in report["states"]}
        assert report["retcode"] and "Auto Scaling group app" in comments["source"]
    for kind, name in (("security_group", "blue-app"), ("iam_role", "role"), ("subnet", "blue-a")):
        absent = {name: state(f"aws_{kind}.absent")}
        assert "Auto Scaling group app" in highstate(absent).failures[name]

    assert cloud.writes() == []


def test_a_plan_lets_go_what_an_earlier_state_takes_off_the_group(cloud, web, highstate):
    web.up(0)
    machine = {"image": cloud.image, "instance_type": "t3.micro"}
    states = {
        "next": state("aws_launch_config.present", **machine),
        "web": state("aws_asg.present", launch_config="next", load_balancers=[]),
        "template": state("aws_launch_template.absent", name="web"),
        "balancer": state("aws_elb.absent", name="web"),
    }
    staying = states | {"web": state("aws_asg.present", cooldown=9)}

    assert list(highstate(staying, test=True).failures) == ["template", "balancer"]
    assert highstate(states, test=True).ok().changes == highstate(states).ok().changes
    left = [each for each in cloud.leftovers() if "/salt-ext/launch-configurations/" not in each]
    assert sorted(left) == ["asg web", "launch_config next"]


def test_a_misspelt_type_fails_before_anything_changes(cloud, web, apply):
    web.up(1, replace_outdated=True)
    ok(apply("aws_launch_config.present", "old", image=cloud.image, instance_type="t3.micro"))
    typo = {"image": cloud.image, "instance_type": "t3.mciro"}
    for run in (
        partial(apply, "aws_launch_template.present", "web", **typo),
        partial(apply, "aws_launch_config.present", "old", **typo, replace=True),
        partial(web.present, mixed_instances_policy={"instance_types": ["t3.small", "t3.mciro"]}),
    ):
        refused(cloud, run, "'t3.mciro'")
        refused(cloud, partial(run, test=True), "'t3.mciro'")

    cloud.refuse("DescribeInstanceTypeOfferings", "UnauthorizedOperation", status=403, times=9)
    assert "could not be checked" in str(web.template(instance_type="t3.small")["warnings"])
    assert versions(cloud)[-1]["InstanceType"] == "t3.small"


@pytest.mark.parametrize(
    ("function", "first", "later"),
    [
        ("aws_launch_template.present", {"user_data": "a"}, {"user_data": "b"}),
        ("aws_launch_template.present", {"monitoring": True}, {"monitoring": False}),
        ("aws_asg.present", {"max_size": 2}, {"max_size": 3}),
        ("aws_asg.present", {"launch_template": "web"}, {"launch_config": "old"}),
        ("aws_asg.present", {"launch_template": "web"}, None),
        ("boto_asg.present", {"max_size": 2}, {"max_size": 3}),
    ],
)
def test_two_states_never_take_turns(cloud, web, highstate, apply, function, first, later):
    web.template()
    web.template(instance_type="t3.small")
    ok(apply("aws_launch_config.present", "old", image=cloud.image, instance_type="t3.micro"))
    ok(web.present(min_size=0, max_size=0))
    both = {"launch_config_name": "old", "min_size": 0} if function.startswith("boto") else {}
    later = later or {"launch_template": "web", "launch_template_version": 1}
    states = {
        "one": state(function, name="web", **first, **both),
        "two": state(function, name="web", **later, **both),
    }

    assert "The state one" in highstate(states).failures["two"]
    cloud.calls.clear()
    for test in (True, False):
        assert "The state one" in highstate(states, test=test).failures["two"]

    assert cloud.writes() == []
    highstate(states | {"two": states["one"]}).unchanged()


@pytest.mark.slow
def test_a_plan_names_every_machine_that_would_end(cloud, infra):
    def shown(command, states):
        report = infra.ok(command, network("blue") | states)
        return text.render(report, color=False)

    infra.ok("apply", network("blue") | app(cloud, "blue", size=2))
    labels = [f"app-server ({each})" for each in member_ids(cloud, "app")]
    rolled = app(cloud, "blue", size=2, image=cloud.add_image(NEW_IMAGE))
    rolled["app"]["aws_asg.present"].append({"replace_outdated": True})

    roll = shown("plan", rolled)
    assert "2 new, each serving before an old one ends" in roll
    smaller, none = (shown("plan", app(cloud, "blue", size=size)) for size in (1, 0))
    assert "ends 1 of" in smaller
    for plan in (roll, smaller, none, shown("destroy", rolled)):
        assert all(each in plan for each in labels), plan


def test_a_stack_owns_the_group_and_not_its_members(cloud, infra, salt):
    config = {"old": app(cloud, "blue", "launch_config")["source"]}
    infra.ok("apply", network("blue") | app(cloud, "blue", size=1) | config, stack="shop")
    (member,) = member_ids(cloud, "app")

    keys = [tag["Key"] for tag in instance_of(cloud, member)["Tags"]]
    assert not [key for key in keys if key.startswith("salt-ext:")]
    kinds = ("asg", "launch_template", "launch_config", "instance")
    assert [len(salt(f"aws_{kind}.owned", "shop")) for kind in kinds] == [1, 1, 1, 0]

    infra.ok("apply", network("blue"), stack="shop", prune=True, confirm=True)
    assert set(census(cloud)) == {"vpc", "subnet", "security_group"}
    assert named(cloud, "vpc", "blue")
