"""Native resources in the shapes that the old execution functions returned."""

from collections.abc import Mapping
from typing import Any

from salt_ext.core.resource import Resource

Shape = dict[str, Any]

_GATEWAYS = ("internet_gateway", "vpn_gateway", "vpc_endpoint")
_ROUTE = {
    **dict.fromkeys(_GATEWAYS, "gateway_id"),
    "instance": "instance_id",
    "network_interface": "interface_id",
    "nat_gateway": "nat_gateway_id",
    "peering_connection": "vpc_peering_connection_id",
}


def _pick(found: Resource, same: str, **renamed: str) -> Shape:
    """Return some keys of a resource. ``renamed`` maps old keys to native ones."""
    return {key: found[key] for key in same.split()} | {o: found[n] for o, n in renamed.items()}


def vpc(found: Resource, region: str) -> Shape:
    same = "id cidr_block is_default state tags dhcp_options_id"
    return _pick(found, same, instance_tenancy="tenancy") | {"region": region}


def subnet(found: Resource, association_id: str | None) -> Shape:
    explicit = {"explicit_route_table_association_id": association_id} if association_id else {}
    return _pick(found, "id cidr_block tags vpc_id", availability_zone="zone") | explicit


def route_table(found: Resource, local_blocks: list[str]) -> Shape:
    routes = [{"destination_cidr_block": block, "gateway_id": "local"} for block in local_blocks]
    routes += [
        {"destination_cidr_block": route["destination"]}
        | {old: route[native] for native, old in _ROUTE.items() if native in route}
        for route in found["routes"]
    ]
    main = [{"id": found["main_association_id"], "main": True}] if found["is_main"] else []
    explicit = [
        {"id": association, "main": False, "subnet_id": subnet_id}
        for subnet_id, association in found["associations"].items()
    ]
    associations = [each | {"route_table_id": found["id"]} for each in (*main, *explicit)]
    return _pick(found, "id vpc_id tags") | {"routes": routes, "associations": associations}


def _rule(grant: Mapping[str, Any], owner: str) -> Shape:
    first, last = None, None
    if "ports" in grant:
        low, _, high = str(grant["ports"]).partition("-")
        first, last = int(low), int(high or low)
    elif grant["protocol"].startswith("icmp"):
        first, last = grant.get("icmp_type", -1), grant.get("icmp_code", -1)
    protocol = "-1" if grant["protocol"] == "all" else grant["protocol"]
    rule = {"ip_protocol": protocol, "from_port": first, "to_port": last}
    if "cidr" in grant:
        return rule | {"cidr_ip": grant["cidr"]}
    account, _, group = grant["group"].rpartition("/")
    return rule | {"source_group_owner_id": account or owner, "source_group_group_id": group}


def security_group(found: Resource) -> Shape:
    """The old form has no word for a prefix list."""
    return _pick(found, "name owner_id description tags", group_id="id") | {
        old: [_rule(it, found["owner_id"]) for it in found[native] if "prefix_list" not in it]
        for old, native in (("rules", "ingress"), ("rules_egress", "egress"))
    }


def instance(found: Resource) -> Shape:
    """Jinja reads a key as it read an attribute of boto 2's object."""
    group = found["auto_scaling_group"]
    return _pick(
        found,
        """id state instance_type key_name vpc_id subnet_id private_dns_name public_dns_name
        launch_time architecture root_device_name root_device_type hypervisor virtualization_type
        kernel ramdisk ebs_optimized placement_group""",
        image_id="image",
        placement="zone",
        private_ip_address="private_ip",
        ip_address="public_ip",
        dns_name="public_dns_name",
        ami_launch_index="launch_index",
        monitored="monitoring",
        sourceDestCheck="source_dest_check",
        spot_instance_request_id="spot_request_id",
    ) | {
        "tags": found["tags"] | ({"aws:autoscaling:groupName": group} if group else {}),
        "groups": [{"id": each} for each in found["security_group_ids"]],
        "interfaces": [{"id": each} for each in found["network_interface_ids"]],
        "block_device_mapping": {
            device: _pick(volume, "delete_on_termination", volume_id="id")
            for device, volume in found["volumes"].items()
        },
    }


def image(found: Resource) -> Shape:
    same = "id name state description owner_id owner_alias architecture tags"
    return _pick(found, same, creationDate="created")


def address(found: Resource) -> Shape:
    return _pick(
        found,
        """public_ip association_id domain instance_id network_interface_id
        network_interface_owner_id""",
        allocation_id="id",
        private_ip_address="private_ip",
    )


def balancer(found: Resource) -> Shape:
    listeners = [
        _pick(
            it, "instance_port instance_protocol policies", elb_port="port", elb_protocol="protocol"
        )
        | ({"certificate": it["certificate"]} if "certificate" in it else {})
        for it in found["listeners"]
    ]
    return _pick(
        found,
        "dns_name backends scheme tags vpc_id",
        availability_zones="zones",
        subnets="subnet_ids",
        security_groups="security_group_ids",
        policies="policy_names",
        canonical_hosted_zone_name="hosted_zone_name",
        canonical_hosted_zone_name_id="hosted_zone_id",
    ) | {"listeners": listeners}


def zone(found: Resource) -> Shape:
    """boto 2 left the reply's booleans as text."""
    config = {"PrivateZone": str(found["private"]).lower()}
    config |= {"Comment": found["comment"]} if found["comment"] else {}
    return {"Id": f"/hostedzone/{found['id']}", "Name": f"{found['name']}.", "Config": config}


def whole_zone(found: Resource, region: str) -> Shape:
    vpcs = [{"VPCId": each, "VPCRegion": region} for each in found["vpc_ids"]]
    servers = {"DelegationSet": {"NameServers": found["name_servers"]}}
    return {"HostedZone": zone(found), **({"VPCs": vpcs} if found["private"] else servers)}
