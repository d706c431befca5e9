"""What really exists, in every account and region."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from salt_ext.sandbox.aws.bridge import services_in_use
from salt_ext.sandbox.aws.ec2.kinds import KINDS
from salt_ext.sandbox.aws.state import State

NAMES = (
    *KINDS,
    *("role", "instance_profile", "policy", "launch_config", "asg", "elb", "target_group"),
    *("alarm", "record"),
)


class Item(NamedTuple):
    id: str
    names: tuple[str | None, ...]
    default: bool = False


def _backends(service: str) -> Iterator[Any]:
    """Those in use, without importing a service that nobody has called."""
    for each in services_in_use():
        if each.service_name == service:
            yield from (backend for _, _, backend in each.iter_backends())


def _named(names: Any) -> Iterator[Item]:
    return (Item(name, (name,)) for name in names)


def items(state: State, name: str) -> Iterator[Item]:
    for region in state.regions.values():
        if kind := KINDS.get(name):
            for key, thing in kind.store(region).items():
                if kind.alive(thing):
                    names = (region.tags(key).get("Name"), kind.own_name(thing))
                    yield Item(key, names, kind.default(thing))
        own = {"launch_config": region.launch_configs, "asg": region.groups}
        yield from _named({**own, "elb": region.balancers}.get(name, ()))
    for iam in _backends("iam"):
        if name == "role":
            yield from _named(role.name for role in iam.roles.values())
        elif name == "instance_profile":
            yield from _named(iam.instance_profiles)
        elif name == "policy":
            for arn, policy in iam.managed_policies.items():
                yield Item(arn, (policy.name,), ":iam::aws:" in arn)
    if name == "target_group":
        for elbv2 in _backends("elbv2"):
            yield from (Item(arn, (group.name,)) for arn, group in elbv2.target_groups.items())
    elif name == "alarm":
        for cloudwatch in _backends("cloudwatch"):
            yield from _named(cloudwatch.alarms)
    elif name == "record":
        for zone in (zone for route53 in _backends("route53") for zone in route53.zones.values()):
            for record in zone.rrsets:
                bare = record.name.rstrip(".")
                own_record = record.type in ("NS", "SOA") and bare == zone.name.rstrip(".")
                yield Item(f"{bare} {record.type}", (bare, f"{bare}."), own_record)
