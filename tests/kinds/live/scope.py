"""What a live run may make, and under which names."""

import json
import re
from dataclasses import dataclass, replace

from salt_ext.core import registry
from salt_ext.core.resource import digest
from tests.kinds.examples import Life, with_names
from tests.kinds.witnesses import WITNESSES

FREE = {
    f"aws_{name}"
    for name in (
        *("vpc", "subnet", "internet_gateway", "egress_only_gateway", "route_table"),
        *("network_acl", "lambda_function", "s3_object"),
        *("dhcp_options", "peering_connection", "vpc_endpoint", "security_group", "key_pair"),
        *("launch_template", "launch_config", "target_group", "iam_role", "iam_policy"),
        *("dns_zone", "dns_record", "alarm", "log_group", "s3_bucket", "sqs_queue", "sns_topic"),
        *("dynamodb_table", "parameter", "rds_subnet_group", "rds_parameter_group", "resource"),
    )
}
"""Free, or less than a cent for a few minutes. Any other kind counts as costly."""

LEFT_OUT = {
    "aws_certificate": {"create": "ACM issues one only for a domain that you own"},
    "aws_launch_config": {"create": "accounts made since October 2024 cannot create one"},
    "aws_s3_bucket": dict.fromkeys(("block_public_access", "acl"), "it would open the bucket"),
    "aws_asg": {"notifications": "it needs a topic that exists"},
}
_ARGUMENTS = {"aws_rds_instance": {"final_snapshot": False}}


@dataclass(frozen=True)
class Place:
    account: str
    region: str
    partition: str = "aws"
    zones: tuple[str, ...] = ("(first zone)", "(second zone)")


def costly(states):
    return sorted({each.kind for each in states} - FREE)


def life_of(kind, run, place, with_costly=True):
    """The kind's example in names that only this run uses, and the reason for each gap in it."""
    life, gaps = _without_certificate(Life.of(kind)), dict(LEFT_OUT.get(kind, {}))
    if kind not in WITNESSES:
        gaps["create"] = "nothing in tests/kinds/witnesses could confirm that it is gone"
    if not with_costly:
        if billed := costly(life.states):
            gaps.setdefault("create", f"costly ({', '.join(billed)}): add --costly")
        for name, value in life.changes.items():
            named = {ref.kind for ref, _ in replace(life.own, arguments={name: value}).named()}
            if "create" not in gaps and (billed := sorted(named - FREE)):
                gaps[name] = f"costly ({', '.join(billed)}): add --costly"
        life = replace(life, later_needs=[it for it in life.later_needs if it.kind in FREE])
    # A deleted queue, key or secret keeps its name for a while, so kinds share none.
    return renamed(life, f"{run}{digest(kind)[:4]}", place), gaps


def _without_certificate(life):
    """A balancer's listeners speak HTTP instead."""
    if life.own.kind != "aws_load_balancer":
        return life
    listeners = [
        {key: value for key, value in each.items() if key != "certificate"}
        for each in life.own.arguments["listeners"]
    ]
    needs = [it for it in life.needs if it.kind not in ("aws_certificate", "aws_dns_zone")]
    return replace(life, needs=needs, own=life.own.but(listeners=listeners))


def renamed(life, prefix, place):
    declared = {each.id for each in (*life.all_needs, life.own)}
    texts = {
        r"example\.com": f"{prefix}.test",
        r"\b\d{12}\b": place.account,
        r"(?<=:sns:)[^:]*:[^:]*:": f"{place.region}:{place.account}:{prefix}-",
        r"us-east-1a": place.zones[0],
        r"us-east-1b": place.zones[-1],
        r"arn:aws:": f"arn:{place.partition}:",
    }
    if life.own.kind == "aws_s3_bucket":
        texts[re.escape(life.own.name)] = f"{prefix}-{life.own.name}"

    def own_name(name):
        if name.endswith("example.com"):
            return name.replace("example.com", f"{prefix}.test")
        return f"/{prefix}{name}" if name.startswith("/") else f"{prefix}-{name}"

    def arguments(kind, given):
        def reference(ref, name):
            return own_name(name) if f"{ref.kind} {name}" in declared else name

        text = json.dumps(with_names(registry.kind(kind), given, reference))
        for pattern, ours in texts.items():
            text = re.sub(pattern, ours, text)
        return json.loads(text)

    def state(each):
        given = arguments(each.kind, each.arguments) | _ARGUMENTS.get(each.kind, {})
        return replace(each, name=own_name(each.name), arguments=given)

    needs, later_needs = ([*map(state, states)] for states in (life.needs, life.later_needs))
    return Life(needs, state(life.own), later_needs, arguments(life.own.kind, life.changes))
