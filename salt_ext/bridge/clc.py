"""What joins Salt to CenturyLink Cloud."""

from pathlib import Path
from typing import Any

from pydantic import Field

from salt_ext.bridge.execution import execution_function
from salt_ext.bridge.settings import Scope, connection, profile_settings
from salt_ext.core.arguments import Arguments
from salt_ext.core.resource import without_none
from salt_ext.core.values import Name
from salt_ext.providers.clc.account import Account, ClcProfile


def connect(scope: Scope, profile: Any = None, **overrides: Any) -> Account:
    settings = dict(profile_settings(scope, profile, "clc"))
    settings |= without_none(dict(sorted(overrides.items())))

    def open_(cache: Path) -> Account:
        return Account(ClcProfile.check(settings, "CenturyLink Cloud profile"), cache)

    return connection(scope, ("clc", settings), open_)


clc_function = execution_function(connect, "profile", "alias", "location")


class ClcArguments(Arguments):
    alias: Name | None = Field(None, description="A sub-account. Default: the user's own account.")
    location: Name | None = Field(
        None, description="The data center, such as `UC1`. Default: the account's own."
    )

    def connection(self) -> dict[str, Any]:
        return self.given("profile", "alias", "location", "timeout")
