"""Launch configurations. They cannot change, and have no tags."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from pydantic import model_validator

from salt_ext.aws import lag
from salt_ext.aws.autoscaling import api
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2 import disks
from salt_ext.aws.ec2.launch import image, references, source, user_data
from salt_ext.aws.ec2.launch.machine import MetadataOptions
from salt_ext.aws.iam import instance_profile
from salt_ext.core import record
from salt_ext.core.errors import CloudError, ProviderError, Unreachable
from salt_ext.core.operation import operation
from salt_ext.core.plan import Changes, Plan, Step, change, plain
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, digest, is_ours
from salt_ext.core.values import Name

_PLAIN = {
    "image": "ImageId",
    "instance_type": "InstanceType",
    "key_name": "KeyName",
    "kernel": "KernelId",
    "ramdisk": "RamdiskId",
    "tenancy": "PlacementTenancy",
}
_MARKS = "/salt-ext/launch-configurations"


class Configuration(source.Source):
    @model_validator(mode="after")
    def _supported(self) -> "Configuration":
        spot, options = self.spot and self.spot.enabled and self.spot, self.metadata_options
        beyond = {
            "`placement_group`": self.placement_group,
            "`tenancy: host`": self.tenancy == "host",
            "`spot` without `max_price`": spot and not spot.max_price,
            "`spot.interruption`": spot and spot.interruption != "terminate",
            "a volume's `kms_key`": any(disk.kms_key for disk in self.volumes or ()),
            "`http_protocol_ipv6`": options and options.http_protocol_ipv6,
            "`instance_metadata_tags`": options and options.instance_metadata_tags,
        }
        if used := [what for what, given in beyond.items() if given]:
            raise ValueError(f"a launch configuration cannot have {used[0]}; use a launch template")
        return self

    def check_creation(self) -> None:
        self.require("create a launch configuration", "image", "instance_type")

    def to_api(self) -> Reply:
        mappings = [
            disk.to_api() | ({"NoDevice": True} if disk.no_device else {})
            for disk in self.volumes or ()
        ]
        return {
            **{_PLAIN[field]: value for field, value in self.given(*_PLAIN).items()},
            "SecurityGroups": plain(self.security_groups) or None,
            "AssociatePublicIpAddress": self.assign_public_ip,
            "IamInstanceProfile": self.instance_profile or None,
            "UserData": self.user_data or None,
            "InstanceMonitoring": None if self.monitoring is None else {"Enabled": self.monitoring},
            "EbsOptimized": self.ebs_optimized,
            "SpotPrice": self.spot.max_price if self.spot and self.spot.enabled else None,
            "MetadataOptions": (self.metadata_options and self.metadata_options.to_api()) or None,
            "BlockDeviceMappings": mappings or None,
        }


class ConfigurationArgs(Configuration, source.SourceArgs):
    pass


def _computed(item: Reply) -> Resource:
    profile, price = item.get("IamInstanceProfile", ""), item.get("SpotPrice")
    return {
        **{field: item.get(key) or None for field, key in _PLAIN.items()},
        "instance_profile": instance_profile.name_of(profile) or None,
        **user_data.shown_of_reply(item.get("UserData")),
        "spot": source.spot_of(price) if price else None,
        "metadata_options": MetadataOptions.from_api(item.get("MetadataOptions")),
        "volumes": disks.from_api(item.get("BlockDeviceMappings", ())),
        "created": item["CreatedTime"].isoformat() if "CreatedTime" in item else None,
    }


class LaunchConfig(source.SourceKind[ConfigurationArgs], api.ScalingKind[ConfigurationArgs]):
    """
    Ensure that a launch configuration exists. It cannot change: give new settings a new name.

    AWS accounts made since October 2024 cannot create one. Use ``aws_launch_template`` there.
    It has no tags, so the marks that say who made it, and those of ``stack`` and ``protect``, go
    into an SSM parameter under ``/salt-ext/launch-configurations``.

    .. code-block:: yaml

        web-1:
          aws_launch_config.present:
            - image: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64
            - instance_type: t3.micro
    """

    name, noun, arguments = "aws_launch_config", "launch configuration", ConfigurationArgs
    marks_follow_create = True
    key, group_key = "LaunchConfigurationName", "launch_config"
    reading = api.reading(
        "describe_launch_configurations", "LaunchConfigurations", key, "launchConfiguration"
    )
    outputs: ClassVar = {
        "arn": "LaunchConfigurationARN",
        "security_group_ids": "sort(SecurityGroups || `[]`)",
        "assign_public_ip": "AssociatePublicIpAddress",
        "monitoring": "InstanceMonitoring.Enabled",
        "ebs_optimized": "EbsOptimized || `false`",
        **dict.fromkeys(_computed({})),
    }
    creation = Create(
        "create_launch_configuration",
        None,
        "LaunchConfigurationExists",
        name=key,
        conflicts=("AlreadyExists",),
    )
    deletion = Delete("delete_launch_configuration", "LaunchConfigurationDeleted")
    reads = ("DescribeAutoScalingGroups", "ssm:GetParametersByPath")
    calls = (*(it if ":" in it or "." in it else f"ec2:{it}" for it in references.CALLS),)
    calls += ("ec2:DescribeSubnets", "ssm:PutParameter", "ssm:DeleteParameter")
    absent_operations = ("leftover_marks", "forget")
    guarded = True

    def convert(self, item: Reply) -> Resource:
        return super().convert(item) | _computed(item)

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        return _with_marks(aws, super().read(aws, names, where))

    def plan_absent(
        self, reader: Reader, wanted: ConfigurationArgs, matches: list[Resource]
    ) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        if not matches:
            left = reader.call(f"{self.name}.leftover_marks", name=wanted.name)
            if left and left.get("stack") == wanted.stack:
                changes = change("marks", left, None)
                plan.steps.append(Step(f"{self.name}.forget", {"name": wanted.name}, changes))
        return plan

    def resolve(
        self, reader: Reader, wanted: ConfigurationArgs, found: Resource | None
    ) -> ConfigurationArgs:
        # A parameter or a pattern only chooses the image of a new one, since none can change.
        if found and wanted.image and not image.is_id(wanted.image) and not wanted.replace:
            wanted = wanted.but(image=None)
        return super().resolve(reader, wanted, found)

    def contradictions(self, reader: Reader, wanted: ConfigurationArgs, found: Resource) -> Changes:
        """One that salt-ext did not make must also have each setting that needs no look-up."""
        changes = super().contradictions(reader, wanted, found)
        if is_ours(found):
            return changes
        unresolved = ["security_groups", "instance_profile", "key_name", "user_data"]
        unresolved += ["image"] * bool(wanted.image and not image.is_id(wanted.image))
        return changes | self.immovable(wanted.but(**dict.fromkeys(unresolved)), found)

    def immovable(self, wanted: ConfigurationArgs, found: Resource) -> Changes:
        return self.changes(wanted, found, *source.COMPARED)

    def validate(self, reader: Reader, wanted: ConfigurationArgs) -> None:
        # AWS judges a plain create itself, but a replace has deleted the old one by then.
        if wanted.replace:
            self.check_type(reader, wanted.instance_type)

    def plan_create(self, wanted: ConfigurationArgs) -> Iterator[Step]:
        self.check_name(wanted.name)
        wanted.check_creation()
        planned = source.planned(wanted, self.planned(wanted))
        yield self.create_step(wanted, *source.FIELDS, planned=planned)

    @operation("iam:PassRole", example="web-1 image=ami-0abc instance_type=t3.micro")
    def create(self, aws: Account, name: Name, **settings: Any) -> Resource:
        """Create a launch configuration. The settings are those of ``present``."""
        wanted = Configuration.check(settings)
        self.check_name(name)
        wanted.check_creation()
        wanted = source.for_call(aws, wanted)
        params, late = wanted.to_api(), lag.of_references(aws, wanted.instance_profile)
        try:
            found = self.create_once(aws, name, None, params, late, request=params)
        except ProviderError as error:
            if error.code != "UnsupportedOperation":
                raise
            raise CloudError(
                f"{error} AWS accounts made since October 2024 cannot create launch "
                "configurations. Declare an `aws_launch_template`, which takes the same arguments."
            ) from None
        return self._mark_new(aws, found)

    def _mark_new(self, aws: Account, found: Resource) -> Resource:
        marks = record.naming({**aws.work.marks, "token": str(uuid.uuid4())}, found)
        try:
            return dict(self.set_marks(aws, found, marks))
        except (ProviderError, Unreachable) as error:
            if not _works_without_ssm(aws, error):
                raise
            aws.warn(
                f"Nothing shows that salt-ext made the {self.noun} {found['name']}, so a replace "
                f"or a destroy will need `adopt`. {error}"
            )
            return found

    def write_marks(
        self, aws: Account, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        held = {**found.get("marks", {}), **put}
        marks = {key: value for key, value in held.items() if key not in remove}
        value = json.dumps({"arn": found["arn"], "marks": marks})
        aws.api("ssm").put_parameter(
            Name=_parameter(found["name"]), Value=value, Type="String", Overwrite=True
        )

    @operation()
    def leftover_marks(self, aws: Account, name: Name) -> dict[str, str]:
        """Return the marks of a launch configuration that was deleted by other means."""
        entry = _entries(aws).get(_parameter(name))
        return dict(entry["marks"]) if entry and not self.find(aws, [name]) else {}

    @operation()
    def forget(self, aws: Account, name: Name) -> None:
        """Delete the marks of a launch configuration that was deleted by other means."""
        if self.leftover_marks(aws, name):
            _erase(aws, name)

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        super().delete_and_wait(aws, found)
        if found["marks"]:
            _erase(aws, found["name"])
        return found


def _parameter(name: str) -> str:
    return f"{_MARKS}/{digest(name)}"


def _erase(aws: Account, name: str) -> None:
    aws.api("ssm").delete_parameter(Name=_parameter(name), done=["ParameterNotFound"])


def _works_without_ssm(aws: Account, error: ProviderError | Unreachable) -> bool:
    """Return whether to go on after SSM's ``error``. Only `stack` and `protect` depend on SSM."""
    return not (aws.stack or "protect" in aws.work.marks or getattr(error, "passing", False))


def _entries(aws: Account) -> dict[str, Resource]:
    try:
        items = aws.api("ssm").all("get_parameters_by_path", "Parameters", Path=_MARKS)
    except (ProviderError, Unreachable) as error:
        if not _works_without_ssm(aws, error):
            raise
        return {}
    return {each["Name"]: json.loads(each["Value"]) for each in items}


def _with_marks(aws: Account, found: list[Resource]) -> list[Resource]:
    entries = _entries(aws) if found else {}

    def marks(each: Resource) -> Mapping[str, str]:
        """The ARN keeps them from passing to a later one of the same name."""
        entry = entries.get(_parameter(each["name"]))
        return dict(entry["marks"]) if entry and entry.get("arn", "") == each["arn"] else {}

    return [each | {"marks": marks(each)} for each in found]
