"""What can go wrong in the sandbox: seeded faults, and scripted ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from salt_ext.sandbox.service import Call


def _fault(default: float | None, meaning: str) -> dict:
    return {"default": default, "metadata": {"help": meaning}}


@dataclass
class Faults:
    """Faults that hit every service. A test may change them between calls."""

    lag: float = field(
        **_fault(0.0, "seconds that a new resource is invisible, and that each transition takes")
    )
    flicker: float = field(
        **_fault(0.3, "chance that a call misses a new resource during a second period of lag")
    )
    stale: float = field(
        **_fault(0.0, "seconds during which a read may show a resource as before its last write")
    )
    throttle: float = field(**_fault(0.0, "chance that a call is refused for its rate"))
    lost_replies: float = field(
        **_fault(0.0, "chance that a write takes effect and its reply never arrives")
    )
    dropped: float = field(
        **_fault(0.0, "chance that a connection is closed before the call takes effect")
    )
    page_size: int = field(**_fault(0, "most items on a page; 0 leaves the provider's limit"))
    latency: float = field(**_fault(0.0, "seconds that each call takes"))
    seed: int = field(**_fault(0, "seed of the random faults"))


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
    """Keeps the next new resource of a kind out of sight, for some reads or seconds."""

    kind: str
    reads: int
    seconds: float
    after: int
    """How many reads see it first: a flicker, rather than a late arrival."""
    resource_id: str | None = None
    fired: int = 0
