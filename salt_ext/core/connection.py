"""What every provider's connection has in common."""

import copy
import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Protocol, TypeVar

from pydantic import Field

from salt_ext.core import clock, interrupt, lease, lock
from salt_ext.core.arguments import Model
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.journal import Journal
from salt_ext.core.resource import Resource, digest
from salt_ext.core.retry import RetryPolicy
from salt_ext.core.sources import Source
from salt_ext.core.values import LockUrl, Many, Name, Seconds, StackName, TextMap, Whole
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
    stack: StackName | None = None
    """The stack of the states that name none."""
    default_tags: TextMap | None = None
    """Tags for every resource. A state's own `tags` win."""
    allowed_accounts: Many[Name] | None = None
    """Nothing is written in any other account."""
    lock: LockUrl | None = None
    """`s3://bucket/key` of a lease that runs on several machines take in turns."""
    lock_term: Annotated[Seconds, Field(ge=1)] = 90.0
    """How long after its last sign of life a holder loses the lease."""
    lock_wait: Seconds = 600.0
    """How long to wait for the lease."""


class Host(Protocol):
    """What a kind may ask of Salt."""

    def read_bytes(self, source: str, argument: str) -> bytes:
        """Return the content of a ``salt://`` URL or a path. Errors name ``argument``."""

    def source(self, source: str, argument: str) -> Source:
        """Return the file or the folder at such a URL or path, as files on this machine."""

    def render(self, text: str, engine: str, context: Mapping[str, Any], argument: str) -> str:
        """Render ``text`` as a template, as ``file.managed`` would."""

    def has_sls(self, name: str) -> bool:
        """Return whether the running state's saltenv has an SLS of this name."""

    def pillar(self, key: str) -> Any:
        """Return the value under a key such as ``shop:token``, or None."""

    def leased(self, cloud: "Connection", url: str | None) -> AbstractContextManager[None]:
        """Hold the lease at ``url``, if there is one, on the terms of the profile of ``cloud``."""

    def connect(self, provider: str, profile: Any = None, **overrides: Any) -> Any:
        """Return another connection of this run."""

    def salt_version(self) -> str:
        """Return the version of the Salt that runs the state, such as ``3007.13``."""

    def runs_on_master(self) -> bool:
        """Return whether a master runs the state, as it does for a runner."""

    def master_key(self) -> str | None:
        """Return a master's own public key or, on a minion, that of the master it trusts."""

    def master(self, user: str) -> Any:
        """Return the master that we run on. Elsewhere, the error says that ``user`` needs one."""


def _override(settings: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    return {**settings, **given}


@dataclass(frozen=True)
class Provider:
    name: str
    """The prefix of its kinds, and the config or pillar key of its default profile."""
    overrides: tuple[str, ...]
    """The profile keys that are also arguments."""
    open: Callable[[Mapping[str, Any], Path, Host], "Connection"]
    """Takes a profile's settings, and our folder in Salt's cache."""
    merge: Callable[[Mapping[str, Any], Mapping[str, Any]], dict[str, Any]] = _override
    global_kinds: tuple[str, ...] = ()
    """How the names of the kinds begin that belong to no region."""

    @property
    def runner(self) -> Any:
        """Its module ``runner``: what whole-stack jobs need to know beyond its kinds."""
        return importlib.import_module(f"salt_ext.{self.name}.runner")


@dataclass
class Work:
    """What the state that is running shares with the execution functions that it calls."""

    marks: dict[str, str] = field(default_factory=dict)
    """Our marks for whatever is created: ``{"stack": "blue"}`` is the tag ``salt-ext:stack``."""
    reads: dict[tuple[str, str], Resource] = field(default_factory=dict)
    """The latest read of each resource, by kind and id. It spares a step its own look-up."""
    read_after: dict[tuple[str, str], int] = field(default_factory=dict)
    """For each of those reads, how many writes the connection had sent before it."""
    warnings: list[str] = field(default_factory=list)
    left: dict[str, Resource] = field(default_factory=dict)
    """By id, what an ``absent`` state has found and left alone."""
    adopt_from: str | None = None
    """The stack from which the state moves its resource."""
    passed_gate: bool = False
    """The state's plan has passed the gate, so the functions that it calls need not."""
    forked: bool = False
    """Whether other states are running in parallel with this one."""


class Connection(ABC):
    """
    One identity at one endpoint, for the length of a run.

    Copies share all but ``timeout``, ``kind_timeout`` and ``host``.
    """

    host: Host

    def __init__(self, profile: Profile, cache: Path) -> None:
        self.profile = profile
        self.window = profile.consistency_window
        self.retry = RetryPolicy(profile.retry_tries, profile.retry_delay, profile.retry_growth)
        self.timeout: float | None = None
        self.kind_timeout = 0.0
        """The ``timeout`` of the kind whose state or function uses this copy."""
        self.writes: list[str] = []
        """Every write that took effect, or may have. A failed step is judged by it."""
        self.secrets: set[str] = set()
        self.named: dict[tuple[str, str], set[str]] = {}
        """By kind and name, the ids that have been seen to have that name."""
        self.cache = cache
        # Each thread that reads ahead has its own work.
        self._work: ContextVar[Work | None] = ContextVar("work", default=None)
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

    def key(self, kind: str) -> str:
        """Tells this kind, in this account and region, from all else in the run."""
        return digest(self.place(kind), self.identity(), kind)

    def with_timeout(self: C, timeout: float | None) -> C:
        twin = copy.copy(self)
        twin.timeout = timeout
        return twin

    @property
    def work(self) -> Work:
        """Outside a state it is empty, and keeps nothing."""
        return self._work.get() or Work()

    @contextmanager
    def working(self, work: Work) -> Iterator[None]:
        token = self._work.set(work)
        try:
            yield
        finally:
            self._work.reset(token)

    @property
    def in_state(self) -> bool:
        return self._work.get() is not None

    @property
    def stack(self) -> str | None:
        return self.work.marks.get("stack") if self.in_state else self.profile.stack

    def check_write(self) -> None:
        """Before a write: it must be in an account that is allowed, and under the lease."""
        interrupt.check()
        allowed = self.profile.allowed_accounts
        if allowed is not None and self.account().lower() not in map(str.lower, allowed):
            raise InputError(
                f"These credentials are for the account {self.account()}, which is not among the "
                f"profile's `allowed_accounts` ({', '.join(allowed) or 'none'}). Use the right "
                "credentials, or add it."
            )
        lease.keep()

    def warn(self, text: str) -> None:
        """Add to the ``warnings`` of the state that is running."""
        if text not in self.work.warnings:
            self.work.warnings.append(text)

    def patience(self, default: float) -> float:
        """The longest that one wait may take."""
        return default if self.timeout is None else self.timeout

    def wait(self, what: str, probe: Callable[[], T], default: float) -> T:
        def renewing() -> T:
            lease.keep()
            return probe()

        return wait_for(what, renewing, self.patience(default))

    def journal(self, kind: str) -> Journal:
        if kind not in self._journals:
            place = digest(self.place(kind), kind)
            self._journals[kind] = Journal(
                self.cache, place, self.window, self.account, lease.carry
            )
        return self._journals[kind]

    def lock(self, kind: str, name: str, what: str) -> AbstractContextManager[None]:
        key = digest(self.place(kind), self.account(), kind, name)
        return lock.hold(self.cache / "locks", key, what, self.timeout)

    def saw(self, ids: Iterable[str], kind: str = "") -> None:
        now = clock.now()
        for resource_id in ids:
            self._seen.setdefault(resource_id, {})[kind] = now

    def forget(self, ids: Iterable[str], kind: str = "") -> None:
        for resource_id in ids:
            for each in (kind, ""):
                self._seen.get(resource_id, {}).pop(each, None)

    def window_left(self, resource_id: str, kind: str | None = None) -> float:
        """
        For how much longer a NotFound for this id is taken for lag.

        Give ``kind`` where ids are names: a role that was seen says nothing of a namesake profile.
        """
        seen = self._seen.get(resource_id, {}).copy()
        times = [at for each, at in seen.items() if kind is None or each in (kind, "")]
        return max(max(times) + self.window - clock.now(), 0.0) if times else 0.0

    def stale_for(self, age: float) -> float:
        """
        For how much longer a read may be from before a write of this age.

        An outside edit right after our write looks just the same, so this time is kept short.
        """
        return max(self.window / 3 - age, 0.0)

    def omission(self, error: Exception) -> CloudError | None:
        """Our error, if this one is for an optional field that a reply has left out."""
        return None

    def redact(self, text: str) -> str:
        """Providers quote requests in their errors."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            # A very short one, such as a simulator's "x", would garble the message.
            if len(secret) > 5:
                text = text.replace(secret, "(hidden)")
        return text
