"""What each old state declares, told from its arguments alone. It needs neither Salt nor AWS."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

_CONNECTION = ("region", "key", "keyid", "profile", "timeout")


@dataclass(frozen=True)
class Declared:
    kind: str
    """The native module."""
    name: str
    """The resource's name, or its id where the state gives one."""
    references: list[tuple[str, str]]
    """The native kind and the name or id of each resource that must exist first."""
    absent: tuple[str, dict[str, Any]] | None
    """The old state that removes it, as ``module.function``, and its arguments, ``name`` too."""


@dataclass(frozen=True)
class _Entry:
    kind: str
    absent: str | None
    named_by: tuple[str, ...] = ()
    """The arguments that outrank ``name``."""
    references: Mapping[str, str] = field(default_factory=dict)
    """By the path of an argument. Lists on the way are searched item by item."""
    kept: tuple[str, ...] = ()
    """More arguments that the removal takes over."""
    added: Mapping[str, Any] = field(default_factory=dict)
    """The removal's arguments where none is taken over."""


def _all(kind: str, *paths: str) -> dict[str, str]:
    return dict.fromkeys(paths, kind)


def _under(argument: str, references: Mapping[str, str]) -> dict[str, str]:
    return {f"{argument}.{path}": kind for path, kind in references.items()}


_VPC = _all("aws_vpc", "vpc_name", "vpc_id")
_SUBNET = _all("aws_subnet", "subnet_name", "subnet_id")
_INSTANCE = _all("aws_instance", "instance_name", "instance_id")
_INTERFACE = _all("aws_network_interface", "network_interface_name", "network_interface_id")
_PEERS = _all("aws_vpc", "requester_vpc_name", "requester_vpc_id", "peer_vpc_name", "peer_vpc_id")
_RULE = {
    **_all("aws_security_group", "source_group_name", "source_group_group_id"),
    "source_group_name_vpc": "aws_vpc",
}
_ROUTE = {
    **_all("aws_internet_gateway", "internet_gateway_name", "gateway_id"),
    **_INSTANCE,
    **_all("aws_network_interface", "interface_name", "interface_id"),
    # A gateway that an old state makes has its subnet's name.
    **_all("aws_nat_gateway", "nat_gateway_id", "nat_gateway_subnet_name", "nat_gateway_subnet_id"),
    **_all("aws_peering_connection", "vpc_peering_connection_name", "vpc_peering_connection_id"),
}
_MACHINE = {
    **_VPC,
    "key_name": "aws_key_pair",
    "security_groups": "aws_security_group",
    "instance_profile_name": "aws_iam_role",
    "image_name": "aws_image",
}
_ALARMS = ("alarms", "alarms_from_pillar")
_ZONE = ("zone", "record_type", "identifier", "split_dns", "private_zone", "wait_for_sync")
_RECORD = _Entry("aws_dns_record", "absent", references={"zone": "aws_dns_zone"}, kept=_ZONE)
_DATABASE = {
    "db_parameter_group_name": "aws_rds_parameter_group",
    "db_subnet_group_name": "aws_rds_subnet_group",
    "kms_keyid": "aws_kms_key",
    "monitoring_role_arn": "aws_iam_role",
    "source": "aws_rds_instance",
    **_all("aws_security_group", "vpc_security_groups", "vpc_security_group_ids"),
}
_ACTIONS = _all("aws_sns_topic", "alarm_actions", "ok_actions", "insufficient_data_actions")
_PEERING = _Entry("aws_peering_connection", "vpc_peering_connection_absent", ("conn_name",), _PEERS)

_ENTRIES = {
    "boto_vpc.present": _Entry("aws_vpc", "absent"),
    "boto_vpc.subnet_present": _Entry(
        "aws_subnet",
        "subnet_absent",
        references=_VPC | _all("aws_route_table", "route_table_name", "route_table_id"),
    ),
    "boto_vpc.dhcp_options_present": _Entry(
        "aws_dhcp_options", "dhcp_options_absent", ("dhcp_options_id",), _VPC
    ),
    "boto_vpc.internet_gateway_present": _Entry(
        "aws_internet_gateway", "internet_gateway_absent", references=_VPC, added={"detach": True}
    ),
    "boto_vpc.route_table_present": _Entry(
        "aws_route_table",
        "route_table_absent",
        references=_VPC
        | _all("aws_subnet", "subnet_names", "subnet_ids")
        | _under("routes", _ROUTE),
    ),
    "boto_vpc.nat_gateway_present": _Entry(
        "aws_nat_gateway",
        "nat_gateway_absent",
        ("subnet_name", "subnet_id"),
        _SUBNET | {"allocation_id": "aws_elastic_ip"},
    ),
    "boto_vpc.request_vpc_peering_connection": _PEERING,
    "boto_vpc.vpc_peering_connection_present": _PEERING,
    "boto_vpc.accept_vpc_peering_connection": _Entry(
        "aws_peering_connection",
        None,
        ("conn_id", "conn_name"),
        _all("aws_peering_connection", "conn_id", "conn_name"),
    ),
    "boto_secgroup.present": _Entry(
        "aws_security_group",
        "absent",
        references=_VPC | _under("rules", _RULE) | _under("rules_egress", _RULE),
        kept=tuple(_VPC),
    ),
    "boto_iam.policy_present": _Entry("aws_iam_policy", "policy_absent"),
    "boto_iam_role.present": _Entry(
        "aws_iam_role", "absent", references={"managed_policies": "aws_iam_policy"}
    ),
    "boto_ec2.key_present": _Entry("aws_key_pair", "key_absent"),
    "boto_ec2.instance_present": _Entry(
        "aws_instance",
        "instance_absent",
        ("instance_id", "instance_name"),
        {
            **_MACHINE,
            **_SUBNET,
            **_INTERFACE,
            **_all("aws_security_group", "security_group_names", "security_group_ids"),
            "attributes.groupSet": "aws_security_group",
            "allocation_id": "aws_elastic_ip",
        },
    ),
    "boto_ec2.eni_present": _Entry(
        "aws_network_interface",
        "eni_absent",
        references=_SUBNET | {"groups": "aws_security_group"},
        kept=("arecords",),
    ),
    "boto_ec2.private_ips_present": _Entry(
        "aws_network_interface", None, tuple(_INTERFACE), _INTERFACE
    ),
    "boto_ec2.volume_present": _Entry(
        "aws_volume",
        "volume_absent",
        ("volume_id", "volume_name"),
        _INSTANCE | {"kms_key_id": "aws_kms_key"},
    ),
    "boto_ec2.volumes_tagged": _Entry(
        "aws_volume", None, references={"tag_maps.filters.instance_name": "aws_instance"}
    ),
    "boto_ec2.snapshot_created": _Entry("aws_image", None, ("ami_name",), _INSTANCE),
    "boto_lc.present": _Entry(
        "aws_launch_config", "absent", references=_MACHINE, kept=(*_VPC, "security_groups")
    ),
    "boto_asg.present": _Entry(
        "aws_asg",
        "absent",
        references={
            "launch_config_name": "aws_launch_config",
            "load_balancers": "aws_elb",
            **_all("aws_subnet", "subnet_names", "vpc_zone_identifier"),
            **_under("launch_config", _MACHINE),
        },
        kept=(*_ALARMS, "subnet_names", "vpc_zone_identifier", "availability_zones"),
        added={"force": True, "alarms": {}},
    ),
    "boto_elb.present": _Entry(
        "aws_elb",
        "absent",
        references={
            **_all("aws_subnet", "subnets", "subnet_names"),
            **_all("aws_instance", "instance_names", "instance_ids"),
            "security_groups": "aws_security_group",
        },
        kept=("cnames", *_ALARMS),
        added={"alarms": {}},
    ),
    "boto_elb.register_instances": _Entry(
        "aws_elb", None, references={"name": "aws_elb", "instances": "aws_instance"}
    ),
    "boto_route53.present": _RECORD,
    "boto_route53.rr_present": _RECORD,
    "boto_route53.hosted_zone_present": _Entry(
        "aws_dns_zone",
        "hosted_zone_absent",
        ("domain_name",),
        _VPC,
        kept=("private_zone", "vpc_region", *_VPC),
        added={"private_zone": False},
    ),
    "boto3_route53.hosted_zone_present": _Entry(
        "aws_dns_zone",
        "hosted_zone_absent",
        ("Name",),
        _all("aws_vpc", "VPCs.VPCName", "VPCs.VPCId"),
        kept=("PrivateZone", "VPCs"),
    ),
    "boto3_route53.rr_present": _Entry(
        "aws_dns_record",
        "rr_absent",
        ("Name",),
        _all("aws_dns_zone", "DomainName", "HostedZoneId"),
        kept=("DomainName", "HostedZoneId", "PrivateZone", "Type", "SetIdentifier"),
    ),
    "boto_s3_bucket.present": _Entry(
        "aws_s3_bucket",
        "absent",
        ("Bucket",),
        {
            **_all("aws_s3_bucket", "Logging.TargetBucket", "Replication.Rules.Destination.Bucket"),
            "Replication.Role": "aws_iam_role",
            "NotificationConfiguration.QueueConfigurations.QueueArn": "aws_sqs_queue",
            "NotificationConfiguration.TopicConfigurations.TopicArn": "aws_sns_topic",
        },
        kept=("LocationConstraint",),
    ),
    "boto_s3_bucket.put_policy": _Entry(
        "aws_s3_bucket", None, ("Bucket",), {"Bucket": "aws_s3_bucket"}
    ),
    "boto_rds.present": _Entry(
        "aws_rds_instance", "absent", references=_DATABASE, added={"final_snapshot": True}
    ),
    "boto_rds.replica_present": _Entry(
        "aws_rds_instance", "absent", references=_DATABASE, added={"skip_final_snapshot": True}
    ),
    "boto_rds.subnet_group_present": _Entry(
        "aws_rds_subnet_group",
        "subnet_group_absent",
        references=_all("aws_subnet", "subnet_names", "subnet_ids"),
    ),
    "boto_rds.parameter_present": _Entry("aws_rds_parameter_group", "parameter_absent"),
    "boto_sqs.present": _Entry(
        "aws_sqs_queue",
        "absent",
        references={
            "attributes.RedrivePolicy.deadLetterTargetArn": "aws_sqs_queue",
            "attributes.KmsMasterKeyId": "aws_kms_key",
        },
    ),
    "boto_sns.present": _Entry(
        "aws_sns_topic", "absent", references={"subscriptions.endpoint": "aws_sqs_queue"}
    ),
    "boto_kms.key_present": _Entry("aws_kms_key", "key_absent"),
    "boto_dynamodb.present": _Entry(
        "aws_dynamodb_table", "absent", ("table_name",), kept=_ALARMS, added={"alarms": {}}
    ),
    "boto_cloudwatch_alarm.present": _Entry(
        "aws_alarm", "absent", references=_under("attributes", _ACTIONS)
    ),
    "boto_lambda.function_present": _Entry(
        "aws_lambda_function",
        "function_absent",
        ("FunctionName",),
        {
            "Role": "aws_iam_role",
            "S3Bucket": "aws_s3_bucket",
            **_all("aws_subnet", "VpcConfig.SubnetNames", "VpcConfig.SubnetIds"),
            "VpcConfig.SecurityGroupNames": "aws_security_group",
            "VpcConfig.SecurityGroupIds": "aws_security_group",
        },
        kept=("ZipFile",),
    ),
    "boto_cloudwatch_event.present": _Entry(
        "aws_resource",
        "absent",
        ("Name",),
        {"RoleArn": "aws_iam_role", "Targets.Arn": "aws_lambda_function"},
    ),
}
# What the state made beside its resource goes too: an argument, and the removal's flag for it.
_ALSO = {"allocate_eip": "release_eip", "launch_config": "remove_lc"}
_BY_ARN = re.compile(r"arn:[^:]*:(sqs|sns|s3|lambda|kms|iam):.*[:/]|alias/")
"""What comes before the name, in the ARN of a kind that a state knows by its name."""
_PARTS: dict[str, dict[str, tuple[str, ...]]] = {
    "boto_dynamodb": {"aws_alarm": ()},
    "boto_lambda": {"aws_s3_bucket": ("ZipFile",), "aws_resource": ()},
    "boto_asg": {"aws_alarm": (), "aws_launch_config": ("launch_config",)},
    "boto_elb": {"aws_alarm": (), "aws_dns_record": ("cnames",)},
    "boto_ec2": {
        "aws_elastic_ip": ("allocate_eip", "allocation_id", "public_ip", "release_eip"),
        "aws_dns_record": ("arecords",),
    },
}
"""Other kinds that a module's states manage, and the arguments that ask for it (none: any)."""
_TYPES = {
    "boto_lambda": ("AWS::Lambda::Function", "AWS::Lambda::Permission"),
    "boto_cloudwatch_event": ("AWS::Events::Rule",),
}


def types_of(state: str) -> tuple[str, ...]:
    """Return the Cloud Control types that a module's states manage."""
    return _TYPES.get(state, ())


def parts_of(state: str, arguments: Mapping[str, Any]) -> list[str]:
    parts = _PARTS.get(state, {}).items()
    return [kind for kind, keys in parts if not keys or any(map(arguments.get, keys))]


def describe(state: Any, fun: Any, name: Any, arguments: Any) -> Declared | None:
    """Return what an old state declares, or None if the state is not old or only removes."""
    entry = _ENTRIES.get(f"{state}.{fun}")
    if entry is None:
        return None
    given = {**(arguments if isinstance(arguments, Mapping) else {}), "name": name}
    names = [text for key in (*entry.named_by, "name") for text in _texts(given, [key])]
    if not names:
        return None
    names[0] = _bare(entry.kind, names[0])
    references = [
        (kind, _bare(kind, part.strip()))
        for path, kind in entry.references.items()
        for text in _texts(given, path.split("."))
        for part in (
            text.split(",") if (state, path) == ("boto_elb", "security_groups") else [text]
        )
    ]
    if entry.absent is None:
        return Declared(entry.kind, names[0], list(dict.fromkeys(references)), None)
    kept = (*_CONNECTION, *entry.named_by, *entry.kept, "name")
    removal = dict(entry.added) | {key: given[key] for key in kept if given.get(key) is not None}
    removal |= {flag: True for key, flag in _ALSO.items() if _is_on(given.get(key))}
    others = [each for each in dict.fromkeys(references) if each != (entry.kind, names[0])]
    return Declared(entry.kind, names[0], others, (f"{state}.{entry.absent}", removal))


def _bare(kind: str, name: str) -> str:
    """Return one spelling for a name that has several, such as an ARN or an alias."""
    if kind.startswith("aws_dns_") and "." in name:
        return name.rstrip(".").lower()
    return name[prefix.end() :] if (prefix := _BY_ARN.match(name)) else name


def _is_on(value: Any) -> bool:
    return bool(value) and str(value).strip().lower() not in ("false", "no", "off", "0")


def _texts(value: Any, path: list[str]) -> Iterator[str]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, path)
    elif path:
        if isinstance(value, Mapping):
            yield from _texts(value.get(path[0]), path[1:])
    elif isinstance(value, str | int) and not isinstance(value, bool) and str(value).strip():
        yield str(value).strip()
