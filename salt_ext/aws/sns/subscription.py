"""A topic's subscriptions. One is known by its protocol and its endpoint."""

import json
import re
from typing import Annotated, Any

from pydantic import model_validator

from salt_ext.aws.arguments import spelled
from salt_ext.aws.client import Account
from salt_ext.aws.iam import documents
from salt_ext.aws.named import NameOrOff
from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Ref
from salt_ext.core.resource import Resource
from salt_ext.core.values import Document, Flag, Name

_PROTOCOLS = (
    "http",
    "https",
    "email",
    "email-json",
    "sms",
    "sqs",
    "application",
    "lambda",
    "firehose",
)
_ATTRIBUTES = {
    "raw": "RawMessageDelivery",
    "filter": "FilterPolicy",
    "filter_scope": "FilterPolicyScope",
    "dead_letter_queue": "RedrivePolicy",
    "role": "SubscriptionRoleArn",
}
_OF_ATTRIBUTES, _OF_BODY = "MessageAttributes", "MessageBody"
_GONE = ("NotFound",)


def _arn_of(kind: str, key: str) -> Ref:
    return Ref(kind, "arn", key=f"subscriptions[].{key}", holds=False, as_is="arn:")


class Subscription(Model):
    queue: Annotated[Name | None, _arn_of("aws_sqs_queue", "endpoint")] = None
    """A queue, whose `policy` must let the topic send. Or give the next two."""
    protocol: Annotated[str, spelled(*_PROTOCOLS)] = "sqs"
    """Such as `https`, `email` or `lambda`."""
    endpoint: Name | None = None
    """A URL, an address or an ARN."""
    raw: Flag | None = None
    """Deliver the message without SNS's envelope."""
    filter: Document | None = None
    """A filter policy. `{}` lets all through."""
    filter_scope: Annotated[str, spelled(_OF_ATTRIBUTES, _OF_BODY)] | None = None
    """What `filter` looks at: `MessageBody`, or by default `MessageAttributes`."""
    dead_letter_queue: Annotated[
        NameOrOff | None, _arn_of("aws_sqs_queue", "dead_letter_queue")
    ] = None
    """The queue for messages that cannot be delivered, or False."""
    role: Annotated[Name | None, _arn_of("aws_iam_role", "role")] = None
    """The role with which SNS writes to a `firehose` stream. A new subscription needs it."""

    @model_validator(mode="after")
    def _consistent(self) -> "Subscription":
        if bool(self.queue) == bool(self.endpoint) or (self.queue and self.protocol != "sqs"):
            raise ValueError("give either `queue`, or `protocol` and `endpoint`")
        if self.protocol == "sqs" and not (self.endpoint or "arn:").startswith("arn:"):
            raise ValueError("an `endpoint` that is no queue's ARN needs a `protocol`")
        if self.role and self.protocol != "firehose":
            raise ValueError("`role` is only for `protocol: firehose`")
        if self.filter_scope and self.filter is None:
            raise ValueError("`filter_scope` needs a `filter`")
        if not self.filter:
            # SNS keeps no scope without a filter.
            self.filter_scope = None
        return self

    def shown(self) -> Resource:
        """As :func:`read` would give it, as far as it is managed."""
        own = {"protocol": self.protocol, "endpoint": _masked(self.queue or self.endpoint or "")}
        return own | self.given(*_ATTRIBUTES)


def _masked(endpoint: str) -> str:
    """SNS lists a URL's password as stars."""
    return re.sub(r"(://[^:/@]+:)[^/]+@", r"\1****@", endpoint) if "://" in endpoint else endpoint


def identity(subscription: Resource) -> tuple[str, str]:
    return subscription["protocol"], subscription["endpoint"]


def read(aws: Account, topic: Resource) -> list[Resource]:
    """One that awaits its confirmation has no ``arn``, and can be neither changed nor removed."""
    sns, found = aws.api("sns"), []
    for item in sns.all("list_subscriptions_by_topic", "Subscriptions", TopicArn=topic["id"]):
        arn = item.get("SubscriptionArn", "")
        each = {"protocol": item.get("Protocol"), "endpoint": _masked(item.get("Endpoint", ""))}
        if arn.startswith("arn:"):
            reply = sns.get_subscription_attributes(SubscriptionArn=arn, done=_GONE)
            each |= {"arn": arn, **_settings(reply.get("Attributes", {}))}
        if arn != "Deleted":
            found.append(each)
    return found


def _settings(attributes: dict[str, str]) -> Resource:
    redrive = documents.parsed(attributes.get("RedrivePolicy")) or {}
    return {
        "raw": attributes.get("RawMessageDelivery") == "true",
        "filter": documents.parsed(attributes.get("FilterPolicy")) or {},
        "filter_scope": attributes.get("FilterPolicyScope") or _OF_ATTRIBUTES,
        "dead_letter_queue": redrive.get("deadLetterTargetArn", False),
        "role": attributes.get("SubscriptionRoleArn"),
    }


def _text(name: str, value: Any) -> str | None:
    """Return a setting as SNS takes it. A redrive policy is removed by sending no value."""
    if name == "dead_letter_queue":
        return json.dumps({"deadLetterTargetArn": value}) if value else None
    return str(value) if isinstance(value, str) else json.dumps(value)


def check_roles(wanted: list[Subscription], found: list[Resource]) -> None:
    """Refuse a new Firehose subscription that has no role."""
    held = set(map(identity, found))
    for each in wanted:
        if each.protocol == "firehose" and not each.role and identity(each.shown()) not in held:
            raise InputError(f"To subscribe the stream {each.endpoint}, give its `role`.")


def difference(
    wanted: list[Subscription], found: list[Resource], purge: bool
) -> tuple[list[Subscription], list[Resource]]:
    """Those to make or change, and those to remove."""
    held = {identity(each): each for each in found}

    def differs(shown: Resource) -> bool:
        other = held.get(identity(shown))
        return not other or any(other.get(key, value) != value for key, value in shown.items())

    kept = {identity(each.shown()) for each in wanted}
    extra = [each for each in found if purge and "arn" in each and identity(each) not in kept]
    return [each for each in wanted if differs(each.shown())], extra


def write(aws: Account, topic: Resource, wanted: list[Subscription], purge: bool) -> None:
    """The new ones come before the old ones go."""
    sns, found = aws.api("sns"), read(aws, topic)
    by_identity = {identity(each): each for each in found}
    put, extra = difference(wanted, found, purge)
    check_roles(put, found)
    for each in put:
        settings = each.given(*_ATTRIBUTES)
        if held := by_identity.get(identity(each.shown())):
            _change(aws, held, settings)
            continue
        endpoint = str(each.queue or each.endpoint)
        aws.secrets |= {endpoint} - {_masked(endpoint)}
        attributes = {_ATTRIBUTES[name]: _text(name, it) for name, it in settings.items() if it}
        sns.subscribe(
            TopicArn=topic["id"], Protocol=each.protocol, Endpoint=endpoint, Attributes=attributes
        )
    for old in extra:
        sns.unsubscribe(SubscriptionArn=old["arn"], done=_GONE)


def _change(aws: Account, held: Resource, settings: dict[str, Any]) -> None:
    names = [name for name, value in settings.items() if held[name] != value]
    if settings.get("filter_scope") == _OF_BODY:
        # Only that scope allows a nested filter, so it comes before the filter and goes after it.
        names.sort(key=lambda name: name != "filter_scope")
    for name in names:
        aws.api("sns").set_subscription_attributes(
            SubscriptionArn=held["arn"],
            AttributeName=_ATTRIBUTES[name],
            AttributeValue=_text(name, settings[name]),
        )


def declared(subscription: Resource) -> Resource:
    """Return a subscription as a state would give it, without the settings at their defaults."""
    own = {key: value for key, value in subscription.items() if value and key != "arn"}
    if "filter" not in own or own["filter_scope"] == _OF_ATTRIBUTES:
        own.pop("filter_scope", None)
    return own
