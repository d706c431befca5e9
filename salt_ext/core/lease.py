"""
A lease that one machine holds at a time, kept in one object of a store with conditional writes.

The object also carries the holder's journal, so the next holder knows of creates that got no reply
and of resources that may not be listed yet. No thread renews the lease, since workers are forks.
Whichever process of the run is about to call the cloud renews it.
"""

import contextlib
import getpass
import json
import os
import socket
import tempfile
import uuid
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from salt_ext.core import clock, journal
from salt_ext.core.budget import locked
from salt_ext.core.errors import CloudError, InputError, WaitTimeout
from salt_ext.core.wait import NotYet, wait_for

FORMAT = 1
_RENEW_AFTER = 1 / 3
"""A fraction of the term. The rest is the margin for a write that is on its way."""

_held: ContextVar[tuple["Lease", ...]] = ContextVar("leases", default=())


class LeaseLost(CloudError):
    """Another run has taken the lease."""


@dataclass(frozen=True)
class Stored:
    content: bytes
    version: str
    age: float
    """Seconds since it was written, by the store's own clock."""


class Store(Protocol):
    url: str

    def read(self) -> Stored | None: ...

    def write(self, content: bytes, over: str | None) -> str | None:
        """
        Write the object if it is at the version ``over`` or, for None, if it is absent.

        Return the new version, or None if that condition does not hold.
        """


@contextlib.contextmanager
def hold(store: Store, cache: Path, term: float, wait: float) -> Iterator[None]:
    """Hold the lease, unless this run already holds it."""
    if any(each.store.url == store.url for each in _held.get()):
        yield
        return
    cache.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=cache, prefix="lease-") as folder:
        lease = Lease(store, cache, Path(folder), term)
        lease.acquire(wait)
        token = _held.set((*_held.get(), lease))
        try:
            yield
        finally:
            _held.reset(token)
            # A lease that cannot be given back expires by itself.
            with contextlib.suppress(CloudError):
                lease.renew(always=True, release=True)


def keep() -> None:
    """Renew the leases that are due, and fail if one is lost. Call it before each request."""
    for lease in _held.get():
        lease.renew()


def carry(folder: Path, urgent: bool) -> None:
    """Have the leases carry a changed folder of the journal: at once, if it is ``urgent``."""
    for lease in _held.get():
        lease.renew(always=urgent, folder=folder)


class Lease:
    """A held lease. Its state is in a file, so that all the workers of a run share it."""

    def __init__(self, store: Store, cache: Path, folder: Path, term: float) -> None:
        self.store, self._cache, self._term = store, cache, term
        self._path, self._lock = folder / "state", folder / "lock"
        self._holder = f"{getpass.getuser()}@{socket.gethostname()}, process {os.getpid()}"

    def acquire(self, wait: float) -> None:
        first_seen: dict[str, float] = {}
        holders = ["another run"]

        def probe() -> None:
            stored = self.store.read()
            record = self._parsed(stored) if stored else {}
            if stored and record["holder"]:
                holders.append(record["holder"])
                # Neither measure compares the clocks of two machines.
                watched = clock.now() - first_seen.setdefault(stored.version, clock.now())
                if max(stored.age, watched) <= record["term"]:
                    clock.sleep(min(record["term"] / 20, 1.0))
                    raise NotYet(f"held by {record['holder']}")
            folders = journal.restore(self._cache, record.get("journal", {}))
            if not self._store({"version": stored and stored.version, "folders": folders}):
                raise NotYet("just taken by another run")

        try:
            with _outside():
                wait_for(f"the lock {self.store.url}", probe, wait)
        except WaitTimeout:
            raise WaitTimeout(
                f"The lock {self.store.url} is held by {holders[-1]}, and was not free within "
                f"{wait:g} s. Let that run finish, or raise `lock_wait`."
            ) from None

    def renew(
        self, always: bool = False, release: bool = False, folder: Path | None = None
    ) -> None:
        with locked(self._lock), _outside():
            state = json.loads(self._path.read_bytes())
            if folder and folder.name not in state["folders"]:
                state["folders"].append(folder.name)
                self._path.write_text(json.dumps(state))
            due = always or not 0 <= clock.now() - state["at"] < self._term * _RENEW_AFTER
            if state.get("lost") or (due and not self._store(state, release)):
                self._path.write_text(json.dumps({**state, "lost": True}))
                raise LeaseLost(
                    f"Another run has taken the lock {self.store.url}, so this one has stopped. "
                    "Run it again. If a state of Salt's own takes longer than "
                    f"{self._term:g} s, raise `lock_term`."
                )

    def _store(self, state: dict[str, Any], release: bool = False) -> bool:
        record = {
            "format": FORMAT,
            "holder": None if release else self._holder,
            "term": self._term,
            # A version is a digest of the content, so no two writes may have the same.
            "nonce": uuid.uuid4().hex,
            "journal": journal.snapshot(self._cache, state["folders"]),
        }
        began = clock.now()
        if not (version := self.store.write(json.dumps(record).encode(), state["version"])):
            return False
        self._path.write_text(json.dumps({**state, "version": version, "at": began}))
        return True

    def _parsed(self, stored: Stored) -> dict[str, Any]:
        with contextlib.suppress(ValueError, TypeError, KeyError):
            if (record := json.loads(stored.content))["format"] == FORMAT:
                return dict(record)
        raise InputError(
            f"{self.store.url} exists, and is not a lock of this release of salt-ext. "
            "Choose another key for `lock`."
        )


@contextlib.contextmanager
def _outside() -> Iterator[None]:
    """Hide the held leases, so that the store's own calls do not try to renew them."""
    token = _held.set(())
    try:
        yield
    finally:
        _held.reset(token)
