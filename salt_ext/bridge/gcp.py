"""What joins Salt to Google Cloud."""

from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from salt_ext.bridge.execution import execution_function
from salt_ext.bridge.files import read_text
from salt_ext.bridge.settings import Scope, connection, profile_settings
from salt_ext.core.arguments import Arguments
from salt_ext.core.resource import without_none
from salt_ext.core.values import Name
from salt_ext.providers.gcp.credentials import ApiVersion, AuthKind, GcpProfile, Place, Scopes
from salt_ext.providers.gcp.project import Project

_CREDENTIALS = (
    "auth_kind",
    "service_account_file",
    "service_account_contents",
    "service_account_email",
)
OVERRIDES = ("project", "zone", "api_version", *_CREDENTIALS, "scopes")
"""The profile keys that are also arguments."""


def connect(scope: Scope, profile: Any = None, **overrides: Any) -> Project:
    given = without_none(dict(sorted(overrides.items())))
    settings = dict(profile_settings(scope, profile, "gcp"))
    # Other credentials take the place of the profile's; they do not mix with them.
    if given.get("auth_kind") not in (None, "serviceaccount") or given.keys() & _CREDENTIALS[1:3]:
        settings = {key: value for key, value in settings.items() if key not in _CREDENTIALS}
    settings |= given

    def open_(cache: Path) -> Project:
        read_file = partial(read_text, scope, argument="service_account_file")
        return Project(GcpProfile.check(settings, "Google Cloud profile"), cache, read_file)

    return connection(scope, ("gcp", settings), open_)


gcp_function = execution_function(connect, "profile", *OVERRIDES)


def _as_in_profile(key: str, **more: Any) -> Any:
    return Field(None, description=GcpProfile.model_fields[key].description, **more)


class GcpArguments(Arguments):
    project: Place | None = Field(
        None, description="The project. Default: the profile's, else the credentials'."
    )
    zone: Place | None = Field(
        None, description="The zone, such as `us-central1-b`. Needed unless the profile has it."
    )
    api_version: ApiVersion | None = Field(
        None, description="`v2` (the default) for TPU VMs; `v1`, which is retired, for TPU nodes."
    )
    auth_kind: AuthKind | None = _as_in_profile("auth_kind")
    service_account_file: Name | None = _as_in_profile("service_account_file", repr=False)
    service_account_contents: Any = _as_in_profile("service_account_contents", repr=False)
    service_account_email: Name | None = _as_in_profile("service_account_email")
    scopes: Scopes | None = _as_in_profile("scopes")

    def connection(self) -> dict[str, Any]:
        return self.given("profile", *OVERRIDES, "timeout")
