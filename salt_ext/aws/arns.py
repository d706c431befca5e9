"""ARNs as names: each says its account, its region and its type, and all three count."""

import re
from typing import NamedTuple

from salt_ext.aws.client import Account


class Arn(NamedTuple):
    partition: str
    service: str
    region: str
    account: str
    resource: str

    @classmethod
    def parse(cls, text: str) -> "Arn | None":
        """Return the parts of an ARN, or None for any other text."""
        parts = text.split(":", 5)
        return cls(*parts[1:]) if len(parts) == 6 and parts[0] == "arn" else None

    def match(self, pattern: str) -> re.Match[str] | None:
        """Match ``service:resource``, which is how a kind declares the type of its ARNs."""
        return re.fullmatch(pattern, f"{self.service}:{self.resource}")

    def elsewhere(self, aws: Account) -> str | None:
        """Return in words how the ARN lies outside this connection, or None if it lies inside."""
        if self.region and self.region != aws.region:
            return f"is in the region {self.region}, and this state works in {aws.region}"
        if self.partition != aws.partition:
            return f"is in the partition {self.partition}, and this state works in {aws.partition}"
        # A compatible cloud without STS does not tell its account.
        if self.account and aws.account().isdigit() and self.account != aws.account():
            return f"is in the account {self.account}, and this state works in {aws.account()}"
        return None


def handle_in(text: str, pattern: str) -> str | None:
    """
    Return the name or id by which to ask for the resource that ``text`` names.

    Text that is no ARN stays as it is, and so does an ARN whose ``pattern`` has no group. An ARN of
    another type gives None.
    """
    if not (arn := Arn.parse(text)):
        return text
    if not (match := arn.match(pattern)):
        return None
    return match[1] if match.re.groups else text
