"""Launches that fail. Auto Scaling tries again, in other zones and with other types."""

from collections.abc import Collection
from itertools import islice

from salt_ext.aws import lag
from salt_ext.aws.autoscaling import api
from salt_ext.aws.autoscaling.asg import members
from salt_ext.aws.client import Account
from salt_ext.core import clock
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet

_PATIENCE = 300.0
"""For how long launches may keep failing, unless the user gives a timeout."""


class CannotLaunch(CloudError):
    """Auto Scaling's own retries have not helped."""


def activities(aws: Account, group: Resource) -> list[Resource]:
    """The latest hundred, newest first."""
    items = aws.api("autoscaling").each(
        "describe_scaling_activities",
        "Activities",
        AutoScalingGroupName=group["name"],
        MaxRecords=api.PAGE,
        lagging=lag.of_references(aws),
    )
    return [
        {
            "id": item["ActivityId"],
            "started": item["StartTime"].isoformat(),
            "description": item.get("Description", ""),
            "status": item["StatusCode"],
            "reason": item.get("StatusMessage") or None,
        }
        for item in sorted(islice(items, api.PAGE), key=lambda it: it["StartTime"], reverse=True)
    ]


class Launches:
    """Follows a group's launches through one wait. The activities in ``past`` do not count."""

    def __init__(self, aws: Account, past: Collection[str] = ()) -> None:
        self._aws, self._past = aws, past
        self._failing: tuple[str, float] | None = None

    @classmethod
    def from_now(cls, aws: Account, group: Resource) -> "Launches":
        return cls(aws, {each["id"] for each in activities(aws, group)})

    def failure(self, group: Resource, growing: bool = False) -> str | None:
        """Why the latest launch failed, while the group is short of its capacity."""
        if not growing and members.units(members.active(group)) >= group["desired_capacity"]:
            return None
        launches = (it for it in activities(self._aws, group) if "Launching" in it["description"])
        if not (latest := next(launches, None)) or latest["id"] in self._past:
            return None
        reason: str = latest["reason"] or "no reason given"
        # A machine that dies as it starts, for want of its volume's key say, counts as cancelled.
        died = latest["status"] == "Cancelled" and "Client." in reason
        return reason if died or latest["status"] == "Failed" else None

    def check(self, group: Resource, growing: bool = False) -> None:
        """For a probe. The patience starts anew whenever another member comes into service."""
        if not (reason := self.failure(group, growing)):
            return
        in_service = " ".join(it["id"] for it in group["instances"] if it["state"] == "InService")
        if not self._failing or self._failing[0] != in_service:
            self._failing = in_service, clock.now()
        if (waited := clock.now() - self._failing[1]) < self._aws.patience(_PATIENCE):
            raise NotYet(f"a launch has failed, and AWS will try again: {reason}")
        raise CannotLaunch(
            f"Auto Scaling group {group['name']} cannot launch an instance, and has tried for "
            f"{waited:.0f} s: {reason}"
        )
