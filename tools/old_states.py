"""The reference's table of Salt's old ``boto*`` states, each with what takes its place."""

import importlib
from collections.abc import Iterator

from salt_ext import legacy
from salt_ext.legacy.catalog import describe

# The state functions of Salt 3007, the last release that has them.
SALT_3007 = {
    "boto3_elasticache": "cache_cluster_* replication_group_* cache_subnet_group_*",
    "boto3_elasticsearch": "* upgraded latest tagged",
    "boto3_route53": "hosted_zone_* rr_*",
    "boto3_sns": "topic_*",
    "boto_apigateway": "* usage_plan_* usage_plan_association_*",
    "boto_asg": "*",
    "boto_cfn": "*",
    "boto_cloudfront": "present",
    "boto_cloudtrail": "*",
    "boto_cloudwatch_alarm": "*",
    "boto_cloudwatch_event": "*",
    "boto_cognitoidentity": "pool_*",
    "boto_datapipeline": "*",
    "boto_dynamodb": "*",
    "boto_ec2": "key_* eni_* snapshot_created instance_* volume_* volumes_tagged private_ips_*",
    "boto_elasticache": "* cache_cluster_* subnet_group_* replication_group_* creategroup",
    "boto_elasticsearch_domain": "*",
    "boto_elb": "* register_instances",
    "boto_elbv2": "create_target_group delete_target_group targets_registered targets_deregistered",
    "boto_iam": "user_* keys_* group_* account_policy server_cert_* policy_* saml_provider_*",
    "boto_iam_role": "*",
    "boto_iot": "thing_type_* policy_* policy_attached policy_detached topic_rule_*",
    "boto_kinesis": "*",
    "boto_kms": "key_present",
    "boto_lambda": "function_* alias_* event_source_mapping_*",
    "boto_lc": "*",
    "boto_rds": "* replica_present subnet_group_* parameter_present",
    "boto_route53": "* rr_* hosted_zone_*",
    "boto_s3": "object_present",
    "boto_s3_bucket": "*",
    "boto_secgroup": "*",
    "boto_sns": "*",
    "boto_sqs": "*",
    "boto_vpc": (
        "* dhcp_options_* subnet_* internet_gateway_* route_table_* nat_gateway_* "
        "vpc_peering_connection_* accept_vpc_peering_connection request_vpc_peering_connection "
        "delete_vpc_peering_connection"
    ),
}
"""A star stands for both ``present`` and ``absent``."""


def _any(type_name: str, remark: str = "") -> str:
    return f"`aws_resource` with `type: AWS::{type_name}`{remark}"


_DOMAIN = _any("OpenSearchService::Domain")
_INSTEAD = {
    "boto3_elasticache.cache_cluster": _any("ElastiCache::CacheCluster"),
    "boto3_elasticache.replication_group": _any("ElastiCache::ReplicationGroup"),
    "boto3_elasticache.cache_subnet_group": _any("ElastiCache::SubnetGroup"),
    "boto3_elasticsearch.": _DOMAIN,
    "boto3_sns.": "`aws_sns_topic`",
    "boto_apigateway.": _any("ApiGateway::RestApi", ", and the Swagger file as `Body`"),
    "boto_apigateway.usage_plan": _any("ApiGateway::UsagePlan"),
    "boto_apigateway.usage_plan_association": _any("ApiGateway::UsagePlan", " and `ApiStages`"),
    "boto_cfn.": _any("CloudFormation::Stack"),
    "boto_cloudfront.": _any("CloudFront::Distribution"),
    "boto_cloudtrail.": _any("CloudTrail::Trail"),
    "boto_cognitoidentity.": _any("Cognito::IdentityPool"),
    "boto_datapipeline.": _any("DataPipeline::Pipeline"),
    "boto_elasticache.": _any("ElastiCache::CacheCluster"),
    "boto_elasticache.subnet_group": _any("ElastiCache::SubnetGroup"),
    "boto_elasticache.replication_group": _any("ElastiCache::ReplicationGroup"),
    "boto_elasticache.creategroup": _any("ElastiCache::ReplicationGroup"),
    "boto_elasticsearch_domain.": _DOMAIN,
    "boto_elbv2.": "`aws_target_group`",
    "boto_elbv2.targets": "`aws_target_group` with `targets`",
    "boto_iam.user": _any("IAM::User"),
    "boto_iam.group": _any("IAM::Group"),
    "boto_iam.keys": "Nothing: Cloud Control does not serve access keys",
    "boto_iam.account_policy": "Nothing: Cloud Control does not serve the password policy",
    "boto_iam.server_cert": _any("IAM::ServerCertificate"),
    "boto_iam.saml_provider": _any("IAM::SAMLProvider"),
    "boto_iot.thing_type": _any("IoT::ThingType"),
    "boto_iot.policy": _any("IoT::Policy"),
    "boto_iot.policy_attached": _any("IoT::PolicyPrincipalAttachment"),
    "boto_iot.policy_detached": _any("IoT::PolicyPrincipalAttachment"),
    "boto_iot.topic_rule": _any("IoT::TopicRule"),
    "boto_kinesis.": _any("Kinesis::Stream"),
    "boto_lambda.alias": _any("Lambda::Alias"),
    "boto_lambda.event_source_mapping": "`aws_lambda_function` with `event_sources`",
    "boto_s3.": "`aws_s3_object`",
}
"""For the states that are not offered, by the start of their names. The longest start counts."""


def old_states() -> Iterator[tuple[str, str]]:
    """Yield the module and the function of each of Salt's old states."""
    for module, functions in SALT_3007.items():
        for each in functions.split():
            goals = ("present", "absent") if "*" in each else ("",)
            yield from ((module, each.replace("*", goal)) for goal in goals)


def offered() -> set[tuple[str, str]]:
    """Return the module and the function of each old state that salt-ext has."""
    found = set()
    for path in (legacy.FOLDER / "states").glob("boto*.py"):
        module = importlib.import_module(f"salt_ext.legacy.states.{path.stem}")
        name = getattr(module, "__virtualname__", path.stem)
        found |= {(name, each) for each in vars(module) if callable(getattr(module, each))}
    return found


def rows() -> Iterator[str]:
    ours = offered()
    for module, function in old_states():
        full = f"{module}.{function}"
        if (module, function) in ours:
            maker = function.replace("absent", "present").replace("delete_vpc", "request_vpc")
            declared = describe(module, maker, "name", {})
            assert declared, f"the catalogue lacks {full}"
            yield f"| `{full}` | Yes | `{declared.kind}` |"
        else:
            start = max((each for each in _INSTEAD if full.startswith(each)), key=len)
            yield f"| `{full}` | No | {_INSTEAD[start]} |"


def page(notice: str) -> Iterator[str]:
    table = list(rows())
    yield from ("# Salt's old `boto` states", notice)
    yield (
        f"Salt 3007 has {len(table)} of them, and salt-ext offers "
        f"{sum('| Yes |' in each for each in table)} under their old names. The others must be "
        "written again, in the spelling that the last column gives. [Migrating](../migrating.md) "
        "has the steps, and how the offered ones differ."
    )
    yield "\n".join(["| Old state | Offered | Native spelling |", "|---|---|---|", *table])
