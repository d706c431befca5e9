"""What we know of resource types that their schemas do not say."""

import re
from fnmatch import fnmatchcase

DEFAULT_PARENTS = {
    "AWS::ECS::Service": {"Cluster": "default"},
    "AWS::Events::Rule": {"EventBusName": "default"},
    "AWS::Events::EventBusPolicy": {"EventBusName": "default"},
    "AWS::Scheduler::Schedule": {"GroupName": "default"},
}
"""By type, the parent of a resource whose properties name none."""

FAILED_CREATES = ("CREATE_FAILED", "CREATION_FAILED", "CreateFailed", "create-failed")
FAILED_STATES = (
    *("FAILED", "Failed", "failed", "ERROR", "Error", "error", "INVALID", "MISCONFIGURED"),
    *("UPDATE_FAILED", "UpdateFailed", "update-failed", "START_FAILED", "STOP_FAILED"),
    *("DELETE_FAILED", "DELETION_FAILED", "DeleteFailed", "delete-failed"),
    *("incompatible-network", "incompatible-parameters", "incompatible-restore"),
    *("inaccessible-encryption-credentials", "insufficient-capacity", "restore-error"),
)
"""The values of a read-only status or state in which a resource does not work."""

_WITHOUT_DATA = {
    "AccessAnalyzer": "ArchiveRule",
    "ApiGateway": "*Api *Mapping* *Response *Validator Account Authorizer Deployment DomainName* "
    "Documentation* Method Model Resource Stage UsagePlan* VpcLink",
    "ApiGatewayV2": "Api ApiMapping Authorizer Deployment DomainName Integration* Model Rout* "
    "Stage VpcLink",
    "AppRunner": "*Configuration Vpc*",
    "AppSync": "*Association DataSource DomainName FunctionConfiguration Resolver",
    "ApplicationAutoScaling": "ScalableTarget ScalingPolicy",
    "AutoScaling": "LaunchConfiguration LifecycleHook ScalingPolicy ScheduledAction",
    "Backup": "BackupPlan BackupSelection",
    "Batch": "ComputeEnvironment JobDefinition JobQueue SchedulingPolicy",
    "Chatbot": "*Configuration CustomAction",
    "CloudFront": "*Policy *OriginAccess* Distribution Function KeyGroup MonitoringSubscription "
    "PublicKey RealtimeLogConfig VpcOrigin",
    "CloudWatch": "*Alarm Dashboard MetricStream",
    "CodeDeploy": "DeploymentConfig DeploymentGroup",
    "CodePipeline": "Webhook",
    "CodeStarNotifications": "NotificationRule",
    "Cognito": "*Attachment UserPoolClient UserPoolDomain UserPoolResourceServer",
    "EC2": "*Association *Attachment *Gateway *Propagation *Route *RouteTable DHCPOptions FlowLog "
    "LaunchTemplate NetworkAcl NetworkInterface PlacementGroup PrefixList SecurityGroup* Subnet "
    "SubnetCidrBlock TrafficMirror* VPC VPCCidrBlock VPCEndpoint* VPCPeeringConnection "
    "VPNConnection",
    "ECR": "*Configuration PullThroughCacheRule RegistryPolicy",
    "ECS": "*Associations CapacityProvider Cluster Service TaskDefinition TaskSet",
    "EFS": "AccessPoint MountTarget",
    "EKS": "AccessEntry FargateProfile IdentityProviderConfig PodIdentityAssociation",
    "ElastiCache": "ParameterGroup SubnetGroup UserGroup",
    "ElasticLoadBalancing": "LoadBalancer",
    "ElasticLoadBalancingV2": "Listener ListenerRule LoadBalancer TargetGroup",
    "Events": "ApiDestination Endpoint EventBus EventBusPolicy Rule",
    "GlobalAccelerator": "EndpointGroup Listener",
    "Glue": "Classifier Crawler Trigger",
    "IAM": "*Policy *Role Group InstanceProfile OIDCProvider SAMLProvider User",
    "IoT": "*Attachment Policy TopicRule",
    "KMS": "Alias",
    "Kinesis": "ResourcePolicy StreamConsumer",
    "Lambda": "*Permission Alias CodeSigningConfig EventInvokeConfig EventSourceMapping Function "
    "LayerVersion ResourcePolicy Url Version",
    "Logs": "*Filter *Policy Delivery* Destination QueryDefinition Transformer",
    "MemoryDB": "ACL ParameterGroup SubnetGroup",
    "Neptune": "*ParameterGroup *SubnetGroup EventSubscription",
    "NetworkFirewall": "Firewall FirewallPolicy LoggingConfiguration RuleGroup",
    "OpenSearchServerless": "*Policy SecurityConfig VpcEndpoint",
    "Pipes": "Pipe",
    "RDS": "*ParameterGroup *SubnetGroup DBProxy* EventSubscription OptionGroup",
    "Redshift": "*ParameterGroup *SubnetGroup EventSubscription ScheduledAction",
    "ResourceGroups": "Group",
    "Route53": "HealthCheck",
    "Route53Resolver": "*Association ResolverEndpoint ResolverRule",
    "S3": "AccessPoint BucketPolicy",
    "Scheduler": "Schedule",
    "SecretsManager": "ResourcePolicy RotationSchedule SecretTargetAttachment",
    "SES": "ConfigurationSet* ReceiptFilter ReceiptRule Template",
    "SNS": "Subscription TopicInlinePolicy",
    "SQS": "QueueInlinePolicy",
    "SSM": "Association MaintenanceWindow* PatchBaseline ResourcePolicy",
    "StepFunctions": "Activity StateMachineAlias StateMachineVersion",
    "VpcLattice": "*Association *Policy Listener Rule Service ServiceNetwork TargetGroup",
    "WAFv2": "IPSet LoggingConfiguration RegexPatternSet RuleGroup WebACL WebACLAssociation",
    "XRay": "Group ResourcePolicy SamplingRule",
}
"""By service, the types that are only settings: a state can make the same again. Shell patterns."""

_INDEXED_SERVICES = (
    "EC2",
    "ECS",
    "ElasticLoadBalancingV2",
    "Events",
    "KMS",
    "Lambda",
    "SNS",
    "SQS",
)
_NAMED_IN_IDENTIFIER = (
    "AWS::ECS::Service",
    "AWS::ElasticLoadBalancingV2::LoadBalancer",
    "AWS::ElasticLoadBalancingV2::TargetGroup",
    "AWS::Events::Rule",
    "AWS::SNS::Topic",
    "AWS::SQS::Queue",
)
_SETTINGS = (
    "LoadBalancerAttributes",
    "TargetGroupAttributes",
    "ListenerAttributes",
    "OptionSettings",
)
_UNIQUE_IN_PARENT = re.compile(
    r"(CidrBlock|Port|Priority|RuleNumber|RouteKey|PathPart|AllocationId|MappingKey|Domain(Name)?)$"
)
_GRANTS = re.compile(
    r"(Polic(y|ies)(Arns|Document)?|Ingress|Egress|Routes|Listeners|Targets|Subscriptions?"
    r"|Permissions|Principals|Grants)$"
)
_NOT_GRANTS = re.compile(
    r"(Retry|Scaling|Lifecycle|Redrive|Delivery|Ssl|Security|Filter|Archive)Polic"
)


def holds_data(type_name: str) -> bool:
    """Return True unless we know that deleting a resource of this type loses nothing."""
    service, _, noun = type_name.removeprefix("AWS::").partition("::")
    patterns = _WITHOUT_DATA.get(service, "").split() if type_name.startswith("AWS::") else ()
    return not any(fnmatchcase(noun, pattern) for pattern in patterns)


def is_in_tag_index(type_name: str) -> bool:
    """Return whether the Resource Groups Tagging API is known to list the type's tags."""
    return type_name.startswith(tuple(f"AWS::{service}::" for service in _INDEXED_SERVICES))


def has_name_in_identifier(type_name: str) -> bool:
    return type_name in _NAMED_IN_IDENTIFIER


def is_list_of_settings(path: tuple[str, ...]) -> bool:
    """Return whether a read lists every setting here, those at their default included."""
    return bool(path) and path[-1] in _SETTINGS


def is_unique(noun: str, name: str) -> bool:
    """Return whether AWS is likely to refuse two resources with one value of this property."""
    is_own_name = name.endswith("Name") and noun.endswith(name.removesuffix("Name"))
    return is_own_name or bool(_UNIQUE_IN_PARENT.search(name))


def grants_access(name: str) -> bool:
    """Return whether a top-level property grants access or routes traffic."""
    return bool(_GRANTS.search(name)) and not _NOT_GRANTS.search(name)
