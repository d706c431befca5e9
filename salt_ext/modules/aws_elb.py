"""Manage classic load balancers. The code is in ``salt_ext/aws/elb/balancer.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_elb", globals())

get = _function("get")
list = _function("list")
create = _function("create")
attributes = _function("attributes")
policies = _function("policies")
health = _function("health")
set_listeners = _function("set_listeners")
put_policy = _function("put_policy")
delete_policy = _function("delete_policy")
set_listener_policies = _function("set_listener_policies")
set_backend_policies = _function("set_backend_policies")
set_subnets = _function("set_subnets")
set_zones = _function("set_zones")
set_security_groups = _function("set_security_groups")
set_health_check = _function("set_health_check")
set_attributes = _function("set_attributes")
register = _function("register")
deregister = _function("deregister")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
