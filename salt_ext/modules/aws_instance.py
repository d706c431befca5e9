"""
Manage EC2 instances. The code is in ``salt_ext/aws/ec2/instance/``.

Functions that act on instances take a ``name`` (or one id), or ``instance_ids``, and return a list.
"""

from salt_ext.salt_io.functions import functions_of

_function = functions_of("aws_instance", globals())

get = _function("get")
list = _function("list")
search = _function("search")
attributes = _function("attributes")
list_volumes = _function("list_volumes")
find_image = _function("find_image")
create = _function("create")
modify = _function("modify")
modify_volume = _function("modify_volume")
set_tags = _function("set_tags")
start = _function("start")
stop = _function("stop")
reboot = _function("reboot")
wait = _function("wait")
dependents = _function("dependents")
delete = _function("delete")
owned = _function("owned")
ref = _function("ref")

# Only salt-ext's own states call these.
list_leaving = _function("list_leaving", internal=True)
zones_offering = _function("zones_offering", internal=True)
architectures = _function("architectures", internal=True)
check_launch = _function("check_launch", internal=True)
set_marks = _function("set_marks", internal=True)
