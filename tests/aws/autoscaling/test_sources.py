"""Launch templates and launch configurations."""

import base64
import logging
from functools import partial

import pytest

from tests.aws.autoscaling.helpers import converges, ok, refused, versions
from tests.support.minion import PUBLIC_KEY, state
from tests.support.stack import named

SECRET = "#!/bin/sh\necho hunter2-hunter2\n"


@pytest.fixture
def machine(cloud, apply):
    ok(apply("aws_key_pair.present", "ops", public_key=PUBLIC_KEY))
    ok(apply("aws_security_group.present", "web"))
    ok(apply("aws_iam_role.present", "app"))
    return {
        "image": cloud.image,
        "instance_type": "T3.Micro",
        "key_name": "ops",
        "security_groups": "web",
        "instance_profile": "app",
        "user_data": SECRET,
        "monitoring": False,
        "spot": {"max_price": "0.050"},
        "metadata_options": {"http_tokens": "required"},
        "volumes": [
            {"device_name": "/dev/sdf", "size": 20, "type": "gp3"},
            {"device_name": "/dev/sdg", "no_device": True},
        ],
    }


def test_a_change_is_one_version_that_keeps_what_is_left_out(cloud, apply, machine):
    present = partial(apply, "aws_launch_template.present", "web")
    converges(cloud, partial(present, **machine, instance_tags={"role": "web"}))
    (first,) = versions(cloud)
    assert base64.b64decode(first["UserData"]).decode() == SECRET
    assert (first["SecurityGroupIds"], first["KeyName"]) == (
        [named(cloud, "security_group", "web")],
        "ops",
    )

    converges(cloud, partial(present, instance_type="t3.small"))
    assert versions(cloud)[1:] == [first | {"InstanceType": "t3.small"}]

    converges(
        cloud,
        partial(
            present,
            instance_profile=False,
            spot=False,
            user_data="",
            instance_tags={},
            assign_public_ip=True,
        ),
    )
    last = versions(cloud)[2]
    assert last["NetworkInterfaces"][0]["Groups"] == first["SecurityGroupIds"]
    assert first.keys() - last.keys() == {
        "IamInstanceProfile",
        "InstanceMarketOptions",
        "UserData",
        "TagSpecifications",
        "SecurityGroupIds",
    }


@pytest.mark.parametrize("kind", ["aws_launch_template", "aws_launch_config"])
def test_user_data_is_never_returned_or_logged(cloud, minion, salt, machine, caplog, kind):
    minion.write("boot.sh", SECRET)
    with caplog.at_level(logging.DEBUG):
        made = ok(
            minion.apply(f"{kind}.present", "web", **machine | {"user_data": "salt://boot.sh"})
        )
        changed = minion.apply(
            f"{kind}.present", "web", **machine | {"user_data": "other"}, test=True
        )
    assert "user_data" in str(changed["changes"]) + changed["comment"]
    assert ok(minion.apply(f"{kind}.present", "web", **machine))["changes"] == {}
    text = str([made, changed, salt(f"{kind}.list")]) + caplog.text
    assert "hunter2" not in text and base64.b64encode(SECRET.encode()).decode() not in text


def test_a_lost_reply_or_a_kill_adds_one_version(cloud, web, minion):
    web.template()
    lost = cloud.drop_reply("CreateLaunchTemplateVersion")
    web.template(instance_type="t3.small")
    larger = partial(web.template, instance_type="t3.large")
    assert lost.fired and minion.killed(cloud, "CreateLaunchTemplateVersion", larger)
    larger()
    assert [it["InstanceType"] for it in versions(cloud)] == ["t3.micro", "t3.small", "t3.large"]


def test_a_new_version_keeps_the_snapshots_that_aws_would_drop(cloud, web):
    web.template(volumes={"device_name": "/dev/sdf", "snapshot": "snap-0123456789abcdef0"})
    web.template(instance_type="t3.small")
    first, second = (each["BlockDeviceMappings"] for each in versions(cloud))
    assert second == first


def test_a_version_that_was_deleted_is_made_again(cloud, web):
    web.template()
    web.template(instance_type="t3.small")
    cloud.aws("ec2").delete_launch_template_versions(LaunchTemplateName="web", Versions=["2"])
    web.template(instance_type="t3.small")
    assert [it["InstanceType"] for it in versions(cloud)] == ["t3.micro", "t3.small"]


def test_the_default_version_follows_when_asked(cloud, web, apply):
    web.template()
    present = partial(apply, "aws_launch_template.present", "web")
    converges(cloud, partial(present, instance_type="t3.small", default_version="latest"))
    assert (
        cloud.aws("ec2").describe_launch_templates()["LaunchTemplates"][0]["DefaultVersionNumber"]
        == 2
    )
    refused(cloud, partial(present, default_version=3), "the latest is 2")


@pytest.mark.parametrize("kind", ["aws_launch_template", "aws_launch_config"])
@pytest.mark.parametrize("field", ["image", "key_name", "security_groups", "instance_profile"])
def test_a_typo_fails_now_and_not_at_the_first_launch(cloud, apply, kind, field):
    arguments = {"image": cloud.image, "instance_type": "t3.micro", field: "typo"}
    refused(cloud, partial(apply, f"{kind}.present", "web", **arguments), "'typo'")


def test_a_configuration_changes_only_by_replacement_and_only_when_unused(cloud, apply, machine):
    present = partial(apply, "aws_launch_config.present", "web", **machine)
    converges(cloud, present)
    refused(cloud, partial(present, instance_type="t3.small"), "'t3.micro'", "'t3.small'")
    converges(cloud, partial(present, instance_type="t3.small", replace=True))
    (found,) = cloud.aws("autoscaling").describe_launch_configurations()["LaunchConfigurations"]
    assert (found["InstanceType"], found["SpotPrice"]) == ("t3.small", "0.05")
    assert base64.b64decode(found["UserData"]).decode() == SECRET

    ok(apply("aws_asg.present", "web", launch_config="web", min_size=0, max_size=0))
    refused(cloud, partial(present, replace=True), "used by Auto Scaling group web")
    assert "used by Auto Scaling group web" in apply("aws_launch_config.absent", "web")["comment"]


def test_the_marks_of_a_configuration_deleted_from_outside_do_not_pile_up(cloud, clock, apply):
    scaling, ssm = cloud.aws("autoscaling"), cloud.aws("ssm")
    machine = {"image": cloud.image, "instance_type": "t3.micro"}

    def parameters():
        return ssm.get_parameters_by_path(Path="/salt-ext", Recursive=True)["Parameters"]

    for _ in range(2):
        ok(apply("aws_launch_config.present", "web", stack="blue", **machine))
        scaling.delete_launch_configuration(LaunchConfigurationName="web")
        clock.sleep(600)
    assert len(parameters()) == 1

    scaling.create_launch_configuration(
        LaunchConfigurationName="web", ImageId=cloud.image, InstanceType="t3.micro"
    )
    assert not ok(apply("aws_launch_config.absent", "web", stack="blue"))["changes"]
    scaling.delete_launch_configuration(LaunchConfigurationName="web")
    clock.sleep(600)

    assert not ok(apply("aws_launch_config.absent", "web", stack="green"))["changes"]
    converges(cloud, partial(apply, "aws_launch_config.absent", "web", stack="blue"))
    assert parameters() == []


def test_an_account_without_launch_configurations_is_told_so(cloud, apply):
    cloud.aws_settings.launch_configurations = False
    result = apply("aws_launch_config.present", "web", image=cloud.image, instance_type="t3.micro")
    assert (result["result"], result["changes"]) == (False, {})
    assert "since October 2024" in result["comment"] and "aws_launch_template" in result["comment"]


def test_a_destroy_without_a_stack_removes_only_the_configuration_that_we_made(cloud, infra):
    cloud.aws("autoscaling").create_launch_configuration(
        LaunchConfigurationName="theirs", ImageId=cloud.image, InstanceType="t3.micro"
    )
    machine = {"image": cloud.image, "instance_type": "t3.micro"}
    sls = {name: state("aws_launch_config.present", **machine) for name in ("ours", "theirs")}
    infra.ok("apply", sls)

    infra.ok("destroy", sls, confirm=True)

    assert cloud.leftovers() == ["launch_config theirs"]


def test_without_a_stack_a_configuration_needs_no_right_to_ssm(cloud, apply):
    cloud.refuse("*Parameter*", "AccessDeniedException", times=1000)
    machine = {"image": cloud.image, "instance_type": "t3.micro"}

    assert "`adopt`" in ok(apply("aws_launch_config.present", "web", **machine))["warnings"][0]
    assert apply("aws_launch_config.present", "web", protect=True, **machine)["result"] is False
    ok(apply("aws_launch_config.absent", "web"))
    assert cloud.leftovers() == []
