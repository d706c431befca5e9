"""What can go wrong in the sandbox: seeded faults, and scripted ones."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from salt_ext.sandbox.service import Call

MEANINGS = {
    "lag": "seconds that a new resource is invisible, and that each transition takes",
    "flicker": "chance that a call misses a new resource during a second period of lag",
    "stale": "seconds during which a read may show a resource as before its last write",
    "throttle": "chance that a call is refused for its rate",
    "lost_replies": "chance that a write takes effect and its reply never arrives",
    "dropped": "chance that a connection is closed before the call takes effect",
    "page_size": "most items on a page; 0 leaves the provider's limit",
    "latency": "seconds that each call takes",
    "seed": "seed of the random faults",
    "rate_limits": "refuse the calls that exceed EC2's and Route 53's request rates",
}


@dataclass
class Faults:
    """Faults that hit every service; see ``MEANINGS``. A test may change them between calls."""

    lag: float = 0.0
    flicker: float = 0.3
    stale: float = 0.0
    throttle: float = 0.0
    lost_replies: float = 0.0
    dropped: float = 0.0
    page_size: int = 0
    latency: float = 0.0
    seed: int = 0
    rate_limits: bool = False


@dataclass
class Script:
    """One exact fault. ``fired`` counts how often it struck, so a test can prove that it did."""

    pattern: str
    times: int = 1
    skip: int = 0
    when: Callable[[Call], bool] | None = None
    fired: int = 0

    def strikes(self, call: Call) -> bool:
        if self.fired >= self.times or not fnmatchcase(call.name, self.pattern):
            return False
        if self.when and not self.when(call):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.fired += 1
        return True


@dataclass
class Hiding:
    """Keeps the next new resource of a kind invisible, for some reads or seconds."""

    kind: str
    reads: int
    seconds: float
    after: int
    """How many reads see it first: a flicker, rather than a late arrival."""
    resource_id: str | None = None
    fired: int = 0
