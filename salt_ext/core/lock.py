"""A file lock per resource, so that two runs on one machine never change it at once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from salt_ext.core.errors import JournalError, WaitTimeout

log = logging.getLogger(__name__)

_QUIET_SECONDS = 5.0
_LONGEST_WAIT = 3600.0


@contextmanager
def hold(folder: Path, key: str, what: str, timeout: float | None) -> Iterator[None]:
    """Hold the lock. The system frees the lock of a killed process, so no lock is ever stale."""
    import filelock  # Slow to import, and a run that changes nothing takes no lock.

    timeout = _LONGEST_WAIT if timeout is None else timeout
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock = filelock.FileLock(folder / key)
        try:
            lock.acquire(min(timeout, _QUIET_SECONDS))
        except filelock.Timeout:
            log.warning("Waiting for another run to finish with %s", what)
            lock.acquire(max(timeout - _QUIET_SECONDS, 0))
    except filelock.Timeout:
        raise WaitTimeout(
            f"Another run has been working on {what} for {timeout:g} s. "
            "Let it finish, or raise `timeout`."
        ) from None
    except OSError as error:
        raise JournalError(
            f"Cannot take a lock in {folder}: {error.strerror}. "
            "Free some space or mend Salt's `cachedir`."
        ) from None
    try:
        yield
    finally:
        lock.release()
