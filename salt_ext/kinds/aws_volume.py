"""Plans for EBS volumes."""

from collections.abc import Iterator

from pydantic import model_validator

from salt_ext.bridge.aws import AwsKind, TaggedArguments
from salt_ext.core.errors import InputError
from salt_ext.core.look import Look
from salt_ext.core.plan import Changes, Step, change, differences, target_of
from salt_ext.core.resource import Resource
from salt_ext.core.values import Count, Flag, Name, Word
from salt_ext.kinds.attachment import host_of, in_use
from salt_ext.providers.aws import volume
from salt_ext.providers.aws.disks import check_performance

_AT_CREATION = ("zone", *volume.MODIFIABLE, "snapshot", "encrypted", "kms_key")


class Wanted(TaggedArguments):
    zone: Word | None = None
    """Default: the instance's."""
    size: Count | None = None
    """In GiB. It grows in place, and never shrinks. Default: the snapshot's."""
    type: Word | None = None
    """Such as `gp3`, `io1` or `io2`."""
    iops: Count | None = None
    """Required for io1 and io2."""
    throughput: Count | None = None
    """For gp3, in MiB/s."""
    snapshot: Name | None = None
    """The id of a snapshot to start from."""
    encrypted: Flag | None = None
    """Default: the account's setting."""
    kms_key: Name | None = None
    """The key that encrypts a new one."""
    instance: Name | None = None
    """The instance that it is attached to."""
    device_name: Name | None = None
    """Where it is attached, such as `/dev/sdf`."""
    detach: Flag = False
    """Take it from the instance that has it, to move or delete it. Unmount it first."""

    @model_validator(mode="after")
    def _consistent(self) -> "Wanted":
        check_performance(self.type, self.size, self.iops, self.throughput)
        if (self.instance is None) != (self.device_name is None):
            raise ValueError("give both `instance` and `device_name`, or neither")
        if self.kms_key and not self.encrypted:
            raise ValueError("`kms_key` needs `encrypted: True`")
        return self


class Volume(AwsKind[Wanted]):
    module = "aws_volume"
    arguments = Wanted
    id_prefix = "vol"

    def resolve(self, look: Look, wanted: Wanted, found: Resource | None) -> Wanted:
        if not (instance := look.maybe("aws_instance", wanted.instance)):
            return wanted
        # A dry run does not know where an instance that it has planned would be.
        zone = target_of(instance).get("zone", "(the instance's)" if not found else None)
        if wanted.zone and "zone" in target_of(instance) and wanted.zone != zone:
            raise InputError(
                f"Instance {instance.label} is in {zone}, not in `zone` {wanted.zone}."
            )
        return wanted.but(instance=instance, zone=wanted.zone or zone)

    def detail(self, look: Look, wanted: Wanted, found: Resource) -> Resource:
        """``held`` tells an instance that stays from one that is letting go."""
        staying = found["attachment_state"] != "detaching" and host_of(look, found)
        return {**found, "held": bool(staying)}

    def in_use(self, look: Look, found: Resource) -> bool:
        return bool(found["instance_id"])

    def immovable(self, wanted: Wanted, found: Resource) -> Changes:
        # An account may encrypt whatever is asked, so only the lack of it differs.
        one_way = ["encrypted"] * bool(wanted.encrypted)
        one_way += ["size"] * ((wanted.size or found["size"]) < found["size"])
        return differences(wanted, found, "zone", "snapshot", *one_way)

    def create(self, wanted: Wanted) -> Iterator[Step]:
        if not wanted.zone:
            raise InputError("To create a volume, give `zone` or `instance`.")
        if not wanted.size and not wanted.snapshot:
            raise InputError("To create a volume, give `size` or `snapshot`.")
        sketch = {field: getattr(wanted, field) for field in _AT_CREATION}
        sketch |= dict.fromkeys(("instance_id", "device_name", "attachment_state"))
        sketch |= {"state": "available", "tags": self.new_tags(wanted)}
        yield self.create_step(wanted, *_AT_CREATION, "tags", sketch=sketch)

    def update(self, wanted: Wanted, found: Resource) -> Iterator[Step]:
        if not volume.is_settled(found):
            yield self.step("wait", found, {})
        yield from self.tag_steps(wanted, found)
        if changes := differences(wanted, found, *volume.MODIFIABLE):
            yield self.step("modify", found, changes, **wanted.given(*changes))
        if not wanted.instance:
            return
        changes = differences(wanted, found, "instance", "device_name")
        if changes or found["attachment_state"] == "detaching":
            yield from self._detachment(wanted, found)
            place = wanted.given("instance", "device_name")
            changes = change("instance", None, wanted.instance)
            changes |= change("device_name", found["device_name"], wanted.device_name)
            yield self.step("attach", found, changes, **place)

    def _detachment(self, wanted: Wanted, found: Resource) -> Iterator[Step]:
        if found.get("held") and not wanted.detach:
            raise in_use(self.noun, found, f"{found['instance_id']} as {found['device_name']}")
        if found["instance_id"]:
            yield self.step("detach", found, change("instance", found["instance_id"], None))

    def removal(self, look: Look, wanted: Wanted, found: Resource) -> Iterator[Step]:
        return self.delete(wanted, self.detail(look, wanted, found))

    def delete(self, wanted: Wanted, found: Resource) -> Iterator[Step]:
        if found.get("held"):
            yield from self._detachment(wanted, found)
        yield self.delete_step(found)


KIND = Volume()
