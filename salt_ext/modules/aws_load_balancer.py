"""
Manage application and network load balancers. The code is in ``salt_ext/aws/elbv2/load_balancer/``.
"""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_load_balancer", globals())

get = _function("get")
list = _function("list")
create = _function("create")
wait_active = _function("wait_active")
attributes = _function("attributes")
listeners = _function("listeners")
set_listener = _function("set_listener")
delete_listener = _function("delete_listener")
set_subnets = _function("set_subnets")
set_security_groups = _function("set_security_groups")
set_ip_address_type = _function("set_ip_address_type")
set_attributes = _function("set_attributes")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
swap_certificate = _function("swap_certificate", internal=True)
set_marks = _function("set_marks", internal=True)
