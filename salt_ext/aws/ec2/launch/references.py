"""Turns the names in a machine's arguments into what EC2 takes, in place of the plain resolver."""

from collections.abc import Callable
from typing import TypeVar

from salt_ext.aws.client import Account
from salt_ext.aws.ec2.launch import image, user_data
from salt_ext.aws.ec2.launch.machine import Machine
from salt_ext.aws.iam import instance_profile
from salt_ext.core import registry
from salt_ext.core.reader import Reader
from salt_ext.core.references import Resolver
from salt_ext.core.resource import Resource, Where

M = TypeVar("M", bound=Machine)

CALLS = (
    "aws_instance.find_image",
    "DescribeKeyPairs",
    "iam:GetInstanceProfile",
    "iam:ListInstanceProfiles",
)
"""What these look-ups need, to be added to a kind's ``calls`` for the permissions."""


def for_plan(reader: Reader, wanted: M, found: Resource | None, vpc_id: str | None = None) -> M:
    """
    For a kind's ``resolve``. What ``found`` has already is not looked up: it may be gone.

    ``vpc_id`` is where to look for groups if no argument says.
    """

    def need(kind: str, name: str, where: Where) -> Resource:
        return reader.ref(kind, name, **where).resource

    if wanted.image and wanted.image != (found or {}).get("image"):
        wanted = wanted.but(image=reader.call("aws_instance.find_image", image=wanted.image))
    wanted = user_data.assembled(reader.cloud.host, wanted, found)
    return _named(wanted, need, found or {}, vpc_id)


def for_call(aws: Account, wanted: M, vpc_id: str | None = None) -> M:
    """For an execution function. An image's id is taken as it is."""

    def need(kind: str, name: str, where: Where) -> Resource:
        return registry.finder(kind).need(aws, name, where)

    if wanted.image and not image.is_id(wanted.image):
        wanted = wanted.but(image=image.resolve(aws, wanted.image))
    wanted = _named(user_data.assembled(aws.host, wanted), need, {}, vpc_id)
    user_data.keep_secret(aws, wanted.user_data)
    # EC2's NotFound for a key pair quotes its name, not its id.
    aws.saw(filter(None, [wanted.key_name]), "key name")
    return wanted


def _named(
    wanted: M, need: Callable[[str, str, Where], Resource], held: Resource, vpc_id: str | None
) -> M:
    key, role = (
        wanted.key_name,
        wanted.instance_profile and instance_profile.name_of(wanted.instance_profile),
    )
    if key and key != held.get("key_name"):
        key = need("aws_key_pair", key, {})["name"]
    if role and role != held.get("instance_profile"):
        role = need(instance_profile.KIND, role, {})["name"]
    rest = Resolver(need, {"vpc_id": vpc_id}).model(
        wanted.but(key_name=None, instance_profile=None)
    )
    return rest.but(key_name=key, instance_profile=role)
