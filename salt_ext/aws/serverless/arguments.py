"""What ``aws_lambda_function`` takes."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.aws.arguments import Tagged, spelled
from salt_ext.aws.serverless.event_sources import EventSources
from salt_ext.aws.serverless.permissions import Permission
from salt_ext.core.fields import Api, Grants, Hidden, Ref, Required
from salt_ext.core.values import Count, Flag, Many, Name, NotUnset, Text, Word

_LARGEST_ENVIRONMENT = 4096
_RESERVED = {
    *("AWS_REGION", "AWS_DEFAULT_REGION", "LAMBDA_TASK_ROOT", "LAMBDA_RUNTIME_DIR"),
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
}
"""The reserved names that users often give. Lambda refuses the rarer ones itself."""


def _as_text(given: Any) -> Any:
    if not isinstance(given, Mapping):
        raise ValueError("needs a mapping of names to values")
    for key, value in given.items():
        if value is None:
            raise ValueError(f'`{key}` is null. Set it or, for no value, write ""')
        if isinstance(value, bool) or not isinstance(value, str | int | Mapping):
            raise ValueError(f"YAML did not read `{key}` as text; put it in quotes")
    return {key: str(it) if isinstance(it, int) else it for key, it in given.items()}


def _allowed(variables: dict[str, str]) -> dict[str, str]:
    """Lambda's own refusals quote the values."""
    for key in variables:
        if not re.fullmatch(r"[A-Za-z]\w+", key, re.ASCII):
            raise ValueError(f"the name {key!r} needs a letter, then letters, digits or _")
        if key in _RESERVED:
            raise ValueError(f"Lambda sets {key} itself, so leave it out or use another name")
    text = json.dumps(variables, separators=(",", ":"), ensure_ascii=False)
    if (size := len(text.encode())) > _LARGEST_ENVIRONMENT:
        raise ValueError(f"has {size} bytes, and Lambda allows {_LARGEST_ENVIRONMENT}")
    return variables


_Value = Annotated[str, NotUnset]
Environment = Annotated[dict[str, _Value], BeforeValidator(_as_text), AfterValidator(_allowed)]
Architecture = Annotated[str, spelled("x86_64", "arm64")]


class FunctionArgs(Tagged):
    source: Name | None = None
    """A folder or a zip, by path or `salt://`. Or a zip at `s3://bucket/key[?versionId=ID]`."""
    code_sha256: Name | None = None
    """The digest that the zip of a path or `salt://` must have, as Lambda shows it."""
    image: Name | None = None
    """The URI of a container image in ECR, in place of `source`. A tag that moves is not seen."""
    runtime: Annotated[Word | None, Api("Runtime")] = None
    """Such as `python3.13`. A `source` needs it."""
    handler: Annotated[Name | None, Api("Handler")] = None
    """Such as `app.handler`. A `source` needs it."""
    role: Annotated[
        Name | None, Api("Role"), Ref("aws_iam_role", "arn", enforced=False, as_is="arn:"), Required
    ] = None
    """The role that it runs as, which must trust `lambda.amazonaws.com`."""
    architecture: Architecture | None = None
    """`x86_64`, as a new one has, or `arm64`."""
    description: Annotated[Text | None, Api("Description", default="")] = None
    """What it is for."""
    function_timeout: Annotated[
        Annotated[Count, Field(ge=1, le=900)] | None, Api("Timeout", default=3)
    ] = None
    """For how many seconds an invocation may run. A new one has 3."""
    memory_size: Annotated[
        Annotated[Count, Field(ge=128)] | None, Api("MemorySize", default=128)
    ] = None
    """In MB. A new one has 128."""
    environment: Annotated[Environment | None, Api("Environment.Variables"), Hidden] = Field(
        None, repr=False
    )
    """All its variables. Their values are never shown."""
    environment_pillar: Name | None = None
    """The pillar key that holds `environment`, which keeps it out of the rendered SLS."""
    layers: Annotated[Many[Name] | None, Api("Layers", "Layers[].Arn", default=[])] = None
    """The ARNs of layer versions, in order."""
    subnets: Annotated[
        Many[Name] | None, Api("VpcConfig.SubnetIds", default=[]), Ref("aws_subnet", enforced=False)
    ] = None
    """Where it reaches a VPC. `[]`, with the same for `security_groups`, takes it out."""
    security_groups: Annotated[
        Many[Name] | None,
        Api("VpcConfig.SecurityGroupIds", default=[]),
        Ref("aws_security_group", enforced=False),
    ] = None
    """Its groups in that VPC."""
    permissions: Annotated[Many[Permission] | None, Grants([])] = None
    """Who else may invoke it. `[]` is nobody."""
    event_sources: Annotated[EventSources | None, Grants([])] = None
    """The queues and streams that Lambda reads for it. `[]` is none."""
    purge: Flag = True
    """Remove the permissions and event sources that a given list lacks."""

    @model_validator(mode="after")
    def _one_code(self) -> "FunctionArgs":
        if self.image and (others := self.given("source", "runtime", "handler", "layers")):
            raise ValueError(f"an `image` brings its own code, so leave out `{next(iter(others))}`")
        if self.code_sha256 and (not self.source or self.source.startswith("s3://")):
            raise ValueError("`code_sha256` needs a `source` that is a path or a salt:// URL")
        return self
