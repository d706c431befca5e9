"""Manage Route 53 records. The code is in ``salt_ext/aws/route53/dns_record/``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_dns_record", globals())

get = _function("get")
list = _function("list")
create = _function("create")
get_zone = _function("get_zone")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
