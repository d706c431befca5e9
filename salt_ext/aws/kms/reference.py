"""
How other kinds name a KMS key.

A key has four spellings: an alias, the alias's ARN, the key's id and the key's ARN. Some services
show the one that they were given, and others show the key's ARN. Two spellings are therefore
compared by the key's ARN.
"""

import re
from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.failures import DENIED
from salt_ext.core.details import detail
from salt_ext.core.fields import Ref
from salt_ext.core.plan import is_planned
from salt_ext.core.resource import Resource

KMS_KEY = Ref("aws_kms_key", "arn", as_is="arn:|alias/aws/")
"""An ARN may be another account's, and AWS makes its own keys only when they are first used."""
_ALSO_KNOWN_AS = "kms_key_as_given"
_KEY_ARN = re.compile(r"arn:[^:]+:kms:[^:]+:\d+:key/.+")


def key_arn(aws: Account, spelling: str) -> str:
    """Return the ARN of the key with this spelling, or the spelling if KMS does not tell."""
    if _KEY_ARN.fullmatch(spelling) or is_planned(spelling):
        return spelling
    reply = aws.api("kms").describe_key(KeyId=spelling, done=("NotFoundException", *DENIED))
    return str(reply.get("KeyMetadata", {}).get("Arn", spelling))


@detail("kms_key", calls=["kms:DescribeKey"])
def key_spelling(kind: Any, aws: Account, found: Resource, wanted: Any) -> Resource:
    """Note it if the state names the resource's key in another way. Each kind with a key has it."""
    shown, given = found.get("kms_key"), wanted and wanted.kms_key
    if shown and given and shown != given and key_arn(aws, shown) == key_arn(aws, given):
        return {_ALSO_KNOWN_AS: str(given)}
    return {}


def has_key(found: Resource, spelling: str) -> bool:
    """Return whether ``spelling`` names the resource's key, once :func:`key_spelling` has run."""
    return spelling in (found.get("kms_key"), found.get(_ALSO_KNOWN_AS))
