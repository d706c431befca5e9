"""
Files and folders in a bucket.

No API finds objects by their tags, and a folder is no object. So the resource is a parameter below
``/salt-ext/objects/``, which holds the marks. Which objects belong to it is in their own metadata.
The mark ``keys`` is a digest of the keys last put, which tells drift from a stranger's object.
"""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, cast

from pydantic import Field, model_validator

from salt_ext.aws.arguments import AwsArguments
from salt_ext.aws.arns import Arn
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kind import AwsKind
from salt_ext.aws.s3.uploads import Objects, Upload, content_type
from salt_ext.core import record
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Hidden, Ref, Required
from salt_ext.core.once import Attempt, CreateOnce
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Plan, Step, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, digest, mark_of
from salt_ext.core.values import Flag, Name, NotUnset, Text

_PATH = "/salt-ext/objects"
_CONTENT = ("source", "contents", "content_type", "cache_control")
_PUT = ("PutObject", "AbortMultipartUpload", "DeleteObject", "ssm:PutParameter")
_LONGEST_KEY = 1024
_MOST_SHOWN = 50
_Contents = Annotated[Text, NotUnset]


class ObjectArgs(AwsArguments):
    name: Name
    """The key or, for a folder, the prefix. `/` is the top of the bucket."""
    bucket: Annotated[
        Name | None, Ref("aws_s3_bucket", "name", scope=True, enforced=False), Required
    ] = None
    """The bucket."""
    source: Name | None = None
    """A file or a folder, by path or `salt://`. A file that leaves the folder is deleted."""
    contents: Annotated[_Contents | None, Hidden] = Field(None, repr=False)
    """The object's text, in place of `source`. It is never shown."""
    content_type: Name | None = None
    """Default: by the extension of each key."""
    cache_control: Name | None = None
    """The header `Cache-Control`, such as `max-age=300`."""

    @model_validator(mode="after")
    def _one_content(self) -> "ObjectArgs":
        if self.source and self.contents is not None:
            raise ValueError("give `source` or `contents`, not both")
        return self


class S3Object(AwsKind[ObjectArgs]):
    """
    Ensure that a bucket holds a file, a folder or some text. Only objects that it put are deleted.

    .. code-block:: yaml

        main-site:
          aws_s3_bucket.present: []

        robots.txt:
          aws_s3_object.present:
            - bucket: main-site
            - contents: 'User-agent: *'

    These change in place:

    .. code-block:: yaml

        robots.txt:
          aws_s3_object.present:
            - contents: 'Disallow: /'
            - content_type: text/plain; charset=utf-8
            - cache_control: max-age=300
    """

    name, noun, arguments = "aws_s3_object", "object", ObjectArgs
    service, key = "s3", "Key"
    outputs: ClassVar = dict.fromkeys(("id", "name", "bucket", "folder", "keys"))
    reads = ("ssm:GetParameter", "ssm:GetParametersByPath", "GetObject", "ListBucket")
    exportable = False
    """A state needs the content, which is in the files that it was put from."""

    # Reading

    def canonical_name(self, aws: Account, name: str) -> str:
        return name if name.startswith("s3://") else name.strip("/") or "/"

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        ssm, values = aws.api("ssm"), list[str]()
        for name in [""] if names is None else names:
            if name.startswith("s3://"):
                reply = ssm.get_parameter(Name=_path(*_parts(name)), done=["ParameterNotFound"])
                values += [reply["Parameter"]["Value"]] if reply else []
                continue
            path = f"{_PATH}/{digest(name)}" if name else _PATH
            values += ssm.all(
                "get_parameters_by_path", "Parameters[].Value", Path=path, Recursive=True
            )
        return [self.convert(json.loads(each)) for each in values]

    def convert(self, item: Reply) -> Resource:
        token = item["marks"].get("token")
        return {"id": _id(item["bucket"], item["name"]), **item, "token": token}

    @detail(*_CONTENT)
    def _objects(self, aws: Account, found: Resource, wanted: ObjectArgs | None) -> Resource:
        objects = _objects_of(aws, found)
        if wanted:
            return _differences(objects, _uploads(aws, wanted.but(name=found["name"])), found)
        heads = objects.heads(found["folder"])
        return {"keys": sorted(key for key, head in heads.items() if objects.is_own(key, head))}

    # Planning

    def prepare(self, reader: Reader, wanted: ObjectArgs) -> ObjectArgs:
        if arn := Arn.parse(wanted.name):
            wanted = wanted.but(name=_url_of(cast(Account, reader.cloud), arn, wanted.name))
        if wanted.name.endswith("/") and _is_one_file(reader, wanted):
            raise InputError(
                f"Only a folder can go to `{wanted.name}`. Give the file's whole key as the name."
            )
        if wanted.name.startswith("s3://"):
            bucket, name = _parts(wanted.name)
            if wanted.bucket not in (None, bucket):
                raise InputError(f"The name is in the bucket {bucket}, so leave `bucket` out.")
            return wanted.but(name=name, bucket=bucket)
        wanted.require("find an object", "bucket")
        return wanted.but(name=self.canonical_name(cast(Account, reader.cloud), wanted.name))

    def scope(self, reader: Reader, wanted: ObjectArgs) -> dict[str, Any]:
        """The bucket is not looked up, since our parameter may have outlived it."""
        return {"bucket": wanted.bucket}

    def resolve(self, reader: Reader, wanted: ObjectArgs, found: Resource | None) -> ObjectArgs:
        if wanted.source:
            wanted = wanted.but(source=reader.cloud.host.source(wanted.source, "source").pinned)
        return super().resolve(reader, wanted, found)

    def compare(self, wanted: ObjectArgs, found: Resource, name: str) -> Changes:
        if name not in ("source", "contents"):
            return {}
        changes: Changes = {}
        for key in ("added", "changed"):
            changes |= change(key, None, _some(found[key])) if found.get(key) else {}
        changes |= change("deleted", None, len(found["deleted"])) if found.get("deleted") else {}
        return changes

    def plan_create(self, wanted: ObjectArgs) -> Iterator[Step]:
        planned = {"bucket": wanted.bucket, "folder": False}
        yield self.create_step(wanted, "bucket", *_CONTENT, planned=planned)

    def plan_update(self, wanted: ObjectArgs, found: Resource) -> Iterator[Step]:
        if changes := self.changes(wanted, found, "source", "contents"):
            step = self.step("put", found, changes, **wanted.given(*_CONTENT))
            is_protected = mark_of(found, "protect") if wanted.protect is None else wanted.protect
            if found["deleted"] and is_protected:
                raise InputError(
                    f"{found['id']} is protected, and this change would delete "
                    f"{', '.join(_some(found['deleted']))}. To allow that, set `protect: False`."
                )
            ends = [(self.name, key) for key in found["deleted"]]
            yield replace(step, cuts=bool(ends), ends=ends)

    def finish(self, reader: Reader, wanted: ObjectArgs, plan: Plan) -> Plan:
        """Hold what is to be put against what is there, which no other hook may read."""
        is_new = any(step.action == "create" for step in plan.steps)
        if not is_new and not wanted.given(*_CONTENT):
            return plan
        aws, wanted = cast(Account, reader.cloud), self.resolve(reader, wanted, None)
        uploads = _uploads(aws, wanted)
        objects = Objects(aws, str(wanted.bucket), wanted.name, _home(aws))
        plan.claims = {f"the object {_id(objects.bucket, key)}": wanted.name for key in uploads}
        found = plan.resource or {}
        if is_new:
            is_planned_bucket = is_planned(reader.ref("aws_s3_bucket", objects.bucket))
            found = {"added": [*uploads]} if is_planned_bucket else _differences(objects, uploads)
        _check_overwrite(aws, found, bool(wanted.adopt))
        putting = [
            _id(objects.bucket, key) for key in found.get("added", []) + found.get("changed", [])
        ]
        fingerprint = _fingerprint(uploads)
        for index, step in enumerate(plan.steps):
            if step.action == "create":
                changes = step.changes | self.compare(wanted, found, "source")
                makes = [(kind, each | {"putting": putting}) for kind, each in step.makes]
                step = replace(step, changes=changes, makes=makes)
            else:
                step = self.also_makes(step, self.name, found | {"putting": putting})
            more = {"adopt": bool(wanted.adopt), "fingerprint": fingerprint}
            plan.steps[index] = replace(step, arguments=step.arguments | more)
        return plan

    def plan_absent(self, reader: Reader, wanted: ObjectArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        aws = cast(Account, reader.cloud)
        home = _home(aws, *matches[:1])
        objects = Objects(aws, str(wanted.bucket), wanted.name, home)
        is_unknown = not reader.matches(self.name, wanted.name, bucket=wanted.bucket)
        for key, head in objects.heads(False).items() if matches or is_unknown else ():
            if not objects.is_own(key, head):
                reader.cloud.warn(f"The object {key} is left alone: this state did not put it.")
                plan.outcome = "is left alone"
        return plan

    # Writing

    @operation(*_PUT, example="robots.txt main-site contents='User-agent: *'")
    def create(
        self,
        aws: Account,
        name: Name,
        bucket: Annotated[Resource, Ref("aws_s3_bucket")],
        source: Name | None = None,
        contents: _Contents | None = None,
        content_type: Name | None = None,
        cache_control: Name | None = None,
        adopt: Flag = False,
        fingerprint: Name | None = None,
    ) -> Resource:
        """
        Put a file, a folder or text. With ``adopt``, objects that others have put are overwritten.

        A plan passes the ``fingerprint`` of its files, so that no others are put in their place.
        """
        name = self.canonical_name(aws, name)
        given = dict(zip(_CONTENT, (source, contents, content_type, cache_control), strict=True))
        uploads = _uploads(aws, ObjectArgs.check({"name": name, **given}), fingerprint)
        objects = Objects(aws, bucket["id"], name, _home(aws))
        _check_overwrite(aws, _differences(objects, uploads), adopt)
        made = {"id": _id(bucket["id"], name)}

        def send(attempt: Attempt) -> list[str]:
            marks = record.naming({**aws.work.marks, "token": attempt.token}, made)
            new = {"bucket": bucket["id"], "name": name, "folder": name not in uploads}
            noted = {"home": objects.home, "keys": _digest_of(uploads)}
            _store(aws, new | {"marks": marks | noted}, sending=attempt.sending)
            return [made["id"]]

        where, conflicts = {"bucket": bucket["id"]}, ("ParameterAlreadyExists",)
        CreateOnce(self, aws, name, where, send, conflicts=conflicts, where=where).once()
        return self._put(aws, self.until(aws, made, "show"), uploads)

    @operation(*_PUT, example="s3://main-site/docs source=salt://docs")
    def put(
        self,
        aws: Account,
        found: Found,
        source: Name | None = None,
        contents: _Contents | None = None,
        content_type: Name | None = None,
        cache_control: Name | None = None,
        adopt: Flag = False,
        fingerprint: Name | None = None,
    ) -> Resource:
        """
        Put what differs, and delete those of its objects that the source lacks.

        ``adopt`` and ``fingerprint`` are as for ``create``.
        """
        given = dict(zip(_CONTENT, (source, contents, content_type, cache_control), strict=True))
        uploads = _uploads(aws, ObjectArgs.check({"name": found["name"], **given}), fingerprint)
        _check_overwrite(aws, _differences(_objects_of(aws, found), uploads, found), adopt)
        if (keys := _digest_of(uploads)) != mark_of(found, "keys"):
            # This comes first, or a killed run would leave objects that no later one looks for.
            is_folder = found["folder"] or found["name"] not in uploads
            marks = found["marks"] | {"keys": keys}
            _store(aws, found | {"folder": is_folder, "marks": marks}, Overwrite=True)
            found = self.until(aws, found, check=lambda it: mark_of(it, "keys") == keys)
        return self._put(aws, found, uploads)

    @operation("DeleteObject", "ssm:DeleteParameter", destroys="find_to_delete")
    def delete(self, aws: Account, name: Name, bucket: Name | None = None) -> Resource | None:
        """Delete the objects that were put under this name, and return what held them, or None."""
        found = self.recall(aws, name, {"bucket": bucket})
        return found and self.delete_and_wait(aws, found)

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        _objects_of(aws, found).delete(self.with_details(aws, found)["keys"])

        def is_sure(error: Any) -> bool:
            """NotFound means "deleted" only once the parameter is too old to be missed."""
            return error.code == "ParameterNotFound" and self.lag_left(aws, found["id"]) <= 0

        aws.api("ssm").delete_parameter(
            Name=_path(found["bucket"], found["name"]),
            done=is_sure,
            lagging=lambda error: error.code == "ParameterNotFound",
        )
        self.note_gone(aws, [found])
        return found

    def write_marks(
        self, aws: Account, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        marks = {key: it for key, it in found["marks"].items() if key not in remove}
        _store(aws, found | {"marks": {**marks, **put}}, Overwrite=True)

    def _put(self, aws: Account, found: Resource, uploads: Mapping[str, Upload]) -> Resource:
        """Pages go after what they may link to, and nothing is deleted until all is there."""
        objects = _objects_of(aws, found)
        work = _differences(objects, uploads, found)
        keys = [*work["added"], *work["changed"]]
        for key in sorted(keys, key=lambda it: uploads[it].content_type.startswith("text/html")):
            objects.put(key, uploads[key])
        objects.delete(work["deleted"])
        return found | {"keys": sorted(uploads)}


def _id(bucket: str, name: str) -> str:
    return f"s3://{bucket}/{name.strip('/')}"


def _parts(url: str) -> tuple[str, str]:
    bucket, _, name = url.removeprefix("s3://").partition("/")
    return bucket, name.strip("/") or "/"


def _url_of(aws: Account, arn: Arn, given: str) -> str:
    if elsewhere := arn.elsewhere(aws):
        raise InputError(f"{given} {elsewhere}. Correct it, `region` or `profile`.")
    if arn.region or not arn.match(r"s3:[^/]+/.*"):
        raise InputError(f"{given} is not the ARN of any object. Give one, or a key.")
    return f"s3://{arn.resource}"


def _path(bucket: str, name: str) -> str:
    return f"{_PATH}/{digest(name)}/{digest(bucket)}"


def _home(aws: Account, found: Resource | None = None) -> str:
    """The mark is preferred, since an account that has no STS goes by its access key."""
    return mark_of(found or {}, "home") or digest(aws.account(), aws.region)


def _objects_of(aws: Account, found: Resource) -> Objects:
    return Objects(aws, found["bucket"], found["name"], _home(aws, found))


def _digest_of(keys: Iterable[str]) -> str:
    return digest(sorted(keys))


def _is_one_file(reader: Reader, wanted: ObjectArgs) -> bool:
    """A source that cannot be read is reported later, and only if it is needed."""
    if wanted.source:
        with contextlib.suppress(InputError):
            return not reader.cloud.host.source(wanted.source, "source").is_folder
    return wanted.contents is not None


def _store(aws: Account, found: Resource, **params: Any) -> None:
    value = json.dumps({key: found[key] for key in ("bucket", "name", "folder", "marks")})
    # Parameter Store refuses two opening braces in a row, which a key may have.
    value = value.replace("{{", "\\u007b\\u007b")
    path = _path(found["bucket"], found["name"])
    aws.api("ssm").put_parameter(Name=path, Value=value, Type="String", **params)


def _uploads(aws: Account, wanted: ObjectArgs, fingerprint: str | None = None) -> dict[str, Upload]:
    """Return what each key should hold."""
    if wanted.contents is None:
        wanted.require("put an object that has no `contents`", "source")
        files: Mapping[str, Any] = aws.host.source(str(wanted.source), "source").files
    else:
        files = {"": wanted.contents.encode()}
    if "" in files and wanted.name == "/":
        raise InputError("Only a folder can go to `/`. Give the file's key as the name.")
    usual = "application/octet-stream" if wanted.source else "text/plain; charset=utf-8"
    uploads = {}
    for path, content in files.items():
        if len((key := f"{wanted.name}/{path}".strip("/")).encode()) > _LONGEST_KEY:
            raise InputError(f"The key {key[:60]}... has more than {_LONGEST_KEY} bytes.")
        own_type = wanted.content_type or content_type(key) or usual
        uploads[key] = Upload(content, own_type, wanted.cache_control)
    if fingerprint not in (None, _fingerprint(uploads)):
        raise InputError(f"The files of {wanted.source} have changed since the plan. Run again.")
    return uploads


def _fingerprint(uploads: Mapping[str, Upload]) -> str:
    return digest({key: each.sha256 for key, each in uploads.items()})


def _differences(
    objects: Objects, uploads: Mapping[str, Upload], found: Resource | None = None
) -> Resource:
    """
    Return the keys to write and to delete, and those to write that are not ours.

    Of these, a key that the state has put before has drifted. The others are ``taken``.
    """
    heads = objects.heads(objects.name not in uploads or bool(found and found["folder"]))
    own = {key for key, head in heads.items() if objects.is_own(key, head)}
    there = sorted(uploads.keys() & heads.keys())
    foreign = [key for key in there if key not in own]
    put_before = found and mark_of(found, "keys")
    is_drift = put_before in (_digest_of(uploads), _digest_of({*own, *foreign}))
    return {
        "added": sorted(uploads.keys() - heads.keys()),
        "changed": [key for key in there if key not in own or not uploads[key].is_in(heads[key])],
        "deleted": sorted(own - uploads.keys()),
        "foreign": foreign,
        "taken": [it for it in foreign if not is_drift or objects.is_another_states(it, heads[it])],
    }


def _check_overwrite(aws: Account, work: Resource, adopt: bool) -> None:
    if (refused := work.get("taken")) and not adopt:
        raise InputError(
            f"The bucket already holds {', '.join(_some(refused))}, which this state did not put. "
            "Use another name or, to overwrite that, set `adopt: True`."
        )
    if foreign := work.get("foreign"):
        aws.warn(f"This overwrites what somebody else has put: {', '.join(_some(foreign))}.")


def _some(keys: Sequence[str]) -> list[str]:
    rest = len(keys) - _MOST_SHOWN
    return [*keys[:_MOST_SHOWN], *([f"and {rest} more"] if rest > 0 else [])]
