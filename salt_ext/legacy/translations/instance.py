"""``boto_ec2``: instances."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from salt_ext.core.look import Look
from salt_ext.core.resource import Resource
from salt_ext.core.values import Address, Flag, Lower, Many, Name, Word
from salt_ext.kinds.aws_instance import KIND, Instances, Wanted
from salt_ext.legacy.arguments import OldModel, OldState, OldTags
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations.devices import DeviceMap, Interface
from salt_ext.providers.aws.launch import Launch, UserData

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


class _Instance(Instances):
    def __init__(self, old: "Present", converging: Mapping[str, Any]) -> None:
        self._old = old
        self.create_only = tuple(field for field in Launch.model_fields if field not in converging)

    def scope(self, look: Look, wanted: Wanted) -> dict[str, Any]:
        several = len(look.matches(self.module, wanted.name)) > 1
        return super().scope(look, wanted) if several else {}

    def resolve(self, look: Look, wanted: Wanted, found: Resource | None) -> Wanted:
        if not found:
            vpc = look.maybe("aws_vpc", wanted.vpc)
            if vpc and not wanted.subnet and vpc.resource.get("is_default"):
                wanted = wanted.but(vpc=None)
        return super().resolve(look, wanted, found)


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
        )
        goal = self.target_state or "present"
        job.converge(_Instance(self, converging), goal, self.handle, native | converging)


class Absent(_Selecting):
    def perform(self, job: Job) -> None:
        job.converge(KIND, "absent", self.handle)
