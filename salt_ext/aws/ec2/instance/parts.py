"""The volumes and network interfaces that EC2 deletes when it terminates an instance."""

from collections.abc import Callable, Sequence

from salt_ext.core.errors import Incomplete
from salt_ext.core.plan import is_planned
from salt_ext.core.resource import Resource

VOLUME, INTERFACE = "aws_volume", "aws_network_interface"
Part = tuple[str, Resource]
"""A kind's name, and a resource of that kind."""


def going_with(
    instances: Sequence[Resource], read: Callable[[str, list[str]], list[Resource]]
) -> list[Part]:
    """
    Return the parts that go with ``instances``. ``read`` gives resources of a kind by their ids.

    The root volume and the primary interface are the machine itself, so they are left out unless a
    state of their own has marked them.
    """
    real = [each for each in instances if not is_planned(each["id"])]
    for each in (each for each in real if each["volumes"] and not each["root_device_name"]):
        raise Incomplete(f"AWS's reply about instance {each['id']}", "its root device")
    volumes = [
        volume["id"]
        for each in real
        for volume in each["volumes"].values()
        if volume["delete_on_termination"]
    ]
    interfaces = [it for each in real for it in each["network_interface_ids"] if it]
    parts = [(VOLUME, each) for each in read(VOLUME, volumes)]
    parts += [(INTERFACE, it) for it in read(INTERFACE, interfaces) if it["delete_on_termination"]]
    roots = {each["volumes"].get(each["root_device_name"], {}).get("id") for each in real}
    return [
        (kind, each)
        for kind, each in parts
        if each["marks"] or not (each["id"] in roots or each.get("device_index") == 0)
    ]
