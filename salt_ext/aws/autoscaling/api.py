"""Auto Scaling's habits. It has one error code for nearly everything, so its words matter."""

import re
from collections.abc import Mapping
from typing import Any

from salt_ext.aws import lag
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kind import AwsKind, W
from salt_ext.aws.reading import Read
from salt_ext.core import clock
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.resource import Resource

MOST_NAMES = 50
PAGE = 100


def is_missing(error: ProviderError) -> bool:
    words = "not found|doesn't exist|No Lifecycle Hook found|not part of the group"
    return error.code == "ValidationError" and bool(re.search(words, str(error)))


def on_group(aws: Account, call: str, group: Resource, **params: Any) -> Reply:
    """A call about a group that has just been seen."""
    params.setdefault("lagging", lag.of_references(aws))
    return aws.call("autoscaling", call, AutoScalingGroupName=group["name"], **params)


def take_off(aws: Account, call: str, group: Resource, **params: Any) -> None:
    """Take a part off a group. A repeat after a lost reply finds it gone, which is as asked."""
    end = clock.now() + aws.window

    def is_late(error: ProviderError) -> bool:
        return "AutoScalingGroup name not found" in str(error) and clock.now() < end

    def is_done(error: ProviderError) -> bool:
        return is_missing(error) and not is_late(error)

    on_group(aws, call, group, done=is_done, lagging=is_late, **params)


def reading(call: str, items: str, key: str, arn_type: str) -> Read:
    """Return how a kind is read. Its ARN holds the type, a UUID and then the name."""
    arn = f"autoscaling:{arn_type}:[^:]+:{arn_type}Name/(.+)"
    return Read(call, items, arn=arn, by=f"{key}s", most=MOST_NAMES, params={"MaxRecords": PAGE})


class ScalingKind(AwsKind[W]):
    """A kind whose name is its id."""

    service = "autoscaling"

    def convert(self, item: Reply) -> Resource:
        return {"id": item[self.key], "name": item[self.key], **super().convert(item)}

    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        replies = super().poll(aws, config, resources, seen)
        found = [self.convert(it) for each in replies.values() for it in each[self.reading.items]]
        seen |= {each["id"]: each for each in self.noted(aws, found)}
        return replies

    def check_name(self, name: str) -> None:
        if not re.fullmatch(r"[^:]{1,255}", name):
            raise InputError(
                f"The {self.noun}'s name must have at most 255 characters and no colon. Rename it."
            )

    def send_delete(self, aws: Account, found: Resource, **params: Any) -> Reply:
        return self.call(aws, self.deletion.call, found, done=is_missing, **params)
