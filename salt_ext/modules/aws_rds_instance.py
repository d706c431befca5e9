"""Manage RDS databases."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_rds_instance", globals())

get = _function("get")
list = _function("list")
create = _function("create")
modify = _function("modify")
set_subnets = _function("set_subnets")
set_parameters = _function("set_parameters")
reboot = _function("reboot")
create_snapshot = _function("create_snapshot")
get_snapshot = _function("get_snapshot")
finish_restore = _function("finish_restore")
check_offered = _function("check_offered")
wait = _function("wait")
delete_groups = _function("delete_groups")
data = _function("data")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
set_marks = _function("set_marks")
ref = _function("ref")
