"""Manage route tables. The code is in ``salt_ext/aws/ec2/route_table.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_route_table", globals())

get = _function("get")
list = _function("list")
create = _function("create")
set_route = _function("set_route")
delete_route = _function("delete_route")
associate = _function("associate")
disassociate = _function("disassociate")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
name_main = _function("name_main", internal=True)
set_marks = _function("set_marks", internal=True)
