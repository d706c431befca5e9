"""The old look-ups of instances, images and addresses."""

from typing import Any

from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource, as_list
from salt_ext.legacy import shapes
from salt_ext.legacy.arguments import api_filters
from salt_ext.legacy.functions import Api, is_on, is_pattern, mapping, old_function, one, some

_function = old_function("ec2")
_STATES = ["pending", "running", "stopping", "stopped", "shutting-down", "terminated"]
_LISTED = {
    "instanceType": "instance_type",
    "kernel": "kernel",
    "ramdisk": "ramdisk",
    "rootDeviceName": "root_device_name",
    "sourceDestCheck": "source_dest_check",
    "groupSet": "security_group_ids",
    "ebsOptimized": "ebs_optimized",
}
_UNLISTED = {
    "disableApiTermination": "termination_protection",
    "instanceInitiatedShutdownBehavior": "shutdown_behavior",
}


def _tag_filters(tags: Any) -> dict[str, Any]:
    return {f"tag:{key}": value for key, value in mapping("tags", tags).items()}


def _instances(
    api: Api, instance_id: Any, name: Any, tags: Any, in_states: Any, filters: Any
) -> list[Resource]:
    if tags or filters or is_pattern(name):
        own = {key: it for key, it in {"instance-id": instance_id, "tag:Name": name}.items() if it}
        asked = own | _tag_filters(tags) | api_filters(mapping("filters", filters))
        found = api.call("aws_instance.search", filters=asked)
    else:
        found = api.select("aws_instance", {"states": _STATES}, id=instance_id, name=name)
    return [each for each in found if not in_states or each["state"] in as_list(in_states)]


@old_function("ec2", before="return_objs")
def find_instances(
    api: Api,
    instance_id: Any = None,
    name: Any = None,
    tags: Any = None,
    return_objs: Any = False,
    in_states: Any = None,
    filters: Any = None,
) -> list[Any]:
    """
    Return the ids of matching instances; with ``return_objs``, mappings of boto 2's attributes.

    CLI Example:

    .. code-block:: bash

        salt-call boto_ec2.find_instances name='web-*' in_states=running
    """
    found = _instances(api, instance_id, name, tags, in_states, filters)
    return [shapes.instance(each) if is_on(return_objs) else each["id"] for each in found]


@old_function("ec2", before="in_states")
def get_id(
    api: Api, name: Any = None, tags: Any = None, in_states: Any = None, filters: Any = None
) -> str | None:
    """
    Return the id of the one instance that matches, or None.

    CLI Example:

    .. code-block:: bash

        salt-call boto_ec2.get_id web-1
    """
    found = _instances(api, None, name, tags, in_states, filters)
    instance = one(found, "instance", "Terminated ones count too, unless `in_states` is given.")
    return instance["id"] if instance else None


@old_function("ec2", before="in_states")
def exists(
    api: Api,
    instance_id: Any = None,
    name: Any = None,
    tags: Any = None,
    in_states: Any = None,
    filters: Any = None,
) -> bool:
    """
    Return whether an instance matches.

    CLI Example:

    .. code-block:: bash

        salt-call boto_ec2.exists name=web-1
    """
    return bool(_instances(api, instance_id, name, tags, in_states, filters))


@old_function("ec2", before="return_objs")
def find_images(
    api: Api,
    ami_name: Any = None,
    executable_by: Any = None,
    owners: Any = None,
    image_ids: Any = None,
    tags: Any = None,
    return_objs: Any = False,
) -> list[Any] | bool:
    """
    Return the ids of matching images, the newest first, or False.

    CLI Example:

    .. code-block:: bash

        salt-call boto_ec2.find_images 'al2023-ami-*' owners=amazon
    """
    own = {key: value for key, value in {"name": ami_name, "image-id": image_ids}.items() if value}
    found = api.call(
        "aws_image.search",
        filters=own | _tag_filters(tags),
        owners=owners or None,
        executable_by=executable_by or None,
    )
    return [shapes.image(each) if is_on(return_objs) else each["id"] for each in found] or False


@old_function("ec2", order=("keyid", "key", "profile", "region"))
def get_tags(api: Api, instance_id: Any = None) -> list[dict[str, str]]:
    """
    Return an instance's tags, as a list of mappings of one key.

    CLI Example:

    .. code-block:: bash

        salt-call boto_ec2.get_tags i-0123456789abcdef0
    """
    some(instance_id=instance_id)
    found = _instances(api, instance_id, None, None, None, None)
    return [{key: tag} for each in found for key, tag in shapes.instance(each)["tags"].items()]


@_function
def get_zones(api: Api) -> list[str]:
    """
    Return the region's availability zones.

    CLI Example:

    .. code-block:: bash

        salt-call boto_ec2.get_zones
    """
    return list(api.call("aws_subnet.zones"))


@old_function("ec2", before="filters")
def get_attribute(
    api: Api,
    attribute: Any,
    instance_name: Any = None,
    instance_id: Any = None,
    filters: Any = None,
) -> dict[str, Any] | bool:
    """
    Return ``{attribute: value}`` of an instance, or False. User data is never returned.

    CLI Example:

    .. code-block:: bash

        salt-call boto_ec2.get_attribute instanceType instance_name=web-1
    """
    some(instance_name=instance_name, instance_id=instance_id)
    if attribute not in _LISTED | _UNLISTED:
        known = ", ".join(_LISTED | _UNLISTED)
        raise InputError(f"`attribute` {attribute!r} is not supported; these are: {known}.")
    live = _instances(api, instance_id, instance_name, None, _STATES[:4], filters)
    if not (found := one(live, "instance")):
        return False
    if attribute in _LISTED:
        return {attribute: found[_LISTED[attribute]]}
    field = _UNLISTED[attribute]
    return {
        attribute: api.call("aws_instance.attributes", instance_id=found["id"], fields=[field])[
            field
        ]
    }


@_function
def get_eip_address_info(
    api: Api, addresses: Any = None, allocation_ids: Any = None
) -> list[dict[str, Any]]:
    """
    Return the elastic IPs that match, or all.

    CLI Example:

    .. code-block:: bash

        salt-call boto_ec2.get_eip_address_info 192.0.2.1
    """
    found = api.select("aws_elastic_ip", id=allocation_ids, public_ip=addresses)
    return [shapes.address(each) for each in found]
