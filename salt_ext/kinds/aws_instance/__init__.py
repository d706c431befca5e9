"""Plans for EC2 instances."""

from salt_ext.kinds.aws_instance.arguments import Wanted
from salt_ext.kinds.aws_instance.fleet import KIND, Instances

__all__ = ["KIND", "Instances", "Wanted"]
