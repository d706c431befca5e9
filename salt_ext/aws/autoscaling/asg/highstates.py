"""What ``wait_for_highstate`` needs of the Salt master. ``minions/highstate.py`` provides it."""

from collections.abc import Collection, Sequence
from typing import Protocol

from salt_ext.aws.client import Account
from salt_ext.core.resource import Resource


class Highstates(Protocol):
    """Enrols a group's members and follows their first highstates, during one wait or roll."""

    def check(self) -> "Highstates":
        """Fail unless the master is running and keeps the results of jobs. Returns itself."""

    def obstacles(self, members: Sequence[Resource]) -> dict[str, str]:
        """Return why each member's highstate has not passed, by instance id. Starts nothing."""

    def advance(self, group: Resource, among: Sequence[Resource]) -> None:
        """Enrol members and start their highstates. Raises if a highstate has failed."""

    def remove_keys(self, ended: Collection[str]) -> None:
        """Remove the keys of members that have left the group."""


def on_master(aws: Account) -> Highstates:
    """Return a new follower of highstates. Fails where the state does not run on a master."""
    highstates: Highstates = aws.host.master("`wait_for_highstate`").highstates(aws)
    return highstates
