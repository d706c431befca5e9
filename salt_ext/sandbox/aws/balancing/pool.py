"""The machines behind a balancer: their health, and draining."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from salt_ext.sandbox.aws.context import Context
from salt_ext.sandbox.aws.state import Region

Health = Literal["unknown", "draining", "stopped", "elsewhere", "initial", "unhealthy", "healthy"]


@dataclass
class Registration:
    checked_after: float
    since: float
    port: int | None = None
    draining: bool = False


class Pool(ABC):
    def __init__(self, region: Region) -> None:
        self.region = region
        self.members: dict[str, Registration] = {}

    @abstractmethod
    def drain_timeout(self) -> float: ...

    def reaches(self, zone: str) -> bool:
        return True

    def register(self, context: Context, target: str, port: int | None = None) -> None:
        if self.health(target) in ("unknown", "draining"):
            self.members[target] = Registration(context.lag, context.state.time.now(), port)

    def deregister(self, context: Context, target: str) -> float:
        """Start draining, and return how long it takes: no connection outlasts two lags."""
        if not (entry := self.members.get(target)):
            return 0
        entry.draining, seconds = True, min(self.drain_timeout(), 2 * context.lag)
        context.state.time.after(
            seconds, lambda: self.members.get(target) is entry and self.members.pop(target)
        )
        return seconds

    def health(self, target: str) -> Health:
        if not (entry := self.members.get(target)):
            return "unknown"
        if entry.draining:
            return "draining"
        machine, since = self.region.ec2.machines.get(target.partition(" ")[0]), entry.since
        if target.startswith("i-"):
            if not machine or machine.state != "running":
                return "stopped"
            if not self.reaches(machine.availability_zone):
                return "elsewhere"
            since = max(since, machine.since)
        if self.region.state.time.now() < since + entry.checked_after:
            return "initial"
        return "unhealthy" if machine and machine.sick else "healthy"
