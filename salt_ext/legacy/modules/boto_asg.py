"""The old look-ups of Auto Scaling groups."""

from typing import Any

from salt_ext.core.errors import InputError
from salt_ext.core.resource import as_list
from salt_ext.legacy import shapes
from salt_ext.legacy.functions import Api, old_function

_function = old_function("asg")


@_function
def exists(api: Api, name: Any) -> bool:
    """
    Return whether the group exists.

    CLI Example:

    .. code-block:: bash

        salt-call boto_asg.exists web
    """
    return bool(api.call("aws_asg.get", name=name))


@_function
def get_instances(
    api: Api,
    name: Any,
    lifecycle_state: Any = "InService",
    health_status: Any = "Healthy",
    attribute: Any = "private_ip_address",
    attributes: Any = None,
) -> list[Any] | bool:
    """
    Return one attribute of each of the group's instances, or a list of ``attributes``; or False.

    CLI Example:

    .. code-block:: bash

        salt-call boto_asg.get_instances web
    """
    if not (group := api.call("aws_asg.get", name=name)):
        return False
    ids = [
        each["id"]
        for each in group["instances"]
        if lifecycle_state in (None, each["state"])
        and health_status in (None, "Healthy" if each["healthy"] else "Unhealthy")
    ]
    found = [shapes.instance(each) for each in api.call("aws_instance.list", names=ids)]
    wanted = as_list(attributes or attribute)
    if found and (unknown := [each for each in wanted if each not in found[0]]):
        raise InputError(f"The attribute {unknown[0]!r} is not one of: {', '.join(found[0])}.")
    if attributes:
        return [[each[field] for field in wanted] for each in found]
    return [each[attribute] for each in found if each[attribute]]


@_function
def get_scaling_policy_arn(api: Api, as_group: Any, scaling_policy_name: Any) -> str | None:
    """
    Return the ARN of a group's scaling policy, or None.

    CLI Example:

    .. code-block:: bash

        salt-call boto_asg.get_scaling_policy_arn web up
    """
    group = api.call("aws_asg.get", name=as_group)
    return group["scaling_policy_arns"].get(scaling_policy_name) if group else None
