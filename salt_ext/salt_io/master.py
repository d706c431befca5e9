"""The master on this machine: its keys, its jobs and its event bus."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import salt.client
import salt.utils.event
from salt.exceptions import SaltException

from salt_ext.core.errors import CloudError, InputError
from salt_ext.salt_io import compat

Event = tuple[str, Mapping[str, Any]]

_FIRST_PATIENCE, _MOST_PATIENCE = 3, 30
"""Seconds to wait for an answer. Each silence adds one, so that a slow machine is heard too."""


class Master(compat.MasterKeys):
    """A handle on the master. It keeps no socket open, so a forked state can use it too."""

    def __init__(self, opts: Mapping[str, Any], user: str = "Enrolment") -> None:
        if opts.get("__role") != "master":
            raise InputError(
                f"{user} needs the master's keys, so it runs only on the master. Apply the states "
                "with `salt-run infra.apply` or `salt-run state.orchestrate`."
            )
        super().__init__(opts)
        self._patience = _FIRST_PATIENCE

    def check_running(self) -> None:
        if not compat.master_listens(self.opts):
            raise InputError("Minions need a master that is running. Start salt-master.")

    def check_job_cache(self) -> None:
        if not self.opts["job_cache"]:
            raise InputError("A highstate's result is read from the job cache. Set `job_cache`.")

    def highstates(self, aws: Any) -> Any:
        """Return what enrols a group's members in this account, and follows their highstates."""
        from salt_ext.minions.highstate import Highstates

        return Highstates(aws, self)

    def ask(self, ids: Collection[str], function: str, *arguments: str) -> dict[str, Any]:
        """Run a function on minions, and return the answers that come in time."""
        if not ids:
            return {}
        with self._client() as client:
            waits = {"timeout": self._patience, "gather_job_timeout": 1}
            returns = client.cmd_iter(list(ids), function, arguments, tgt_type="list", **waits)
            heard = {key: it["ret"] for each in returns for key, it in each.items() if "ret" in it}
        if len(heard) < len(ids):
            self._patience = min(self._patience + 1, _MOST_PATIENCE)
        return heard

    def start(self, ids: Collection[str], function: str) -> str | None:
        """Start a function on minions, and return the job's id, or None if no minion matched."""
        with self._client() as client:
            return client.cmd_async(list(ids), function, tgt_type="list") or None

    def returns(self, jid: str) -> dict[str, Any]:
        with self._client() as client:
            return compat.cached_returns(client, jid)

    def fire(self, tag: str, data: Mapping[str, Any]) -> None:
        with self._bus(listen=False) as bus:
            bus.fire_event(dict(data), tag)

    @contextlib.contextmanager
    def events(self) -> Iterator[Callable[[float], Event | None]]:
        """Yields a function that waits so many seconds for the next event."""

        def next_event(seconds: float) -> Event | None:
            event = bus.get_event(wait=seconds, full=True, auto_reconnect=True)
            return (event["tag"], event["data"]) if event else None

        with self._bus(listen=True) as bus:
            yield next_event

    def _bus(self, listen: bool) -> Any:
        return salt.utils.event.get_master_event(self.opts, self.opts["sock_dir"], listen=listen)

    @contextlib.contextmanager
    def _client(self) -> Iterator[Any]:
        try:
            with salt.client.get_local_client(mopts=dict(self.opts)) as client:
                yield client
        except SaltException as error:
            raise CloudError(f"The master did not take a job: {error}") from None
