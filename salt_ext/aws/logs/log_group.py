"""Log groups."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator

from salt_ext.aws import expiry
from salt_ext.aws.arguments import Tagged, chunks
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kms.reference import KMS_KEY, key_arn, key_spelling
from salt_ext.aws.named import NamedKind, NameOrOff
from salt_ext.aws.reading import Read
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api
from salt_ext.core.operation import Found, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Count

_DAYS = (0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557)
_DAYS_OFFERED = (*_DAYS, 2922, 3288, 3653)


def _offered(days: int) -> int:
    if days not in _DAYS_OFFERED:
        raise ValueError(f"AWS offers only {', '.join(map(str, _DAYS_OFFERED))}, not {days}")
    return days


_Days = Annotated[Count, AfterValidator(_offered)]


def _expired_events(group: Resource, arguments: Mapping[str, Any]) -> str | None:
    days = arguments.get("retention_days") or 0
    shorter = expiry.is_shorter(days, group["retention_days"])
    return expiry.older_than("log events", days) if shorter else None


class LogGroupArgs(Tagged):
    retention_days: Annotated[_Days | None, Api("retentionInDays", default=0, at_create=False)] = (
        None
    )
    """One of the periods that AWS offers. 0 is for ever."""
    kms_key: Annotated[NameOrOff | None, Api("kmsKeyId"), KMS_KEY] = None
    """A key whose policy lets CloudWatch Logs in. False, or by default: the service's own."""


class LogGroup(NamedKind[LogGroupArgs]):
    """
    Ensure that a log group exists. AWS encrypts every one.

    .. code-block:: yaml

        /shop/web:
          aws_log_group.present:
            - retention_days: 30

    These change in place:

    .. code-block:: yaml

        /shop/web:
          aws_log_group.present:
            - retention_days: 0
    """

    name, noun, arguments = "aws_log_group", "log group", LogGroupArgs
    service, key, missing = "logs", "logGroupName", ("ResourceNotFoundException",)
    valid_name = (r"[A-Za-z0-9._/#-]{1,512}", "up to 512 letters, digits and ._/#-")
    outputs: ClassVar = {
        "id": key,
        "name": key,
        "arn": "arn",
        "incarnation": "creationTime && to_string(creationTime)",
        "account_policy": "retentionPolicyName",
    }
    creation = Create(
        "create_log_group",
        None,
        "LogGroupExists",
        name=key,
        conflicts=("ResourceAlreadyExistsException",),
    )
    deletion = Delete("delete_log_group", "LogGroupDeleted")
    tag_calls = Tagging("tag_resource", "untag_resource", "resourceArn", "arn")
    reading = Read(
        "describe_log_groups",
        "logGroups",
        arn=r"logs:log-group:([^:]+)",
        tags="tags",
        tags_call="list_tags_for_resource",
    )
    holds_data = guards_data = True
    reads = ("DescribeLogStreams",)
    _key_spelling = key_spelling

    def canonical_name(self, aws: Account, name: str) -> str:
        return super().canonical_name(aws, name.removesuffix(":*"))

    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        if names is None:
            return super().read_items(aws, None)

        def read(some: Sequence[str]) -> list[Reply]:
            which: Reply = {"logGroupIdentifiers": some}
            if len(some) == 1:
                which = {"logGroupNamePrefix": some[0]}
            groups = aws.api("logs").each("describe_log_groups", "logGroups", **which)
            # A prefix finds more than its name. No page is read beyond the last exact match.
            return list(itertools.islice((it for it in groups if it[self.key] in some), len(some)))

        return [each for page in in_parallel(read, chunks(names, 50)) for each in page]

    def convert(self, item: Reply) -> Resource:
        return super().convert({**item, "arn": item.get("arn", "").removesuffix(":*")})

    def observe(self, reader: Reader, wanted: LogGroupArgs, found: Resource) -> Resource:
        return expiry.checked(self, reader, wanted, found, retention_days=_expired_events)

    def plan_update(self, wanted: LogGroupArgs, found: Resource) -> Iterator[Step]:
        _check_retention(found, wanted.retention_days)
        return super().plan_update(wanted, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        if found["account_policy"]:
            state.arguments["retention_days"] = None
        return state

    def send_create(self, aws: Account, wanted: LogGroupArgs, params: Reply) -> Resource:
        return super().send_create(aws, wanted, {"kmsKeyId": _sent_key(aws, wanted)})

    @operation(
        "PutRetentionPolicy",
        "DeleteRetentionPolicy",
        updates=["retention_days"],
        loses=expiry.unless_empty(_expired_events),
    )
    def set_retention(self, aws: Account, group: Found, retention_days: _Days) -> Resource:
        """Choose for how long events are kept. Older ones are deleted. 0 is for ever."""
        _check_retention(group, retention_days)
        call = "put_retention_policy" if retention_days else "delete_retention_policy"
        self.call(aws, call, group, retentionInDays=retention_days or None)
        return self.shown(aws, group, retention_days=retention_days)

    @operation("AssociateKmsKey", "DisassociateKmsKey", updates=["kms_key"])
    def set_kms_key(self, aws: Account, group: Found, kms_key: NameOrOff) -> Resource:
        """Choose the key for new events, or False. Older events still need the key they had."""
        key = _sent_key(aws, self.wanted(aws, group, kms_key=kms_key))
        call = "associate_kms_key" if key else "disassociate_kms_key"
        self.call(aws, call, group, kmsKeyId=key)
        return self.shown(aws, group, kms_key=kms_key)

    @operation()
    def data(self, aws: Account, group: Found) -> str | None:
        """Return in words what a delete of the log group would lose, or None."""
        call = "describe_log_streams"
        streams = aws.api("logs").each(call, "logStreams", limit=1, **self.naming(aws, call, group))
        return "its log streams" if next(streams, None) else None


def _sent_key(aws: Account, wanted: LogGroupArgs) -> str | None:
    """CloudWatch Logs takes a key only by its ARN."""
    return key_arn(aws, wanted.kms_key) if wanted.kms_key else None


def _check_retention(group: Resource, days: int | None) -> None:
    """An account's policy overrides the group's own period, which no read then shows."""
    if group["account_policy"] and days not in (None, group["retention_days"]):
        held = f"{group['retention_days']} days" if group["retention_days"] else "ever"
        raise InputError(
            f"The account's retention policy {group['account_policy']} keeps the events of the log "
            f"group {group['name']} for {held}, whatever `retention_days` says. Leave the "
            "argument out, or exempt the group from that policy."
        )
