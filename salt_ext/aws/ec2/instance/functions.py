"""The execution functions that launch instances, check a launch, and change instances in place."""

from typing import Any

from salt_ext.aws import tagging
from salt_ext.aws.client import Account
from salt_ext.aws.ec2.describe import filters
from salt_ext.aws.ec2.disks import Disk
from salt_ext.aws.ec2.instance import changes, launching
from salt_ext.aws.ec2.instance.changes import LIVE, NEED_STOP, UNLISTED, Unlisted
from salt_ext.aws.ec2.instance.machines import Ids, Machines
from salt_ext.aws.ec2.instance.request import Launch
from salt_ext.aws.ec2.launch import image as images
from salt_ext.aws.ec2.launch import references, user_data
from salt_ext.aws.ec2.volume import MODIFIABLE, Volume
from salt_ext.aws.tagging import Tags
from salt_ext.core.errors import InputError, NotFound
from salt_ext.core.operation import Found, operation
from salt_ext.core.resource import Resource, digest, label
from salt_ext.core.values import Count, Flag, Many, Name, Text, Word

_CALLS = (
    *("ModifyInstanceAttribute", "ModifyNetworkInterfaceAttribute", "ModifyInstancePlacement"),
    *("MonitorInstances", "UnmonitorInstances", "ModifyInstanceMetadataOptions"),
)
_PROFILE_CALLS = (
    *("DescribeIamInstanceProfileAssociations", "ReplaceIamInstanceProfileAssociation"),
    *("AssociateIamInstanceProfile", "DisassociateIamInstanceProfile", "iam:PassRole"),
)
_LAUNCH = "image=ami-0123456789abcdef0 instance_type=t3.micro"
_KMS = ("kms:CreateGrant", "kms:DescribeKey", "kms:GenerateDataKeyWithoutPlaintext", "kms:Decrypt")


class Functions(Machines):
    calls = ("DescribeVpcs",)

    @operation("DescribeImages", "ssm:GetParameter", example="'{owner: amazon, name: al2023-*}'")
    def find_image(self, aws: Account, image: images.Image) -> str:
        """Return the image id for an id, an SSM parameter or ``{owner, name}``."""
        return images.resolve(aws, image)

    @operation("DescribeInstanceTypeOfferings", example="t3.micro")
    def zones_offering(self, aws: Account, instance_type: Word) -> list[str] | None:
        """Return the zones that offer an instance type, or None if the cloud lists no offers."""
        by_zone = {"LocationType": "availability-zone"}
        zones = aws.ec2.all(
            "describe_instance_type_offerings",
            "InstanceTypeOfferings[].Location",
            Filters=filters({"instance-type": instance_type}),
            **by_zone,
        )
        if zones:
            return sorted(zones)
        offers = aws.ec2.each(
            "describe_instance_type_offerings", "InstanceTypeOfferings", MaxResults=5, **by_zone
        )
        return [] if next(offers, None) else None

    @operation("DescribeInstanceTypes", example="t3.micro")
    def architectures(self, aws: Account, instance_type: Word) -> list[str]:
        """Return the architectures that an instance type can run."""
        items = "InstanceTypes[].ProcessorInfo.SupportedArchitectures[]"
        return aws.ec2.all("describe_instance_types", items, InstanceTypes=[instance_type])

    @operation(example=f"web {_LAUNCH}")
    def check_launch(
        self, aws: Account, name: Name, tags: tagging.Tags | None = None, **settings: Any
    ) -> bool:
        """Have EC2 check a launch, with ``DryRun``. False if the cloud has no such check."""
        wanted = launching.resolved(self, aws, settings, 1)
        reply = launching.run_instances(
            self, aws, name, wanted, 1, tags, digest(name), DryRun=True, done=["DryRunOperation"]
        )
        # A compatible cloud may ignore the flag.
        if launched := [each["InstanceId"] for each in reply.get("Instances", ())]:
            aws.saw(launched, self.name)
            self.delete(aws, instance_ids=launched)
        return not launched

    @operation(
        *("RunInstances", "CreateTags", "DeleteTags", "iam:PassRole", *references.CALLS, *_KMS),
        "iam:CreateServiceLinkedRole",
        example=f"web count=2 {_LAUNCH}",
    )
    def create(
        self,
        aws: Account,
        name: Name,
        count: Count = 1,
        tags: tagging.Tags | None = None,
        wait: Flag = True,
        **settings: Any,
    ) -> list[Resource]:
        """
        Launch ``count`` instances in one call, whether or not some have this name already.

        It takes the launch arguments of ``aws_instance.present``.
        """
        if count == 0:
            Launch.check(settings)
            return []
        self.check_name(name)
        wanted = launching.resolved(self, aws, settings, count)
        return launching.launch(self, aws, name, wanted, count, tags, wait)

    @operation("DescribeInstanceAttribute", example="i-0123456789abcdef0")
    def attributes(
        self, aws: Account, instance_id: Name, fields: Many[Unlisted] | None = None
    ) -> dict[str, Any]:
        """Return termination protection, shutdown behavior and the hash of the user data."""
        return changes.read_attributes(aws, instance_id, fields or UNLISTED)

    @operation(
        *_CALLS,
        *_PROFILE_CALLS,
        updates=(*LIVE, *NEED_STOP),
        example="web-1 instance_type=t3.large allow_stop=True",
    )
    def modify(
        self,
        aws: Account,
        name: Name | None = None,
        instance_ids: Ids = None,
        allow_stop: Flag = False,
        **settings: Any,
    ) -> list[Resource]:
        """
        Change what can change in place. The arguments are those of ``aws_instance.present``.

        What needs a stop is refused on a running instance, unless ``allow_stop`` is True.
        """
        wanted = Launch.check(settings)
        if fixed := wanted.model_fields_set - {*LIVE, *NEED_STOP, *user_data.Boot.model_fields}:
            raise InputError(f"`{min(fixed)}` is set only at launch. Leave it out.")
        if not (found := self.chosen(aws, name, instance_ids)):
            return []
        role = wanted.given("instance_profile")
        wanted = references.for_call(aws, wanted.but(instance_profile=None), found[0]["vpc_id"])
        return changes.apply(
            self, aws, found, wanted.but(**role).given(*LIVE, *NEED_STOP), allow_stop
        )

    @operation()
    def list_volumes(self, aws: Account, names: Many[Name] | None = None) -> list[Resource]:
        """Return EBS volumes by id, such as those under an instance's ``volumes``."""
        return Volume().find(aws, names)

    @operation(
        "aws_volume.modify", updates=("volumes",), example="web-1 device_name=/dev/sdf size=200"
    )
    def modify_volume(self, aws: Account, found: Found, **volume: Any) -> Resource:
        """Grow or retune a volume. The arguments are those of an entry of ``volumes``."""
        disk = Disk.check(volume)
        if not (attached := found["volumes"].get(disk.device_name)):
            raise NotFound(
                f"Instance {label(found)} has no volume at {disk.device_name}, only at: "
                f"{', '.join(found['volumes'])}."
            )
        current, settings = Volume().need(aws, attached["id"]), disk.given(*MODIFIABLE)
        if not settings.items() <= current.items():
            Volume().modify(aws, current, **settings)
        if (keep := disk.delete_on_termination) in (None, attached["delete_on_termination"]):
            return found
        mapping = {"DeviceName": disk.device_name, "Ebs": {"DeleteOnTermination": keep}}
        self.call(aws, "modify_instance_attribute", found, BlockDeviceMappings=[mapping])
        after = attached | {"delete_on_termination": keep}
        return self.until(aws, found, check=lambda it: it["volumes"].get(disk.device_name) == after)

    @operation("DescribeVolumes", example="web-1 tags='{team: web}'")
    def set_tags(
        self,
        aws: Account,
        name: Name | None = None,
        instance_ids: Ids = None,
        tags: Tags | None = None,
        remove: Many[Text] | None = None,
    ) -> list[Resource]:
        """Write ``tags`` and remove the keys in ``remove``, also on volumes of the same name."""
        instances = self.chosen(aws, name, instance_ids)
        names = {it["id"]: each["name"] for each in instances for it in each["volumes"].values()}
        # The volumes go first, since only instances are compared. One that has a token was made
        # by a state of its own.
        volumes = [
            each
            for each in Volume().find(aws, list(names))
            if each["name"] and each["name"] == names.get(each["id"]) and not each["token"]
        ]
        if volumes:
            Volume().retag(aws, volumes, tags, remove)
        return self.retag(aws, instances, tags, remove)
