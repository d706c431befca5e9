"""Reads, registers and deregisters the targets of a group, and waits for health and draining."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from salt_ext.aws import lag
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.elbv2.target_group.arguments import Target
from salt_ext.core import clock
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.finder import not_found
from salt_ext.core.plan import Resolved
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.wait import NotYet

READ = "DescribeTargetHealth"
HEALTH_TIMEOUT = 600.0
_DRAINING_TIMEOUT = 3700.0
"""A group's deregistration delay is an hour at most."""
_TAKES = {"instance": "instances", "ip": "IP addresses"}


class Registration(NamedTuple):
    """One target on one port. A Lambda function has no port."""

    id: str
    port: int | None


def read(aws: Account, group: Resource) -> list[Resource]:
    """Return each registered target with its state. A draining one is still listed."""
    reply = aws.api("elbv2").describe_target_health(
        TargetGroupArn=group["id"],
        done=lambda error: error.code == "TargetGroupNotFound" and not aws.window_left(group["id"]),
    )
    found = [
        {
            "id": item.get("Target", {}).get("Id"),
            "port": item.get("Target", {}).get("Port"),
            "state": health.get("State"),
            "reason": health.get("Reason"),
            "description": health.get("Description") or "",
        }
        for item in reply.get("TargetHealthDescriptions", ())
        for health in [item.get("TargetHealth", {})]
    ]
    return sorted(found, key=lambda it: (it["id"] or "", it["port"] or 0))


def registration_of(target: Resource) -> Registration:
    return Registration(target["id"], target["port"])


def staying(held: Iterable[Resource]) -> list[Registration]:
    """Return the registrations that are not on their way out."""
    return [registration_of(it) for it in held if not str(it["state"]).endswith("draining")]


def is_serving(target: Resource) -> bool:
    return bool(target["state"] == "healthy" or target["reason"] == "Target.HealthCheckDisabled")


def expanded(
    targets: Sequence[Target], target_type: str, instances: Callable[[str], list[Resource]]
) -> list[Target]:
    """Return the targets by their ids. An instance's name stands for all that have it."""
    found = []
    for each in targets:
        if each.sort not in (None, target_type if target_type in _TAKES else "arn"):
            raise InputError(
                f"The target {each.id} does not fit the `target_type` {target_type}, which takes "
                f"{_TAKES.get(target_type, 'an ARN')}. Correct one of the two."
            )
        if each.sort != "instance":
            found.append(each)
        elif matches := instances(each.id):
            found += [each.but(id=Resolved.to(it, each.id)) for it in matches]
        else:
            raise not_found("instance", each.id)
    return found


def on_ports(targets: Iterable[Target], group: Resource) -> list[Registration]:
    """Return the registrations of expanded targets. The default port is the group's."""
    return list(dict.fromkeys(Registration(it.id, it.port or group["port"]) for it in targets))


def register(aws: Account, group: Resource, wanted: Collection[Registration]) -> None:
    """Register those that the group lacks, and return once a read shows all of them."""
    if new := sorted(set(wanted) - set(staying(read(aws, group)))):
        end, of_references = clock.now() + aws.window, lag.of_references(aws)
        aws.api("elbv2").register_targets(
            TargetGroupArn=group["id"],
            Targets=_request(new),
            # The service learns late that a new instance is running.
            lagging=lambda it: (
                of_references(it) or (it.code == "InvalidTarget" and clock.now() < end)
            ),
        )

        def probe() -> None:
            if missing := set(new) - set(staying(read(aws, group))):
                raise NotYet(f"{min(missing).id} is not listed")

        aws.wait(f"target group {group['name']} to show its targets", probe, HEALTH_TIMEOUT)


def wait_healthy(aws: Account, group: Resource, wanted: Collection[Registration]) -> None:
    """Wait until all are healthy. AWS checks none while no listener forwards to the group."""
    # What has just started, or has just been given a listener, reads as unused for a moment.
    sure_at = clock.now() + aws.window

    def probe() -> None:
        held = {registration_of(each): each for each in read(aws, group)}
        for each in sorted(wanted):
            if not (found := held.get(each)):
                raise NotYet(f"{each.id} is not listed")
            idle = found["reason"] == "Target.NotInUse" and not group["load_balancer_arns"]
            if is_serving(found) or idle:
                continue
            if found["state"] == "unused" and clock.now() >= sure_at:
                raise CloudError(
                    f"The target group {group['name']} can send no traffic to {described(found)}."
                )
            raise NotYet(described(found))

    aws.wait(f"the targets of {group['name']} to be healthy", probe, HEALTH_TIMEOUT)


def deregister(aws: Account, group: Resource, going: Collection[Registration], wait: bool) -> None:
    """Deregister those that the group has. With ``wait``, return once they are drained."""
    if held := sorted(set(going) & set(staying(read(aws, group)))):
        # A repeat after a lost reply may find them gone. The wait below judges that.
        aws.api("elbv2").deregister_targets(
            TargetGroupArn=group["id"], Targets=_request(held), done=["InvalidTarget"]
        )

    def probe() -> None:
        left = [each for each in read(aws, group) if registration_of(each) in going]
        if left and (wait or staying(left)):
            raise NotYet(described(left[0]))

    aws.wait(f"the targets that leave {group['name']} to drain", probe, _DRAINING_TIMEOUT)


def described(target: Resource) -> str:
    """Return a target and its state in words, such as "i-1:80, unhealthy (Request timed out)"."""
    place = ":".join(str(it) for it in (target["id"], target["port"]) if it)
    why = f" ({target['description']})" if target["description"] else ""
    return f"{place}, {target['state']}{why}"


def _request(registrations: Iterable[Registration]) -> list[Reply]:
    return [without_none({"Id": str(it.id), "Port": it.port}) for it in registrations]
