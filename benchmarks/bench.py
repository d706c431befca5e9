"""What the rows of one benchmark run share."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from benchmarks import accounts
from benchmarks.installation import install
from benchmarks.measure import NEAR
from benchmarks.tools import PEERS, Infra, Missing, OpenTofu, Salt, Tool
from salt_ext.sandbox import Faults, Sandbox


class Bench:
    def __init__(self, cloud: Sandbox, folder: Path, repeats: int, skip: list[str]) -> None:
        self.cloud, self.folder, self.repeats = cloud, folder, repeats
        programs = install(folder / "with", "salt", "salt-ext")
        self.ours = Salt(cloud, folder / "salt-call", programs, "salt-ext")
        self.infra = Infra(cloud, folder / "salt-run", programs, "salt-ext")
        self.versions = [self.ours.version()]
        self.peers: list[Tool] = []
        self.skipped: dict[str, str] = {}
        self._mixed: dict[int, list[accounts.Declared]] = {}
        for kind in PEERS:
            try:
                if kind.name.lower() in skip:
                    raise Missing("on request")
                peer = kind(cloud, folder / kind.name)
                self.versions.append(peer.version())
                self.peers.append(peer)
            except Missing as reason:
                self.skipped[kind.name] = str(reason)

    @cached_property
    def bare(self) -> Salt:
        """Salt without salt-ext and its libraries."""
        return Salt(self.cloud, self.folder / "bare", install(self.folder / "without", "salt"), "")

    @property
    def opentofu(self) -> OpenTofu | None:
        return next((peer for peer in self.peers if isinstance(peer, OpenTofu)), None)

    def reset(self, lag: float = 0.0, seed: int = 0, latency: float = NEAR) -> None:
        self.cloud.reset(Faults(latency=latency, lag=lag, seed=seed))
        self._mixed.clear()

    @contextlib.contextmanager
    def preparing(self) -> Iterator[None]:
        """Answer without latency inside this block, whose runs are not measured."""
        faults = self.cloud.faults
        latency, faults.latency = faults.latency, 0.0
        try:
            yield
        finally:
            faults.latency = latency

    def mixed(self, size: int) -> list[accounts.Declared]:
        """Fill the account numbered ``size`` with that many resources, unless it has them."""
        if not self._mixed:
            self.reset()
        if size not in self._mixed:
            key, units = accounts.access_key(size), size // sum(accounts.MIX.values())
            made = (accounts.mixed(self.cloud, unit, accounts.MIX, key) for unit in range(units))
            self._mixed[size] = [state for unit in made for state in unit]
        return self._mixed[size]
