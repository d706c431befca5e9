"""Key policies: the one that AWS gives a new key, and which services a policy lets in."""

from collections.abc import Collection, Mapping
from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.failures import DENIED
from salt_ext.aws.iam import documents
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list

LISTING = "aws_kms_key.services"
"""Lists the services that may use each key. A plan that sets a policy ``makes`` an entry here."""
_ANY = "*"


def default(key_arn: str) -> dict[str, Any]:
    """Return the policy of a key that was given none. It leaves the decision to IAM."""
    _, partition, _, _, account, *_ = key_arn.split(":")
    statement = {
        "Sid": "Enable IAM User Permissions",
        "Effect": "Allow",
        "Principal": {"AWS": f"arn:{partition}:iam::{account}:root"},
        "Action": "kms:*",
        "Resource": "*",
    }
    return {"Version": "2012-10-17", "Id": "key-default-1", "Statement": [statement]}


def entry(key: str, policy: Mapping[str, Any] | None) -> Resource:
    """Return an item of :data:`LISTING`. Conditions are not judged, so it may name too many."""
    services: list[str] = []
    for statement in as_list((policy or {}).get("Statement", [])):
        if statement.get("Effect") != "Allow":
            continue
        principal = statement.get("Principal")
        if not isinstance(principal, Mapping) or _ANY in as_list(principal.get("AWS")):
            services.append(_ANY)
        else:
            services += as_list(principal.get("Service", []))
    return {"id": key, "name": key, "services": services}


def services_of(aws: Account, keys: Collection[str]) -> list[Resource]:
    """Return an entry for each of the keys whose policy we may read."""
    kms, unseen, entries = aws.api("kms"), ("NotFoundException", *DENIED), []
    for key in keys:
        item = kms.describe_key(KeyId=key, done=unseen).get("KeyMetadata")
        if item and item.get("KeyManager") == "AWS":
            # AWS's own keys serve only the account's users and roles.
            entries.append(entry(key, None))
        elif item and (
            reply := kms.get_key_policy(KeyId=item["Arn"], PolicyName="default", done=unseen)
        ):
            entries.append(entry(key, documents.parsed(reply.get("Policy"))))
    return entries


def shuts_out(reader: Reader, key: str, service: str) -> bool:
    """Return whether the key's policy is known to let in no principal of ``service``."""
    return any(
        {_ANY, service}.isdisjoint(name.partition(".")[0] for name in each["services"])
        for each in reader.matches(LISTING, key)
    )
