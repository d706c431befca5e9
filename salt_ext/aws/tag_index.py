"""
The Resource Groups Tagging API tells what a stack owns, for kinds whose listings show no tags.

The index trails the services, and keeps a deleted resource for a while. So a kind takes from it
only the tags of what its own listing has.
"""

import contextlib
from collections.abc import Sequence
from typing import Any

from salt_ext.aws import tagging
from salt_ext.aws.arguments import chunks
from salt_ext.aws.client import Account
from salt_ext.aws.failures import DENIED
from salt_ext.core import replies
from salt_ext.core.errors import ProviderError
from salt_ext.core.parallel import in_parallel
from salt_ext.core.resource import Resource, is_ours

ACTION = "tag:GetResources"
"""The IAM action that a kind which uses the index adds to its ``reads``."""
_WORTH_IT = 10
"""Fewer resources get their tags from their own service, which does not trail."""
_MOST_ARNS = 100


def tags_of(aws: Account, kind: str, resources: Sequence[Resource]) -> dict[str, Resource]:
    """
    Return by ARN the ``token``, ``tags`` and ``marks`` of those resources that the index may serve.

    It serves only a read that says "nothing to do", and only what carries our marks and has not
    just been written. The caller asks the service about the rest.
    """
    if len(resources) < _WORTH_IT or not replies.may_trail():
        return {}
    journal = aws.journal(kind)

    def is_settled(found: Resource) -> bool:
        notes = filter(None, map(journal.recall, {found["id"], found.get("name") or ""}))
        return not any(aws.stale_for(age) for age, _ in notes)

    def read(some: Sequence[str]) -> dict[str, Resource]:
        items = aws.api("resourcegroupstaggingapi").all(
            "get_resources", "ResourceTagMappingList", ResourceARNList=some
        )
        return {each["ResourceARN"]: tagging.fields(each.get("Tags")) for each in items}

    asked = {each["arn"]: None for each in resources if each.get("arn") and is_settled(each)}
    # The credentials may have no right to the index, and a compatible cloud may not have one.
    with contextlib.suppress(ProviderError):
        pages = in_parallel(read, chunks(list(asked), _MOST_ARNS))
        return {
            arn: it for page in pages for arn, it in page.items() if arn in asked and is_ours(it)
        }
    return {}


def owned(aws: Account, stack: str, service: str) -> dict[str, Resource]:
    """
    Return by ARN the ``token``, ``tags`` and ``marks`` of a stack's resources in this region.

    ``service`` is as an ARN spells it. Where replies are shared, one listing serves all kinds.
    """
    index = _read(aws, TagFilters=[{"Key": f"{tagging.OURS}stack", "Values": [stack]}])
    return {arn: fields for arn, fields in index.items() if arn.split(":")[2] == service}


def of_many(aws: Account, resource_type: str, count: int) -> dict[str, Resource] | None:
    """
    Return by ARN the tags of a type such as ``acm:certificate``, where ``count`` are in question.

    None means that the caller must ask the service about each: they are few, or we may not ask.
    """
    if count < _WORTH_IT:
        return None
    try:
        return _read(aws, ResourceTypeFilters=[resource_type])
    except ProviderError as error:
        if error.code not in DENIED:
            raise
        return None


def arns(aws: Account) -> list[str]:
    """Return the ARN of everything in this region that has, or has had, a tag."""
    return sorted(_read(aws))


def _read(aws: Account, **params: Any) -> dict[str, Resource]:
    items = aws.api("resourcegroupstaggingapi").all(
        "get_resources", "ResourceTagMappingList", ResourcesPerPage=100, **params
    )
    return {each["ResourceARN"]: tagging.fields(each.get("Tags")) for each in items}
