"""``boto_sns``."""

from pydantic import Field

from salt_ext.aws.sns.topic import Topic
from salt_ext.core.values import Flag, Many, Name, Word
from salt_ext.legacy.arguments import OldModel, OldState
from salt_ext.legacy.job import Job


class Subscription(OldModel):
    protocol: Word
    endpoint: Name = Field(repr=False)


class Present(OldState):
    service = "sns"

    subscriptions: Many[Subscription] | None = None

    def perform(self, job: Job) -> None:
        native = self.native(
            subscriptions=[dict(each) for each in self.subscriptions or ()] or None,
            purge=False,
        )
        job.converge(Topic(), "present", self.name, native)


class Absent(OldState):
    service = "sns"

    unsubscribe: Flag = False
    """Either is met: SNS removes the subscriptions with their topic."""

    def perform(self, job: Job) -> None:
        job.converge(Topic(), "absent", self.name)
