"""Manage RDS databases. The code is in ``salt_ext/aws/rds/instance.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_rds_instance", globals())

get = _function("get")
list = _function("list")
create = _function("create")
modify = _function("modify")
set_subnets = _function("set_subnets")
set_parameters = _function("set_parameters")
set_password = _function("set_password")
reboot = _function("reboot")
create_snapshot = _function("create_snapshot")
wait = _function("wait")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
get_snapshot = _function("get_snapshot", internal=True)
finish_restore = _function("finish_restore", internal=True)
check_offered = _function("check_offered", internal=True)
delete_groups = _function("delete_groups", internal=True)
data = _function("data", internal=True)
set_marks = _function("set_marks", internal=True)
