"""A write is a request, which succeeds or fails later, inside a good reply."""

import itertools
import re
import uuid
from collections.abc import Callable

from salt_ext.aws import waiters
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.control.schema import Schema
from salt_ext.aws.failures import DENIED
from salt_ext.core import clock
from salt_ext.core.once import Attempt, TokenSpent
from salt_ext.core.wait import Pace

SERVICE = "cloudcontrol"
MAY_LEAVE_A_RESOURCE = ("NotStabilized", "NotFound", "ServiceTimeout")
"""The errors with which a create may fail after it has made its resource."""
REJECTED = ("ValidationException", "InvalidRequestException", "UnsupportedActionException")
"""The errors of a call that has started no request."""
_HANDLER_MINUTES = 120
LOG_ACTION = "cloudformation:ListResourceRequests"
_LAG = re.compile(r"cannot be assumed|unable to assume|not found|does not exist", re.I)


class Failed(TokenSpent):
    """The request has ended, so its client token would only give the same answer again."""

    def __init__(self, what: str, event: Reply) -> None:
        self.code = event.get("ErrorCode") or event.get("OperationStatus")
        self.identifier = event.get("Identifier")
        reason = str(event.get("StatusMessage") or "no reason given").rstrip(".")
        super().__init__(f"AWS could not {what}: {reason} ({self.code}).")


def perform(
    aws: Account,
    schema: Schema,
    verb: str,
    what: str,
    params: Reply,
    attempt: Attempt | None = None,
    took_effect: Callable[[Reply], object] = lambda _: False,
) -> Reply:
    """
    Run a request to its end, and return its last event.

    One that failed for a passing reason is sent again, with a token that follows from the first,
    so a run that resumes another meets the same requests.
    """
    token = attempt.token if attempt else str(uuid.uuid4())
    what, start = f"{verb} {what}", clock.now()
    for tries in itertools.count(1):
        reply = aws.call(
            SERVICE,
            f"{verb}_resource",
            TypeName=schema.type,
            ClientToken=f"{token}-{tries}",
            sending=attempt.sending if attempt else None,
            **params,
        )
        if attempt:
            attempt.accepted()
        pace = Pace(f"AWS to {what}", aws.patience(longest(schema, verb)))
        event = _outcome(aws, reply.get("ProgressEvent", {}), pace)
        if event.get("OperationStatus") == "SUCCESS" or took_effect(event):
            break
        message = event["StatusMessage"] = aws.redact(event.get("StatusMessage") or "")
        passing = event.get("ErrorCode") == "Throttling" and tries < aws.retry.tries
        # What the properties name, such as a role, may be too new for the type's own service.
        if not passing and not (_LAG.search(message) and clock.now() < start + aws.window):
            raise Failed(what, event)
        aws.retry.pause(tries, 0)
    return event


def longest(schema: Schema, verb: str) -> float:
    """Return the seconds after which AWS gives a request up."""
    return 60.0 * schema.handlers.get(verb, {}).get("timeoutInMinutes", _HANDLER_MINUTES)


def logged(aws: Account, schema: Schema, operation: str) -> list[Reply]:
    """Return the type's ``CREATE`` or ``DELETE`` requests of the last seven days."""
    events = aws.api(SERVICE).all(
        "list_resource_requests",
        "ResourceRequestStatusSummaries",
        ResourceRequestStatusFilter={"Operations": [operation]},
        done=DENIED,
    )
    return [it for it in events if it.get("TypeName") == schema.type and it.get("EventTime")]


def may_pass(event: Reply) -> bool:
    """Whether a failed request may be sent again."""
    lagging = _LAG.search(event.get("StatusMessage") or "")
    return event.get("ErrorCode") == "Throttling" or bool(lagging)


def _outcome(aws: Account, first: Reply, pace: Pace) -> Reply:
    name, config = waiters.config_of(aws, SERVICE, "ResourceRequestSuccess")
    event = dict(first)

    def poll(_: list[str]) -> dict[str, Reply]:
        reply = waiters.ask(aws, SERVICE, config, {"RequestToken": first.get("RequestToken")})
        event.update(reply.get("ProgressEvent", {}))
        return {"": reply}

    try:
        waiters.run(name, config, [""], poll, pace)
    except waiters.Failed:
        return event
    return event
