"""A simulator of Google's Cloud TPU API, v1 and v2, and of the credentials that it takes."""

from salt_ext.sandbox.tpu.levers import Tpu

__all__ = ["Tpu"]
