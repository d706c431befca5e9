"""Manage launch templates. The code is in ``salt_ext/aws/ec2/launch_template/``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_launch_template", globals())

get = _function("get")
list = _function("list")
get_version = _function("get_version")
create = _function("create")
add_version = _function("add_version")
set_default_version = _function("set_default_version")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
is_offered = _function("is_offered", internal=True)
set_marks = _function("set_marks", internal=True)
