"""The queues and streams that Lambda reads for a function. Each is known by its ARN."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from salt_ext.aws.arguments import spelled
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.serverless import lag
from salt_ext.core.arguments import Model
from salt_ext.core.fields import Ref
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.values import Count, Document, Flag, Many, Name, matching
from salt_ext.core.wait import NotYet

_MISSING, _IN_USE = ("ResourceNotFoundException",), "ResourceInUseException"
_SETTLED = ("Enabled", "Disabled")
_TIMEOUT = 600.0
_REPORTS = "ReportBatchItemFailures"
SETTINGS = (
    *("enabled", "batch_size", "batching_window", "max_concurrency", "report_failures", "filters"),
)


class EventSource(Model):
    queue: Annotated[
        Name | None,
        Ref("aws_sqs_queue", "arn", key="event_sources[].arn", holds=False, as_is="arn:"),
    ] = None
    """An SQS queue. Or give `arn`."""
    arn: Annotated[Name, matching(r"(arn|planned):.+", "an ARN")] | None = None
    """A Kinesis or DynamoDB stream."""
    starting_position: Annotated[str, spelled("LATEST", "TRIM_HORIZON")] | None = None
    """Where to begin in a stream, which needs it. It is used only at first."""
    enabled: Flag = True
    """False pauses it."""
    batch_size: Annotated[Count, Field(ge=1, le=10000)] | None = None
    """The most events in one invocation."""
    batching_window: Annotated[Count, Field(le=300)] | None = None
    """For how many seconds to gather a batch."""
    max_concurrency: Annotated[Count, Field(ge=2, le=1000)] | None = None
    """The most invocations at once, for a queue."""
    report_failures: Flag | None = None
    """The function's reply says which events of a batch have failed."""
    filters: Many[Document] | None = None
    """Event patterns, of which an event must match one. Other events are dropped."""

    @model_validator(mode="after")
    def _one_source(self) -> "EventSource":
        if bool(self.queue) == bool(self.arn):
            raise ValueError("needs either `queue` or `arn`")
        if self.arn and ":stream/" in self.arn.replace("/stream/", ":stream/"):
            if not self.starting_position:
                raise ValueError("a stream needs `starting_position`: LATEST or TRIM_HORIZON")
        elif self.queue and self.starting_position:
            raise ValueError("a queue takes no `starting_position`")
        return self

    @property
    def source(self) -> str:
        return self.queue or self.arn or ""


def _distinct(sources: list[EventSource]) -> list[EventSource]:
    names = [each.source for each in sources]
    if twice := next((each for each in names if names.count(each) > 1), None):
        raise ValueError(f"{twice} is given twice")
    return sources


EventSources = Annotated[Many[EventSource], AfterValidator(_distinct)]


def read(aws: Account, function: Resource) -> list[Resource]:
    """Return the mappings of the function itself. Those of an alias or a version are left out."""
    items = aws.api("lambda").all(
        "list_event_source_mappings",
        "EventSourceMappings",
        FunctionName=function["id"],
        done=_MISSING,
    )
    own = (
        each for each in items if each["FunctionArn"].removesuffix(":$LATEST") == function["arn"]
    )
    return sorted(map(_converted, own), key=lambda each: (each["arn"] or "", each["id"]))


def difference(
    wanted: Sequence[EventSource], held: Sequence[Resource], purge: bool
) -> tuple[list[tuple[EventSource, Resource | None]], list[Resource]]:
    """Return each source to write with its mapping, if it has one, and the mappings to remove."""
    live = [each for each in held if each["state"] != "Deleting"]
    by_arn = {each["arn"]: each for each in live}
    pairs = [(each, by_arn.get(each.source)) for each in wanted]
    write = [
        (each, found)
        for each, found in pairs
        if not found or any(found[key] != value for key, value in each.given(*SETTINGS).items())
    ]
    kept = [found for _, found in pairs]
    return write, [each for each in live if purge and each not in kept]


def write(aws: Account, function: Resource, wanted: Sequence[EventSource], purge: bool) -> None:
    """Make the mappings as wanted, and wait until each has started, stopped or gone."""
    api = aws.api("lambda")
    changed, removed = difference(wanted, _settled(aws, function), purge)
    for each, found in changed:
        if found:
            api.update_event_source_mapping(
                UUID=found["id"], lagging=lag.passing(_IN_USE), **_parameters(each)
            )
        else:
            _create(aws, function, each)
    for found in removed:
        api.delete_event_source_mapping(
            UUID=found["id"], done=_MISSING, lagging=lag.passing(_IN_USE)
        )

    def probe() -> None:
        if any(difference(wanted, _settled(aws, function), purge)):
            raise NotYet("as before the change")

    if changed or removed:
        aws.wait(f"the event sources of {function['id']} to show the change", probe, _TIMEOUT)


def is_busy(held: Sequence[Resource]) -> bool:
    return any(each["state"] not in _SETTLED for each in held)


def _settled(aws: Account, function: Resource) -> list[Resource]:
    """Return the mappings once none is changing. botocore has no waiter for that."""

    def probe() -> list[Resource]:
        if is_busy(held := read(aws, function)):
            raise NotYet(", ".join(sorted({each["state"] for each in held})))
        return held

    return aws.wait(f"the event sources of {function['id']} to settle", probe, _TIMEOUT)


def _create(aws: Account, function: Resource, source: EventSource) -> None:
    """The call has no token, and Lambda refuses a second mapping of one source."""
    aws.api("lambda").create_event_source_mapping(
        FunctionName=function["id"],
        EventSourceArn=str(source.source),
        StartingPosition=source.starting_position,
        sending=lambda: None,
        done=lambda error: (
            (error.uncertain or error.code == lag.CONFLICT)
            and any(each["arn"] == source.source for each in read(aws, function))
        ),
        lagging=lag.passing(lag.CONFLICT),
        **_parameters(source),
    )


def _parameters(source: EventSource) -> Reply:
    params: dict[str, Any] = {
        "Enabled": source.enabled,
        "BatchSize": source.batch_size,
        "MaximumBatchingWindowInSeconds": source.batching_window,
    }
    if source.max_concurrency:
        params["ScalingConfig"] = {"MaximumConcurrency": source.max_concurrency}
    if source.report_failures is not None:
        params["FunctionResponseTypes"] = [_REPORTS] * source.report_failures
    if source.filters is not None:
        patterns = [{"Pattern": json.dumps(each)} for each in source.filters]
        params["FilterCriteria"] = {"Filters": patterns} if patterns else {}
    return without_none(params)


def _converted(item: Reply) -> Resource:
    filters = item.get("FilterCriteria", {}).get("Filters", ())
    return {
        "id": item["UUID"],
        "arn": item.get("EventSourceArn"),
        "state": item["State"],
        "starting_position": item.get("StartingPosition"),
        "enabled": item["State"] not in ("Disabled", "Disabling"),
        "batch_size": item.get("BatchSize"),
        "batching_window": item.get("MaximumBatchingWindowInSeconds", 0),
        "max_concurrency": item.get("ScalingConfig", {}).get("MaximumConcurrency"),
        "report_failures": _REPORTS in item.get("FunctionResponseTypes", ()),
        "filters": [json.loads(each["Pattern"]) for each in filters],
    }
