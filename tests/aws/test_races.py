"""The three races that users report. Each is run with its fix, and with the fix taken out."""

import pytest

from salt_ext.aws import removal
from salt_ext.aws.ec2.subnet import Subnet
from salt_ext.aws.iam import instance_profile
from tests.support.minion import state
from tests.support.stack import instance_of, named


class TestSubnetDeletedRightAfterItsInstance:
    @pytest.fixture
    def teardown(self, cloud, apply, highstate, machine):
        apply("aws_instance.running", "web", **machine)
        cloud.faults.lag = 5
        return lambda: highstate(
            {"web": state("aws_instance.absent"), "web-a": state("aws_subnet.absent")}
        )

    def test_both_are_gone_after_one_run(self, cloud, teardown):
        teardown().ok()

        assert cloud.true_ids("instance") == cloud.true_ids("subnet") == []
        assert cloud.count_calls("DeleteSubnet") > 1

    def test_without_the_fix(self, cloud, teardown, monkeypatch):
        monkeypatch.setattr(removal, "when_free", lambda aws, what, send, *_: send())

        assert "DependencyViolation" in teardown().failures["web-a"]
        assert len(cloud.true_ids("subnet")) == 1


class TestInstanceLaunchedRightAfterItsRole:
    @pytest.fixture
    def launch(self, cloud, highstate, machine):
        cloud.faults.lag = 5
        return lambda **more: highstate(
            {
                "role": state("aws_iam_role.present"),
                "web": state("aws_instance.running", instance_profile="role", **machine, **more),
            }
        )

    def test_one_run_launches_it_with_the_profile(self, cloud, launch):
        launch().ok()

        server = instance_of(cloud, named(cloud, "instance", "web"))
        assert server["IamInstanceProfile"]["Arn"].endswith("/role")
        assert cloud.count_calls("RunInstances") > 1

    def test_the_deadline_is_the_users(self, cloud, launch):
        comment = launch(timeout=1).failures["web"]

        assert "Waited 1 s" in comment and "IAM Instance Profile" in comment

    def test_without_the_fix(self, cloud, launch, monkeypatch):
        monkeypatch.setattr(instance_profile, "lag", lambda aws, name: None)

        assert "IAM Instance Profile" in launch().failures["web"]
        assert cloud.true_ids("instance") == []

    def test_a_profile_that_iam_lacks_is_not_waited_for(self, cloud, salt, machine):
        with pytest.raises(Exception, match="Invalid IAM Instance Profile"):
            salt("aws_instance.create", "web", instance_profile="typo", **machine)

        assert cloud.count_calls("RunInstances") == 1


class TestSubnetTaggedRightAfterItIsMade:
    @pytest.fixture
    def create(self, cloud, apply, vpc):
        cloud.faults.lag = 5
        arguments = {"vpc": "main", "cidr_block": "10.0.1.0/24", "tags": {"team": "web"}}
        return lambda: apply("aws_subnet.present", "web-a", **arguments)

    def test_it_is_never_nameless(self, cloud, create):
        names_at_birth = []
        cloud.after(
            "CreateSubnet", lambda _: names_at_birth.extend(cloud.true_ids("subnet", "web-a"))
        )

        assert create()["result"] is True
        assert names_at_birth == cloud.true_ids("subnet") != []
        assert not [it for it in cloud.calls if it.name == "CreateTags" and "'Name'" in repr(it)]

    def test_without_the_fix(self, cloud, create, monkeypatch):
        def tag_afterwards(kind, aws, name, tags, params, **_):
            new_id = aws.ec2.create_subnet(**params)["Subnet"]["SubnetId"]
            aws.ec2.create_tags(Resources=[new_id], Tags=[{"Key": "Name", "Value": name}])

        monkeypatch.setattr(Subnet, "create_once", tag_afterwards)

        assert "does not exist" in create()["comment"]
        assert len(cloud.true_ids("subnet")) == 1
        assert cloud.true_ids("subnet", "web-a") == []
