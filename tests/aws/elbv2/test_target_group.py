"""``aws_target_group``."""

from functools import partial

import pytest
from salt.exceptions import CommandExecutionError

from tests.aws.elbv2.serving import Served
from tests.support.leftovers import check_pruned
from tests.support.minion import state
from tests.support.stack import named, tags_of

pytestmark = pytest.mark.sweep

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


@pytest.fixture
def served(cloud):
    return Served(cloud.aws("elbv2"))


@pytest.fixture
def machines(cloud, front, salt):
    """The ids of the instances one, two and sick, of which the last fails its health checks."""
    sick = cloud.add_image("ami-0fedcba9876543210", sick=True)
    launch = {
        "InstanceType": "t3.micro",
        "SubnetId": front.subnets["a"],
        "MinCount": 1,
        "MaxCount": 1,
    }
    return {
        name: front.ec2.run_instances(
            ImageId=sick if name == "sick" else cloud.image,
            TagSpecifications=[
                {"ResourceType": "instance", "Tags": [{"Key": "Name", "Value": name}]}
            ],
            **launch,
        )["Instances"][0]["InstanceId"]
        for name in ("one", "two", "sick")
    }


BALANCER = {
    "subnets": ["a", "b"],
    "scheme": "internal",
    "listeners": [
        {"port": 80, "target_group": "web", "rules": [{"paths": "/a", "target_group": "web"}]}
    ],
}


@pytest.fixture
def in_use(machines, highstate):
    """The group ``web`` with the target ``one``, behind a listener and a rule."""
    group = state(
        PRESENT, **WEB, targets="one", health_check={"path": "/up"}, deregistration_delay=7
    )
    highstate({"web": group, "front": state("aws_load_balancer.present", **BALANCER)}).ok()


def test_new_targets_are_healthy_before_old_ones_leave(cloud, front, served, machines, in_use):
    arn, samples = served.groups()["web"]["TargetGroupArn"], served.sample(cloud)
    cloud.faults.lag = 20
    lost = [cloud.drop_reply(each) for each in ("RegisterTargets", "DeregisterTargets")]

    front.converge(PRESENT, "web", targets=["two", {"id": machines["two"], "port": 81}])

    assert served.targets(arn) == [(machines["two"], 80), (machines["two"], 81)]
    assert min(samples) >= 1 and all(each.fired for each in lost)
    front.converge(PRESENT, "web", targets=[])
    assert served.targets(arn) == []


def test_a_target_that_never_gets_healthy_displaces_none(served, machines, in_use, apply):
    for _ in range(2):
        result = apply(PRESENT, "web", targets="sick", timeout=20)
        assert f"{machines['sick']}:80, unhealthy" in result["comment"]
        assert served.fewest() == 1


def test_register_waits_for_health_and_deregister_for_draining(
    cloud, served, machines, in_use, salt
):
    arn, cloud.faults.lag = served.groups()["web"]["TargetGroupArn"], 3

    salt("aws_target_group.register", "web", ["two", {"id": "one", "port": 81}])
    assert len(served.targets(arn, "healthy")) == 3
    salt("aws_target_group.deregister", "web", "one")
    assert served.targets(arn) == [(machines["two"], 80)]

    cloud.calls.clear()
    salt("aws_target_group.register", "web", "two")
    salt("aws_target_group.deregister", "web", "one")
    assert cloud.writes() == []
    for targets, words in (
        ([], "is empty"),
        ("typo", "No instance"),
        ("10.0.0.9", "`target_type`"),
    ):
        with pytest.raises(CommandExecutionError, match=words):
            salt("aws_target_group.deregister", "web", targets)


def test_addresses_in_a_group_that_no_listener_uses_are_not_waited_for(front, served, salt):
    front.converge(PRESENT, "web", **WEB, target_type="ip", targets="10.0.0.9")
    salt("aws_target_group.register", "web", "10.0.0.10", timeout=1)
    held = served.targets(served.groups()["web"]["TargetGroupArn"])
    assert held == [("10.0.0.10", 80), ("10.0.0.9", 80)]
    assert "Give `targets`" not in front.converge(PRESENT, "web", port=81, replace=True)["comment"]


def check_replaced(served, machine_ids):
    groups = served.groups()
    arn = groups["web"]["TargetGroupArn"]
    assert sorted(groups) == ["blue", "green", "web"]
    assert (groups["web"]["Port"], groups["web"]["HealthCheckPath"]) == (81, "/up")
    assert served.forwards() == [{arn: 1}, {arn: 1}]
    assert served.targets(arn) == [(each, 81) for each in sorted(machine_ids)]
    attributes = served.client.describe_target_group_attributes(TargetGroupArn=arn)["Attributes"]
    assert {"Key": "deregistration_delay.timeout_seconds", "Value": "7"} in attributes


def test_a_group_in_use_is_replaced_with_no_gap(cloud, served, machines, in_use, highstate):
    states = {
        "web": state(PRESENT, port=81, replace=True),
        "front": state("aws_load_balancer.present", **BALANCER),
    }
    samples, cloud.faults.lag = served.sample(cloud), 3

    plan, done = highstate(states, test=True), highstate(states).ok()

    assert [plan[it]["changes"] for it in states] == [done[it]["changes"] for it in states]
    assert done["web"]["action"] == "replace" and min(samples) == 1
    check_replaced(served, [machines["one"]])
    cloud.calls.clear()
    highstate(states).ok()
    assert cloud.writes() == []


def test_a_replace_moves_the_auto_scaling_group_and_keeps_its_members(
    cloud, front, served, machines, in_use, highstate
):
    template = state("aws_launch_template.present", image=cloud.image, instance_type="t3.micro")
    sizes = {"min_size": 1, "max_size": 1, "health_check_type": "ELB"}
    group = state(
        "aws_asg.present", launch_template="web", subnets="a", target_groups="web", **sizes
    )
    highstate({"web": template, "fleet": group}).ok()
    (member,) = cloud.serving("fleet")
    front.unchanged(PRESENT, "web", targets="one")
    samples, cloud.faults.lag = served.sample(cloud), 3

    front.converge(PRESENT, "web", port=81, replace=True, targets="two")

    assert min(samples) == 2 and cloud.serving("fleet") == [member]
    check_replaced(served, [machines["two"], member])
    assert highstate({"fleet": group}).ok()["fleet"]["changes"] == {}


@pytest.mark.parametrize(
    ("call", "skip"),
    [
        ("DeleteTargetGroup", 0),
        *(
            pytest.param(call, skip, marks=pytest.mark.slow)
            for call, times in {
                "AddTags": 1,
                "CreateTargetGroup": 2,
                "RegisterTargets": 2,
                "ModifyListener": 6,
                "DeregisterTargets": 2,
            }.items()
            for skip in range(times)
        ),
        pytest.param("DeleteTargetGroup", 1, marks=pytest.mark.slow),
    ],
)
def test_a_killed_replace_is_finished_from_another_machine(
    cloud, front, served, machines, in_use, minion, call, skip
):
    def run():
        return minion.apply(PRESENT, "web", port=81, replace=True)

    samples = served.sample(cloud)
    assert minion.killed(cloud, call, run, skip=skip)
    minion.forget()

    front.converge(PRESENT, "web", port=81, replace=True)

    check_replaced(served, [machines["one"]])
    assert min(samples) == 1


def test_a_replace_whose_targets_stay_unhealthy_moves_no_traffic_and_can_be_undone(
    cloud, front, served, in_use, apply
):
    arn, samples = served.groups()["web"]["TargetGroupArn"], served.sample(cloud)

    result = apply(PRESENT, "web", port=81, replace=True, targets="sick", timeout=20)

    assert "The traffic still goes to web" in result["comment"]
    front.converge(PRESENT, "web", port=80, targets="one")
    assert (served.forwards(), len(served.groups())) == ([{arn: 1}, {arn: 1}], 3)
    assert min(samples) == 1


def test_a_replace_that_cannot_move_its_users_gives_another_way(front, served, in_use, salt):
    def refused(**arguments):
        comment = front.refused(PRESENT, "web", replace=True, **arguments)
        assert "second target group" in comment
        return comment

    assert "another `protocol`" in refused(protocol="TCP")
    assert "Give `targets`" in refused(target_type="ip")
    salt("aws_load_balancer.set_marks", "front", {"stack": "other"})
    assert "load balancer front" in refused(port=81)


def test_a_prune_takes_out_the_targets_that_left_the_file(infra, served, machines):
    def held():
        return served.targets(served.groups()["web"]["TargetGroupArn"])

    assert check_pruned(infra, PRESENT, "web", WEB, {"targets": ["one"]}, held) == []


def test_targets_come_after_the_instances_that_they_name(cloud, front, infra, served):
    launch = state("aws_instance.running", image=cloud.image, instance_type="t3.micro", subnet="a")
    group = state(PRESENT, **WEB, targets=["x", {"id": "y", "port": 81}])

    infra.ok("plan", {"web": group, "x": launch, "y": launch})
    infra.ok("apply", {"web": group, "x": launch, "y": launch})

    held = served.targets(served.groups()["web"]["TargetGroupArn"])
    assert sorted(port for _, port in held) == [80, 81]


def test_a_replace_keeps_the_shares_of_other_groups_and_a_login(cloud, front, served, in_use):
    web, listener = served.groups()["web"]["TargetGroupArn"], front.listeners()[80]["ListenerArn"]
    shares = [{"TargetGroupArn": web, "Weight": 9}, {"TargetGroupArn": front.blue, "Weight": 1}]
    names = ("Issuer", "AuthorizationEndpoint", "TokenEndpoint", "UserInfoEndpoint", "ClientId")
    login = dict.fromkeys(names, "https://login.test")
    front.elbv2.modify_listener(
        ListenerArn=listener,
        DefaultActions=[
            {"Type": "authenticate-oidc", "AuthenticateOidcConfig": login, "Order": 1},
            {"Type": "forward", "ForwardConfig": {"TargetGroups": shares}, "Order": 2},
        ],
    )

    front.converge(PRESENT, "web", port=81, replace=True, attributes={"stickiness.enabled": True})

    new = served.groups()["web"]["TargetGroupArn"]
    assert sorted(served.forwards(), key=len) == [{new: 1}, {new: 9, front.blue: 1}]
    actions = front.listeners()[80]["DefaultActions"]
    assert [each["Type"] for each in actions] == ["authenticate-oidc", "forward"]


def test_a_replace_under_a_stack_can_be_saved_and_leaves_no_orphan(infra, served, machines):
    def files(port):
        group = state(PRESENT, **WEB | {"port": port}, targets="one", replace=True)
        return {"web": group, "front": state("aws_load_balancer.present", **BALANCER)}

    infra.ok("apply", files(80), stack="blue")
    saved = str(infra.root / "replace.plan")
    infra.ok("plan", files(81), stack="blue", save=saved)

    infra.ok("apply", plan=saved)

    infra.ok("drift", files(81), stack="blue")
    assert served.targets(served.groups()["web"]["TargetGroupArn"]) == [(machines["one"], 81)]


def test_a_name_registers_no_host_of_another_stack(cloud, front, served, salt):
    host = {"image": cloud.image, "instance_type": "t3.micro", "subnet": "a"}
    front.converge("aws_instance.running", "host", stack="blue", **host)
    (blue,) = cloud.true_ids("instance")
    front.converge("aws_instance.running", "host", stack="green", **host)
    front.converge(PRESENT, "web", **WEB, stack="blue")
    front.converge(PRESENT, "shared", **WEB)

    salt("aws_target_group.register", "web", "host")
    with pytest.raises(CommandExecutionError, match="stacks blue and green"):
        salt("aws_target_group.register", "shared", "host")

    assert served.targets(served.groups()["web"]["TargetGroupArn"]) == [(blue, 80)]
    assert served.targets(served.groups()["shared"]["TargetGroupArn"]) == []
