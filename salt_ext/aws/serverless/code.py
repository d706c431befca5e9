"""A function's code: an archive that we build or are given, or an object in S3."""

import base64
import hashlib
import io
import posixpath
import re
import stat
import zipfile
from dataclasses import dataclass
from pathlib import Path

from salt_ext.aws.client import Account, Reply
from salt_ext.aws.failures import DENIED
from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource, digest, mark_of, without_none
from salt_ext.core.sources import Source

LARGEST_UPLOAD = 50 * 2**20
MARK = "code"
"""Says which object in S3 was deployed, and the digest that Lambda then showed."""
OLD_TAG = "salt-ext-code"
"""The first half of that mark, as ``boto_lambda`` wrote it through Cloud Control."""
_UNIX = 3
_MODULE_ENDINGS = {
    "python": r"(/__init__)?\.(pyc?|([^/]+\.)?so)",
    "nodejs": r"(\.[cm]?[jt]s|\.node|/.+)",
    "ruby": r"\.(rb|so)",
}
"""What may follow a module's path in the name of its file, for each family of runtimes."""


def archive(source: Source) -> bytes:
    """Return a folder as a zip whose bytes depend on its names and contents alone, or a zip."""
    if source.is_folder:
        # Builds of zlib differ in their output, so only what would not fit is compressed.
        content = _zipped(source.files, zipfile.ZIP_STORED)
        if len(content) > LARGEST_UPLOAD:
            content = _zipped(source.files, zipfile.ZIP_DEFLATED)
        return content
    try:
        names = _names_in(content := source.file.read_bytes())
    except zipfile.BadZipFile:
        raise InputError(
            f"The file {source.given} is not a zip. Give a zip, or the folder that holds the code."
        ) from None
    if not names:
        raise InputError(f"The zip {source.given} has no files.")
    return content


def check_handler(content: bytes, source: str, runtime: str, handler: str) -> None:
    """Lambda accepts a zip that lacks its handler, and then fails every invocation."""
    language = next((each for each in _MODULE_ENDINGS if runtime.startswith(each)), None)
    if not language or handler.startswith("/opt/"):
        return
    names, path = _names_in(content), _plain(handler.removeprefix("/var/task"))
    folder, slash, last = path.rpartition("/")
    if "." not in last or (path in names and last.endswith((".py", "js", ".rb"))):
        raise InputError(
            f"The `handler` {handler} needs a module and a function in it, as in `app.handler`."
        )
    if language == "python":
        module = path.rpartition(".")[0].replace(".", "/")
    else:
        module = folder + slash + last.partition(".")[0]
    pattern = re.escape(module) + _MODULE_ENDINGS[language]
    # A package of Node.js may map its paths freely, and a zip's entry may be a link to a folder.
    package = f"node_modules/{module.partition('/')[0]}/" if language == "nodejs" else None
    for name in names:
        is_in_package = package and name.startswith(package)
        if re.fullmatch(pattern, name) or is_in_package or f"{module}/".startswith(f"{name}/"):
            return
    deeper = sorted((each for each in names if re.fullmatch(f".+/{pattern}", each)), key=len)
    hint = f" It has {deeper[0]}." if deeper else ""
    raise InputError(
        f"The `handler` {handler} needs `{module}` at the top of {source}, which lacks such a "
        f"module for {runtime}.{hint} Correct `source` or `handler`."
    )


def _names_in(content: bytes) -> list[str]:
    """Return the paths of a zip's files."""
    with zipfile.ZipFile(io.BytesIO(content)) as zipped:
        return [_plain(each.filename) for each in zipped.infolist() if not each.is_dir()]


def _plain(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")).lstrip("/")


def sha256(content: bytes) -> str:
    """Return a digest in the form of Lambda's ``CodeSha256``."""
    return base64.b64encode(hashlib.sha256(content).digest()).decode()


def _zipped(files: dict[str, Path], compression: int) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as zipped:
        for name, path in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            # Salt's file server keeps no modes, and a custom runtime must be executable.
            entry.create_system, entry.external_attr = _UNIX, (stat.S_IFREG | 0o755) << 16
            zipped.writestr(entry, path.read_bytes(), compression)
    return buffer.getvalue()


@dataclass(frozen=True)
class InS3:
    """A zip that Lambda fetches itself. Its digest is not known beforehand."""

    bucket: str
    key: str
    version: str | None = None

    @classmethod
    def parse(cls, source: str | None) -> "InS3 | None":
        if not source or not source.startswith("s3://"):
            return None
        place, _, version = source.removeprefix("s3://").partition("?versionId=")
        bucket, _, key = place.partition("/")
        if not bucket or not key:
            raise InputError(
                f"`source` needs a bucket and a key, as in s3://builds/job.zip: {source}"
            )
        return cls(bucket, key, version or None)

    @property
    def parameters(self) -> Reply:
        return without_none(
            {"S3Bucket": self.bucket, "S3Key": self.key, "S3ObjectVersion": self.version}
        )

    def stamp(self, aws: Account) -> str:
        """Return a digest of where the object is and, if it can be seen, one of what is there."""
        place = digest(self.bucket, self.key, self.version)
        if self.version:
            return place
        unseen = ("403", "404", "NoSuchKey", "NoSuchBucket", *DENIED)
        head = aws.call("s3", "head_object", Bucket=self.bucket, Key=self.key, done=unseen)
        return f"{place}-{digest(head['ETag'])}" if head else place

    def is_deployed(self, aws: Account, function: Resource) -> bool:
        """An object that has been removed since it was deployed still counts."""
        held = mark_of(function, MARK) or function["tags"].get(OLD_TAG, "")
        stamp, _, shown = held.partition(" ")
        return stamp.startswith(self.stamp(aws)) and shown in ("", digest(function["code_sha256"]))
