"""The execution functions of ``clc_server``."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from salt_ext.clc import build, catalog, lifecycle, naming, public_ip, reads, settings
from salt_ext.clc.account import Account
from salt_ext.clc.arguments import (
    Cpu,
    Description,
    Memory,
    Ports,
    Protocol,
    ServerArgs,
    ServerIds,
    Spec,
    Texts,
    with_protocol,
)
from salt_ext.clc.catalog import PolicyKind
from salt_ext.core.errors import InputError
from salt_ext.core.kind import Kind
from salt_ext.core.operation import operation
from salt_ext.core.resource import Resource, Where, mark_of
from salt_ext.core.values import Count, Flag, Many, Name, StackName, Text, Word

T = TypeVar("T")


def _required(argument: str, value: T | None) -> T:
    """For an argument that comes after the selector, whose parts are optional."""
    if value is None:
        raise InputError(f"Bad arguments: `{argument}` is required.")
    return value


class ServerFunctions(Kind[Account, ServerArgs]):
    def read(self, clc: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        return reads.read(clc, names, where)

    def canonical_name(self, clc: Account, name: str) -> str:
        return naming.canonical(name)

    def write_marks(
        self, clc: Account, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        if own := [key for key in (*put, *remove) if key in naming.OWN_FIELDS]:
            raise InputError(f"The mark `{own[0]}` says how the server was built, so it stays.")
        marks = {key: it for key, it in {**found["marks"], **put}.items() if key not in remove}
        settings.describe(clc, found, found["description"], marks)

    @operation(example="blue")
    def owned(self, clc: Account, stack: StackName) -> list[Resource]:
        """Return the servers that a stack owns: in `location`, or if none is set, anywhere."""
        return [each for each in reads.find(clc) if mark_of(each, "stack") == stack]

    @operation(example="web")
    def get(self, clc: Account, name: Name, group: Name | None = None) -> Resource | None:
        """Return the server with this name or id, or None. Without `group`, look in every group."""
        return self.find_one(clc, name, {"group_id": group and catalog.group(clc, group)["id"]})

    @operation(example="group=Web")
    def list_(
        self, clc: Account, names: Many[Name] | None = None, group: Name | None = None
    ) -> list[Resource]:
        """
        List servers by name or id, or those directly in a group. With neither, list all that are in
        `location`; and if no location is set, all that the account has anywhere.
        """
        return reads.find(clc, names, group)

    @operation(example="web template=ubuntu-14 count=2 add_public_ip=True")
    def create(
        self,
        clc: Account,
        name: Name,
        count: Count = 1,
        wait: Flag = True,
        counted: Flag = False,
        replaces: ServerIds | None = None,
        **kwargs: Any,
    ) -> list[Resource]:
        """
        Build `count` more servers, and return them. Takes the arguments of `clc_server.present`
        that describe a server.

        `counted` marks even a single one as part of a set that shares its name. With `wait=False`
        this returns once the servers have ids, and cannot add a public address or an alert policy.
        `replaces` marks each as the successor of a server, which the next state run deletes.
        """
        spec = Spec.check(kwargs)
        if replaces and len(replaces) != count:
            raise InputError("`replaces` needs the id of one old server for each new one.")
        if not wait and (spec.add_public_ip or spec.policy("alert")):
            raise InputError(
                "A public address or an alert policy needs a built server: set `wait`."
            )
        spec = spec.but(**build.resolve(clc, name, count, spec))
        servers = build.create(
            clc, name.lower(), count, spec, counted or count > 1, wait, replaces or ()
        )
        return build.set_up(clc, servers, spec)

    @operation(example="web template=ubuntu")
    def check_build(
        self, clc: Account, name: Name, count: Count = 1, **kwargs: Any
    ) -> dict[str, Any]:
        """
        Check the arguments of `create` without building, and return what names and defaults come
        to.
        """
        return build.resolve(clc, name, count, Spec.check(kwargs))

    def find_servers(self, clc: Account, name: str | None = None, **given: Any) -> list[Resource]:
        """Return what a direct call of ``delete`` would delete, for the gate."""
        return reads.select(clc, name, given.get("group"), given.get("server_ids"), missing_ok=True)

    @operation(example="server_ids=UC1ACMEWEB01,UC1ACMEWEB02", destroys="find_servers")
    def delete(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
        wait: Flag = True,
    ) -> list[str]:
        """Delete servers, and return the ids of those that were there."""
        servers = reads.select(clc, name, group, server_ids, missing_ok=True)
        lifecycle.delete(clc, servers, wait)
        return [each["id"] for each in servers]

    @operation(example="web")
    def settle(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
    ) -> list[Resource]:
        """Wait until no server is being built or deleted, and return those that are left."""
        return reads.settle(clc, reads.select(clc, name, group, server_ids, missing_ok=True))

    @operation(example="web")
    def start(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
    ) -> list[Resource]:
        """Power servers on."""
        return lifecycle.start(clc, reads.select(clc, name, group, server_ids))

    @operation(example="web")
    def stop(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
    ) -> list[Resource]:
        """Shut servers down, and power off any for which that fails."""
        return lifecycle.stop(clc, reads.select(clc, name, group, server_ids))

    @operation(example="web cpu=4")
    def resize(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
        cpu: Cpu | None = None,
        memory: Memory | None = None,
    ) -> list[Resource]:
        """Set the processors, or the memory in GB. The provider may restart a server to do it."""
        if not (size := {key: n for key, n in {"cpu": cpu, "memory": memory}.items() if n}):
            raise InputError("Give `cpu` or `memory`.")
        return settings.resize(clc, reads.select(clc, name, group, server_ids), **size)

    @operation(example="web description='Front end'")
    def set_description(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
        description: Description | None = None,
    ) -> list[Resource]:
        """Set the description, and keep the mark at its end."""
        text = _required("description", description)
        return settings.set_description(clc, reads.select(clc, name, group, server_ids), text)

    @operation()
    def lacking_password(self, clc: Account, server_ids: ServerIds, password: Text) -> list[str]:
        """Return the ids of those servers that have another password. No function returns one."""
        servers = reads.select(clc, None, None, server_ids)
        return [each["id"] for each in servers if settings.password_of(clc, each) != password]

    @operation()
    def set_password(self, clc: Account, server_ids: ServerIds, password: Text) -> list[str]:
        """Set the administrator's password, and return the ids of the servers."""
        settings.set_password(clc, reads.select(clc, None, None, server_ids), password)
        return server_ids

    @operation(example="web custom_fields='{Owner: ops}'")
    def set_custom_fields(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
        custom_fields: Texts | None = None,
    ) -> list[Resource]:
        """Set custom fields by name or id, and keep the others."""
        values = catalog.custom_fields(clc, _required("custom_fields", custom_fields))
        return settings.set_custom_fields(clc, reads.select(clc, name, group, server_ids), values)

    @operation(example="web kind=alert policy='High CPU'")
    def set_policy(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
        policy: Name | None = None,
        kind: PolicyKind = "alert",
    ) -> list[Resource]:
        """
        Add an `alert` policy, or set the `anti_affinity` or `cpu_autoscale` one, by name or id.
        """
        policy_id = catalog.policy(clc, kind, _required("policy", policy))["id"]
        return settings.set_policy(clc, reads.select(clc, name, group, server_ids), kind, policy_id)

    @operation(example="alert 'High CPU' server_ids=UC1ACMEWEB01")
    def get_policy(
        self, clc: Account, kind: PolicyKind, policy: Name, server_ids: ServerIds | None = None
    ) -> Resource:
        """Return a policy, with those of `server_ids` that have it."""
        found = catalog.policy(clc, kind, policy)
        servers = reads.select(clc, None, None, server_ids or [])
        return {**found, "server_ids": settings.policy_members(clc, servers, kind, found["id"])}

    @operation(example="web ports=80,443")
    def add_public_ip(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
        ports: Ports | None = None,
        protocol: Protocol = "tcp",
    ) -> list[Resource]:
        """Give a public address to each server that has none."""
        rules = with_protocol(ports or [], protocol)
        servers = reads.settle(clc, reads.select(clc, name, group, server_ids))
        return public_ip.add(clc, servers, rules)

    @operation(example="web")
    def get_public_ports(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
    ) -> dict[str, list[str]]:
        """Return the open ports of each server that has a public address, by the server's id."""
        servers = reads.select(clc, name, group, server_ids)
        return {each["id"]: public_ip.ports(clc, each) for each in servers if each["public_ip"]}

    @operation(example="web ports=443,53/udp")
    def set_public_ports(
        self,
        clc: Account,
        name: Name | None = None,
        group: Name | None = None,
        server_ids: ServerIds | None = None,
        ports: Ports | None = None,
        protocol: Protocol = "tcp",
    ) -> list[Resource]:
        """Set all the open ports of the public address. Its source restrictions stay."""
        rules = with_protocol(_required("ports", ports), protocol)
        servers = reads.select(clc, name, group, server_ids)
        public_ip.set_ports(clc, servers, rules)
        return servers

    @operation(example="Prod/Web")
    def get_group(self, clc: Account, name: Name) -> Resource:
        """Return a group by its name at any depth, the end of its path, or its id."""
        return catalog.group(clc, name)

    @operation(example="'{Owner: ops}'")
    def custom_field_ids(self, clc: Account, custom_fields: Texts) -> dict[str, str]:
        """Return the same values by the fields' ids, as a server shows them."""
        return catalog.custom_fields(clc, custom_fields)

    @operation(example="ec6ff75a0ffd4e0ca6d5a4dbb8b3b8a1")
    def get_network(self, clc: Account, network_id: Word) -> Resource:
        """Return a network of the data center, with its block of addresses."""
        return catalog.network(clc, clc.location, network_id)
