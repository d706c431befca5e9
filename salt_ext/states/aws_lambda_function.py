"""Declare Lambda functions."""

from salt_ext.salt_io.states import states_of

_state = states_of("aws_lambda_function", globals())

present = _state("present")
absent = _state("absent")
