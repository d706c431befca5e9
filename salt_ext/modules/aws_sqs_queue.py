"""Manage SQS queues. The code is in ``salt_ext/aws/sqs/queue.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_sqs_queue", globals())

get = _function("get")
list = _function("list")
create = _function("create")
configure = _function("configure")
attributes = _function("attributes")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
data = _function("data", internal=True)
set_marks = _function("set_marks", internal=True)
