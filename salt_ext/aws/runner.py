"""What whole-stack jobs need to know of AWS, beyond its kinds."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from salt_ext.aws import lease_store, permissions, tag_index
from salt_ext.aws.client import Account
from salt_ext.aws.control import ledger
from salt_ext.aws.control.resource import AnyResource
from salt_ext.aws.ec2.launch.bootstrap import ENROLMENT
from salt_ext.aws.policy_documents import Grant, Policy, documents
from salt_ext.core import registry
from salt_ext.core.resource import Resource, Where, mark_of

CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_PROFILE")
VARIABLES = (*CREDENTIALS, "AWS_DEFAULT_REGION", "AWS_REGION")
PLACE = "region"


def places(aws: Account, asked: Sequence[str] | None) -> dict[str, bool]:
    if asked == ["all"]:
        asked = [each["RegionName"] for each in aws.ec2.all("describe_regions", "Regions")]
    return dict.fromkeys(asked or [aws.region], False)


def machines(aws: Account, region: str, where: Where) -> Iterator[Resource]:
    for each in registry.kind("aws_instance").find(aws, None, where):
        yield {**each, "type": each["instance_type"]}


def stack_names(aws: Account) -> set[str]:
    """Return the stacks that have S3 objects or Cloud Control types, which no survey shows."""
    objects = registry.kind("aws_s3_object").find(aws)
    return ledger.stack_names(aws) | {name for it in objects if (name := mark_of(it, "stack"))}


def tagged_arns(aws: Account) -> list[str]:
    """Return resources of any type, as far as AWS can list them without being told the type."""
    return tag_index.arns(aws)


def pinned(aws: Account) -> dict[str, str]:
    return {"region": aws.region}


def policies(
    states: Iterable[tuple[str, str, Collection[str] | None]],
    listed: Iterable[str],
    leases: Mapping[str, Account],
    delegated: Iterable[tuple[str, str]],
) -> tuple[list[Policy], list[Policy]]:
    """
    Return the IAM policies for all jobs, and those for dry runs. Each is one, if that can hold it.

    ``states`` are kinds, each with a goal and the arguments given (None: any). Resources of the
    ``listed`` kinds are only read. ``delegated`` is what :func:`delegated` gives.
    """
    states = list(states)
    actions = {action for state in states for action in permissions.needed(*state)}
    actions |= {action for kind in listed for action in permissions.reads(kind)}
    if any("minion" in (given or ()) for _, _, given in states):
        actions |= set(ENROLMENT)
    reads = set(filter(permissions.is_read, actions))
    for purpose, action in delegated:
        actions.add(action)
        # The read handlers of some types list writes as well.
        if purpose == "read" and permissions.is_read(action):
            reads.add(action)
    locks = [each for url, aws in sorted(leases.items()) for each in _for_lease(url, aws)]
    return documents([*_anywhere(actions), *locks]), documents(_anywhere(reads))


def delegated(
    aws: Account, kind_name: str, given: Mapping[str, Any], removes: bool
) -> list[tuple[str, str]]:
    """Return the purpose and the name of each action that depends on a state's values."""
    if not isinstance(kind := registry.kind(kind_name), AnyResource):
        return []
    purposes = ("read", "delete") if removes else ("read", "create", "delete")
    return [(purpose, it) for purpose in purposes for it in kind.delegated(aws, given, purpose)]


def _for_lease(url: str, aws: Account) -> Iterator[Grant]:
    key = f"arn:{aws.partition}:s3:::{url.removeprefix('s3://')}"
    for action in lease_store.ACTIONS:
        yield action, key if action.endswith("Object") else key.partition("/")[0]


def _anywhere(actions: Iterable[str]) -> list[Grant]:
    return [(action, "*") for action in sorted(actions)]
