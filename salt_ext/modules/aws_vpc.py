"""Manage VPCs. The code is in ``salt_ext/aws/ec2/vpc.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_vpc", globals())

get = _function("get")
list = _function("list")
attributes = _function("attributes")
create = _function("create")
set_dns = _function("set_dns")
set_ipv6 = _function("set_ipv6")
share_tenancy = _function("share_tenancy")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
