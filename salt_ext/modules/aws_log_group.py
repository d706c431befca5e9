"""Manage log groups. The code is in ``salt_ext/aws/logs/log_group.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_log_group", globals())

get = _function("get")
list = _function("list")
create = _function("create")
set_retention = _function("set_retention")
set_kms_key = _function("set_kms_key")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
data = _function("data", internal=True)
set_marks = _function("set_marks", internal=True)
