"""
CenturyLink Cloud servers. The provider closed in 2023. The code is in ``salt_ext/clc/``.

A function that changes servers takes `name` (within `group`, by default `Default Group`) or
`server_ids`. It queues the work for all of them, waits for it, and returns them.
"""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("clc_server", globals())

get = _function("get")
list = _function("list")
create = _function("create")
delete = _function("delete")
start = _function("start")
stop = _function("stop")
resize = _function("resize")
set_description = _function("set_description")
set_custom_fields = _function("set_custom_fields")
set_policy = _function("set_policy")
get_policy = _function("get_policy")
add_public_ip = _function("add_public_ip")
get_public_ports = _function("get_public_ports")
set_public_ports = _function("set_public_ports")
get_group = _function("get_group")
get_network = _function("get_network")
dependents = _function("dependents")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
check_build = _function("check_build", internal=True)
settle = _function("settle", internal=True)
custom_field_ids = _function("custom_field_ids", internal=True)
set_marks = _function("set_marks", internal=True)
lacking_password = _function("lacking_password", internal=True)
set_password = _function("set_password", internal=True)
