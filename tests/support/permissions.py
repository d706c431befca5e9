"""Holds every AWS state that a test runs in process to the permissions that its kind declares."""

import functools
import re

from salt_ext.aws import lease_store, permissions
from salt_ext.core import read_ahead, registry
from salt_ext.core.deferred import references_in

_PREFIXES = {
    "cloudcontrol": "cloudformation",
    "resourcegroupstaggingapi": "tag",
    "elb": "elasticloadbalancing",
    "elbv2": "elasticloadbalancing",
}
_AUTHORIZED_AS = {
    "s3:HeadBucket": "s3:ListBucket",
    "s3:ListBuckets": "s3:ListAllMyBuckets",
    "s3:ListObjectVersions": "s3:ListBucketVersions",
    "s3:HeadObject": "s3:GetObject",
    "s3:ListObjectsV2": "s3:ListBucket",
    "s3:CreateMultipartUpload": "s3:PutObject",
    "s3:UploadPart": "s3:PutObject",
    "s3:CompleteMultipartUpload": "s3:PutObject",
    "s3:DeleteBucketTagging": "s3:PutBucketTagging",
    "s3:DeleteBucketLifecycle": "s3:PutLifecycleConfiguration",
    **{
        f"s3:{verb}{call}": f"s3:{verb}{name}"
        for verb in ("Get", "Put")
        for call, name in {
            "BucketEncryption": "EncryptionConfiguration",
            "PublicAccessBlock": "BucketPublicAccessBlock",
            "BucketNotificationConfiguration": "BucketNotification",
            "BucketReplication": "ReplicationConfiguration",
            "BucketLifecycleConfiguration": "LifecycleConfiguration",
        }.items()
    },
}


def actions(call):
    """The call's own action, and those that AWS checks along with it."""
    if call.service == "sts" or "." in call.name:
        return
    prefix = _PREFIXES.get(call.service, call.service)
    if call.name == "DeleteObjects":
        yield "s3:DeleteObject" + "Version" * ("'VersionId'" in repr(call.params))
        return
    yield _AUTHORIZED_AS.get(f"{prefix}:{call.name}", f"{prefix}:{call.name}")
    text = repr(call.params) if call.write else ""
    if prefix == "ec2" and "'TagSpecifications'" in text:
        yield "ec2:CreateTags"
    if call.name == "AddRoleToInstanceProfile" or re.search("'IamInstanceProfile'", text):
        yield "iam:PassRole"
    if prefix == "autoscaling" and "'LaunchTemplate'" in text:
        yield "ec2:RunInstances"


@functools.cache
def _allowed(kind, function):
    return {each.lower() for each in permissions.needed(kind, function)}


def _beside(low):
    """What the state's lock and its references need."""
    locked = "'lock'" in repr(low.get("profile"))
    kinds = {each.kind for each in references_in(dict(low)) if each.kind.startswith("aws_")}
    reads = {it for kind in kinds for it in permissions.needed(kind) if permissions.is_read(it)}
    return {it.lower() for it in (*reads, *(lease_store.ACTIONS if locked else ()))}


def _renews_a_lease(call):
    return call.name == "PutObject" and "IfMatch" in call.params


def watch(cloud, minion, monkeypatch):
    """Returns the set that collects what the states called without declaring it."""
    run_state, undeclared = minion._state.call, set()

    read_ahead_for, ahead = read_ahead._Pass.read, set()

    def read(reading):
        """What one state reads ahead for others is held to the reads of all their kinds."""
        start = len(cloud.calls)
        read_ahead_for(reading)
        ahead.update(map(id, made := cloud.calls[start:]))
        states = [it for some in reading._states.values() for it in some if it.kind[:4] == "aws_"]
        allowed = {each for it in states for each in _allowed(it.kind, it.function)}
        allowed |= {each for it in states for each in _beside(it.written)}
        undeclared.update(
            f"reading ahead: {action}"
            for each in made
            for action in actions(each)
            if each.write or action.lower() not in allowed
            if not _renews_a_lease(each)
        )

    def call(low, *args, **kwargs):
        calls, start, kind = cloud.calls, len(cloud.calls), low["state"]
        try:
            return run_state(low, *args, **kwargs)
        finally:
            if kind.startswith("aws_") and kind in registry.names():
                undeclared.update(
                    f"{kind}.{low['fun']}: {action}"
                    for each in calls[start:]
                    if id(each) not in ahead
                    for action in actions(each)
                    if action.lower() not in _allowed(kind, low["fun"])
                    and action.lower() not in _beside(low)
                )

    monkeypatch.setattr(minion._state, "call", call)
    monkeypatch.setattr(read_ahead._Pass, "read", read)
    return undeclared
