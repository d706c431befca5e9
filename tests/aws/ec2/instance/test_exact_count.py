"""Counted instances."""

import pytest

from tests.support.stack import instance_of, tags_of

PRESENT = "aws_instance.present"


@pytest.fixture
def stranger(cloud, ec2, subnet):
    def launch(**tags):
        pairs = [{"Key": key, "Value": value} for key, value in ({"a": "b"} | tags).items()]
        reply = ec2.run_instances(
            ImageId=cloud.image,
            InstanceType="t3.micro",
            SubnetId=subnet,
            MinCount=1,
            MaxCount=1,
            TagSpecifications=[{"ResourceType": "instance", "Tags": pairs}],
        )
        return reply["Instances"][0]["InstanceId"]

    return launch


@pytest.mark.parametrize(
    ("selector", "carried"),
    [
        (None, {}),
        ("pool", {"pool": ""}),
        ({"pool": "a"}, {"pool": "a"}),
        ({"pool": None}, {"pool": ""}),
        (["pool", {"tier": 1, "live": True}], {"pool": "", "tier": "1", "live": "True"}),
        ({"pool": "*"}, {"pool": "*"}),
    ],
)
def test_new_machines_carry_what_is_counted(cloud, converge, stranger, machine, selector, carried):
    unrelated = stranger()
    machine |= {"count_tags": selector} if selector else {}

    made = converge(PRESENT, "web", exact_count="2", **machine)["instance_ids"]

    assert [tags_of(instance_of(cloud, each)) for each in made] == [{"Name": "web", **carried}] * 2
    converge(PRESENT, "web", exact_count=0, **machine)
    assert cloud.true_ids("instance") == [unrelated]


def test_a_key_alone_counts_any_value_and_keeps_it(cloud, converge, stranger, machine):
    counted = stranger(pool="blue", Name="old")

    converge(PRESENT, "web", exact_count=2, count_tags="pool", purge_tags=True, **machine)

    assert len(cloud.true_ids("instance")) == 2
    assert tags_of(instance_of(cloud, counted)) == {"pool": "blue", "Name": "old"}


def test_stopped_and_pending_machines_count(cloud, apply, salt, machine):
    (first,) = salt("aws_instance.create", "web", **machine)
    salt("aws_instance.stop", first["id"])
    cloud.faults.lag = 5
    salt("aws_instance.create", "web", wait=False, **machine)

    assert apply(PRESENT, "web", exact_count=2, **machine)["changes"] == {}
    assert len(cloud.true_ids("instance")) == 2


@pytest.mark.slow
def test_the_surplus_goes_stopped_first_then_newest(cloud, converge, salt, clock, machine):
    ids = []
    for _ in range(4):
        ids.append(salt("aws_instance.create", "web", **machine)[0]["id"])
        clock.sleep(60)
    salt("aws_instance.stop", ids[0])

    for count, left in ((3, ids[1:]), (1, ids[1:2])):
        converge(PRESENT, "web", exact_count=count, **machine)
        assert cloud.true_ids("instance") == sorted(left)


def test_auto_scaling_members_are_left_out(cloud, unchanged, ec2, subnet, machine):
    data = {"ImageId": cloud.image, "InstanceType": "t3.micro"}
    ec2.create_launch_template(LaunchTemplateName="web", LaunchTemplateData=data)
    cloud.aws("autoscaling").create_auto_scaling_group(
        AutoScalingGroupName="group",
        LaunchTemplate={"LaunchTemplateName": "web"},
        MinSize=1,
        MaxSize=1,
        VPCZoneIdentifier=subnet,
        Tags=[{"Key": "Name", "Value": "web", "PropagateAtLaunch": True}],
    )
    assert len(cloud.true_ids("instance", "web")) == 1

    unchanged(PRESENT, "web", exact_count=0, **machine)


@pytest.mark.parametrize("selector", [{}, [], 3, "", [{}], ["pool", {}], True])
@pytest.mark.parametrize("function", [PRESENT, "aws_instance.absent"])
def test_an_empty_selector_is_refused(refused, stranger, machine, function, selector):
    stranger(), stranger()

    assert "`count_tags`" in refused(function, "web", exact_count=1, count_tags=selector, **machine)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"exact_count": 1, "count_tags": {"pool": "a"}, "tags": {"pool": "b"}}, "would not count"),
        ({"exact_count": 1, "count_tags": "aws:x"}, "cannot be given"),
        ({"count_tags": "pool"}, "give `exact_count`"),
        ({"exact_count": -1}, "greater than or equal to 0"),
        ({"exact_count": True}, "needs a number"),
        ({"exact_count": 1001}, "1000"),
        ({"exact_count": 2, "private_ip": "10.0.1.9"}, "cannot share"),
        ({"exact_count": 1, "instance_ids": ["i-12345678"]}, "not both"),
    ],
)
def test_bad_counts(refused, machine, arguments, cause):
    assert cause in refused(PRESENT, "web", **machine | arguments)


def test_two_namesakes_without_a_count_fail_with_both_ids(cloud, refused, salt, machine):
    salt("aws_instance.create", "web", 2, **machine)

    for function in (PRESENT, "aws_instance.absent"):
        assert ", ".join(cloud.true_ids("instance")) in refused(function, "web", **machine)


@pytest.mark.slow
def test_a_killed_scale_up_is_not_repeated(cloud, minion, apply, machine):
    def scale(count):
        return apply(PRESENT, "web", exact_count=count, count_tags={"pool": "a"}, **machine)

    scale(2)
    cloud.faults.lag = 10
    assert minion.killed(cloud, "RunInstances", lambda: scale(5))

    assert scale(5)["result"] is True
    assert len(cloud.true_ids("instance")) == 5


def test_drift_in_several_machines_is_mended_together(cloud, converge, salt, machine):
    salt("aws_instance.create", "web", 3, **machine)

    converge(
        PRESENT,
        "web",
        **machine | {"exact_count": 3, "instance_type": "t3.large", "allow_stop": True},
        replace_batch_size=3,
    )

    assert {instance_of(cloud, each)["InstanceType"] for each in cloud.true_ids("instance")} == {
        "t3.large"
    }
    assert cloud.count_calls("StopInstances") == cloud.count_calls("StartInstances") == 1


def test_a_killed_launch_that_is_rerun_much_later_still_reaches_the_count(
    cloud, minion, apply, clock, machine
):
    def scale(count):
        return apply(PRESENT, "web", exact_count=count, **machine)

    assert minion.killed(cloud, "RunInstances", lambda: scale(1))
    clock.sleep(3600)

    assert scale(2)["result"] is True
    assert len(cloud.true_ids("instance")) == 2


class TestMachinesThatSaltExtDidNotMake:
    @pytest.mark.parametrize("count", [0, 1])
    def test_a_count_ends_one_only_with_adopt(
        self, cloud, apply, converge, refused, stranger, clock, machine, count
    ):
        (ours,) = apply(PRESENT, "web", exact_count=1, **machine)["instance_ids"]
        clock.sleep(60)
        theirs = stranger(Name="web")

        comment = refused(PRESENT, "web", exact_count=count, **machine)

        assert theirs in comment and ours not in comment and "`adopt: True`" in comment
        converge(PRESENT, "web", exact_count=count, adopt=True, **machine)
        assert cloud.true_ids("instance") == [ours] * count

    def test_a_count_does_not_replace_one(self, cloud, refused, stranger, machine):
        theirs = stranger(pool="a")
        fleet = machine | {"exact_count": 1, "count_tags": {"pool": "a"}, "replace": True}

        assert theirs in refused(PRESENT, "web", **fleet | {"image": cloud.sick_image})

    def test_a_newer_one_does_not_push_ours_out(self, apply, refused, stranger, clock, machine):
        apply("aws_instance.stopped", "web", exact_count=1, **machine)
        clock.sleep(60)
        theirs = stranger(Name="web")

        assert theirs in refused(PRESENT, "web", exact_count=1, **machine)

    def test_a_fleet_that_grew_around_one_shrinks_again(
        self, cloud, converge, stranger, clock, machine
    ):
        theirs = stranger(Name="web")
        clock.sleep(60)

        for count in (3, 1):
            converge(PRESENT, "web", exact_count=count, **machine)

        assert cloud.true_ids("instance") == [theirs]

    def test_absent_with_a_count_leaves_one(self, cloud, apply, converge, stranger, machine):
        pool = {"count_tags": {"pool": "a"}}
        apply(PRESENT, "web", exact_count=1, **pool, **machine)
        theirs = stranger(pool="a")

        result = converge("aws_instance.absent", "web", **pool)

        assert [each["id"] for each in result["left"]] == cloud.true_ids("instance") == [theirs]
        converge("aws_instance.absent", "web", adopt=True, **pool)
        assert cloud.true_ids("instance") == []


@pytest.mark.parametrize("goal", ["present", "running", "stopped", "absent"])
def test_an_empty_list_of_ids_says_that_it_selects_nothing(unchanged, machine, goal):
    comment = unchanged(f"aws_instance.{goal}", "web", instance_ids=[], **machine)["comment"]

    assert "selects nothing" in comment and "is absent" not in comment
