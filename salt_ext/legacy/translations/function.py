"""
``boto_lambda``: functions.

A ``ZipFile`` that is too large to be sent directly passes through a bucket that lasts for the one
request. A permission with a ``Qualifier`` is an alias's, and goes through Cloud Control.
"""

import math
from dataclasses import replace
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, model_validator

from salt_ext.aws.control.resource import AnyResource, ResourceArgs
from salt_ext.aws.serverless import code, handover
from salt_ext.aws.serverless.arguments import FunctionArgs
from salt_ext.aws.serverless.handover import PERMISSION
from salt_ext.aws.serverless.lambda_function import Function
from salt_ext.core.plan import Plan, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, without_none
from salt_ext.core.values import Count, Many, Name, Text, account_id
from salt_ext.legacy.arguments import AsText, MaybeJson, OldModel, OldState
from salt_ext.legacy.job import Job

_BUCKET, _KEY = "aws_s3_bucket", "code.zip"
_GRANT = {
    "Action": "action",
    "Principal": "principal",
    "SourceArn": "source_arn",
    "SourceAccount": "source_account",
}
_Account = Annotated[Name, BeforeValidator(account_id)]


class Permission(OldModel):
    never_null = ("SourceArn", "SourceAccount")

    Action: Name
    Principal: _Account
    SourceArn: Name | None = None
    SourceAccount: _Account | None = None
    Qualifier: Name | None = None

    def native(self) -> dict[str, Any]:
        return {_GRANT[key]: value for key, value in self.given(*_GRANT).items()}

    def is_(self, found: Resource) -> bool:
        held = {key: found["properties"].get(key) for key in _GRANT}
        # Lambda shows an account as the ARN of its root.
        if str(held["Principal"]).endswith(f":{self.Principal}:root"):
            held["Principal"] = self.Principal
        return held == {key: getattr(self, key) for key in _GRANT}


class Network(OldModel):
    SubnetIds: Many[Name] | None = None
    SubnetNames: Many[Name] | None = None
    SecurityGroupIds: Many[Name] | None = None
    SecurityGroupNames: Many[Name] | None = None

    def native(self) -> dict[str, Any]:
        return {
            "subnets": [*(self.SubnetIds or ()), *(self.SubnetNames or ())],
            "security_groups": [*(self.SecurityGroupIds or ()), *(self.SecurityGroupNames or ())],
        }


class Variables(OldModel):
    Variables: dict[str, Annotated[Text, AsText]] = Field(default_factory=dict, repr=False)


class _Function(Function):
    largest_zip = math.inf

    def __init__(self, bucket: str | None) -> None:
        self._bucket = bucket

    def resolve(self, reader: Reader, wanted: FunctionArgs, found: Resource | None) -> FunctionArgs:
        """The old state gave a function its runtime only at creation."""
        return super().resolve(reader, wanted.but(runtime=None) if found else wanted, found)

    def finish(self, reader: Reader, wanted: FunctionArgs, plan: Plan) -> Plan:
        return self._staged(reader, super().finish(reader, wanted, plan))

    def plan_absent(self, reader: Reader, wanted: FunctionArgs, matches: list[Resource]) -> Plan:
        return self._staged(reader, super().plan_absent(reader, wanted, matches))

    def _staged(self, reader: Reader, plan: Plan) -> Plan:
        if not self._bucket:
            return plan
        named, left = {"name": self._bucket}, reader.select(_BUCKET, names=[self._bucket])
        sending = next((each for each in plan.steps if "source" in each.arguments), None)
        if sending and _is_large(reader, source := sending.arguments["source"]):
            staged = {"source": f"s3://{self._bucket}/{_KEY}", "code_sha256": None}
            at = plan.steps.index(sending)
            plan.steps[at : at + 1] = [
                *([] if left else [Step(f"{_BUCKET}.create", named)]),
                Step(f"{_BUCKET}.upload", {**named, "key": _KEY, "source": source}),
                replace(sending, arguments=sending.arguments | staged),
            ]
        elif not left:
            return plan
        changes = change("staging_bucket", self._bucket, None) if left else {}
        arguments, ends = {**named, "delete_data": True}, [(_BUCKET, self._bucket)]
        plan.steps.append(Step(f"{_BUCKET}.delete", arguments, changes, ends=ends))
        return plan


def _is_large(reader: Reader, source: str) -> bool:
    found = reader.cloud.host.source(source, "source")
    return not found.is_folder and found.file.stat().st_size > code.LARGEST_UPLOAD


class Absent(OldState):
    service = "lambda"

    FunctionName: Name
    ZipFile: Name | None = None
    """Not an old argument of the removal: a bucket that a killed upload has left goes too."""

    @property
    def function(self) -> str:
        return self.FunctionName.rpartition(":function:")[2]

    def staging(self, job: Job) -> str | None:
        if not self.ZipFile:
            return None
        place = (job.reader().cloud.account(), job.profile["region"], self.function)
        return f"salt-ext-code-{digest(*place)[:24]}"

    def perform(self, job: Job) -> None:
        job.converge(_Function(self.staging(job)), "absent", self.function)


class Present(Absent):
    needed = (("ZipFile", "S3Bucket"),)
    plain: ClassVar = {
        "Runtime": "runtime",
        "Role": "role",
        "Handler": "handler",
        "Description": "description",
        "Timeout": "function_timeout",
        "MemorySize": "memory_size",
    }
    reshaped: ClassVar = {
        "ZipFile": "source",
        "Permissions": "permissions",
        "Environment": "environment",
    }
    omitted: ClassVar = {"Permissions": {}, "VpcConfig": {}}

    Runtime: Name
    Role: Name
    Handler: Name
    S3Bucket: Name | None = None
    S3Key: Text | None = None
    S3ObjectVersion: Name | None = None
    Description: Text = ""
    Timeout: Count = 3
    MemorySize: Count = 128
    Permissions: Annotated[dict[Name, Permission], MaybeJson] | None = None
    RoleRetries: Count = 5
    """Any number is met: a new role is waited for."""
    VpcConfig: Annotated[Network, MaybeJson] | None = None
    Environment: Annotated[Variables, MaybeJson] | None = Field(None, repr=False)

    @model_validator(mode="after")
    def _one_source(self) -> "Present":
        if bool(self.S3Bucket) != bool(self.S3Key) or (self.ZipFile and self.S3ObjectVersion):
            raise ValueError("give either `ZipFile`, or `S3Bucket` and `S3Key`")
        return self

    def _source(self) -> str:
        version = f"?versionId={self.S3ObjectVersion}" if self.S3ObjectVersion else ""
        return self.ZipFile or f"s3://{self.S3Bucket}/{self.S3Key}{version}"

    def perform(self, job: Job) -> None:
        native = {new: getattr(self, old) for old, new in self.plain.items()}
        native |= {"source": self._source(), **(self.VpcConfig.native() if self.VpcConfig else {})}
        if self.Environment:
            native["environment"] = self.Environment.Variables
        if self.Permissions is not None:
            own = (each for each in self.Permissions.values() if not each.Qualifier)
            native["permissions"] = [each.native() for each in own]
            native["purge"] = False if handover.is_declared(job.reader(), PERMISSION) else None
        job.converge(_Function(self.staging(job)), "present", self.function, without_none(native))
        for sid, each in (self.Permissions or {}).items():
            if each.Qualifier:
                granted = each.given(*_GRANT)
                properties = {"FunctionName": f"{self.function}:{each.Qualifier}", **granted}
                given = {"type": PERMISSION, "properties": properties, "key": [*granted]}
                name, part = f"{self.function}-{sid}", f"Permissions[{sid}]"
                job.converge(_Permission(each), "present", name, given, part)


class _Permission(AnyResource):
    def __init__(self, old: Permission) -> None:
        self._old = old

    def selected(self, reader: Reader, wanted: ResourceArgs) -> list[Resource]:
        """Return the statement that grants exactly this. A narrower statement is another one."""
        parent = {"FunctionName": (wanted.properties or {})["FunctionName"]}
        held = reader.select(self.name, type=PERMISSION, properties=parent)
        same = [each for each in held if self._old.is_(each)]
        return [
            {**each, "properties": each["properties"] | (wanted.properties or {})}
            for each in same[:1]
        ]
