"""Elastic network interfaces."""

import dataclasses
import ipaddress
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import Field

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.attachment import HOST, Attachable, primary_interface, settled
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.vpc import DEFAULT_GROUP, IN_VPC
from salt_ext.core import registry
from salt_ext.core.dependents import dependent
from salt_ext.core.errors import Blocked, InputError, ProviderError
from salt_ext.core.fields import Api, Argument, Fixed, Grants, Place, Ref, Required, Selector
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Step, change, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list, label, without_none
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Address, Count, Flag, Many, Name, Text, Whole

_GROUPS = Ref("aws_security_group")
_ATTACHMENT = "[Attachment][?@ && Status != 'detached'] | [0]"
Description = Annotated[Text, Field(max_length=255)]
Groups = Annotated[Many[Name], Field(min_length=1)]


class InterfaceArgs(Tagged):
    subnet: Annotated[
        Name | None, Api("SubnetId"), Ref("aws_subnet"), Required, Fixed, Place, Selector
    ] = None
    """The subnet that it is in."""
    vpc: Annotated[Name | None, IN_VPC] = None
    """Narrows the search for the interface and its subnet. Default: the subnet's."""
    private_ip: Annotated[Address | None, Api("PrivateIpAddress"), Fixed] = None
    """Its primary address. Default: AWS's choice."""
    secondary_ips: Annotated[Many[Address] | None, Grants([])] = None
    """The whole set of its other addresses."""
    purge: Flag = True
    """False keeps the secondary addresses that are not listed."""
    reassign: Flag = False
    """Take secondary addresses from other interfaces that have them."""
    description: Annotated[Description | None, Api("Description", default="")] = None
    """Free text."""
    security_groups: Annotated[
        Groups | None, Api("Groups", "sort(Groups[].GroupId || `[]`)"), _GROUPS, DEFAULT_GROUP
    ] = None
    """The whole set. Default for a new one: the VPC's default group."""
    source_dest_check: Annotated[
        Flag | None, Api("SourceDestCheck", default=True, at_create=False)
    ] = None
    """False for an interface that routes."""
    instance: Annotated[Name | None, HOST] = None
    """The instance that it is attached to."""
    device_index: Annotated[Whole, Field(ge=1)] | None = None
    """Its place on `instance`. Default for a new attachment: 1."""
    detach: Flag = False
    """Take it from the instance that has it, to move or delete it."""


class NetworkInterface(Attachable[InterfaceArgs]):
    """
    Ensure that an interface exists, and is attached where it should be.

    .. code-block:: yaml

        admin:
          aws_network_interface.present:
            - subnet: web-a
            - instance: web-1

    These change in place:

    .. code-block:: yaml

        admin:
          aws_network_interface.present:
            - subnet: web-a
            - instance: web-1
            - security_groups: [web]
            - secondary_ips: [10.0.1.200]
            - description: Administration
            - source_dest_check: False
            - detach: True
            - device_index: 2
            - tags: {team: web}
    """

    name, noun, arguments = "aws_network_interface", "network interface", InterfaceArgs
    key, resource_type = "NetworkInterfaceId", "network-interface"
    missing, slot, timeout = ("InvalidNetworkInterfaceID.NotFound",), "device_index", 300.0
    reading = Describe(
        "describe_network_interfaces",
        "NetworkInterfaces",
        "eni",
        {
            "vpc_id": "vpc-id",
            "subnet_id": "subnet-id",
            "instance_id": "attachment.instance-id",
            "security_group_ids": "group-id",
        },
        tags="TagSet",
    )
    outputs: ClassVar = {
        "state": "Status",
        "vpc_id": "VpcId",
        "zone": "AvailabilityZone",
        "requester_managed": "RequesterManaged || `false`",
        "mac_address": "MacAddress",
        "public_ip": "Association.PublicIp || `null`",
        "attachment_id": f"{_ATTACHMENT}.AttachmentId || `null`",
        "attachment_state": f"{_ATTACHMENT}.Status",
        "instance_id": f"{_ATTACHMENT}.InstanceId || `null`",
        "device_index": f"{_ATTACHMENT}.DeviceIndex",
        "delete_on_termination": f"{_ATTACHMENT}.DeleteOnTermination",
        "secondary_ips": None,
    }
    creation = Create(
        "create_network_interface",
        "NetworkInterface.NetworkInterfaceId",
        "NetworkInterfaceDetached",
        token="ClientToken",
    )
    deletion = Delete(
        "delete_network_interface",
        "NetworkInterfaceDeleted",
        held=("InvalidNetworkInterface.InUse", "InvalidParameterValue"),
    )

    def convert(self, item: Reply) -> Resource:
        found = super().convert(item)
        addresses = {each.get("PrivateIpAddress") for each in item.get("PrivateIpAddresses", ())}
        return found | {"secondary_ips": sorted(addresses - {found["private_ip"], None})}

    def as_holders(self, aws: Account, resources: list[Resource]) -> list[Resource]:
        """An instance stands for the interfaces that go with it. Those outlive it for a while."""
        instances = registry.kind("aws_instance")
        parts = [it for it in resources if it["instance_id"] and _is_part(it)]
        hosts = instances.find(aws, sorted({each["instance_id"] for each in parts}))
        holders, live = instances.as_holders(aws, hosts), {each["id"] for each in hosts}
        for each in resources:
            if each not in parts or each["instance_id"] not in live:
                leaving = each in parts or _of_declarable(each)
                named = {**each, "name": each["name"] or each["description"] or None}
                holders.append(dependent(self.name, named, leaving))
        return holders

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        """An interface holds its VPC only through its subnet."""
        return [] if argument.name == "vpc" else super().users(aws, argument, value)

    def scope(self, reader: Reader, wanted: InterfaceArgs) -> dict[str, Any]:
        if wanted.subnet and not wanted.vpc:
            return {"vpc_id": target_of(reader.ref("aws_subnet", wanted.subnet))["vpc_id"]}
        return super().scope(reader, wanted)

    def resolve(
        self, reader: Reader, wanted: InterfaceArgs, found: Resource | None
    ) -> InterfaceArgs:
        if wanted.device_index:
            wanted.require("use `device_index`", "instance")
        wanted = super().resolve(reader, wanted, found)
        if wanted.subnet:
            _check_place(wanted, target_of(wanted.subnet))
        return wanted

    def planned(self, wanted: InterfaceArgs) -> Resource:
        subnet = target_of(wanted.subnet or "")
        place = {"vpc_id": subnet["vpc_id"], "zone": subnet.get("zone"), "secondary_ips": []}
        return super().planned(wanted) | place

    def claims(self, wanted: InterfaceArgs, found: Resource) -> Mapping[str, Any]:
        moves = wanted.instance != found["instance_id"]
        slots = super().claims(wanted, found | {"device_index": 1} if moves else found)
        places = (f"the address {it} in {found['vpc_id']}" for it in wanted.secondary_ips or ())
        return {**slots, **dict.fromkeys(places, found["id"])}

    def compare(self, wanted: InterfaceArgs, found: Resource, name: str) -> Changes:
        if name != "secondary_ips":
            return super().compare(wanted, found, name)
        listed, held = {*(wanted.secondary_ips or ())} - {found["private_ip"]}, {*found[name]}
        return change(name, sorted(held - listed) if wanted.purge else [], sorted(listed - held))

    def plan_update(self, wanted: InterfaceArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        if addresses := self.changes(wanted, found, "secondary_ips").get("secondary_ips"):
            if surplus := addresses["old"]:
                yield self.unassignment(found, surplus)
            if new := addresses["new"]:
                changes, take = change("secondary_ips", [], new), wanted.reassign
                step = self.step("assign_ips", found, changes, addresses=new, reassign=take)
                yield dataclasses.replace(step, cuts=take)
        yield from self.attachment_steps(wanted, found)

    def unassignment(self, found: Resource, addresses: list[str]) -> Step:
        changes = change("secondary_ips", addresses, [])
        step = self.step("unassign_ips", found, changes, addresses=addresses)
        return dataclasses.replace(step, cuts=True)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """Not those that come with an instance, a gateway or a balancer."""
        return found["device_index"] != 0 and not found["requester_managed"]

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        state.arguments["instance"] = survey.anywhere("aws_instance", found["instance_id"])
        for name in ("description", "security_groups"):
            state.arguments[name] = state.arguments[name] or None
        return state

    @operation(
        "ModifyNetworkInterfaceAttribute",
        updates=("description", "security_groups", "source_dest_check"),
        example="admin source_dest_check=False",
    )
    def modify(
        self,
        aws: Account,
        interface: Found,
        description: Text | None = None,
        security_groups: Many[Name] | None = None,
        source_dest_check: Flag | None = None,
    ) -> Resource:
        """Change the settings that are given."""
        groups = self.resolver(aws, interface).names(_GROUPS, security_groups)
        attributes = {
            "Description": None if description is None else {"Value": description},
            "SourceDestCheck": None if source_dest_check is None else {"Value": source_dest_check},
            "Groups": groups and [*map(str, groups)],
        }
        # EC2 takes one attribute at a time.
        for key, value in without_none(attributes).items():
            self.call(aws, "modify_network_interface_attribute", interface, **{key: value})
        wanted = InterfaceArgs.model_construct(
            description=description, security_groups=groups, source_dest_check=source_dest_check
        )
        fields = ("description", "security_groups", "source_dest_check")
        return self.until_shown(aws, interface, wanted, *fields)

    @operation("AssignPrivateIpAddresses", example="admin 10.0.1.9")
    def assign_ips(
        self, aws: Account, interface: Found, addresses: Many[Address], reassign: Flag = False
    ) -> Resource:
        """Add secondary addresses. ``reassign`` takes them from other interfaces."""
        if addresses:
            params = {"PrivateIpAddresses": addresses, "AllowReassignment": reassign}
            self.call(aws, "assign_private_ip_addresses", interface, **params)
        return self.until(aws, interface, check=lambda it: {*addresses} <= {*it["secondary_ips"]})

    @operation("UnassignPrivateIpAddresses", example="admin 10.0.1.9")
    def unassign_ips(self, aws: Account, interface: Found, addresses: Many[Address]) -> Resource:
        """Remove secondary addresses."""
        if held := [each for each in addresses if each in interface["secondary_ips"]]:
            # A repeat after a lost reply names addresses that the interface no longer has.
            call, done = "unassign_private_ip_addresses", ["InvalidParameterValue"]
            self.call(aws, call, interface, PrivateIpAddresses=held, done=done)
        return self.until(aws, interface, check=lambda it: not {*held} & {*it["secondary_ips"]})

    @operation("AttachNetworkInterface", example="admin web-1")
    def attach(
        self,
        aws: Account,
        interface: Found,
        instance: Annotated[Resource, HOST],
        device_index: Count = 1,
    ) -> Resource:
        """Attach the interface to an instance in its zone."""
        host = settled(aws, instance)["id"]
        try:
            aws.ec2.attach_network_interface(
                lagging=lambda it: it.code == "IncorrectInstanceState" and aws.window_left(host),
                NetworkInterfaceId=interface["id"],
                InstanceId=host,
                DeviceIndex=device_index,
            )
        except ProviderError as error:
            # A repeat after a lost reply meets its own attachment.
            if error.code != "InvalidNetworkInterface.InUse":
                raise
            held = self.until(aws, interface, "show who has it", lambda it: it["attachment_id"])
            if held["instance_id"] != host:
                raise
        waiter = "NetworkInterfaceAttached"
        return self.wait(aws, waiter, interface, lambda it: it["instance_id"] == host)

    @operation("DetachNetworkInterface")
    def detach(self, aws: Account, interface: Found, force: Flag = False) -> Resource:
        """Detach the interface. ``force`` does not wait for the instance to agree."""
        if not interface["attachment_id"]:
            return interface
        if not interface["instance_id"]:
            raise Blocked(
                f"Network interface {label(interface)} is held by one of AWS's services "
                f"({interface['description']}). Remove that instead."
            )
        if self.has_live_host(aws, interface):
            if interface["device_index"] == 0:
                raise primary_interface(interface)
            aws.ec2.detach_network_interface(
                AttachmentId=interface["attachment_id"],
                Force=force or None,
                done=["InvalidAttachmentID.NotFound"],
            )
        return self.wait(aws, "NetworkInterfaceDetached", interface)


def _is_part(found: Resource) -> bool:
    """A primary interface cannot be detached, so one with no name is its instance's to remove."""
    return bool(
        found["delete_on_termination"] or (found["device_index"] == 0 and not found["name"])
    )


def _of_declarable(interface: Resource) -> bool:
    """Its owner is of a kind that names its own subnets and groups, for as long as it stays."""
    owners = ("ELB ", "Interface for NAT Gateway", "RDSNetworkInterface", "VPC Endpoint Interface")
    return not interface["instance_id"] and interface["description"].startswith(owners)


def _check_place(wanted: InterfaceArgs, subnet: Resource) -> None:
    zones = {subnet.get("zone"), wanted.instance and target_of(wanted.instance).get("zone")}
    if len(zones - {None}) > 1:
        raise InputError(
            f"`instance` is not in the zone of `subnet`, which is {subnet['zone']}. "
            "An interface attaches only within its zone."
        )
    block = subnet["cidr_block"]
    for field, given in wanted.given("private_ip", "secondary_ips").items():
        for address in as_list(given) if block else ():
            if ipaddress.ip_address(address) not in ipaddress.ip_network(block):
                raise InputError(f"`{field}`: {address} is outside the subnet, which is {block}.")
