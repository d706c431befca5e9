"""Timing programs against the sandbox."""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from salt_ext.sandbox import Sandbox

K = TypeVar("K")
T = TypeVar("T")

NEAR, FAR = 0.02, 0.1
"""Seconds that a call takes from inside the region, and from an office or a CI runner."""
SLOW = 40.0
"""What takes longer than this many seconds is not repeated."""
_TIMEOUT = 1200.0
_STOPWATCH = Path(__file__).with_name("stopwatch.py")


class Invalid(Exception):
    """A run did not do the work, so its time means nothing."""


@dataclass(frozen=True)
class Sample:
    """One run of a program. Times are in seconds, and ``memory`` is its peak in MiB."""

    wall: float
    cpu: float
    memory: float
    code: int
    out: str
    err: str
    calls: Counter[str]
    writes: list[str]
    latency: float

    @property
    def call_count(self) -> int:
        return self.calls.total()

    @property
    def in_flight(self) -> float:
        """The mean number of calls that were under way, over the whole run."""
        return self.call_count * self.latency / self.wall

    def ok(self) -> "Sample":
        if self.code:
            raise Invalid(f"exit code {self.code}: {self.err[-1500:]}{self.out[-1500:]}")
        return self

    def unchanged(self) -> "Sample":
        if self.ok().writes:
            raise Invalid(f"an unchanged run sent {', '.join(sorted(set(self.writes)))}")
        return self


def run(cloud: Sandbox, command: Sequence[object], folder: Path, **variables: str) -> Sample:
    """Run a program that inherits nothing from the user's environment but ``PATH``."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
    cloud.calls.clear()
    with tempfile.NamedTemporaryFile() as cost:
        process = subprocess.Popen(
            [sys.executable, "-IS", str(_STOPWATCH), cost.name, *map(str, command)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=folder,
            env=env | cloud.env() | variables,
            start_new_session=True,
        )
        try:
            out, err = process.communicate(timeout=_TIMEOUT)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        if process.returncode:
            raise Invalid(f"{command[0]} did not start: {err[-500:]}")
        figures = json.load(cost)
    if cloud.crashes:
        raise Invalid(f"the sandbox failed: {cloud.crashes[0]}")
    calls = Counter(call.name for call in cloud.calls)
    figures |= {"calls": calls, "writes": cloud.writes(), "latency": cloud.faults.latency}
    return Sample(**figures, out=out, err=err)


def interleave(
    contenders: Mapping[K, Callable[[], T]], repeats: int, seconds: str = "wall"
) -> dict[K, list[T]]:
    """Run each in turn, backwards in every other round, so that a drift hits all alike."""
    results: dict[K, list[T]] = {key: [] for key in contenders}
    for round_ in range(repeats):
        for key in reversed(results) if round_ % 2 else results:
            if not results[key] or median(results[key], seconds) <= SLOW:
                results[key].append(contenders[key]())
    return results


def median(results: Sequence[object], field: str = "wall") -> float:
    return float(statistics.median(getattr(each, field) for each in results))
