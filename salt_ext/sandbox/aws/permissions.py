"""Holds calls to an IAM policy, by their actions alone: resources and conditions are not read."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from salt_ext.sandbox.aws.context import Context, only
from salt_ext.sandbox.aws.ec2 import templates
from salt_ext.sandbox.aws.scaling.sources import template_of
from salt_ext.sandbox.aws.wire import AwsError, Json

_PREFIXES = {
    "cloudcontrol": "cloudformation",
    "elb": "elasticloadbalancing",
    "elbv2": "elasticloadbalancing",
    "resourcegroupstaggingapi": "tag",
}
# S3's actions are often not named after its calls.
_S3 = {
    "ListBuckets": "ListAllMyBuckets",
    "HeadBucket": "ListBucket",
    "ListObjects": "ListBucket",
    "ListObjectsV2": "ListBucket",
    "ListObjectVersions": "ListBucketVersions",
    "ListMultipartUploads": "ListBucketMultipartUploads",
    "HeadObject": "GetObject",
    "DeleteObjects": "DeleteObject",
    "DeleteBucketTagging": "PutBucketTagging",
    "GetBucketEncryption": "GetEncryptionConfiguration",
    "PutBucketEncryption": "PutEncryptionConfiguration",
    "DeleteBucketEncryption": "PutEncryptionConfiguration",
    "GetPublicAccessBlock": "GetBucketPublicAccessBlock",
    "PutPublicAccessBlock": "PutBucketPublicAccessBlock",
    "DeletePublicAccessBlock": "PutBucketPublicAccessBlock",
    "GetBucketLifecycleConfiguration": "GetLifecycleConfiguration",
    "PutBucketLifecycleConfiguration": "PutLifecycleConfiguration",
    "DeleteBucketLifecycle": "PutLifecycleConfiguration",
    "GetBucketReplication": "GetReplicationConfiguration",
    "PutBucketReplication": "PutReplicationConfiguration",
    "DeleteBucketReplication": "PutReplicationConfiguration",
    "GetBucketNotificationConfiguration": "GetBucketNotification",
    "PutBucketNotificationConfiguration": "PutBucketNotification",
    "DeleteBucketCors": "PutBucketCORS",
    "DeleteBucketOwnershipControls": "PutBucketOwnershipControls",
}
# What a create with tags also needs, where that is not `TagResource`.
_TAGGING = {
    "acm": "AddTagsToCertificate",
    "autoscaling": "CreateOrUpdateTags",
    "ec2": "CreateTags",
    "elb": "AddTags",
    "elbv2": "AddTags",
    "rds": "AddTagsToResource",
    "sqs": "TagQueue",
    "ssm": "AddTagsToResource",
}
_CREATES = ("Create", "Run", "Allocate", "Import", "Authorize", "Request", "Put", "Copy")
_PASS_ROLE = ("iam:PassRole",)
# What AWS checks on the caller's behalf: by call, the parameter that causes it ("" for always).
_IMPLIED: dict[str, dict[str, tuple[str, ...]]] = {
    "ec2 RunInstances": {"IamInstanceProfile": _PASS_ROLE},
    "ec2 AssociateIamInstanceProfile": {"": _PASS_ROLE},
    "ec2 ReplaceIamInstanceProfileAssociation": {"": _PASS_ROLE},
    "iam AddRoleToInstanceProfile": {"": _PASS_ROLE},
    "autoscaling CreateLaunchConfiguration": {"IamInstanceProfile": _PASS_ROLE},
    "autoscaling PutLifecycleHook": {"RoleARN": _PASS_ROLE},
    "elb CreateLoadBalancer": {
        "": (
            "ec2:CreateSecurityGroup",
            "ec2:DescribeAccountAttributes",
            "ec2:DescribeInternetGateways",
            "ec2:DescribeVpcs",
        )
    },
    "rds CreateDBInstance": {
        "KmsKeyId": ("kms:CreateGrant", "kms:DescribeKey"),
        "ManageMasterUserPassword": (
            "kms:DescribeKey",
            "secretsmanager:CreateSecret",
            "secretsmanager:TagResource",
        ),
        "MonitoringRoleArn": _PASS_ROLE,
    },
    "rds DeleteDBInstance": {"FinalDBSnapshotIdentifier": ("rds:CreateDBSnapshot",)},
    "route53 CreateHostedZone": {"VPC": ("ec2:DescribeVpcs",)},
}
_QUERY_REFUSAL = ("AccessDenied", 403)
_REFUSALS = {
    "ec2": ("UnauthorizedOperation", 403),
    "sns": ("AuthorizationError", 403),
    "sqs": _QUERY_REFUSAL,
    "cloudwatch": _QUERY_REFUSAL,
}


def _own_actions(context: Context) -> Iterator[str]:
    service, name, params = context.call.service, context.call.name, context.params
    if service != "s3":
        yield name
    elif name in ("DeleteObject", "DeleteObjects", "GetObject"):
        for each in params.get("Delete", {}).get("Objects", [params]):
            yield _S3.get(name, name) + ("Version" if "VersionId" in each else "")
    else:
        yield _S3.get(name, name)
        if name == "PutObject" and "IfMatch" in params:
            yield "GetObject"
    tagged = only(
        params.get("CreateBucketConfiguration", params), "Tags", "tags", "TagSpecifications"
    )
    # A template's own tags count, and those that it holds for a launch do not.
    if name.startswith(_CREATES) and not name.endswith("Tags") and any(tagged.values()):
        iam = name.replace("Create", "Tag")
        yield iam if service == "iam" else _TAGGING.get(service, "TagResource")


def _for_template(context: Context) -> Iterator[str]:
    """A launch from a template is checked as if the caller had spelt it out."""
    spec = template_of(context.params.get("DesiredConfiguration", context.params))
    if not spec:
        return
    yield "ec2:RunInstances"
    try:
        data = templates.find(context, spec).data(spec.get("Version"))
    except AwsError:
        # The call itself refuses it, in its own service's words.
        return
    if "TagSpecifications" in data:
        yield "ec2:CreateTags"
    if "IamInstanceProfile" in data:
        yield from _PASS_ROLE


def _actions(context: Context) -> Iterator[str]:
    service, name = context.call.service, context.call.name
    yield from (f"{_PREFIXES.get(service, service)}:{it}" for it in _own_actions(context))
    for parameter, implied in _IMPLIED.get(f"{service} {name}", {}).items():
        if not parameter or context.params.get(parameter):
            yield from implied
    if service in ("ec2", "autoscaling"):
        yield from _for_template(context)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _covers(statement: Json, action: str) -> bool:
    patterns = _listed(statement.get("Action") or statement["NotAction"])
    named = any(fnmatchcase(action.lower(), pattern.lower()) for pattern in patterns)
    return named == ("Action" in statement)


def allows(context: Context, action: str) -> bool:
    policy = context.state.settings.policy
    if policy is None or context.truth:
        return True
    statements = (it for each in _listed(policy) for it in _listed(each["Statement"]))
    effects = {it["Effect"] for it in statements if _covers(it, action)}
    allowed = effects == {"Allow"}
    (context.state.allowed if allowed else context.state.denied).add(action)
    return allowed


def check(context: Context) -> None:
    call = context.call
    if context.state.settings.policy is None or call.name == "GetCallerIdentity":
        return
    if missing := [it for it in _actions(context) if not allows(context, it)]:
        usual = (
            _QUERY_REFUSAL
            if call.protocol in ("query", "rest-xml")
            else ("AccessDeniedException", 400)
        )
        code, status = _REFUSALS.get(call.service, usual)
        raise AwsError(code, refusal(context, missing[0]), status)


def refusal(context: Context, action: str) -> str:
    return (
        f"User: arn:aws:iam::{context.account}:user/sandbox is not authorized to perform: "
        f"{action} because no identity-based policy allows the {action} action"
    )
