"""Writes a line for each state that does work, to standard error so that JSON stays whole."""

import contextlib
import sys
import time

from salt_ext.salt_io.compat import Result
from salt_ext.stack.graph import Node
from salt_ext.stack.report import ACTIONS, outcome


class Progress:
    def __init__(self, total: int, shown: bool) -> None:
        self._total, self._shown, self._done = total, shown, 0
        self._started: dict[Node, float] = {}

    def __call__(self, node: Node, result: Result | None) -> None:
        if result is None:
            self._started[node] = time.monotonic()
            self._say(node, "started")
            return
        self._done += not node.first_pass_of
        word = ACTIONS.get(outcome(result), outcome(result))
        if node in self._started:
            self._say(node, f"{word} ({time.monotonic() - self._started[node]:.1f} s)")
        elif word != "unchanged" or (self._done == self._total and self._started):
            self._say(node, word)

    def _say(self, node: Node, text: str) -> None:
        # A reader that has gone away must not end a run half way.
        with contextlib.suppress(OSError, ValueError):
            if self._shown:
                count = f"{self._done:>{len(str(self._total))}}/{self._total}"
                print(f"[{count}] {node.label}: {text}", file=sys.stderr, flush=True)
