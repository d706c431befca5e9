"""Manage SNS topics. The code is in ``salt_ext/aws/sns/topic.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_sns_topic", globals())

get = _function("get")
list = _function("list")
create = _function("create")
configure = _function("configure")
set_subscriptions = _function("set_subscriptions")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
keys = _function("keys", internal=True)
