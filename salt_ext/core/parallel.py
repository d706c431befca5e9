"""
Makes many reads at once, in threads that have all ended when the answers are returned.

So no thread is alive when Salt forks. What runs in a thread must not write to the cloud, and must
not touch Salt, whose loader is not safe in threads.
"""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextvars import ContextVar, copy_context
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

WIDTH = 24
"""The most calls in flight, however deeply :func:`in_parallel` is nested."""

_spare_threads: ContextVar[threading.Semaphore | None] = ContextVar("threads", default=None)


def in_parallel(read: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """
    Return what ``read`` gives for each item, in their order, or raise the first item's error.

    Each call sees the caller's context variables: the running state, the leases and Ctrl-C.
    """
    items = list(items)
    return _Job(read, items).run() if len(items) > 1 else [read(each) for each in items]


def is_active() -> bool:
    """Return whether other threads may be making calls beside the caller."""
    return _spare_threads.get() is not None


class _Job(Generic[T, R]):
    """The caller works too, and takes on only spare threads. So a nested job cannot starve."""

    def __init__(self, read: Callable[[T], R], items: list[T]) -> None:
        self._read, self._waiting = read, deque(enumerate(items))
        self._spare = _spare_threads.get() or threading.Semaphore(WIDTH - 1)
        self._context = copy_context()
        self._context.run(_spare_threads.set, self._spare)
        self._threads: list[threading.Thread] = []
        self._results: dict[int, R] = {}
        self._errors: dict[int, BaseException] = {}

    def run(self) -> list[R]:
        try:
            self._work()
            # The list grows while the threads on it take on others.
            for thread in self._threads:
                thread.join()
        finally:
            # When a signal ends the process, it must not wait for the calls in flight.
            self._waiting.clear()
        if self._errors:
            raise self._errors[min(self._errors)]
        return [self._results[position] for position in range(len(self._results))]

    def _work(self, caught: type[BaseException] = Exception) -> None:
        while not self._errors:
            try:
                position, item = self._waiting.popleft()
            except IndexError:
                return
            if self._waiting and self._spare.acquire(blocking=False):
                self._start_thread()
            try:
                self._results[position] = self._context.copy().run(self._read, item)
            except caught as error:
                self._errors[position] = error

    def _start_thread(self) -> None:
        def help_out() -> None:
            self._work(BaseException)
            self._spare.release()

        thread = threading.Thread(target=help_out, name="salt-ext read", daemon=True)
        # A system that has no thread left only makes the job slower.
        with contextlib.suppress(RuntimeError):
            thread.start()
            self._threads.append(thread)
