"""VPCs and what is in them."""

from tests.kinds.witnesses.witness import HOW, TAG, Witness, edit, listed, read, via


def ec2(noun, shows, key=None, items=None, by="tag:Name", alive="", **more):
    """``noun`` is in snake case. Unless it is given another drift, a tag is edited."""
    camel = noun.title().replace("_", "")
    key, plural = key or f"{camel}Id", "es" if noun.endswith("ss") else "s"
    call = f"describe_{noun}" if noun == "dhcp_options" else f"describe_{noun}{plural}"
    filters = {"Filter" if noun == "nat_gateway" else "Filters": [{"Name": by, "Values": ["NAME"]}]}
    path = (items or camel + plural) + (f" | [?{alive}]" if alive else "")
    find = listed(call, path, **filters, **more.pop("params", {}))
    more.setdefault("drift", edit("tags", "create_tags", f"{{Resources: [{key}]}}", Tags=[TAG]))
    shows = {"tags": "mapping(Tags || TagSet)", "vpc": "VpcId", "subnet": "SubnetId", **shows}
    return Witness("ec2", find, f"{{{key}: {key}}}", shows, **more)


def _vpc_attribute(name):
    path = f"Enable{name}.Value"
    return via("describe_vpc_attribute", path, Attribute=f"enable{name}")


def _filtered(call, path, name, key):
    return via(call, path, f"{{Filters: [{{Name: '{name}', Values: [{key}]}}]}}")


def _acl(egress):
    def ports(first, last):
        return first if first == last else f"{first}-{last}"

    return lambda _, acl: [
        {"number": it["RuleNumber"], "action": it["RuleAction"], "cidr": it["CidrBlock"]}
        | {"protocol": {"-1": "all", "6": "tcp"}[it["Protocol"]]}
        | {"ports": "PortRange" in it and ports(it["PortRange"]["From"], it["PortRange"]["To"])}
        for it in acl["Entries"]
        if it["Egress"] == egress and it["RuleNumber"] < 32767
    ]


def _ipv6_number(_, subnet):
    """Which /64 of the VPC's /56 it has."""
    blocks = [each["Ipv6CidrBlock"] for each in subnet.get("Ipv6CidrBlockAssociationSet", ())]
    return [int(block.split(":")[3] or "0", 16) % 256 for block in blocks]


def _rules(egress):
    """Those that differ only in their ports are one rule."""

    def rules(client, group):
        where, merged = [{"Name": "group-id", "Values": [group["GroupId"]]}], {}
        for it in read(
            client, "describe_security_group_rules", "SecurityGroupRules", Filters=where
        ):
            rule = {
                "protocol": it["IpProtocol"],
                "cidr": it.get("CidrIpv4"),
                "group": it.get("ReferencedGroupInfo", {}).get("GroupId"),
                "description": it.get("Description"),
            }
            ports = "-".join(dict.fromkeys(str(it.get(end)) for end in ("FromPort", "ToPort")))
            if it["IsEgress"] == egress:
                merged.setdefault(repr(rule), {**rule, "ports": []})["ports"].append(ports)
        return list(merged.values())

    return rules


def _dhcp(key):
    return f"DhcpConfigurations[?Key == '{key}'].Values[].Value"


_SSH = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "IpRanges": [{"CidrIp": "10.0.0.9/32"}]}

WITNESSES = {
    "aws_vpc": ec2(
        "vpc",
        {
            "dns_hostnames": _vpc_attribute("DnsHostnames"),
            "dns_support": _vpc_attribute("DnsSupport"),
            "ipv6": "Ipv6CidrBlockAssociationSet[0].Ipv6CidrBlockState.State == 'associated'",
        },
        drift=edit("dns_support", "modify_vpc_attribute", EnableDnsSupport={"Value": True}),
    ),
    "aws_subnet": ec2(
        "subnet",
        {
            "zone": "AvailabilityZone",
            "map_public_ip": "MapPublicIpOnLaunch",
            "assign_ipv6": "AssignIpv6AddressOnCreation",
            "ipv6_cidr_block": _ipv6_number,
            "route_table": _filtered(
                "describe_route_tables",
                "RouteTables[].RouteTableId",
                "association.subnet-id",
                "SubnetId",
            ),
        },
        drift=edit("map_public_ip", "modify_subnet_attribute", MapPublicIpOnLaunch={"Value": True}),
    ),
    "aws_internet_gateway": ec2("internet_gateway", {"vpc": "Attachments[].VpcId"}),
    "aws_egress_only_gateway": ec2("egress_only_internet_gateway", {"vpc": "Attachments[].VpcId"}),
    "aws_route_table": ec2(
        "route_table",
        {
            "subnets": "Associations[].SubnetId",
            "routes": """Routes[?GatewayId != 'local'].{
                destination: DestinationCidrBlock || DestinationIpv6CidrBlock,
                internet_gateway: GatewayId}""",
        },
        drift=edit("routes", "delete_route", DestinationIpv6CidrBlock="::/0"),
    ),
    "aws_network_acl": ec2(
        "network_acl",
        {"subnets": "Associations[].SubnetId", "ingress": _acl(False), "egress": _acl(True)},
        drift=edit("ingress", "delete_network_acl_entry", Egress=False, RuleNumber=100),
    ),
    "aws_nat_gateway": ec2("nat_gateway", {}, alive="State != 'deleted'"),
    "aws_dhcp_options": ec2(
        "dhcp_options",
        {
            "vpc": _filtered("describe_vpcs", "Vpcs[].VpcId", "dhcp-options-id", "DhcpOptionsId"),
            "domain_name": _dhcp("domain-name"),
            "dns_servers": _dhcp("domain-name-servers"),
        },
        items="DhcpOptions",
    ),
    "aws_peering_connection": ec2(
        "vpc_peering_connection",
        {
            "vpc": "RequesterVpcInfo.VpcId",
            "peer_vpc": "Status.Code == 'active' && AccepterVpcInfo.VpcId",
        },
        alive="Status.Code != 'deleted' && Status.Code != 'deleting'",
    ),
    "aws_vpc_endpoint": ec2(
        "vpc_endpoint",
        {
            "service": lambda _, endpoint: endpoint["ServiceName"].rpartition(".")[2],
            "route_tables": "RouteTableIds",
            "policy": "json(PolicyDocument)",
        },
        alive="State != 'deleted'",
    ),
    "aws_security_group": ec2(
        "security_group",
        {"ingress": _rules(egress=False), "egress": _rules(egress=True)},
        key="GroupId",
        by="group-name",
        drift=edit("ingress", "authorize_security_group_ingress", IpPermissions=[_SSH]),
    ),
    "aws_elastic_ip": ec2("address", {"instance": "InstanceId"}, key="AllocationId"),
    "aws_network_interface": ec2(
        "network_interface",
        {
            "instance": "Attachment.InstanceId",
            "device_index": "Attachment.DeviceIndex",
            "security_groups": "Groups[].GroupId",
            "secondary_ips": "PrivateIpAddresses[?!Primary].PrivateIpAddress",
            "detach": HOW,
        },
        drift=edit(
            "description", "modify_network_interface_attribute", Description={"Value": "Edited"}
        ),
    ),
}
