"""Instances: launch, drift and power."""

import base64

import pytest

from tests.support.stack import instance_of, named, tags_of

PRESENT, RUNNING, STOPPED, ABSENT = (
    f"aws_instance.{each}" for each in ("present", "running", "stopped", "absent")
)


@pytest.fixture
def web(cloud):
    """What the cloud holds of the instance named web."""
    return lambda: instance_of(cloud, named(cloud, "instance", "web"))


@pytest.fixture
def attribute(ec2, web):
    def read(name):
        reply = ec2.describe_instance_attribute(InstanceId=web()["InstanceId"], Attribute=name)
        return reply[name[0].upper() + name[1:]].get("Value")

    return read


@pytest.fixture
def volumes(ec2, web):
    def read():
        attached = [{"Name": "attachment.instance-id", "Values": [web()["InstanceId"]]}]
        found = ec2.describe_volumes(Filters=attached)["Volumes"]
        return {each["Attachments"][0]["Device"]: each for each in found}

    return read


class TestLaunch:
    def test_every_setting_reaches_the_instance(
        self, cloud, converge, salt, ec2, web, attribute, machine
    ):
        cloud.faults.lag = 2
        group = salt("aws_security_group.create", "front", vpc="main")["id"]
        salt("aws_security_group.create", "front")
        ec2.create_placement_group(GroupName="near", Strategy="cluster")

        result = converge(
            RUNNING,
            "web",
            **machine,
            security_groups="front",
            zone="US-EAST-1A",
            private_ip="10.0.1.9",
            assign_public_ip="true",
            user_data="#!/bin/sh\necho hunter2\n",
            monitoring=True,
            placement_group="near",
            kernel="aki-12345678",
            ramdisk="ari-12345678",
            ebs_optimized=True,
            metadata_options={"http_tokens": "Required", "instance_metadata_tags": True},
            termination_protection=True,
            shutdown_behavior="terminate",
            source_dest_check=False,
        )

        found = web()
        assert [each["GroupId"] for each in found["SecurityGroups"]] == [group]
        assert found["PrivateIpAddress"] == "10.0.1.9" and found["PublicIpAddress"]
        assert (found["KernelId"], found["RamdiskId"]) == ("aki-12345678", "ari-12345678")
        assert (found["Monitoring"]["State"], found["Placement"]["GroupName"]) == (
            "enabled",
            "near",
        )
        assert (found["EbsOptimized"], found["SourceDestCheck"]) == (True, False)
        assert found["MetadataOptions"]["HttpTokens"] == "required"
        assert attribute("disableApiTermination") is True
        assert base64.b64decode(attribute("userData")) == b"#!/bin/sh\necho hunter2\n"
        assert "hunter2" not in repr(result)

    def test_what_is_returned(self, apply, salt, web, machine):
        result, found = apply(RUNNING, "web", assign_public_ip=True, **machine), web()

        expected = {
            "id": found["InstanceId"],
            "state": "running",
            "private_ip": found["PrivateIpAddress"],
            "public_ip": found["PublicIpAddress"],
            "private_dns_name": found["PrivateDnsName"],
            "image": machine["image"],
            "instance_type": "t3.micro",
            "key_name": None,
            "zone": "us-east-1a",
            "launch_time": found["LaunchTime"].isoformat(),
            "launch_index": 0,
            "architecture": found["Architecture"],
            "root_device_name": found["RootDeviceName"],
            "hypervisor": found["Hypervisor"],
            "virtualization_type": found["VirtualizationType"],
            "tags": {"Name": "web"},
        }
        assert {key: result["resource"][key] for key in expected} == expected
        assert result["instances"] == [result["resource"]] == [salt("aws_instance.get", "web")]

    def test_a_newer_match_never_replaces_a_machine(self, cloud, converge, unchanged, web, machine):
        cloud.add_image(
            "ami-0000000000000000a",
            "app-1",
            owner="123456789012",
            created="2024-01-01T00:00:00.000Z",
        )
        newer = cloud.add_image(
            "ami-00000000000000009",
            "app-2",
            owner="123456789012",
            created="2025-01-01T00:00:00.000Z",
        )
        machine["image"] = {"owner": "self", "name": "app-*"}
        converge(PRESENT, "web", **machine)
        cloud.add_image(
            "ami-0000000000000000c",
            "app-3",
            owner="123456789012",
            created="2026-01-01T00:00:00.000Z",
        )

        unchanged(PRESENT, "web", replace=True, **machine)

        assert web()["ImageId"] == newer

    def test_an_image_from_an_ssm_parameter(self, cloud, converge, web, machine):
        cloud.aws("ssm").put_parameter(Name="/images/web", Value=cloud.image, Type="String")

        converge(PRESENT, "web", **machine | {"image": "/images/web"})

        assert web()["ImageId"] == cloud.image

    def test_a_compatible_cloud_with_other_ids_and_no_sts(self, cloud, converge, web, monkeypatch):
        monkeypatch.delenv("AWS_ENDPOINT_URL")
        cloud.refuse("GetCallerIdentity", "InvalidAction", times=99)
        profile = {"endpoint_url": cloud.url, "verify": False}

        converge(
            PRESENT,
            "web",
            image=cloud.add_image("emi-1A2B3C4D"),
            instance_type="t3.micro",
            profile=profile,
        )

        assert web()["ImageId"] == "emi-1A2B3C4D"

    def test_volumes_get_their_settings_and_the_tags(self, converge, volumes, machine):
        disks = [
            {
                "device_name": "/dev/sdf",
                "size": "100",
                "type": "GP3",
                "iops": 4000,
                "throughput": 1000,
            },
            {"device_name": "/dev/sdg", "size": 4, "type": "io2", "iops": 4000, "encrypted": True},
            {"device_name": "/dev/sdh", "size": 0, "type": "io1"},
        ]

        converge(PRESENT, "web", volumes=disks, tags={"team": "a"}, **machine)

        found = volumes()
        assert "/dev/sdh" not in found and found["/dev/sdg"]["Encrypted"]
        assert [found["/dev/sdf"][key] for key in ("Size", "Iops", "Throughput")] == [
            100,
            4000,
            1000,
        ]
        assert all(tags_of(each) == {"Name": "web", "team": "a"} for each in found.values())

    def test_spot(self, converge, web, machine):
        converge(PRESENT, "web", spot={"max_price": 0.05}, **machine)
        assert web()["InstanceLifecycle"] == "spot"
        converge(ABSENT, "web")

    def test_without_waiting(self, cloud, apply, web, machine):
        cloud.faults.lag = 5

        assert apply(RUNNING, "web", wait=False, **machine)["result"] is True
        assert web()["State"]["Name"] == "pending"
        assert apply(RUNNING, "web", **machine)["changes"] == {}
        assert web()["State"]["Name"] == "running"

    def test_a_callers_own_token_launches_once(self, cloud, salt, machine):
        first, second = (
            salt("aws_instance.create", "web", 2, client_token="t", **machine) for _ in "12"
        )

        assert (
            sorted(each["id"] for each in first)
            == sorted(each["id"] for each in second)
            == cloud.true_ids("instance")
        )
        salt("aws_instance.delete", instance_ids=cloud.true_ids("instance"))
        with pytest.raises(Exception, match="Give a new one"):
            salt("aws_instance.create", "web", 2, client_token="t", **machine)

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ({"image": None}, "give `image`"),
            ({"image": "ami-0123456789abcdef1"}, "No image has the id"),
            ({"image": "/no/such"}, "No SSM parameter"),
            ({"image": {"name": "app-*"}}, "`image.owner`: is required"),
            ({"image": {"owner": 12345670123, "name": "a"}}, "leading zeros"),
            ({"key_name": "typo"}, "No key pair"),
            ({"instance_profile": "typo"}, "No instance profile"),
            ({"security_groups": "defaul*"}, "No security group"),
            ({"subnet": None, "private_ip": "10.0.1.9"}, "needs `subnet`"),
            ({"subnet": None, "assign_public_ip": True}, "needs `subnet`"),
            ({"private_ip": "10.0.2.9"}, "outside subnet"),
            ({"zone": "us-east-1b"}, "is in us-east-1a"),
            ({"user_data": "x" * 16385}, "EC2 takes 16384"),
            ({"volumes": [{"size": 8}]}, "`volumes[0].device_name`: is required"),
            ({"volumes": {"device_name": "d", "snapshot": "s", "ephemeral": "e"}}, "not both"),
            ({"volumes": {"device_name": "d", "size": 8, "type": "io1"}}, "needs `iops`"),
            (
                {"volumes": {"device_name": "d", "size": 8, "type": "io1", "iops": 401}},
                "50 IOPS per GiB",
            ),
            (
                {"volumes": {"device_name": "d", "size": 8, "type": "gp2", "iops": 100}},
                "takes no `iops`",
            ),
            (
                {"volumes": {"device_name": "d", "size": 8, "type": "gp3", "throughput": 751}},
                "here 750",
            ),
        ],
    )
    def test_bad_input_launches_nothing(self, refused, machine, arguments, cause):
        assert cause in refused(PRESENT, "web", **machine | arguments)


class TestDrift:
    @pytest.fixture(autouse=True)
    def launched(self, cloud, apply, machine):
        disk = {"device_name": "/dev/sdf", "size": 10, "type": "gp3"}
        assert apply(RUNNING, "web", termination_protection=True, volumes=disk, **machine)["result"]
        cloud.faults.lag = 2

    def test_what_changes_while_it_runs(
        self, cloud, converge, apply, salt, web, attribute, volumes
    ):
        group = salt("aws_security_group.create", "front", vpc="main")["id"]
        apply("aws_iam_role.present", "role")

        converge(
            PRESENT,
            "web",
            security_groups="front",
            instance_profile="role",
            monitoring=True,
            metadata_options={"http_put_response_hop_limit": 3},
            termination_protection=False,
            tags={"team": "a"},
            volumes={"device_name": "/dev/sdf", "size": 20, "delete_on_termination": False},
        )

        found, disk = web(), volumes()["/dev/sdf"]
        assert [each["GroupId"] for each in found["SecurityGroups"]] == [group]
        assert found["IamInstanceProfile"]["Arn"].endswith("/role")
        assert found["MetadataOptions"]["HttpPutResponseHopLimit"] == 3
        assert attribute("disableApiTermination") is False
        assert (disk["Size"], disk["Attachments"][0]["DeleteOnTermination"]) == (20, False)
        assert tags_of(found) == tags_of(disk) == {"Name": "web", "team": "a"}
        assert cloud.count_calls("StopInstances") == 0

    @pytest.mark.slow
    def test_a_profile_is_swapped_and_removed(self, converge, apply, web):
        for role in ("one", "two"):
            apply("aws_iam_role.present", role)
            converge(PRESENT, "web", instance_profile=role)
            assert web()["IamInstanceProfile"]["Arn"].endswith(role)

        converge(PRESENT, "web", instance_profile=False)

        assert "IamInstanceProfile" not in web()

    def test_monitoring_goes_off_and_tags_are_purged(self, converge, web):
        converge(PRESENT, "web", monitoring=True, tags={"team": "a"})

        converge(PRESENT, "web", monitoring=False, purge_tags=True)

        assert (web()["Monitoring"]["State"], tags_of(web())) == ("disabled", {"Name": "web"})

    def test_groups_are_those_of_the_first_interface(self, converge, salt, ec2, web, subnet):
        group = salt("aws_security_group.create", "front", vpc="main")["id"]
        second = ec2.create_network_interface(SubnetId=subnet)["NetworkInterface"]
        ec2.attach_network_interface(
            NetworkInterfaceId=second["NetworkInterfaceId"],
            InstanceId=web()["InstanceId"],
            DeviceIndex=1,
        )

        converge(PRESENT, "web", security_groups="front")

        groups = {
            each["Attachment"]["DeviceIndex"]: [it["GroupId"] for it in each["Groups"]]
            for each in web()["NetworkInterfaces"]
        }
        assert groups == {0: [group], 1: [it["GroupId"] for it in second["Groups"]]}

    def test_a_placement_group_is_joined_while_stopped(self, converge, ec2, web):
        ec2.create_placement_group(GroupName="near", Strategy="cluster")

        converge(PRESENT, "web", placement_group="near", ebs_optimized=True, allow_stop=True)

        assert (web()["Placement"]["GroupName"], web()["EbsOptimized"]) == ("near", True)

    def test_a_new_type_needs_allow_stop(self, converge, refused, web, attribute):
        assert "allow_stop: True" in refused(PRESENT, "web", instance_type="t3.large")

        converge(PRESENT, "web", instance_type="t3.large", user_data="new", allow_stop=True)

        assert (web()["InstanceType"], web()["State"]["Name"]) == ("t3.large", "running")
        assert base64.b64decode(attribute("userData")) == b"new"

    def test_stopped_changes_the_type_and_stays_stopped(self, converge, web):
        converge(STOPPED, "web", instance_type="t3.large")

        assert (web()["InstanceType"], web()["State"]["Name"]) == ("t3.large", "stopped")

    def test_a_change_that_fails_leaves_it_running(self, cloud, apply, web):
        cloud.refuse("ModifyInstanceAttribute", "InvalidInstanceAttributeValue", "No such type")

        assert (
            "No such type"
            in apply(PRESENT, "web", instance_type="t3.large", allow_stop=True)["comment"]
        )
        assert web()["State"]["Name"] == "running"

    @pytest.mark.parametrize(
        "call", ["CreateTags", "StopInstances", "ModifyInstanceAttribute", "StartInstances"]
    )
    def test_a_run_killed_while_it_is_stopped_for_a_change(self, cloud, minion, apply, web, call):
        def resize():
            return apply(PRESENT, "web", instance_type="t3.large", allow_stop=True)

        assert minion.killed(cloud, call, resize)

        assert resize()["result"] is True
        assert (web()["InstanceType"], web()["State"]["Name"]) == ("t3.large", "running")
        assert resize()["changes"] == {}

    @pytest.mark.parametrize(
        "arguments",
        [
            {"private_ip": "10.0.1.200", "subnet": "web-a"},
            {"image": "ami-0123456789abcdef1"},
            {"spot": True},
            {"volumes": {"device_name": "/dev/sdf", "size": 5}},
            {"volumes": {"device_name": "/dev/sdz", "size": 5}},
        ],
    )
    def test_what_cannot_change(self, refused, arguments):
        assert "replace: True" in refused(PRESENT, "web", **arguments)

    def test_replace(self, cloud, converge, refused, web, machine):
        wanted = {
            **machine,
            "private_ip": "10.0.1.200",
            "replace": True,
            "termination_protection": False,
        }
        assert "No key pair" in refused(
            PRESENT, "web", **wanted | {"security_groups": "default", "key_name": "typo"}
        )

        converge(PRESENT, "web", **wanted)

        assert web()["PrivateIpAddress"] == "10.0.1.200"

    def test_protection_is_switched_off_only_on_request(self, cloud, apply, converge):
        result = apply(ABSENT, "web")
        assert result["changes"] == {} and "termination_protection: False" in result["comment"]

        converge(ABSENT, "web", termination_protection=False)
        assert cloud.true_ids("instance") == []


class TestPower:
    def test_stopped_and_running(self, cloud, converge, unchanged, web, machine):
        cloud.faults.lag = 2
        converge(STOPPED, "web", **machine)
        unchanged(PRESENT, "web", **machine)
        assert web()["State"]["Name"] == "stopped"

        converge(RUNNING, "web")
        assert web()["State"]["Name"] == "running"

    def test_running_waits_out_a_stop(self, cloud, apply, salt, web, machine):
        apply(RUNNING, "web", **machine)
        cloud.faults.lag = 5
        salt("aws_instance.stop", "web", wait=False)

        assert apply(RUNNING, "web")["result"] is True
        assert web()["State"]["Name"] == "running"

    def test_reboot(self, cloud, salt, machine):
        salt("aws_instance.create", "web", **machine)
        salt("aws_instance.reboot", "web")
        salt("aws_instance.stop", "web")

        with pytest.raises(Exception, match="Start it instead"):
            salt("aws_instance.reboot", "web")
        assert cloud.count_calls("RebootInstances") == 1

    def test_absent_waits_for_one_that_is_shutting_down(
        self, cloud, apply, salt, ec2, clock, machine
    ):
        (server,) = salt("aws_instance.create", "web", **machine)
        cloud.faults.lag = 5
        assert apply(ABSENT, "web", wait=False)["result"] is True
        assert instance_of(cloud, server["id"])["State"]["Name"] == "shutting-down"

        assert apply(ABSENT, "web")["changes"] == {}
        assert instance_of(cloud, server["id"])["State"]["Name"] == "terminated"

    def test_by_ids(self, cloud, converge, refused, unchanged, salt, machine):
        *chosen, spared = (each["id"] for each in salt("aws_instance.create", "web", 3, **machine))
        converge(STOPPED, "label", instance_ids=chosen[0])

        converge(ABSENT, "label", instance_ids=chosen)

        assert cloud.true_ids("instance") == [spared]
        assert cloud.count_calls("TerminateInstances") == 1
        assert chosen[0] in refused(RUNNING, "label", instance_ids=chosen)
        unchanged(ABSENT, "web", instance_ids=[])
        unchanged(ABSENT, "label", instance_ids=["web"])
