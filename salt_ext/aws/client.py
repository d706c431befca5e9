"""One AWS account in one region. Every call goes through here, and so through one retry policy."""

import functools
import logging
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jmespath

from salt_ext.aws import busy, omissions, rates
from salt_ext.aws.failures import NO_REGION, is_not_found, translate
from salt_ext.aws.profile import AwsProfile
from salt_ext.aws.session import DEBUG_LOGS, ROLE_LOGS, Session
from salt_ext.core import lease, parallel, replies
from salt_ext.core.connection import Connection
from salt_ext.core.errors import CloudError, InputError, ProviderError, Unreachable
from salt_ext.core.resource import digest, without_none
from salt_ext.core.wait import NotYet

log = logging.getLogger(__name__)

Reply = dict[str, Any]

_SILENT_TRIES = 7
GLOBAL_KINDS = ("aws_iam", "aws_dns", "aws_s3")
READS = ("Describe", "Get", "List", "Head", "Scan", "AssumeRole")
_NEVER_SHARED = ("AssumeRole", "GetObject")
"""Credentials are renewed by the first of these, and a lease is read by the second."""


@dataclass
class _Known:
    """What all the copies of one :class:`Account` share."""

    account: str | None = None
    reached: set[str] = field(default_factory=set)
    dead: dict[str, CloudError] = field(default_factory=dict)
    answered: deque[Any] = field(default_factory=lambda: deque(maxlen=50))
    """The models of the latest calls."""


class Account(Connection):
    def __init__(self, profile: AwsProfile, cache: Path) -> None:
        super().__init__(profile, cache)
        self.session = Session(profile, self._assume_role)
        self._known = _Known()
        self.memo: dict[Any, Any] = {}
        """Listings that several kinds share."""
        self._request_rate = profile.request_rate
        self._identity = digest(profile.access_key, profile.aws_profile, profile.role_arn)

    @property
    def ec2(self) -> "Api":
        return Api(self, "ec2")

    @property
    def iam(self) -> "Api":
        return Api(self, "iam")

    def api(self, service: str) -> "Api":
        """Return any service, by botocore's name for it."""
        return Api(self, service)

    @property
    def region(self) -> str:
        if not self.session.region:
            raise InputError(NO_REGION)
        return self.session.region

    @property
    def partition(self) -> str:
        return str(self.session.client("iam").meta.partition)

    def place(self, kind: str) -> tuple[str, ...]:
        everywhere = kind.startswith(GLOBAL_KINDS)
        return ("aws", self.session.endpoint, "" if everywhere else self.region)

    def identity(self) -> str:
        return self._identity

    def account(self) -> str:
        if self._known.account is None:
            try:
                self._known.account = str(self.api("sts").get_caller_identity()["Account"])
            except (ProviderError, Unreachable, KeyError) as error:
                if isinstance(error, ProviderError) and error.passing:
                    raise
                # An EC2-compatible cloud may have no STS. Any real fault shows in the next call.
                self._known.account = digest(self.session.access_key(), self._identity)
        return self._known.account

    def call(
        self,
        service: str,
        operation: str,
        *,
        sending: Callable[[], None] | None = None,
        done: Collection[str] | Callable[[ProviderError], object] = (),
        lagging: Callable[[ProviderError], object] | None = None,
        **params: Any,
    ) -> Reply:
        """
        Make one call. Parameters that are None are left out.

        ``sending`` marks a call that must not be sent again once it may have worked, and runs
        before each try. An error that is ``done`` gives an empty reply. NotFound is waited out for
        an id that was just seen, and any error for as long as ``lagging`` says so. Those and
        "busy" have one deadline: the state's ``timeout``, or else that of its kind.
        """
        client = self.session.client(service)
        params = without_none(params)

        def probe() -> Reply:
            try:
                return self._retried(client, service, operation, params, sending)
            except ProviderError as error:
                if done(error) if callable(done) else error.code in done:
                    return {}
                is_busy = isinstance(error, busy.Busy)
                if is_busy or self._is_lag(error, params) or (lagging and lagging(error)):
                    raise NotYet(error) from None
                raise

        return self._until_accepted(service, _action(client, operation), probe)

    def send(self, service: str, operation: str, params: Mapping[str, Any]) -> Reply:
        """Make one call, and repeat it only for throttling and other errors that pass."""
        client = self.session.client(service)

        def probe() -> Reply:
            try:
                return self._retried(client, service, operation, dict(params))
            except busy.Busy as error:
                raise NotYet(error) from None

        return self._until_accepted(service, _action(client, operation), probe)

    def _until_accepted(self, service: str, action: str, probe: Callable[[], Reply]) -> Reply:
        patience = busy.patience(service, action, self.kind_timeout)
        return self.wait(f"AWS to accept {action}", probe, patience)

    def parameters(self, service: str, operation: str) -> Mapping[str, Any]:
        """Return botocore's shape of each parameter of a call."""
        client = self.session.client(service)
        shape = client.meta.service_model.operation_model(_action(client, operation)).input_shape
        return shape.members if shape else {}

    @staticmethod
    def method(action: str) -> str:
        """Return boto3's name for an action: ``describe_vpcs`` for ``DescribeVpcs``."""
        from botocore import xform_name

        return str(xform_name(action))

    def shared_path(self, *key: str) -> Path:
        """Return a path in Salt's cache that all processes of this identity and region share."""
        return self.cache / "rates" / digest(self.place(""), self.identity(), key)

    def _bucket_path(self, service: str, action: str) -> Path:
        if rates.is_account_wide(service):
            return self.cache / "rates" / digest(self.session.endpoint, self.identity(), service)
        return self.shared_path(action) if service == "ec2" else self.shared_path(service, action)

    def omission(self, error: Exception) -> CloudError | None:
        return omissions.explained(error, tuple(self._known.answered))

    def _is_lag(self, error: ProviderError, params: Reply) -> bool:
        if not is_not_found(error):
            return False
        texts = set(_texts(params))
        words = {word.strip("'\"[],.") for word in str(error).split()}
        return any(self.window_left(text) for text in (texts & words or texts))

    def _retried(
        self,
        client: Any,
        service: str,
        operation: str,
        params: Reply,
        sending: Callable[[], None] | None = None,
    ) -> Reply:
        known, endpoint = self._known, client.meta.endpoint_url
        if endpoint in known.dead:
            raise known.dead[endpoint]
        silences = 0

        def send() -> Reply:
            nonlocal silences
            if sending:
                sending()
            try:
                return self._send(client, service, operation, params)
            except ProviderError as error:
                # An endpoint that has never answered is more likely mistyped than busy.
                silences += _SILENT_TRIES if error.code == "Timeout" else 1
                if endpoint not in known.reached and not sending and silences >= _SILENT_TRIES:
                    known.dead[endpoint] = CloudError(str(error))
                    raise known.dead[endpoint] from None
                raise

        def retried() -> Reply:
            return self.retry.run(send, repeatable=not sending, reached=endpoint in known.reached)

        action = _action(client, operation)
        try:
            if action.startswith(READS) and action not in _NEVER_SHARED:
                return replies.answer((id(known), service, action, params), retried)
            return retried()
        except Unreachable as error:
            if endpoint not in known.reached:
                known.dead[endpoint] = error
            raise

    def _send(self, client: Any, service: str, operation: str, params: Reply) -> Reply:
        action, endpoint = _action(client, operation), client.meta.endpoint_url
        log.debug("Calling %s:%s", service, action)
        if action.startswith(READS):
            lease.keep()
        else:
            self.check_write()
        bucket = rates.bucket_of(service, action, bool(params), self._request_rate)
        if not bucket and parallel.is_active():
            bucket = rates.bucket_of_read(service, action, self._request_rate)
        if bucket:
            bucket.take(self._bucket_path(service, action))
        worked = False
        try:
            with DEBUG_LOGS.on(), ROLE_LOGS.on():
                reply: Reply = getattr(client, operation)(**params)
                if "Body" in reply:
                    # The connection can still break here, and that is retried as any lost reply.
                    reply["Body"] = reply["Body"].read()
            worked = True
            self._known.reached.add(endpoint)
            self._known.answered.append(client.meta.service_model.operation_model(action))
            return reply
        except CloudError:
            raise
        except Exception as error:
            if (ours := translate(error, service, action, endpoint)) is None:
                raise
            self.secrets |= self.session.secrets()
            ours.args = (self.redact(str(ours)),)
            if isinstance(ours, ProviderError):
                worked = ours.uncertain
                if ours.code not in ("Timeout", "NoReply"):
                    self._known.reached.add(endpoint)
            raise ours from None
        finally:
            if worked and not action.startswith(READS) and not params.get("DryRun"):
                self.writes.append(action)

    def _assume_role(self, sts: Any) -> Reply:
        params = {"RoleArn": self.session.profile.role_arn, "RoleSessionName": "salt-ext"}
        return self._retried(sts, "sts", "assume_role", params)


class Api:
    """One service. Its attributes are botocore's operations, made by :meth:`Account.call`."""

    def __init__(self, account: Account, service: str) -> None:
        self._account, self._service = account, service

    def __getattr__(self, operation: str) -> Callable[..., Reply]:
        return functools.partial(self._account.call, self._service, operation)

    def all(self, operation: str, items: str, **params: Any) -> list[Any]:
        """Return what the JMESPath ``items`` finds in all pages. Each page is retried alone."""
        return list(self.each(operation, items, **params))

    def each(self, operation: str, items: str, **params: Any) -> Iterator[Any]:
        """Yield what :meth:`all` returns, and read no page before it is needed."""
        call, session = getattr(self, operation), self._account.session
        client = session.client(self._service)
        # The client comes first, so that no two threads import botocore at once.
        from botocore.paginate import Paginator

        action = _action(client, operation)
        config = session.document(self._service, "paginators-1").get("pagination", {}).get(action)
        model = client.meta.service_model.operation_model(action)
        pages = Paginator(call, config, model).paginate(**params) if config else [call(**params)]
        return (item for page in pages for item in jmespath.search(items, page) or ())


def _action(client: Any, operation: str) -> str:
    return str(client.meta.method_to_api_mapping[operation])


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
