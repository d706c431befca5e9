"""``aws_vpc_endpoint``."""

import json

import pytest

PRESENT = "aws_vpc_endpoint.present"


def endpoint(cloud, ec2):
    ids = cloud.true_ids("vpc_endpoint")
    (found,) = ec2.describe_vpc_endpoints(VpcEndpointIds=ids)["VpcEndpoints"]
    return found


def test_a_gateway_moves_between_tables_that_leave_its_route_alone(
    cloud, ec2, salt, converge, unchanged, vpc
):
    _, new = (salt("aws_route_table.create", name, "main")["id"] for name in "ab")
    cloud.faults.lag, lost = 3, cloud.drop_reply("*VpcEndpoint", times=2)

    converge(PRESENT, "s3", vpc="main", service="S3", route_tables="a")
    unchanged(PRESENT, "s3", service="com.amazonaws.us-east-1.s3", type="Gateway")
    unchanged("aws_route_table.present", "a", routes=[])
    cloud.drop_reply("ModifyVpcEndpoint")
    converge(PRESENT, "s3", route_tables=["b"])

    assert endpoint(cloud, ec2)["RouteTableIds"] == [new] and lost.fired


def test_an_interface_changes_in_place_and_holds_its_subnet(
    cloud, ec2, salt, apply, converge, subnet
):
    other = salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24", zone="us-east-1b")["id"]
    apply("aws_security_group.present", "inside", vpc="main")
    converge(PRESENT, "ecr", vpc="main", service="ecr.api", subnets="web-a", private_dns=True)

    converge(PRESENT, "ecr", subnets="web-b", security_groups="inside", private_dns=False)

    found = endpoint(cloud, ec2)
    assert (found["VpcEndpointType"], found["SubnetIds"]) == ("Interface", [other])
    assert [it["GroupId"] for it in found["Groups"]] == cloud.true_ids("security_group", "inside")
    assert not found["PrivateDnsEnabled"]
    assert "VPC endpoint ecr" in apply("aws_subnet.absent", "web-b", test=True)["comment"]
    converge("aws_vpc_endpoint.absent", "ecr")
    converge("aws_subnet.absent", "web-b")


def test_private_dns_for_s3_needs_no_gateway(cloud, ec2, converge, subnet):
    for enabled in (True, False, True):
        converge(PRESENT, "s3", vpc="main", service="s3", subnets="web-a", private_dns=enabled)
        assert endpoint(cloud, ec2)["PrivateDnsEnabled"] is enabled


def test_another_service_takes_a_replace(cloud, ec2, apply, converge, refused, vpc):
    apply(PRESENT, "it", vpc="main", service="s3")

    assert "replace: True" in refused(PRESENT, "it", vpc="main", service="dynamodb")
    converge(PRESENT, "it", vpc="main", service="dynamodb", replace=True)

    assert endpoint(cloud, ec2)["ServiceName"].endswith(".dynamodb")


def test_an_empty_policy_brings_the_default_back(cloud, ec2, converge, vpc):
    reading = {"Effect": "Allow", "Principal": "*", "Action": "s3:Get*", "Resource": "*"}

    for policy, action in (({}, "*"), ({"Statement": [reading]}, "s3:Get*"), ({}, "*")):
        converge(PRESENT, "s3", vpc="main", service="s3", policy=policy)

        (statement,) = json.loads(endpoint(cloud, ec2)["PolicyDocument"])["Statement"]
        assert statement["Action"] == action


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "give `service`"),
        ({"service": "sqs", "type": "gateway"}, "have gateway endpoints"),
        ({"service": "s3", "route_tables": "a", "subnets": "b"}, "`subnets` is only for"),
        ({"service": "s3", "type": "interface", "route_tables": "a"}, "`route_tables` is only"),
        ({"service": "s3", "policy": None}, "`policy`"),
    ],
)
def test_bad_arguments_make_nothing(refused, vpc, arguments, cause):
    assert cause in refused(PRESENT, "it", vpc="main", **arguments)


class TestChina:
    REGION = "cn-north-1"
    OFFERED = (
        ("com.amazonaws.cn-north-1.s3", "Gateway"),
        ("cn.com.amazonaws.cn-north-1.s3", "Interface"),
        ("cn.com.amazonaws.cn-north-1.ecr.api", "Interface"),
        ("com.amazonaws.cn-north-1.sns", "Interface"),
    )

    @pytest.fixture(autouse=True)
    def services(self, salt, stub):
        salt("aws_vpc.create", "main", "10.0.0.0/16", region=self.REGION)
        details = [
            {"ServiceName": name, "ServiceType": [{"ServiceType": type_}]}
            for name, type_ in self.OFFERED
        ]
        stub("DescribeVpcEndpointServices", lambda *_: {"ServiceDetails": details})

    @pytest.mark.parametrize(("name", "type_"), OFFERED)
    def test_a_short_name_gets_the_prefix_of_its_service(self, cloud, converge, name, type_):
        service = name.partition(f"{self.REGION}.")[2]

        converge(PRESENT, "it", vpc="main", service=service, type=type_, region=self.REGION)

        (made,) = cloud.aws("ec2", self.REGION).describe_vpc_endpoints()["VpcEndpoints"]
        assert made["ServiceName"] == name

    def test_an_unknown_service_is_named(self, cloud, apply):
        result = apply(PRESENT, "it", vpc="main", service="ecr.apy", region=self.REGION)

        assert "no interface endpoint for the service 'ecr.apy'" in result["comment"]
        assert "CreateVpcEndpoint" not in cloud.writes()
