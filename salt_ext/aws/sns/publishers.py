"""
Whether an AWS service can publish to a topic.

A service that may not use the topic's key drops each message without a word. So the state that
names the topic, such as an alarm's, calls :func:`check`.
"""

import re
from collections.abc import Collection, Iterable

from salt_ext.aws.client import Account
from salt_ext.aws.failures import DENIED
from salt_ext.aws.kms import policies
from salt_ext.core.errors import InputError
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource

AWS_KEY = "alias/aws/sns"
LISTING = "aws_sns_topic.keys"
"""Lists each topic's key under the topic's ARN. A plan that sets a key ``makes`` an entry here."""
CALLS = (LISTING, policies.LISTING)
"""What a kind that calls :func:`check` adds to its ``calls``."""

_TOPIC_ARN = re.compile(r"arn:[^:]+:sns:(?P<region>[^:]+):\d+:[\w.-]+")


def is_aws_key(key: str | None) -> bool:
    """Return whether ``key`` is the alias of AWS's key for SNS, or that alias's ARN."""
    return (key or "").rpartition(":")[2] == AWS_KEY


def arn_of(aws: Account, name: str) -> str | None:
    """Return the ARN that a new topic will have, or None if the account's id is unknown."""
    arn = f"arn:{aws.partition}:sns:{aws.region}:{aws.account()}:{name}"
    return arn if _TOPIC_ARN.fullmatch(arn) else None


def entry(arn: str, key: str | None) -> Resource:
    """Return an item of :data:`LISTING`."""
    return {"id": arn, "name": arn, "key": key or None}


def keys_of(aws: Account, arns: Collection[str]) -> list[Resource]:
    """Return an entry for each ARN that names a topic in this region which we may read."""
    unseen = ("NotFound", "AuthorizationError", *DENIED)
    entries = []
    for arn in arns:
        if (match := _TOPIC_ARN.fullmatch(arn)) and match["region"] == aws.region:
            reply = aws.api("sns").get_topic_attributes(TopicArn=arn, done=unseen)
            if held := reply.get("Attributes"):
                entries.append(entry(arn, held.get("KmsMasterKeyId")))
    return entries


def check(reader: Reader, targets: Iterable[str], service: str) -> None:
    """
    Fail if ``service`` cannot publish to one of the topics among the ARNs in ``targets``.

    ``service`` is the first part of its principal: ``cloudwatch`` or ``s3``.
    """
    arns = [each for each in targets if _TOPIC_ARN.fullmatch(each)]
    for topic in (each for arn in arns for each in reader.matches(LISTING, arn)):
        key = topic["key"]
        if key and (is_aws_key(key) or policies.shuts_out(reader, key, service)):
            name, principal = topic["id"].rpartition(":")[2], f"{service}.amazonaws.com"
            raise InputError(
                f"Nothing would arrive at the topic {name}: {principal} may not use "
                f"its key, {key}. Declare the topic with `encrypted: False`, or with a `kms_key` "
                f"of yours whose policy allows {principal} kms:GenerateDataKey* and kms:Decrypt."
            )
