"""What the RDS kinds share."""

from typing import Any

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Tagging
from salt_ext.aws.client import Account
from salt_ext.aws.kind import W
from salt_ext.aws.named import NamedKind
from salt_ext.core.connection import Work
from salt_ext.core.fields import Argument
from salt_ext.core.resource import Resource, mark_of
from salt_ext.core.survey import Survey
from salt_ext.core.values import Word

PART_OF = "part_of"
"""The mark of a group that a database's state has made: the database's name."""


class RdsArgs(Tagged):
    name: Word
    """RDS stores it in lower case."""


class RdsKind(NamedKind[W]):
    service = "rds"
    tag_calls = Tagging("add_tags_to_resource", "remove_tags_from_resource", "ResourceName", "arn")


class Group(RdsKind[W]):
    """A group is shared by databases and has its own state, or else is one database's part."""

    def is_part(self, found: Resource) -> bool:
        return bool(mark_of(found, PART_OF))

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        """A database's own group goes with the database, which names the same subnets."""
        return [each for each in super().users(aws, argument, value) if not self.is_part(each)]

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        own = found["name"].partition(".")[0] != "default" and not self.is_part(found)
        return own and super().is_exported(survey, found)

    def part(self, aws: Account, database: str) -> Resource | None:
        """Return the group of this name if it is the database's own."""
        found = self.find_one(aws, database)
        return found if found and mark_of(found, PART_OF) == database else None

    def create_part(self, aws: Account, database: str, **given: Any) -> Resource:
        """Create a group of the database's name, marked as its own."""
        marks = {key: it for key, it in aws.work.marks.items() if key == "stack"}
        with aws.working(Work({**marks, PART_OF: database})):
            return dict(self.create(aws, database, **given))
