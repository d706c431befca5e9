"""What a balancer or a group uses is not deleted under it."""

import pytest

from tests.support.minion import state


@pytest.mark.slow
def test_a_target_group_stays_while_an_undeclared_balancer_uses_it(cloud, front):
    rule = {"paths": "/new", "target_groups": [{"name": "blue"}, {"name": "green", "weight": 0}]}
    listener = {"port": 80, "target_group": "blue", "rules": [rule]}
    place = {"subnets": ["a", "b"], "scheme": "internal"}
    front.converge("aws_load_balancer.present", "front", listeners=listener, **place)

    for name in ("blue", "green"):
        assert "load balancer front" in front.refused("aws_target_group.absent", name)
    moved = {"vpc": "main", "protocol": "TCP", "replace": True, "adopt": True}
    assert "load balancer front" in front.refused("aws_target_group.present", "green", **moved)

    front.converge("aws_load_balancer.present", "front", listeners=listener | {"rules": []})
    front.converge("aws_target_group.absent", "green")
    assert cloud.true_ids("target_group") == [front.blue]


@pytest.fixture
def fleet(cloud, front, highstate):
    """A classic balancer and a group, both named ``web``, in one subnet."""
    group = {"launch_template": "web", "min_size": 0, "max_size": 1, "subnets": "a"}
    states = [
        state("aws_elb.present", name="web", subnets="a", scheme="internal", listeners=80),
        state(
            "aws_launch_template.present", name="web", image=cloud.image, instance_type="t3.micro"
        ),
        state("aws_asg.present", name="web", load_balancers="web", target_groups="blue", **group),
    ]
    highstate({f"state {at}": each for at, each in enumerate(states)}).ok()


def test_what_a_group_uses_stays_and_a_subnet_names_both_namesakes(front, fleet, salt):
    for function, name in (
        ("aws_target_group.absent", "blue"),
        ("aws_elb.absent", "web"),
        ("boto_elb.absent", "web"),
    ):
        assert "group web" in front.refused(function, name)
    staying = {
        (it["kind"], it["name"]) for it in salt("aws_subnet.dependents", "a") if not it["leaving"]
    }
    assert staying == {("aws_elb", "web"), ("aws_asg", "web")}


def test_a_destroy_names_the_balancer_and_deletes_nothing(cloud, front, infra):
    place = {"subnets": ["a", "b"], "scheme": "internal"}
    listener = {"port": 80, "target_group": "blue"}
    front.converge("aws_load_balancer.present", "front", listeners=listener, **place)
    held = cloud.leftovers()

    for confirm in (False, True):
        report = infra(
            "destroy", {"blue": state("aws_target_group.present", adopt=True)}, confirm=confirm
        )
        assert report["retcode"] and "load balancer front" in report["states"][0]["comment"]
    assert cloud.leftovers() == held
