"""What every provider's connection has in common."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field

from salt_ext.core import clock, lock
from salt_ext.core.arguments import Model
from salt_ext.core.journal import Journal
from salt_ext.core.resource import digest
from salt_ext.core.retry import RetryPolicy
from salt_ext.core.values import Seconds, Whole
from salt_ext.core.wait import wait_for

T = TypeVar("T")
C = TypeVar("C", bound="Connection")


class Profile(Model):
    """The profile keys that all providers have."""

    consistency_window: Seconds = 30.0
    """How long the cloud may take to show a write."""
    retry_tries: Annotated[Whole, Field(ge=1)] = RetryPolicy.tries
    """Most tries of a call that is throttled or fails for a passing reason."""
    retry_delay: Seconds = RetryPolicy.delay
    """The pause after the first failed try."""
    retry_growth: Annotated[float, Field(ge=1, le=100)] = RetryPolicy.growth
    """The factor by which each pause grows."""


class Connection(ABC):
    """One identity at one endpoint, for the length of a run. Copies share all but ``timeout``."""

    def __init__(self, profile: Profile, cache: Path) -> None:
        self.window = profile.consistency_window
        self.retry = RetryPolicy(profile.retry_tries, profile.retry_delay, profile.retry_growth)
        self.timeout: float | None = None
        self.writes: list[str] = []
        """Every write that took effect, or may have. A failed step is judged by it."""
        self.secrets: set[str] = set()
        self.named: dict[tuple[str, str], set[str]] = {}
        """By kind and name, the ids that have been seen to have that name."""
        self._cache = cache
        self._journals: dict[str, Journal] = {}
        self._seen: dict[str, dict[str, float]] = {}

    @abstractmethod
    def place(self, kind: str) -> tuple[str, ...]:
        """Where names of this kind are unique, the account aside: endpoint and region, say."""

    @abstractmethod
    def account(self) -> str:
        """The account's id. May cost a call, and is not asked for by a run that only reads."""

    @abstractmethod
    def identity(self) -> str:
        """Tells these credentials from others, without a call and without giving them away."""

    def with_timeout(self: C, timeout: float | None) -> C:
        twin = copy.copy(self)
        twin.timeout = timeout
        return twin

    def wait(self, what: str, probe: Callable[[], T], default: float) -> T:
        return wait_for(what, probe, default if self.timeout is None else self.timeout)

    def journal(self, kind: str) -> Journal:
        if kind not in self._journals:
            place = digest(self.place(kind), kind)
            self._journals[kind] = Journal(self._cache, place, self.window, self.account)
        return self._journals[kind]

    def lock(self, kind: str, name: str, what: str) -> AbstractContextManager[None]:
        key = digest(self.place(kind), self.account(), kind, name)
        return lock.hold(self._cache / "locks", key, what, self.timeout)

    def saw(self, ids: Iterable[str], kind: str = "") -> None:
        now = clock.now()
        for resource_id in ids:
            self._seen.setdefault(resource_id, {})[kind] = now

    def forget(self, ids: Iterable[str], kind: str = "") -> None:
        for resource_id in ids:
            for each in (kind, ""):
                self._seen.get(resource_id, {}).pop(each, None)

    def doubt(self, resource_id: str, kind: str | None = None) -> float:
        """
        For how much longer a NotFound for this id is taken for lag.

        Give ``kind`` where ids are names: a role that was seen says nothing of a namesake profile.
        """
        sightings = self._seen.get(resource_id, {})
        times = [at for each, at in sightings.items() if kind is None or each in (kind, "")]
        return max(max(times) + self.window - clock.now(), 0.0) if times else 0.0

    def stale_for(self, age: float) -> float:
        """
        For how much longer a read may be from before a write of this age.

        An outside edit right after our write looks just the same, so this doubt is kept short.
        """
        return max(self.window / 3 - age, 0.0)

    def redact(self, text: str) -> str:
        """Providers quote requests in their errors."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            # A very short one, such as a simulator's "x", would garble the message.
            if len(secret) > 5:
                text = text.replace(secret, "(hidden)")
        return text
