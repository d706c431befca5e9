"""``boto_lc``."""

from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator
from salt.utils.yaml import safe_dump

from salt_ext.aws.autoscaling.launch_config import ConfigurationArgs, LaunchConfig
from salt_ext.aws.ec2.launch import source
from salt_ext.aws.ec2.launch.user_data import UserData
from salt_ext.aws.ec2.launch.user_data import check as check_user_data
from salt_ext.core.plan import Resolved, is_planned, plain
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest
from salt_ext.core.values import Document, Flag, Many, Name, Text, Word
from salt_ext.legacy.arguments import OldModel, OldState
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations.devices import DeviceMap, ignored_keys
from salt_ext.legacy.translations.images import image_named


class CloudInit(OldModel):
    boothooks: dict[Text, Text] | None = None
    scripts: dict[Text, Text] | None = None
    cloud_config: dict[str, Any] | None = None

    def mime(self) -> str:
        parts = [("cloud-boothook", text) for text in (self.boothooks or {}).values()]
        parts += [("x-shellscript", text) for text in (self.scripts or {}).values()]
        if self.cloud_config:
            parts.append(("cloud-config", safe_dump(plain(self.cloud_config))))
        # Not a random boundary: the create of a killed run is known by its request.
        message = MIMEMultipart(boundary=f"===={digest(parts)}==")
        for subtype, text in parts:
            message.attach(MIMEText(text, subtype))
        return message.as_string()


def _cloud_init(document: Any) -> Any:
    keys = TypeAdapter(Document).validate_python(document)
    return {"cloud_config" if key == "cloud-config" else key: part for key, part in keys.items()}


class _Configuration(LaunchConfig):
    create_only = (*source.FIELDS, "vpc")

    def __init__(self, image_name: str | None, subnets: list[str] | None) -> None:
        self._image_name, self._subnets = image_name, subnets

    def resolve(
        self, reader: Reader, wanted: ConfigurationArgs, found: Resource | None
    ) -> ConfigurationArgs:
        if found:
            return wanted
        if self._subnets and not wanted.vpc:
            vpc_id = reader.ref("aws_subnet", self._subnets[0]).resource["vpc_id"]
            wanted = wanted.but(vpc=Resolved.to({"id": vpc_id}, vpc_id))
        image = image_named(reader, self._image_name) if self._image_name else wanted.image
        if is_planned(image):
            return super().resolve(reader, wanted, found).but(image=image)
        return super().resolve(reader, wanted.but(image=image), found)


class Present(OldState):
    service = "asg"
    needed = (("image_id", "image_name"),)
    exclusive = (("vpc_id", "vpc_name"), ("user_data", "cloud_init"))
    plain: ClassVar = {
        "image_id": "image",
        "vpc_name": "vpc",
        "vpc_id": "vpc",
        "kernel_id": "kernel",
        "ramdisk_id": "ramdisk",
        "instance_monitoring": "monitoring",
        "instance_profile_name": "instance_profile",
        "associate_public_ip_address": "assign_public_ip",
        **{same: same for same in ("key_name", "security_groups", "user_data")},
        **{same: same for same in ("instance_type", "ebs_optimized")},
    }
    reshaped: ClassVar = {"block_device_mappings": "volumes", "spot_price": "spot"}

    image_id: Name | None = None
    image_name: Name | None = None
    key_name: Name | None = None
    vpc_id: Name | None = None
    vpc_name: Name | None = None
    security_groups: Many[Name] | None = None
    user_data: UserData | None = Field(None, repr=False)
    cloud_init: Annotated[CloudInit, BeforeValidator(_cloud_init)] | None = Field(None, repr=False)
    instance_type: Word = "m1.small"
    kernel_id: Name | None = None
    ramdisk_id: Name | None = None
    block_device_mappings: DeviceMap | None = None
    delete_on_termination: Flag = False
    instance_monitoring: Flag = False
    spot_price: Annotated[float, Field(gt=0)] | None = None
    instance_profile_name: Name | None = None
    ebs_optimized: Flag = False
    associate_public_ip_address: Flag | None = None

    @model_validator(mode="after")
    def _size(self) -> "Present":
        try:
            check_user_data(self.cloud_init.mime() if self.cloud_init else "")
        except ValueError as error:
            raise ValueError(f"`cloud_init` {error}") from None
        return self

    def converge(self, job: Job, part: str | None, subnets: list[str] | None) -> None:
        """``subnets`` tell in which VPC its groups are."""
        job.warnings += ignored_keys("block_device_mappings", self.block_device_mappings)
        native = self.native(
            user_data=self.cloud_init and self.cloud_init.mime(),
            spot=self.spot_price and {"max_price": self.spot_price},
            volumes=[
                device.native(name, delete_on_termination=self.delete_on_termination)
                for name, device in (self.block_device_mappings or {}).items()
            ]
            or None,
        )
        job.converge(_Configuration(self.image_name, subnets), "present", self.name, native, part)

    def perform(self, job: Job) -> None:
        self.converge(job, None, None)


class Absent(OldState):
    service = "asg"
    plain: ClassVar = {"vpc_name": "vpc", "vpc_id": "vpc", "security_groups": "security_groups"}

    vpc_id: Name | None = None
    vpc_name: Name | None = None
    security_groups: Many[Name] | None = None
    """These three are not old arguments: a namesake in another VPC is left alone."""

    def perform(self, job: Job) -> None:
        job.converge(LaunchConfig(), "absent", self.name, self.native())
