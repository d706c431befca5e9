"""Manage DHCP option sets. The code is in ``salt_ext/aws/ec2/dhcp_options.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_dhcp_options", globals())

get = _function("get")
list = _function("list")
create = _function("create")
associate = _function("associate")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
