"""``boto_ec2``: instances."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from salt_ext.aws.ec2.elastic_ip import ElasticIp
from salt_ext.aws.ec2.instance import Instance, InstanceArgs
from salt_ext.aws.ec2.instance.request import Launch
from salt_ext.aws.ec2.launch.user_data import UserData
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Plan, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.values import Address, Flag, Lower, Many, Name, Word
from salt_ext.legacy.adoption import OldSelectors
from salt_ext.legacy.arguments import OldModel, OldState, OldTags, api_filters
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations import addresses
from salt_ext.legacy.translations.devices import DeviceMap, Interface, ignored_keys
from salt_ext.legacy.translations.images import image_named

_NOUN = "instance"
_HANDLES = ("instance_id", "instance_name")
ATTRIBUTES = {
    "instanceType": "instance_type",
    "kernel": "kernel",
    "ramdisk": "ramdisk",
    "userData": "user_data",
    "disableApiTermination": "termination_protection",
    "instanceInitiatedShutdownBehavior": "shutdown_behavior",
    "sourceDestCheck": "source_dest_check",
    "groupSet": "security_groups",
    "ebsOptimized": "ebs_optimized",
}
Shutdown = Annotated[Literal["stop", "terminate"], Lower]


class Attributes(OldModel):
    instanceType: Word | None = None
    kernel: Name | None = None
    ramdisk: Name | None = None
    userData: UserData | None = Field(None, repr=False)
    disableApiTermination: Flag | None = None
    instanceInitiatedShutdownBehavior: Shutdown | None = None
    sourceDestCheck: Flag | None = None
    groupSet: Many[Name] | None = None
    ebsOptimized: Flag | None = None


class _Instance(OldSelectors, Instance):
    narrowing = (_HANDLES,)
    not_narrowing = ("vpc", "subnet", "zone")
    """A place only tells namesakes apart, and without it those are ambiguous."""

    def __init__(self, old: "Present", converging: Mapping[str, Any]) -> None:
        self._old = old
        self.create_only = tuple(field for field in Launch.model_fields if field not in converging)

    def scope(self, reader: Reader, wanted: InstanceArgs) -> dict[str, Any]:
        several = len(reader.matches(self.name, wanted.name)) > 1
        return super().scope(reader, wanted) if several else {}

    def resolve(self, reader: Reader, wanted: InstanceArgs, found: Resource | None) -> InstanceArgs:
        if not found:
            vpc = reader.maybe("aws_vpc", wanted.vpc)
            if vpc and not wanted.subnet and vpc.resource.get("is_default"):
                wanted = wanted.but(vpc=None)
            if name := self._old.network_interface_name or self._old.network_interface_id:
                wanted = _on_interface(reader, wanted, name)
        return super().resolve(reader, wanted, found)

    def for_launch(self, reader: Reader, wanted: InstanceArgs) -> InstanceArgs:
        if not wanted.image and not self._old.image_name:
            raise InputError("To launch an instance, give `image_id` or `image_name`.")
        image = wanted.image or image_named(reader, self._old.image_name or "")
        return super().for_launch(reader, wanted.but(image=image))


def _on_interface(reader: Reader, wanted: InstanceArgs, name: str) -> InstanceArgs:
    """The interface has a subnet, groups and an address already, and the state may repeat them."""
    interface = reader.ref("aws_network_interface", name)
    held = interface.resource
    groups = reader.refs("aws_security_group", wanted.security_groups, vpc_id=held["vpc_id"])
    subnet = reader.maybe("aws_subnet", wanted.subnet, vpc_id=held["vpc_id"])
    agreement = {
        "subnet": subnet in (None, held["subnet_id"]),
        "security_groups": set(groups or ()) <= set(held["security_group_ids"]),
        "private_ip": wanted.private_ip in (None, held["private_ip"]),
    }
    for field in (field for field, agrees in agreement.items() if not agrees):
        raise InputError(f"`{field}` differs from what interface {name} has. Set it there.")
    first = {"NetworkInterfaceId": interface, "DeviceIndex": 0}
    return wanted.but(network_interfaces=[first], vpc=None, **dict.fromkeys(agreement))


class _Selecting(OldState):
    service = "ec2"

    instance_name: Name | None = None
    instance_id: Name | None = None

    @property
    def handle(self) -> str:
        return self.instance_id or self.instance_name or self.name


class Present(_Selecting):
    exclusive = (
        ("image_id", "image_name"),
        ("vpc_id", "vpc_name"),
        ("subnet_id", "subnet_name"),
        ("security_group_ids", "security_group_names"),
        ("instance_profile_arn", "instance_profile_name"),
        ("network_interfaces", "network_interface_name", "network_interface_id"),
        ("public_ip", "allocation_id", "allocate_eip"),
    )
    plain: ClassVar = {
        "image_id": "image",
        "placement": "zone",
        "kernel_id": "kernel",
        "ramdisk_id": "ramdisk",
        "vpc_name": "vpc",
        "vpc_id": "vpc",
        "monitoring_enabled": "monitoring",
        "subnet_name": "subnet",
        "subnet_id": "subnet",
        "private_ip_address": "private_ip",
        "disable_api_termination": "termination_protection",
        "instance_initiated_shutdown_behavior": "shutdown_behavior",
        "instance_profile_name": "instance_profile",
        "instance_profile_arn": "instance_profile",
        **{same: same for same in ("key_name", "user_data", "instance_type", "placement_group")},
        **{same: same for same in ("client_token", "tenancy", "ebs_optimized", "tags")},
    }
    reshaped: ClassVar = {
        "security_group_names": "security_groups",
        "security_group_ids": "security_groups",
        "security_groups": "security_groups",
        "block_device_map": "volumes",
    }

    image_id: Name | None = None
    image_name: Name | None = None
    tags: OldTags | None = None
    key_name: Name | None = None
    security_groups: Many[Name] | None = None
    user_data: UserData | None = Field(None, repr=False)
    instance_type: Word = "m1.small"
    placement: Word | None = None
    kernel_id: Name | None = None
    ramdisk_id: Name | None = None
    vpc_id: Name | None = None
    vpc_name: Name | None = None
    monitoring_enabled: Flag | None = None
    subnet_id: Name | None = None
    subnet_name: Name | None = None
    private_ip_address: Address | None = None
    block_device_map: DeviceMap | None = None
    disable_api_termination: Flag | None = None
    instance_initiated_shutdown_behavior: Shutdown | None = None
    placement_group: Name | None = None
    client_token: Name | None = None
    security_group_ids: Many[Name] | None = None
    security_group_names: Many[Name] | None = None
    additional_info: Any = None
    tenancy: Word | None = None
    instance_profile_arn: Name | None = None
    instance_profile_name: Name | None = None
    ebs_optimized: Flag | None = None
    network_interfaces: Many[Interface] | None = None
    network_interface_name: Name | None = None
    network_interface_id: Name | None = None
    public_ip: Address | None = None
    allocation_id: Name | None = None
    allocate_eip: Flag = False
    attributes: Attributes | None = None
    target_state: Annotated[Literal["running", "stopped"], Lower] | None = None

    @model_validator(mode="after")
    def _supported(self) -> "Present":
        if self.additional_info:
            raise ValueError("`additional_info` is not supported: EC2 reserves it; leave it out")
        return self

    def old_names(self) -> dict[str, str]:
        given = self.attributes.given(*ATTRIBUTES) if self.attributes else {}
        return super().old_names() | {ATTRIBUTES[key]: f"attributes.{key}" for key in given}

    def perform(self, job: Job) -> None:
        job.warnings += ignored_keys("block_device_map", self.block_device_map)
        groups = self.given("security_groups", "security_group_ids", "security_group_names")
        converging = self.attributes.renamed(ATTRIBUTES) if self.attributes else {}
        native = self.native(
            security_groups=[group for each in groups.values() for group in each] or None,
            # boto 2 kept a listed volume unless it was told otherwise.
            volumes=[
                device.native(name, delete_on_termination=False)
                for name, device in (self.block_device_map or {}).items()
            ],
            network_interfaces=[each.native() for each in self.network_interfaces or ()] or None,
            purge_tags=bool(self.tags),
            # `volume_present` would take a volume with the instance's name for its own.
            tag_volumes=False,
        )
        kind, address = _Instance(self, converging), self._given_address(job)
        result = job.converge(
            kind, self.target_state or "present", self.handle, native | converging
        )
        found = result["resource"]
        holder = {"instance": found["id"] if found and not is_planned(found["id"]) else self.handle}
        if address or self._lacks_address(job, found):
            name = address or addresses.own_name(self.handle, _NOUN)
            job.converge(ElasticIp(), "present", name, holder, "elastic_ip")

    def _given_address(self, job: Job) -> str | None:
        for argument, value in self.given("public_ip", "allocation_id").items():
            reader = job.reader()
            address = addresses.existing(reader, argument, value)
            addresses.check_free(reader, address, reader.find(Instance.name, self.handle))
            return value if is_planned(address["id"]) else str(address["id"])
        return None

    def _lacks_address(self, job: Job, found: Resource | None) -> bool:
        """An address is given only at launch, or by the run after one that was killed then."""
        if not self.allocate_eip or not found:
            return self.allocate_eip
        return bool(found.get("token")) and not job.reader().select(
            addresses.KIND, instance_id=found["id"]
        )


class _Termination(OldSelectors, Instance):
    narrowing = (_HANDLES, ("filters",))

    def __init__(self, old: "Absent") -> None:
        self._old = old

    def among(self, reader: Reader, wanted: InstanceArgs, lister: str) -> list[Resource]:
        matches = super().among(reader, wanted, lister)
        if not matches or not self._old.filters:
            return matches
        for key in (key for key, value in self._old.filters.items() if value in (None, [])):
            raise InputError(f"`filters` has no value for {key!r}. Give one, or '*' for any.")
        asked = reader.call("aws_instance.search", filters=api_filters(self._old.filters))
        return [each for each in matches if any(it["id"] == each["id"] for it in asked)]

    def plan_absent(self, reader: Reader, wanted: InstanceArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        if not self._old.release_eip:
            return plan
        found = plan.resource
        held = reader.select(addresses.KIND, instance_id=found["id"]) if found else []
        # An address on another interface stays with that interface.
        own = [each for each in held if found and each["public_ip"] == found["public_ip"]]
        return addresses.with_release(reader, plan, addresses.own_name(wanted.name, _NOUN), own)


class Absent(_Selecting):
    release_eip: Flag = False
    filters: dict[Name, Any] | None = None

    def perform(self, job: Job) -> None:
        job.converge(_Termination(self), "absent", self.handle)
