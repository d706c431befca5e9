"""Manage IAM roles and their instance profiles. The code is in ``salt_ext/aws/iam/role/``."""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_iam_role", globals())

get = _function("get")
list = _function("list")
create = _function("create")
update = _function("update")
set_trust_policy = _function("set_trust_policy")
put_policy = _function("put_policy")
delete_policy = _function("delete_policy")
attach_policy = _function("attach_policy")
detach_policy = _function("detach_policy")
account_id = _function("account_id")
list_instance_profiles = _function("list_instance_profiles")
create_instance_profile = _function("create_instance_profile")
delete_instance_profile = _function("delete_instance_profile")
set_tags = _function("set_tags")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
policy_arn = _function("policy_arn", internal=True)
set_marks = _function("set_marks", internal=True)
