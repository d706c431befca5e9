"""The engine is tested through the EC2 states, so it shares their fixtures."""

from tests.aws.conftest import converge, ec2, machine, refused, subnet, unchanged, vpc

__all__ = ["converge", "ec2", "machine", "refused", "subnet", "unchanged", "vpc"]
