"""A simulator of AWS: moto, and the behaviour that moto lacks."""

from salt_ext.sandbox.aws.service import Aws

__all__ = ["Aws"]
