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
