"""Polling to a deadline."""

import logging
import random
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from salt_ext.core import clock, interrupt, replies
from salt_ext.core.errors import WaitTimeout

log = logging.getLogger(__name__)

T = TypeVar("T")

_QUIET_SECONDS = 5.0
_LOG_EVERY = 30.0
# A pause in proportion to the time gone by overshoots any wait by about that proportion.
# Most waits end within the quiet seconds, and a stack adds theirs up, so those do not count.
_SHORTEST_PAUSE, _PAUSE_RATIO, _LONGEST_PAUSE = 0.2, 0.12, 15.0
# A new resource that one call misses is often there for the next, so the first tries come sooner.
_FIRST_PAUSE = 0.03
_BEAT = 1.5
_SLOW_PAUSES = (1.0, 10.0)

crowded = ContextVar("crowded", default=False)
"""It is set in the workers of a big run. They poll together, so that one read answers them all."""


class NotYet(Exception):
    """Raised by a probe, with the state that it saw."""


class Pace:
    """
    The pauses between the polls of one wait. It allows one last poll at the deadline.

    ``slow`` is for what never ends within a moment: the pauses double from one second to ten.
    """

    def __init__(self, what: str, timeout: float, slow: bool = False) -> None:
        self._what, self._timeout, self._start = what, timeout, clock.now()
        self._next_log = _QUIET_SECONDS
        self._shortest, self._steady = _SLOW_PAUSES if slow else (_FIRST_PAUSE, _SHORTEST_PAUSE)
        self._late = timeout <= 0

    def pause(self, state: object) -> None:
        """Sleep after a poll that saw ``state``, or fail if that poll was the last."""
        interrupt.check()
        if self._late:
            raise WaitTimeout(
                f"Waited {self._timeout:g} s for {self._what}; last seen: "
                f"{str(state).rstrip('.')}. Run again, or raise `timeout`."
            ) from None
        replies.stop_sharing()
        elapsed = clock.now() - self._start
        if elapsed >= self._next_log:
            log.warning("Waiting for %s (%.0f s so far): %s", self._what, elapsed, state)
            self._next_log = elapsed + _LOG_EVERY
        pause = min(max(self._shortest, (elapsed - _QUIET_SECONDS) * _PAUSE_RATIO), _LONGEST_PAUSE)
        self._shortest = min(self._shortest * 2, self._steady)
        pause *= random.uniform(0.7, 1.0)
        if crowded.get():
            pause += -(clock.now() + pause) % _BEAT
        clock.sleep(min(pause, self._timeout - elapsed))
        # Only an answer that was asked for after the deadline may end the wait.
        self._late = clock.now() - self._start >= self._timeout


def wait_for(what: str, probe: Callable[[], T], timeout: float) -> T:
    """Call ``probe`` until it stops raising :class:`NotYet`."""
    pace = Pace(what, timeout)
    while True:
        try:
            return probe()
        except NotYet as state:
            pace.pause(state)


def within(seconds: float, what: str, probe: Callable[[], T]) -> T | None:
    """
    Wait as :func:`wait_for` does, but return None when the time runs out.

    If a wait inside ``probe`` runs out, that is a failure of its own, and is raised.
    """
    pace = Pace(what, seconds)
    while True:
        try:
            return probe()
        except NotYet as state:
            try:
                pace.pause(state)
            except WaitTimeout:
                return None
