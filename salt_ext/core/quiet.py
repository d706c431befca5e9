"""Keeps a library's chatter out of the log while we use it, and leaves its other users alone."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Muffler(logging.Filter):
    """Drops the records of some libraries below ``level``, inside :meth:`on` only."""

    def __init__(self, *libraries: str, level: int = logging.INFO) -> None:
        super().__init__()
        self._libraries, self._level = libraries, level
        self._active = ContextVar("muffled", default=False)
        self._loggers_seen = 0

    def filter(self, record: logging.LogRecord) -> bool:
        return record.levelno >= self._level or not self._active.get()

    @contextmanager
    def on(self) -> Iterator[None]:
        """Drop records inside this block. Import the library first, so that its loggers exist."""
        names = logging.root.manager.loggerDict
        if (count := len(names)) != self._loggers_seen:
            for name in [each for each in list(names) if each.startswith(self._libraries)]:
                logging.getLogger(name).addFilter(self)
            # This comes last, or another thread would make its call before the filters are on.
            self._loggers_seen = count
        token = self._active.set(True)
        try:
            yield
        finally:
            self._active.reset(token)
