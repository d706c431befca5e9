"""EBS volumes."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from pydantic import model_validator

from salt_ext.aws.arguments import Tagged, to_api
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.attachment import HOST, Attachable, settled
from salt_ext.aws.ec2.describe import Describe, filters
from salt_ext.aws.ec2.disks import check_performance
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.fields import Api, CreateOnly, Fixed, Place, Ref, Required, Selector
from salt_ext.core.kind import REPLACE_IT
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Resolved, Step, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label, without_none
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Count, Flag, Name, Word
from salt_ext.core.wait import NotYet, within

MODIFIABLE = ("size", "type", "iops", "throughput")
_ATTACHMENT = "Attachments[?State != 'detached'] | [0]"
_KEY = Ref("aws_kms_key", "arn", as_is=r"arn:|alias/|mrk-|[\da-f]{8}-[\da-f-]{27}$")
_PROVISIONED = {"gp3": 3000, "io1": 100, "io2": 100}
"""The types that take `Iops`, each with its least."""


class VolumeArgs(Tagged):
    zone: Annotated[Word | None, Api("AvailabilityZone"), Required, Fixed, Place, Selector] = None
    """Default: the instance's."""
    size: Annotated[Count | None, Api("Size")] = None
    """In GiB. It grows in place, and never shrinks. Default: the snapshot's."""
    type: Annotated[Word | None, Api("VolumeType")] = None
    """Such as `gp3`, `io1` or `io2`."""
    iops: Annotated[Count | None, Api("Iops")] = None
    """Required for io1 and io2."""
    throughput: Annotated[Count | None, Api("Throughput")] = None
    """For gp3, in MiB/s."""
    snapshot: Annotated[Name | None, Api("SnapshotId"), Fixed] = None
    """The id of a snapshot to start from."""
    encrypted: Annotated[Flag | None, Api("Encrypted", default=False)] = None
    """Default: the account's setting."""
    kms_key: Annotated[Name | None, Api("KmsKeyId"), _KEY, CreateOnly] = None
    """The key that encrypts a new one: an `aws_kms_key`, or a key's id, ARN or `alias/...`."""
    instance: Annotated[Name | None, HOST] = None
    """The instance that it is attached to."""
    device_name: Name | None = None
    """Where it is attached, such as `/dev/sdf`."""
    detach: Flag = False
    """Take it from the instance that has it, to move or delete it. Unmount it first."""

    @model_validator(mode="after")
    def _consistent(self) -> "VolumeArgs":
        check_performance(self.type, self.size, self.iops, self.throughput)
        if (self.instance is None) != (self.device_name is None):
            raise ValueError("give both `instance` and `device_name`, or neither")
        if self.kms_key and not self.encrypted:
            raise ValueError("`kms_key` needs `encrypted: True`")
        return self


class Volume(Attachable[VolumeArgs]):
    """
    Ensure that a volume exists, and is attached where it should be.

    .. code-block:: yaml

        data:
          aws_volume.present:
            - size: 100
            - type: gp3
            - instance: web-1
            - device_name: /dev/sdf

    These change in place:

    .. code-block:: yaml

        data:
          aws_volume.present:
            - size: 200
            - type: gp3
            - iops: 4000
            - throughput: 250
            - instance: web-1
            - detach: True
            - device_name: /dev/sdg
            - tags: {team: web}
    """

    name, noun, arguments = "aws_volume", "volume", VolumeArgs
    key, resource_type, missing = "VolumeId", "volume", ("InvalidVolume.NotFound",)
    reading = Describe(
        "describe_volumes",
        "Volumes",
        "vol",
        {"instance_id": "attachment.instance-id", "zone": "availability-zone"},
        page=500,
    )
    outputs: ClassVar = {
        "state": "State",
        "instance_id": f"{_ATTACHMENT}.InstanceId",
        "device_name": f"{_ATTACHMENT}.Device",
        "attachment_state": f"{_ATTACHMENT}.State",
        "delete_on_termination": f"{_ATTACHMENT}.DeleteOnTermination",
    }
    creation = Create("create_volume", "VolumeId", "VolumeSettled", token="ClientToken")
    deletion = Delete("delete_volume", "VolumeDeleted", held=("VolumeInUse", "IncorrectState"))
    failed_states: ClassVar = {"error": REPLACE_IT}
    may_lack = ("snapshot",)
    dead, timeout, list_by = ("deleting", "deleted"), 600.0, ("instance",)
    slot, holds_data = "device_name", True
    # EC2 uses the key with the caller's rights.
    calls = ("kms:DescribeKey", "kms:CreateGrant", "kms:GenerateDataKeyWithoutPlaintext")

    def resolve(self, reader: Reader, wanted: VolumeArgs, found: Resource | None) -> VolumeArgs:
        wanted = super().resolve(reader, wanted, found)
        if not isinstance(instance := wanted.instance, Resolved):
            return wanted
        # A dry run does not know where an instance that it has planned would be.
        zone = target_of(instance).get("zone", "(the instance's)" if not found else None)
        if wanted.zone and "zone" in target_of(instance) and wanted.zone != zone:
            raise InputError(
                f"Instance {instance.label} is in {zone}, not in `zone` {wanted.zone}."
            )
        return wanted.but(zone=wanted.zone or zone)

    def compare(self, wanted: VolumeArgs, found: Resource, name: str) -> Changes:
        # An account may encrypt whatever is asked, so only the lack of encryption differs.
        if name == "encrypted" and not wanted.encrypted:
            return {}
        return super().compare(wanted, found, name)

    def immovable(self, wanted: VolumeArgs, found: Resource) -> Changes:
        shrinks = ["size"] if 0 < (wanted.size or 0) < (found["size"] or 0) else []
        return self.changes(wanted, found, *self.fixed, "encrypted", *shrinks)

    def plan_create(self, wanted: VolumeArgs) -> Iterator[Step]:
        if not wanted.zone:
            raise InputError("To create a volume, give `zone` or `instance`.")
        if not wanted.size and not wanted.snapshot:
            raise InputError("To create a volume, give `size` or `snapshot`.")
        return super().plan_create(wanted)

    def plan_update(self, wanted: VolumeArgs, found: Resource) -> Iterator[Step]:
        if found["state"] == "creating" or found["attachment_state"] not in (None, "attached"):
            yield self.step("wait", found, {})
        yield from self.tag_steps(wanted, found)
        if changes := self.changes(wanted, found, *MODIFIABLE):
            # A new type resets the speed, so what is declared is sent even if it has not changed.
            sent = (*changes, *(MODIFIABLE[2:] if "type" in changes else ()))
            yield self.step("modify", found, changes, **wanted.given(*sent))
        yield from self.attachment_steps(wanted, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """Those that outlive their instance, if they have one."""
        if not found["instance_id"]:
            return not survey.within
        host = survey.get("aws_instance", found["instance_id"])
        return bool(host and not host["auto_scaling_group"] and not self.came_with(host, found))

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        state.arguments |= {
            "snapshot": None,
            "iops": found["iops"] if found["type"] in _PROVISIONED else None,
            "encrypted": found["encrypted"] or None,
            "instance": survey.anywhere("aws_instance", found["instance_id"]),
        }
        return state

    def send_create(self, aws: Account, wanted: VolumeArgs, params: Reply) -> Resource:
        return super().send_create(aws, wanted, without_none(params))

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        try:
            return super().send_delete(aws, found)
        except ProviderError as error:
            # A repeat after a lost reply finds it being deleted.
            if error.code == "IncorrectState" and not self.find_one(aws, found["id"]):
                return {"Return": True}
            raise

    @operation(
        "ModifyVolume", "DescribeVolumesModifications", updates=MODIFIABLE, example="data size=200"
    )
    def modify(
        self,
        aws: Account,
        volume: Found,
        size: Count | None = None,
        type: Word | None = None,
        iops: Count | None = None,
        throughput: Count | None = None,
    ) -> Resource:
        """Grow the volume, or change its type or speed. EBS goes on optimising afterwards."""
        given = without_none({"size": size, "type": type, "iops": iops, "throughput": throughput})
        if not given:
            raise InputError("Give one of `size`, `type`, `iops` and `throughput`.")
        params, writes = to_api(VolumeArgs, _speed(volume, type) | given), len(aws.writes)
        try:
            self.call(aws, "modify_volume", volume, **params)
        except ProviderError as error:
            # Our own change may be in the way: after a lost reply, or a killed run.
            patience = aws.window if len(aws.writes) > writes else 0
            busy = error.code == "IncorrectModificationState"
            if not busy or not _is_under_way(aws, volume, to_api(VolumeArgs, given), patience):
                raise
        return self.until_shown(aws, volume, VolumeArgs.model_construct(**given), *given)

    @operation("AttachVolume", example="data web-1 /dev/sdf")
    def attach(
        self, aws: Account, volume: Found, instance: Annotated[Resource, HOST], device_name: Name
    ) -> Resource:
        """Attach the volume to an instance in its zone."""
        settled(aws, instance)
        place = {"instance_id": instance["id"], "device_name": device_name}
        try:
            aws.ec2.attach_volume(
                lagging=lambda it: it.code == "IncorrectState" and aws.window_left(volume["id"]),
                VolumeId=self.wait_(aws, volume)["id"],
                InstanceId=instance["id"],
                Device=device_name,
            )
        except ProviderError as error:
            # A repeat after a lost reply meets its own attachment.
            if error.code != "VolumeInUse":
                raise
            held = self.until(aws, volume, "show who has it", lambda found: found["instance_id"])
            if not place.items() <= held.items():
                raise
        return self.wait(aws, "VolumeAttached", volume, lambda it: place.items() <= it.items())

    @operation("DetachVolume")
    def detach(self, aws: Account, volume: Found, force: Flag = False) -> Resource:
        """Detach the volume. ``force`` does not wait for the instance to flush it."""
        if not (host := volume["instance_id"]):
            return volume
        if self.has_live_host(aws, volume):
            try:
                self.call(aws, "detach_volume", volume, InstanceId=host, Force=force or None)
            except ProviderError as error:
                # A repeat after a lost reply finds it detached; a root volume gets the same code.
                if error.code != "IncorrectState" or "root" in str(error):
                    raise
        return self.wait(aws, "VolumeDetached", volume, lambda found: not found["instance_id"])

    @operation()
    def wait_(self, aws: Account, volume: Found) -> Resource:
        """Wait out a create, an attach or a detach that is under way."""
        return self.wait(aws, "VolumeSettled", volume)


def _speed(volume: Resource, new_type: str | None) -> dict[str, int]:
    """What to send so that the volume keeps its speed. EBS resets what a new type is not given."""
    old, new = volume["type"], new_type or volume["type"]
    kept = {"throughput": volume["throughput"]} if old == new == "gp3" else {}
    if old in _PROVISIONED and new in _PROVISIONED and volume["iops"]:
        kept["iops"] = max(volume["iops"], _PROVISIONED[new])
    return kept


def _is_under_way(aws: Account, volume: Resource, params: Reply, patience: float) -> bool:
    def probe() -> bool:
        call, mine = "describe_volumes_modifications", filters({"volume-id": volume["id"]})
        for each in aws.ec2.all(call, "VolumesModifications", Filters=mine):
            if all(each.get(f"Target{key}") == value for key, value in params.items()):
                return bool(each.get("ModificationState") != "failed")
        raise NotYet("another change")

    return bool(within(patience, f"the change to volume {label(volume)} to show", probe))
