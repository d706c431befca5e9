"""Rate limits and reads that all the processes of a machine share, through Salt's cache."""

import contextlib
import fcntl
import os
import pickle
import struct
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from salt_ext.core import clock
from salt_ext.core.wait import crowded

_LEVEL = struct.Struct("dd")
_ABANDONED_AFTER = 3600.0
_GATHER = 0.25
"""Seconds for which a read of a big run waits for other workers to join it."""


@dataclass(frozen=True)
class Bucket:
    """A token bucket."""

    size: float
    refill: float
    """Tokens a second."""

    def take(self, path: Path, tokens: float = 1) -> None:
        """Wait for tokens. A negative level counts the tokens that other processes wait for."""
        # Without a usable cache nothing is paced, and a refused call is still retried.
        with contextlib.suppress(OSError):
            with locked(path) as file:
                now, stored = clock.now(), os.pread(file, _LEVEL.size, 0)
                level, at = _LEVEL.unpack(stored) if len(stored) == _LEVEL.size else (self.size, 0)
                # A time in the future comes from a clock that was set back.
                level = self.size if at > now else min(level + (now - at) * self.refill, self.size)
                os.pwrite(file, _LEVEL.pack(level - tokens, now), 0)
            if level < tokens:
                clock.sleep((tokens - level) / self.refill)


def shared_read(
    folder: Path,
    names: Sequence[str],
    pace: Bucket,
    read: Callable[[list[str]], Mapping[str, list[Any]]],
) -> Mapping[str, list[Any]]:
    """
    Return what ``read`` gives for each name, from one call for all the workers that are asking.

    A worker writes its names to a file and waits for the lock. The worker that holds the lock reads
    all the names that have been written by then, so no answer is older than its question.
    """
    ask = folder / f"{uuid.uuid4().hex}.ask"
    try:
        _save(ask, list(names))
        with locked(folder / "lock"):
            if ask.exists():
                pace.take(folder / "pace")
                if crowded.get():
                    clock.sleep(_GATHER)
                _answer_all(folder, read)
            answer: dict[str, list[Any]] = pickle.loads(ask.with_suffix(".reply").read_bytes())
            return answer
    except OSError:
        return read(list(names))
    finally:
        for path in (ask, ask.with_suffix(".reply")):
            with contextlib.suppress(OSError):
                path.unlink()


def _answer_all(folder: Path, read: Callable[[list[str]], Mapping[str, list[Any]]]) -> None:
    asks = {path: pickle.loads(path.read_bytes()) for path in folder.glob("*.ask")}
    found = read(sorted({name for names in asks.values() for name in names}))
    for path in folder.glob("*.reply"):
        if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
            path.unlink()
    for path, names in asks.items():
        _save(path.with_suffix(".reply"), {name: found[name] for name in names})
        path.unlink()


def _save(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = path.with_suffix(".draft")
    draft.write_bytes(pickle.dumps(content))
    draft.replace(path)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[int]:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file
    finally:
        os.close(file)
