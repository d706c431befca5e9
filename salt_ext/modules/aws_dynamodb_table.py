"""Manage DynamoDB tables. The code is in ``salt_ext/aws/dynamodb/table.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_dynamodb_table", globals())

get = _function("get")
list = _function("list")
create = _function("create")
configure = _function("configure")
set_indexes = _function("set_indexes")
set_ttl = _function("set_ttl")
set_recovery = _function("set_recovery")
wait = _function("wait")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
data = _function("data", internal=True)
set_marks = _function("set_marks", internal=True)
