"""Old states among others in a run."""

import pytest

from tests.support.minion import state


def test_unchanged_states_share_their_reads(cloud, ec2, name_it, vpc, highstate):
    sls = {}
    for index in range(20):
        block, name = f"10.0.{index}.0/24", f"net-{index}"
        name_it(ec2.create_subnet(VpcId=vpc, CidrBlock=block)["Subnet"]["SubnetId"], name)
        ec2.create_security_group(GroupName=f"{name}-web", Description="x", VpcId=vpc)
        sls[name] = state("boto_vpc.subnet_present", vpc_name="main", cidr_block=block)
        sls[f"{name}-web"] = state("boto_secgroup.present", vpc_name="main", description="x")
    cloud.calls.clear()
    highstate(sls).unchanged()
    assert cloud.count_calls("Describe*") <= 4


def test_what_a_prereq_only_asked_about_is_not_taken_for_made(cloud, highstate):
    sls = {
        "before": state("test.succeed_with_changes", prereq=[{"boto_vpc": "a"}]),
        "a": state("boto_vpc.present", cidr_block="10.0.0.0/16"),
    }
    assert highstate(sls).ok().changes.keys() == {"before", "a"}
    assert len(cloud.true_ids("vpc", "a")) == 1


def test_a_failed_part_still_reports_the_earlier_ones(cloud, apply, subnet, zone):
    cloud.refuse("ChangeResourceRecordSets", "AccessDenied", status=403)
    result = apply(
        "boto_elb.present",
        "web",
        subnets=[subnet],
        scheme="internal",
        listeners=[{"elb_port": 80, "instance_port": 80, "elb_protocol": "HTTP"}],
        cnames=[{"name": "www.example.test", "zone": "example.test"}],
    )
    assert (result["result"], result["changes"]["name"]["new"]) == (False, "web")
    assert "route53:ChangeResourceRecordSets" in result["comment"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"cloud_init": "{not json, hunter22"},
        {"cloud_init": {"scripts": "hunter22"}},
        {"cloud_init": {"cloud-config": "password: hunter22"}},
        {"key": "hunter22", "keyid": "id", "user_data": "hunter22", "key_name": "typo"},
    ],
)
def test_no_secret_reaches_a_comment(cloud, refused, arguments):
    assert "hunter22" not in refused("boto_lc.present", "a", image_id=cloud.image, **arguments)
