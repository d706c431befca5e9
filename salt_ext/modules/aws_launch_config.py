"""
Manage launch configurations, which launch templates have superseded. The code is in
``salt_ext/aws/autoscaling/launch_config.py``.
"""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_launch_config", globals())

get = _function("get")
list = _function("list")
create = _function("create")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
is_offered = _function("is_offered", internal=True)
set_marks = _function("set_marks", internal=True)
leftover_marks = _function("leftover_marks", internal=True)
forget = _function("forget", internal=True)
