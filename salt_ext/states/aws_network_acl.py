"""Declare network ACLs."""

from salt_ext.salt_io.states import states_of

_state = states_of("aws_network_acl", globals())

present = _state("present")
absent = _state("absent", "Its subnets go back to the default ACL.")
