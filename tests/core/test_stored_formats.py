"""What users have stored must go on opening. These literals never change; new formats add cases."""

import os

from tests.support.stack import instance_of

TOKEN = "6f1c1e0a-3b52-4c0e-9d57-0c6a1f6f2a11"


def test_an_open_intent_of_version_1_is_honoured(cloud, minion, apply, clock):
    main = {"cidr_block": "10.0.0.0/16"}
    # The folder's name is a digest of the endpoint, whose port varies.
    assert minion.killed(cloud, "CreateVpc", lambda: apply("aws_vpc.present", "main", **main))
    (written,) = (minion.cachedir / "salt_ext/journal/v1").glob("*/open.*")
    written.unlink()
    cloud.reset(clock=clock)
    stored = written.parent / f"open.747354f83eb6b671d2a813f9.{TOKEN}"
    stored.write_text(
        '{"name": "main", "account": "123456789012", "request": "d38f4dcd7bc623a748b27755", '
        '"count": 1, "ids": [], "tokens": []}'
    )
    os.utime(stored, (clock.time(), clock.time()))

    assert apply("aws_vpc.present", "main", **main)["result"] is True

    (create,) = (call for call in cloud.calls if call.name == "CreateVpc")
    assert {"Key": "salt-ext:token", "Value": TOKEN} in create.params["TagSpecifications"][0][
        "Tags"
    ]


def tagged(kind, **tags):
    pairs = [{"Key": key.replace("_", "salt-ext:"), "Value": value} for key, value in tags.items()]
    return [{"ResourceType": kind, "Tags": pairs}]


def test_old_marks_that_fit_two_resources_delete_neither(cloud, apply):
    for _ in range(2):
        cloud.aws("ec2").create_vpc(
            CidrBlock="10.0.0.0/16", TagSpecifications=tagged("vpc", Name="main", _token=TOKEN)
        )

    for goal in ("present", "absent"):
        assert "More than one VPC" in apply(f"aws_vpc.{goal}", "main")["comment"]

    assert len(cloud.true_ids("vpc")) == 2


def test_an_instance_marked_for_a_restart_is_started(cloud, apply):
    ec2, tags = cloud.aws("ec2"), tagged("instance", Name="web", _restart="pending")
    ec2.run_instances(ImageId=cloud.image, MinCount=1, MaxCount=1, TagSpecifications=tags)
    ec2.stop_instances(InstanceIds=cloud.true_ids("instance"))

    apply("aws_instance.present", "web")

    assert instance_of(cloud, *cloud.true_ids("instance"))["State"]["Name"] == "running"


def test_the_address_of_a_nat_gateway_is_known_by_its_name(cloud, apply):
    tags = tagged("elastic-ip", Name="out (NAT gateway)", _token=TOKEN)
    cloud.aws("ec2").allocate_address(Domain="vpc", TagSpecifications=tags)

    apply("aws_nat_gateway.absent", "out")

    assert cloud.leftovers() == []
