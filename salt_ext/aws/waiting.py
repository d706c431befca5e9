"""The functions of ``aws_waiter``: they run any service's stock waiters, and ours."""

from typing import Any

from salt_ext.aws import waiters
from salt_ext.aws.arguments import AwsArguments
from salt_ext.aws.client import Account
from salt_ext.core.errors import WaitTimeout
from salt_ext.core.operation import operation
from salt_ext.core.values import Document, Name, Word


class WaiterArgs(AwsArguments):
    service: Word
    """As boto3 names it, such as `ec2` or `rds`."""
    waiter: Name | None = None
    """Such as `InstanceStatusOk` or `instance_status_ok`. Default: the state's name."""
    params: Document | None = None
    """Of the waiter's call, in boto3's spelling."""


@operation(example="ec2")
def list_(aws: Account, service: Word) -> dict[str, dict[str, Any]]:
    """Return a service's waiters, each with its call, its default timeout and whose it is."""
    return {
        name: {
            "operation": model["operation"],
            "timeout": model["delay"] * model["maxAttempts"],
            "source": "salt-ext" if name in waiters.ours(service) else "botocore",
            "description": model.get("description"),
        }
        for name, model in sorted(waiters.models(aws, service).items())
    }


@operation(example="ec2 SubnetReady params='{SubnetIds: [subnet-0123456789abcdef0]}'")
def wait(aws: Account, service: Word, waiter: Name, params: Document | None = None) -> bool:
    """Run a waiter until it succeeds. ``timeout`` defaults to the waiter's own."""
    waiters.wait(aws, service, waiter, params or {})
    return True


@operation(example="ec2 SubnetReady params='{SubnetIds: [subnet-0123456789abcdef0]}'")
def check(aws: Account, service: Word, waiter: Name, params: Document | None = None) -> bool:
    """Return whether a waiter would succeed now, with one call."""
    try:
        return wait(aws.with_timeout(0), service, waiter, params)
    except (WaitTimeout, waiters.Failed):
        return False
