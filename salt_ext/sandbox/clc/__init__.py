"""A simulator of CenturyLink Cloud's API v2."""

from salt_ext.sandbox.clc.levers import Clc

__all__ = ["Clc"]
