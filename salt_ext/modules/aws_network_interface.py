"""Manage elastic network interfaces. The code is in ``salt_ext/aws/ec2/network_interface.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_network_interface", globals())

get = _function("get")
list = _function("list")
create = _function("create")
modify = _function("modify")
assign_ips = _function("assign_ips")
unassign_ips = _function("unassign_ips")
attach = _function("attach")
detach = _function("detach")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
