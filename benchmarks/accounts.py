"""Accounts full of resources, made with plain SDK calls, and the states that describe them."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from salt_ext.sandbox import Sandbox
from tests.support.minion import PUBLIC_KEY

MIX = {
    "aws_vpc": 1,
    "aws_subnet": 30,
    "aws_security_group": 25,
    "aws_route_table": 10,
    "aws_key_pair": 10,
    "aws_iam_role": 9,
    "aws_instance": 15,
}
"""The resources of one unit: a hundred, in a VPC of their own."""

TAGS = {"team": "platform"}
TRUST = {
    "Version": "2012-10-17",
    "Statement": [
        {
            "Effect": "Allow",
            "Principal": {"Service": "ec2.amazonaws.com"},
            "Action": "sts:AssumeRole",
        }
    ],
}


class Declared(NamedTuple):
    name: str
    module: str
    arguments: dict[str, Any]


def access_key(account: int) -> str:
    """The sandbox takes a key's last twelve digits for the account."""
    return f"SANDBOX0{account:012}"


def subnets(cloud: Sandbox, count: int) -> tuple[str, list[str]]:
    """The VPC ``main`` and its subnets ``net-0`` and on."""
    ec2 = cloud.aws("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16", **_tagged("vpc", {"Name": "main"}))["Vpc"]
    made = [
        ec2.create_subnet(
            VpcId=vpc["VpcId"],
            CidrBlock=f"10.0.{index}.0/24",
            **_tagged("subnet", {"Name": f"net-{index}"}),
        )
        for index in range(count)
    ]
    return vpc["VpcId"], [each["Subnet"]["SubnetId"] for each in made]


def mixed(cloud: Sandbox, unit: int, mix: Mapping[str, int], key: str | None) -> list[Declared]:
    """Make one unit, with the references between its resources that real files have."""
    maker = _Unit(cloud, unit, mix, key)
    return [
        Declared(name, module, {**arguments, "tags": TAGS})
        for module, make in (
            ("aws_vpc", maker.vpcs),
            ("aws_subnet", maker.subnets),
            ("aws_security_group", maker.groups),
            ("aws_route_table", maker.route_tables),
            ("aws_key_pair", maker.key_pairs),
            ("aws_iam_role", maker.roles),
            ("aws_instance", maker.instances),
        )
        for name, arguments in make(mix[module])
    ]


def strangers(cloud: Sandbox, each: int, first: int = 0) -> None:
    """Make so many each of keys, certificates, queues and buckets, which salt-ext does not own."""
    kms, acm, sqs, s3 = map(cloud.aws, ("kms", "acm", "sqs", "s3"))
    for index in range(first, first + each):
        # Every other one has no tags and no alias, as what other tools leave behind.
        name, tags = f"stranger-{index}", TAGS if index % 2 else {}
        key = kms.create_key(
            # moto makes an elliptic key far sooner than any other.
            KeySpec="ECC_NIST_P256",
            KeyUsage="SIGN_VERIFY",
            Tags=[{"TagKey": key, "TagValue": value} for key, value in tags.items()],
        )
        if tags:
            kms.create_alias(AliasName=f"alias/{name}", TargetKeyId=key["KeyMetadata"]["KeyId"])
        more = {"Tags": _pairs(tags)} if tags else {}
        acm.request_certificate(DomainName=f"{name}.example", ValidationMethod="DNS", **more)
        sqs.create_queue(QueueName=name, tags=tags)
        s3.create_bucket(Bucket=name)


def records(count: int, zone: str = "big.example") -> list[Declared]:
    """Return the states of a zone and of so many records in it."""
    hosts = (
        Declared(
            f"host-{index}.{zone}",
            "aws_dns_record",
            {"zone": zone, "type": "A", "values": [f"10.0.{index // 250}.{index % 250 + 1}"]},
        )
        for index in range(count)
    )
    return [Declared(zone, "aws_dns_zone", {}), *hosts]


BESIDE_STRANGERS = [
    Declared("own-key", "aws_kms_key", {}),
    Declared("own-certificate", "aws_certificate", {"domains": ["own.example"]}),
    Declared("own-queue", "aws_sqs_queue", {}),
    Declared("own-bucket", "aws_s3_bucket", {}),
]


def sls(states: list[Declared], function: str | None = None) -> str:
    """A state file, as JSON. With ``function``, each state is that, with the same arguments."""
    high = {
        name: {function or f"{module}.present": [{k: v} for k, v in arguments.items()]}
        for name, module, arguments in states
    }
    return "#!json\n" + json.dumps(high)


def _pairs(tags: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def _tagged(kind: str, tags: Mapping[str, str]) -> dict[str, Any]:
    return {"TagSpecifications": [{"ResourceType": kind, "Tags": _pairs(tags)}]}


Made = Iterator[tuple[str, dict[str, Any]]]


class _Unit:
    def __init__(self, cloud: Sandbox, unit: int, mix: Mapping[str, int], key: str | None) -> None:
        self.ec2, self.iam = (cloud.aws(service, access_key=key) for service in ("ec2", "iam"))
        self.image, self.mix, self.prefix = cloud.image, mix, f"u{unit}"
        self.vpc = f"{self.prefix}-vpc"
        self.ids: dict[str, str] = {}

    def name(self, module: str, index: int) -> str:
        return f"{self.prefix}-{module.rpartition('_')[2]}-{index % self.mix[module]}"

    def vpcs(self, _: int) -> Made:
        tags = _tagged("vpc", {"Name": self.vpc, **TAGS})
        self.ids[self.vpc] = self.ec2.create_vpc(CidrBlock="10.0.0.0/16", **tags)["Vpc"]["VpcId"]
        yield self.vpc, {"cidr_block": "10.0.0.0/16"}

    def subnets(self, count: int) -> Made:
        for index in range(count):
            name, block = self.name("aws_subnet", index), f"10.0.{index}.0/24"
            tags = _tagged("subnet", {"Name": name, **TAGS})
            made = self.ec2.create_subnet(VpcId=self.ids[self.vpc], CidrBlock=block, **tags)
            self.ids[name] = made["Subnet"]["SubnetId"]
            yield name, {"vpc": self.vpc, "cidr_block": block}

    def groups(self, count: int) -> Made:
        for index in range(count):
            name = self.name("aws_security_group", index)
            self.ids[name] = self.ec2.create_security_group(
                VpcId=self.ids[self.vpc],
                GroupName=name,
                Description=name,
                **_tagged("security-group", TAGS),
            )["GroupId"]
            first = self.name("aws_security_group", 0)
            https = {"FromPort": 443, "ToPort": 443, "IpRanges": [{"CidrIp": "10.0.0.0/8"}]}
            ssh = {"FromPort": 22, "ToPort": 22, "UserIdGroupPairs": [{"GroupId": self.ids[first]}]}
            self.ec2.authorize_security_group_ingress(
                GroupId=self.ids[name],
                IpPermissions=[{"IpProtocol": "tcp", **rule} for rule in (https, ssh)],
            )
            ingress = [
                {"protocol": "tcp", "ports": 443, "cidr": "10.0.0.0/8"},
                {"protocol": "tcp", "ports": 22, "group": first},
            ]
            yield name, {"vpc": self.vpc, "ingress": ingress}

    def route_tables(self, count: int) -> Made:
        for index in range(count):
            name, subnet = self.name("aws_route_table", index), self.name("aws_subnet", index)
            tags = _tagged("route-table", {"Name": name, **TAGS})
            table = self.ec2.create_route_table(VpcId=self.ids[self.vpc], **tags)["RouteTable"]
            self.ec2.associate_route_table(
                RouteTableId=table["RouteTableId"], SubnetId=self.ids[subnet]
            )
            yield name, {"vpc": self.vpc, "routes": [], "subnets": [subnet]}

    def key_pairs(self, count: int) -> Made:
        for index in range(count):
            name = self.name("aws_key_pair", index)
            self.ec2.import_key_pair(
                KeyName=name, PublicKeyMaterial=PUBLIC_KEY.encode(), **_tagged("key-pair", TAGS)
            )
            yield name, {"public_key": PUBLIC_KEY}

    def roles(self, count: int) -> Made:
        for index in range(count):
            name = self.name("aws_iam_role", index)
            self.iam.create_role(
                RoleName=name, AssumeRolePolicyDocument=json.dumps(TRUST), Tags=_pairs(TAGS)
            )
            self.iam.create_instance_profile(InstanceProfileName=name)
            self.iam.add_role_to_instance_profile(InstanceProfileName=name, RoleName=name)
            yield name, {"trust_policy": TRUST}

    def instances(self, count: int) -> Made:
        for index in range(count):
            modules = ("instance", "subnet", "security_group", "key_pair", "iam_role")
            name, subnet, group, key, role = (self.name(f"aws_{m}", index) for m in modules)
            self.ec2.run_instances(
                ImageId=self.image,
                InstanceType="t3.micro",
                MinCount=1,
                MaxCount=1,
                SubnetId=self.ids[subnet],
                SecurityGroupIds=[self.ids[group]],
                KeyName=key,
                IamInstanceProfile={"Name": role},
                **_tagged("instance", {"Name": name, **TAGS}),
            )
            arguments = {"image": self.image, "instance_type": "t3.micro", "subnet": subnet}
            arguments |= {"key_name": key, "instance_profile": role}
            yield name, {**arguments, "security_groups": [group]}
