"""The simulated VPC: lag, filters, pages, rules, routes and dependencies."""

import pytest


def named(kind, name):
    return [{"ResourceType": kind, "Tags": [{"Key": "Name", "Value": name}]}]


def make_vpc(client, name, block="10.0.0.0/16"):
    return client.create_vpc(CidrBlock=block, TagSpecifications=named("vpc", name))["Vpc"]["VpcId"]


def vpcs_named(client, *values):
    found = client.describe_vpcs(Filters=[{"Name": "tag:Name", "Values": list(values)}])["Vpcs"]
    return [vpc["Tags"][0]["Value"] for vpc in found]


def test_new_account_has_a_default_network_and_no_leftovers(cloud, ec2):
    (vpc,) = ec2.describe_vpcs()["Vpcs"]
    (table,) = ec2.describe_route_tables()["RouteTables"]
    (group,) = ec2.describe_security_groups()["SecurityGroups"]
    assert vpc["IsDefault"]
    assert group["IpPermissions"][0]["UserIdGroupPairs"][0]["GroupId"] == group["GroupId"]
    assert group["IpPermissionsEgress"][0]["IpRanges"] == [{"CidrIp": "0.0.0.0/0"}]
    assert [route["GatewayId"][:4] for route in table["Routes"]] == ["loca", "igw-"]
    assert cloud.leftovers() == []


def test_new_resource_is_missing_then_flickers_then_stays(cloud, clock, ec2, aws_error):
    cloud.faults.lag, cloud.faults.flicker = 10, 0.5
    vpc = make_vpc(ec2, "main")

    assert cloud.true_ids("vpc", name="main") == [vpc]
    assert vpcs_named(ec2, "main") == []
    with aws_error("InvalidVpcID.NotFound", vpc):
        ec2.describe_vpcs(VpcIds=[vpc])
    with aws_error("InvalidVpcID.NotFound"):
        ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.0.0/24")
    with aws_error("InvalidVpcID.NotFound"):
        ec2.create_tags(Resources=[vpc], Tags=[{"Key": "a", "Value": "b"}])
    clock.sleep(10)
    assert {len(vpcs_named(ec2, "main")) for _ in range(12)} == {0, 1}
    clock.sleep(10)
    assert {len(vpcs_named(ec2, "main")) for _ in range(12)} == {1}


def test_stale_reads_show_a_resource_as_it_was(cloud, clock, ec2):
    vpc = make_vpc(ec2, "main")
    cloud.faults.stale = 5
    ec2.delete_vpc(VpcId=vpc)

    assert {len(vpcs_named(ec2, "main")) for _ in range(12)} == {0, 1}
    assert cloud.leftovers() == []
    clock.sleep(5)
    assert {len(vpcs_named(ec2, "main")) for _ in range(12)} == {0}


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("a*", ["a*", "ab", "a", "a[b]"]),
        (r"a\*", ["a*"]),
        ("a?", ["a*", "ab", "a"]),
        ("a[b]", ["a[b]"]),
        ("A*", []),
    ],
)
def test_filter_wildcards(ec2, pattern, matches):
    for name in ("a*", "ab", "a", "a[b]"):
        make_vpc(ec2, name)
    assert vpcs_named(ec2, pattern) == matches


def test_filter_limits_and_unknown_names(ec2, aws_error):
    with aws_error("FilterLimitExceeded"):
        vpcs_named(ec2, *map(str, range(201)))
    with aws_error("InvalidParameterValue", "colour"):
        ec2.describe_subnets(Filters=[{"Name": "colour", "Values": ["red"]}])


def test_pages_survive_a_delete_between_them(cloud, ec2):
    ids = [make_vpc(ec2, f"n{number}") for number in range(5)]
    cloud.faults.page_size = 2
    seen = []
    only_ours = [{"Name": "is-default", "Values": ["false"]}]
    for page in ec2.get_paginator("describe_vpcs").paginate(Filters=only_ours):
        seen.append([vpc["VpcId"] for vpc in page["Vpcs"]])
        ec2.delete_vpc(VpcId=seen[-1][0])
    assert seen == [ids[:2], ids[2:4], ids[4:]]


def test_accounts_and_regions_are_apart(aws_client, ec2):
    make_vpc(ec2, "main")
    assert vpcs_named(aws_client("ec2", "eu-west-1"), "main") == []
    assert vpcs_named(aws_client("ec2", access_key="KEY111122223333"), "main") == []


def test_rules_are_normalised(ec2, network, aws_error):
    def allow(**rule):
        ec2.authorize_security_group_ingress(GroupId=network["group"], IpPermissions=[rule])

    allow(IpProtocol="50", FromPort=0, ToPort=65535, IpRanges=[{"CidrIp": "10.0.0.1/8"}])
    allow(IpProtocol="6", FromPort=22, ToPort=22, UserIdGroupPairs=[{"GroupId": network["group"]}])

    (group,) = ec2.describe_security_groups(GroupIds=[network["group"]])["SecurityGroups"]
    esp, ssh = group["IpPermissions"]
    assert "FromPort" not in esp
    assert esp["IpRanges"] == [{"CidrIp": "10.0.0.0/8"}]
    assert (ssh["IpProtocol"], ssh["UserIdGroupPairs"][0]["GroupId"]) == ("tcp", network["group"])
    with aws_error("InvalidPermission.Duplicate"):
        allow(IpProtocol="50", IpRanges=[{"CidrIp": "10.0.0.0/8", "Description": "again"}])
    ec2.revoke_security_group_ingress(GroupId=network["group"], IpPermissions=[esp, ssh])
    ours = [{"Name": "group-id", "Values": [network["group"]]}]
    (rule,) = ec2.describe_security_group_rules(Filters=ours)["SecurityGroupRules"]
    assert (rule["IsEgress"], rule["CidrIpv4"]) == (True, "0.0.0.0/0")


def test_vpc_goes_only_after_its_parts(cloud, ec2, network, aws_error):
    vpc = network["vpc"]
    removals = [
        lambda: ec2.delete_subnet(SubnetId=network["subnet"]),
        lambda: ec2.delete_security_group(GroupId=network["group"]),
        lambda: ec2.detach_internet_gateway(InternetGatewayId=network["gateway"], VpcId=vpc),
    ]
    for remove in removals:
        with aws_error("DependencyViolation"):
            ec2.delete_vpc(VpcId=vpc)
        remove()
    ec2.delete_vpc(VpcId=vpc)
    assert cloud.leftovers() == [f"internet_gateway {network['gateway']}"]


def test_dhcp_options_keep_tags_and_outlive_their_vpc(cloud, ec2, aws_error):
    vpc = make_vpc(ec2, "main")
    options = ec2.create_dhcp_options(
        DhcpConfigurations=[{"Key": "domain-name", "Values": ["example.test"]}],
        TagSpecifications=named("dhcp-options", "dns"),
    )["DhcpOptions"]
    ec2.associate_dhcp_options(DhcpOptionsId=options["DhcpOptionsId"], VpcId=vpc)

    assert ec2.describe_dhcp_options()["DhcpOptions"] == [options]
    assert options["Tags"] == [{"Key": "Name", "Value": "dns"}]
    with aws_error("DependencyViolation"):
        ec2.delete_dhcp_options(DhcpOptionsId=options["DhcpOptionsId"])
    ec2.delete_vpc(VpcId=vpc)
    ec2.delete_dhcp_options(DhcpOptionsId=options["DhcpOptionsId"])
    assert cloud.leftovers() == []


def test_nat_gateway_takes_time_and_leaves_a_black_hole(cloud, clock, ec2, network, aws_error):
    address = ec2.allocate_address()["AllocationId"]
    table = ec2.create_route_table(VpcId=network["vpc"])["RouteTable"]["RouteTableId"]
    cloud.faults.lag, cloud.faults.flicker = 10, 0
    request = {"SubnetId": network["subnet"], "AllocationId": address, "ClientToken": "once"}
    nat = ec2.create_nat_gateway(**request)["NatGateway"]["NatGatewayId"]
    assert ec2.create_nat_gateway(**request)["NatGateway"]["NatGatewayId"] == nat

    def state_after(seconds):
        clock.sleep(seconds)
        return ec2.describe_nat_gateways(NatGatewayIds=[nat])["NatGateways"][0]["State"]

    assert [state_after(10), state_after(10)] == ["pending", "available"]
    route = {"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0"}
    ec2.create_route(**route, GatewayId=network["gateway"])
    ec2.replace_route(**route, NatGatewayId=nat)
    ec2.delete_nat_gateway(NatGatewayId=nat)
    with aws_error("InvalidIPAddress.InUse"):
        ec2.release_address(AllocationId=address)
    assert [state_after(1), state_after(10)] == ["deleting", "deleted"]
    ec2.release_address(AllocationId=address)
    found = ec2.describe_route_tables(RouteTableIds=[table])["RouteTables"][0]["Routes"][1]
    assert (found["NatGatewayId"], found["State"]) == (nat, "blackhole")
    assert "GatewayId" not in found


def test_subnet_has_one_route_table(ec2, network, aws_error):
    first, second = (
        ec2.create_route_table(VpcId=network["vpc"])["RouteTable"]["RouteTableId"] for _ in "12"
    )
    ec2.associate_route_table(RouteTableId=first, SubnetId=network["subnet"])
    with aws_error("Resource.AlreadyAssociated"):
        ec2.associate_route_table(RouteTableId=second, SubnetId=network["subnet"])
    ec2.delete_subnet(SubnetId=network["subnet"])
    ec2.delete_route_table(RouteTableId=first)


def test_peering_across_regions(cloud, aws_client, ec2):
    there = aws_client("ec2", "eu-west-1")
    ends = {"VpcId": make_vpc(ec2, "a"), "PeerRegion": "eu-west-1"}

    def peer(block):
        made = ec2.create_vpc_peering_connection(**ends, PeerVpcId=make_vpc(there, "b", block))
        return made["VpcPeeringConnection"]["VpcPeeringConnectionId"]

    good, _ = peer("10.1.0.0/16"), peer("10.0.0.0/24")
    there.accept_vpc_peering_connection(VpcPeeringConnectionId=good)
    found = ec2.describe_vpc_peering_connections()["VpcPeeringConnections"]
    assert [it["Status"]["Code"] for it in found] == ["active", "failed"]
    assert cloud.true_ids("peering") == [good]


def test_tags_of_deleted_resources_are_not_listed(ec2):
    kept = make_vpc(ec2, "kept")
    ec2.delete_vpc(VpcId=make_vpc(ec2, "gone"))
    assert ec2.describe_tags()["Tags"] == [
        {"ResourceId": kept, "ResourceType": "vpc", "Key": "Name", "Value": "kept"}
    ]
    ec2.delete_tags(Resources=[kept])
    assert ec2.describe_tags()["Tags"] == []


def test_other_actions_are_motos(ec2, network, aws_error):
    ours = [{"Name": "vpc-id", "Values": [network["vpc"]]}]
    assert ec2.describe_network_acls(Filters=ours)["NetworkAcls"][0]["IsDefault"]
    attribute = ec2.describe_vpc_attribute(VpcId=network["vpc"], Attribute="enableDnsSupport")
    assert attribute["EnableDnsSupport"] == {"Value": True}
    assert ec2.describe_availability_zones()["AvailabilityZones"][0]["ZoneName"] == "us-east-1a"
    with aws_error("UnsupportedOperation", "DescribeIpams"):
        ec2.describe_ipams()
