"""Manage network ACLs. The code is in ``salt_ext/aws/ec2/network_acl.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_network_acl", globals())

get = _function("get")
list = _function("list")
create = _function("create")
set_rule = _function("set_rule")
delete_rule = _function("delete_rule")
associate = _function("associate")
disassociate = _function("disassociate")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
