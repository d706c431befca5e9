"""SNS topics."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, cast

from pydantic import model_validator

from salt_ext.aws.arguments import Tagged, to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.iam import documents
from salt_ext.aws.kms.reference import KMS_KEY, key_spelling
from salt_ext.aws.named import NamedKind, NameOrOff, ResourcePolicy, for_a_while, settings
from salt_ext.aws.reading import Read
from salt_ext.aws.sns import publishers, subscription
from salt_ext.core.details import detail
from salt_ext.core.fields import Api, Grants
from salt_ext.core.operation import Found, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import Changes, Plan, Step, change, plain
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, Text

_SETTINGS = ("display_name", "content_based_deduplication", "encrypted", "kms_key", "policy")
_DEFAULT_ACTIONS = (
    *("GetTopicAttributes", "SetTopicAttributes", "AddPermission", "RemovePermission"),
    *("DeleteTopic", "Subscribe", "ListSubscriptionsByTopic", "Publish"),
)
_Subscriptions = Many[subscription.Subscription]


class TopicArgs(Tagged):
    display_name: Annotated[Text | None, Api("DisplayName")] = None
    """The sender of its emails and text messages."""
    content_based_deduplication: Annotated[Flag | None, Api("ContentBasedDeduplication")] = None
    """For a FIFO topic."""
    encrypted: Annotated[Flag | None, Api("Encrypted", default=False)] = None
    """True without a `kms_key` is AWS's key for SNS, under which no alarm or bucket can publish."""
    kms_key: Annotated[NameOrOff | None, Api("KmsMasterKeyId"), KMS_KEY] = None
    """The key that encrypts its messages. False gives up your key for AWS's."""
    policy: Annotated[ResourcePolicy | None, Api("Policy", at_create=False), Grants({})] = None
    """Who may use it. `{}`, or by default: this account."""
    subscriptions: Annotated[_Subscriptions | None, Grants([])] = None
    """Who gets its messages. A URL or an email address must confirm."""
    purge: Flag = True
    """Remove the subscriptions that are not in `subscriptions`."""

    @model_validator(mode="after")
    def _consistent(self) -> "TopicArgs":
        if self.kms_key and self.encrypted is False:
            raise ValueError("`kms_key` contradicts `encrypted: False`")
        if self.content_based_deduplication and not self.name.endswith(".fifo"):
            raise ValueError("`content_based_deduplication` needs a name that ends in .fifo")
        if publishers.is_aws_key(self.kms_key or None):
            self.encrypted, self.kms_key = True, False
        return self


class Topic(NamedKind[TopicArgs]):
    """
    Ensure that an SNS topic exists. A name that ends in ``.fifo`` makes a FIFO topic.

    A new one is not encrypted, so that CloudWatch alarms and S3 events can publish to it. To
    encrypt a topic for those, give a ``kms_key`` whose policy lets the service in.

    .. code-block:: yaml

        alerts:
          aws_sns_topic.present:
            - subscriptions:
              - {protocol: email, endpoint: ops@example.com}

    These change in place:

    .. code-block:: yaml

        alerts:
          aws_sns_topic.present:
            - display_name: Shop
            - kms_key: main-key
            - policy:
                Version: '2012-10-17'
                Statement:
                  - Effect: Allow
                    Principal: {Service: cloudwatch.amazonaws.com}
                    Action: sns:Publish
                    Resource: '*'
            - subscriptions:
              - {queue: jobs, raw: True, filter: {level: [error]}}
    """

    name, noun, arguments = "aws_sns_topic", "topic", TopicArgs
    service, key, missing = "sns", "TopicArn", ("NotFound", "ResourceNotFound")
    valid_name = (r"(?=.{1,256}$)[A-Za-z0-9_-]+(\.fifo)?", "up to 256 letters, digits and _-")
    outputs: ClassVar = {"id": key, "arn": key, "name": None, "subscriptions": None}
    creation = Create("create_topic", key, "TopicExists", name="Name", idempotent=True)
    deletion = Delete("delete_topic", "TopicDeleted")
    tag_calls = Tagging("tag_resource", "untag_resource", "ResourceArn")
    reading = Read(
        "list_topics", "Topics[].TopicArn", arn=r"sns:([^:]+)", tags_call="list_tags_for_resource"
    )
    reads = ("GetTopicAttributes",)
    _key_spelling = key_spelling

    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        """SNS describes a topic only by its ARN, which the listing gives."""
        listed = self.reading.listing(aws, self.service)
        arns = [arn for arn in listed if names is None or _name_in(arn) in names]
        sns = aws.api("sns")
        replies = in_parallel(
            lambda it: sns.get_topic_attributes(TopicArn=it, done=self.missing), arns
        )
        return [each["Attributes"] for each in replies if each]

    def convert(self, item: Reply) -> Resource:
        key = item.get("KmsMasterKeyId")
        return super().convert(item) | {
            "name": _name_in(item["TopicArn"]),
            "policy": documents.parsed(item.get("Policy")),
            "content_based_deduplication": item.get("ContentBasedDeduplication") == "true" or None,
            "encrypted": bool(key),
            "kms_key": None if publishers.is_aws_key(key) else key or None,
        }

    @detail("subscriptions", calls=["ListSubscriptionsByTopic", "GetSubscriptionAttributes"])
    def _subscriptions(self, aws: Account, topic: Resource, _: TopicArgs | None) -> Resource:
        return {"subscriptions": subscription.read(aws, topic)}

    def compare(self, wanted: TopicArgs, found: Resource, name: str) -> Changes:
        if name == "policy" and wanted.policy == {} and found.get("arn"):
            wanted = wanted.but(policy=_default_policy(found["arn"]))
        if name != "subscriptions":
            return {} if name == "purge" else super().compare(wanted, found, name)
        held = found[name] or []
        put, extra = subscription.difference(wanted.subscriptions or [], held, wanted.purge)
        new = [each.shown() for each in put]
        subscription.check_roles(put, held)
        changed = {subscription.identity(each) for each in (*new, *extra)}
        old = [subscription.declared(it) for it in held if subscription.identity(it) in changed]
        return change(name, old, new) if changed else {}

    def plan_update(self, wanted: TopicArgs, found: Resource) -> Iterator[Step]:
        for step in super().plan_update(wanted, found):
            if step.changes.keys().isdisjoint(("encrypted", "kms_key")):
                yield step
            else:
                # The later states of a dry run must see the key that the topic will have.
                entry = publishers.entry(found["id"], plain(_key(wanted, found)))
                yield self.also_makes(step, publishers.LISTING, entry)

    def planned(self, wanted: TopicArgs) -> Resource:
        return super().planned(wanted) | {"encrypted": bool(_key(wanted, {}))}

    def finish(self, reader: Reader, wanted: TopicArgs, plan: Plan) -> Plan:
        """Give a new encrypted topic its ARN, by which a dry run's later states check its key."""
        for index, step in enumerate(plan.steps):
            if step.action != "create" or not _key(wanted, {}):
                continue
            if arn := publishers.arn_of(cast(Account, reader.cloud), wanted.name):
                key = plain(_key(self.resolve(reader, wanted, None), {}))
                makes = [(kind, each | {"arn": arn}) for kind, each in step.makes]
                makes.append((publishers.LISTING, publishers.entry(arn, key)))
                plan.steps[index] = dataclasses.replace(step, makes=makes)
        return super().finish(reader, wanted, plan)

    def plan_delete(self, reader: Reader, wanted: TopicArgs, found: Resource) -> Iterator[Step]:
        yield dataclasses.replace(self.delete_step(found), note="Its subscriptions go with it.")

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        held = map(subscription.declared, state.arguments["subscriptions"] or ())
        state.arguments["subscriptions"] = list(held) or None
        return state

    def send_create(self, aws: Account, wanted: TopicArgs, params: Reply) -> Resource:
        attributes = {
            key: text for key, text in _attributes(wanted, {}).items() if text not in ("", "false")
        }
        attributes |= {"FifoTopic": "true"} if wanted.name.endswith(".fifo") else {}
        return self.create_once(aws, wanted.name, wanted.tags, {"Attributes": attributes})

    @operation()
    def keys(self, aws: Account, names: Many[Name]) -> list[Resource]:
        """Return the `key` of each topic with one of these ARNs. None means no encryption."""
        return publishers.keys_of(aws, names)

    @operation(
        "SetTopicAttributes",
        updates=_SETTINGS,
        parameters=settings(*_SETTINGS),
        example="alerts display_name=Shop",
    )
    def configure(self, aws: Account, topic: Found, **given: Any) -> Resource:
        """Change the topic's settings."""
        for key, text in _attributes(self.wanted(aws, topic, **given), topic).items():
            # A principal may be too new for SNS.
            lagging = for_a_while(aws.window * (key == "Policy"), "InvalidParameter")
            self.call(
                aws,
                "set_topic_attributes",
                topic,
                AttributeName=key,
                AttributeValue=text,
                lagging=lagging,
            )
        return self.shown(aws, topic, **given)

    @operation(
        *("SetSubscriptionAttributes", "Subscribe", "Unsubscribe", "iam:PassRole"),
        updates=["subscriptions"],
        along_with=["purge"],
        example="alerts '[{queue: jobs}]'",
    )
    def set_subscriptions(
        self, aws: Account, topic: Found, subscriptions: _Subscriptions, purge: Flag = True
    ) -> Resource:
        """Subscribe these and, with ``purge``, remove the others."""
        wanted = self.wanted(aws, topic, subscriptions=subscriptions)
        subscription.write(aws, topic, wanted.subscriptions or [], purge)
        return self.shown(aws, topic, subscriptions=subscriptions, purge=purge)


def _name_in(arn: str) -> str:
    return arn.rpartition(":")[2]


def _key(wanted: TopicArgs, found: Resource) -> str:
    """Return the key that the topic is to have, or empty text for no encryption."""
    if wanted.kms_key:
        return wanted.kms_key
    if not (found.get("encrypted") if wanted.encrypted is None else wanted.encrypted):
        return ""
    return (wanted.kms_key is None and found.get("kms_key")) or publishers.AWS_KEY


def _default_policy(arn: str) -> dict[str, Any]:
    """Return the policy of a new topic. A topic always has one, so `{}` stands for this."""
    statement = {
        "Sid": "__default_statement_ID",
        "Effect": "Allow",
        "Principal": {"AWS": "*"},
        "Action": [f"SNS:{each}" for each in _DEFAULT_ACTIONS],
        "Resource": arn,
        "Condition": {"StringEquals": {"AWS:SourceOwner": arn.split(":")[4]}},
    }
    return {"Version": "2008-10-17", "Id": "__default_policy_ID", "Statement": [statement]}


def _attributes(wanted: TopicArgs, found: Resource) -> dict[str, str]:
    """Return the given settings as SNS takes them. ``found`` is empty for a new topic."""
    values = to_api(TopicArgs, wanted.given(*_SETTINGS))
    values.pop("Encrypted", None)
    if wanted.given("encrypted", "kms_key"):
        values["KmsMasterKeyId"] = _key(wanted, found)
    if wanted.policy == {}:
        values["Policy"] = _default_policy(found["arn"])
    if wanted.content_based_deduplication is False and not wanted.name.endswith(".fifo"):
        # A standard topic refuses this attribute, whatever its value.
        del values["ContentBasedDeduplication"]
    return {key: it if isinstance(it, str) else json.dumps(it) for key, it in values.items()}
