"""Manage customer managed IAM policies. The code is in ``salt_ext/aws/iam/policy.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_iam_policy", globals())

get = _function("get")
list = _function("list")
create = _function("create")
document = _function("document")
set_document = _function("set_document")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
set_marks = _function("set_marks", internal=True)
