"""Only what was declared is rolled out, and a new version changes only what is declared."""

import base64
from functools import partial

import pytest

from tests.aws.autoscaling.helpers import (
    NEW_IMAGE,
    converges,
    group_of,
    images,
    member_ids,
    ok,
    refused,
    versions,
)
from tests.support.minion import state
from tests.support.stack import instance_of


def fleet(cloud, group=(), **template):
    machine = {"image": cloud.image, "instance_type": "t3.micro"} | template
    sizes = {"min_size": 1, "max_size": 1, "replace_outdated": True}
    return {
        "template": state("aws_launch_template.present", name="web", **machine),
        "web": state("aws_asg.present", launch_template="web", **sizes, **dict(group)),
    }


def add_by_hand(cloud):
    ec2 = cloud.aws("ec2")
    ec2.create_key_pair(KeyName="stranger")
    ec2.create_launch_template_version(
        LaunchTemplateName="web", SourceVersion="1", LaunchTemplateData={"KeyName": "stranger"}
    )


def keys(cloud):
    return [instance_of(cloud, each).get("KeyName") for each in member_ids(cloud, "web")]


def test_a_version_added_by_hand_is_drift_and_the_fleet_stays(cloud, minion, highstate):
    highstate(fleet(cloud)).ok()
    old = member_ids(cloud, "web")
    add_by_hand(cloud)
    minion.forget()

    planned = highstate(fleet(cloud), test=True).ok()
    done = highstate(fleet(cloud)).ok()

    assert planned.changes == done.changes and list(done.changes) == ["template"]
    assert "Version 2 of launch template web was added outside" in done["template"]["comment"]
    assert (member_ids(cloud, "web"), keys(cloud)) == (old, [None])
    assert group_of(cloud, "web")["LaunchTemplate"]["Version"] == "1"
    first, _, latest = versions(cloud)
    assert latest == first
    highstate(fleet(cloud)).unchanged()

    highstate(fleet(cloud, image=cloud.add_image(NEW_IMAGE))).ok()
    assert (images(cloud, "web"), keys(cloud)) == ([NEW_IMAGE], [None])


def test_a_declared_change_does_not_carry_a_hand_edit_along(cloud, infra):
    infra.ok("apply", fleet(cloud))
    add_by_hand(cloud)
    new = fleet(cloud, image=cloud.add_image(NEW_IMAGE))

    assert set(infra.outcomes("plan", new).values()) == {"update"}
    infra.ok("apply", new)

    assert (images(cloud, "web"), keys(cloud), len(versions(cloud))) == ([NEW_IMAGE], [None], 3)


@pytest.mark.parametrize("how", ["undeclared", "$Latest", "unmarked"])
def test_the_latest_version_is_followed_where_none_is_declared(cloud, highstate, how):
    states = fleet(cloud, {"launch_template_version": "$Latest"} if how == "$Latest" else ())
    if how == "unmarked":
        data = {"ImageId": cloud.image, "InstanceType": "t3.micro"}
        cloud.aws("ec2").create_launch_template(LaunchTemplateName="web", LaunchTemplateData=data)
    highstate(states).ok()
    add_by_hand(cloud)
    if how == "undeclared":
        del states["template"]

    assert list(highstate(states).ok().changes) == ["web"]

    assert (keys(cloud), len(versions(cloud))) == (["stranger"], 2)


def test_a_version_of_add_version_is_ours(cloud, highstate, salt):
    highstate(fleet(cloud)).ok()
    cloud.aws("ec2").create_key_pair(KeyName="ops")
    salt("aws_launch_template.add_version", "web", key_name="ops")

    assert list(highstate(fleet(cloud)).ok().changes) == ["web"]

    assert keys(cloud) == ["ops"]


def test_a_new_version_keeps_all_that_is_not_declared(cloud, apply):
    disk = {"VolumeType": "io2", "VolumeSize": 500, "Iops": 20000, "Encrypted": True}
    data = {
        "ImageId": cloud.image,
        "CreditSpecification": {"CpuCredits": "standard"},
        "MetadataOptions": {"HttpTokens": "optional", "HttpPutResponseHopLimit": 2},
        "Placement": {"AvailabilityZone": "us-east-1a"},
        "BlockDeviceMappings": [
            {"DeviceName": "/dev/sdf", "Ebs": disk},
            {"DeviceName": "/dev/sdg", "Ebs": {"VolumeSize": 8}},
        ],
        "TagSpecifications": [{"ResourceType": "volume", "Tags": [{"Key": "a", "Value": "b"}]}],
    }
    cloud.aws("ec2").create_launch_template(LaunchTemplateName="web", LaunchTemplateData=data)
    given = {
        "volumes": [{"device_name": "/dev/sdf", "type": "io1", "iops": 20000}],
        "metadata_options": {"http_tokens": "required"},
        "tenancy": "dedicated",
        "instance_tags": {"c": "d"},
    }

    converges(cloud, partial(apply, "aws_launch_template.present", "web", **given))

    expected, latest = versions(cloud)
    expected["BlockDeviceMappings"][0]["Ebs"]["VolumeType"] = "io1"
    expected["MetadataOptions"]["HttpTokens"] = "required"
    expected["Placement"]["Tenancy"] = "dedicated"
    own = {"ResourceType": "instance", "Tags": [{"Key": "c", "Value": "d"}]}
    expected["TagSpecifications"].append(own)
    assert latest == expected


def test_an_image_parameter_is_resolved_now_or_left_to_ec2(cloud, highstate, apply):
    publish = partial(cloud.aws("ssm").put_parameter, Name="/golden", Type="String", Overwrite=True)
    publish(Value=cloud.image)
    late = fleet(cloud, image="resolve:ssm:/golden", resolve_image_at_launch=True)

    highstate(fleet(cloud, image="resolve:ssm:/golden")).ok()
    highstate(late).ok()
    assert [it["ImageId"] for it in versions(cloud)] == [cloud.image, "resolve:ssm:/golden"]

    publish(Value=cloud.add_image(NEW_IMAGE))
    highstate(late).unchanged()
    ok(apply("aws_asg.present", "web", min_size=2, max_size=2))
    assert sorted(images(cloud, "web")) == sorted([cloud.image, NEW_IMAGE])

    present = partial(apply, "aws_launch_template.present", "web", resolve_image_at_launch=True)
    refused(cloud, partial(present, image="/goldne"), "/goldne")
    refused(cloud, partial(present, image=cloud.image), "needs an SSM parameter")


@pytest.mark.parametrize("kind", ["aws_launch_template", "aws_launch_config"])
def test_user_data_is_rendered_with_its_context(cloud, minion, apply, kind):
    minion.write("boot.sh", "#!/bin/sh\necho {{ colour }}\n")
    machine = {"image": cloud.image, "instance_type": "t3.micro", "replace": True}
    boot = {"user_data": "salt://boot.sh", "template": "jinja"}
    present = partial(apply, f"{kind}.present", "web", **machine, **boot)

    for colour in ("blue", "green"):
        result = converges(cloud, partial(present, context={"colour": colour}))

        configs = cloud.aws("autoscaling").describe_launch_configurations()["LaunchConfigurations"]
        held = (configs or versions(cloud))[-1]["UserData"]
        assert base64.b64decode(held).decode() == f"#!/bin/sh\necho {colour}\n"
        assert colour not in str(result)
    refused(cloud, partial(present, context={"color": "red"}), "colour")
