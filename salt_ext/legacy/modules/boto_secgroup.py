"""The old look-ups of security groups."""

from typing import Any

from salt_ext.core.errors import InputError, NotFound
from salt_ext.core.resource import Resource, as_list
from salt_ext.legacy import shapes
from salt_ext.legacy.functions import Api, old_function, one, some

_function = old_function("ec2")
_vpc_last = old_function("ec2", before="vpc_id")


def _group(api: Api, name: Any, group_id: Any, vpc_id: Any, vpc_name: Any) -> Resource | None:
    some(name=name, group_id=group_id)
    if vpc_id and vpc_name:
        raise InputError("Give `vpc_id` or `vpc_name`, not both.")
    if vpc_name:
        if not (vpc := one(api.select("aws_vpc", name=vpc_name), "VPC")):
            return None
        vpc_id = vpc["id"]
    found = api.select("aws_security_group", id=group_id, name=name, vpc_id=vpc_id)
    return one(found, "security group", "Give `vpc_id` or `vpc_name`.")


def _group_id(api: Api, name: Any, vpc_id: Any, vpc_name: Any) -> str | None:
    if str(name).startswith("sg-"):
        return str(name)
    found = _group(api, name, None, vpc_id, vpc_name)
    return found["id"] if found else None


@_function
def get_group_id(api: Api, name: Any, vpc_id: Any = None, vpc_name: Any = None) -> str | None:
    """
    Return the group's id, or None. An id is returned as it is.

    CLI Example:

    .. code-block:: bash

        salt-call boto_secgroup.get_group_id web vpc_name=main
    """
    return _group_id(api, name, vpc_id, vpc_name)


@_vpc_last
def exists(
    api: Api, name: Any = None, vpc_id: Any = None, vpc_name: Any = None, group_id: Any = None
) -> bool:
    """
    Return whether the group exists.

    CLI Example:

    .. code-block:: bash

        salt-call boto_secgroup.exists web vpc_name=main
    """
    return bool(_group(api, name, group_id, vpc_id, vpc_name))


@_function
def convert_to_group_ids(
    api: Api, groups: Any, vpc_id: Any = None, vpc_name: Any = None
) -> list[str]:
    """
    Return the groups' ids. An unknown one is an error; in a dry run it gives an empty list.

    CLI Example:

    .. code-block:: bash

        salt-call boto_secgroup.convert_to_group_ids '[web, ssh]' vpc_name=main
    """
    ids = []
    for name in as_list(groups):
        if group_id := _group_id(api, name, vpc_id, vpc_name):
            ids.append(group_id)
        elif api.run.test:
            return []
        else:
            raise NotFound(
                f"No security group is named {name!r}. Check it, the VPC and the region."
            )
    return ids


@_vpc_last
def get_config(
    api: Api, name: Any = None, group_id: Any = None, vpc_id: Any = None, vpc_name: Any = None
) -> dict[str, Any] | None:
    """
    Return the group with its rules in the form of the old state, or None.

    CLI Example:

    .. code-block:: bash

        salt-call boto_secgroup.get_config web vpc_name=main
    """
    found = _group(api, name, group_id, vpc_id, vpc_name)
    return found and shapes.security_group(found)
