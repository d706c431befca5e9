"""Manage Lambda functions. The code is in ``salt_ext/aws/serverless/lambda_function.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_lambda_function", globals())

get = _function("get")
list = _function("list")
create = _function("create")
deploy = _function("deploy")
set_configuration = _function("set_configuration")
set_permissions = _function("set_permissions")
set_event_sources = _function("set_event_sources")
wait_ready = _function("wait_ready")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
old_entries = _function("old_entries", internal=True)
take_over = _function("take_over", internal=True)
