"""Clients whose calls meet no fault: a test's own look at the cloud."""

import os
from typing import Any

import botocore.session
from botocore.config import Config

from salt_ext.sandbox.aws.wire import ACCOUNT, TRUTH_HEADER

ACCESS_KEY = f"SANDBOX0{ACCOUNT}"
SECRET_KEY = "sandbox-secret-access-key"


class TruthClients:
    def __init__(self, url: str) -> None:
        self._url = url
        self._clients: dict[tuple[object, ...], Any] = {}
        # No profile and no file of the user's has a say here.
        self._session = botocore.session.Session(
            {
                "profile": (None, None, None, None),
                "config_file": (None, None, os.devnull, None),
                "credentials_file": (None, None, os.devnull, None),
            }
        )

    def get(self, service: str, region: str, access_key: str | None) -> Any:
        # A forked child must not share its parent's connections.
        key = (service, region, access_key, os.getpid())
        if key not in self._clients:
            self._clients[key] = client = self._session.create_client(
                service,
                region_name=region,
                endpoint_url=self._url,
                aws_access_key_id=access_key or ACCESS_KEY,
                aws_secret_access_key=SECRET_KEY,
                config=Config(retries={"total_max_attempts": 1}, proxies={}),
            )
            client.meta.events.register("before-send", _mark)
        return self._clients[key]


def _mark(request: Any, **_: Any) -> None:
    request.headers[TRUTH_HEADER] = "1"
