"""CloudWatch alarms: moto's, with lag."""

from moto.cloudwatch.models import cloudwatch_backends

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.wire import Json


def _key(context: Context, name: str) -> str:
    return f"arn:aws:cloudwatch:{context.call.region}:{context.account}:alarm:{name}"


def _alarms(context: Context) -> Json:
    return cloudwatch_backends[context.account][context.call.region].alarms


@action("cloudwatch", "PutMetricAlarm")
def _put(context: Context) -> None:
    name = context.need("AlarmName")
    if name in _alarms(context):
        # An update ignores tags.
        context.moto(Tags=None)
    else:
        context.moto()
        context.born("alarm", _key(context, name))


@action("cloudwatch", "DescribeAlarms")
def _describe(context: Context) -> Json:
    result = context.moto()
    seen = [it for it in result["MetricAlarms"] if context.sees(_key(context, it.name))]
    return {**result, "MetricAlarms": sorted(seen, key=lambda alarm: alarm.name)}
