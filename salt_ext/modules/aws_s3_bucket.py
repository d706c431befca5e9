"""Manage S3 buckets. The code is in ``salt_ext/aws/s3/bucket.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_s3_bucket", globals())

get = _function("get")
list = _function("list")
create = _function("create")
set_block_public_access = _function("set_block_public_access")
set_object_ownership = _function("set_object_ownership")
set_kms_key = _function("set_kms_key")
set_versioning = _function("set_versioning")
set_acl = _function("set_acl")
set_policy = _function("set_policy")
set_lifecycle = _function("set_lifecycle")
set_cors = _function("set_cors")
set_website = _function("set_website")
set_logging = _function("set_logging")
set_notifications = _function("set_notifications")
set_replication = _function("set_replication")
set_requester_pays = _function("set_requester_pays")
upload = _function("upload")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
listing = _function("listing", internal=True)
etag = _function("etag", internal=True)
data = _function("data", internal=True)
set_marks = _function("set_marks", internal=True)
