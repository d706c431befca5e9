"""``boto_ec2``: volumes."""

from typing import Annotated, Any, ClassVar

from pydantic import Field, model_validator

from salt_ext.aws import tagging
from salt_ext.aws.ec2.volume import Volume, VolumeArgs
from salt_ext.core.kind import Selection
from salt_ext.core.plan import Plan, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list, only
from salt_ext.core.values import Count, Flag, Many, Name, Word
from salt_ext.legacy.adoption import OldSelectors
from salt_ext.legacy.arguments import OldModel, OldState, OldTags, api_filters
from salt_ext.legacy.job import Job

_VOLUME, _INSTANCE = ("volume_name", "volume_id"), ("instance_name", "instance_id")


class _Placed(OldState):
    service = "ec2"

    volume_name: Name | None = None
    volume_id: Name | None = None
    instance_name: Name | None = None
    instance_id: Name | None = None
    device: Name | None = None


class _Volume(Volume):
    create_only = ("size", "snapshot", "type", "iops", "encrypted", "kms_key")


class Present(_Placed):
    needed = (_VOLUME, _INSTANCE, ("device",))
    plain: ClassVar = {
        **dict.fromkeys(_INSTANCE, "instance"),
        "device": "device_name",
        "size": "size",
        "snapshot_id": "snapshot",
        "volume_type": "type",
        "iops": "iops",
        "kms_key_id": "kms_key",
    }

    size: Count | None = None
    snapshot_id: Name | None = None
    volume_type: Word | None = None
    iops: Count | None = None
    encrypted: Flag = False
    kms_key_id: Name | None = None

    def perform(self, job: Job) -> None:
        native = self.native(encrypted=self.encrypted or None, detach=True)
        job.converge(_Volume(), "present", self.volume_name or self.volume_id or "", native)


class _AtDevice(OldSelectors, Volume):
    """The state's ``name`` selects the volume or, if that is given too, its ``instance`` does."""

    def __init__(self, device: str | None, by_id: bool) -> None:
        self._device, self.narrowing = device, () if by_id else (("device",),)

    def selection(self, wanted: VolumeArgs) -> Selection:
        return Selection(wanted.name, by_name=not wanted.instance)

    def selected(self, reader: Reader, wanted: VolumeArgs) -> list[Resource]:
        if not self._device:
            return super().selected(reader, wanted)
        if wanted.instance:
            host = reader.find("aws_instance", wanted.instance)
            matches = reader.select(self.name, instance=host["id"]) if host else []
        else:
            matches = reader.matches(self.name, wanted.name)
        return [each for each in matches if each["device_name"] == self._device]


class Absent(_Placed):
    needed = ((*_VOLUME, *_INSTANCE),)
    reshaped: ClassVar = {"device": "device_name"}

    @model_validator(mode="after")
    def _device(self) -> "Absent":
        if self.given(*_INSTANCE) and not self.device:
            raise ValueError("give `device`, to say which of the instance's volumes")
        return self

    def perform(self, job: Job) -> None:
        native: dict[str, Any] = {"detach": True}
        if instance := self.instance_name or self.instance_id:
            native |= {"instance": instance, "device_name": self.device}
        name = self.volume_name or self.volume_id or f"{self.device} of {instance}"
        job.converge(_AtDevice(self.device, by_id=bool(self.volume_id)), "absent", name, native)


class TagMap(OldModel):
    filters: Annotated[dict[Name, Any], Field(min_length=1)]
    tags: OldTags
    in_states: Many[Word] | None = None

    def volumes(self, reader: Reader) -> list[Resource]:
        filters = dict(self.filters)
        if "volume_ids" in filters:
            filters["volume-id"] = as_list(filters.pop("volume_ids"))
        if "instance_name" in filters:
            name = str(filters.pop("instance_name"))
            hosts = reader.matches("aws_instance", name, state=self.in_states)
            host = only(hosts, "instance", name)
            filters["attachment.instance-id"] = (
                [] if not host or is_planned(host["id"]) else host["id"]
            )
        if any(value in ([], None) for value in filters.values()):
            return []
        found = reader.call("aws_volume.search", filters=api_filters(filters))
        return [each for each in found if each["state"] not in ("deleting", "deleted")]


class _Tagged(Volume):
    def __init__(self, maps: list[TagMap]) -> None:
        self._maps = maps

    noun = "volume tagging"

    def present(self, reader: Reader, wanted: VolumeArgs) -> Plan:
        volumes: dict[str, tuple[Resource, dict[str, str]]] = {}
        for each in self._maps:
            for found in each.volumes(reader):
                volumes.setdefault(found["id"], (found, {}))[1].update(each.tags)
        plan = Plan([], {"id": wanted.name, "volume_ids": sorted(volumes)})
        for found, tags in volumes.values():
            # Without its name, the state that declares a volume would make another.
            put, remove = tagging.difference(tags, wanted.purge_tags, found["tags"], ("Name",))
            if put or remove:
                old = {key: found["tags"][key] for key in (*put, *remove) if key in found["tags"]}
                changes = change("tags", {found["id"]: old}, {found["id"]: put})
                plan.steps.append(self.step("set_tags", found, changes, tags=put, remove=remove))
        return plan


class Tagged(OldState):
    service = "ec2"

    tag_maps: Many[TagMap]
    authoritative: Flag = False

    def perform(self, job: Job) -> None:
        job.converge(
            _Tagged(self.tag_maps), "present", self.name, {"purge_tags": self.authoritative}
        )
