"""CloudWatch metric alarms."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from salt_ext.aws import tag_index, tagging
from salt_ext.aws.arguments import Tagged, spelled, to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.failures import DENIED
from salt_ext.aws.kind import AwsKind
from salt_ext.aws.reading import Read
from salt_ext.aws.sns import publishers
from salt_ext.core import ownership
from salt_ext.core.arguments import Model
from salt_ext.core.fields import Api, Grants, Required
from salt_ext.core.operation import operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import Plan, Step, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, mark_of
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, StackName, Text, TextMap, Whole
from salt_ext.core.wait import NotYet

ACTIONS = ("alarm_actions", "ok_actions", "insufficient_data_actions")
_REQUIRED = ("namespace", "metric", "statistic", "comparison", "threshold", "period")
_MOST_NAMES, _LONGEST_NAME = 100, 255
_WITHOUT_TAGS = "without_tags"
"""A key of a selector that spares the calls for tags. No alarm has it, so all match `[None]`."""
_STATISTICS = ("SampleCount", "Average", "Sum", "Minimum", "Maximum")
_COMPARISONS = {
    ">=": "GreaterThanOrEqualToThreshold",
    ">": "GreaterThanThreshold",
    "<": "LessThanThreshold",
    "<=": "LessThanOrEqualToThreshold",
}
_SIGNS = {word: sign for sign, word in _COMPARISONS.items()}
_WATCHED = {"AutoScalingGroupName": "aws_asg", "LoadBalancerName": "aws_elb"}


def _statistic(value: str) -> str:
    named = {each.lower(): each for each in _STATISTICS}.get(value.lower())
    if not named and not re.fullmatch(r"(p|tm|tc|ts|wm)[\d.]+|IQM|\w+\(.*\)", value):
        raise ValueError(f"{value!r} is not one of {', '.join(_STATISTICS)}, or such as p99")
    return named or value


def _sign(value: Any) -> Any:
    return _SIGNS.get(value.strip(), value.strip()) if isinstance(value, str) else value


def _actions(key: str) -> Api:
    return Api(key, f"sort({key} || `[]`)")


Statistic = Annotated[Name, AfterValidator(_statistic)]
Comparison = Annotated[Literal[">=", ">", "<", "<="], BeforeValidator(_sign)]
Positive = Annotated[Whole, Field(ge=1)]
Threshold = Annotated[float, Field(allow_inf_nan=False)]
_Actions = Annotated[Many[Name], Field(max_length=5), AfterValidator(lambda arns: sorted({*arns}))]
_Missing = Annotated[str, spelled("breaching", "notBreaching", "ignore", "missing")]
_Description = Annotated[Text, Field(max_length=1024)]


class Settings(Model):
    namespace: Annotated[Name | None, Api("Namespace"), Required] = None
    """Such as `AWS/EC2`."""
    metric: Annotated[Name | None, Api("MetricName"), Required] = None
    """Such as `CPUUtilization`."""
    statistic: Annotated[
        Statistic | None, Api("Statistic", "Statistic || ExtendedStatistic"), Required
    ] = None
    """`Average`, `Sum`, `Minimum`, `Maximum`, `SampleCount`, or a percentile such as `p99`."""
    comparison: Annotated[Comparison | None, Api("ComparisonOperator"), Required] = None
    """`>=`, `>`, `<` or `<=`, in quotes; or CloudWatch's name for it."""
    threshold: Annotated[Threshold | None, Api("Threshold"), Required] = None
    """What the statistic is compared with."""
    period: Annotated[Positive | None, Api("Period"), Required] = None
    """The seconds that one data point covers."""
    evaluation_periods: Annotated[Positive | None, Api("EvaluationPeriods")] = None
    """How many data points are judged. Default for a new one: 1."""
    datapoints_to_alarm: Annotated[Positive | None, Api("DatapointsToAlarm")] = None
    """How many of those must breach. Default: all."""
    treat_missing_data: Annotated[_Missing | None, Api("TreatMissingData")] = None
    """`breaching`, `notBreaching`, `ignore` or `missing`."""
    unit: Annotated[Name | None, Api("Unit")] = None
    """Such as `Percent`."""
    dimensions: Annotated[TextMap | None, Api("Dimensions")] = None
    """The whole set, such as `{InstanceId: i-0123456789abcdef0}`."""
    description: Annotated[_Description | None, Api("AlarmDescription", default="")] = None
    """Free text."""
    actions_enabled: Annotated[Flag | None, Api("ActionsEnabled")] = None
    """False mutes it."""
    alarm_actions: Annotated[_Actions | None, _actions("AlarmActions"), Grants([])] = None
    """The whole set of ARNs to notify or run when it goes off."""
    ok_actions: Annotated[_Actions | None, _actions("OKActions"), Grants([])] = None
    """The same, for when it recovers."""
    insufficient_data_actions: Annotated[
        _Actions | None, _actions("InsufficientDataActions"), Grants([])
    ] = None
    """The same, for when it has too little data."""

    def request(self) -> Reply:
        params = to_api(Settings, dict(self))
        if self.statistic:
            params |= {"Statistic": None, "ExtendedStatistic": None}
            params["Statistic" if self.statistic in _STATISTICS else "ExtendedStatistic"] = (
                self.statistic
            )
        if self.comparison:
            params["ComparisonOperator"] = _COMPARISONS[self.comparison]
        if self.dimensions is not None:
            params["Dimensions"] = [{"Name": k, "Value": v} for k, v in self.dimensions.items()]
        return params


class AlarmArgs(Settings, Tagged):
    pass


class Alarm(AwsKind[AlarmArgs]):
    """
    Ensure that an alarm exists with these settings.

    .. code-block:: yaml

        busy:
          aws_alarm.present:
            - namespace: AWS/EC2
            - metric: CPUUtilization
            - dimensions: {AutoScalingGroupName: web}
            - statistic: Average
            - comparison: '>='
            - threshold: 80
            - period: 300

    These change in place:

    .. code-block:: yaml

        busy:
          aws_alarm.present:
            - namespace: Shop
            - metric: Latency
            - dimensions: {Page: checkout}
            - statistic: p99
            - comparison: '>'
            - threshold: 1.5
            - period: 60
            - evaluation_periods: 5
            - datapoints_to_alarm: 3
            - treat_missing_data: notBreaching
            - unit: Seconds
            - description: Checkout is slow.
            - actions_enabled: False
            - alarm_actions: ['arn:aws:sns:us-east-1:123456789012:pager']
            - ok_actions: ['arn:aws:sns:us-east-1:123456789012:chat']
            - insufficient_data_actions: ['arn:aws:sns:us-east-1:123456789012:chat']
            - tags: {team: web}
    """

    name, noun, arguments = "aws_alarm", "alarm", AlarmArgs
    service, key, missing = "cloudwatch", "AlarmName", ("ResourceNotFound",)
    outputs: ClassVar = {"id": key, "name": key, "arn": "AlarmArn", "state": "StateValue"}
    creation = Create("put_metric_alarm", None, "AlarmExists", name=key, idempotent=True)
    deletion = Delete("delete_alarms", "AlarmDeleted")
    tag_calls = Tagging("tag_resource", "untag_resource", "ResourceARN", "arn")
    reading = Read(
        "describe_alarms",
        "MetricAlarms",
        arn="cloudwatch:alarm:(.+)",
        by="AlarmNames",
        most=_MOST_NAMES,
        params={"MaxRecords": _MOST_NAMES},
    )
    reads = ("ListTagsForResource",)
    calls = publishers.CALLS
    guarded = True

    def convert(self, item: Reply) -> Resource:
        found = super().convert(item)
        return found | {
            "comparison": _SIGNS.get(found["comparison"], found["comparison"]),
            "dimensions": {each["Name"]: each["Value"] for each in item.get("Dimensions") or ()},
        }

    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        usable = names and [name for name in names if len(name) <= _LONGEST_NAME]
        return super().read_items(aws, usable)

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        found = [self.convert(item) for item in self.read_items(aws, names)]
        if _WITHOUT_TAGS in where:
            return found
        indexed = tag_index.tags_of(aws, self.name, found)
        return in_parallel(lambda it: it | self._tags(aws, it, indexed.get(it["arn"])), found)

    def _tags(self, aws: Account, found: Resource, fields: Resource | None = None) -> Resource:
        if not fields:
            # Outside a stack, credentials that may not read tags can still manage alarms.
            done = ["ResourceNotFoundException", *(() if aws.stack else DENIED)]
            api = aws.api(self.service)
            reply = api.list_tags_for_resource(ResourceARN=found["arn"], done=done)
            fields = tagging.fields(reply.get("Tags"))
        return {"tags": fields["tags"], "marks": fields["marks"]}

    def _with_marks(self, reader: Reader, found: Resource) -> Resource:
        if "marks" in found or is_planned(found["id"]):
            return found
        return reader.call("aws_alarm.get", name=found["id"]) or found | {"tags": {}}

    def selected(self, reader: Reader, wanted: AlarmArgs) -> list[Resource]:
        """Tags cost a call for each alarm, so a state with no stack reads them only if it must."""
        found = super().selected(reader, wanted)
        asks = wanted.given("tags", "protect") or wanted.purge_tags or wanted.adopt
        if asks or reader.run.options.destroying:
            return [self._with_marks(reader, each) for each in found]
        return found

    def plan_absent(self, reader: Reader, wanted: AlarmArgs, matches: list[Resource]) -> Plan:
        """Read the marks now, for the gate, and leave an alarm that turns out to be a stack's."""
        free = []
        for each in (self._with_marks(reader, each) for each in matches):
            if (owner := mark_of(each, "stack")) in (None, wanted.stack):
                free.append(each)
            else:
                reason, fix = f"it belongs to the stack {owner}", f"set `stack: {owner}`"
                ownership.leave(self, reader, each, reason, fix, ours=True)
        return super().plan_absent(reader, wanted, free)

    def unnamed_needs(self, given: Mapping[str, Any], named: Any) -> tuple[str, ...]:
        return tuple(kind for key, kind in _WATCHED.items() if not given or key in str(given))

    def resolve(self, reader: Reader, wanted: AlarmArgs, found: Resource | None) -> AlarmArgs:
        targets = [arn for arns in wanted.given(*ACTIONS).values() for arn in arns]
        publishers.check(reader, targets, "cloudwatch")
        return super().resolve(reader, wanted, found)

    def plan_update(self, wanted: AlarmArgs, found: Resource) -> Iterator[Step]:
        yield from self.tag_steps(wanted, {"tags": {}, **found})
        if changes := self.changes(wanted, found, *Settings.model_fields):
            yield self.step("update", found, changes, **wanted.given(*changes))

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """The alarms of scaling policies, and those on an expression or a band, are left out."""
        simple = found["metric"] and found["comparison"] in _COMPARISONS
        own = simple and not found["name"].startswith("TargetTracking-")
        return bool(own) and super().is_exported(survey, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        return super().exported(survey, survey.call("aws_alarm.get", name=found["id"]) or found)

    @operation()
    def list_(self, aws: Account, names: Many[Name] | None = None) -> list[Resource]:
        """Return the alarms with these names, or all. ``get`` has the tags as well."""
        return self.find(aws, names, {} if aws.stack else {_WITHOUT_TAGS: [None]})

    @operation(tag_index.ACTION)
    def owned(self, aws: Account, stack: StackName) -> list[Resource]:
        """Return each alarm that a stack owns."""
        index = tag_index.owned(aws, stack, self.service)
        items = self.read_items(aws, [arn.partition(":alarm:")[2] for arn in index])
        found = [it | index[it["arn"]] for it in map(self.convert, items) if it["arn"] in index]
        return [each for each in self.noted(aws, found) if mark_of(each, "stack") == stack]

    @operation(
        example="busy namespace=AWS/EC2 metric=CPUUtilization statistic=Average "
        "comparison='>' threshold=80 period=300"
    )
    def create(
        self, aws: Account, name: Name, *, tags: tagging.Tags | None = None, **settings: Any
    ) -> Resource:
        """Create an alarm. ``settings`` are the arguments of the state."""
        wanted = Settings.check(settings)
        wanted.require("create an alarm", *_REQUIRED)
        return self.create_once(aws, name, tags, {"EvaluationPeriods": 1, **wanted.request()})

    @operation("PutMetricAlarm", example="busy threshold=90")
    def update(self, aws: Account, name: Name, **settings: Any) -> Resource:
        """Change the settings that are given, and keep the others."""
        wanted, alarm = Settings.check(settings), self.need(aws, name)

        def probe() -> Reply:
            if found := self.read_items(aws, [alarm["id"]]):
                return found[0]
            raise NotYet("not visible")

        # PutMetricAlarm resets whatever it is not sent.
        held = aws.wait(f"alarm {alarm['id']} to show", probe, self.timeout)
        settable = aws.parameters(self.service, self.creation.call)
        kept = {key: it for key, it in held.items() if key in settable and it not in ("", [])}
        aws.api(self.service).put_metric_alarm(**kept | wanted.request())
        sent = AlarmArgs.model_construct(**dict(wanted))
        return self.until_shown(aws, alarm, sent, *Settings.model_fields)
