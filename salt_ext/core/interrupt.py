"""Ctrl-C as a request: each state stops at its next write or pause, and reports what it did."""

import contextlib
import mmap
import signal
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from salt_ext.core.errors import CloudError

_flag: ContextVar[mmap.mmap | None] = ContextVar("interrupt", default=None)
"""One byte of shared memory, so that a run's forks see it too."""


class Interrupted(CloudError):
    """The user has asked the run to stop."""


@contextlib.contextmanager
def caught() -> Iterator[None]:
    """Inside this block, the first SIGINT is a request to stop. The second has its usual effect."""
    before = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield
        return
    with mmap.mmap(-1, 1) as flag:

        def request(*_: Any) -> None:
            flag[0] = 1
            signal.signal(signal.SIGINT, before)

        token = _flag.set(flag)
        signal.signal(signal.SIGINT, request)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)
            _flag.reset(token)


def requested() -> bool:
    flag = _flag.get()
    return flag is not None and bool(flag[0])


def check() -> None:
    if requested():
        raise Interrupted("Interrupted before it was done. The next run takes it from here.")
