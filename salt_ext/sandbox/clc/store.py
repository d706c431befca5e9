"""The simulated accounts, their look-ups and their job queue."""

import ipaddress
import itertools
import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from salt_ext.sandbox.clc import model, views
from salt_ext.sandbox.clc.model import Account, Group, Job, Network, Server
from salt_ext.sandbox.rest import Json, Refusal, Timeline
from salt_ext.sandbox.world import World

TOKEN_SECONDS = 14 * 24 * 3600


def invalid(field: str, message: str) -> Refusal:
    """A validation error; an empty ``field`` blames the request as a whole."""
    return Refusal(400, message, f"body.{field}" if field else "")


class Store:
    def __init__(self, world: World) -> None:
        self.world = world
        self.time = Timeline(world)
        self.accounts: dict[str, Account] = {}
        self.groups: dict[str, Group] = {}
        self.networks: dict[str, Network] = {}
        self.servers: dict[str, Server] = {}
        self.deleted: dict[str, Server] = {}
        self.jobs: dict[str, Job] = {}
        self.templates = [model.TEMPLATE]
        self.tokens: dict[str, float] = {}
        self.secrets = [model.PASSWORD]
        self.failures: Counter[str] = Counter()
        self.delays: dict[str, list[float]] = {}
        self.keep_failed_builds = False
        self.counters: Counter[str] = Counter()
        self.claimed_addresses: set[str] = set()
        self._serial = itertools.count(1)
        self.add_account(model.ALIAS, model.HOME, None)

    def new_id(self) -> str:
        # Multiplying by an odd number scatters the ids, so that their order tells nothing.
        return f"{next(self._serial) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"

    def add_account(self, alias: str, location: str, parent: str | None) -> None:
        self.accounts[alias] = Account(alias, location, parent)
        for center in model.DATA_CENTERS:
            root = self.add_group(f"{center} Hardware", alias, center, None)
            root.defaults = {"primaryDns": "172.17.1.26", "secondaryDns": "172.17.1.27"}
            self.add_group("Archive", alias, center, root.id).type = "archive"
            self.add_group("Templates", alias, center, root.id).type = "templates"
            self.add_group("Default Group", alias, center, root.id)
            self.add_network(alias, center)

    def add_group(self, name: str, alias: str, location: str, parent: str | None) -> Group:
        group = Group(self.new_id(), name, alias, location, parent, self.time.now())
        self.groups[group.id] = group
        return group

    def add_network(self, alias: str, location: str, cidr: str | None = None) -> Network:
        cidr = cidr or f"10.80.{len(self.networks)}.0/24"
        name = f"vlan_{700 + len(self.networks)}_{cidr.rpartition('.')[0]}"
        network = Network(self.new_id(), name, alias, location, cidr)
        self.networks[network.id] = network
        return network

    def issue_token(self) -> str:
        token = secrets.token_urlsafe(32)
        self.tokens[token] = self.time.now() + TOKEN_SECONDS
        self.secrets.append(token)
        return token

    def groups_in(self, alias: str, location: str) -> list[Group]:
        """The root comes first."""
        return [g for g in self.groups.values() if (g.alias, g.location) == (alias, location)]

    def networks_in(self, alias: str, location: str) -> list[Network]:
        return [n for n in self.networks.values() if (n.alias, n.location) == (alias, location)]

    def lineage(self, group: Group) -> Iterator[Group]:
        """A group, then its ancestors."""
        yield group
        if group.parent:
            yield from self.lineage(self.groups[group.parent])

    def free_addresses(self, network_id: str) -> Iterator[str]:
        taken = set(self.claimed_addresses)
        for server in self.servers.values():
            taken.update([server.ip_address], (public.internal for public in server.public_ips))
        hosts = ipaddress.ip_network(self.networks[network_id].cidr).hosts()
        # The provider keeps the first addresses of a network for itself.
        return (str(host) for host in itertools.islice(hosts, 11, None) if str(host) not in taken)

    def touch(self, server: Server) -> None:
        """Call this just before a server changes."""
        self.time.remember(server.id, views.server(self, server))
        server.modified = self.time.now()

    def remove(self, server: Server) -> None:
        if self.servers.pop(server.id, None):
            self.deleted[server.id] = server

    def queue(
        self,
        operation: str,
        server: Server,
        effect: Callable[[], object],
        on_failure: Callable[[], object] = lambda: None,
    ) -> Json:
        """Queue a job behind the server's others, and return its status link."""
        starts = max(self.time.now(), server.busy_until)
        delays = self.delays.get(operation)
        server.busy_until = starts + (delays.pop(0) if delays else self.world.faults.lag)
        job_id = f"{server.location.lower()}-{10000 + len(self.jobs)}"
        job = self.jobs[job_id] = Job(job_id, server.alias, operation, server.id, starts)
        doomed = self.failures[operation] > 0
        self.failures[operation] -= doomed

        def end() -> None:
            failed = doomed or server.id not in self.servers
            job.outcome = "failed" if failed else "succeeded"
            self.touch(server)
            (on_failure if failed else effect)()

        self.time.at(server.busy_until, end)
        href = f"/v2/operations/{server.alias.lower()}/status/{job_id}"
        return {"rel": "status", "href": href, "id": job_id}


@dataclass
class Context:
    """One authenticated request."""

    store: Store
    account: Account
    params: Json
    truth: bool = False

    @property
    def alias(self) -> str:
        return self.account.alias

    def flag(self, name: str) -> bool:
        query = {key.lower(): value.lower() for key, value in self.params["query"].items()}
        return query.get(name.lower()) == "true"

    def fields(self) -> Json:
        """The body, with names in lower case and nulls left out, as the service binds it."""
        body = self.params["body"]
        if not isinstance(body, dict):
            raise invalid("", "The request body must be a JSON object.")
        return {key.lower(): value for key, value in body.items() if value is not None}

    def items(self, kind: type) -> list[Any]:
        body = self.params["body"]
        if not (isinstance(body, list) and body and all(isinstance(each, kind) for each in body)):
            raise invalid("", "The request body must be a JSON array that is not empty.")
        return body

    def location(self) -> str:
        location: str = self.params["location"].upper()
        if location not in model.DATA_CENTERS:
            raise Refusal(404, f"The data center {location} was not found.")
        return location

    def find_group(self, group_id: object) -> Group | None:
        group = self.store.groups.get(str(group_id).lower())
        return group if group and group.alias == self.alias else None

    def group(self) -> Group:
        if group := self.find_group(self.params["group"]):
            return group
        raise Refusal(404, "The group was not found.")

    def sees(self, server: Server) -> bool:
        return server.alias == self.alias and (self.truth or self.store.world.visible(server.id))

    def find_server(self, server_id: str) -> Server | None:
        server = self.store.servers.get(server_id.upper())
        return server if server and self.sees(server) else None

    def server(self) -> Server:
        if server := self.find_server(self.params["server"]):
            return server
        raise Refusal(404, "The server was not found.")

    def active_server(self) -> Server:
        server = self.server()
        if server.status != "active":
            raise invalid("", f"The server {server.id} must be in Active state.")
        return server
