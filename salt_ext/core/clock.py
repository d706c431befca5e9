"""The one source of time, so that tests and the torture run can make it go fast."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Clock(Protocol):
    """It tells wall time, because the journal's times are compared between processes."""

    def time(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


_clock: Clock = time


def now() -> float:
    return _clock.time()


def sleep(seconds: float) -> None:
    _clock.sleep(max(seconds, 0.0))


@contextmanager
def use(clock: Clock) -> Iterator[None]:
    """Run every wait of this process on ``clock``."""
    global _clock
    previous, _clock = _clock, clock
    try:
        yield
    finally:
        _clock = previous
