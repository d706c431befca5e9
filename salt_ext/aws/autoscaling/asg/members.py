"""A group's machines: which count, which are outdated, and ending them."""

from collections.abc import Collection, Iterable, Sequence

from salt_ext.aws.autoscaling import api
from salt_ext.aws.autoscaling.asg import view
from salt_ext.aws.client import Account
from salt_ext.aws.failures import DENIED
from salt_ext.core import registry
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.plan import Changes, change
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet, within

TIMEOUT = 900.0
INSTANCE = "aws_instance"


def active(group: Resource) -> list[Resource]:
    """Those that count towards the desired capacity."""
    return [it for it in group["instances"] if it["state"].startswith(("Pending", "InService"))]


def units(members: Iterable[Resource]) -> int:
    return sum(each["weight"] for each in members)


def heaviest(group: Resource) -> int:
    """The most capacity that one member, old or new, may stand for."""
    types = (group["mixed_instances_policy"] or {}).get("instance_types", ())
    return max((each.get("weight", 1) for each in (*group["instances"], *types)), default=1)


def cannot_grow(group: Resource) -> list[str]:
    """The suspended processes that keep a new machine from serving."""
    balanced = bool(group["load_balancers"] or group["target_group_arns"])
    needed = ["Launch", *["AddToLoadBalancer"] * balanced]
    return [each for each in needed if each in group["suspended_processes"]]


def leaving(group: Resource) -> int:
    """How many the group has yet to pick, after its desired capacity was lowered."""
    if "Terminate" in group["suspended_processes"]:
        return 0
    surplus = (units(active(group)) - group["desired_capacity"]) // heaviest(group)
    return int(max(min(surplus, sum(not it["protected"] for it in active(group))), 0))


def at_risk(group: Resource) -> list[str]:
    """Return the ids among which the group picks when it scales in."""
    return [each["id"] for each in active(group) if not each["protected"]]


def as_parts(aws: Account, ids: Sequence[str]) -> list[tuple[str, Resource]]:
    """Return members as the gate takes the parts of a direct call. Only EC2 knows their marks."""
    try:
        return [(INSTANCE, each) for each in registry.kind(INSTANCE).find(aws, ids)]
    except ProviderError as error:
        if error.code not in DENIED:
            raise
        return []


def version_number(version: str, template: Resource) -> str:
    """What a group's version of a template stands for now."""
    aliases = {"$Latest": template["latest_version"], "$Default": template["default_version"]}
    return str(aliases.get(version, version))


def source_of(aws: Account, group: Resource) -> Resource:
    """What a machine launched now would come from."""
    keys = ("launch_template_id", "launch_template_version", "launch_config")
    source = {key: group[key] for key in keys}
    if (version := source["launch_template_version"] or "").startswith("$"):
        template = registry.kind("aws_launch_template").need(aws, source["launch_template_id"])
        source["launch_template_version"] = version_number(version, template)
    return source


def outdated(group: Resource, source: Resource) -> list[str]:
    """An instance type may have a template of its own, whose versions are not ours to judge."""
    apart = set(group["launch_template_ids"]) - {group["launch_template_id"]}

    def differs(member: Resource) -> bool:
        # A version that the reply leaves out is no reason to end a machine.
        unknown = () if member["launch_template_version"] else ("launch_template_version",)
        return any(member[key] != source[key] for key in source if key not in unknown)

    return [
        it["id"] for it in active(group) if differs(it) and it["launch_template_id"] not in apart
    ]


def replacement(ids: list[str]) -> Changes:
    new = f"{len(ids)} new, each serving before an old one ends"
    return change("instances", ids, []) | change("replacements", None, new) if ids else {}


def terminate(aws: Account, group: Resource, instance_id: str) -> None:
    """
    End a member and lower the desired capacity with it. The group first drains it.

    A repeat could lower the capacity twice, so after a lost reply we read before we send again.
    """

    def has_left() -> bool:
        if any(each["id"] == instance_id for each in active(view.read(aws, group))):
            raise NotYet("still in service")
        return True

    for failures in range(1, aws.retry.tries + 1):
        try:
            aws.api("autoscaling").terminate_instance_in_auto_scaling_group(
                sending=lambda: None, InstanceId=instance_id, ShouldDecrementDesiredCapacity=True
            )
            return
        except ProviderError as error:
            if not (error.uncertain or api.is_missing(error)):
                raise
            if within(aws.window, f"{instance_id} to leave {group['name']}", has_left):
                return
            if failures == aws.retry.tries or not (error.uncertain or failures == 1):
                raise
            aws.retry.pause(failures)


def wait_until_left(aws: Account, group: Resource, ids: Collection[str]) -> None:
    def probe() -> None:
        if left := [it for it in view.read(aws, group)["instances"] if it["id"] in ids]:
            raise NotYet(", ".join(f"{it['id']} {it['state']}" for it in left[:5]))

    if ids:
        aws.wait(f"instances of {group['name']} to drain and end", probe, TIMEOUT)


def check_drainable(group: Resource) -> None:
    if kept := [
        it["id"] for it in group["instances"] if it["protected"] or "Standby" in it["state"]
    ]:
        raise InputError(
            f"Auto Scaling group {group['name']} cannot be drained: {', '.join(kept)} are "
            "protected from scale-in or in standby. Release them, or set `force: True`."
        )


def drain(aws: Account, group: Resource) -> None:
    check_drainable(group)
    if "Terminate" in group["suspended_processes"]:
        api.on_group(aws, "resume_processes", group, ScalingProcesses=["Terminate"])

    def probe() -> None:
        found = view.kind().find_one(aws, group["name"])
        if not found or found["state"] == "deleting":
            return
        # On every poll, since a scheduled action may raise the sizes again.
        if found["max_size"]:
            api.on_group(
                aws, "update_auto_scaling_group", group, MinSize=0, MaxSize=0, DesiredCapacity=0
            )
        if left := found["instances"]:
            raise NotYet(", ".join(f"{it['id']} {it['state']}" for it in left[:5]))

    aws.wait(f"Auto Scaling group {group['name']} to drain", probe, TIMEOUT)
