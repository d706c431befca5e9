"""Polling to a deadline."""

import logging
import random
from collections.abc import Callable
from typing import TypeVar

from salt_ext.core import clock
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


class NotYet(Exception):
    """Raised by a probe, with the state that it saw."""


def wait_for(what: str, probe: Callable[[], T], timeout: float) -> T:
    """Call ``probe`` until it stops raising :class:`NotYet`. It runs once more at the deadline."""
    start = clock.now()
    next_log, shortest = _QUIET_SECONDS, _FIRST_PAUSE
    while True:
        # Taken before the probe: only an answer asked for after the deadline may end the wait.
        late = clock.now() - start >= timeout
        try:
            return probe()
        except NotYet as state:
            if late:
                raise WaitTimeout(
                    f"Waited {timeout:g} s for {what}; last seen: {str(state).rstrip('.')}. "
                    "Run again, or raise `timeout`."
                ) from None
            elapsed = clock.now() - start
            if elapsed >= next_log:
                log.warning("Waiting for %s (%.0f s so far): %s", what, elapsed, state)
                next_log = elapsed + _LOG_EVERY
        pause = min(max(shortest, (elapsed - _QUIET_SECONDS) * _PAUSE_RATIO), _LONGEST_PAUSE)
        shortest = min(shortest * 2, _SHORTEST_PAUSE)
        clock.sleep(min(pause * random.uniform(0.7, 1.0), timeout - elapsed))


def within(seconds: float, what: str, probe: Callable[[], T]) -> T | None:
    """Like :func:`wait_for`, where running out of time is an answer: None."""
    try:
        return wait_for(what, probe, seconds)
    except WaitTimeout:
        return None
