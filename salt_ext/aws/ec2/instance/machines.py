"""Reading instances, and starting, stopping and terminating them."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, Literal

from salt_ext.aws.arguments import chunks
from salt_ext.aws.calls import Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.instance import parts
from salt_ext.aws.ec2.instance.arguments import InstanceArgs
from salt_ext.aws.ec2.kind import MOST_IDS, Ec2Kind
from salt_ext.aws.ec2.launch.machine import MetadataOptions
from salt_ext.aws.iam import instance_profile
from salt_ext.aws.tagging import TagSelector, reserved
from salt_ext.core import registry
from salt_ext.core.errors import Blocked, InputError, ProviderError
from salt_ext.core.finder import not_found
from salt_ext.core.operation import operation
from salt_ext.core.record import Record
from salt_ext.core.resource import Resource, digest
from salt_ext.core.values import Flag, Lower, Many, Name

State = Annotated[
    Literal["pending", "running", "stopping", "stopped", "shutting-down", "terminated"], Lower
]
Ids = Many[Name] | None

UP, DOWN = ("pending", "running"), ("stopping", "stopped")
RESTART = "restart"
"""Marks an instance that we stopped for a change, so that a killed run's successor starts it."""
UNPROTECT = ("termination_protection", "To go on, set `termination_protection: False`.")
_TEXTS = {
    "state": "State.Name",
    "state_reason": "StateReason.Message",
    "image": "ImageId",
    "instance_type": "InstanceType",
    "key_name": "KeyName",
    "vpc_id": "VpcId",
    "subnet_id": "SubnetId",
    "zone": "Placement.AvailabilityZone",
    "placement_group": "Placement.GroupName",
    "private_ip": "PrivateIpAddress",
    "public_ip": "PublicIpAddress",
    "private_dns_name": "PrivateDnsName",
    "public_dns_name": "PublicDnsName",
    "architecture": "Architecture",
    "root_device_name": "RootDeviceName",
    "root_device_type": "RootDeviceType",
    "hypervisor": "Hypervisor",
    "virtualization_type": "VirtualizationType",
    "kernel": "KernelId",
    "ramdisk": "RamdiskId",
    "spot_request_id": "SpotInstanceRequestId",
}


def ids_of(instances: Sequence[Resource]) -> list[str]:
    return sorted(each["id"] for each in instances)


def state_lag(aws: Account, found: Resource) -> Callable[[ProviderError], object]:
    """For ``lagging``: we have seen the right state, and the part of EC2 that acts has not."""
    return lambda error: error.code == "IncorrectInstanceState" and aws.window_left(found["id"])


class Machines(Ec2Kind[InstanceArgs]):
    """Its operations take a ``name`` (or one id), or ``instance_ids``, and return a list."""

    noun, arguments = "instance", InstanceArgs
    key, resource_type, missing = "InstanceId", "instance", ("InvalidInstanceID.NotFound",)
    reading = Describe(
        "describe_instances",
        "Reservations[].Instances[]",
        "i",
        {
            "vpc_id": "vpc-id",
            "subnet_id": "subnet-id",
            "state": "instance-state-name",
            "security_group_ids": "instance.group-id",
        },
    )
    outputs: ClassVar = {
        **{key: f"{path} || `null`" for key, path in _TEXTS.items()},
        "launch_index": "AmiLaunchIndex || `0`",
        "tenancy": "Placement.Tenancy || 'default'",
        "monitoring": "Monitoring.State == 'enabled' || Monitoring.State == 'pending'",
        "ebs_optimized": "EbsOptimized || `false`",
        "source_dest_check": "SourceDestCheck != `false`",
        "spot": "InstanceLifecycle == 'spot'",
        "auto_scaling_group": "Tags[?Key == 'aws:autoscaling:groupName'].Value | [0]",
        **dict.fromkeys(("launch_time", "security_group_ids", "network_interface_ids", "volumes")),
        **dict.fromkeys(("instance_profile", "metadata_options", "restart_pending")),
    }
    deletion = Delete("terminate_instances", "InstanceDeleted")
    dead, ended, timeout = ("shutting-down", "terminated"), ("terminated",), 600.0
    has_fleets = coexists = True

    def convert(self, item: Reply) -> Resource:
        found = super().convert(item)
        ports = sorted(
            item.get("NetworkInterfaces", ()),
            key=lambda it: it.get("Attachment", {}).get("DeviceIndex", 0),
        )
        groups = (ports[0].get("Groups") if ports else None) or item.get("SecurityGroups", ())
        arn = item.get("IamInstanceProfile", {}).get("Arn")
        return found | {
            "launch_time": item["LaunchTime"].isoformat() if "LaunchTime" in item else None,
            "security_group_ids": sorted(it["GroupId"] for it in groups if "GroupId" in it),
            "network_interface_ids": [each.get("NetworkInterfaceId") for each in ports],
            "instance_profile": arn and instance_profile.name_of(arn),
            "metadata_options": MetadataOptions.from_api(item.get("MetadataOptions")),
            "volumes": {
                each.get("DeviceName"): {
                    "id": each["Ebs"]["VolumeId"],
                    "delete_on_termination": each["Ebs"].get("DeleteOnTermination"),
                }
                for each in item.get("BlockDeviceMappings", ())
                if each.get("Ebs", {}).get("VolumeId")
            },
            "restart_pending": RESTART in found["marks"],
            "token_is_own": _token_is_own(item, found),
        }

    def chosen(self, aws: Account, name: str | None, ids: Sequence[str] | None) -> list[Resource]:
        _check_selector(name, ids)
        if name:
            return [self.need(aws, name)]
        found = {each["id"]: each for each in self.find(aws, ids)}
        if missing := [each for each in ids or () if each not in found]:
            raise not_found(self.noun, missing[0])
        return [found[each] for each in dict.fromkeys(ids or ())]

    def reach(self, aws: Account, waiter: str, instances: Sequence[Resource]) -> list[Resource]:
        return list(filter(None, self.wait_all(aws, waiter, instances))) if instances else []

    def settle(self, aws: Account, instances: Sequence[Resource]) -> list[Resource]:
        """Wait out launches, starts and stops that are under way."""
        if all(each["state"] in ("running", "stopped") for each in instances):
            return list(instances)
        return self.reach(aws, "InstanceSettled", instances)

    def power_on(self, aws: Account, instances: Sequence[Resource], wait: bool) -> list[Resource]:
        halted = [each for each in instances if each["state"] in DOWN]
        self._power(aws, "start_instances", self.settle(aws, halted))
        started = self.reach(aws, "InstanceUp" if wait else "InstanceStarting", instances)
        return self.mark_restart(aws, started, False)

    def power_off(
        self, aws: Account, instances: Sequence[Resource], wait: bool, force: bool = False
    ) -> list[Resource]:
        up = self.settle(aws, [each for each in instances if each["state"] in UP])
        stuck = [each for each in instances if force and each["state"] == "stopping"]
        self._power(aws, "stop_instances", [*up, *stuck], Force=force or None)
        return self.reach(aws, "InstanceDown" if wait else "InstanceStopping", instances)

    def mark_restart(self, aws: Account, instances: Sequence[Resource], on: bool) -> list[Resource]:
        if not (others := [each for each in instances if each["restart_pending"] != on]):
            return list(instances)
        tag = reserved({RESTART: "pending"})
        self.write_tags(aws, others, tag if on else {}, () if on else list(tag))
        return self.until_all(
            aws, instances, "show its tags", lambda it: it["restart_pending"] == on
        )

    def _power(self, aws: Account, call: str, instances: Sequence[Resource], **params: Any) -> None:
        for part in chunks(instances, MOST_IDS):
            aws.call(
                "ec2", call, lagging=state_lag(aws, part[0]), InstanceIds=ids_of(part), **params
            )

    @operation(example="tags='{role: web}'")
    def list_(
        self,
        aws: Account,
        names: Many[Name] | None = None,
        vpc: Name | None = None,
        subnet: Name | None = None,
        tags: TagSelector | None = None,
        states: Many[State] | None = None,
    ) -> list[Resource]:
        """
        Return the instances that match all that is given: live ones, unless ``states`` says more.

        ``tags`` is written like the state's ``count_tags``.
        """
        where = {"tags": tags, "state": states, **self.where(aws, vpc=vpc, subnet=subnet)}
        return self.find(aws, names, where, dead=states is not None)

    @operation()
    def list_leaving(
        self, aws: Account, names: Many[Name] | None = None, tags: TagSelector | None = None
    ) -> list[Resource]:
        """Return the instances that are shutting down."""
        return self.find(aws, names, {"tags": tags, "state": "shutting-down"}, dead=True)

    @operation("StartInstances", example="web-1")
    def start(
        self, aws: Account, name: Name | None = None, instance_ids: Ids = None, wait: Flag = True
    ) -> list[Resource]:
        """Start instances, and wait until they run."""
        return self.power_on(aws, self.chosen(aws, name, instance_ids), wait)

    @operation("StopInstances", example="web-1")
    def stop(
        self,
        aws: Account,
        name: Name | None = None,
        instance_ids: Ids = None,
        wait: Flag = True,
        force: Flag = False,
    ) -> list[Resource]:
        """Stop instances, and wait until they have stopped."""
        return self.power_off(aws, self.chosen(aws, name, instance_ids), wait, force)

    @operation("RebootInstances", example="web-1")
    def reboot(
        self, aws: Account, name: Name | None = None, instance_ids: Ids = None
    ) -> list[Resource]:
        """Ask running instances to reboot. EC2 does not say when they are back."""
        instances = self.wait_(aws, name, instance_ids)
        if halted := [each for each in instances if each["state"] != "running"]:
            raise InputError(f"Instance {halted[0]['id']} is stopped. Start it instead.")
        self._power(aws, "reboot_instances", instances)
        return instances

    @operation(example="web-1")
    def wait_(
        self, aws: Account, name: Name | None = None, instance_ids: Ids = None
    ) -> list[Resource]:
        """Wait until no instance is pending or stopping."""
        return self.settle(aws, self.chosen(aws, name, instance_ids))

    def _to_terminate(
        self, aws: Account, name: str | None, ids: Sequence[str] | None
    ) -> list[Resource]:
        """Return the instances that are selected and not yet terminated."""
        _check_selector(name, ids)
        if name:
            return list(filter(None, [self.find_one(aws, name)]))
        listed = self.find(aws, ids, dead=True)
        return [it for it in listed if it["id"] in (ids or ()) and it["state"] != "terminated"]

    def lost_by_delete(
        self, aws: Account, name: str | None = None, instance_ids: Sequence[str] | None = None
    ) -> list[Resource | parts.Part]:
        """Return the instances that a direct call of ``delete`` would end, and their parts."""
        live = list(filter(self.alive, self._to_terminate(aws, name, instance_ids)))
        return [
            *live,
            *parts.going_with(live, lambda kind, ids: registry.kind(kind).find(aws, ids)),
        ]

    @operation(
        *("CancelSpotInstanceRequests", "DescribeInstanceAttribute", "ModifyInstanceAttribute"),
        *("DescribeVolumes", "DescribeNetworkInterfaces"),
        example="web-1",
        destroys="lost_by_delete",
    )
    def delete(
        self, aws: Account, name: Name | None = None, instance_ids: Ids = None, wait: Flag = True
    ) -> list[Resource]:
        """Terminate instances in one call, and wait until all are gone. Missing ones are fine."""
        instances = self._to_terminate(aws, name, instance_ids)
        live = [each for each in instances if self.alive(each)]
        # A persistent Spot request would launch a successor.
        if requests := [each["spot_request_id"] for each in live if each["spot_request_id"]]:
            aws.ec2.cancel_spot_instance_requests(
                SpotInstanceRequestIds=requests, done=["InvalidSpotInstanceRequestID.NotFound"]
            )
        try:
            self._power(aws, self.deletion.call, live)
        except ProviderError as error:
            if error.code != "OperationNotPermitted":
                raise
            raise Blocked(str(error)).allowed_by(*UNPROTECT) from None
        if instances:
            self.wait_gone(aws, instances, None if wait else "InstanceLeaving")
        return instances


def _token_is_own(item: Reply, found: Resource) -> bool | None:
    """
    Return whether the launch that its tags name made this instance, or None if unknown.

    EC2 keeps a launch's client token on its instances, and a copy of their tags does not bring that
    along. Of a user's own `client_token`, the tag holds the digest.
    """
    if not (token := found["token"]) or not (sent := item.get("ClientToken")):
        return None
    if token in (sent, digest(sent)):
        return True
    # EC2 may launch a Spot instance on its own behalf, with a client token of its own.
    asked = Record.of(found).created_with
    return None if found["spot"] and (not asked or "spot" in asked) else False


def _check_selector(name: str | None, ids: Sequence[str] | None) -> None:
    if (name is None) == (ids is None):
        raise InputError("Give either `name` or `instance_ids`.")
