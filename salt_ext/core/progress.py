"""Shows on a terminal that a long read is getting on. The line is wiped when the read ends."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from contextvars import ContextVar

from salt_ext.core import clock

_QUIET_SECONDS = 2.0
_REDRAW_SECONDS = 0.5

_line: ContextVar["_Line | None"] = ContextVar("progress", default=None)


class _Line:
    def __init__(self, title: str) -> None:
        self._title, self._calls, self._width = title, 0, 0
        self._start, self._lock = clock.now(), threading.Lock()
        self._next_at = _QUIET_SECONDS

    def count_call(self) -> None:
        with self._lock:
            self._calls += 1
            if (elapsed := clock.now() - self._start) >= self._next_at:
                self._next_at = elapsed + _REDRAW_SECONDS
                self.draw(f"{self._title}: {self._calls} calls in {elapsed:.0f} s")

    def draw(self, text: str) -> None:
        # A terminal that has gone away must not end the run.
        with contextlib.suppress(OSError, ValueError):
            if text or self._width:
                print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
        self._width = len(text)


@contextlib.contextmanager
def shown(title: str) -> Iterator[None]:
    """Count the calls made inside this block, on standard error if that is a terminal."""
    if not sys.stderr or sys.stderr.closed or not sys.stderr.isatty():
        yield
        return
    token = _line.set(line := _Line(title))
    try:
        yield
    finally:
        _line.reset(token)
        line.draw("")


def count_call() -> None:
    if line := _line.get():
        line.count_call()
