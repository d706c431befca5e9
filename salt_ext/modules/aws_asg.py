"""Manage Auto Scaling groups. The code is in ``salt_ext/aws/autoscaling/asg/``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_asg", globals())

get = _function("get")
list = _function("list")
health = _function("health")
activities = _function("activities")
create = _function("create")
update = _function("update")
wait = _function("wait")
replace = _function("replace")
attach = _function("attach")
detach = _function("detach")
set_processes = _function("set_processes")
list_scaling_policies = _function("list_scaling_policies")
set_scaling_policies = _function("set_scaling_policies")
list_scheduled_actions = _function("list_scheduled_actions")
set_scheduled_actions = _function("set_scheduled_actions")
list_notifications = _function("list_notifications")
set_notifications = _function("set_notifications")
list_lifecycle_hooks = _function("list_lifecycle_hooks")
set_lifecycle_hooks = _function("set_lifecycle_hooks")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
awaiting_highstate = _function("awaiting_highstate", internal=True)
roll = _function("roll", internal=True)
restore_sizes = _function("restore_sizes", internal=True)
set_marks = _function("set_marks", internal=True)
