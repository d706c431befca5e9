"""A machine that was launched with a copy of our tags is not ours."""

import pytest

from tests.support.minion import state
from tests.support.stack import instance_of

pytestmark = pytest.mark.sweep

PRESENT, ABSENT = "aws_instance.present", "aws_instance.absent"


@pytest.fixture
def launch_like(cloud, ec2, clock):
    """The console's "launch more like this"."""

    def launch(instance_id):
        model = instance_of(cloud, instance_id)
        reply = ec2.run_instances(
            **{key: model[key] for key in ("ImageId", "InstanceType", "SubnetId")},
            MinCount=1,
            MaxCount=1,
            TagSpecifications=[{"ResourceType": "instance", "Tags": model["Tags"]}],
        )
        clock.sleep(600)
        return reply["Instances"][0]["InstanceId"]

    return launch


@pytest.fixture(params=["with a record", "with the marks of the first release"])
def fleet(request, ec2, apply, machine):
    """Launches machines, and returns their ids."""

    def launch(**arguments):
        ids = apply(PRESENT, "web", **machine, **arguments)["instance_ids"]
        if "first release" in request.param:
            ec2.delete_tags(Resources=ids, Tags=[{"Key": "salt-ext:record"}])
        return ids

    return launch


@pytest.mark.parametrize("stack", [{}, {"stack": "blue"}], ids=["no stack", "stack"])
def test_a_count_shrinks_past_a_copy(cloud, apply, fleet, launch_like, machine, stack):
    ours = fleet(exact_count=2, **stack)
    copy = launch_like(ours[0])

    assert apply(PRESENT, "web", exact_count=2, **machine, **stack)["instance_ids"] == ours
    assert apply(PRESENT, "web", exact_count=1, **machine, **stack)["result"] is True
    assert len(set(ours) & set(cloud.true_ids("instance"))) == 1
    assert apply(ABSENT, "web", exact_count=1, **stack)["result"] is True
    assert cloud.true_ids("instance") == [copy]


def test_a_copy_that_outlives_its_original_is_left(cloud, ec2, salt, apply, fleet, launch_like):
    (ours,) = fleet(stack="blue")
    copy = launch_like(ours)
    salt("aws_instance.delete", ours)

    assert salt("aws_instance.owned", "blue") == []
    assert apply(ABSENT, "web", stack="blue")["left"][0]["id"] == copy
    assert cloud.true_ids("instance") == [copy]


@pytest.mark.parametrize("more", [{"exact_count": 3}, {"client_token": "mine"}])
def test_a_launch_proves_itself_with_no_further_write(cloud, converge, machine, more):
    before = len(cloud.writes())

    converge(PRESENT, "web", stack="blue", **machine, **more)

    assert cloud.writes()[before:] == ["RunInstances"]


@pytest.mark.cli
@pytest.mark.slow
def test_salt_call_ends_neither_a_copy_nor_a_strangers_machine(cloud, ec2, salt_call):
    def count(number, **more):
        fleet = {"image": cloud.image, "instance_type": "t3.micro", "exact_count": number}
        return salt_call.highstate({"web": state(PRESENT, **fleet, **more)})

    def launch(tags):
        tagged = [{"ResourceType": "instance", "Tags": tags}]
        reply = ec2.run_instances(
            ImageId=cloud.image, MinCount=1, MaxCount=1, TagSpecifications=tagged
        )
        return reply["Instances"][0]["InstanceId"]

    count(2).ok()
    copy = launch(instance_of(cloud, cloud.true_ids("instance")[0])["Tags"])
    count(0).ok()
    theirs = launch([{"Key": "Name", "Value": "web"}])

    assert "`adopt: True`" in count(0).failures["web"]
    assert cloud.true_ids("instance") == sorted([copy, theirs])
