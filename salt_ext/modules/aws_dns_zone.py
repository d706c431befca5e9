"""Manage Route 53 hosted zones. The code is in ``salt_ext/aws/route53/dns_zone.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_dns_zone", globals())

get = _function("get")
list = _function("list")
create = _function("create")
set_comment = _function("set_comment")
set_vpcs = _function("set_vpcs")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
