"""Manage security groups. The code is in ``salt_ext/aws/ec2/security_group.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_security_group", globals())

get = _function("get")
list = _function("list")
create = _function("create")
authorize = _function("authorize")
revoke = _function("revoke")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
