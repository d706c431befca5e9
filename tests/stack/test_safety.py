"""A destroy that cuts nothing, plans that can be read, and values that are known after apply."""

import os
import signal

import pytest

from salt_ext.stack.text import render
from tests.stack.support import VPC, add_instance, add_subnet, add_vpc, subnet
from tests.support.minion import state
from tests.support.stack import named

NETWORK = """
main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}
gateway: {aws_internet_gateway.present: [vpc: main]}
{% for name in ('public', 'private', 'idle') %}
{{ name }}: {aws_subnet.present: [vpc: main, cidr_block: 10.0.{{ loop.index }}.0/24]}
{% endfor %}
address: aws_elastic_ip.present
nat: {aws_nat_gateway.present: [subnet: public, allocation_id: address]}
out:
  aws_route_table.present:
    - {vpc: main}
    - subnets: [public]
    - routes: [{destination: 0.0.0.0/0, internet_gateway: gateway}]
through:
  aws_route_table.present:
    - {vpc: main}
    - subnets: [private, idle]
    - routes: [{destination: 0.0.0.0/0, nat_gateway: nat}]
unused: {aws_security_group.present: [vpc: main]}
role: aws_iam_role.present
mine: {aws_instance.running: [subnet: private, image: {{ pillar.image }}, instance_type: t3.micro]}
"""


def host(cloud, **more):
    given = {"subnet": "a", "image": cloud.image, "instance_type": "t3.micro"}
    return state("aws_instance.running", **given | more)


@pytest.mark.slow
def test_a_blocked_destroy_keeps_the_way_out_of_what_stays(cloud, infra):
    infra.ok("apply", NETWORK)
    home = named(cloud, "subnet", "private")
    add_instance(cloud.aws("ec2"), cloud.image, {"Name": "guest"}, SubnetId=home)
    cloud.calls.clear()
    planned = infra.outcomes("destroy", NETWORK)
    assert {key for key, it in planned.items() if it == "delete"} == {
        *("mine", "idle", "unused", "role")
    }
    assert cloud.writes() == []
    report = infra("destroy", NETWORK, confirm=True)
    assert {each["id"]: each["outcome"] for each in report["states"]} == planned
    assert "Kept, since aws_subnet private stays and needs it." in render(report, False)
    assert [cloud.count_calls(f"*{it}*") for it in ("DeleteRoute", "DeleteNat", "DetachInt")] == [
        0
    ] * 3
    assert cloud.true_ids("subnet", "public") and not cloud.true_ids("subnet", "idle")


@pytest.mark.parametrize("why", [{"protect": True}, {"unless": [{"fun": "test.true"}]}])
@pytest.mark.slow
def test_a_machine_that_stays_keeps_its_address_disk_and_role(cloud, infra, why):
    sls = VPC | {
        "a": subnet(1),
        "gateway": state("aws_internet_gateway.present", vpc="main"),
        "role": state("aws_iam_role.present"),
        "db": host(cloud, instance_profile="role"),
        "address": state("aws_elastic_ip.present", instance="db", detach=True),
        "disk": state(
            "aws_volume.present", instance="db", size=1, device_name="/dev/sdf", detach=True
        ),
    }
    infra.ok("apply", sls)
    cloud.calls.clear()
    report = infra(
        "destroy", sls | {"db": host(cloud, instance_profile="role", **why)}, confirm=True
    )
    assert report["retcode"] == 1 and cloud.writes() == []


def test_the_destroy_plan_names_what_it_leaves(cloud, infra):
    theirs = add_vpc(cloud.aws("ec2"), {"Name": "main"}, "10.0.0.0/16")
    infra.ok("apply", VPC | {"a": subnet(1)})
    other = add_subnet(
        cloud.aws("ec2"), add_vpc(cloud.aws("ec2"), {}), "10.99.1.0/24", {"Name": "b"}
    )
    sls = VPC | {"a": subnet(1), "b": subnet(2)}
    text = render(infra.ok("destroy", sls), False)
    assert f"warning: The VPC main ({theirs}) is left alone: salt-ext did not create it" in text
    assert f"warning: The subnet b ({other}) is left alone" in text
    text = render(infra.ok("destroy", sls, adopt=True), False)
    assert f"- aws_vpc main ({theirs}), which salt-ext did not create" in text


@pytest.mark.slow
def test_a_plan_names_what_ends_what_forces_it_and_what_follows(cloud, infra):
    def stack(count, **more):
        return VPC | {
            "a": subnet(1),
            "b": subnet(2),
            "web": host(cloud, exact_count=count),
            "db": host(cloud, **more),
            "by-slot": subnet(3, tags={"db": "__slot__:salt:aws_instance.get(db).private_ip ~ :5"}),
        }

    slotted = dict(reversed(stack(2).items()))
    assert "planned:" not in str(infra.ok("plan", slotted))
    infra.ok("apply", slotted)
    (found,) = cloud.aws("ec2").describe_subnets(SubnetIds=[named(cloud, "subnet", "by-slot")])[
        "Subnets"
    ]
    address = infra.ok("output", slotted)["outputs"]["db"]["private_ip"]
    assert {"Key": "db", "Value": f"{address}:5"} in found["Tags"]

    old = named(cloud, "instance", "db")
    text = render(infra.ok("plan", stack(1, subnet="b", replace=True)), False)
    assert f"- aws_instance db ({old})" in text and "planned:" not in text
    assert (
        sum(f"- aws_instance web ({it})" in text for it in cloud.true_ids("instance", "web")) == 1
    )
    assert "~ aws_instance web\n    count: 2 -> 1" in text
    assert "subnet: a -> b (forces the replacement)" in text
    assert f"tags.db: {address}:5 -> (known after apply):5" in text

    infra.ok("apply", {"db": state("aws_instance.absent")})
    infra.ok("destroy", slotted, confirm=True)
    assert cloud.leftovers() == []


REFERENCES = """
note: {file.managed: [name: NOTE, contents: '__slot__:salt:aws_vpc.get(main).id']}
disk:
  aws_volume.present:
    - size: 1
    - zone: us-east-1a
    - tags: {net: "{{ salt['aws_vpc.ref']('main', 'id') }}"}
main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}
"""


def test_references_order_the_states_and_may_be_gone_at_the_end(cloud, infra, tmp_path):
    sls = REFERENCES.replace("NOTE", str(tmp_path / "note"))
    assert "net: (known after apply)" in render(infra("plan", sls), False)
    assert infra.ok("output", REFERENCES.partition("\n")[2].partition("\n")[2])["missing"] == [
        *("main", "disk")
    ]
    infra.ok("apply", sls)
    vpc = named(cloud, "vpc", "main")
    (volume,) = cloud.aws("ec2").describe_volumes()["Volumes"]
    assert {"Key": "net", "Value": vpc} in volume["Tags"]
    assert (tmp_path / "note").read_text().strip() == vpc
    infra.ok("apply", {"main": state("aws_vpc.absent")})
    infra.ok("destroy", sls, confirm=True)
    assert cloud.leftovers() == []


@pytest.mark.parametrize(
    ("sls", "message"),
    [
        (
            "x: {cmd.run: [name: \"echo {{ salt['aws_vpc.ref']('main', 'id') }}\"]}\n",
            "only a cloud state can resolve. Use a slot there: __slot__:salt:aws_vpc.get(main).id",
        ),
        (
            {"a": subnet(1, tags={"x": "__slot__:salt:aws_vpc.get(main).cidr_blok"})},
            "did you mean `cidr_block`",
        ),
    ],
)
def test_a_value_that_cannot_come_is_refused_before_any_call(cloud, infra, sls, message):
    assert message in infra("apply", sls)["error"] and cloud.calls == []


def test_ctrl_c_ends_with_what_was_done_and_what_is_left(cloud, infra, caplog):
    sls = VPC | {"a": subnet(1, map_public_ip=True), "b": subnet(2)}
    cloud.after("CreateSubnet", lambda _: os.kill(os.getpid(), signal.SIGINT))
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    report = infra("apply", sls)
    assert report["summary"].startswith("Interrupted: 1 created, 1 failed, 1 skipped.")
    assert report["retcode"] == 1 and list(report["states"][1]["changes"]) != []
    assert cloud.count_calls("ModifySubnetAttribute") == 0 and not cloud.true_ids("subnet", "b")
    assert [each.message for each in caplog.records if each.levelname == "ERROR"] == []
    infra.ok("apply", sls)
    assert len(cloud.leftovers()) == 3
