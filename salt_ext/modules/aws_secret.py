"""Manage secrets in Secrets Manager. The code is in ``salt_ext/aws/secretsmanager/secret.py``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_secret", globals())

get = _function("get")
list = _function("list")
create = _function("create")
restore = _function("restore")
configure = _function("configure")
set_value = _function("set_value")
set_policy = _function("set_policy")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
data = _function("data", internal=True)
set_marks = _function("set_marks", internal=True)
