"""Target groups: moto keeps their settings, and the sandbox their targets."""

from typing import Any

from moto.elbv2.models import elbv2_backends

from salt_ext.sandbox.aws.balancing.pool import Pool
from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.ec2.instances import WATCHERS
from salt_ext.sandbox.aws.state import Region
from salt_ext.sandbox.aws.wire import AwsError, Json

_HEALTH = {
    "healthy": ("healthy", None, None),
    "unknown": ("unused", "Target.NotRegistered", "Target is not registered to the target group"),
    "draining": ("draining", "Target.DeregistrationInProgress", "Target is being deregistered"),
    "stopped": ("unused", "Target.InvalidState", "Target is in the stopped state"),
    "initial": ("initial", "Elb.RegistrationInProgress", "Target registration is in progress"),
    "unhealthy": ("unhealthy", "Target.FailedHealthChecks", "Health checks failed"),
    "idle": ("unused", "Target.NotInUse", "Target group is not configured to receive traffic"),
}


class Targets(Pool):
    def __init__(self, region: Region, group: Any, request: Json) -> None:
        super().__init__(region)
        self.group, self.request = group, request

    def drain_timeout(self) -> float:
        return int(self.group.attributes.get("deregistration_delay.timeout_seconds", 300))

    def key_of(self, target: Json) -> str:
        """One target may be registered on several ports."""
        port = target.get("Port")
        return target["Id"] if port in (None, self.group.port) else f"{target['Id']} {port}"

    @property
    def in_use(self) -> bool:
        """AWS checks no target's health until a listener forwards to the group."""
        backend = elbv2_backends[self.region.account][self.region.name]
        return backend._any_listener_using(self.group.arn)


def _not_found() -> AwsError:
    return AwsError("TargetGroupNotFound", "One or more target groups not found")


def find(context: Context, arn: str | None = None) -> Targets:
    arn = arn or context.need("TargetGroupArn")
    if arn not in context.region.targets or not context.sees(arn):
        raise _not_found()
    return context.region.targets[arn]


def _forget_dead(region: Region, machine: Any) -> None:
    if machine.state == "terminated":
        for pool in (*region.targets.values(), *region.balancers.values()):
            for key in [it for it in pool.members if it.partition(" ")[0] == machine.id]:
                del pool.members[key]


WATCHERS.append(_forget_dead)


@action("elbv2", "CreateTargetGroup")
def _create(context: Context) -> Json:
    request = {key: value for key, value in context.params.items() if key != "Tags"}
    for other in context.region.targets.values():
        if other.request == request:
            return {"TargetGroups": [other.group]}
    if not context.sees(vpc_id := request.get("VpcId", "")):
        raise AwsError("ValidationError", f"The VPC ID '{vpc_id}' is not found")
    result = context.moto()
    (group,) = result["TargetGroups"]
    context.region.targets[group.arn] = Targets(context.region, group, request)
    context.born("target_group", group.arn)
    return result


@action("elbv2", "DeleteTargetGroup")
def _delete(context: Context) -> None:
    """Deleting one that does not exist is no error."""
    if (arn := context.need("TargetGroupArn")) in context.region.targets:
        context.moto()
        del context.region.targets[arn]


def _link(backend: Any) -> None:
    """moto notes a group's balancers when a listener or a rule is created, and never again."""
    links = {
        (group_arn, arn)
        for arn, balancer in backend.load_balancers.items()
        for listener in balancer.listeners.values()
        for rule in listener.rules.values()
        for each in rule.actions
        for group_arn in backend._get_target_group_arns_from(each.data)
    }
    for group in backend.target_groups.values():
        group.load_balancer_arns = sorted(arn for used, arn in links if used == group.arn)


@action("elbv2", "DescribeTargetGroups")
def _describe(context: Context) -> Json:
    _link(context.backend("elbv2"))
    groups = context.moto()["TargetGroups"]
    seen = [group for group in groups if context.sees(group.arn)]
    if seen != groups and ("Names" in context.params or "TargetGroupArns" in context.params):
        raise _not_found()
    return {"TargetGroups": seen}


@action(
    "elbv2", "ModifyTargetGroup", "ModifyTargetGroupAttributes", "DescribeTargetGroupAttributes"
)
def _once_visible(context: Context) -> Json:
    find(context)
    return context.moto()


@action("elbv2", "AddTags", "RemoveTags", "DescribeTags")
def _tags(context: Context) -> Json:
    if len(arns := context.need("ResourceArns")) > 20:
        raise AwsError("ValidationError", "At most 20 resources can be named in one call.")
    for arn in arns:
        if ":targetgroup/" in arn:
            find(context, arn)
    return context.moto()


@action("elbv2", "RegisterTargets")
def _register(context: Context) -> None:
    pool, targets = find(context), context.need("Targets")
    for target in targets if pool.group.target_type == "instance" else ():
        machine = context.ec2.machines.get(target["Id"])
        if not (machine and machine.state == "running" and machine.vpc_id == pool.group.vpc_id):
            message = f"The target '{target['Id']}' is not a running instance in the group's VPC"
            raise AwsError("InvalidTarget", message)
    for target in targets:
        pool.register(context, pool.key_of(target), target.get("Port"))


@action("elbv2", "DeregisterTargets")
def _deregister(context: Context) -> None:
    pool = find(context)
    for target in context.need("Targets"):
        pool.deregister(context, pool.key_of(target))


@action("elbv2", "DescribeTargetHealth")
def _health(context: Context) -> Json:
    pool, found = find(context), []
    for target in [pool.key_of(it) for it in context.params.get("Targets", ())] or pool.members:
        health: str = pool.health(target)
        if health not in ("unknown", "draining") and not pool.in_use:
            health = "idle"
        port = (target in pool.members and pool.members[target].port) or pool.group.port
        fields = zip(("State", "Reason", "Description"), _HEALTH[health], strict=True)
        found.append(
            {
                "Target": {"Id": target.partition(" ")[0], "Port": port},
                "HealthCheckPort": port,
                "TargetHealth": dict(fields),
            }
        )
    return {"TargetHealthDescriptions": found}
