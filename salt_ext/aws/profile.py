"""The keys of an AWS profile."""

import re
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.aws.tagging import Tags
from salt_ext.core.connection import Profile
from salt_ext.core.values import Many, Name, Seconds, Word, account_id, yes_or_no


def _url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("needs a URL such as https://ec2.example.com")
    return value


def _region(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?", value):
        raise ValueError(f"{value!r} is not a region such as us-east-1")
    if re.fullmatch(r"[a-z]{2}(-[a-z]+)+-\d[a-z]", value):
        raise ValueError(f"{value!r} is a zone; its region is {value[:-1]}")
    return value


Region = Annotated[Word, AfterValidator(_region)]
_BOTO_KEYS = {"keyid": "access_key", "key": "secret_key"}


class AwsProfile(Profile):
    region: Region | None = None
    """Default: `AWS_DEFAULT_REGION`, `AWS_REGION` or the AWS config file. It is never guessed."""
    access_key: Name | None = Field(None, repr=False)
    """The access key id, also spelt `keyid`. Default: botocore's environment, files and roles."""
    secret_key: Name | None = Field(None, repr=False)
    """The secret that goes with `access_key`, also spelt `key`."""
    session_token: Name | None = Field(None, repr=False)
    """For temporary credentials."""
    aws_profile: Name | None = None
    """A profile of the AWS config and credentials files."""
    role_arn: Name | None = None
    """A role to assume with the other credentials. It is renewed before it expires."""
    endpoint_url: Annotated[Name, AfterValidator(_url)] | None = None
    """For an EC2-compatible cloud. Default: `AWS_ENDPOINT_URL`, else AWS."""
    verify: Annotated[bool | str, BeforeValidator(yes_or_no)] | None = None
    """The path of a CA bundle, or False to trust any certificate."""
    read_timeout: Annotated[Seconds, Field(gt=0)] = 30.0
    """How long to wait for one reply."""
    default_tags: Tags | None = None
    """Tags for every resource. A state's own `tags` win."""
    allowed_accounts: Many[Annotated[Name, BeforeValidator(account_id)]] | None = None
    """Account ids. Nothing is written in any other account."""
    request_rate: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
    """Your EC2 and Route 53 request rates, as a multiple of AWS's defaults. 0 paces nothing."""

    @model_validator(mode="before")
    @classmethod
    def _boto_spellings(cls, given: Any) -> Any:
        """Read the keys of Salt's ``boto_*`` profiles, so that one profile serves both."""
        if not isinstance(given, Mapping):
            return given
        for old, new in _BOTO_KEYS.items():
            if old in given and new in given:
                raise ValueError(f"`{old}` and `{new}` are the same setting; give only one")
        return {_BOTO_KEYS.get(key, key): value for key, value in given.items()}

    @model_validator(mode="after")
    def _whole_key(self) -> "AwsProfile":
        if (self.access_key is None) != (self.secret_key is None):
            raise ValueError("give both `access_key` and `secret_key`, or neither")
        if self.session_token and not self.access_key:
            raise ValueError("`session_token` needs `access_key` and `secret_key`")
        return self
