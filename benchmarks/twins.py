"""Stacks that are written once, and give the same resources to salt-ext and to OpenTofu."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from benchmarks.accounts import TAGS, TRUST, Declared
from salt_ext.sandbox import Sandbox
from salt_ext.sandbox.aws.wire import ACCOUNT, REGION
from tests.support.minion import PUBLIC_KEY


class Block(NamedTuple):
    """One of OpenTofu's resources."""

    type: str
    body: dict[str, Any]
    import_id: str = "{id}"
    """It may hold ``{id}`` and ``{name}`` of its resource, and ``{ids[LABEL]}`` of another."""


class Twin(NamedTuple):
    """A state, and the blocks that OpenTofu needs to manage the same things."""

    state: Declared
    blocks: tuple[Block, ...]


def data_services(cloud: Sandbox, each: int) -> list[Twin]:
    """Return so many each of queues, topics, parameters and log groups."""
    unit = _Unit(cloud, "app")
    makers = (unit.queue, unit.topic, unit.parameter, unit.log_group)
    return [make(index) for make in makers for index in range(each)]


def common_kinds(cloud: Sandbox, hundreds: int) -> list[Twin]:
    """Return so many hundreds of resources. Each hundred has a VPC and a zone of its own."""
    return [twin for index in range(hundreds) for twin in _Unit(cloud, f"u{index}").hundred()]


def configuration(twins: Iterable[Twin]) -> str:
    """Return OpenTofu's file for these resources, as JSON."""
    resources: dict[str, dict[str, Any]] = {}
    for state, blocks in twins:
        for block in blocks:
            resources.setdefault(block.type, {})[_label(state.name)] = block.body
    return json.dumps({"resource": resources})


def imports(twins: Iterable[Twin], ids: Mapping[str, str]) -> dict[str, str]:
    """Return the import id for each of OpenTofu's addresses. ``ids`` are by state."""
    by_label = {_label(name): each for name, each in ids.items()}
    return {
        f"{block.type}.{_label(state.name)}": block.import_id.format(
            id=ids[state.name], name=state.name, ids=by_label
        )
        for state, blocks in twins
        for block in blocks
    }


def _label(name: str) -> str:
    return name.strip("/").replace("/", "-").replace(".", "-")


def _attribute(block_type: str, name: str, attribute: str = "id") -> str:
    return f"${{{block_type}.{_label(name)}.{attribute}}}"


def _twin(module: str, name: str, arguments: dict[str, Any], *blocks: Block) -> Twin:
    """Give the team's tags to the state and to the first block."""
    first, *others = blocks
    body = {**first.body, "tags": {**TAGS, **first.body.get("tags", {})}}
    state = Declared(name, module, {**arguments, "tags": TAGS})
    return Twin(state, (first._replace(body=body), *others))


class _Unit:
    def __init__(self, cloud: Sandbox, prefix: str) -> None:
        self._cloud, self._prefix = cloud, prefix
        self._vpc, self._zone = f"{prefix}-vpc", f"{prefix}.example"
        self._vpc_id = _attribute("aws_vpc", self._vpc)

    def hundred(self) -> Iterator[Twin]:
        for make, count in (
            (self.vpc, 1),
            (self.subnet, 12),
            (self.security_group, 12),
            (self.route_table, 3),
            (self.key_pair, 2),
            (self.policy, 3),
            (self.role, 8),
            (self.instance, 8),
            (self.queue, 8),
            (self.topic, 5),
            (self.parameter, 10),
            (self.log_group, 8),
            (self.alarm, 4),
            (self.bucket, 3),
            (self.table, 2),
            (self.secret, 2),
            (self.kms_key, 1),
            (self.zone, 1),
            (self.record, 7),
        ):
            yield from map(make, range(count))

    def _name(self, noun: str, index: int) -> str:
        return f"{self._prefix}-{noun}-{index}"

    def vpc(self, _: int) -> Twin:
        block = {"cidr_block": "10.0.0.0/16"}
        body = {**block, "tags": {"Name": self._vpc}}
        return _twin("aws_vpc", self._vpc, block, Block("aws_vpc", body))

    def subnet(self, index: int) -> Twin:
        name, block = self._name("subnet", index), {"cidr_block": f"10.0.{index}.0/24"}
        body = {**block, "vpc_id": self._vpc_id, "tags": {"Name": name}}
        return _twin("aws_subnet", name, {**block, "vpc": self._vpc}, Block("aws_subnet", body))

    def security_group(self, index: int) -> Twin:
        name = self._name("group", index)
        rules = [{"protocol": "tcp", "ports": 443, "cidr": "10.0.0.0/8"}]
        # In JSON, OpenTofu wants every key of a rule.
        rule = dict.fromkeys(("description", "ipv6_cidr_blocks", "prefix_list_ids"))
        rule |= {"security_groups": None, "self": None, "cidr_blocks": ["10.0.0.0/8"]}
        rule |= {"protocol": "tcp", "from_port": 443, "to_port": 443}
        arguments = {"vpc": self._vpc, "description": name, "ingress": rules}
        body = {"name": name, "description": name, "vpc_id": self._vpc_id, "ingress": [rule]}
        return _twin("aws_security_group", name, arguments, Block("aws_security_group", body))

    def route_table(self, index: int) -> Twin:
        name, subnet = self._name("routes", index), self._name("subnet", index)
        association = {
            "subnet_id": _attribute("aws_subnet", subnet),
            "route_table_id": _attribute("aws_route_table", name),
        }
        return _twin(
            "aws_route_table",
            name,
            {"vpc": self._vpc, "routes": [], "subnets": [subnet]},
            Block("aws_route_table", {"vpc_id": self._vpc_id, "tags": {"Name": name}}),
            Block("aws_route_table_association", association, f"{{ids[{subnet}]}}/{{id}}"),
        )

    def key_pair(self, index: int) -> Twin:
        name, key = self._name("login", index), {"public_key": PUBLIC_KEY}
        # An import does not give the public key, and the provider would replace the pair for it.
        body = {**key, "key_name": name, "lifecycle": {"ignore_changes": ["public_key"]}}
        return _twin("aws_key_pair", name, key, Block("aws_key_pair", body, "{name}"))

    def policy(self, index: int) -> Twin:
        name = self._name("policy", index)
        statement = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}
        document = {"Version": "2012-10-17", "Statement": [statement]}
        arn = f"arn:aws:iam::{ACCOUNT}:policy/{name}"
        block = Block("aws_iam_policy", {"name": name, "policy": json.dumps(document)}, arn)
        return _twin("aws_iam_policy", name, {"document": document}, block)

    def role(self, index: int) -> Twin:
        name = self._name("role", index)
        profile = {"name": name, "role": _attribute("aws_iam_role", name, "name")}
        return _twin(
            "aws_iam_role",
            name,
            {"trust_policy": TRUST},
            Block(
                "aws_iam_role", {"name": name, "assume_role_policy": json.dumps(TRUST)}, "{name}"
            ),
            Block("aws_iam_instance_profile", profile, "{name}"),
        )

    def instance(self, index: int) -> Twin:
        name, subnet, group, role = (
            self._name(noun, index) for noun in ("server", "subnet", "group", "role")
        )
        size, image = {"instance_type": "t3.micro"}, self._cloud.image
        arguments = {**size, "image": image, "subnet": subnet, "security_groups": [group]}
        body = {
            **size,
            "ami": image,
            "subnet_id": _attribute("aws_subnet", subnet),
            "vpc_security_group_ids": [_attribute("aws_security_group", group)],
            "iam_instance_profile": _attribute("aws_iam_instance_profile", role, "name"),
            "tags": {"Name": name},
        }
        arguments["instance_profile"] = role
        return _twin("aws_instance", name, arguments, Block("aws_instance", body))

    def queue(self, index: int) -> Twin:
        name = self._name("queue", index)
        # The import takes only a URL of this form. It is a parameter, and no call goes there.
        url = f"https://sqs.{REGION}.amazonaws.com/{ACCOUNT}/{name}"
        body = {"name": name, "visibility_timeout_seconds": 60, "max_message_size": 262144}
        arguments = {"visibility_timeout": 60, "max_message_size": 262144}
        return _twin("aws_sqs_queue", name, arguments, Block("aws_sqs_queue", body, url))

    def topic(self, index: int) -> Twin:
        name = self._name("topic", index)
        return _twin("aws_sns_topic", name, {}, Block("aws_sns_topic", {"name": name}))

    def parameter(self, index: int) -> Twin:
        name, held = f"/{self._prefix}/setting-{index}", {"type": "String", "value": f"v{index}"}
        block = Block("aws_ssm_parameter", {"name": name, **held})
        return _twin("aws_parameter", name, held, block)

    def log_group(self, index: int) -> Twin:
        name = f"/{self._prefix}/log-{index}"
        block = Block("aws_cloudwatch_log_group", {"name": name, "retention_in_days": 30})
        return _twin("aws_log_group", name, {"retention_days": 30}, block)

    def alarm(self, index: int) -> Twin:
        name = self._name("alarm", index)
        shared = {"namespace": "Shop", "statistic": "Average", "threshold": 80, "period": 300}
        shared["evaluation_periods"] = 1
        body = {**shared, "alarm_name": name, "metric_name": "Load"}
        body["comparison_operator"] = "GreaterThanThreshold"
        arguments = {**shared, "metric": "Load", "comparison": ">"}
        block = Block("aws_cloudwatch_metric_alarm", body, "{name}")
        return _twin("aws_alarm", name, arguments, block)

    def bucket(self, index: int) -> Twin:
        name = self._name("bucket", index)
        versioning = {
            "bucket": _attribute("aws_s3_bucket", name),
            "versioning_configuration": {"status": "Enabled"},
        }
        return _twin(
            "aws_s3_bucket",
            name,
            {"versioning": True},
            Block("aws_s3_bucket", {"bucket": name}),
            Block("aws_s3_bucket_versioning", versioning),
        )

    def table(self, index: int) -> Twin:
        name = self._name("table", index)
        body = {"name": name, "hash_key": "id", "billing_mode": "PAY_PER_REQUEST"}
        block = Block("aws_dynamodb_table", {**body, "attribute": [{"name": "id", "type": "S"}]})
        return _twin("aws_dynamodb_table", name, {"hash_key": "id"}, block)

    def secret(self, index: int) -> Twin:
        name = self._name("secret", index)
        block = Block("aws_secretsmanager_secret", {"name": name})
        return _twin("aws_secret", name, {"generate": True}, block)

    def kms_key(self, index: int) -> Twin:
        name = self._name("key", index)
        alias = {"name": f"alias/{name}", "target_key_id": _attribute("aws_kms_key", name)}
        return _twin(
            "aws_kms_key",
            name,
            # moto shows no usage unless it is given, and the provider would replace the key.
            {"rotation": True, "usage": "ENCRYPT_DECRYPT"},
            Block("aws_kms_key", {"enable_key_rotation": True}),
            Block("aws_kms_alias", alias, "alias/{name}"),
        )

    def zone(self, _: int) -> Twin:
        block = Block("aws_route53_zone", {"name": self._zone, "comment": "Benchmark"})
        return _twin("aws_dns_zone", self._zone, {"comment": "Benchmark"}, block)

    def record(self, index: int) -> Twin:
        name, values = f"host-{index}.{self._zone}", [f"192.0.2.{index + 1}"]
        shared = {"type": "A", "ttl": 300}
        body = {**shared, "name": name, "records": values}
        body["zone_id"] = _attribute("aws_route53_zone", self._zone)
        state = Declared(name, "aws_dns_record", {**shared, "zone": self._zone, "values": values})
        return Twin(
            state, (Block("aws_route53_record", body, f"{{ids[{_label(self._zone)}]}}_{name}_A"),)
        )
