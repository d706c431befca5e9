"""Auto Scaling and the balancers say "not yet" in words, where EC2 has a NotFound code."""

import re
from collections.abc import Callable

from salt_ext.aws.client import Account
from salt_ext.aws.iam import instance_profile
from salt_ext.core import clock
from salt_ext.core.errors import ProviderError

_PREAMBLE = "You must use a valid fully-formed launch template."
_UNKNOWN = re.compile(
    r"(subnet|launch template|launch configuration|security group|key pair|AutoScalingGroup|VPC)"
    r".*(not found|does not exist)|may not be valid|has no internet gateway"
    r"|\((InvalidSecurityGroup|InvalidInstance)\)",
    re.IGNORECASE,
)


def of_references(aws: Account, profile: str | None = None) -> Callable[[ProviderError], bool]:
    """Return a test for ``lagging``, for a call that names only resources just seen."""
    end, late_profile = clock.now() + aws.window, instance_profile.lag(aws, profile)

    def is_late(error: ProviderError) -> bool:
        unknown = _UNKNOWN.search(str(error).replace(_PREAMBLE, ""))
        return late_profile(error) or (bool(unknown) and clock.now() < end)

    return is_late
