"""Target groups."""

from salt_ext.aws.elbv2.target_group.kind import TargetGroup

__all__ = ["TargetGroup"]
