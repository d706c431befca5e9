"""Every AWS example goes up, rests and goes down, through Salt's programs on an untouched moto."""

import re
from collections import Counter

import jmespath
import pytest

from tests.service.wiring import check_service
from tests.support.cli import Cli, SaltRun
from tests.support.minion import EXAMPLES, PUBLIC_KEY

pytestmark = [pytest.mark.cli, pytest.mark.slow]

AWS_EXAMPLES = [
    path.name.removesuffix("-absent.sls")
    for path in sorted(EXAMPLES.glob("*-absent.sls"))
    if re.search(r"\b(aws|boto)_", path.read_text())
]
LIVE = "Reservations[].Instances[] | [?State.Name != 'terminated']"
READS = {
    "vpc": ("ec2", "describe_vpcs", "Vpcs[].VpcId"),
    "subnet": ("ec2", "describe_subnets", "Subnets[].SubnetId"),
    "gateway": ("ec2", "describe_internet_gateways", "InternetGateways[].InternetGatewayId"),
    "routes": ("ec2", "describe_route_tables", "RouteTables[].RouteTableId"),
    "group": ("ec2", "describe_security_groups", "SecurityGroups[].GroupId"),
    "dhcp": ("ec2", "describe_dhcp_options", "DhcpOptions[].DhcpOptionsId"),
    "nat": ("ec2", "describe_nat_gateways", "NatGateways[?State != 'deleted'].NatGatewayId"),
    "address": ("ec2", "describe_addresses", "Addresses[].AllocationId"),
    "key": ("ec2", "describe_key_pairs", "KeyPairs[].KeyName"),
    "instance": ("ec2", "describe_instances", f"{LIVE}.InstanceId"),
    "template": ("ec2", "describe_launch_templates", "LaunchTemplates[].LaunchTemplateId"),
    "role": ("iam", "list_roles", "Roles[].RoleName"),
    "profile": ("iam", "list_instance_profiles", "InstanceProfiles[].Arn"),
    "elb": ("elb", "describe_load_balancers", "LoadBalancerDescriptions[].LoadBalancerName"),
    "targets": ("elbv2", "describe_target_groups", "TargetGroups[].TargetGroupArn"),
    "asg": (
        "autoscaling",
        "describe_auto_scaling_groups",
        "AutoScalingGroups[].AutoScalingGroupARN",
    ),
    "endpoint": (
        "ec2",
        "describe_vpc_endpoints",
        "VpcEndpoints[?State != 'deleted'].VpcEndpointId",
    ),
    "balancer": ("elbv2", "describe_load_balancers", "LoadBalancers[].LoadBalancerArn"),
    "zone": ("route53", "list_hosted_zones", "HostedZones[].Id"),
    "certificate": ("acm", "list_certificates", "CertificateSummaryList[].CertificateArn"),
    "bucket": ("s3", "list_buckets", "Buckets[].Name"),
    "queue": ("sqs", "list_queues", "QueueUrls || `[]`"),
    "topic": ("sns", "list_topics", "Topics[].TopicArn"),
    "logs": ("logs", "describe_log_groups", "logGroups[].logGroupName"),
    "database": ("rds", "describe_db_instances", "DBInstances[].DBInstanceIdentifier"),
    "subnet_group": ("rds", "describe_db_subnet_groups", "DBSubnetGroups[].DBSubnetGroupName"),
}
# A VPC comes with a route table and a security group, which are counted here.
MADE = {
    "stack": "vpc subnet gateway routes group group key instance role profile",
    "legacy": "vpc subnet gateway routes routes group group dhcp key instance role profile",
    "network": "vpc gateway routes dhcp nat address role profile"
    + " subnet routes group instance" * 2,
    "scaling": "vpc gateway template elb targets asg"
    + " subnet routes group" * 2
    + " instance" * 6,
    "service": "vpc gateway template targets asg role profile endpoint balancer zone certificate "
    "bucket topic logs database subnet_group" + " subnet routes group group instance queue" * 2,
}


@pytest.fixture
def salt_call(moto, tmp_path):
    image = moto("ec2").describe_images(Owners=["amazon"])["Images"][0]["ImageId"]
    cli = Cli(tmp_path / "minion")
    cli.set_pillar({"image": image, "public_key": PUBLIC_KEY})
    return cli


def held(aws):
    clients = {service: aws(service) for service in {read[0] for read in READS.values()}}
    return {
        (kind, each)
        for kind, (service, operation, query) in READS.items()
        for each in jmespath.search(query, getattr(clients[service], operation)())
    }


def check_machines(aws, made):
    """Each runs in a subnet of the example's, with its group and, if it has one, its profile."""
    profiles = [each for kind, each in made if kind == "profile"]
    for machine in jmespath.search(LIVE, aws("ec2").describe_instances()):
        assert machine["State"]["Name"] == "running"
        assert ("subnet", machine["SubnetId"]) in made
        if profiles:
            assert [machine.get("IamInstanceProfile", {}).get("Arn")] == profiles
            assert [("group", each["GroupId"]) in made for each in machine["SecurityGroups"]] == [
                True
            ]


def calls_in(log):
    return set(re.findall(r"Calling [\w-]+:(\w+)", log))


@pytest.mark.parametrize("example", AWS_EXAMPLES)
def test_up_at_rest_and_down(moto, salt_call, example):
    before = held(moto)

    salt_call.highstate(example).ok()

    made = held(moto) - before
    assert Counter(kind for kind, _ in made) == Counter(MADE[example].split())
    check_service(moto) if example == "service" else check_machines(moto, made)

    again = salt_call("state.apply", example, "--log-level=debug")

    assert again.code == 0
    assert not any(result["changes"] for result in again.returned.values()), again.out
    assert "DescribeVpcs" in calls_in(again.err)
    assert all(re.match("Describe|List|Get", call) for call in calls_in(again.err))
    assert held(moto) - before == made

    salt_call.highstate(f"{example}-absent").ok()

    assert held(moto) == before


def test_the_service_by_infra(moto, salt_call):
    infra, before = SaltRun(salt_call), held(moto)

    infra.ok("apply", "service", stack="shop")

    whole = held(moto)
    assert Counter(kind for kind, _ in whole - before) == Counter(MADE["service"].split())
    check_service(moto)
    assert infra.ok("apply", "service", stack="shop")["summary"] == "25 unchanged."

    text = (EXAMPLES / "service.sls").read_text()
    salt_call.write("service.sls", re.sub(r"^shop-s3-endpoint:\n(?: .*\n)+", "", text, flags=re.M))
    infra.ok("apply", "service", stack="shop", prune=True)

    assert [kind for kind, _ in whole - held(moto)] == ["endpoint"]

    infra.ok("destroy", "service", stack="shop", confirm=True, delete_data=True)

    assert held(moto) == before
