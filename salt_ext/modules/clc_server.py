"""
CenturyLink Cloud servers. The provider closed in 2023.

A function that changes servers takes `name` (within `group`, by default `Default Group`) or
`server_ids`. It queues the work for all of them, waits for it, and returns them.
"""

from typing import Any, TypeVar

from salt_ext.bridge.clc import clc_function
from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource, only
from salt_ext.core.values import Count, Flag, Many, Name
from salt_ext.providers.clc import build, catalog, lifecycle, public_ip, server, settings
from salt_ext.providers.clc.account import Account
from salt_ext.providers.clc.catalog import PolicyKind
from salt_ext.providers.clc.spec import (
    Cpu,
    Description,
    Memory,
    Ports,
    Protocol,
    ServerIds,
    Spec,
    Texts,
    with_protocol,
)

__func_alias__ = {"list_": "list"}

T = TypeVar("T")


def _required(argument: str, value: T | None) -> T:
    """For an argument that comes after the selector, whose parts are optional."""
    if value is None:
        raise InputError(f"Bad arguments: `{argument}` is required.")
    return value


@clc_function
def get(clc: Account, name: Name, group: Name | None = None) -> Resource | None:
    """
    Return the server with this name or id, or None. Without `group`, look in every group.

    .. code-block:: bash

        salt-call clc_server.get web
    """
    return only(server.find(clc, [name], group), "server", name)


@clc_function
def list_(
    clc: Account, names: Many[Name] | None = None, group: Name | None = None
) -> list[Resource]:
    """
    List servers by name or id, or those directly in a group. With neither, list all that are in
    `location`; and if no location is set, all that the account has anywhere.

    .. code-block:: bash

        salt-call clc_server.list group=Web
    """
    return server.find(clc, names, group)


@clc_function
def create(
    clc: Account,
    name: Name,
    count: Count = 1,
    wait: Flag = True,
    counted: Flag = False,
    **kwargs: Any,
) -> list[Resource]:
    """
    Build `count` more servers, and return them. Takes the arguments of `clc_server.present` that
    describe a server.

    `counted` marks even a single one as part of a set that shares its name. With `wait=False`
    this returns once the servers have ids, and cannot add a public address or an alert policy.

    .. code-block:: bash

        salt-call clc_server.create web template=ubuntu-14 count=2 add_public_ip=True
    """
    spec = Spec.check(kwargs)
    if not wait and (spec.add_public_ip or spec.policy("alert")):
        raise InputError("A public address or an alert policy needs a built server: set `wait`.")
    spec = spec.but(**build.resolve(clc, name, count, spec))
    servers = build.create(clc, name.lower(), count, spec, counted or count > 1, wait)
    return build.set_up(clc, servers, spec)


@clc_function
def check_build(clc: Account, name: Name, count: Count = 1, **kwargs: Any) -> dict[str, Any]:
    """
    Check the arguments of `create` without building, and return what names and defaults come to.

    .. code-block:: bash

        salt-call clc_server.check_build web template=ubuntu
    """
    return build.resolve(clc, name, count, Spec.check(kwargs))


@clc_function
def delete(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
    wait: Flag = True,
) -> list[str]:
    """
    Delete servers, and return the ids of those that were there.

    .. code-block:: bash

        salt-call clc_server.delete server_ids=UC1ACMEWEB01,UC1ACMEWEB02
    """
    servers = server.select(clc, name, group, server_ids, missing_ok=True)
    lifecycle.delete(clc, servers, wait)
    return [each["id"] for each in servers]


@clc_function
def settle(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
) -> list[Resource]:
    """
    Wait until no server is being built or deleted, and return those that are left.

    .. code-block:: bash

        salt-call clc_server.settle web
    """
    return server.settle(clc, server.select(clc, name, group, server_ids, missing_ok=True))


@clc_function
def start(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
) -> list[Resource]:
    """
    Power servers on.

    .. code-block:: bash

        salt-call clc_server.start web
    """
    return lifecycle.start(clc, server.select(clc, name, group, server_ids))


@clc_function
def stop(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
) -> list[Resource]:
    """
    Shut servers down, and power off any for which that fails.

    .. code-block:: bash

        salt-call clc_server.stop web
    """
    return lifecycle.stop(clc, server.select(clc, name, group, server_ids))


@clc_function
def resize(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
    cpu: Cpu | None = None,
    memory: Memory | None = None,
) -> list[Resource]:
    """
    Set the processors, or the memory in GB. The provider may restart a server to do it.

    .. code-block:: bash

        salt-call clc_server.resize web cpu=4
    """
    if not (size := {key: n for key, n in {"cpu": cpu, "memory": memory}.items() if n}):
        raise InputError("Give `cpu` or `memory`.")
    return settings.resize(clc, server.select(clc, name, group, server_ids), **size)


@clc_function
def set_description(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
    description: Description | None = None,
) -> list[Resource]:
    """
    Set the description, and keep the mark at its end.

    .. code-block:: bash

        salt-call clc_server.set_description web description='Front end'
    """
    text = _required("description", description)
    return settings.set_description(clc, server.select(clc, name, group, server_ids), text)


@clc_function
def set_custom_fields(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
    custom_fields: Texts | None = None,
) -> list[Resource]:
    """
    Set custom fields by name or id, and keep the others.

    .. code-block:: bash

        salt-call clc_server.set_custom_fields web custom_fields='{Owner: ops}'
    """
    values = catalog.custom_fields(clc, _required("custom_fields", custom_fields))
    return settings.set_custom_fields(clc, server.select(clc, name, group, server_ids), values)


@clc_function
def set_policy(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
    policy: Name | None = None,
    kind: PolicyKind = "alert",
) -> list[Resource]:
    """
    Add an `alert` policy, or set the `anti_affinity` or `cpu_autoscale` one, by name or id.

    .. code-block:: bash

        salt-call clc_server.set_policy web kind=alert policy='High CPU'
    """
    policy_id = catalog.policy(clc, kind, _required("policy", policy))["id"]
    return settings.set_policy(clc, server.select(clc, name, group, server_ids), kind, policy_id)


@clc_function
def get_policy(
    clc: Account, kind: PolicyKind, policy: Name, server_ids: ServerIds | None = None
) -> Resource:
    """
    Return a policy, with those of `server_ids` that have it.

    .. code-block:: bash

        salt-call clc_server.get_policy alert 'High CPU' server_ids=UC1ACMEWEB01
    """
    found = catalog.policy(clc, kind, policy)
    servers = server.select(clc, None, None, server_ids or [])
    return {**found, "server_ids": settings.policy_members(clc, servers, kind, found["id"])}


@clc_function
def add_public_ip(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
    ports: Ports | None = None,
    protocol: Protocol = "tcp",
) -> list[Resource]:
    """
    Give a public address to each server that has none.

    .. code-block:: bash

        salt-call clc_server.add_public_ip web ports=80,443
    """
    rules = with_protocol(ports or [], protocol)
    servers = server.settle(clc, server.select(clc, name, group, server_ids))
    return public_ip.add(clc, servers, rules)


@clc_function
def get_public_ports(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
) -> dict[str, list[str]]:
    """
    Return the open ports of each server that has a public address, by the server's id.

    .. code-block:: bash

        salt-call clc_server.get_public_ports web
    """
    servers = server.select(clc, name, group, server_ids)
    return {each["id"]: public_ip.ports(clc, each) for each in servers if each["public_ip"]}


@clc_function
def set_public_ports(
    clc: Account,
    name: Name | None = None,
    group: Name | None = None,
    server_ids: ServerIds | None = None,
    ports: Ports | None = None,
    protocol: Protocol = "tcp",
) -> list[Resource]:
    """
    Set all the open ports of the public address. Its source restrictions stay.

    .. code-block:: bash

        salt-call clc_server.set_public_ports web ports=443,53/udp
    """
    rules = with_protocol(_required("ports", ports), protocol)
    servers = server.select(clc, name, group, server_ids)
    public_ip.set_ports(clc, servers, rules)
    return servers


@clc_function
def get_group(clc: Account, name: Name) -> Resource:
    """
    Return a group by its name at any depth, the end of its path, or its id.

    .. code-block:: bash

        salt-call clc_server.get_group Prod/Web
    """
    return catalog.group(clc, name)


@clc_function
def custom_field_ids(clc: Account, custom_fields: Texts) -> dict[str, str]:
    """
    Return the same values by the fields' ids, as a server shows them.

    .. code-block:: bash

        salt-call clc_server.custom_field_ids '{Owner: ops}'
    """
    return catalog.custom_fields(clc, custom_fields)
