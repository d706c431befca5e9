"""Manage files and folders in buckets. The code is in ``salt_ext/aws/s3/object.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_s3_object", globals())

get = _function("get")
list = _function("list")
create = _function("create")
put = _function("put")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
