"""
Random stacks with slips in them, in an account that others use too.

No bystander may change, and no change may take a fleet more than a batch below its size.
"""

import copy
import random

from jmespath import search

from salt_ext.sandbox import Faults
from salt_ext.sandbox.cloud import ALWAYS
from tests.stack.support import add_group, add_instance, add_subnet, add_vpc, tagged
from tests.support.minion import state
from tests.torture.trials import begin, is_write

NEW_IMAGE = "ami-0123456789abcdef0"
COUNTED = {"role": "web", "env": "pr-7"}
# What is read of the bystanders: the call, its filter, and the items of its reply.
_READS = (
    ("describe_vpcs", "vpc-id", "Vpcs"),
    ("describe_subnets", "subnet-id", "Subnets"),
    ("describe_security_groups", "group-id", "SecurityGroups"),
    ("describe_route_tables", "route-table-id", "RouteTables"),
    ("describe_internet_gateways", "internet-gateway-id", "InternetGateways"),
    ("describe_nat_gateways", "nat-gateway-id", "NatGateways"),
    ("describe_volumes", "volume-id", "Volumes"),
    ("describe_instances", "instance-id", "Reservations[].Instances[]"),
)


def add_bystanders(cloud):
    """Another team's network, in which all but the VPC and its gateway have our names."""
    ec2 = cloud.aws("ec2")
    vpc = add_vpc(ec2, {"Name": "theirs"})
    subnet = ec2.create_subnet(
        VpcId=vpc,
        CidrBlock="10.99.1.0/24",
        AvailabilityZone="us-east-1b",
        **tagged("subnet", {"Name": "app"}),
    )["Subnet"]["SubnetId"]
    other = add_subnet(ec2, vpc, "10.99.2.0/24", {"Name": "edge"})
    gateway = ec2.create_internet_gateway(**tagged("internet-gateway", {"Name": "theirs"}))
    gateway = gateway["InternetGateway"]["InternetGatewayId"]
    ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
    table = ec2.create_route_table(VpcId=vpc, **tagged("route-table", {"Name": "routes"}))
    table = table["RouteTable"]["RouteTableId"]
    ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
    ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
    nat = ec2.create_nat_gateway(
        SubnetId=other, ConnectivityType="private", **tagged("natgateway", {"Name": "nat"})
    )["NatGateway"]["NatGatewayId"]
    group = add_group(ec2, vpc, "firewall")
    ec2.authorize_security_group_ingress(
        GroupId=group, IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="10.99.0.0/16"
    )
    volume = ec2.create_volume(
        AvailabilityZone="us-east-1b", Size=900, **tagged("volume", {"Name": "data"})
    )["VolumeId"]
    machines = [
        add_instance(ec2, cloud.image, tags, SubnetId=subnet, SecurityGroupIds=[group])
        for tags in (
            {"Name": "db", "team": "theirs"},
            {"Name": "web", "role": "web", "env": "prod"},
            {"Name": "batch", "role": "batch", "env": "pr-7"},
        )
    ]
    return [vpc, subnet, other, gateway, table, nat, group, volume, *machines]


def snapshot(cloud, ids):
    ec2 = cloud.aws("ec2")
    return {
        call: search(query, getattr(ec2, call)(Filters=[{"Name": key, "Values": ids}]))
        for call, key, query in _READS
    }


def random_stack(dice, image):
    """By id: the state's module and its arguments."""
    inside = {"vpc": "ours"}
    machine = {"image": image, "instance_type": "t3.micro", "subnet": "app", **inside}
    needed = {
        "ours": ("aws_vpc", {"cidr_block": "10.0.0.0/16"}),
        "app": ("aws_subnet", {**inside, "cidr_block": "10.0.1.0/24", "zone": "us-east-1a"}),
        "gateway": ("aws_internet_gateway", dict(inside)),
        "web": (
            "aws_instance",
            {**machine, "exact_count": dice.choice([2, 3, 4]), "count_tags": dict(COUNTED)}
            | {"replace_batch_size": dice.choice([1, 1, 2])},
        ),
    }
    route = {"destination": "0.0.0.0/0", "internet_gateway": "gateway"}
    rule = {"protocol": "tcp", "ports": 443, "cidr": "10.0.0.0/8"}
    optional = {
        "routes": ("aws_route_table", {**inside, "routes": [route], "subnets": ["app"]}),
        "firewall": ("aws_security_group", {**inside, "ingress": [rule]}),
        "nat": ("aws_nat_gateway", {**inside, "subnet": "app", "connectivity": "private"}),
        "data": ("aws_volume", {"zone": "us-east-1a", "size": 10}),
        "db": ("aws_instance", {**machine, "tags": {"team": "ours"}, "purge_tags": True}),
    }
    return needed | {key: it for key, it in optional.items() if dice.random() < 0.7}


def with_slips(dice, states):
    """An unset pillar key, an empty loop or a typo, in a few of the values."""
    states = copy.deepcopy(states)
    for _ in range(dice.choice([0, 1, 1, 2, 4])):
        holder = dice.choice(list(states.values()))[1]
        key = dice.choice(list(holder))
        if isinstance(holder[key], dict) and holder[key] and dice.random() < 0.7:
            holder, key = holder[key], dice.choice(list(holder[key]))
        value = holder[key]
        slips = [None, None, type(value)() if isinstance(value, str | list | dict) else None]
        if isinstance(value, str) and len(value) > 2:
            slips += [value[:-2] + value[-1] + value[-2], value[:-1]]
        holder[key] = dice.choice(slips)
    return states


def _sls(states, goal="present", **more):
    order = list(states) if goal == "present" else reversed(states)
    return {key: state(f"{states[key][0]}.{goal}", **{**more, **states[key][1]}) for key in order}


def _fleet(cloud, ids):
    filters = [{"Name": "instance-state-name", "Values": ["running"]}]
    filters += [{"Name": f"tag:{key}", "Values": [value]} for key, value in COUNTED.items()]
    reply = cloud.aws("ec2").describe_instances(Filters=filters)
    return len(set(search("Reservations[].Instances[].InstanceId", reply)) - set(ids))


def trial(cloud, minion, infra, seed):
    dice = random.Random(seed)
    begin(cloud, minion, Faults(seed=seed))
    cloud.add_image(NEW_IMAGE)
    ids = add_bystanders(cloud)
    before = snapshot(cloud, ids)
    cloud.faults.lag, cloud.faults.lost_replies = dice.choice([0, 1]), dice.choice([0, 0.1])
    common = {"stack": "blue", "delete_data": True} if dice.random() < 0.3 else {}
    clean = random_stack(dice, cloud.image)

    def run(sls, how=minion.highstate):
        returned = how(sls)
        assert "Traceback" not in str(returned), returned
        assert snapshot(cloud, ids) == before, sls

    run(_sls(with_slips(dice, clean), replace=dice.random() < 0.5, **common))
    if dice.random() < 0.8:
        run(_sls(clean, **common))

    changed = copy.deepcopy(clean)
    fleet = changed["web"][1]
    fleet |= dice.choice(
        [
            {"image": NEW_IMAGE, "replace": True},
            {"instance_type": "t3.small", "allow_stop": True},
            {"image": NEW_IMAGE, "instance_type": "t3.mciro", "replace": True},
            {"instance_type": "t3.smal", "allow_stop": True},
        ]
    )
    sizes = [_fleet(cloud, ids)]
    watch = cloud.after(
        "*", lambda _: sizes.append(_fleet(cloud, ids)), when=is_write, times=ALWAYS
    )
    run(_sls(with_slips(dice, changed), **common))
    watch.times = 0
    assert min(sizes) >= min(sizes[0], fleet["exact_count"]) - fleet["replace_batch_size"], sizes

    doomed = with_slips(dice, clean)
    if dice.random() < 0.5:
        run(_sls(doomed, "absent", **common))
    else:
        run(_sls(doomed, **common), lambda sls: infra("destroy", sls, confirm=True, progress=False))
    assert not cloud.crashes, cloud.crashes
    return True
