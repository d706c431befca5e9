"""Manage SNS topics."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_sns_topic", globals())

get = _function("get")
list = _function("list")
create = _function("create")
details = _function("details")
keys = _function("keys")
configure = _function("configure")
set_subscriptions = _function("set_subscriptions")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
set_marks = _function("set_marks")
ref = _function("ref")
