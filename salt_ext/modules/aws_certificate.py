"""Manage ACM certificates. The code is in ``salt_ext/aws/acm/certificate.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_certificate", globals())

get = _function("get")
list = _function("list")
create = _function("create")
wait_issued = _function("wait_issued")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
write_records = _function("write_records", internal=True)
set_marks = _function("set_marks", internal=True)
hand_over = _function("hand_over", internal=True)
