"""What launch templates and launch configurations share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, TypeVar

from salt_ext.aws.arguments import AwsArguments
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.launch import image, references, user_data
from salt_ext.aws.ec2.launch.machine import Machine, Spot
from salt_ext.aws.ec2.launch.place import WITHIN_VPC, other_vpc
from salt_ext.aws.kind import AwsKind
from salt_ext.core import registry
from salt_ext.core.dependents import dependent
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.fields import Argument, Place, Ref, Selector
from salt_ext.core.operation import operation
from salt_ext.core.plan import HIDDEN, Changes, change, part_differences, plain
from salt_ext.core.reader import Reader
from salt_ext.core.references import named_in
from salt_ext.core.resource import Resource, as_list
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Many, Name, Word

GROUPS = Ref("aws_security_group", enforced=False)
FIELDS = tuple(Machine.model_fields)
_PLAIN = ("image", "instance_type", "key_name", "kernel", "ramdisk", "assign_public_ip")
_PLAIN_TOO = ("placement_group", "monitoring", "ebs_optimized", "tenancy")
COMPARED = (
    *(*_PLAIN, *_PLAIN_TOO, "metadata_options", "instance_profile", "spot", "security_groups"),
    *("user_data", "volumes"),
)
"""The arguments that a source shows, once those of the user data have been assembled."""
_UNSET = {"monitoring": False, "ebs_optimized": False, "tenancy": "default"}
"""What a source that lacks the field launches with."""
_GROUP_PLACE = ("vpc", "subnets", "zones")


class Source(Machine):
    security_groups: Annotated[Many[Name] | None, GROUPS] = None
    """Exact names within the VPC, or ids."""
    vpc: Annotated[Name | None, WITHIN_VPC, Place, Selector] = None
    """Where `security_groups` are. Without it their names must be unique in the region."""


class SourceArgs(Source, AwsArguments):
    pass


S = TypeVar("S", bound=Source)
A = TypeVar("A", bound=SourceArgs)


def for_call(aws: Account, wanted: S) -> S:
    """AWS stores a wrong name without a word and fails only at launch, so all are looked up."""
    if wanted.image and image.is_id(wanted.image) and not aws.in_state:
        image.resolve(aws, wanted.image)
    return references.for_call(aws, wanted)


def spot_of(price: str | None, interruption: str | None = None) -> Reply:
    known = interruption if interruption in ("stop", "hibernate") else None
    return dict(plain(Spot.check({"max_price": price or None, "interruption": known})))


def _volume_changes(wanted: Source, found: Resource) -> Changes:
    """Return the devices that differ, each with only the keys that the state gives."""
    held = {each["device_name"]: each for each in found["volumes"]}
    disks = [
        {key: value for key, value in plain(disk).items() if key != "no_device" or value}
        for disk in wanted.volumes or ()
    ]
    unmet = [it for it in disks if not it.items() <= held.get(it["device_name"], {}).items()]
    olds = [held.get(it["device_name"], {}) for it in unmet]
    parts = [{k: was[k] for k in it if k in was} for was, it in zip(olds, unmet, strict=True)]
    return change("volumes", list(filter(None, parts)), unmet)


def _spot(spot: Spot, found: Resource) -> Resource | None:
    return {**(found.get("spot") or {}), **plain(spot)} if spot.enabled else None


def planned(wanted: Source, found: Resource) -> Resource:
    """``found`` once it has all that is wanted."""
    empty: Resource = {"metadata_options": {}, "volumes": [], "security_group_ids": []}
    after = found | {key: found.get(key) or value for key, value in empty.items()}
    after |= plain(wanted.given(*_PLAIN, *_PLAIN_TOO, "metadata_options", "volumes"))
    if wanted.instance_profile is not None:
        after["instance_profile"] = wanted.instance_profile or None
    if wanted.spot:
        after["spot"] = _spot(wanted.spot, found)
    if wanted.security_groups is not None:
        after["security_group_ids"] = sorted(plain(wanted.security_groups))
    if wanted.user_data is not None:
        after |= user_data.shown(wanted.user_data)
    return after


class SourceKind(AwsKind[A]):
    name_is_regional = True
    group_key: ClassVar[str]
    """Where an Auto Scaling group shows that it launches from one."""

    def resolve(self, reader: Reader, wanted: A, found: Resource | None) -> A:
        return references.for_plan(reader, wanted, found)

    def compare(self, wanted: A, found: Resource, name: str) -> Changes:
        new = getattr(wanted, name)
        match name:
            case "metadata_options":
                return part_differences(wanted, found, name)
            case "instance_profile":
                return change(name, found[name], new or None)
            case "spot":
                return change(name, found[name], _spot(new, found))
            case "security_groups":
                held = found["security_group_ids"]
                return {} if set(new) == set(held) else change(name, held, new)
            case "user_data":
                same = user_data.is_held(new, found)
                return {} if same else change(name, HIDDEN, user_data.CHANGED)
            case "volumes":
                return _volume_changes(wanted, found)
        default = {name: _UNSET[name]} if name in _UNSET and not found[name] else {}
        return super().compare(wanted, found | default, name)

    def check_type(self, reader: Reader, instance_type: str | None) -> None:
        if reader.batched or not instance_type:
            return
        try:
            known = reader.call(f"{self.name}.is_offered", instance_type=instance_type)
        except ProviderError as error:
            reader.cloud.warn(f"The instance type {instance_type} could not be checked: {error}")
            return
        if not known:
            raise InputError(
                f"No zone of this region offers the instance type {instance_type!r}. "
                "Check the spelling."
            )

    @operation("ec2:DescribeInstanceTypeOfferings", example="t3.micro")
    def is_offered(self, aws: Account, instance_type: Word) -> bool:
        """Return whether the region offers an instance type."""
        named = [{"Name": "instance-type", "Values": [instance_type]}]
        found = "InstanceTypeOfferings[].InstanceType"
        return instance_type in aws.ec2.all(
            "describe_instance_type_offerings", found, Filters=named
        )

    def in_other_vpc(self, reader: Reader, wanted: A, found: Resource) -> Changes:
        held = found["security_group_ids"]
        if not held or not (wanted.vpc or wanted.security_groups):
            return {}
        return other_vpc(reader, "security_groups", held, wanted.vpc, wanted.security_groups)

    def contradictions(self, reader: Reader, wanted: A, found: Resource) -> Changes:
        """It is where its security groups are, or where the group is that launches from it."""
        if changes := self.in_other_vpc(reader, wanted, found):
            return changes
        groups = registry.kind("aws_asg")
        for state in reader.other_states(groups.name, "absent"):
            place = {key: list(named_in(state.arguments, (key,))) for key in _GROUP_PLACE}
            meant = groups.arguments.model_construct(**place | {"vpc": "".join(place["vpc"])})
            for group in reader.matches(groups.name, state.name):
                if found["id"] in as_list(group[self.group_key]):
                    changes |= groups.contradictions(reader, meant, group)
        return changes

    def claims(self, wanted: A, found: Resource) -> Mapping[str, Any]:
        """Hidden arguments are not otherwise compared between states."""
        slot = f"the user data of {self.noun} {found.get('arn') or found['id']}"
        return {} if wanted.user_data is None else {slot: user_data.sha256(wanted.user_data) or ""}

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        """One that no group launches from needs nothing yet."""
        groups = registry.kind("aws_asg").find(aws)
        used = {each for group in groups for each in as_list(group[self.group_key]) if each}
        return list(self.list_(aws, sorted(used)))

    def as_holders(self, aws: Account, resources: list[Resource]) -> list[Resource]:
        groups = registry.kind("aws_asg")
        users = groups.find(aws, None, {self.group_key: [each["id"] for each in resources]})
        return [dependent(groups.name, each, groups.is_leaving(each)) for each in users]

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return survey.within.get("vpc_id") in (None, _home(survey.get, found))

    def exported(self, survey: Survey, found: Resource) -> State:
        if found["user_data_sha256"]:
            survey.notes.append(f"{found['id']}: its user data is left unmanaged.")
        home, groups = _home(survey.get, found), found["security_group_ids"]
        values = {
            **{key: found.get(key) for key in (*_PLAIN, *_PLAIN_TOO, "instance_profile", "spot")},
            "vpc": survey.handle("aws_vpc", home),
            "security_groups": survey.handles("aws_security_group", groups) if home else None,
            **{k: found.get(k) or None for k in ("metadata_options", "volumes", "instance_tags")},
            "tags": found.get("tags") or None,
        }
        name = survey.handle(self.name, found["id"]) or found["id"]
        return State(f"{self.name}.present", name, found["id"], values)


def _home(get: Callable[[str, str], Resource | None], found: Resource) -> str | None:
    groups: Sequence[str] = found["security_group_ids"]
    homes = {(get("aws_security_group", each) or {}).get("vpc_id") for each in groups}
    return homes.pop() if len(homes) == 1 else None
