"""
The objects of one state: what they should hold, which are ours, and the calls that write them.

Each object that we put says so in its metadata, which S3 writes with the content and drops when
somebody else overwrites it. The metadata names the object itself, so a copy does not pass for ours.
"""

import contextlib
import functools
import hashlib
import io
import mimetypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from salt_ext.aws.arguments import chunks
from salt_ext.aws.client import Account, Reply
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import digest, without_none

PART_SIZE = 16 * 2**20
"""No more than one part of a file is in memory at once."""
_MOST_PARTS = 10000
_MISSING = ("404", "NoSuchKey", "NoSuchBucket")
_OWNER, _CONTENT = "salt-ext-owner", "salt-ext-sha256"
_TYPES = {
    **dict.fromkeys((".js", ".mjs"), "text/javascript"),
    **dict.fromkeys((".yaml", ".yml"), "application/yaml"),
    **{f".{each}": f"font/{each}" for each in ("otf", "ttf", "woff", "woff2")},
    **{f".{each}": f"image/{each}" for each in ("avif", "webp")},
    ".gz": "application/gzip",
    ".map": "application/json",
    ".md": "text/markdown",
    ".wasm": "application/wasm",
    ".webmanifest": "application/manifest+json",
    ".xml": "application/xml",
}
"""The common types that Python's table lacks, or that differ between its releases."""


def content_type(key: str) -> str | None:
    """Return the type for a key's extension. The machine's own tables are not asked."""
    return _types().get(PurePosixPath(key).suffix.lower())


@functools.cache
def _types() -> dict[str, str]:
    return mimetypes.MimeTypes().types_map[True] | _TYPES


@dataclass(frozen=True)
class Upload:
    """What one object should be."""

    content: Path | bytes = field(repr=False)
    content_type: str
    cache_control: str | None

    def open(self) -> BinaryIO:
        return (
            io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")
        )

    @functools.cached_property
    def sha256(self) -> str:
        total = hashlib.sha256()
        with self.open() as file:
            while part := file.read(PART_SIZE):
                total.update(part)
        return total.hexdigest()

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    @property
    def headers(self) -> Reply:
        return without_none({"ContentType": self.content_type, "CacheControl": self.cache_control})

    def is_in(self, head: Reply) -> bool:
        """An editor that keeps the metadata leaves the digest, so the size is compared too."""
        same_size = head.get("ContentLength", self.size) == self.size
        same_content = same_size and head["Metadata"].get(_CONTENT) == self.sha256
        return same_content and self.headers.items() <= head.items()


@dataclass(frozen=True)
class Objects:
    """The objects at one name in a bucket: that key and, for a folder, all below it."""

    aws: Account
    bucket: str
    name: str
    home: str
    """Stands for the state's account and region. A bucket can be reached from others too."""

    @property
    def prefix(self) -> str:
        return "" if self.name == "/" else f"{self.name}/"

    def heads(self, as_folder: bool) -> dict[str, Reply]:
        """Return the headers of each object by its key, whoever has put it."""
        heads = {} if self.name == "/" else {self.name: self._head(self.name)}
        for each in self._listing() if as_folder else ():
            # A listing has no metadata. So an object costs a call, but only one in a run.
            known = self.aws.memo.setdefault(self._memo_key(each["Key"]), {})
            if (version := (each.get("ETag"), each.get("LastModified"))) not in known:
                known[version] = self._head(each["Key"])
            heads[each["Key"]] = known[version]
        return {key: head for key, head in heads.items() if head}

    def is_own(self, key: str, head: Reply) -> bool:
        return bool(head["Metadata"].get(_OWNER) == self._owner(key))

    def is_another_states(self, key: str, head: Reply) -> bool:
        place = head["Metadata"].get(_OWNER, "").partition(".")[0]
        return place == digest(self.bucket, key) and not self.is_own(key, head)

    def put(self, key: str, upload: Upload) -> None:
        metadata = {_OWNER: self._owner(key), _CONTENT: upload.sha256}
        self.aws.memo.pop(self._memo_key(key), None)
        with upload.open() as file:
            if upload.size <= PART_SIZE:
                self._call("put_object", key, Body=file.read(), Metadata=metadata, **upload.headers)
                return
            part_size = max(PART_SIZE, upload.size // _MOST_PARTS + 1)
            parts = iter(functools.partial(file.read, part_size), b"")
            self._put_in_parts(key, parts, {"Metadata": metadata, **upload.headers})

    def delete(self, keys: Sequence[str]) -> None:
        for some in chunks(keys, 1000):
            doomed = {"Objects": [{"Key": key} for key in some], "Quiet": True}
            reply = self._call("delete_objects", None, Delete=doomed, done=_MISSING)
            for error in reply.get("Errors", ()):
                raise CloudError(f"Cannot delete {error.get('Key')}: {error.get('Message')}")

    def _put_in_parts(self, key: str, parts: Iterator[bytes], params: Reply) -> None:
        begun = self._call("create_multipart_upload", key, **params)
        call = functools.partial(self._call, key=key, UploadId=begun["UploadId"])
        try:
            sent = [
                {"PartNumber": n, "ETag": call("upload_part", PartNumber=n, Body=part)["ETag"]}
                for n, part in enumerate(parts, 1)
            ]
            # After a lost reply the upload is unknown. The read that follows tells how it ended.
            call(
                "complete_multipart_upload", MultipartUpload={"Parts": sent}, done=["NoSuchUpload"]
            )
        except BaseException:
            # S3 keeps the parts, and charges for them.
            with contextlib.suppress(CloudError):
                call("abort_multipart_upload")
            raise

    def _listing(self) -> list[Reply]:
        return self.aws.api("s3").all(
            "list_objects_v2", "Contents", Bucket=self.bucket, Prefix=self.prefix, done=_MISSING
        )

    def _head(self, key: str) -> Reply:
        head = self._call("head_object", key, done=_MISSING)
        metadata = {name.lower(): value for name, value in head.get("Metadata", {}).items()}
        return head and head | {"Metadata": metadata}

    def _call(self, call: str, key: str | None, **params: object) -> Reply:
        reply: Reply = getattr(self.aws.api("s3"), call)(Bucket=self.bucket, Key=key, **params)
        return reply

    def _owner(self, key: str) -> str:
        return f"{digest(self.bucket, key)}.{digest(self.name, self.home)}"

    def _memo_key(self, key: str) -> tuple[str, ...]:
        return ("aws_s3_object.head", self.bucket, key)
