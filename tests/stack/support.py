import re

from tests.support.minion import EXAMPLES, state

VPC = {"main": state("aws_vpc.present", cidr_block="10.0.0.0/16")}


def subnet(number, **more):
    return state("aws_subnet.present", vpc="main", cidr_block=f"10.0.{number}.0/24", **more)


def backwards(example):
    """The text of an example, with its states in reverse order."""
    text = re.sub(r"(?m)^#.*\n", "", (EXAMPLES / f"{example}.sls").read_text())
    states = re.split(r"(?m)^(?=[\w-]+:$)", text)
    assert len(states) > 2
    return states[0] + "".join(f"{each.strip()}\n\n" for each in reversed(states[1:]))


def tagged(kind, tags):
    pairs = [{"Key": key, "Value": value} for key, value in tags.items()]
    return {"TagSpecifications": [{"ResourceType": kind, "Tags": pairs}]} if tags else {}


def add_vpc(ec2, tags, cidr="10.99.0.0/16"):
    return ec2.create_vpc(CidrBlock=cidr, **tagged("vpc", tags))["Vpc"]["VpcId"]


def add_subnet(ec2, vpc, cidr, tags):
    reply = ec2.create_subnet(VpcId=vpc, CidrBlock=cidr, **tagged("subnet", tags))
    return reply["Subnet"]["SubnetId"]


def add_group(ec2, vpc, name):
    return ec2.create_security_group(VpcId=vpc, GroupName=name, Description=name)["GroupId"]


def admit(ec2, group, peer):
    rule = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22}
    ec2.authorize_security_group_ingress(
        GroupId=group, IpPermissions=[{**rule, "UserIdGroupPairs": [{"GroupId": peer}]}]
    )


def add_instance(ec2, image, tags, **more):
    launch = {"ImageId": image, "InstanceType": "t3.micro", "MinCount": 1, "MaxCount": 1}
    reply = ec2.run_instances(**launch, **tagged("instance", tags), **more)
    return reply["Instances"][0]["InstanceId"]


def queues(*names):
    return {name: state("aws_sqs_queue.present") for name in names}


def forget_records(cloud, sls=None):
    """Leave queues and EC2 resources with the marks of a release that kept no record."""
    sqs, ec2 = cloud.aws("sqs"), cloud.aws("ec2")
    for url in sqs.list_queues().get("QueueUrls", ()):
        sqs.untag_queue(QueueUrl=url, TagKeys=["salt-ext:record"])
        if spelling := (sls or {}).get(sqs.list_queue_tags(QueueUrl=url)["Tags"]["salt-ext:sls"]):
            sqs.tag_queue(QueueUrl=url, Tags={"salt-ext:sls": spelling})
    for tag in ec2.describe_tags()["Tags"]:
        if tag["Key"] == "salt-ext:record":
            ec2.delete_tags(Resources=[tag["ResourceId"]], Tags=[{"Key": tag["Key"]}])
