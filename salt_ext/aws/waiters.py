"""
Waiters: botocore's stock models, and ours in ``waiters/<service>.json``.

botocore's ``Waiter`` judges every reply. It is given a callable of ours, which pauses on our clock,
keeps the deadline and goes through our retries.
"""

import functools
import json
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jmespath

from salt_ext.aws.client import Account, Reply
from salt_ext.core.arguments import unknown
from salt_ext.core.errors import CloudError, InputError, ProviderError
from salt_ext.core.wait import Pace

_FOLDER = Path(__file__).with_suffix("")
_UNPACED = {"Delay": 0, "MaxAttempts": sys.maxsize}


class Failed(CloudError):
    """A waiter met a state that its model calls a failure."""

    def __init__(self, message: str, key: str) -> None:
        super().__init__(message)
        self.key = key


@functools.cache
def ours(service: str) -> dict[str, Any]:
    path = _FOLDER / f"{service}.json"
    return dict(json.loads(path.read_bytes())["waiters"]) if path.exists() else {}


def models(aws: Account, service: str) -> dict[str, Any]:
    """Return a service's waiter models by name, in botocore's format."""
    stock = aws.session.document(service, "waiters-2").get("waiters", {})
    return {**stock, **ours(service)}


def config_of(aws: Account, service: str, name: str) -> tuple[str, Any]:
    """Return a waiter's own name and its model. ``name`` may be in boto3's snake case."""
    from botocore.waiter import SingleWaiterConfig

    known = models(aws, service)
    spelt = {each.lower(): each for each in known}
    if not (found := spelt.get(name.replace("_", "").lower())):
        advice = unknown(name, known) if known else "it has none"
        raise InputError(f"No such waiter for {service}: {advice}.")
    return found, SingleWaiterConfig(known[found])


def error_reply(code: str, status: int | None = None) -> Reply:
    """Return a refusal as botocore hands it to a waiter."""
    return {
        "Error": {"Code": code, "Message": code},
        "ResponseMetadata": {"HTTPStatusCode": status},
    }


def ask(aws: Account, service: str, config: Any, params: Mapping[str, Any]) -> Reply:
    """Make the waiter's own call. An error that none of its acceptors expects is raised."""
    try:
        return _all_pages(aws, service, config.operation, params)
    except ProviderError as error:
        reply = error_reply(error.code, error.status)
        if error.passing or not any(each.matcher_func(reply) for each in config.acceptors):
            raise
        return reply


def _all_pages(aws: Account, service: str, action: str, params: Mapping[str, Any]) -> Reply:
    """Return the pages of a reply as one. A waiter would take an empty first page for "gone"."""
    from botocore.paginate import Paginator

    def send(**page: Any) -> Reply:
        replies.append(aws.send(service, aws.method(action), page))
        return replies[-1]

    replies: list[Reply] = []
    config = aws.session.document(service, "paginators-1").get("pagination", {}).get(action)
    if not config:
        return send(**params)
    model = aws.session.client(service).meta.service_model.operation_model(action)
    items: Reply = Paginator(send, config, model).paginate(**params).build_full_result()
    return replies[-1] | items


def run(
    name: str,
    config: Any,
    keys: Sequence[str],
    poll: Callable[[list[str]], Mapping[str, Reply]],
    pace: Pace,
) -> dict[str, Reply]:
    """
    Run one waiter for each of ``keys``, and return the reply that ended each.

    ``poll`` reads once for all that are still awaited. Each waiter sees every reply for its key.
    """
    from botocore.exceptions import WaiterError
    from botocore.waiter import Waiter

    unseen: dict[str, deque[Reply]] = {key: deque() for key in keys}
    last: dict[str, Reply] = {}

    def next_reply(key: str) -> Reply:
        if not unseen[key]:
            if key in last:
                state = describe(config, last[key])
                pace.pause(f"{key} {state}" if key else state)
            for each, reply in poll(list(unseen)).items():
                unseen[each].append(reply)
        last[key] = unseen[key].popleft()
        return last[key]

    for key in list(unseen):
        try:
            Waiter(name, config, functools.partial(next_reply, key)).wait(WaiterConfig=_UNPACED)
        except WaiterError:
            raise Failed(f"The waiter {name} failed: {describe(config, last[key])}.", key) from None
        del unseen[key]
    return last


def wait(
    aws: Account, service: str, name: str, params: Mapping[str, Any], what: str | None = None
) -> Reply:
    """Run a waiter on its own call. The default timeout is its model's."""
    name, config = config_of(aws, service, name)
    timeout = aws.patience(config.delay * config.max_attempts)
    # A DNS change takes most of a minute, and every poll counts against the whole account's rate.
    pace = Pace(what or f"the waiter {name}", timeout, slow=name == "ResourceRecordSetsChanged")
    return run(name, config, [""], lambda _: {"": ask(aws, service, config, params)}, pace)[""]


def describe(config: Any, reply: Reply) -> str:
    """Return in words the status that a waiter looks at in a reply."""
    if code := reply.get("Error", {}).get("Code"):
        return f"not visible ({code})"
    for path in (each.argument for each in config.acceptors if each.argument):
        found = jmespath.search(path, reply)
        words = [each for each in (found if isinstance(found, list) else [found]) if each]
        if words and all(isinstance(each, str) for each in words):
            return ", ".join(dict.fromkeys(words))
    return "not yet as awaited"
