"""States for addresses, interfaces, volumes and peering connections."""

from collections.abc import Iterator

from salt_ext.stack.declared import (
    ADDRESS,
    GROUP,
    INSTANCE,
    INTERFACE,
    NAT,
    PEERING,
    SUBNET,
    VOLUME,
    VPC,
)
from salt_ext.stack.export.document import State
from salt_ext.stack.export.network import comes_with_gateway, inside, picked, state
from salt_ext.stack.export.survey import Survey


def addresses(survey: Survey) -> Iterator[State]:
    """Those of NAT gateways and, in a whole region, idle ones."""
    of_gateways = {each["allocation_id"] for each in survey.all(NAT)}
    for found in survey.all(ADDRESS):
        if found["id"] in of_gateways:
            if not comes_with_gateway(survey, found):
                yield state(survey, ADDRESS, found)
        elif not found["association_id"] and not survey.vpc_id:
            yield state(survey, ADDRESS, found)


def associations(survey: Survey) -> Iterator[State]:
    """Addresses that instances or interfaces have."""
    for found in survey.all(ADDRESS):
        interface = survey.get(INTERFACE, found["network_interface_id"])
        if not interface or interface["requester_managed"]:
            continue
        if interface["device_index"] == 0:
            holder = {"instance": survey.anywhere(INSTANCE, found["instance_id"])}
        else:
            holder = {"network_interface": survey.anywhere(INTERFACE, interface["id"])}
        yield state(survey, ADDRESS, found, **holder)


def interfaces(survey: Survey) -> Iterator[State]:
    """Not those that come with an instance, a gateway or a balancer."""
    for found, vpc in inside(survey, INTERFACE):
        if found["device_index"] != 0 and not found["requester_managed"]:
            yield state(
                survey,
                INTERFACE,
                found,
                vpc=vpc,
                subnet=survey.handle(SUBNET, found["subnet_id"]),
                **picked(found, "private_ip", "secondary_ips", "source_dest_check", "device_index"),
                description=found["description"] or None,
                security_groups=survey.handles(GROUP, found["security_group_ids"]) or None,
                instance=survey.anywhere(INSTANCE, found["instance_id"]),
            )


def volumes(survey: Survey) -> Iterator[State]:
    """Those that outlive their instance, if they have one."""
    for found in survey.all(VOLUME):
        host = survey.get(INSTANCE, found["instance_id"])
        if found["instance_id"] or survey.vpc_id:
            if not host or host["auto_scaling_group"] or found["delete_on_termination"]:
                continue
            if found["device_name"] == host["root_device_name"]:
                continue
        yield state(
            survey,
            VOLUME,
            found,
            **picked(found, "zone", "size", "type", "throughput", "device_name"),
            iops=found["iops"] if found["type"] in ("gp3", "io1", "io2") else None,
            encrypted=found["encrypted"] or None,
            instance=survey.anywhere(INSTANCE, found["instance_id"]),
        )


def peerings(survey: Survey) -> Iterator[State]:
    """A connection belongs to the VPC that asked for it."""
    for found, vpc in inside(survey, PEERING):
        if not survey.get(VPC, found["vpc_id"]):
            continue
        far = {
            "peer_owner": found["peer_owner_id"] != found["owner_id"] and found["peer_owner_id"],
            "peer_region": found["peer_region"] != found["region"] and found["peer_region"],
        }
        yield state(
            survey,
            PEERING,
            found,
            vpc=vpc,
            peer_vpc=survey.handle(VPC, found["peer_vpc_id"]),
            **{key: value for key, value in far.items() if value},
            accept=None if found["state"] == "active" else False,
        )
