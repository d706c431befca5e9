"""
Google Cloud TPUs: TPU VMs through API v2, and TPU nodes through the retired v1. The code is in
``salt_ext/gcp/``.

A function that changes a TPU waits for Google's operation, and fails with its error.
"""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("gcp_tpu", globals())

get = _function("get")
list = _function("list")
create = _function("create")
delete = _function("delete")
start = _function("start")
stop = _function("stop")
update = _function("update")
reimage = _function("reimage")
dependents = _function("dependents")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
check_offered = _function("check_offered", internal=True)
recreate = _function("recreate", internal=True)
settle = _function("settle", internal=True)
metadata_drift = _function("metadata_drift", internal=True)
set_marks = _function("set_marks", internal=True)
