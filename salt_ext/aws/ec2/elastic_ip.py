"""Elastic IP addresses."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import model_validator

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import HELD, Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.attachment import HOST, host_of, in_use, other_host, settled
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.nat_gateway import comes_with_gateway
from salt_ext.aws.named import NameOrOff
from salt_ext.core import dependents
from salt_ext.core.errors import Incomplete, InputError, ProviderError
from salt_ext.core.fields import Grants, Ref
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Step, change, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_named, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Address, Flag, Many, Name, TextMap

INTERFACE, NAT = "aws_network_interface", "aws_nat_gateway"
_ON_INTERFACE = Ref(INTERFACE, host=True, serves=True)
_HOLDERS = ("instance", "network_interface")


class AddressArgs(Tagged):
    instance: Annotated[NameOrOff | None, HOST, Grants(False)] = None
    """The instance that has it, on its primary interface. False takes it from any instance."""
    network_interface: Annotated[NameOrOff | None, _ON_INTERFACE, Grants(False)] = None
    """Or the interface that has it. False takes it from any but a NAT gateway's."""
    private_ip: Address | None = None
    """The interface's address that it stands for. Default: the primary one."""
    detach: Flag = False
    """Take it from whatever has it, to move or release it."""

    @model_validator(mode="after")
    def _one_holder(self) -> "AddressArgs":
        if len(self.holder) > 1:
            raise ValueError("give `instance` or `network_interface`, not both")
        if self.private_ip and not self.holder:
            raise ValueError("`private_ip` needs `instance` or `network_interface`")
        return self

    @property
    def holder(self) -> dict[str, str]:
        """The argument that names what is to have the address, if one does."""
        return {name: value for name, value in self.given(*_HOLDERS).items() if value}


class ElasticIp(Ec2Kind[AddressArgs]):
    """
    Ensure that an address is allocated, and is held by what should hold it.

    .. code-block:: yaml

        main-gateway:
          aws_internet_gateway.present:
            - vpc: main

        mail:
          aws_elastic_ip.present:
            - instance: web-1

    These change in place:

    .. code-block:: yaml

        mail:
          aws_elastic_ip.present:
            - instance: web-1
            - tags: {team: mail}
    """

    name, noun, arguments = "aws_elastic_ip", "elastic IP", AddressArgs
    key, resource_type = "AllocationId", "elastic-ip"
    missing = ("InvalidAllocationID.NotFound", "InvalidAddress.NotFound")
    reading = Describe(
        "describe_addresses",
        "Addresses",
        "eipalloc",
        {it: it.replace("_", "-") for it in ("public_ip", "instance_id", "network_interface_id")},
        page=None,
    )
    outputs: ClassVar = {
        "public_ip": "PublicIp",
        "private_ip": "PrivateIpAddress || `null`",
        "association_id": "AssociationId || `null`",
        "instance_id": "InstanceId || `null`",
        "network_interface_id": "NetworkInterfaceId || `null`",
        "network_interface_owner_id": "NetworkInterfaceOwnerId || `null`",
        "domain": "Domain",
    }
    creation = Create("allocate_address", "AllocationId", "AddressExists")
    # EC2 answers AuthFailure for an address that a NAT gateway still holds.
    deletion = Delete(
        "release_address", "AddressDeleted", ("InvalidIPAddress.InUse", "AuthFailure", *HELD)
    )
    guarded, attachment_key, absent_operations = True, "association_id", ("disassociate",)

    def convert(self, item: Reply) -> Resource:
        return super().convert({**item, self.key: item.get(self.key) or item["PublicIp"]})

    def unnamed_needs(
        self, given: Mapping[str, Any], named: Callable[[str], list[Mapping[str, Any]]]
    ) -> tuple[str, ...]:
        return ("aws_internet_gateway",) if not given or any(map(given.get, _HOLDERS)) else ()

    def observe(self, reader: Reader, wanted: AddressArgs, found: Resource) -> Resource:
        """``held`` tells a holder that stays from one that is letting go."""
        if found["instance_id"]:
            return {**found, "held": bool(host_of(reader, found))}
        interface = found["network_interface_id"]
        if interface and wanted.network_interface is False and _of_gateway(reader, found):
            return found
        return {**found, "held": bool(interface and reader.find(INTERFACE, interface))}

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        """A NAT gateway's interface outlives it, so the gateway stands for that."""
        hosts = dependents.hosts(aws, self, found) if found["instance_id"] else []
        return [*dependents.naming(aws, self.name, found), *hosts[:1]]

    def blockers(self, reader: Reader, wanted: AddressArgs, found: Resource) -> list[Resource]:
        """Only a NAT gateway cannot be made to let go."""
        maybe_nat = found["association_id"] and not found["instance_id"]
        return super().blockers(reader, wanted, found) if maybe_nat else []

    def contradictions(self, reader: Reader, wanted: AddressArgs, found: Resource) -> Changes:
        name, held = wanted.network_interface, found["network_interface_id"]
        if name and held and (other := reader.find(INTERFACE, held)):
            meant = is_named(other, [name]) or reader.matches(INTERFACE, name, id=held)
            return {} if meant else change("network_interface", label(other), name)
        return other_host(reader, wanted.instance or None, found)

    def claims(self, wanted: AddressArgs, found: Resource) -> Mapping[str, Any]:
        if not (holder := wanted.instance or wanted.network_interface):
            return {}
        interface, address = _place(wanted)
        return {
            f"the public address of {address or 'the first'} on {interface or holder}": found["id"]
        }

    def compare(self, wanted: AddressArgs, found: Resource, name: str) -> Changes:
        """The right holder must also have the address at the right place: by default, its first."""
        if getattr(wanted, name) is False:
            held = found.get("held") and not wanted.holder
            return change(name, found[f"{name}_id"], None) if held else {}
        if (changes := super().compare(wanted, found, name)) or name not in _HOLDERS:
            return changes
        interface, address = _place(wanted)
        if interface not in (None, found["network_interface_id"]):
            return change("network_interface", found["network_interface_id"], interface)
        if address and found["private_ip"]:
            return change("private_ip", found["private_ip"], address)
        return {}

    def plan_update(self, wanted: AddressArgs, found: Resource) -> Iterator[Step]:
        yield from self.tag_steps(wanted, found)
        if not (changes := self.changes(wanted, found, *_HOLDERS, "private_ip")):
            return
        if not wanted.holder:
            yield dataclasses.replace(self.step("disassociate", found, changes), cuts=True)
            return
        self._check_free(wanted, found)
        take, arguments = bool(found["association_id"]), wanted.holder | wanted.given("private_ip")
        step = self.step("associate", found, changes, reassociate=take, **arguments)
        yield dataclasses.replace(step, cuts=take)

    def plan_delete(self, reader: Reader, wanted: AddressArgs, found: Resource) -> Iterator[Step]:
        if found["association_id"] and not _of_gateway(reader, found):
            found = self.observe(reader, wanted, found)
            self._check_free(wanted, found)
            if found["held"] or found["instance_id"]:
                holder = found["instance_id"] or found["network_interface_id"]
                step = self.step("disassociate", found, change("holder", holder, None))
                yield dataclasses.replace(step, cuts=True)
        yield self.delete_step(found)

    def _check_free(self, wanted: AddressArgs, found: Resource) -> None:
        if found.get("held") and not wanted.detach:
            host = f" of {found['instance_id']}" if found["instance_id"] else ""
            place = f"`network_interface` {found['network_interface_id']}{host}"
            raise in_use(self.noun, found, f"{place}, at `private_ip` {found['private_ip']}")

    def send_create(self, aws: Account, wanted: AddressArgs, params: Reply) -> Resource:
        return super().send_create(aws, wanted, {"Domain": "vpc"})

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """Those that something in the scope has and, in a whole region, idle ones."""
        if survey.get(NAT, found["id"], "allocation_id"):
            return not comes_with_gateway(found)
        if not found["association_id"]:
            return not survey.within
        interface = survey.get(INTERFACE, found["network_interface_id"])
        return bool(interface and not interface["requester_managed"])

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        state.arguments |= dict.fromkeys((*_HOLDERS, "private_ip"))
        interface = survey.get(INTERFACE, found["network_interface_id"])
        if interface and not interface["requester_managed"]:
            if interface["device_index"] == 0:
                state.arguments["instance"] = survey.anywhere("aws_instance", found["instance_id"])
            else:
                state.arguments["network_interface"] = survey.anywhere(INTERFACE, interface["id"])
            if found["private_ip"] != interface["private_ip"]:
                state.arguments["private_ip"] = found["private_ip"]
        return state

    @operation()
    def list_(
        self,
        aws: Account,
        names: Many[Name] | None = None,
        tags: TextMap | None = None,
        public_ip: Many[Address] | None = None,
        instance_id: Name | None = None,
        network_interface_id: Name | None = None,
    ) -> list[Resource]:
        """Return the addresses that match all that is given. ``names`` may hold ids."""
        holder = {"instance_id": instance_id, "network_interface_id": network_interface_id}
        return self.find(aws, names, {"tags": tags, "public_ip": public_ip, **holder})

    @operation("AssociateAddress", example="mail instance=mail-1")
    def associate(
        self,
        aws: Account,
        address: Found,
        instance: Annotated[Resource | None, HOST] = None,
        network_interface: Annotated[Resource | None, _ON_INTERFACE] = None,
        reassociate: Flag = False,
        private_ip: Address | None = None,
    ) -> Resource:
        """
        Give the address to an interface, or to an instance's primary one.

        ``reassociate`` takes it from whatever has it.
        """
        if instance and not network_interface:
            host = settled(aws, instance)
            if not host["network_interface_ids"]:
                raise Incomplete(f"AWS's reply about instance {host['id']}", "its interfaces")
            target, primary = host["network_interface_ids"][0], host["private_ip"]
            aws.saw([target])
        elif network_interface and not instance:
            target, primary = network_interface["id"], network_interface["private_ip"]
        else:
            raise InputError("Give either `instance` or `network_interface`.")

        def is_there(found: Resource) -> bool:
            right = found["private_ip"] in (None, private_ip or primary)
            return right and found["network_interface_id"] == target

        params = {"NetworkInterfaceId": target, "PrivateIpAddress": private_ip}
        try:
            self.call(aws, "associate_address", address, AllowReassociation=reassociate, **params)
        except ProviderError as error:
            # A repeat after a lost reply may meet its own association.
            if error.code != "Resource.AlreadyAssociated":
                raise
            held = self.until(aws, address, "show who has it", lambda it: it["association_id"])
            if not is_there(held):
                raise
        return self.until(aws, address, "be associated", is_there)

    @operation("DisassociateAddress")
    def disassociate(self, aws: Account, address: Found) -> Resource:
        """Take the address from whatever has it, and keep it."""

        def free(found: Resource) -> bool:
            # Sent on every poll: NotFound may mean that it worked, or that the address flickers.
            if association := found["association_id"]:
                done = ["InvalidAssociationID.NotFound"]
                aws.ec2.disassociate_address(AssociationId=association, done=done)
            return not association

        return address if free(address) else self.until(aws, address, "be free", free)


def _place(wanted: AddressArgs) -> tuple[str | None, str | None]:
    """The interface and the private address of a fresh association, as far as they are known."""
    holder = target_of(wanted.instance or wanted.network_interface or "")
    interface: str | None = wanted.network_interface or next(
        iter(holder.get("network_interface_ids") or ()), None
    )
    return interface, wanted.private_ip or holder.get("private_ip")


def _of_gateway(reader: Reader, found: Resource) -> bool:
    # Those that a dry run has deleted count too: their interface would go with them.
    gateways = [] if found["instance_id"] else reader.call(f"{NAT}.list")
    return any(each["allocation_id"] == found["id"] for each in gateways)
