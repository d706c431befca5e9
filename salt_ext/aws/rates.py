"""
The request rates that AWS publishes.

EC2 has a bucket for each account, region and action. Route 53 has one for all of an account's
requests, whatever their action and region.
"""

from salt_ext.core.budget import Bucket

_SHARE = 0.8
"""The part of each bucket that we use, since requests that leave evenly may arrive in a bunch."""
_EC2 = {
    "RunInstances": (5, 2),
    "StartInstances": (5, 2),
    "TerminateInstances": (100, 5),
    "CreateTags": (100, 10),
    "DeleteTags": (100, 10),
    "CreateNatGateway": (10, 1),
    "DeleteNatGateway": (10, 1),
}
_EC2_READ, _EC2_UNFILTERED_READ, _EC2_WRITE = (100, 20), (50, 10), (50, 5)
_ROUTE53 = (50, 10)
_READS_A_SECOND = {
    "acm": {"DescribeCertificate": 10, "ListCertificates": 8, "ListTagsForCertificate": 10},
    "cloudwatch": {"DescribeAlarms": 9, "ListTagsForResource": 10},
    "dynamodb": {
        "DescribeContinuousBackups": 10,
        "DescribeTimeToLive": 10,
        "ListTagsOfResource": 10,
    },
    "logs": {"DescribeLogGroups": 10, "DescribeLogStreams": 25, "ListTagsForResource": 25},
    "resourcegroupstaggingapi": {"GetResources": 15},
    "secretsmanager": {"GetResourcePolicy": 50, "ListSecrets": 100},
    "sns": {"ListSubscriptionsByTopic": 30, "ListTagsForResource": 10, "ListTopics": 30},
    "ssm": {"DescribeParameters": 3, "GetParameter": 40},
}
"""The default quotas that threads can reach. One caller, who waits for each reply, hardly can."""
_BALANCER_READ = (40, 10)


def bucket_of(service: str, action: str, narrowed: bool, factor: float) -> Bucket | None:
    """
    Return the call's token bucket, or None where AWS publishes no rate.

    A call is ``narrowed`` if it has a filter, an id or a page size.
    """
    if service not in ("ec2", "route53") or not factor:
        return None
    if service == "route53":
        size, refill = _ROUTE53
    elif action.startswith(("Describe", "Get")):
        size, refill = _EC2_READ if narrowed else _EC2_UNFILTERED_READ
    else:
        size, refill = _EC2.get(action, _EC2_WRITE)
    return Bucket(size * _SHARE * factor, refill * _SHARE * factor)


def bucket_of_read(service: str, action: str, factor: float) -> Bucket | None:
    """Return the token bucket of a read that one of several threads makes, if it has a quota."""
    if service in ("elb", "elbv2"):
        size, refill = _BALANCER_READ
    else:
        size = refill = _READS_A_SECOND.get(service, {}).get(action, 0)
    return Bucket(size * _SHARE * factor, refill * _SHARE * factor) if size and factor else None


def is_account_wide(service: str) -> bool:
    """Return whether all of a service's actions, in all regions, take from one bucket."""
    return service == "route53"
