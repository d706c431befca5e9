"""Whether a member is serving. :func:`verdicts` decides that, for the plan, the wait and a roll."""

from collections.abc import Collection, Iterator, Mapping

from salt_ext.aws.autoscaling.asg import members, view
from salt_ext.aws.autoscaling.asg.highstates import Highstates
from salt_ext.aws.autoscaling.asg.launches import Launches
from salt_ext.aws.client import Account, Reply
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet

SERVING = "serving"
ACTIONS = (
    "elasticloadbalancing:DescribeInstanceHealth",
    "elasticloadbalancing:DescribeTargetHealth",
)

Verdicts = dict[str, str]
"""By instance id: ``serving``, or what keeps it from that."""


def own_verdicts(group: Resource) -> Verdicts:
    """As far as the group itself knows. A member that fails here fails :func:`verdicts` too."""
    return {
        it["id"]: (SERVING if it["healthy"] else "Unhealthy")
        if it["state"] == "InService"
        else it["state"]
        for it in group["instances"]
    }


def verdicts(aws: Account, group: Resource, highstates: Highstates | None = None) -> Verdicts:
    """A member serves if it meets every condition. One is read only while a member is left."""
    found, conditions = own_verdicts(group), _conditions(aws, group, highstates)
    while SERVING in found.values() and (condition := next(conditions, None)):
        known, otherwise = condition
        found |= {key: known.get(key, otherwise) for key, it in found.items() if it == SERVING}
    return found


def has_conditions(group: Resource) -> bool:
    """If not, :func:`own_verdicts` is the whole answer, and a plan need not ask."""
    return bool(group["load_balancers"] or group["target_group_arns"])


def _conditions(
    aws: Account, group: Resource, highstates: Highstates | None
) -> Iterator[tuple[Verdicts, str]]:
    """Each with its verdicts, and the verdict on a member that it does not know."""
    if highstates:
        yield highstates.obstacles(group["instances"]), SERVING
    for name in group["load_balancers"]:
        yield _of_balancer(aws, name), f"is not yet in {name}"
    for arn in group["target_group_arns"]:
        name = arn.split("/")[-2]
        yield _of_target_group(aws, arn, name), f"is not yet in {name}"


def _of_balancer(aws: Account, name: str) -> Verdicts:
    # Without ids: one that it does not know yet would fail the call with InvalidInstance.
    reply = aws.api("elb").describe_instance_health(
        LoadBalancerName=name, done=["LoadBalancerNotFound", "InvalidInstance"]
    )
    return {
        it["InstanceId"]: SERVING
        if it.get("State") == "InService" and "deregistration" not in it.get("Description", "")
        else _words(it, name)
        for it in reply.get("InstanceStates", ())
    }


def _of_target_group(aws: Account, arn: str, name: str) -> Verdicts:
    reply = aws.api("elbv2").describe_target_health(
        TargetGroupArn=arn, done=["TargetGroupNotFound"]
    )
    found = {}
    for item in reply.get("TargetHealthDescriptions", ()):
        health = item.get("TargetHealth", {})
        reason, text = health.get("Reason"), health.get("Description", "")
        # AWS checks no target of a group that no listener uses.
        idle = reason == "Target.NotInUse" and "Zone" not in text
        good = idle or health.get("State") == "healthy" or reason == "Target.HealthCheckDisabled"
        found[item["Target"]["Id"]] = SERVING if good else _words(health, name)
    return found


def _words(health: Reply, name: str) -> str:
    return f"is {health.get('State')} in {name}: {health.get('Description', '')}"


def shortfall(found: Mapping[str, str], among: list[Resource], wanted: int) -> str | None:
    """In words, if those of ``among`` that serve make up less capacity than ``wanted``."""
    waiting = [each for each in among if found.get(each["id"]) != SERVING]
    capacity = members.units(among) - members.units(waiting)
    reasons = [f"{each['id']} {found.get(each['id'], 'is not listed')}" for each in waiting[:3]]
    return "; ".join([f"{capacity} of {wanted} serving", *reasons]) if capacity < wanted else None


def expect(
    aws: Account, group: Resource, among: list[Resource], wanted: int, highstates: Highstates | None
) -> Verdicts:
    """For a probe: so much capacity of these members must serve. Returns the verdicts on all."""

    def checked(found: Verdicts) -> Verdicts:
        if missing := shortfall(found, among, wanted):
            raise NotYet(missing)
        return found

    if highstates:
        # First, since a hook or a health check may wait for what the highstate sets up.
        highstates.advance(group, among)
    # Nothing else is asked while the group itself says no.
    checked(own_verdicts(group))
    return checked(verdicts(aws, group, highstates))


def wait(
    aws: Account, group: Resource, past: Collection[str], highstates: Highstates | None
) -> Resource:
    launches = Launches(aws, past)

    def probe() -> Resource:
        found = view.read(aws, group)
        launches.check(found)
        expect(aws, found, members.active(found), found["desired_capacity"], highstates)
        if unsettled := members.leaving(found):
            raise NotYet(f"{unsettled} still to go")
        return found

    return aws.wait(f"Auto Scaling group {group['name']} to serve", probe, members.TIMEOUT)
