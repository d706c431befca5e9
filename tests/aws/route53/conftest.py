from tests.aws.front import front

__all__ = ["front"]
