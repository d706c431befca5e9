"""Declare files and folders in buckets."""

from salt_ext.salt_io.states import states_of

_state = states_of("aws_s3_object", globals())

present = _state("present")
absent = _state("absent")
