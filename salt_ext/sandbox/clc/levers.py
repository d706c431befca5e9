"""``cloud.clc``: the truth about the simulated account, and the ways to disturb it."""

import copy
import dataclasses
from typing import Any

from salt_ext.sandbox.clc import build, model
from salt_ext.sandbox.clc.api import Api
from salt_ext.sandbox.clc.model import ALIAS, HOME, Job, Server
from salt_ext.sandbox.clc.store import Context
from salt_ext.sandbox.rest import Json

JOBS = (
    "create_server",
    "patch_server",
    "delete_server",
    "power_on",
    "power_off",
    "shut_down",
    "pause",
    "reboot",
    "reset",
    "add_public_ip",
    "update_public_ip",
    "remove_public_ip",
)


class Clc(Api):
    """
    CenturyLink Cloud. What these methods add is there at once: no lag, no fault, no logged call.

    A ``group`` is an id, or a name that is unique in the account's data center. ``requests``
    holds every call that arrived; its ``params`` are the path's parts, ``query`` and ``body``.
    """

    alias, location = ALIAS, HOME
    username, password = model.USERNAME, model.PASSWORD
    template, bare_metal_sku = model.TEMPLATE, model.BARE_METAL_SKU

    def servers(self, name: str | None = None) -> list[Server]:
        """Copies of the live servers, oldest first; ``name`` is the short seed."""
        return [self.server(each) for each in self.true_ids("server", name) or []]

    def server(self, server_id: str) -> Server:
        """A copy of all that a server holds."""
        with self._store.time.present():
            return copy.deepcopy(self._store.servers[server_id.upper()])

    def jobs(self) -> list[Job]:
        """Every job that was queued, oldest first."""
        with self._store.time.present():
            return copy.deepcopy(list(self._store.jobs.values()))

    def secrets(self) -> list[str]:
        """The account's password, every token issued and every server's password."""
        return list(self._store.secrets)

    def group_id(
        self, group: str = "Default Group", location: str = HOME, alias: str = ALIAS
    ) -> str:
        if group in self._store.groups:
            return group
        found = [each.id for each in self._store.groups_in(alias, location) if each.name == group]
        if len(found) != 1:
            raise KeyError(f"{len(found)} groups of {alias} in {location} are named {group!r}")
        return found[0]

    def add_account(self, alias: str, location: str = HOME) -> None:
        """Add a sub-account, with its own groups and networks."""
        with self._store.time.present():
            self._store.add_account(alias.upper(), location, ALIAS)

    def add_group(
        self,
        name: str,
        parent: str | None = None,
        location: str = HOME,
        alias: str = ALIAS,
        **defaults: Any,
    ) -> str:
        """Add a group, by default under the root. ``defaults`` as for ``set_defaults``."""
        with self._store.time.present():
            above = self._store.groups[
                self.group_id(parent or f"{location} Hardware", location, alias)
            ]
            group = self._store.add_group(name, above.alias, above.location, above.id)
            self.set_defaults(group.id, **defaults)
            return group.id

    def set_defaults(self, group: str = "Default Group", **defaults: Any) -> None:
        """Set a group's defaults by the API's names (``cpu``, ``memoryGB``); children inherit."""
        if unknown := defaults.keys() - set(model.GROUP_DEFAULTS):
            raise TypeError(f"{sorted(unknown)} are not among {model.GROUP_DEFAULTS}")
        self._store.groups[self.group_id(group)].defaults.update(defaults)

    def add_template(self, name: str) -> None:
        """Offer a template in every data center."""
        self._store.templates.append(name)

    def add_network(self, cidr: str | None = None, location: str = HOME, alias: str = ALIAS) -> str:
        with self._store.time.present():
            return self._store.add_network(alias, location, cidr).id

    def add_alert_policy(self, name: str, alias: str = ALIAS) -> str:
        """Return the new policy's id. Names of policies need not be unique."""
        held = self._store.accounts[alias].alert_policies
        return self._add(held, name=name, actions=[], triggers=[])

    def add_anti_affinity_policy(self, name: str, location: str = HOME, alias: str = ALIAS) -> str:
        """Only hyperscale servers in ``location`` can join it."""
        held = self._store.accounts[alias].anti_affinity_policies
        return self._add(held, name=name, location=location)

    def add_autoscale_policy(self, name: str, alias: str = ALIAS) -> str:
        held = self._store.accounts[alias].autoscale_policies
        return self._add(held, name=name, resourceType="cpu", range={"min": 1, "max": 16})

    def add_custom_field(self, name: str, required: bool = False, alias: str = ALIAS) -> str:
        held = self._store.accounts[alias].custom_fields
        return self._add(held, name=name, isRequired=required, type="text")

    def _add(self, held: dict[str, Json], **fields: Any) -> str:
        with self._store.time.present():
            new_id = self._store.new_id()
            held[new_id] = {"id": new_id, **fields}
            return new_id

    def add_server(
        self,
        name: str,
        group: str = "Default Group",
        location: str = HOME,
        alias: str = ALIAS,
        building: float = 0,
        **fields: Any,
    ) -> str:
        """
        Add a running server, or one whose build ends in ``building`` seconds; return its id.

        ``fields`` are those of :class:`~salt_ext.sandbox.clc.model.Server`.
        """
        store = self._store
        with store.time.present():
            home = store.groups[self.group_id(group, location, alias)]
            account = store.accounts[home.alias]
            required = [key for key, each in account.custom_fields.items() if each["isRequired"]]
            body = {"name": name, "groupId": home.id, "sourceServerId": model.TEMPLATE}
            sizes: Json = {"type": "standard", "cpu": 1, "memoryGB": 1}
            sizes["customFields"] = [{"id": key, "value": "set"} for key in required]
            server = build.admit(Context(store, account, {"body": body | sizes}, truth=True))
            if building:
                store.delays.setdefault("create_server", []).insert(0, building)
                build.queue(store, server)
            else:
                server.status, server.power = "active", "started"
            self.edit_server(server.id, **fields)
            return server.id

    def edit_server(self, server_id: str, **fields: Any) -> None:
        """Change a server behind the client's back, as in ``cpu=4`` or ``power="stopped"``."""
        with self._store.time.present():
            server = self._store.servers[server_id.upper()]
            vars(server).update(vars(dataclasses.replace(server, **fields)))
            if "password" in fields:
                self._store.secrets.append(server.password)

    def remove_server(self, server_id: str) -> None:
        with self._store.time.present():
            self._store.remove(self._store.servers[server_id.upper()])

    def fail_next(self, job: str, times: int = 1) -> None:
        """Let the next jobs of a kind (see ``JOBS``) be accepted, then fail with no effect."""
        self._store.failures[_known(job)] += times

    def fail_next_build(self, times: int = 1, keep_server: bool = False) -> None:
        """The server vanishes, or with ``keep_server`` stays under construction until deleted."""
        self._store.keep_failed_builds = keep_server
        self.fail_next("create_server", times)

    def fail_next_shutdown(self, times: int = 1) -> None:
        """A graceful shutdown fails, and the server keeps running."""
        self.fail_next("shut_down", times)

    def slow_next(self, job: str, seconds: float, times: int = 1) -> None:
        """Let the next jobs of a kind take ``seconds`` rather than the lag."""
        self._store.delays.setdefault(_known(job), []).extend([seconds] * times)

    def issue_token(self) -> str:
        """A bearer token, as for ``CLC_V2_API_TOKEN``."""
        return self._store.issue_token()

    def expire_tokens(self) -> None:
        """Answer 401 to every token issued so far."""
        self._store.tokens.clear()


def _known(job: str) -> str:
    if job not in JOBS:
        raise ValueError(f"{job!r} is not one of {JOBS}")
    return job
