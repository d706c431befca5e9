"""Manage the account's own machine images. The code is in ``salt_ext/aws/ec2/image.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_image", globals())

get = _function("get")
list = _function("list")
search = _function("search")
create = _function("create")
wait = _function("wait")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
