"""IAM's names for AWS's calls."""

IAM_PREFIX = {
    "cloudcontrol": "cloudformation",
    "resourcegroupstaggingapi": "tag",
    "elb": "elasticloadbalancing",
    "elbv2": "elasticloadbalancing",
    "s3control": "s3",
}
_S3_SETTINGS = {
    "BucketEncryption": "EncryptionConfiguration",
    "BucketLifecycle": "LifecycleConfiguration",
    "BucketLifecycleConfiguration": "LifecycleConfiguration",
    "BucketNotificationConfiguration": "BucketNotification",
    "BucketReplication": "ReplicationConfiguration",
    "PublicAccessBlock": "BucketPublicAccessBlock",
    **{name: name for name in ("BucketCors", "BucketOwnershipControls", "BucketTagging")},
}
_S3_CALLS = {
    "DeleteObjects": "DeleteObjectVersion",
    "HeadBucket": "ListBucket",
    "HeadObject": "GetObject",
    "ListBuckets": "ListAllMyBuckets",
    "ListMultipartUploads": "ListBucketMultipartUploads",
    "ListObjects": "ListBucket",
    "ListObjectsV2": "ListBucket",
    "ListObjectVersions": "ListBucketVersions",
    **{
        verb + call: allowed_by + name
        for call, name in _S3_SETTINGS.items()
        for verb, allowed_by in (("Get", "Get"), ("Put", "Put"), ("Delete", "Put"))
    },
}
"""The action of each call that S3 does not authorize under the call's own name."""


def of_call(service: str, call: str) -> str:
    """Return the action that allows a call: ``s3:ListAllMyBuckets`` for ``ListBuckets``."""
    name = _S3_CALLS.get(call, call) if service == "s3" else call
    return f"{IAM_PREFIX.get(service, service)}:{name}"
