"""Manage target groups. The code is in ``salt_ext/aws/elbv2/target_group/``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_target_group", globals())

get = _function("get")
list = _function("list")
create = _function("create")
attributes = _function("attributes")
health = _function("health")
register = _function("register")
deregister = _function("deregister")
hand_over = _function("hand_over")
set_health_check = _function("set_health_check")
set_attributes = _function("set_attributes")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
used_by = _function("used_by", internal=True)
