"""``boto_cloudwatch_event``, through Cloud Control."""

from typing import Annotated, ClassVar

from salt_ext.aws.control.resource import AnyResource
from salt_ext.core.values import Document, Many, Name, Text
from salt_ext.legacy.adoption import OldSelectors
from salt_ext.legacy.arguments import MaybeJson, OldState
from salt_ext.legacy.job import Job

_TYPE = {"type": "AWS::Events::Rule"}
_PROPERTIES = ("ScheduleExpression", "EventPattern", "Description", "RoleArn", "State", "Targets")
_Name = Name


class _Rule(OldSelectors, AnyResource):
    narrowing = (("Name",),)


class Absent(OldState):
    service = "events"

    Name: _Name | None = None

    def perform(self, job: Job) -> None:
        job.converge(_Rule(), "absent", self.Name or self.name, _TYPE)


class Present(Absent):
    omitted: ClassVar = {"Targets": [], "State": "ENABLED"}

    ScheduleExpression: _Name | None = None
    EventPattern: Document | None = None
    Description: Text | None = None
    RoleArn: _Name | None = None
    State: _Name | None = None
    Targets: Annotated[Many[Document], MaybeJson] | None = None

    def perform(self, job: Job) -> None:
        native = _TYPE | {"properties": self.given(*_PROPERTIES)}
        job.converge(AnyResource(), "present", self.Name or self.name, native)
