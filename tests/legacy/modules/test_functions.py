"""The old execution functions, as templates use them."""

import pytest
from salt.exceptions import CommandExecutionError

from tests.support.stack import instance_of, named

TEMPLATE = """
{% set vpc = salt.boto_vpc.describe_vpcs(name='main')['vpcs'][0] %}
{% set subnet = salt['boto_vpc.describe_subnets'](None, ['web-*'], vpc.id).subnets[0] %}
{% set group = salt['boto_secgroup.get_group_id']('web', vpc.id, None, 'us-east-1') %}
web-1:
  boto_ec2.instance_present:
    - image_id: {{ salt['boto_ec2.find_images']('al2023-*-x86_64', owners='amazon')[0] }}
    - subnet_id: {{ subnet['id'] }}
    - security_group_ids: [{{ group }}]
    - tags: {account: '{{ salt['boto_iam.get_account_id']() }}'}
"""


def test_a_template_indexes_into_the_results(cloud, highstate, subnet, group):
    highstate(TEMPLATE).ok()
    found = instance_of(cloud, named(cloud, "instance", "web-1"))
    assert (found["ImageId"], found["SubnetId"]) == (cloud.image, subnet)
    assert found["SecurityGroups"][0]["GroupId"] == group
    account = cloud.aws("sts").get_caller_identity()["Account"]
    assert {"Key": "account", "Value": account} in found["Tags"]


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        ("boto_vpc.get_id", ["x"], {"id": None}),
        ("boto_vpc.get_resource_id", ["subnet", "x"], {"id": None}),
        ("boto_vpc.exists", [None, "x"], {"exists": False}),
        ("boto_vpc.subnet_exists", [None, "x"], {"exists": False}),
        ("boto_vpc.describe", [None, "x"], {"vpc": None}),
        ("boto_vpc.describe_vpcs", [None, "x"], {"vpcs": []}),
        ("boto_vpc.describe_subnet", [None, "x"], {"subnet": None}),
        ("boto_vpc.describe_subnets", [None, ["x"]], {"subnets": None}),
        ("boto_vpc.get_subnet_association", ["subnet-00000000"], {"vpc_id": None}),
        ("boto_vpc.describe_route_tables", [None, "x"], []),
        ("boto_ec2.find_instances", [None, "x"], []),
        ("boto_ec2.get_id", ["x"], None),
        ("boto_ec2.exists", [None, "x"], False),
        ("boto_ec2.find_images", ["x"], False),
        ("boto_ec2.get_tags", ["i-00000000"], []),
        ("boto_ec2.get_attribute", ["instanceType", "x"], False),
        ("boto_ec2.get_eip_address_info", ["192.0.2.1"], []),
        ("boto_secgroup.get_group_id", ["default", None, "x"], None),
        ("boto_secgroup.get_group_id", ["sg-123"], "sg-123"),
        ("boto_secgroup.exists", ["x"], False),
        ("boto_secgroup.get_config", ["x"], None),
        ("boto_asg.exists", ["x"], False),
        ("boto_asg.get_instances", ["x"], False),
        ("boto_asg.get_scaling_policy_arn", ["x", "y"], None),
        ("boto_elb.exists", ["x"], False),
        ("boto_elb.get_elb_config", ["x"], {}),
    ],
)
def test_nothing_found(salt, function, arguments, expected):
    assert salt(function, *arguments) == expected


def test_network_shapes(salt, apply, ec2, vpc, subnet, gateway):
    route = {"destination_cidr_block": "0.0.0.0/0", "gateway_id": gateway}
    apply("boto_vpc.route_table_present", "t", vpc_id=vpc, subnet_ids=[subnet], routes=[route])
    (table,) = salt("boto_vpc.describe_route_tables", route_table_name="t")
    assert table["routes"] == [
        {"destination_cidr_block": "10.0.0.0/16", "gateway_id": "local"},
        route,
    ]
    (true,) = ec2.describe_route_tables(RouteTableIds=[table["id"]])["RouteTables"]
    assert salt("boto_vpc.describe_subnet", subnet_name="web-a")["subnet"] == {
        "id": subnet,
        "cidr_block": "10.0.1.0/24",
        "availability_zone": "us-east-1a",
        "tags": {"Name": "web-a"},
        "vpc_id": vpc,
        "explicit_route_table_association_id": true["Associations"][0]["RouteTableAssociationId"],
    }
    found = salt("boto_vpc.describe", vpc_name="main")["vpc"]
    assert (found["id"], found["instance_tenancy"], found["region"]) == (
        vpc,
        "default",
        "us-east-1",
    )
    assert salt("boto_vpc.describe")["vpc"]["is_default"] is True
    assert salt("boto_vpc.get_id", cidr="10.0.0.0/16", tags={"Name": "ma*"}) == {"id": vpc}
    assert salt("boto_vpc.get_subnet_association", [subnet]) == {"vpc_id": vpc}
    assert salt("boto_vpc.get_resource_id", "internet_gateway", "door") == {"id": gateway}


def test_group_shapes(salt, apply, group):
    rule = {"ip_protocol": "tcp", "from_port": 80, "to_port": 81, "cidr_ip": "10.0.0.0/8"}
    apply("boto_secgroup.present", "web", description="x", rules=[rule])
    config = salt("boto_secgroup.get_config", "web", vpc_name="main")
    assert (config["group_id"], config["rules"]) == (group, [rule])
    assert salt("boto_secgroup.convert_to_group_ids", ["web", "sg-1"], vpc_name="main") == [
        group,
        "sg-1",
    ]
    with pytest.raises(CommandExecutionError, match="'typo'"):
        salt("boto_secgroup.convert_to_group_ids", ["typo"])
    with pytest.raises(CommandExecutionError, match="`vpc_id`"):
        salt("boto_secgroup.get_group_id", "default")


def test_instance_shapes(cloud, salt, apply, server):
    (found,) = salt("boto_ec2.find_instances", name="web-*", return_objs=True)
    assert found["private_ip_address"] == instance_of(cloud, server)["PrivateIpAddress"]
    assert salt("boto_ec2.get_tags", server) == [{"Name": "web-1"}]
    asked = "disableApiTermination"
    assert salt("boto_ec2.get_attribute", asked, instance_id=server) == {asked: False}
    apply("boto_ec2.instance_absent", "web-1")
    cloud.world.clock.sleep(60)
    assert salt("boto_ec2.find_instances", name="web-1") == [server]
    assert salt("boto_ec2.get_id", "web-1", in_states=["running"]) is None


def test_group_and_balancer_shapes(cloud, salt, apply, subnet):
    listener = {
        "elb_port": 80,
        "instance_port": 81,
        "elb_protocol": "TCP",
        "instance_protocol": "TCP",
    }
    apply("boto_elb.present", "web", subnets=[subnet], scheme="internal", listeners=[listener])
    config = salt("boto_elb.get_elb_config", "web")
    assert (config["listeners"], config["subnets"]) == ([listener | {"policies": []}], [subnet])
    apply("boto_lc.present", "web", image_id=cloud.image)
    apply("aws_asg.present", "web", launch_config="web", subnets=[subnet], min_size=1, max_size=1)
    (member,) = cloud.true_ids("instance")
    address = instance_of(cloud, member)["PrivateIpAddress"]
    assert salt("boto_asg.get_instances", "web") == [address]
    assert salt("boto_asg.get_instances", "web", attributes=["id", "state"]) == [
        [member, "running"]
    ]


def test_a_refusal_never_reads_as_nothing_found(cloud, salt):
    cloud.refuse("Describe*", "UnauthorizedOperation", times=2)
    assert "UnauthorizedOperation" in salt("boto_vpc.get_id", "main")["error"]["message"]
    with pytest.raises(CommandExecutionError, match="UnauthorizedOperation"):
        salt("boto_ec2.find_instances", name="web")
