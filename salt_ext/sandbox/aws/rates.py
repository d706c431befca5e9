"""Request token buckets: EC2's for each region and action, and Route 53's for a whole account."""

from salt_ext.sandbox.aws.wire import AwsCall

# Each figure is a bucket's size, and the tokens that it gains in a second.
_READS, _UNBOUNDED_READS, _WRITES = (100, 20), (50, 10), (50, 5)
_ROUTE53 = (50, 10)
_REQUESTS = {
    "RunInstances": (5, 2),
    "StartInstances": (5, 2),
    "TerminateInstances": (100, 5),
    "CreateTags": (100, 10),
    "DeleteTags": (100, 10),
    "CreateNatGateway": (10, 1),
    "DeleteNatGateway": (10, 1),
}
_INSTANCES = {
    "RunInstances": (1000, 2),
    "StartInstances": (1000, 2),
    "StopInstances": (1000, 20),
    "TerminateInstances": (1000, 20),
}
# These have a smaller bucket for calls with no filter, id or page size.
_COSTLY = (
    "DescribeInstances",
    "DescribeInstanceStatus",
    "DescribeNetworkInterfaces",
    "DescribeSecurityGroups",
    "DescribeSnapshots",
    "DescribeSpotInstanceRequests",
    "DescribeVolumes",
)


def _costs(call: AwsCall) -> dict[str, tuple[int, int, int]]:
    """The tokens that a call takes from each of its buckets, with that bucket's figures."""
    if call.service != "ec2":
        return {"route53": (1, *_ROUTE53)} if call.service == "route53" else {}
    if call.name in _COSTLY and not any(call.params.values()):
        return {"unbounded": (1, *_UNBOUNDED_READS)}
    costs = {"requests": (1, *_REQUESTS.get(call.name, _WRITES if call.write else _READS))}
    if call.name in _INSTANCES:
        count = call.params.get("MaxCount") or len(call.params.get("InstanceIds", ()))
        costs["instances"] = (count, *_INSTANCES[call.name])
    return costs


class Buckets:
    def __init__(self) -> None:
        self._levels: dict[tuple[str, ...], tuple[float, float]] = {}
        """The tokens that were left in each bucket, and when."""

    def admit(self, account: str, call: AwsCall) -> bool:
        """Take a call's tokens, or none of them if a bucket has too few."""
        after: dict[tuple[str, ...], tuple[float, float]] = {}
        for bucket, (cost, size, refill) in _costs(call).items():
            narrowed = (call.region, call.name) if call.service == "ec2" else ()
            key = (account, bucket, *narrowed)
            left, then = self._levels.get(key, (size, call.at))
            left = min(size, left + max(call.at - then, 0) * refill)
            if left < cost:
                return False
            after[key] = (left - cost, call.at)
        self._levels |= after
        return True
