"""Finds the instances that a call means to put behind a balancer, or to take out."""

from collections.abc import Sequence

from salt_ext.aws.client import Account
from salt_ext.core import registry
from salt_ext.core.errors import InputError
from salt_ext.core.finder import not_found
from salt_ext.core.resource import Resource, handles_of, mark_of, preferred


def instances_named(aws: Account, front: Resource, names: Sequence[str]) -> list[Resource]:
    """
    Return the instances with these names or ids in the VPC of a target group or a balancer.

    Stacks may share a VPC and name their hosts alike. A name then means the instances of the
    profile's stack, or else of the stack that owns ``front``.
    """
    where = {"vpc_id": front["vpc_id"]}
    found, chosen = registry.kind("aws_instance").find(aws, names, where), []
    for name in names:
        matches = [each for each in found if name in handles_of(each, aws.stack)]
        own = [each for each in matches if aws.stack and mark_of(each, "stack") == aws.stack]
        matches = own or preferred(matches, mark_of(front, "stack"), name)
        if not matches:
            raise not_found("instance", name, where)
        if len(stacks := {mark_of(each, "stack") or "" for each in matches} - {""}) > 1:
            raise InputError(
                f"The stacks {' and '.join(sorted(stacks))} each have an instance named {name!r}. "
                "Give the ids of those that you mean."
            )
        chosen += matches
    return chosen
