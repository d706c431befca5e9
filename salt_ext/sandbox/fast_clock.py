"""A clock on which sleeping takes no time."""

import mmap
import os
import struct
import threading
import time

_SECONDS = struct.Struct("d")
_moving = threading.Lock()
"""Without it, a thread with a short sleep could set the clock back over another's long one."""
os.register_at_fork(
    before=_moving.acquire, after_in_parent=_moving.release, after_in_child=_moving.release
)


class FastClock:
    """Moves only when somebody sleeps. Forked children share it, and may be killed at any time."""

    def __init__(self) -> None:
        self._shared = mmap.mmap(-1, _SECONDS.size)
        self._set(float(int(time.time())))

    def time(self) -> float:
        return float(_SECONDS.unpack(self._shared[:])[0])

    def sleep(self, seconds: float) -> None:
        # The floor keeps a sleep too short for a float of this size from standing still.
        with _moving:
            self._set(self.time() + max(seconds, 1e-4))

    def _set(self, moment: float) -> None:
        self._shared[:] = _SECONDS.pack(moment)
