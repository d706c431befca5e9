"""The kinds of EC2 resource that lag, and that the sandbox lists, filters and pages itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from salt_ext.sandbox.aws.context import Context
from salt_ext.sandbox.aws.ec2 import views
from salt_ext.sandbox.aws.ec2.filters import paths
from salt_ext.sandbox.aws.state import Region
from salt_ext.sandbox.aws.wire import AwsError, Json


@dataclass
class Kind:
    name: str
    """Also the name of its function in ``views``."""
    prefix: str
    not_found: str
    noun: str
    """As in ``Describe<noun>s``, ``<noun>Ids`` and the reply's ``<noun>s``."""
    store: Callable[[Region], Mapping[str, Any]]
    filters: dict[str, str]
    """The path in the view that each filter tests."""
    quick: dict[str, Callable[[Any], Any]] = field(default_factory=dict)
    """Filters that can turn most resources down before a view of them is made."""
    tag_type: str = ""
    alive: Callable[[Any], bool] = lambda thing: True
    default: Callable[[Any], bool] = lambda thing: getattr(thing, "is_default", False)
    own_name: Callable[[Any], str | None] = lambda thing: None
    most: int = 1000
    least: int = 5

    def __post_init__(self) -> None:
        self.tag_type = self.tag_type or self.name.replace("_", "-")

    def view(self, region: Region, thing: Any) -> Json:
        return getattr(views, self.name)(region, thing)

    def missing(self, resource_id: str) -> AwsError:
        label = self.tag_type.replace("-", " ")
        return AwsError(self.not_found, f"The {label} ID '{resource_id}' does not exist")

    def get(self, context: Context, resource_id: str) -> Any:
        thing = self.store(context.region).get(resource_id)
        if thing is None or not context.sees(resource_id):
            raise self.missing(resource_id)
        return thing


def _own_id(thing: Any) -> list[str]:
    return [thing.id]


def _vpc_id(thing: Any) -> list[str]:
    return [thing.vpc_id]


def _group_ids(interfaces: Any) -> list[str]:
    return [group.id for interface in interfaces for group in interface._group_set]


def _rule_filters(prefix: str, key: str) -> str:
    parts = {
        "cidr": "IpRanges.CidrIp",
        "ipv6-cidr": "Ipv6Ranges.CidrIpv6",
        "from-port": "FromPort",
        "to-port": "ToPort",
        "protocol": "IpProtocol",
        "group-id": "UserIdGroupPairs.GroupId",
        "user-id": "UserIdGroupPairs.UserId",
        "prefix-list-id": "PrefixListIds.PrefixListId",
    }
    return " ".join(f"{prefix}ip-permission.{name}={key}.{path}" for name, path in parts.items())


VPC = Kind(
    "vpc",
    "vpc",
    "InvalidVpcID.NotFound",
    "Vpc",
    lambda region: region.ec2.vpcs,
    paths(
        """vpc-id state owner-id dhcp-options-id is-default isDefault=IsDefault cidr=CidrBlock
        cidr-block cidrBlock=CidrBlock instance-tenancy
        cidr-block-association.cidr-block=CidrBlockAssociationSet.CidrBlock
        cidr-block-association.association-id=CidrBlockAssociationSet.AssociationId
        cidr-block-association.state=CidrBlockAssociationSet.CidrBlockState.State
        ipv6-cidr-block-association.ipv6-cidr-block=Ipv6CidrBlockAssociationSet.Ipv6CidrBlock
        ipv6-cidr-block-association.association-id=Ipv6CidrBlockAssociationSet.AssociationId"""
    ),
    {
        "vpc-id": _own_id,
        "is-default": lambda it: [it.is_default],
        "dhcp-options-id": lambda it: [it.dhcp_options_id],
    },
)
SUBNET = Kind(
    "subnet",
    "subnet",
    "InvalidSubnetID.NotFound",
    "Subnet",
    lambda region: region.ec2.all_subnets,
    paths(
        """subnet-id vpc-id state owner-id subnet-arn availability-zone availability-zone-id
        availabilityZone=AvailabilityZone cidr-block cidr=CidrBlock cidrBlock=CidrBlock
        default-for-az defaultForAz=DefaultForAz map-public-ip-on-launch
        available-ip-address-count
        ipv6-cidr-block-association.ipv6-cidr-block=Ipv6CidrBlockAssociationSet.Ipv6CidrBlock
        ipv6-cidr-block-association.association-id=Ipv6CidrBlockAssociationSet.AssociationId"""
    ),
    {"subnet-id": _own_id, "vpc-id": _vpc_id, "default-for-az": lambda it: [it.default_for_az]},
    default=lambda it: it.default_for_az,
)
INTERNET_GATEWAY = Kind(
    "internet_gateway",
    "igw",
    "InvalidInternetGatewayID.NotFound",
    "InternetGateway",
    lambda region: region.ec2.internet_gateways,
    paths(
        """internet-gateway-id owner-id attachment.vpc-id=Attachments.VpcId
        attachment.state=Attachments.State"""
    ),
    {"internet-gateway-id": _own_id, "attachment.vpc-id": lambda it: [it.vpc and it.vpc.id]},
)
ROUTE_TABLE = Kind(
    "route_table",
    "rtb",
    "InvalidRouteTableID.NotFound",
    "RouteTable",
    lambda region: region.ec2.route_tables,
    paths(
        """route-table-id vpc-id owner-id association.main=Associations.Main
        association.subnet-id=Associations.SubnetId association.gateway-id=Associations.GatewayId
        association.route-table-id=Associations.RouteTableId
        association.route-table-association-id=Associations.RouteTableAssociationId
        route.destination-cidr-block=Routes.DestinationCidrBlock
        route.destination-ipv6-cidr-block=Routes.DestinationIpv6CidrBlock
        route.destination-prefix-list-id=Routes.DestinationPrefixListId
        route.gateway-id=Routes.GatewayId route.instance-id=Routes.InstanceId
        route.nat-gateway-id=Routes.NatGatewayId route.transit-gateway-id=Routes.TransitGatewayId
        route.vpc-peering-connection-id=Routes.VpcPeeringConnectionId
        route.origin=Routes.Origin route.state=Routes.State"""
    ),
    {
        "route-table-id": _own_id,
        "vpc-id": _vpc_id,
        "association.subnet-id": lambda it: it._associations.values(),
    },
    default=lambda it: it.main_association_id is not None,
    most=100,
)
NAT_GATEWAY = Kind(
    "nat_gateway",
    "nat",
    "NatGatewayNotFound",
    "NatGateway",
    lambda region: region.ec2.nat_gateways,
    paths("nat-gateway-id state subnet-id vpc-id"),
    {"nat-gateway-id": _own_id, "vpc-id": _vpc_id},
    tag_type="natgateway",
    alive=lambda it: it.state not in ("deleted", "failed"),
)
DHCP_OPTIONS = Kind(
    "dhcp_options",
    "dopt",
    "InvalidDhcpOptionID.NotFound",
    "DhcpOptions",
    lambda region: region.ec2.dhcp_options_sets,
    paths(
        "dhcp-options-id owner-id key=DhcpConfigurations.Key value=DhcpConfigurations.Values.Value"
    ),
    {"dhcp-options-id": _own_id},
)
SECURITY_GROUP = Kind(
    "security_group",
    "sg",
    "InvalidGroup.NotFound",
    "SecurityGroup",
    lambda region: region.ec2.all_groups,
    paths(
        f"""group-id group-name description vpc-id owner-id {_rule_filters("", "IpPermissions")}
        {_rule_filters("egress.", "IpPermissionsEgress")}"""
    ),
    {"group-id": _own_id, "vpc-id": _vpc_id, "group-name": lambda it: [it.name]},
    own_name=lambda it: it.name,
)
RULE = Kind(
    "rule",
    "sgr",
    "InvalidSecurityGroupRuleId.NotFound",
    "SecurityGroupRule",
    lambda region: {
        it["SecurityGroupRuleId"]: it for rules in region.rules.values() for it in rules
    },
    paths("group-id security-group-rule-id"),
    {"group-id": lambda it: [it["GroupId"]]},
    tag_type="security-group-rule",
    default=lambda it: True,
)
KEY_PAIR = Kind(
    "key_pair",
    "key",
    "InvalidKeyPair.NotFound",
    "KeyPair",
    lambda region: {key.id: key for key in region.ec2.key_pairs.values()},
    paths("key-pair-id key-name key-type fingerprint=KeyFingerprint"),
    {"key-pair-id": _own_id, "key-name": lambda it: [it.key_name]},
    own_name=lambda it: it.key_name,
)
INSTANCE = Kind(
    "instance",
    "i",
    "InvalidInstanceID.NotFound",
    "Instance",
    lambda region: region.ec2.machines,
    paths(
        """instance-id instance-type image-id key-name client-token subnet-id vpc-id architecture
        hypervisor virtualization-type root-device-name root-device-type instance-lifecycle
        private-ip-address private-dns-name kernel-id ramdisk-id platform source-dest-check
        spot-instance-request-id ebs-optimized launch-index=AmiLaunchIndex
        instance-state-name=State.Name instance-state-code=State.Code
        availability-zone=Placement.AvailabilityZone tenancy=Placement.Tenancy
        placement-group-name=Placement.GroupName ip-address=PublicIpAddress dns-name=PublicDnsName
        monitoring-state=Monitoring.State iam-instance-profile.arn=IamInstanceProfile.Arn
        instance.group-id=SecurityGroups.GroupId instance.group-name=SecurityGroups.GroupName
        group-id=SecurityGroups.GroupId group-name=SecurityGroups.GroupName
        state-reason-code=StateReason.Code reservation-id owner-id
        block-device-mapping.volume-id=BlockDeviceMappings.Ebs.VolumeId
        block-device-mapping.device-name=BlockDeviceMappings.DeviceName
        metadata-options.http-tokens=MetadataOptions.HttpTokens
        network-interface.network-interface-id=NetworkInterfaces.NetworkInterfaceId
        network-interface.subnet-id=NetworkInterfaces.SubnetId
        network-interface.vpc-id=NetworkInterfaces.VpcId
        network-interface.group-id=NetworkInterfaces.Groups.GroupId
        network-interface.addresses.private-ip-address=NetworkInterfaces.PrivateIpAddresses.PrivateIpAddress"""
    ),
    {
        "instance-id": _own_id,
        "client-token": lambda it: [it.client_token],
        "instance-state-name": lambda it: [it.state],
        "subnet-id": lambda it: [nic.subnet_id for nic in it.nics.values()],
        "vpc-id": lambda it: [nic.vpc_id for nic in it.nics.values()],
        "instance.group-id": lambda it: _group_ids(it.nics.values()),
    },
    alive=lambda it: it.state != "terminated",
)
VOLUME = Kind(
    "volume",
    "vol",
    "InvalidVolume.NotFound",
    "Volume",
    lambda region: region.ec2.volumes,
    paths(
        """volume-id volume-type size snapshot-id encrypted availability-zone status=State
        attachment.instance-id=Attachments.InstanceId attachment.device=Attachments.Device
        attachment.status=Attachments.State
        attachment.delete-on-termination=Attachments.DeleteOnTermination"""
    ),
    {
        "volume-id": _own_id,
        "attachment.instance-id": lambda it: [it.attachment and it.attachment.instance.id],
    },
)
SNAPSHOT = Kind(
    "snapshot",
    "snap",
    "InvalidSnapshot.NotFound",
    "Snapshot",
    lambda region: region.ec2.snapshots,
    paths("snapshot-id volume-id volume-size owner-id description encrypted status=State"),
)
NETWORK_INTERFACE = Kind(
    "network_interface",
    "eni",
    "InvalidNetworkInterfaceID.NotFound",
    "NetworkInterface",
    lambda region: region.ec2.enis,
    paths(
        """network-interface-id subnet-id vpc-id status description availability-zone owner-id
        interface-type mac-address private-ip-address private-dns-name requester-id
        requester-managed source-dest-check group-id=Groups.GroupId group-name=Groups.GroupName
        addresses.private-ip-address=PrivateIpAddresses.PrivateIpAddress
        association.public-ip=Association.PublicIp
        association.allocation-id=Association.AllocationId
        association.association-id=Association.AssociationId
        attachment.instance-id=Attachment.InstanceId
        attachment.attachment-id=Attachment.AttachmentId
        attachment.device-index=Attachment.DeviceIndex attachment.status=Attachment.Status
        attachment.instance-owner-id=Attachment.InstanceOwnerId
        attachment.delete-on-termination=Attachment.DeleteOnTermination"""
    ),
    {
        "network-interface-id": _own_id,
        "vpc-id": _vpc_id,
        "subnet-id": lambda it: [it.subnet_id],
        "group-id": lambda it: _group_ids([it]),
        "attachment.instance-id": lambda it: [it.instance and it.instance.id],
    },
    default=lambda it: it.requester_managed,
)
ADDRESS = Kind(
    "address",
    "eipalloc",
    "InvalidAllocationID.NotFound",
    "Address",
    lambda region: {address.id: address for address in region.ec2.addresses},
    paths(
        """allocation-id association-id domain instance-id network-interface-id public-ip
        private-ip-address network-border-group network-interface-owner-id"""
    ),
    {"allocation-id": _own_id},
    tag_type="elastic-ip",
)
PEERING = Kind(
    "peering",
    "pcx",
    "InvalidVpcPeeringConnectionID.NotFound",
    "VpcPeeringConnection",
    lambda region: region.ec2.vpc_pcxs,
    paths(
        """vpc-peering-connection-id status-code=Status.Code status-message=Status.Message
        requester-vpc-info.vpc-id=RequesterVpcInfo.VpcId
        requester-vpc-info.owner-id=RequesterVpcInfo.OwnerId
        requester-vpc-info.cidr-block=RequesterVpcInfo.CidrBlock
        accepter-vpc-info.vpc-id=AccepterVpcInfo.VpcId
        accepter-vpc-info.owner-id=AccepterVpcInfo.OwnerId
        accepter-vpc-info.cidr-block=AccepterVpcInfo.CidrBlock"""
    ),
    tag_type="vpc-peering-connection",
    alive=lambda it: it.status["Code"] not in ("deleted", "rejected", "failed", "expired"),
)
IMAGE = Kind(
    "image",
    "ami",
    "InvalidAMIID.NotFound",
    "Image",
    lambda region: region.ec2.amis,
    paths(
        """image-id name description state architecture owner-id owner-alias=ImageOwnerAlias
        is-public=Public image-type root-device-name root-device-type virtualization-type
        hypervisor platform creation-date source-instance-id
        block-device-mapping.snapshot-id=BlockDeviceMappings.Ebs.SnapshotId
        block-device-mapping.volume-type=BlockDeviceMappings.Ebs.VolumeType"""
    ),
    {"image-id": _own_id, "name": lambda it: [it.name]},
    own_name=lambda it: it.name,
    least=1,
)
LAUNCH_TEMPLATE = Kind(
    "launch_template",
    "lt",
    "InvalidLaunchTemplateId.NotFound",
    "LaunchTemplate",
    lambda region: region.templates,
    paths("launch-template-name"),
    {"launch-template-name": lambda it: [it.name]},
    own_name=lambda it: it.name,
    most=200,
    least=1,
)
PLACEMENT_GROUP = Kind(
    "placement_group",
    "pg",
    "InvalidPlacementGroup.Unknown",
    "PlacementGroup",
    lambda region: region.placement_groups,
    paths("group-name state strategy"),
    own_name=lambda it: it.name,
)
VPC_ENDPOINT = Kind(
    "vpc_endpoint",
    "vpce",
    "InvalidVpcEndpointId.NotFound",
    "VpcEndpoint",
    lambda region: region.ec2.vpc_end_points,
    paths("vpc-endpoint-id vpc-id service-name vpc-endpoint-type vpc-endpoint-state=State"),
    {"vpc-endpoint-id": _own_id, "vpc-id": _vpc_id},
    alive=lambda it: it.state != "deleted",
)
EGRESS_ONLY_GATEWAY = Kind(
    "egress_only_gateway",
    "eigw",
    "InvalidGatewayID.NotFound",
    "EgressOnlyInternetGateway",
    lambda region: region.ec2.egress_only_internet_gateways,
    # It can be filtered by its tags alone.
    {},
    tag_type="egress-only-internet-gateway",
    most=255,
)
NETWORK_ACL = Kind(
    "network_acl",
    "acl",
    "InvalidNetworkAclID.NotFound",
    "NetworkAcl",
    lambda region: region.ec2.network_acls,
    paths(
        """network-acl-id vpc-id owner-id default=IsDefault
        association.subnet-id=Associations.SubnetId
        association.association-id=Associations.NetworkAclAssociationId"""
    ),
    {"network-acl-id": _own_id, "vpc-id": _vpc_id},
    default=lambda it: it.default,
)

KINDS = {kind.name: kind for kind in list(globals().values()) if isinstance(kind, Kind)}
_BY_PREFIX = {kind.prefix: kind for kind in KINDS.values()}


def kind_of(resource_id: str) -> Kind | None:
    prefix, dash, _ = resource_id.partition("-")
    # "vpc-cidr-assoc-..." is no VPC's id.
    return _BY_PREFIX.get(prefix) if dash and "-cidr-assoc-" not in resource_id else None


def named(context: Context, kind: Kind, name: str) -> Any:
    """The visible resource that has a name of its own, or None."""
    for key, thing in kind.store(context.region).items():
        if kind.own_name(thing) == name and context.sees(key):
            return thing
    return None
