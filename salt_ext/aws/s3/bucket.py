"""S3 buckets."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, cast

from pydantic import BeforeValidator

from salt_ext.aws import expiry, tagging
from salt_ext.aws.arguments import Tagged, expression, spelled
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.failures import DENIED
from salt_ext.aws.kms.reference import KMS_KEY, key_spelling
from salt_ext.aws.named import NamedKind, NameOrOff, ResourcePolicy, settings
from salt_ext.aws.reading import Read
from salt_ext.aws.s3 import losses
from salt_ext.aws.s3.settings import CANNED_ACLS, SETTINGS, blocks, same
from salt_ext.aws.s3.tags import TAG_ACTIONS, write_tags
from salt_ext.aws.sns import publishers
from salt_ext.core.details import detail
from salt_ext.core.errors import CloudError, InputError, ProviderError
from salt_ext.core.fields import Argument, Grants
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Document, Flag, Many, Name, Text, yes_or_no

_OWNERS = ("BucketOwnerEnforced", "BucketOwnerPreferred", "ObjectWriter")
_DOCUMENTS = ("lifecycle", "cors", "website", "logging", "notifications", "replication")
_NEW = {"block_public_access": True, "object_ownership": _OWNERS[0], "acl": "private"}
_NAME_RULE = "3 to 63 lower-case letters, digits and .-"
_OBJECT = "aws_s3_object"
_MOST_PASSES = 5
_VERSIONS = "[Versions, DeleteMarkers][].{Key: Key, VersionId: VersionId}"


class BucketArgs(Tagged):
    versioning: Flag | None = None
    """Keep every version of an object. False suspends that."""
    kms_key: Annotated[NameOrOff | None, KMS_KEY] = None
    """The key that encrypts new objects. False, or by default: S3's own."""
    block_public_access: Annotated[
        bool | dict[str, Flag] | None, BeforeValidator(yes_or_no), Grants(True)
    ] = None
    """All four blocks, or a mapping of those that are on. A new one has all."""
    object_ownership: Annotated[str, spelled(*_OWNERS)] | None = None
    """A new one has `BucketOwnerEnforced`, which allows no ACL. Or `ObjectWriter`."""
    acl: Annotated[Annotated[str, spelled(*CANNED_ACLS)] | None, Grants("private")] = None
    """A canned ACL, such as `public-read`."""
    policy: Annotated[ResourcePolicy | None, Grants({})] = None
    """Who else may use it. `{}` is nobody."""
    lifecycle: Many[Document] | None = None
    """The `Rules` of PutBucketLifecycleConfiguration."""
    cors: Annotated[Many[Document] | None, Grants([])] = None
    """The `CORSRules` of PutBucketCors."""
    website: Annotated[Document | None, Grants({})] = None
    """The `WebsiteConfiguration` of PutBucketWebsite. `{}` is none."""
    logging: Document | None = None
    """The `LoggingEnabled` of PutBucketLogging. `{}` is none."""
    notifications: Annotated[Document | None, Grants({})] = None
    """The `NotificationConfiguration` of PutBucketNotificationConfiguration. `{}` is none."""
    replication: Annotated[Document | None, Grants({})] = None
    """The `ReplicationConfiguration` of PutBucketReplication. `{}` is none."""
    requester_pays: Flag | None = None
    """Whoever downloads pays for it."""


def _setter(name: str, *more: str) -> Callable[..., Resource]:
    loses = losses.BY_ARGUMENT.get(name)

    @operation(
        *SETTINGS[name].actions,
        *more,
        updates=[name],
        parameters=settings(name),
        example=f"NAME {name}=VALUE",
        loses=loses and expiry.unless_empty(loses),
    )
    def update(self: "Bucket", aws: Account, bucket: Found, **given: Any) -> Resource:
        SETTINGS[name].write(aws, bucket["id"], getattr(self.wanted(aws, bucket, **given), name))
        return self.shown(aws, bucket, **given)

    update.__doc__ = f"Set the bucket's ``{name}``, given as its state takes it."
    return update


def _reader(name: str) -> Callable[..., Resource]:
    @detail(name, calls=SETTINGS[name].actions[:1])
    def read(self: "Bucket", aws: Account, bucket: Resource, _: BucketArgs | None) -> Resource:
        return {name: SETTINGS[name].read(aws, bucket["id"])}

    return read


class _ReadBuckets(Read):
    @property
    def actions(self) -> list[str]:
        """IAM has another name for the listing."""
        return ["ListAllMyBuckets" if each == self.call else each for each in super().actions]


class Bucket(NamedKind[BucketArgs]):
    """
    Ensure that an S3 bucket exists in the state's region. A new one is private and encrypted.

    .. code-block:: yaml

        main-assets:
          aws_s3_bucket.present:
            - versioning: True

    These change in place:

    .. code-block:: yaml

        main-assets:
          aws_s3_bucket.present:
            - versioning: False
            - kms_key: main-key
            - block_public_access: False
            - object_ownership: ObjectWriter
            - acl: public-read
            - policy:
                Version: '2012-10-17'
                Statement:
                  - Effect: Allow
                    Principal: {Service: logging.s3.amazonaws.com}
                    Action: s3:PutObject
                    Resource: arn:aws:s3:::main-assets/*
            - lifecycle:
              - {Status: Enabled, Filter: {Prefix: tmp/}, Expiration: {Days: 7}}
            - cors:
              - {AllowedMethods: [GET], AllowedOrigins: ['https://example.com']}
            - website: {IndexDocument: {Suffix: index.html}}
            - logging: {TargetBucket: main-assets, TargetPrefix: logs/}
    """

    name, noun, arguments = "aws_s3_bucket", "bucket", BucketArgs
    service, key, missing = "s3", "Bucket", ("NoSuchBucket",)
    valid_name = (r"[A-Za-z0-9._-]{3,255}", _NAME_RULE)
    """Old buckets may have longer names, with capitals and underscores."""
    outputs: ClassVar = {
        "id": "Name",
        "name": "Name",
        "arn": "BucketArn",
        "region": "BucketRegion",
        **dict.fromkeys(SETTINGS),
    }
    creation = Create(
        "create_bucket", None, "BucketExists", name=key, conflicts=("BucketAlreadyOwnedByYou",)
    )
    deletion = Delete("delete_bucket", "BucketNotExists")
    tag_calls = Tagging("put_bucket_tagging", "put_bucket_tagging", key)
    reading = _ReadBuckets(
        "list_buckets",
        "Buckets",
        arn=r"s3:([^/]+)",
        params={"MaxBuckets": 10000},
        tags="TagSet",
        tags_call="get_bucket_tagging",
        untagged=("NoSuchTagSet",),
    )
    holds_data = guards_data = True
    marks_follow_create = True
    reads = ("ListBucket", "GetEncryptionConfiguration")
    calls = (*TAG_ACTIONS, "PutBucketPublicAccessBlock", "PutEncryptionConfiguration")

    _block_public_access = _reader("block_public_access")
    _object_ownership = _reader("object_ownership")
    _kms_key = _reader("kms_key")
    _versioning = _reader("versioning")
    _acl = _reader("acl")
    _policy = _reader("policy")
    _lifecycle = _reader("lifecycle")
    _cors = _reader("cors")
    _website = _reader("website")
    _logging = _reader("logging")
    _notifications = _reader("notifications")
    _replication = _reader("replication")
    _requester_pays = _reader("requester_pays")
    _key_spelling = key_spelling

    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        """Use the listing, so that another account's public bucket is never taken for ours."""
        prefix = names[0] if names and len(names) == 1 else None
        narrowed = {"Prefix": prefix} if names else {"BucketRegion": aws.region}
        return [
            {**each, "BucketArn": f"arn:{aws.partition}:s3:::{each['Name']}"}
            for each in aws.api("s3").all("list_buckets", "Buckets", MaxBuckets=10000, **narrowed)
            if names is None or each["Name"] in names
        ]

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        found = []
        for bucket in map(self.convert, self.read_items(aws, None)):
            try:
                found.append(
                    bucket | {argument.name: SETTINGS[argument.name].read(aws, bucket["id"])}
                )
            except ProviderError as error:
                if error.code not in (*DENIED, *self.missing):
                    raise
                aws.warn(f"Could not check whether the bucket {bucket['id']} uses it: {error}")
        return found

    def check_name(self, name: str) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", name):
            raise InputError(f"No bucket is named {name!r}, and a new one needs {_NAME_RULE}.")

    def resolve(self, reader: Reader, wanted: BucketArgs, found: Resource | None) -> BucketArgs:
        aws = cast(Account, reader.cloud)
        if found and self.contradictions(reader, wanted, found):
            raise InputError(
                f"The bucket {found['name']} is in {found['region']}, and cannot move to "
                f"{aws.region}. Set `region: {found['region']}`, or use another name."
            )
        wanted = super().resolve(reader, wanted, found)
        for name, value in wanted.given(*SETTINGS).items():
            try:
                if value:
                    SETTINGS[name].request(aws, value)
            except InputError as error:
                raise InputError(f"Bad arguments: `{name}`: {error}.") from None
        if (
            not found
            and wanted.acl not in (None, "private")
            and wanted.object_ownership in (None, _OWNERS[0])
        ):
            raise InputError(
                "A new bucket allows an `acl` only with `object_ownership: ObjectWriter`."
            )
        if str(wanted.acl).startswith(("public", "authenticated")):
            aws.warn(f"`acl: {wanted.acl}` lets in anybody, from any AWS account.")
        topics = as_list((wanted.notifications or {}).get("TopicConfigurations", []))
        publishers.check(reader, [each["TopicArn"] for each in topics], "s3")
        return wanted

    def observe(self, reader: Reader, wanted: BucketArgs, found: Resource) -> Resource:
        return expiry.checked(self, reader, wanted, found, **losses.BY_ARGUMENT)

    def compare(self, wanted: BucketArgs, found: Resource, name: str) -> Changes:
        old, new = found.get(name), getattr(wanted, name)
        if name in _DOCUMENTS:
            return {} if same(old, new) else change(name, old, new)
        if name == "block_public_access" and blocks(old) == blocks(new):
            return {}
        return super().compare(wanted, found, name)

    def contradictions(self, reader: Reader, wanted: BucketArgs, found: Resource) -> Changes:
        aws = cast(Account, reader.cloud)
        elsewhere = found["region"] not in (None, aws.region)
        return change("region", found["region"], aws.region) if elsewhere else {}

    def planned(self, wanted: BucketArgs) -> Resource:
        return super().planned(wanted) | _NEW

    def plan_update(self, wanted: BucketArgs, found: Resource) -> Iterator[Step]:
        # S3 turns ACLs off only once the bucket's own is private.
        steps = super().plan_update(wanted, found)
        yield from sorted(steps, key=lambda it: it.arguments.get("object_ownership") == _OWNERS[0])

    def plan_delete(self, reader: Reader, wanted: BucketArgs, found: Resource) -> Iterator[Step]:
        yield self.delete_step(found, delete_data=wanted.delete_data)

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        """A dry run leaves out the objects that its earlier states would have deleted."""
        data = super().data_lost(reader, found)
        if data and reader.other_states(_OBJECT, "absent"):
            is_emptied = reader.check_ahead(lambda: self._would_be_empty(reader, found))
            return None if is_emptied else data
        return data

    def _would_be_empty(self, reader: Reader, bucket: Resource) -> bool:
        """A bucket that keeps versions is not emptied by deleting its objects."""
        aws, held = cast(Account, reader.cloud), reader.call(f"{_OBJECT}.list", bucket=bucket["id"])
        gone = (each["id"] for each in held if reader.is_gone(_OBJECT, each["id"]))
        keys = {key for each in gone for key in reader.call(f"{_OBJECT}.get", name=each)["keys"]}
        versions = aws.api("s3").each("list_object_versions", _VERSIONS, Bucket=bucket["id"])
        return not SETTINGS["versioning"].read(aws, bucket["id"]) and all(
            each["Key"] in keys and each["VersionId"] in (None, "null") for each in versions
        )

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        for name in SETTINGS.keys() - {"block_public_access"}:
            if not state.arguments[name] or state.arguments[name] in ("custom", "private"):
                state.arguments[name] = None
        return state

    def with_tags(self, aws: Account, params: Reply, tags: Mapping[str, str]) -> Reply:
        place = {} if aws.region == "us-east-1" else {"LocationConstraint": aws.region}
        shapes = aws.parameters("s3", "create_bucket")["CreateBucketConfiguration"].members
        configuration = place | tagging.as_parameter(shapes, tags)
        return params | {"CreateBucketConfiguration": configuration or None}

    def send_create(self, aws: Account, wanted: BucketArgs, params: Reply) -> Resource:
        bucket = self.create_once(aws, wanted.name, wanted.tags, {})
        # AWS's own defaults, which a compatible cloud may not have.
        SETTINGS["block_public_access"].write(aws, bucket["id"], True)
        SETTINGS["kms_key"].write(aws, bucket["id"], False)
        return bucket

    def write_tags(
        self,
        aws: Account,
        resources: Sequence[Resource],
        put: Mapping[str, str],
        remove: Sequence[str],
    ) -> None:
        for bucket in resources:
            write_tags(aws, bucket, put, remove)

    # In the order in which they are written: what permits a setting comes before it.
    set_block_public_access = _setter("block_public_access")
    set_object_ownership = _setter("object_ownership")
    set_kms_key = _setter("kms_key")
    set_versioning = _setter("versioning")
    set_acl = _setter("acl")
    set_policy = _setter("policy")
    set_lifecycle = _setter("lifecycle")
    set_cors = _setter("cors")
    set_website = _setter("website")
    set_logging = _setter("logging")
    set_notifications = _setter("notifications", *publishers.CALLS)
    set_replication = _setter("replication", "iam:PassRole")
    set_requester_pays = _setter("requester_pays")

    @operation()
    def listing(self, aws: Account) -> Reply:
        """Return the ``Buckets`` of all regions and their ``Owner``, as S3 lists them."""
        pages = aws.api("s3").all("list_buckets", "[@]", MaxBuckets=10000)
        buckets = [
            {**each, "CreationDate": str(each.get("CreationDate"))}
            for page in pages
            for each in page.get("Buckets", ())
        ]
        return {"Buckets": buckets, "Owner": pages[0].get("Owner")}

    @operation("PutObject", example="main-assets code.zip salt://code.zip")
    def upload(self, aws: Account, bucket: Found, key: Text, source: Name) -> str | None:
        """Put a file, by its path or its ``salt://`` URL, into the bucket. Returns its ETag."""
        body = aws.host.read_bytes(source, "source")
        return self.call(aws, "put_object", bucket, Key=key, Body=body).get("ETag")

    @operation("GetObject", example="main-assets code.zip")
    def etag(self, aws: Account, name: Name, key: Text) -> str | None:
        """Return the ETag of an object in any account's bucket, or None if none can be seen."""
        unseen = ("403", "404", "NoSuchKey", *DENIED, *self.missing)
        return aws.call("s3", "head_object", Bucket=name, Key=key, done=unseen).get("ETag")

    @operation("ListBucketVersions", "GetBucketVersioning")
    def data(self, aws: Account, bucket: Found) -> str | None:
        """Return in words what a delete of the bucket would lose, or None."""
        held = aws.api("s3").each("list_object_versions", _VERSIONS, Bucket=bucket["id"], MaxKeys=1)
        return "its objects" if next(held, None) else None

    @operation("DeleteObject", "DeleteObjectVersion", destroys="find_to_delete")
    def delete(self, aws: Account, name: Name, delete_data: Flag = False) -> Resource | None:
        """Delete the bucket, and with ``delete_data`` every version of its objects first."""
        if not (bucket := self.recall(aws, name)):
            return None
        # A bucket that is still written to never runs out. AWS then refuses the delete.
        ends = 0
        while delete_data and ends < _MOST_PASSES:
            page = self.call(aws, "list_object_versions", bucket, done=self.missing)
            if not (doomed := expression(_VERSIONS).search(page)):
                break
            ends += not page.get("IsTruncated")
            reply = self.call(
                aws, "delete_objects", bucket, Delete={"Objects": doomed, "Quiet": True}
            )
            for error in reply.get("Errors", ()):
                raise CloudError(
                    f"Cannot empty the bucket {name}: {error.get('Key')}: {error.get('Message')}"
                )
        return self.delete_and_wait(aws, bucket)
