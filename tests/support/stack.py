"""What the sandbox must hold once an example stack is up, read with plain boto calls."""

from collections import Counter


def census(cloud):
    return Counter(item.split()[0] for item in cloud.leftovers())


def named(cloud, kind, name):
    (only,) = cloud.true_ids(kind, name=name)
    return only


def instance_of(cloud, instance_id):
    reply = cloud.aws("ec2").describe_instances(InstanceIds=[instance_id])
    return reply["Reservations"][0]["Instances"][0]


def tags_of(item):
    pairs = {tag["Key"]: tag["Value"] for tag in item.get("Tags", ())}
    return {key: value for key, value in pairs.items() if not key.startswith("salt-ext:")}


def check_stack(cloud):
    """``examples/stack.sls``: exactly its resources, wired together."""
    counted = census(cloud)
    for part in ("volume", "network_interface"):
        assert counted.pop(part, 1) == 1
    kinds = "key_pair vpc internet_gateway subnet security_group role instance_profile instance"
    assert counted == Counter(kinds.split())
    ec2, vpc = cloud.aws("ec2"), named(cloud, "vpc", "demo-vpc")
    group_id = named(cloud, "security_group", "demo-web")
    hostnames = ec2.describe_vpc_attribute(VpcId=vpc, Attribute="enableDnsHostnames")
    assert hostnames["EnableDnsHostnames"]["Value"] is True
    gateways = ec2.describe_internet_gateways(
        InternetGatewayIds=[named(cloud, "internet_gateway", "demo-gateway")]
    )
    assert [each["VpcId"] for each in gateways["InternetGateways"][0]["Attachments"]] == [vpc]
    (group,) = ec2.describe_security_groups(GroupIds=[group_id])["SecurityGroups"]
    assert {
        (rule["FromPort"], rule["ToPort"], peer.get("CidrIp") or peer["GroupId"])
        for rule in group["IpPermissions"]
        for peer in rule["IpRanges"] + rule["UserIdGroupPairs"]
    } == {(443, 443, "0.0.0.0/0"), (8000, 8010, group_id)}
    profile = cloud.aws("iam").get_instance_profile(InstanceProfileName="demo-role")
    assert [role["RoleName"] for role in profile["InstanceProfile"]["Roles"]] == ["demo-role"]
    server = instance_of(cloud, named(cloud, "instance", "demo-server"))
    assert server["State"]["Name"] == "running"
    assert (server["VpcId"], server["SubnetId"]) == (vpc, named(cloud, "subnet", "demo-subnet"))
    assert [each["GroupId"] for each in server["SecurityGroups"]] == [group_id]
    assert server["IamInstanceProfile"]["Arn"] == profile["InstanceProfile"]["Arn"]
    assert server["KeyName"] == "demo-key"
    assert tags_of(server) == {"Name": "demo-server", "role": "web"}


def route_table_of(cloud, name):
    reply = cloud.aws("ec2").describe_route_tables(
        RouteTableIds=[named(cloud, "route_table", name)]
    )
    table = reply["RouteTables"][0]
    routes = {
        route["DestinationCidrBlock"]: target
        for route in table["Routes"]
        if (
            target := route.get("NatGatewayId") or route.get("InstanceId") or route.get("GatewayId")
        )
        != "local"
    }
    return routes, sorted(each["SubnetId"] for each in table["Associations"])


def rules_of(cloud, name, direction="ingress"):
    ids = [named(cloud, "security_group", name)]
    (group,) = cloud.aws("ec2").describe_security_groups(GroupIds=ids)["SecurityGroups"]
    return {
        (rule["IpProtocol"], rule.get("FromPort"), rule.get("ToPort"), peer[key])
        for rule in group["IpPermissions" if direction == "ingress" else "IpPermissionsEgress"]
        for peers, key in (
            ("IpRanges", "CidrIp"),
            ("Ipv6Ranges", "CidrIpv6"),
            ("UserIdGroupPairs", "GroupId"),
        )
        for peer in rule.get(peers, ())
    }


def check_network(cloud):
    """``examples/network.sls``: exactly its resources, wired together."""
    counted = census(cloud)
    assert counted.pop("volume", 4) == 4
    assert counted.pop("network_interface", 0) <= 3
    ones = "vpc dhcp_options internet_gateway nat_gateway address security_group role"
    twos = "subnet route_table instance"
    assert counted == Counter(f"{ones} instance_profile {twos} {twos}".split())
    ec2, iam = cloud.aws("ec2"), cloud.aws("iam")
    public, private = (named(cloud, "subnet", name) for name in ("net-public", "net-private"))
    gateway, nat = (
        named(cloud, "internet_gateway", "net-gateway"),
        named(cloud, "nat_gateway", "net-nat"),
    )
    (vpc,) = ec2.describe_vpcs(VpcIds=[named(cloud, "vpc", "net-vpc")])["Vpcs"]
    assert vpc["DhcpOptionsId"] == named(cloud, "dhcp_options", "net-dhcp")
    assert tags_of(vpc) == {"Name": "net-vpc", "team": "platform", "cost-centre": "0042"}
    assert ec2.describe_subnets(SubnetIds=[public])["Subnets"][0]["MapPublicIpOnLaunch"] is True
    assert route_table_of(cloud, "net-public-routes") == ({"0.0.0.0/0": gateway}, [public])
    assert route_table_of(cloud, "net-private-routes") == ({"0.0.0.0/0": nat}, [private])
    (found,) = ec2.describe_nat_gateways(NatGatewayIds=[nat])["NatGateways"]
    assert (found["State"], found["SubnetId"]) == ("available", public)
    assert [found["NatGatewayAddresses"][0]["AllocationId"]] == cloud.true_ids("address")
    assert rules_of(cloud, "net-workers-group") == {("tcp", 22, 22, "10.30.0.0/24")}
    assert rules_of(cloud, "net-workers-group", "egress") == {
        ("tcp", port, port, "0.0.0.0/0") for port in (80, 443)
    }
    role = {"RoleName": "net-worker-role"}
    assert iam.list_role_policies(**role)["PolicyNames"] == ["read-jobs"]
    attached = iam.list_attached_role_policies(**role)["AttachedPolicies"]
    assert [each["PolicyName"] for each in attached] == ["AmazonSSMManagedInstanceCore"]
    for worker in (instance_of(cloud, each) for each in cloud.true_ids("instance")):
        assert (worker["State"]["Name"], worker["SubnetId"]) == ("running", private)
        assert worker["IamInstanceProfile"]["Arn"].endswith("/net-worker-role")
        assert tags_of(worker) == {"Name": "net-workers", "pool": "net-workers"}


CHECKS = {"stack": check_stack, "network": check_network}
