"""Manage EBS volumes. The code is in ``salt_ext/aws/ec2/volume.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_volume", globals())

get = _function("get")
list = _function("list")
search = _function("search")
create = _function("create")
modify = _function("modify")
attach = _function("attach")
detach = _function("detach")
wait = _function("wait")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
