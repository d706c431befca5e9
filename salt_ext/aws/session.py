"""boto3 clients for one profile, made on first use and with the SDK's own retries off."""

import functools
import logging
import os
import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from salt_ext.aws.failures import NO_CREDENTIALS, NO_REGION, translate
from salt_ext.aws.profile import AwsProfile
from salt_ext.core import collector, parallel
from salt_ext.core.arguments import unknown
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.quiet import Muffler

_CONNECT_TIMEOUT = 4.0
_GLOBAL_SERVICES = ("iam", "sts", "route53")
# botocore's sessions and its model loader are not safe to share between threads; clients are.
_building = threading.RLock()
DEBUG_LOGS = Muffler("botocore", "boto3", "urllib3")
"""At debug level the SDK logs whole requests and replies, with tokens and user data."""
ROLE_LOGS = Muffler("botocore.credentials", level=logging.ERROR)
"""We report a refused AssumeRole ourselves; botocore would add a traceback."""


@functools.cache
def _models() -> Any:
    """Parsing EC2's model is most of a client's cost, so a process does it once."""
    from salt_ext.aws import models

    return models.loader()


@functools.cache
def _services() -> list[str]:
    return list(_models().list_available_services("service-2"))


@functools.cache
def _boto() -> Any:
    try:
        with _building, collector.paused():
            import boto3  # noqa: F401
            import botocore.session
    except ImportError:
        raise InputError(
            "AWS needs the library botocore, which comes with boto3. Install boto3 beside Salt."
        ) from None
    return botocore.session


def _boto3_session(core: Any) -> Any:
    import boto3

    return boto3.Session(botocore_session=core)


class Session:
    def __init__(self, profile: AwsProfile, assume: Callable[[Any], dict[str, Any]]) -> None:
        self.profile = profile
        self._assume = assume
        self._clients: dict[str, Any] = {}
        self._pid = os.getpid()
        self._role: Any = None
        self._region = profile.region

    @functools.cached_property
    def _sdk(self) -> Any:
        profile, session = self.profile, self._new_sdk()
        if profile.access_key:
            session.set_credentials(profile.access_key, profile.secret_key, profile.session_token)
        return session

    @functools.cached_property
    def _own_sdk(self) -> Any:
        return _boto3_session(self._sdk)

    def _new_sdk(self) -> Any:
        session = _boto().Session(profile=self.profile.aws_profile)
        session.register_component("data_loader", _models())
        return session

    @property
    def region(self) -> str | None:
        # Up to Python 3.11 a cached_property has a lock, which would deadlock with `_building`.
        self._region = self._region or self._configured(
            lambda: (
                os.environ.get("AWS_DEFAULT_REGION")
                or os.environ.get("AWS_REGION")
                or self._sdk.get_config_variable("region")
            )
        )
        return self._region

    @functools.cached_property
    def endpoint(self) -> str:
        """The endpoint's URL, or nothing for AWS itself."""
        return self.profile.endpoint_url or os.environ.get("AWS_ENDPOINT_URL", "")

    def client(self, service: str) -> Any:
        if self._pid != os.getpid():
            # A parallel state is a fork, and must not talk on its parent's sockets.
            self._pid = os.getpid()
            for client in self._clients.values():
                client.close()
        if service not in self._clients:
            with _building:
                if service not in self._clients:
                    self._clients[service] = self._configured(lambda: self._build(service))
        return self._clients[service]

    def document(self, service: str, sort: str) -> dict[str, Any]:
        """Return one of a service's models, such as ``waiters-2``, or nothing if it has none."""
        _boto()
        from botocore.exceptions import DataNotFoundError

        with _building, DEBUG_LOGS.on():
            if service not in _services():
                raise InputError(f"No such AWS service: {unknown(service, _services())}.")
            try:
                found: dict[str, Any] = _models().load_service_model(service, sort)
            except DataNotFoundError:
                return {}
        return found

    def secrets(self) -> set[str]:
        """Return the credentials in use, without renewing them."""
        holders = (self._configured(lambda: self._sdk.get_credentials()), self._role)
        fields = ("access_key", "secret_key", "token", "_access_key", "_secret_key", "_token")
        return {text for each in holders if each for f in fields if (text := vars(each).get(f))}

    def access_key(self) -> str:
        return str(self._configured(lambda: self._sdk.get_credentials()).access_key)

    def _build(self, service: str) -> Any:
        if not self.region and service not in _GLOBAL_SERVICES:
            raise InputError(NO_REGION)
        if self._sdk.get_credentials() is None:
            raise InputError(NO_CREDENTIALS)
        return self._client_of(self._role_sdk if self.profile.role_arn else self._own_sdk, service)

    def _client_of(self, sdk: Any, service: str) -> Any:
        from botocore.config import Config

        return sdk.client(
            service,
            # Only a global service gets here with no region, and that is the one they sign for.
            region_name=self.region or "us-east-1",
            endpoint_url=self.profile.endpoint_url,
            verify=self.profile.verify,
            config=Config(
                retries={"mode": "standard", "total_max_attempts": 1},
                connect_timeout=_CONNECT_TIMEOUT,
                read_timeout=self.profile.read_timeout,
                max_pool_connections=parallel.WIDTH,
                user_agent_extra="salt-ext",
            ),
        )

    @functools.cached_property
    def _role_sdk(self) -> Any:
        from botocore.credentials import CredentialResolver, DeferredRefreshableCredentials

        sts = self._clients["sts, as the caller"] = self._client_of(self._own_sdk, "sts")

        def renew() -> dict[str, str]:
            granted = self._assume(sts)["Credentials"]
            return {
                "access_key": granted["AccessKeyId"],
                "secret_key": granted["SecretAccessKey"],
                "token": granted["SessionToken"],
                "expiry_time": granted["Expiration"].isoformat(),
            }

        self._role = DeferredRefreshableCredentials(renew, "assume-role")
        source = SimpleNamespace(METHOD="assume-role", load=lambda: self._role)
        session = self._new_sdk()
        session.register_component("credential_provider", CredentialResolver([source]))
        return _boto3_session(session)

    def _configured(self, read: Callable[[], Any]) -> Any:
        _boto()
        try:
            with _building, collector.paused(), DEBUG_LOGS.on():
                return read()
        except CloudError:
            raise
        except ValueError as error:
            raise InputError(f"AWS cannot be used as configured: {error}.") from None
        except Exception as error:
            raise (translate(error, "sts", "a call for credentials", "AWS") or error) from None
