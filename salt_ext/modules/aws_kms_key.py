"""Manage KMS keys. The code is in ``salt_ext/aws/kms/key.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_kms_key", globals())

get = _function("get")
list = _function("list")
create = _function("create")
restore = _function("restore")
set_alias = _function("set_alias")
set_description = _function("set_description")
set_enabled = _function("set_enabled")
set_rotation = _function("set_rotation")
set_policy = _function("set_policy")
snapshots = _function("snapshots")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
data = _function("data", internal=True)
set_marks = _function("set_marks", internal=True)
services = _function("services", internal=True)
