"""Each argument of EC2 and Auto Scaling that grants access or routes traffic is really cleared."""

import pytest

from tests.aws.autoscaling.helpers import group_of
from tests.support.minion import state
from tests.support.stack import instance_of, named, route_table_of

BLUE = {"stack": "blue", "progress": False}
SSH = [{"ports": 22, "cidr": "10.0.0.0/8"}]
TOPIC = "arn:aws:sns:us-east-1:123456789012:ops"
MACHINE = {"instance_type": "t3.micro", "subnet": "web-a"}
GROUP = {"launch_template": "web", "min_size": 0, "max_size": 0, "subnets": ["web-a"]}
NEEDS = {
    "door": ("aws_internet_gateway", {"vpc": "main"}),
    "admin": ("aws_security_group", {"vpc": "main"}),
    "role": ("aws_iam_role", {}),
    "table": ("aws_route_table", {"vpc": "main"}),
    "host": ("aws_instance", MACHINE),
    "port": ("aws_network_interface", {"subnet": "web-a"}),
    "web": ("aws_launch_template", {"instance_type": "t3.micro"}),
    "classic": ("aws_elb", {"listeners": 80, "subnets": ["web-a"], "scheme": "internal"}),
    "targets": ("aws_target_group", {"vpc": "main", "port": 80}),
}


def one(cloud, call, key, kind):
    """The resource ``it`` as a plain describe call shows it."""
    items, wanted = getattr(cloud.aws("ec2"), call)()[key], named(cloud, kind, "it")
    return next(each for each in items if wanted in each.values())


def instance(cloud):
    return instance_of(cloud, named(cloud, "instance", "it"))


def interface(cloud):
    return one(cloud, "describe_network_interfaces", "NetworkInterfaces", "network_interface")


def endpoint(cloud):
    return one(cloud, "describe_vpc_endpoints", "VpcEndpoints", "vpc_endpoint")


def address(cloud):
    return one(cloud, "describe_addresses", "Addresses", "address").get("AssociationId")


def template(cloud):
    reply = cloud.aws("ec2").describe_launch_template_versions(
        LaunchTemplateName="its", Versions=["$Latest"]
    )
    return reply["LaunchTemplateVersions"][0]["LaunchTemplateData"]


def has_admin(cloud, groups):
    return named(cloud, "security_group", "admin") in [each["GroupId"] for each in groups]


def notifications(cloud):
    reply = cloud.aws("autoscaling").describe_notification_configurations()
    return reply["NotificationConfigurations"]


def rules(cloud, key):
    return one(cloud, "describe_security_groups", "SecurityGroups", "security_group")[key]


VPC, INTERFACE = {"vpc": "main"}, {"subnet": "web-a"}
ENDPOINT = VPC | {"service": "sqs"}
OUT = [{"destination": "0.0.0.0/0", "internet_gateway": "door"}]
CASES = [
    ("aws_security_group", VPC, "ingress", SSH, lambda c: rules(c, "IpPermissions")),
    ("aws_security_group", VPC, "egress", SSH, lambda c: rules(c, "IpPermissionsEgress")),
    ("aws_route_table", VPC, "routes", OUT, lambda c: route_table_of(c, "it")[0]),
    ("aws_route_table", VPC, "subnets", ["web-a"], lambda c: route_table_of(c, "it")[1]),
    (
        "aws_subnet",
        VPC | {"cidr_block": "10.0.9.0/24"},
        "route_table",
        "table",
        lambda c: route_table_of(c, "table")[1],
    ),
    (
        "aws_instance",
        MACHINE,
        "security_groups",
        ["admin"],
        lambda c: has_admin(c, instance(c)["SecurityGroups"]),
    ),
    (
        "aws_instance",
        MACHINE,
        "instance_profile",
        "role",
        lambda c: instance(c).get("IamInstanceProfile"),
    ),
    (
        "aws_network_interface",
        INTERFACE,
        "security_groups",
        ["admin"],
        lambda c: has_admin(c, interface(c)["Groups"]),
    ),
    (
        "aws_network_interface",
        INTERFACE,
        "secondary_ips",
        ["10.0.1.99"],
        lambda c: interface(c)["PrivateIpAddresses"][1:],
    ),
    ("aws_elastic_ip", {}, "instance", "host", address),
    ("aws_elastic_ip", {}, "network_interface", "port", address),
    (
        "aws_vpc_endpoint",
        VPC | {"service": "s3"},
        "route_tables",
        ["table"],
        lambda c: endpoint(c).get("RouteTableIds"),
    ),
    ("aws_vpc_endpoint", ENDPOINT, "subnets", ["web-a"], lambda c: endpoint(c).get("SubnetIds")),
    (
        "aws_vpc_endpoint",
        ENDPOINT,
        "security_groups",
        ["admin"],
        lambda c: has_admin(c, endpoint(c)["Groups"]),
    ),
    (
        "aws_launch_template",
        {"name": "its", "monitoring": True},
        "security_groups",
        ["admin"],
        lambda c: template(c).get("SecurityGroupIds"),
    ),
    (
        "aws_launch_template",
        {"name": "its", "monitoring": True},
        "instance_profile",
        "role",
        lambda c: template(c).get("IamInstanceProfile"),
    ),
    (
        "aws_asg",
        GROUP,
        "load_balancers",
        ["classic"],
        lambda c: group_of(c, "it")["LoadBalancerNames"],
    ),
    (
        "aws_asg",
        GROUP,
        "target_groups",
        ["targets"],
        lambda c: group_of(c, "it")["TargetGroupARNs"],
    ),
    ("aws_asg", GROUP, "notifications", [{"topic": TOPIC}], notifications),
]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("kind", "rest", "argument", "value", "holds"), CASES, ids=[f"{it[0]}.{it[2]}" for it in CASES]
)
def test_it_is_drift_until_a_prune_clears_it(
    cloud, apply, infra, clock, subnet, kind, rest, argument, value, holds
):
    def with_image(kind, given):
        launches = kind in ("aws_instance", "aws_launch_template")
        return given | ({"image": cloud.image} if launches else {})

    for name, (needed, given) in NEEDS.items():
        if name == "door" or repr(name) in repr((rest, value)):
            assert apply(f"{needed}.present", name, **with_image(needed, given))["result"]
    rest = with_image(kind, rest)
    infra.ok("apply", {"it": state(f"{kind}.present", **rest, **{argument: value})}, **BLUE)
    without = {"it": state(f"{kind}.present", **rest)}
    clock.sleep(60)

    drift = infra("drift", without, stack="blue")
    assert [each["argument"] for each in drift["leftovers"]] == [argument]
    assert holds(cloud)

    infra.ok("apply", without, prune=True, **BLUE)
    assert not holds(cloud)
    assert infra("drift", without, stack="blue")["retcode"] == 0


def test_a_subnet_keeps_its_table_when_the_line_moves_between_their_states(cloud, infra, vpc):
    def files(table, subnet):
        return {
            "table": state("aws_route_table.present", **VPC, **table),
            "it": state("aws_subnet.present", **VPC, cidr_block="10.0.9.0/24", **subnet),
        }

    by_subnet, by_table = files({}, {"route_table": "table"}), files({"subnets": ["it"]}, {})

    for sls in (by_subnet, by_table, by_subnet):
        infra.ok("apply", sls, prune=True, **BLUE)

    assert route_table_of(cloud, "table")[1] == [named(cloud, "subnet", "it")]
    assert "DisassociateRouteTable" not in cloud.writes()
