"""
``boto_lambda``: functions, through Cloud Control.

Cloud Control neither shows a function's code nor takes an archive. So a tag says which code was
deployed, and a ``ZipFile`` passes through a bucket that lasts for the one request.
"""

import hashlib
from collections.abc import Callable
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, model_validator

from salt_ext.aws.control.resource import AnyResource, ResourceArgs
from salt_ext.core.deferred import Reference
from salt_ext.core.plan import Plan, Step, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, is_ours
from salt_ext.core.values import Count, Many, Name, Text, account_id
from salt_ext.legacy.arguments import AsText, MaybeJson, OldModel, OldState
from salt_ext.legacy.job import Job
from salt_ext.salt_io.host import SaltHost

FUNCTION, PERMISSION = "AWS::Lambda::Function", "AWS::Lambda::Permission"
CODE_TAG = "salt-ext-code"
_BUCKET, _KEY = "aws_s3_bucket", "code.zip"
_SAME = ("Runtime", "Handler", "Description", "Timeout", "MemorySize")
_GRANT = ("Action", "Principal", "SourceArn", "SourceAccount")
_Account = Annotated[Name, BeforeValidator(account_id)]


class Permission(OldModel):
    never_null = ("SourceArn", "SourceAccount")

    Action: Name
    Principal: _Account
    SourceArn: Name | None = None
    SourceAccount: _Account | None = None
    Qualifier: Name | None = None

    def is_(self, found: Resource) -> bool:
        held = {key: found["properties"].get(key) for key in _GRANT}
        # Lambda shows an account as the ARN of its root.
        if str(held["Principal"]).endswith(f":{self.Principal}:root"):
            held["Principal"] = self.Principal
        return not self.Qualifier and held == {key: getattr(self, key) for key in _GRANT}


class Network(OldModel):
    SubnetIds: Many[Name] | None = None
    SubnetNames: Many[Name] | None = None
    SecurityGroupIds: Many[Name] | None = None
    SecurityGroupNames: Many[Name] | None = None

    def native(self) -> dict[str, Any]:
        subnets = [Reference("aws_subnet", it, "id", {}).text for it in self.SubnetNames or ()]
        groups = [
            Reference("aws_security_group", it, "id", {}).text
            for it in self.SecurityGroupNames or ()
        ]
        return {
            "SubnetIds": [*(self.SubnetIds or ()), *subnets],
            "SecurityGroupIds": [*(self.SecurityGroupIds or ()), *groups],
        }


class Variables(OldModel):
    Variables: dict[str, Annotated[Text, AsText]] = Field(default_factory=dict, repr=False)


class _Function(AnyResource):
    def __init__(self, bucket: str | None, archive: str | None = None) -> None:
        self._bucket, self._archive = bucket, archive

    def resolve(self, reader: Reader, wanted: ResourceArgs, found: Resource | None) -> ResourceArgs:
        """The old state gave a function its runtime only at creation."""
        given = (wanted.properties or {}).items()
        kept = {key: value for key, value in given if not found or key != "Runtime"}
        return super().resolve(reader, wanted.but(properties=kept), found)

    def finish(self, reader: Reader, wanted: ResourceArgs, plan: Plan) -> Plan:
        return self._staged(reader, super().finish(reader, wanted, plan))

    def plan_absent(self, reader: Reader, wanted: ResourceArgs, matches: list[Resource]) -> Plan:
        return self._staged(reader, super().plan_absent(reader, wanted, matches))

    def _staged(self, reader: Reader, plan: Plan) -> Plan:
        if not self._bucket:
            return plan
        named, left = {"name": self._bucket}, reader.select(_BUCKET, names=[self._bucket])
        if self._archive and plan.steps:
            upload = Step(f"{_BUCKET}.upload", {**named, "key": _KEY, "source": self._archive})
            plan.steps[:0] = [upload] if left else [Step(f"{_BUCKET}.create", named), upload]
        elif not left:
            return plan
        changes = change("staging_bucket", self._bucket, None) if left else {}
        plan.steps.append(Step(f"{_BUCKET}.delete", {**named, "delete_data": True}, changes))
        return plan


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
        if job.reader().select(_Function.name, names=[self.function], type=FUNCTION):
            # They would go with the function, but our records of them would stay.
            self._revoke(job, is_ours)
        job.converge(_Function(self.staging(job)), "absent", self.function, {"type": FUNCTION})

    def _revoke(self, job: Job, goes: Callable[[Resource], bool]) -> None:
        """Remove some of the function's permissions, unless native states manage permissions."""
        others = job.run.history.of_kind(_Function.name)
        if any(each.written.get("type") == PERMISSION for each in others):
            return
        parent = {"FunctionName": self.function}
        for found in job.reader().select(_Function.name, type=PERMISSION, properties=parent):
            if goes(found):
                part = f"Permissions[{found['identifier'].rpartition('|')[2]}]"
                job.converge(AnyResource(), "absent", found["id"], part=part)


class Present(Absent):
    needed = (("ZipFile", "S3Bucket"),)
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
    """Any number is met: Cloud Control waits for a new role."""
    VpcConfig: Annotated[Network, MaybeJson] | None = None
    Environment: Annotated[Variables, MaybeJson] | None = Field(None, repr=False)

    @model_validator(mode="after")
    def _one_source(self) -> "Present":
        if bool(self.S3Bucket) != bool(self.S3Key) or (self.ZipFile and self.S3ObjectVersion):
            raise ValueError("give either `ZipFile`, or `S3Bucket` and `S3Key`")
        return self

    def _stamp(self, job: Job) -> str:
        """What identifies the code: where it is, and what is there."""
        if self.ZipFile:
            archive = SaltHost(job.scope).read_bytes(self.ZipFile, "ZipFile")
            return hashlib.sha256(archive).hexdigest()
        place, reader = digest(self.S3Bucket, self.S3Key, self.S3ObjectVersion), job.reader()
        if self.S3ObjectVersion:
            return place
        if etag := reader.call(f"{_BUCKET}.etag", name=self.S3Bucket, key=self.S3Key):
            return f"{place}-{digest(etag)}"
        # The object may be removed once it is deployed.
        found = reader.select(_Function.name, names=[self.function], type=FUNCTION)
        held = found[0]["tags"].get(CODE_TAG, "") if found else ""
        return held if held.startswith(place) else place

    def perform(self, job: Job) -> None:
        bucket, role = self.staging(job), self.Role
        code = self.given("S3Bucket", "S3Key", "S3ObjectVersion")
        if not role.startswith("arn:"):
            role = Reference("aws_iam_role", role, "arn", {}).text
        properties = self.given(*_SAME) | {"Role": role}
        properties["Code"] = {"S3Bucket": bucket, "S3Key": _KEY} if bucket else code
        if self.VpcConfig:
            properties["VpcConfig"] = self.VpcConfig.native()
        if self.Environment:
            properties["Environment"] = dict(self.Environment)
        native = {"type": FUNCTION, "properties": properties, "tags": {CODE_TAG: self._stamp(job)}}
        result = job.converge(_Function(bucket, self.ZipFile), "present", self.function, native)
        if self.Permissions is not None:
            found = result["resource"]
            self._permit(job, self.Permissions, found and not is_planned(found["id"]))

    def _permit(self, job: Job, permissions: dict[str, Permission], exists: Any) -> None:
        """Cloud Control chooses a statement's id, so one is known by what it grants."""
        for sid, each in permissions.items():
            target = ":".join(filter(None, (self.function, each.Qualifier)))
            granted = each.given(*_GRANT)
            native = {"properties": {"FunctionName": target, **granted}, "key": [*granted]}
            name, part = f"{self.function}-{sid}", f"Permissions[{sid}]"
            job.converge(_Permission(each), "present", name, {"type": PERMISSION, **native}, part)
        if exists:
            self._revoke(job, lambda found: not any(it.is_(found) for it in permissions.values()))


class _Permission(AnyResource):
    def __init__(self, old: Permission) -> None:
        self._old = old.but(Qualifier=None)

    def selected(self, reader: Reader, wanted: ResourceArgs) -> list[Resource]:
        """Return the statement that grants exactly this. A narrower statement is another one."""
        parent = {"FunctionName": (wanted.properties or {})["FunctionName"]}
        held = reader.select(self.name, type=PERMISSION, properties=parent)
        same = [each for each in held if self._old.is_(each)]
        return [
            {**each, "properties": each["properties"] | (wanted.properties or {})}
            for each in same[:1]
        ]
