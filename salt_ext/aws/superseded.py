"""Remembers how a resource looked before our last write, so that a stale read is not believed."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from salt_ext.aws.client import Account
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet, within


@dataclass(frozen=True)
class Superseded:
    kind: str
    fingerprint: Callable[[Resource], str]
    """The part of a view that tells it from a later one."""
    describe: Callable[[Account, list[str]], list[Resource]]

    def recall(self, aws: Account, resource: Resource) -> tuple[float, list[str]]:
        """Return how long ago the superseded fingerprints were noted, and those fingerprints."""
        age, note = aws.journal(self.kind).recall(f"superseded:{resource['id']}") or (0.0, {})
        return age, note.get("marks", [])

    def note(self, aws: Account, resource: Resource, outdated: Collection[str]) -> None:
        aws.journal(self.kind).remember(f"superseded:{resource['id']}", {"marks": sorted(outdated)})

    def past(self, aws: Account, resource: Resource) -> Resource:
        """Read again while the view is a superseded one. Past the window it is taken as true."""
        age, outdated = self.recall(aws, resource)
        if self.fingerprint(resource) not in outdated:
            return resource

        def probe() -> Resource:
            for found in self.describe(aws, [resource["id"]]):
                if self.fingerprint(found) not in outdated:
                    return found
            raise NotYet("as before the change")

        return within(aws.window - age, f"{resource['name']} to show a change", probe) or resource
