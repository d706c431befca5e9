"""
Manage a resource of any type that AWS Cloud Control serves. The code is in
``salt_ext/aws/control/``.
"""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_resource", globals())

schema = _function("schema")
get = _function("get")
list = _function("list")
create = _function("create")
update = _function("update")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
forget = _function("forget", internal=True)
