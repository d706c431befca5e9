"""SQS queues."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field, model_validator

from salt_ext.aws import expiry
from salt_ext.aws.arguments import Tagged, spelled, to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.failures import DENIED
from salt_ext.aws.iam import documents
from salt_ext.aws.kms.reference import KMS_KEY, key_spelling
from salt_ext.aws.named import NamedKind, NameOrOff, ResourcePolicy, for_a_while, settings
from salt_ext.aws.reading import Read
from salt_ext.core.errors import Incomplete, InputError
from salt_ext.core.fields import Api, Argument, Grants, Ref
from salt_ext.core.operation import Found, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import Changes, Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.values import Count, Document, Flag, Whole

_REDRIVE = ("dead_letter_queue", "max_receive_count")
_NUMBERS = (
    *("visibility_timeout", "retention", "delay", "receive_wait", "max_message_size"),
    "key_reuse_period",
)
_FLAGS = ("content_based_deduplication", "encrypted")
_FIFO = ("deduplication_scope", "throughput_limit")
_SETTINGS = (*_NUMBERS, *_FLAGS, *_FIFO, "kms_key", *_REDRIVE, "redrive_allow_policy", "policy")
_Scope = Annotated[str, spelled("queue", "messageGroup")]
_Limit = Annotated[str, spelled("perQueue", "perMessageGroupId")]
_COUNTS = [f"ApproximateNumberOfMessages{each}" for each in ("", "NotVisible", "Delayed")]
_WORTH_A_LISTING = 3
_NAME_BLOCKED = 180.0
"""AWS says 60 seconds after a delete, and sometimes takes longer."""


class QueueArgs(Tagged):
    visibility_timeout: Annotated[Count | None, Field(le=43200), Api("VisibilityTimeout")] = None
    """For how many seconds a received message is hidden."""
    retention: Annotated[Count | None, Field(ge=60, le=1209600), Api("MessageRetentionPeriod")] = (
        None
    )
    """For how many seconds a message is kept."""
    delay: Annotated[Count | None, Field(le=900), Api("DelaySeconds")] = None
    """For how many seconds a new message is hidden."""
    receive_wait: Annotated[Count | None, Field(le=20), Api("ReceiveMessageWaitTimeSeconds")] = None
    """For how many seconds a receive waits for a message."""
    max_message_size: Annotated[Count | None, Field(ge=1024), Api("MaximumMessageSize")] = None
    """In bytes."""
    content_based_deduplication: Annotated[Flag | None, Api("ContentBasedDeduplication")] = None
    """For a FIFO queue."""
    deduplication_scope: Annotated[_Scope | None, Api("DeduplicationScope")] = None
    """For a FIFO queue: `queue` or `messageGroup`."""
    throughput_limit: Annotated[_Limit | None, Api("FifoThroughputLimit")] = None
    """For a FIFO queue: `perQueue` or `perMessageGroupId`."""
    encrypted: Annotated[Flag | None, Api("SqsManagedSseEnabled")] = None
    """A new one is, with SQS's own key unless it has a `kms_key`."""
    kms_key: Annotated[NameOrOff | None, Api("KmsMasterKeyId"), KMS_KEY] = None
    """The key that encrypts its messages, or False."""
    key_reuse_period: Annotated[
        Count | None, Field(ge=60, le=86400), Api("KmsDataKeyReusePeriodSeconds")
    ] = None
    """With a `kms_key`: for how many seconds SQS uses a data key before it asks KMS again."""
    dead_letter_queue: Annotated[
        NameOrOff | None,
        Api("RedrivePolicy.deadLetterTargetArn"),
        Ref("aws_sqs_queue", "arn", as_is="arn:"),
        Grants(False),
    ] = None
    """Where messages go that keep failing, or False."""
    max_receive_count: Annotated[
        Whole | None, Field(ge=1, le=1000), Api("RedrivePolicy.maxReceiveCount")
    ] = None
    """After how many receives they go there. Default: 10."""
    redrive_allow_policy: Annotated[Document | None, Api("RedriveAllowPolicy")] = None
    """Whose dead-letter queue it may be, such as `{redrivePermission: denyAll}`."""
    policy: Annotated[ResourcePolicy | None, Api("Policy", at_create=False), Grants({})] = None
    """Who else may use it. `{}` is nobody."""

    @model_validator(mode="after")
    def _consistent(self) -> "QueueArgs":
        if self.max_receive_count and not self.dead_letter_queue:
            raise ValueError("`max_receive_count` needs a `dead_letter_queue`")
        if self.kms_key and self.encrypted is False:
            raise ValueError("`kms_key` contradicts `encrypted: False`")
        if self.encrypted is False:
            self.kms_key = False
        return self


def _expired_messages(queue: Resource, arguments: Mapping[str, Any]) -> str | None:
    seconds = arguments.get("retention")
    shorter = expiry.is_shorter(seconds, queue["retention"])
    return f"the messages that are older than {seconds} seconds" if shorter else None


class _ReadByUrl(Read):
    def listing(self, aws: Account, service: str) -> list[str]:
        """Return the names in the URLs that SQS lists."""
        return [url.rpartition("/")[2] for url in super().listing(aws, service)]


class Queue(NamedKind[QueueArgs]):
    """
    Ensure that an SQS queue exists. A name that ends in ``.fifo`` makes a FIFO queue.

    .. code-block:: yaml

        failed-jobs:
          aws_sqs_queue.present: []

        jobs:
          aws_sqs_queue.present:
            - visibility_timeout: 120
            - dead_letter_queue: failed-jobs
            - max_receive_count: 5

    These change in place:

    .. code-block:: yaml

        jobs:
          aws_sqs_queue.present:
            - policy:
                Version: '2012-10-17'
                Statement:
                  - Effect: Allow
                    Principal: {AWS: '210987654321'}
                    Action: sqs:SendMessage
                    Resource: '*'
            - visibility_timeout: 0
            - retention: 3600
            - delay: 5
            - receive_wait: 20
            - max_message_size: 2048
            - max_receive_count: 3
            - kms_key: main-key
    """

    name, noun, arguments = "aws_sqs_queue", "queue", QueueArgs
    service, key = "sqs", "QueueName"
    missing = ("AWS.SimpleQueueService.NonExistentQueue", "QueueDoesNotExist")
    valid_name = (r"(?=.{1,80}$)[A-Za-z0-9_-]+(\.fifo)?", "up to 80 letters, digits and _-")
    outputs: ClassVar = {
        "id": "Name",
        "name": "Name",
        "arn": "QueueArn",
        "url": "QueueUrl",
        "incarnation": "CreatedTimestamp",
    }
    creation = Create("create_queue", None, "QueueExists", name="QueueName", idempotent=True)
    deletion = Delete("delete_queue", "QueueDeleted")
    tag_calls = Tagging("tag_queue", "untag_queue", "QueueUrl", "url")
    reading = _ReadByUrl(
        "list_queues",
        "QueueUrls",
        arn=r"sqs:(.+)",
        params={"MaxResults": 1000},
        tags_call="list_queue_tags",
    )
    holds_data = guards_data = True
    timeout = 960.0
    """A new retention takes up to 15 minutes to spread."""
    reads = ("GetQueueUrl", "GetQueueAttributes", "ListDeadLetterSourceQueues")
    _key_spelling = key_spelling

    def call(self, aws: Account, call: str, found: Resource, **params: Any) -> Reply:
        return aws.call(self.service, call, QueueUrl=found["url"], **params)

    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        if names is None:
            return super().read_items(aws, None)
        urls = self._urls(aws) if len(names) >= _WORTH_A_LISTING else {}
        items = in_parallel(lambda name: self._describe(aws, name, urls.get(name)), names)
        return [each for each in items if each]

    def _urls(self, aws: Account) -> dict[str, str]:
        """Return the first page of URLs by name. It trails, so a queue that it lacks may exist."""
        reply = aws.api("sqs").list_queues(**self.reading.params, done=DENIED)
        return {url.rpartition("/")[2]: url for url in reply.get("QueueUrls", ())}

    def _describe(self, aws: Account, name: str, url: str | None = None) -> Reply | None:
        sqs = aws.api("sqs")
        url = url or sqs.get_queue_url(QueueName=name, done=self.missing).get("QueueUrl")
        if not url:
            return None
        reply = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"], done=self.missing)
        return {**reply["Attributes"], "Name": name, "QueueUrl": url} if reply else None

    def convert(self, item: Reply) -> Resource:
        policies = ("Policy", "RedrivePolicy", "RedriveAllowPolicy")
        parsed = {key: documents.parsed(item.get(key)) for key in policies}
        found = super().convert(item | parsed)
        found |= {key: int(found[key]) for key in (*_NUMBERS, _REDRIVE[1]) if found[key]}
        found |= {key: found[key] == "true" for key in _FLAGS if found[key]}
        return found | ({"encrypted": True} if found["kms_key"] else {"key_reuse_period": None})

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        if argument.name != "dead_letter_queue":
            return super().users(aws, argument, value)
        if not value:
            raise Incomplete("AWS's reply about a queue", "`QueueArn`")
        if not (target := self.recall(aws, value.rpartition(":")[2])):
            return []
        urls = aws.api("sqs").all(
            "list_dead_letter_source_queues",
            "queueUrls",
            QueueUrl=target["url"],
            MaxResults=1000,
            done=self.missing,
        )
        return self.find(aws, [each.rpartition("/")[2] for each in urls])

    def observe(self, reader: Reader, wanted: QueueArgs, found: Resource) -> Resource:
        return expiry.checked(self, reader, wanted, found, retention=_expired_messages)

    def compare(self, wanted: QueueArgs, found: Resource, name: str) -> Changes:
        if name == "encrypted" and wanted.kms_key is False and found["kms_key"]:
            found = {**found, name: not wanted.encrypted}
        # A compatible cloud may not say whether it encrypts.
        unknown = name == "encrypted" and found[name] is None
        return {} if unknown else super().compare(wanted, found, name)

    def plan_update(self, wanted: QueueArgs, found: Resource) -> Iterator[Step]:
        _check(wanted, found)
        return super().plan_update(wanted, found)

    def send_create(self, aws: Account, wanted: QueueArgs, params: Reply) -> Resource:
        attributes = {key: text for key, text in _attributes(wanted, {}).items() if text}
        if not wanted.kms_key:
            attributes.setdefault("SqsManagedSseEnabled", "true")
        attributes |= {"FifoQueue": "true"} if wanted.name.endswith(".fifo") else {}
        codes = ("QueueDeletedRecently", "AWS.SimpleQueueService.QueueDeletedRecently")
        blocked, unseen = for_a_while(_NAME_BLOCKED, *codes), self._unseen(aws, wanted)
        return self.create_once(
            aws,
            wanted.name,
            wanted.tags,
            {"Attributes": attributes},
            lambda it: blocked(it) or unseen(it),
        )

    @operation()
    def attributes(self, aws: Account, queue: Found) -> dict[str, str]:
        """Return all of the queue's attributes as SQS has them, with its counts of messages."""
        reply = self.call(aws, "get_queue_attributes", queue, AttributeNames=["All"])
        return dict(reply.get("Attributes", {}))

    def _unseen(self, aws: Account, wanted: QueueArgs) -> Any:
        """Return a test for the refusals of a dead-letter queue or a principal that is too new."""
        codes = ("InvalidParameterValue", "InvalidAttributeValue", *self.missing)
        return for_a_while(aws.window if wanted.dead_letter_queue or wanted.policy else 0, *codes)

    @operation(
        "SetQueueAttributes",
        updates=_SETTINGS,
        along_with=_SETTINGS,
        parameters=settings(*_SETTINGS),
        example="jobs delay=5",
        loses=expiry.unless_empty(_expired_messages),
    )
    def configure(self, aws: Account, queue: Found, **given: Any) -> Resource:
        """Change the queue's settings."""
        wanted = self.wanted(aws, queue, **given)
        attributes, lagging = _attributes(wanted, queue), self._unseen(aws, wanted)
        if attributes:
            self.call(aws, "set_queue_attributes", queue, Attributes=attributes, lagging=lagging)
        return self.shown(aws, queue, **given)

    @operation()
    def data(self, aws: Account, queue: Found) -> str | None:
        """Return in words what a delete of the queue would lose, or None."""
        item = self._describe(aws, queue["id"], queue["url"]) or {}
        count = sum(int(item.get(each, 0)) for each in _COUNTS)
        return f"its messages (about {count})" if count else None


def _check(wanted: QueueArgs, found: Resource) -> None:
    """Refuse the settings that this queue cannot have. ``found`` is empty for a new one."""
    for name in ("content_based_deduplication", *_FIFO):
        if getattr(wanted, name) and not wanted.name.endswith(".fifo"):
            raise InputError(f"`{name}` is for a FIFO queue, whose name ends in .fifo.")
    key = found.get("kms_key") if wanted.kms_key is None else wanted.kms_key
    if wanted.key_reuse_period and not key:
        raise InputError("`key_reuse_period` needs a `kms_key`. Without one, SQS drops it.")


def _attributes(wanted: QueueArgs, found: Resource) -> dict[str, str]:
    """Return the given settings as SQS takes them: as text, where empty text removes one."""
    _check(wanted, found)
    if not wanted.name.endswith(".fifo"):
        # A standard queue refuses this attribute even when it is "false".
        wanted = wanted.but(content_based_deduplication=None)
    values = to_api(QueueArgs, wanted.given(*_SETTINGS))
    if redrive := values.get("RedrivePolicy"):
        held = {"deadLetterTargetArn": found.get("dead_letter_queue")}
        redrive = {**held, "maxReceiveCount": found.get("max_receive_count") or 10, **redrive}
        values["RedrivePolicy"] = redrive if redrive["deadLetterTargetArn"] else {}
    if wanted.kms_key is False:
        values["KmsMasterKeyId"] = ""
        # Giving up a key must not leave the messages in the clear.
        values.setdefault("SqsManagedSseEnabled", bool(found.get("encrypted", True)))
    elif wanted.kms_key or found.get("kms_key"):
        values.pop("SqsManagedSseEnabled", None)
    texts = {key: it if isinstance(it, str) else json.dumps(it) for key, it in values.items()}
    return {key: "" if text == "{}" else text for key, text in texts.items()}
