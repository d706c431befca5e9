"""Launching instances."""

import contextlib
from typing import Any

from salt_ext.aws import tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.instance import changes
from salt_ext.aws.ec2.instance.machines import Machines
from salt_ext.aws.ec2.instance.request import Launch, request
from salt_ext.aws.ec2.launch import references
from salt_ext.aws.ec2.vpc import Vpc
from salt_ext.aws.failures import DENIED
from salt_ext.aws.iam import instance_profile
from salt_ext.core import registry
from salt_ext.core.errors import CloudError, InputError, ProviderError
from salt_ext.core.once import Attempt, CreateOnce, TokenSpent
from salt_ext.core.plan import Resolved, change
from salt_ext.core.resource import Resource, digest

_UNSUPPORTED = ("InvalidAction", "UnsupportedOperation", "UnknownParameter", "NotImplemented")


def cannot_tell(error: ProviderError) -> bool:
    """Whether a check was denied or is unsupported, and so says nothing of what it checked."""
    return error.passing or error.code in (*DENIED, *_UNSUPPORTED) or error.code.isdigit()


def launch(
    kind: Machines,
    aws: Account,
    name: str,
    wanted: Launch,
    count: int,
    tags: dict[str, str] | None,
    wait: bool,
) -> list[Resource]:
    """Launch ``count`` instances exactly once, and return them. ``wanted`` is resolved."""
    own_token = wanted.client_token

    def send(attempt: Attempt) -> list[str]:
        how = {"sending": attempt.sending, "ClientToken": own_token or attempt.token}
        try:
            new = run_instances(kind, aws, name, wanted, count, tags, attempt.token, **how)[
                "Instances"
            ]
        except ProviderError as error:
            if error.code != "IdempotentInstanceTerminated":
                raise
            raise (_spent(own_token) if own_token else TokenSpent(str(error))) from None
        if own_token and all(each.get("State", {}).get("Name") in kind.dead for each in new):
            raise _spent(own_token)
        return [each["InstanceId"] for each in new]

    key, token = [request(wanted, count), tags], own_token and digest(own_token)
    ids = CreateOnce(kind, aws, name, key, send, True, count=count, token=token).once()
    routes = wanted.source_dest_check is False
    waiter = "InstanceUp" if wait or routes else "InstanceVisible"
    try:
        new = kind.reach(aws, waiter, [{"id": each, "name": name} for each in ids])
    except CloudError as error:
        with contextlib.suppress(CloudError):
            if dead := {it["id"] for it in kind.find(aws, ids, dead=True) if not kind.alive(it)}:
                error.changes = change("instance_ids", [], sorted(set(ids) - dead))
        raise
    return changes.apply(kind, aws, new, {"source_dest_check": False}, False) if routes else new


def resolved(kind: Machines, aws: Account, settings: dict[str, Any], count: int) -> Launch:
    """Return the checked ``settings`` of a launch, with ids in place of names."""
    wanted, vpc_id = Launch.check(settings), None
    if wanted.subnet:
        where = kind.where(aws, vpc=wanted.vpc)
        subnet = registry.kind("aws_subnet").need(aws, wanted.subnet, where)
        wanted = wanted.but(subnet=Resolved.to(subnet, wanted.subnet))
        vpc_id = subnet["vpc_id"]
    elif wanted.security_groups:
        vpc_id = next((each["id"] for each in Vpc().list_(aws, is_default=True)), None)
    wanted.check_launch(count)
    # EC2 checks the profile itkind: Machines, so a launch needs no right to read IAM.
    named = references.for_call(aws, wanted.but(instance_profile=None, vpc=None), vpc_id)
    return named.but(instance_profile=wanted.instance_profile)


def run_instances(
    kind: Machines,
    aws: Account,
    name: str,
    wanted: Launch,
    count: int,
    tags: dict[str, str] | None,
    token: str,
    **how: Any,
) -> Reply:
    tagged = {"instance": kind.create_tags(aws, name, tags, token)}
    if wanted.tag_volumes is not False:
        # No token and no marks: they are parts, which no state or stack owns.
        tagged["volume"] = tagging.for_new(tags, name)
    return aws.ec2.run_instances(
        lagging=instance_profile.lag(aws, wanted.instance_profile),
        TagSpecifications=[
            {"ResourceType": kind, "Tags": tagging.to_api(each)} for kind, each in tagged.items()
        ],
        **request(wanted, count),
        **how,
    )


def _spent(client_token: str) -> InputError:
    return InputError(
        f"The `client_token` {client_token!r} belongs to an instance that has been "
        "terminated, so it launches nothing. Give a new one, or leave it out."
    )
