"""An export, applied, changes nothing; applied to an empty account, it makes the same again."""

import pytest
import salt.utils.yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from salt_ext.core.survey import State
from salt_ext.stack.export.document import write
from tests.stack.support import add_group, add_instance, add_subnet, add_vpc, admit, queues, tagged
from tests.support.minion import state
from tests.support.stack import census, check_stack

TEXTS = [
    *("{{ 7 * 7 }}", "{% raw", "{#", 'it\'s "so"', "on", "No", "null", "~", "0042", "089", "1e3"),
    *(
        "22:22",
        "1_000",
        "1.10",
        "2020-01-01",
        "東京",
        "Ünï",
        "🚀",
        " padded ",
        "a: b #c",
        "<<",
        "=",
    ),
    *("back\\slash", "*", "- x", "!tag", "u'x'", "two\nlines", "\u2028", "a_|-b", "include"),
]

ATTACHED = """
address: {aws_elastic_ip.present: [instance: host]}
second-address: {aws_elastic_ip.present: [network_interface: card]}
nat-address: aws_elastic_ip.present
idle-address: aws_elastic_ip.present
nat: {aws_nat_gateway.present: [subnet: a, allocation_id: nat-address]}
disk: {aws_volume.present: [instance: host, size: 5, device_name: /dev/sdf]}
spare-disk: {aws_volume.present: [zone: us-east-1a, size: 5, type: gp2]}
card: {aws_network_interface.present: [subnet: a, instance: host]}
table:
  aws_route_table.present:
    - vpc: main
    - routes:
      - {destination: 10.1.0.0/16, peering_connection: link}
      - {destination: 10.2.0.0/16, network_interface: card}
link: {aws_peering_connection.present: [vpc: main, peer_vpc: side]}
front: {aws_elb.present: [subnets: [a], listeners: [80], instances: [host]]}
host: {aws_instance.running: [subnet: a, image: {{ pillar.image }}, instance_type: t3.micro]}
old: {aws_launch_config.present: [image: {{ pillar.image }}, instance_type: t3.micro]}
a: {aws_subnet.present: [vpc: main, cidr_block: 10.0.1.0/24]}
edge: {aws_internet_gateway.present: [vpc: main]}
main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}
side: {aws_vpc.present: [cidr_block: 10.1.0.0/16]}
"""


def exported(infra, cloud, **how):
    """Export, and check that applying it writes nothing."""
    cloud.calls.clear()
    report = infra.ok("export", path=str(infra.states / "found.sls"), overwrite=True, **how)
    assert infra.ok("apply", "found")["totals"]["unchanged"] == report["count"] > 0
    assert cloud.writes() == []
    return (infra.states / "found.sls").read_text()


@pytest.mark.slow
def test_a_region_is_made_again_from_its_export(cloud, infra):
    infra.ok("apply", "stack")
    text = exported(infra, cloud)
    assert "salt-ext:" not in text and "- subnet: demo-subnet" in text
    cloud.reset()
    infra.forget()
    infra.ok("apply", "found")
    check_stack(cloud)


@pytest.mark.parametrize(
    "sls", ["network", "scaling", ATTACHED], ids=["network", "scaling", "rest"]
)
@pytest.mark.slow
def test_an_export_holds_all_of_a_stack(cloud, infra, sls):
    infra.ok("apply", sls)
    before = census(cloud)
    exported(infra, cloud)
    infra.ok("destroy", "found")
    infra.ok("destroy", "found", confirm=True)
    assert cloud.leftovers() == []
    if sls == "scaling":
        infra.ok("apply", "found")
        assert census(cloud) == before


@pytest.mark.parametrize(("example", "provider"), [("clc", "clc"), ("tpu", "gcp")])
def test_the_other_providers(cloud, infra, example, provider):
    infra.ok("apply", example)
    exported(infra, cloud, provider=provider)
    infra.ok("destroy", "found", confirm=True)
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_any_text_nameless_resources_and_namesakes(cloud, infra, tmp_path):
    ec2 = cloud.aws("ec2")
    add_vpc(ec2, {"Name": "stranger"})
    untouched = cloud.leftovers()
    trap = f"__slot__:salt:file.touch({tmp_path}/called)"
    vpc = add_vpc(ec2, {"trap": trap, "empty": "", **{text: text for text in TEXTS}})
    names = [*TEXTS, "twin", "twin", trap, "", "subnet-0123abcd", None]
    subnets = [
        add_subnet(ec2, vpc, f"10.99.{n}.0/24", {} if name is None else {"Name": name})
        for n, name in enumerate(names)
    ]
    first, second = add_group(ec2, vpc, "on"), add_group(ec2, vpc, "0123")
    admit(ec2, first, second)
    admit(ec2, second, first)
    host = add_instance(ec2, cloud.image, {}, SubnetId=subnets[-1], SecurityGroupIds=[first])
    table = ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"]
    ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", InstanceId=host)
    for each in subnets:
        ec2.associate_route_table(RouteTableId=table, SubnetId=each)

    text = exported(infra, cloud, vpc=vpc)

    assert not (tmp_path / "called").exists()
    states = salt.utils.yaml.safe_load(text)
    (tags,) = [each["tags"] for each in states[vpc]["aws_vpc.present"] if "tags" in each]
    assert tags == {"empty": "", **{text: text for text in TEXTS}}
    assert {vpc, host, table, *subnets[-6:]} <= set(states) and "東京" in states
    assert infra.ok("plan", text.removeprefix("#!yaml"))["totals"]["unchanged"] == len(states)
    infra.ok("destroy", "found", confirm=True, adopt=True)
    assert cloud.leftovers() == untouched


@settings(max_examples=150, deadline=None, database=None)
@given(st.dictionaries(st.text(min_size=1), st.text() | st.text("{}%#\\'\" :-0178_xoe.\n")))
@pytest.mark.slow
def test_text_survives_salts_yaml(tags):
    text, _ = write([State("aws_vpc.present", "main", "vpc-1", {"tags": tags})], [])
    assert salt.utils.yaml.safe_load(text) == {"main": {"aws_vpc.present": [{"tags": tags}]}}
    assert not any(opener in text for opener in ("{{", "{%", "{#"))


def test_it_leaves_out_what_is_declared_and_overwrites_nothing(cloud, infra):
    infra.ok("apply", "stack")
    (vpc,) = cloud.true_ids("vpc", "demo-vpc")
    add_subnet(cloud.aws("ec2"), vpc, "10.20.9.0/24", {"Name": "extra"})
    text = infra.ok("export", "stack", vpc="demo-vpc")["sls"]
    assert list(salt.utils.yaml.safe_load(text)) == ["extra"]
    mine = infra.write("mine.sls", "# mine")
    assert "overwrite=True" in infra("export", vpc=vpc, path=str(mine))["error"]
    assert mine.read_text() == "# mine"
    assert "No VPC has the name or id 'demo'" in infra("export", vpc="demo")["error"]


@pytest.mark.slow
def test_the_export_names_all_that_it_leaves_out(cloud, infra):
    roles = {f"role-{n}": state("aws_iam_role.present") for n in range(7)}
    infra.ok("apply", roles | queues("jobs"), stack="blue")
    ec2 = cloud.aws("ec2")
    volume = ec2.create_volume(AvailabilityZone="us-east-1a", Size=1)["VolumeId"]
    snapshot = ec2.create_snapshot(VolumeId=volume, **tagged("snapshot", {"a": "b"}))["SnapshotId"]
    text = infra.ok("export")["sls"]
    assert all(name in text for name in roles) and f"snapshot/{snapshot}." in text
    assert "The stack blue owns jobs." in text and "written for arn:aws:sqs" not in text
