"""Stacks by their names: listing them, using another's resources, and a destroy without files."""

import pytest

from salt_ext.stack.text import render
from tests.stack.support import VPC, add_instance, add_vpc, forget_records, queues, subnet
from tests.support.minion import state

NET = VPC | {"a": subnet(1)}
GUEST = """
guest:
  aws_subnet.present:
    - vpc: {{ salt['aws_vpc.ref']('main', 'id', stack=pillar.network) }}
    - cidr_block: 10.0.9.0/24
"""


@pytest.fixture
def vpcs(cloud, infra):
    """Three VPCs of one name: blue's, green's and nobody's."""
    made = {stack: infra.ok("apply", NET, stack=stack) for stack in ("blue", "green")}
    add_vpc(cloud.aws("ec2"), {"Name": "main"}, "10.0.0.0/16")
    return {stack: report["states"][0]["resource_id"] for stack, report in made.items()}


@pytest.mark.slow
def test_get_and_list_take_a_stack(vpcs, salt):
    assert salt("aws_vpc.get", "main", stack="green")["id"] == vpcs["green"]
    assert salt("aws_vpc.get", "main", stack="red") is None
    assert salt("aws_subnet.get", "a", stack="red") is None
    assert salt("aws_subnet.get", "a", vpc="main", stack="blue")["vpc_id"] == vpcs["blue"]
    assert [each["id"] for each in salt("aws_vpc.list", stack="blue")] == [vpcs["blue"]]
    for unset in (None, "", "None"):
        with pytest.raises(Exception, match="`stack`"):
            salt("aws_vpc.list", stack=unset)


@pytest.mark.slow
def test_the_mine_and_module_run_may_pass_each_default(vpcs, apply):
    result = apply("module.run", "both", **{"aws_vpc.list": [{"names": "main"}]})

    listed = {each["id"] for each in result["changes"]["aws_vpc.list"]}
    assert len(listed) == 3 and listed > set(vpcs.values())


def test_a_ref_leads_only_into_the_stack_that_it_names(cloud, infra, vpcs):
    infra.ok("apply", VPC, stack="app", adopt=True)
    own = "main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}"
    report = infra("apply", own + GUEST, stack="app", pillar={"network": "red"})
    assert "The stack red has no VPC" in report["states"][1]["comment"]
    infra.ok("apply", own + GUEST, stack="app", pillar={"network": "green"})
    (guest,) = cloud.aws("ec2").describe_subnets(SubnetIds=cloud.true_ids("subnet", "guest"))[
        "Subnets"
    ]
    assert guest["VpcId"] == vpcs["green"]


@pytest.mark.slow
def test_stacks_are_listed_and_destroyed_without_files(cloud, infra, vpcs):
    far = {"far": state("aws_sqs_queue.present", region="eu-west-1")}
    infra.ok("apply", far | {"role": state("aws_iam_role.present")}, stack="blue")
    (infra.states / "given.sls").unlink()
    where = {"providers": "aws", "regions": "us-east-1,eu-west-1"}
    report = infra.ok("stacks", **where)
    assert [(each["name"], each["region"], each["kinds"]) for each in report["stacks"]] == [
        ("blue", "eu-west-1", {"aws_sqs_queue": 1}),
        ("blue", "us-east-1", {"aws_iam_role": 1, "aws_subnet": 1, "aws_vpc": 1}),
        ("green", "us-east-1", {"aws_subnet": 1, "aws_vpc": 1}),
    ]
    assert "\ngreen  aws       us-east-1  2          base      given" in render(report, False)

    cloud.calls.clear()
    assert infra.ok("destroy", stack="blue", **where)["totals"]["delete"] == 4
    assert cloud.writes() == []
    infra.ok("destroy", stack="blue", confirm=True, **where)
    assert [each["name"] for each in infra.ok("stacks", **where)["stacks"]] == ["green"]
    assert len(cloud.true_ids("vpc", "main")) == 2 and not cloud.true_ids("role")


@pytest.mark.slow
def test_a_destroy_without_files_is_refused_when_in_doubt(cloud, infra):
    infra.set_pillar({"aws": {"stack": "blue"}})
    infra.ok("apply", NET | {"safe": state("aws_sqs_queue.present", protect=True)})
    cloud.calls.clear()
    assert "give stack=NAME" in infra("destroy", confirm=True)["error"]
    assert "go with SLS names" in infra("destroy", stack="blue", target="a", confirm=True)["error"]
    assert "safe is protected" in infra("destroy", stack="blue", confirm=True)["error"]
    cloud.refuse("DescribeVolumes", "UnauthorizedOperation", times=99)
    assert "a listing failed" in infra("destroy", stack="blue", confirm=True)["error"]
    assert infra("stacks", providers="aws")["retcode"] == 1
    assert cloud.writes() == []


@pytest.mark.slow
def test_a_destroy_without_files_keeps_to_one_saltenv(cloud, infra, saltenvs):
    for name, folder in saltenvs.items():
        (folder / "app.sls").write_text(
            f"{name}: aws_sqs_queue.present\nboth: aws_sqs_queue.present"
        )
        infra.ok("apply", "app", saltenv=name, stack="shop")
    how = {"stack": "shop", "confirm": True}
    assert "saltenvs dev, prod" in infra("destroy", **how)["error"]
    assert [each["name"] for each in infra("destroy", saltenv="dev", **how)["left"]] == ["both"]
    assert len(cloud.leftovers()) == 2
    infra.ok("destroy", **how)
    assert cloud.leftovers() == []

    infra.ok("apply", queues("old"), stack="shop")
    forget_records(cloud)
    assert "name no saltenv" in infra("destroy", saltenv="dev", **how)["error"]
    infra.ok("destroy", **how)
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_the_inventory_of_one_stack(cloud, infra):
    web = {"web": state("aws_instance.running", image=cloud.image, instance_type="t3.micro")}
    add_instance(cloud.aws("ec2"), cloud.image, {"Name": "web"})
    infra.ok("apply", {"blue": web["web"]}, stack="blue")
    infra.ok("apply", {"green": web["web"]}, stack="green")
    report = infra.ok("inventory", providers="aws", stack="blue")
    assert [(each["name"], each["stack"]) for each in report["machines"]] == [("blue", "blue")]
    assert render(report, False).split()[:5] == ["PROVIDER", "REGION", "NAME", "STACK", "STATE"]


def test_a_misspelt_stack_to_adopt_from_makes_no_second_resource(cloud, infra):
    infra.ok("apply", VPC, stack="blue")
    moved = {"main": state("aws_vpc.present", cidr_block="10.0.0.0/16", adopt="bleu")}

    (refused,) = infra("apply", moved, stack="green")["states"]
    assert "`adopt: blue`" in refused["comment"]
    infra.ok("destroy", moved, stack="green", confirm=True)

    assert len(cloud.true_ids("vpc", "main")) == 1


def test_stacks_are_sought_in_every_zone_where_the_profile_has_none(cloud, infra):
    tpu = {"accelerator_type": "v3-8", "runtime_version": "tpu-ubuntu2204-base"}
    infra.ok(
        "apply", {"trainer": state("gcp_tpu.running", zone="us-central1-b", **tpu)}, stack="ml"
    )

    (row,) = infra.ok("stacks", providers="gcp")["stacks"]
    assert (row["name"], row["resources"]) == ("ml", 1)
