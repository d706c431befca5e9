"""Plans for Auto Scaling groups."""

from salt_ext.kinds.aws_asg.arguments import Wanted
from salt_ext.kinds.aws_asg.plan import KIND, AutoScalingGroup

__all__ = ["KIND", "AutoScalingGroup", "Wanted"]
