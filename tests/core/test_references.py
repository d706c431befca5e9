"""``<module>.ref``: text that stands for a value until its state runs."""

import pytest
import yaml

from tests.support.minion import state

SLS = """
main:
  aws_vpc.present:
    - cidr_block: {{ pillar.get('block', '10.0.0.0/16') }}
    - replace: True
data:
  aws_volume.present:
    - zone: us-east-1a
    - size: 10
    - tags:
        home: in {{ salt['aws_vpc.ref']('main', 'id') }}.
        block: {{ salt['aws_vpc.ref']('main', 'cidr_blocks.0') }}
"""


def volume_tags(ec2):
    (volume,) = ec2.describe_volumes()["Volumes"]
    return {each["Key"]: each["Value"] for each in volume["Tags"]}


def test_it_is_a_plain_scalar_that_asks_the_cloud_nothing(cloud, salt):
    text = salt("aws_subnet.ref", "a: [b], #c", "id", vpc="main")

    assert (
        yaml.safe_load(f"[{text}]")
        == [text]
        == [salt("aws_subnet.ref", "a: [b], #c", "id", vpc="main")]
    )
    assert cloud.calls == []


def test_a_plan_shows_what_is_known_and_the_run_fills_in_the_rest(cloud, highstate, ec2):
    planned = highstate(SLS, test=True).ok()["data"]["changes"]["tags"]["new"]
    assert planned == {"home": "in (known after apply).", "block": "10.0.0.0/16"}

    highstate(SLS).ok()

    assert volume_tags(ec2)["home"] == f"in {cloud.true_ids('vpc')[0]}."
    highstate(SLS).unchanged()


def test_a_replace_is_passed_on(cloud, highstate, ec2):
    highstate(SLS).ok()
    moved = {"block": "10.9.0.0/16"}

    planned = highstate(SLS, moved, test=True).ok()["data"]["changes"]["tags"]["new"]
    highstate(SLS, moved).ok()

    assert planned["home"] == "in (known after apply)."
    assert volume_tags(ec2)["home"] == f"in {cloud.true_ids('vpc')[0]}."


def test_an_id_may_stand_where_a_name_would(cloud, highstate, salt):
    vpc = salt("aws_vpc.ref", "main", "id")
    states = {
        "main": state("aws_vpc.present", cidr_block="10.0.0.0/16"),
        "web": state("aws_subnet.present", vpc=vpc, cidr_block="10.0.1.0/24"),
    }

    assert highstate(states, test=True).ok()["web"]["action"] == "create"
    highstate(states).ok()
    assert len(cloud.true_ids("subnet", "web")) == 1


def test_a_misspelt_attribute_names_the_nearest(salt):
    with pytest.raises(Exception, match="did you mean `cidr_block`"):
        salt("aws_vpc.ref", "main", "cidr_blok")


def test_a_profile_with_its_keys_stays_out(salt):
    with pytest.raises(Exception, match="may hold a secret"):
        salt("aws_vpc.ref", "main", "id", profile={"secret_key": "hush"})


def test_text_that_only_looks_like_one_stays_text(converge, salt, ec2):
    text = salt("aws_vpc.ref", "main", "id")[:-12] + "0" * 12

    converge("aws_volume.present", "data", zone="us-east-1a", size=1, tags={"note": text})

    assert volume_tags(ec2)["note"] == text


def test_a_removal_does_not_need_what_it_refers_to(cloud, converge, salt):
    converge("aws_volume.present", "data", zone="us-east-1a", size=1)

    converge("aws_volume.absent", "data", tags={"home": salt("aws_vpc.ref", "gone", "id")})

    assert cloud.true_ids("volume") == []


def test_an_execution_function_refuses_one(cloud, salt, vpc):
    with pytest.raises(Exception, match="Only a state can resolve"):
        salt("aws_vpc.set_tags", "main", tags={"a": salt("aws_vpc.ref", "main", "id")})


def test_the_error_of_a_plan_shows_no_planned_id(cloud, highstate):
    sls = {
        "main": state("aws_vpc.present", cidr_block="10.0.0.0/16"),
        "a": state("aws_subnet.present", vpc="main", cidr_block="10.0.1.0/24"),
        "nic": state("aws_network_interface.present", subnet="a", security_groups=["missing"]),
    }

    comment = highstate(sls, test=True).failures["nic"]

    assert comment.startswith("No security group has the name or id 'missing'. ")
