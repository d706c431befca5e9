"""``boto_s3_bucket``."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator

from salt_ext.aws.arguments import spelled
from salt_ext.aws.named import ResourcePolicy
from salt_ext.aws.s3.bucket import Bucket, BucketArgs
from salt_ext.aws.s3.settings import CANNED_ACLS, blocks
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import Blocked
from salt_ext.core.plan import Step, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list, label
from salt_ext.core.values import Document, Flag, Many, Name, Word
from salt_ext.legacy.adoption import Existing
from salt_ext.legacy.arguments import OldModel, OldState, OldTags, unsupported
from salt_ext.legacy.job import Job

_GRANTS = {
    "GrantFullControl": "FULL_CONTROL",
    "GrantRead": "READ",
    "GrantReadACP": "READ_ACP",
    "GrantWrite": "WRITE",
    "GrantWriteACP": "WRITE_ACP",
}
_LIFTED = ("object_ownership", "block_public_access")


def _canned(value: Any) -> Any:
    """The canned ACL that says the same."""
    parts = [each if isinstance(each, Mapping) else {"ACL": each} for each in as_list(value)]
    given = {key: item for part in parts for key, item in part.items()}
    if given.keys() <= {"ACL"}:
        return given.get("ACL", "private")
    grants = sorted(
        f"{grantee.strip().strip(chr(34)).rpartition('/')[2]} {_GRANTS.get(key)}"
        for key, grantees in given.items()
        for grantee in str(grantees).split(",")
    )
    for name, own in CANNED_ACLS.items():
        if own == grants:
            return name
    raise ValueError(
        f"only the grants of a canned ACL ({', '.join(CANNED_ACLS)}) are supported. "
        "Grant the rest in `Policy`"
    )


def _is_public(policy: Mapping[str, Any] | None) -> bool:
    return any(
        each.get("Effect") == "Allow"
        and "Condition" not in each
        and each.get("Principal") in ("*", {"AWS": "*"}, {"AWS": ["*"]})
        for each in as_list((policy or {}).get("Statement", []))
    )


def _opening(acl: str | None, policy: Mapping[str, Any] | None) -> dict[str, Any]:
    """A new bucket now refuses ACLs and public policies, which the old files count on."""
    lifted = []
    if str(acl).startswith(("public", "authenticated")):
        lifted += ["BlockPublicAcls", "IgnorePublicAcls"]
    if _is_public(policy):
        lifted += ["BlockPublicPolicy", "RestrictPublicBuckets"]
    return {
        "object_ownership": None if acl in (None, "private") else "ObjectWriter",
        "block_public_access": {it: it not in lifted for it in blocks(True)} if lifted else None,
    }


class _Bucket(Bucket):
    def plan_update(self, wanted: BucketArgs, found: Resource) -> Iterator[Step]:
        """What blocks access is lifted only on a bucket of our making, and only to write that."""
        new = "token" not in found
        if not new and not (found["token"] and self.changes(wanted, found, "acl", "policy")):
            wanted = wanted.but(**dict.fromkeys(_LIFTED))
        return super().plan_update(wanted, found)

    def plan_delete(self, reader: Reader, wanted: BucketArgs, found: Resource) -> Iterator[Step]:
        if not wanted.delete_data and not is_planned(found["id"]) and self.data_lost(reader, found):
            raise Blocked(
                f"The bucket {label(found)} holds objects. To delete them too, set `Force: True`."
            )
        return super().plan_delete(reader, wanted, found)


class _Existing(Existing, _Bucket):
    """The state changes one that exists, and never creates it."""


class _Versioning(OldModel):
    Status: Annotated[str, spelled("Enabled", "Suspended")] = "Suspended"
    MFADelete: Annotated[str, spelled("Disabled")] | None = None
    MFA: Annotated[None, unsupported("a code is valid only once")] = None


class _Payment(OldModel):
    Payer: Annotated[str, spelled("BucketOwner", "Requester")] = "BucketOwner"


class _Named(OldState):
    service = "s3"

    Bucket: Name
    LocationConstraint: Word | None = None
    """For a removal, not an old argument."""

    def place(self, job: Job) -> dict[str, Any]:
        """A bucket's name is unique in the world, so with no region given it is found anywhere."""
        region = {"eu": "eu-west-1"}.get(self.LocationConstraint or "", self.LocationConstraint)
        if not region and not self.given("region", "profile"):
            region = (job.reader(batched=True).find(_Bucket.name, self.Bucket) or {}).get("region")
        return {"region": region} if region else {}


class Present(_Named):
    plain: ClassVar = {
        "ACL": "acl",
        "CORSRules": "cors",
        "LifecycleConfiguration": "lifecycle",
        "Logging": "logging",
        "NotificationConfiguration": "notifications",
        "Policy": "policy",
        "Replication": "replication",
        "Tagging": "tags",
        "Website": "website",
    }
    reshaped: ClassVar = {"Versioning": "versioning", "RequestPayment": "requester_pays"}
    omitted: ClassVar = {
        **{old: {} for old in (*plain, *reshaped)},
        "CORSRules": [],
        "LifecycleConfiguration": [],
    }

    ACL: Annotated[str, spelled(*CANNED_ACLS), BeforeValidator(_canned)] | None = None
    CORSRules: Many[Document] | None = None
    LifecycleConfiguration: Many[Document] | None = None
    Logging: Document | None = None
    NotificationConfiguration: Document | None = None
    Policy: ResourcePolicy | None = None
    Replication: Document | None = None
    RequestPayment: _Payment | None = None
    Tagging: OldTags | None = None
    Versioning: _Versioning | None = None
    Website: Document | None = None

    def perform(self, job: Job) -> None:
        native = self.native(
            versioning=self.Versioning and self.Versioning.Status == "Enabled",
            requester_pays=self.RequestPayment and self.RequestPayment.Payer == "Requester",
            purge_tags=self.Tagging is not None,
            **_opening(self.ACL, self.Policy),
            **self.place(job),
        )
        role = (self.Replication or {}).get("Role")
        if role and not str(role).startswith("arn:"):
            arn = Reference("aws_iam_role", str(role), "arn", {}).text
            native["replication"] = {**native["replication"], "Role": arn}
        if not self.Policy and any(
            (each.function, each.written.get("Bucket")) == ("put_policy", self.Bucket)
            for each in job.run.history.states
        ):
            native.pop("policy", None)
        job.converge(_Bucket(), "present", self.Bucket, native)


class PutPolicy(_Named):
    plain: ClassVar = {"Policy": "policy"}

    Policy: ResourcePolicy

    def perform(self, job: Job) -> None:
        job.converge(_Existing(), "present", self.Bucket, self.native(**self.place(job)))


class Absent(_Named):
    Force: Flag = False

    def perform(self, job: Job) -> None:
        native = self.native(delete_data=self.Force or None, **self.place(job))
        job.converge(_Bucket(), "absent", self.Bucket, native)
