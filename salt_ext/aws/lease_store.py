"""Keeps a lease in an S3 object, through conditional writes."""

import copy
from email.utils import parsedate_to_datetime

from salt_ext.aws.client import Account
from salt_ext.core.errors import ProviderError
from salt_ext.core.lease import Stored

ACTIONS = ("s3:GetObject", "s3:PutObject", "s3:ListBucket")
"""Without ``ListBucket``, S3 answers AccessDenied for a key that does not exist."""
_OVERTAKEN = ("PreconditionFailed", "NoSuchKey")


class S3Store:
    def __init__(self, aws: Account, url: str) -> None:
        self.url = url
        bucket, _, key = url.removeprefix("s3://").partition("/")
        self._object = {"Bucket": bucket, "Key": key}
        # Its writes are not those of the state that happens to renew the lease.
        self._aws = copy.copy(aws)
        self._aws.writes = []

    def read(self) -> Stored | None:
        reply = self._aws.api("s3").get_object(done=["NoSuchKey"], **self._object)
        if not reply:
            return None
        now = reply["ResponseMetadata"]["HTTPHeaders"].get("date", "").partition(" GMT")[0]
        age = (
            (parsedate_to_datetime(f"{now} GMT") - reply["LastModified"]).total_seconds()
            if now
            else 0
        )
        # Both times are in whole seconds.
        return Stored(reply["Body"], reply["ETag"], age - 1)

    def write(self, content: bytes, over: str | None) -> str | None:
        condition = {"IfMatch": over} if over else {"IfNoneMatch": "*"}
        try:
            reply = self._aws.api("s3").put_object(
                lagging=lambda error: error.code == "ConditionalRequestConflict",
                Body=content,
                ContentType="application/json",
                **condition,
                **self._object,
            )
        except ProviderError as error:
            if error.code not in _OVERTAKEN:
                raise
            # A repeat after a lost reply is overtaken by its own first try.
            stored = self.read()
            return stored.version if stored and stored.content == content else None
        return str(reply["ETag"])
