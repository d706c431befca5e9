"""How each EC2 resource looks to a client, where moto's own answer differs from AWS's."""

from typing import Any

from salt_ext.sandbox.aws.moto_adapter import view
from salt_ext.sandbox.aws.state import Region
from salt_ext.sandbox.aws.wire import Json

_SOURCES = {
    "CidrIpv4": ("IpRanges", "CidrIp"),
    "CidrIpv6": ("Ipv6Ranges", "CidrIpv6"),
    "PrefixListId": ("PrefixListIds", "PrefixListId"),
}


def _tagged(region: Region, thing: Any, shape: str, **fields: Any) -> Json:
    return view(thing, shape, **{"Tags": region.tag_list(thing.id) or None, **fields})


def vpc(region: Region, thing: Any) -> Json:
    return _tagged(region, thing, "Vpc")


def subnet(region: Region, thing: Any) -> Json:
    free = thing.cidr.num_addresses - 5 - len(thing._subnet_ips)
    return _tagged(region, thing, "Subnet", AvailableIpAddressCount=min(free, 2**31 - 1))


def internet_gateway(region: Region, thing: Any) -> Json:
    return view(thing, "InternetGateway")


def dhcp_options(region: Region, thing: Any) -> Json:
    return view(thing, "DhcpOptions", DhcpOptionsId=thing.id, OwnerId=region.account)


def route_table(region: Region, thing: Any) -> Json:
    routes = [_route(region, route, thing.vpc_id) for route in thing.routes]
    routes += region.state.foreign_routes.get(thing.id, [])
    return view(thing, "RouteTable", Routes=routes, PropagatingVgws=[])


def network_acl(region: Region, thing: Any) -> Json:
    # moto keeps the association of a deleted subnet.
    links = [it for it in thing.associations if it.subnet_id in region.ec2.all_subnets]
    entries = sorted(thing.entries, key=lambda it: (it.egress, int(it.rule_number)))
    fields = {"Associations": links, "Entries": entries, "IsDefault": thing.default}
    return _tagged(region, thing, "NetworkAcl", **fields)


def _route(region: Region, route: Any, vpc_id: str) -> Json:
    interface = route.interface
    instance = interface.instance if interface else None
    gateway_vpc, egress = getattr(route.gateway, "vpc", None), route.egress_only_igw
    dead = (
        (route.nat_gateway and route.nat_gateway.state in ("deleted", "failed"))
        or (interface and not (instance and instance.state in ("pending", "running")))
        or (egress and egress.id not in region.ec2.egress_only_internet_gateways)
        or (route.vpc_pcx and route.vpc_pcx.status["Code"] != "active")
        or (
            (route.gateway_id or "").startswith("igw-")
            and not (gateway_vpc and gateway_vpc.id == vpc_id)
        )
    )
    return view(
        route,
        "Route",
        Origin="CreateRouteTable" if route.local else "CreateRoute",
        State="blackhole" if dead else "active",
        InstanceId=instance.id if instance else None,
        InstanceOwnerId=region.account if instance else None,
    )


def nat_gateway(region: Region, thing: Any) -> Json:
    return view(thing, "NatGateway")


def security_group(region: Region, thing: Any) -> Json:
    rules = region.rules.get(thing.id) or []
    return _tagged(
        region,
        thing,
        "SecurityGroup",
        IpPermissions=permissions([rule for rule in rules if not rule["IsEgress"]]),
        IpPermissionsEgress=permissions([rule for rule in rules if rule["IsEgress"]]),
    )


def permissions(rules: list[Json]) -> list[Json]:
    """Rules, gathered by protocol and ports."""
    gathered: dict[tuple[Any, ...], Json] = {}
    for rule in rules:
        entry = {"IpProtocol": rule["IpProtocol"]}
        if rule["IpProtocol"] in ("tcp", "udp", "icmp", "icmpv6"):
            entry |= {"FromPort": rule["FromPort"], "ToPort": rule["ToPort"]}
        lists: Json = {name: [] for name, _ in _SOURCES.values()} | {"UserIdGroupPairs": []}
        entry = gathered.setdefault(tuple(entry.values()), entry | lists)
        note = {"Description": rule["Description"]} if rule.get("Description") else {}
        for source, (name, key) in _SOURCES.items():
            if source in rule:
                entry[name].append({key: rule[source], **note})
        if "ReferencedGroupInfo" in rule:
            entry["UserIdGroupPairs"].append(rule["ReferencedGroupInfo"] | note)
    return list(gathered.values())


def rule(region: Region, thing: Json) -> Json:
    return {**thing, "Tags": region.tag_list(thing["SecurityGroupRuleId"])}


def key_pair(region: Region, thing: Any) -> Json:
    return view(thing, "KeyPairInfo", KeyPairId=thing.id)


def _groups(interface: Any) -> list[Json]:
    return [{"GroupId": group.id, "GroupName": group.name} for group in interface._group_set]


def _association(region: Region, interface: Any) -> Json | None:
    if not interface.public_ip:
        return None
    address = getattr(interface, "address", None)
    return {
        "PublicIp": interface.public_ip,
        "PublicDnsName": _public_name(region, interface),
        "IpOwnerId": region.account if address else "amazon",
        "AllocationId": address.id if address else None,
        "AssociationId": address.association_id if address else None,
    }


def _public_name(region: Region, interface: Any) -> str:
    network = region.ec2.vpcs.get(interface.vpc_id)
    if not (interface.public_ip and network and network.enable_dns_hostnames):
        return ""
    domain = "compute-1" if region.name == "us-east-1" else f"{region.name}.compute"
    return f"ec2-{interface.public_ip.replace('.', '-')}.{domain}.amazonaws.com"


def network_interface(region: Region, thing: Any, shape: str = "NetworkInterface") -> Json:
    association = _association(region, thing)
    addresses = [
        {**address, "Association": association if address["Primary"] else None}
        for address in thing.private_ip_addresses
    ]
    if attachment := thing.attachment:
        attachment.status = getattr(thing, "attachment_status", "attached")
    return view(
        thing,
        shape,
        NetworkInterfaceId=thing.id,
        Groups=_groups(thing),
        Association=association,
        Attachment=attachment or getattr(thing, "service_attachment", None),
        PrivateIpAddresses=addresses,
        Ipv6Addresses=[{"Ipv6Address": address} for address in thing.ipv6_addresses],
        RequesterId=thing.requester_id if thing.requester_managed else None,
    )


def instance(region: Region, thing: Any) -> Json:
    primary = thing.nics.get(0)
    profile = thing.profile
    devices = [
        {
            "DeviceName": device,
            "Ebs": {
                "VolumeId": block.volume_id,
                "Status": region.ec2.volumes[block.volume_id].attachment.status,
                "AttachTime": block.attach_time,
                "DeleteOnTermination": block.delete_on_termination,
            },
        }
        for device, block in thing.block_device_mapping.items()
    ]
    interfaces = [
        network_interface(region, each, "InstanceNetworkInterface") for each in thing.nics.values()
    ]
    return _tagged(
        region,
        thing,
        "Instance",
        State={"Code": thing.state_code, "Name": thing.state},
        StateReason=thing.state_reason if thing.state_reason.code else None,
        Placement=thing.placement,
        SubnetId=primary and primary.subnet_id,
        VpcId=primary and primary.vpc_id,
        PrivateIpAddress=primary and primary.private_ip_address,
        PrivateDnsName=thing.private_dns_name if primary else "",
        PublicIpAddress=primary and primary.public_ip,
        PublicDnsName=_public_name(region, primary) if primary else "",
        SourceDestCheck=primary and primary.source_dest_check,
        SecurityGroups=_groups(primary) if primary else [],
        NetworkInterfaces=interfaces,
        BlockDeviceMappings=devices,
        IamInstanceProfile=profile and {"Arn": profile.arn, "Id": profile.id},
        KernelId=thing.kernel,
        RamdiskId=thing.ramdisk,
        InstanceLifecycle=thing.lifecycle,
    )


def volume(region: Region, thing: Any) -> Json:
    attachments = []
    if held := thing.attachment:
        block = held.instance.block_device_mapping[held.device]
        attachments.append(
            view(
                held,
                "VolumeAttachment",
                State=held.status,
                DeleteOnTermination=block.delete_on_termination,
            )
        )
    return _tagged(
        region,
        thing,
        "Volume",
        State=getattr(thing, "phase", None) or thing.status,
        Attachments=attachments,
        SnapshotId=thing.snapshot_id or "",
        MultiAttachEnabled=bool(thing.multi_attach_enabled),
    )


def snapshot(region: Region, thing: Any) -> Json:
    return _tagged(region, thing, "Snapshot")


def address(region: Region, thing: Any) -> Json:
    machine = thing.eni.instance if thing.eni else None
    return _tagged(
        region,
        thing,
        "Address",
        InstanceId=machine.id if machine else None,
        NetworkInterfaceId=thing.network_interface_id or None,
        PrivateIpAddress=thing.bound_ip if thing.eni else None,
        PublicIpv4Pool="amazon",
        NetworkBorderGroup=region.name,
    )


def peering(region: Region, thing: Any) -> Json:
    return view(thing, "VpcPeeringConnection", Tags=region.tag_list(thing.id))


def image_devices(thing: Any) -> list[Json]:
    disk = {
        "SnapshotId": thing.ebs_snapshot.id,
        "VolumeSize": thing.ebs_snapshot.volume.size,
        "VolumeType": "gp3",
        "DeleteOnTermination": True,
        "Encrypted": False,
    }
    return getattr(thing, "devices", [{"DeviceName": thing.root_device_name, "Ebs": disk}])


def image(region: Region, thing: Any) -> Json:
    return _tagged(
        region,
        thing,
        "Image",
        ImageId=thing.id,
        CreationDate=thing.creation_date.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        BlockDeviceMappings=image_devices(thing),
        ImageOwnerAlias=thing.owner_alias,
        Public=thing.is_public,
        SourceInstanceId=thing.instance_id,
        ProductCodes=None,
    )


def launch_template(region: Region, thing: Any) -> Json:
    return {
        "LaunchTemplateId": thing.id,
        "LaunchTemplateName": thing.name,
        "CreateTime": thing.created,
        "CreatedBy": f"arn:aws:iam::{region.account}:root",
        "DefaultVersionNumber": thing.default,
        "LatestVersionNumber": max(thing.versions),
        "Tags": region.tag_list(thing.id) or None,
    }


def placement_group(region: Region, thing: Any) -> Json:
    return _tagged(region, thing, "PlacementGroup", GroupId=thing.id, GroupName=thing.name)


def vpc_endpoint(region: Region, thing: Any) -> Json:
    return _tagged(region, thing, "VpcEndpoint", VpcEndpointId=thing.id)


def egress_only_gateway(region: Region, thing: Any) -> Json:
    return _tagged(region, thing, "EgressOnlyInternetGateway", EgressOnlyInternetGatewayId=thing.id)
