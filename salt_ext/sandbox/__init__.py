"""A loopback cloud with seeded faults, for the demo, tests and benchmarks."""

from salt_ext.sandbox.aws.unkind import Unkindness
from salt_ext.sandbox.cloud import Sandbox
from salt_ext.sandbox.fast_clock import FastClock
from salt_ext.sandbox.faults import Faults

__all__ = ["FastClock", "Faults", "Sandbox", "Unkindness"]
