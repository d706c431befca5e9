"""Manage RDS parameter groups. The code is in ``salt_ext/aws/rds/parameter_group.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_rds_parameter_group", globals())

get = _function("get")
list = _function("list")
create = _function("create")
values = _function("values")
set_parameters = _function("set_parameters")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
