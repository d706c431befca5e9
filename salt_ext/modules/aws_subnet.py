"""Manage subnets. The code is in ``salt_ext/aws/ec2/subnet.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_subnet", globals())

get = _function("get")
list = _function("list")
zones = _function("zones")
create = _function("create")
set_map_public_ip = _function("set_map_public_ip")
add_ipv6 = _function("add_ipv6")
set_assign_ipv6 = _function("set_assign_ipv6")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
