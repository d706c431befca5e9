"""Manage RDS subnet groups. The code is in ``salt_ext/aws/rds/subnet_group.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_rds_subnet_group", globals())

get = _function("get")
list = _function("list")
create = _function("create")
modify = _function("modify")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
