"""The one policy for calls that fail for a passing reason."""

import logging
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from salt_ext.core import clock
from salt_ext.core.errors import ProviderError, Unreachable

log = logging.getLogger(__name__)

T = TypeVar("T")

_LONGEST_PAUSE = 10.0
_LONGEST_RETRY_AFTER = 300.0


@dataclass(frozen=True)
class RetryPolicy:
    tries: int = 15
    delay: float = 0.2
    growth: float = 1.7

    def pause(self, failures: int, at_least: float = 0.0) -> None:
        longest = max(_LONGEST_PAUSE, self.delay)
        seconds = min(self.delay * self.growth ** min(failures - 1, 64), longest)
        clock.sleep(max(seconds * random.uniform(0.5, 1.0), min(at_least, _LONGEST_RETRY_AFTER)))

    def run(self, send: Callable[[], T], *, repeatable: bool = True, reached: bool = True) -> T:
        """
        Call ``send`` until it works, and raise the last real error if it never does.

        A call that is not ``repeatable`` is sent again only when it surely took no effect. An
        endpoint that was never ``reached`` is more likely a typo than an outage: it gets two tries.
        """
        failures = 0
        while True:
            try:
                return send()
            except Unreachable:
                failures += 1
                if failures >= (self.tries if reached else min(self.tries, 2)):
                    raise
                self.pause(failures)
            except ProviderError as error:
                failures += 1
                unsafe = error.uncertain and not repeatable
                if unsafe or not error.passing or failures >= self.tries:
                    raise
                log.debug("Try %d of %d failed: %s", failures, self.tries, error)
                self.pause(failures, error.retry_after)
