"""Classic load balancers."""

import re
import secrets
from typing import Any

from salt_ext.sandbox.aws.balancing.pool import Pool
from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.ec2 import interfaces
from salt_ext.sandbox.aws.ec2.networks import gateway_of
from salt_ext.sandbox.aws.wire import AwsError, Json

_HEALTH = {
    "healthy": ("InService", "N/A", "N/A"),
    "draining": ("InService", "N/A", "Instance deregistration currently in progress."),
    "initial": ("OutOfService", "ELB", "Instance registration is still in progress."),
    "stopped": ("OutOfService", "Instance", "Instance is not in the running state."),
    "elsewhere": (
        "OutOfService",
        "Instance",
        "Instance is in the EC2 Availability Zone for which LoadBalancer is not configured to "
        "route traffic to.",
    ),
    "unhealthy": (
        "OutOfService",
        "Instance",
        "Instance has failed at least the UnhealthyThreshold number of health checks "
        "consecutively.",
    ),
}


class Balancer(Pool):
    def __init__(self, context: Context, vpc_id: str) -> None:
        super().__init__(context.region)
        self.request, self.vpc_id = context.params, vpc_id
        self.name: str = self.request["LoadBalancerName"]
        self.scheme: str = self.request.get("Scheme", "internet-facing")
        inside = "internal-" if self.scheme == "internal" else ""
        number = secrets.randbelow(10**9)
        self.dns_name = f"{inside}{self.name}-{number}.{self.region.name}.elb.amazonaws.com"
        self.created = context.state.date()
        self.ports: dict[str, Any] = {}
        """Its network interface in each subnet."""
        self.groups: list[Any] = []
        self.listeners: dict[int, Json] = {}
        self.policies: dict[str, Json] = {}
        self.backend_policies: dict[int, list[str]] = {}
        self.tags: dict[str, str] = {}
        self.check: Json = {}
        self.attributes: Json = {
            "CrossZoneLoadBalancing": {"Enabled": False},
            "AccessLog": {"Enabled": False},
            "ConnectionDraining": {"Enabled": False, "Timeout": 300},
            "ConnectionSettings": {"IdleTimeout": 60},
            "AdditionalAttributes": [
                {"Key": "elb.http.desyncmitigationmode", "Value": "defensive"}
            ],
        }

    @property
    def zones(self) -> list[str]:
        return [port.availability_zone for port in self.ports.values()]

    def reaches(self, zone: str) -> bool:
        return zone in self.zones

    def drain_timeout(self) -> float:
        draining = self.attributes["ConnectionDraining"]
        return draining["Timeout"] if draining["Enabled"] else 0

    def _policies(self) -> Json:
        found: Json = {"AppCookieStickinessPolicies": [], "LBCookieStickinessPolicies": []}
        for name, policy in self.policies.items():
            values = {it["AttributeName"]: it["AttributeValue"] for it in policy["Attributes"]}
            if key := {f"{it[:-3]}yType": it for it in found}.get(policy["PolicyTypeName"]):
                found[key].append({"PolicyName": name, **values})
        sticky = {it["PolicyName"] for each in found.values() for it in each}
        return {**found, "OtherPolicies": [name for name in self.policies if name not in sticky]}

    def view(self) -> Json:
        return {
            "LoadBalancerName": self.name,
            "DNSName": self.dns_name,
            "CanonicalHostedZoneName": None if self.scheme == "internal" else self.dns_name,
            "CanonicalHostedZoneNameID": "Z35SXDOTRQ7X7K",
            "ListenerDescriptions": list(self.listeners.values()),
            "Policies": self._policies(),
            "BackendServerDescriptions": [
                {"InstancePort": port, "PolicyNames": names}
                for port, names in self.backend_policies.items()
                if names
            ],
            "AvailabilityZones": self.zones,
            "Subnets": list(self.ports),
            "VPCId": self.vpc_id,
            "Instances": [{"InstanceId": it} for it in self.members],
            "HealthCheck": self.check,
            "SourceSecurityGroup": {
                "OwnerAlias": self.region.account,
                "GroupName": self.groups[0].name,
            },
            "SecurityGroups": [group.id for group in self.groups],
            "CreatedTime": self.created,
            "Scheme": self.scheme,
        }


def find(context: Context, name: str | None = None) -> Balancer:
    name = name or context.need("LoadBalancerName")
    balancer = context.region.balancers.get(name)
    if not (balancer and context.sees(balancer.dns_name)):
        raise AwsError("LoadBalancerNotFound", f"There is no ACTIVE Load Balancer named '{name}'")
    if context.call.service == "elb" and context.call.write:
        context.remember("elb", balancer.name, balancer.view())
    return balancer


def misconfigured(message: str) -> AwsError:
    return AwsError("InvalidConfigurationRequest", message, 409)


def _subnets(context: Context) -> list[Any]:
    """The subnets that a call names, or the default ones of its zones."""
    known, subnets = context.ec2.all_subnets, []
    for subnet_id in dict.fromkeys(context.params.get("Subnets", ())):
        if subnet_id not in known or not context.sees(subnet_id):
            raise AwsError("SubnetNotFound", f"One or more subnets not found: {subnet_id}")
        subnets.append(known[subnet_id])
    for zone in dict.fromkeys(context.params.get("AvailabilityZones", ())):
        if not (subnet := context.ec2.get_default_subnets().get(zone)):
            raise AwsError("ValidationError", f"{zone} is not a valid Availability Zone")
        subnets.append(subnet)
    return subnets


def _groups(context: Context, vpc_id: str) -> list[Any]:
    groups = []
    for group_id in dict.fromkeys(context.params.get("SecurityGroups", ())):
        group = context.ec2.all_groups.get(group_id)
        if not (group and context.sees(group_id)):
            raise AwsError("InvalidSecurityGroup", "One or more security groups are invalid")
        if group.vpc_id != vpc_id:
            raise misconfigured(f"Security group {group_id} is not in the VPC {vpc_id}")
        groups.append(group)
    return groups or [context.ec2.get_default_security_group(vpc_id)]


def _join(context: Context, balancer: Balancer, subnets: list[Any]) -> None:
    subnets = [subnet for subnet in subnets if subnet.id not in balancer.ports]
    zones = balancer.zones + [subnet.availability_zone for subnet in subnets]
    if len(set(zones)) < len(zones):
        raise misconfigured("ELB cannot be attached to multiple subnets in the same AZ.")
    if any(subnet.vpc_id != balancer.vpc_id for subnet in subnets):
        raise AwsError("InvalidSubnet", "The subnets must all be in one VPC.")
    for subnet in subnets:
        label = f"ELB {balancer.name}"
        port = interfaces.create_managed(context.region, subnet, balancer.groups, label)
        port.requester_id = "amazon-elb"
        if balancer.scheme != "internal":
            port.public_ip = interfaces.random_public_ip()
        balancer.ports[subnet.id] = port


def _leave(context: Context, balancer: Balancer, subnet_id: str) -> None:
    port = balancer.ports.pop(subnet_id)
    context.later(lambda: interfaces.remove(context.region, port, context.lag))


def _add_listeners(context: Context, balancer: Balancer) -> None:
    listeners = dict(balancer.listeners)
    for given in context.need("Listeners"):
        protocol = given["Protocol"].upper()
        if protocol not in ("HTTP", "HTTPS", "TCP", "SSL"):
            raise AwsError("UnsupportedProtocol", f"Invalid protocol: {given['Protocol']}")
        if protocol in ("HTTPS", "SSL") and "SSLCertificateId" not in given:
            raise AwsError("ValidationError", "Secure Listeners need to specify a SSLCertificateId")
        usual = "HTTP" if protocol.startswith("HTTP") else "TCP"
        behind = given.get("InstanceProtocol", usual).upper()
        if behind.startswith("HTTP") != protocol.startswith("HTTP"):
            raise misconfigured(f"Listener protocol {protocol} cannot be used with {behind}.")
        listener = {**given, "Protocol": protocol, "InstanceProtocol": behind}
        port = given["LoadBalancerPort"]
        entry = listeners.setdefault(port, {"Listener": listener, "PolicyNames": []})
        if entry["Listener"] != listener:
            message = f"A listener already exists for {balancer.name} with LoadBalancerPort {port}"
            raise AwsError("DuplicateListener", message)
    balancer.listeners = listeners


@action("elb", "CreateLoadBalancer")
def _create(context: Context) -> Json:
    name, params = context.need("LoadBalancerName"), context.params
    if not re.fullmatch(r"(?!-)[a-zA-Z0-9-]{1,32}(?<!-)", name):
        message = "LoadBalancer name takes at most 32 letters, digits and inner hyphens"
        raise AwsError("ValidationError", message)
    if other := context.region.balancers.get(name):
        if other.request == params:
            return {"DNSName": other.dns_name}
        message = f"Load Balancer named {name} already exists and it is configured differently."
        raise AwsError("DuplicateLoadBalancerName", message)
    if bool(params.get("Subnets")) == bool(params.get("AvailabilityZones")):
        raise AwsError("ValidationError", "Either AvailabilityZones or SubnetIds must be specified")
    subnets = _subnets(context)
    balancer = Balancer(context, subnets[0].vpc_id)
    if balancer.scheme != "internal" and not gateway_of(context, balancer.vpc_id):
        raise AwsError("InvalidSubnet", f"VPC {balancer.vpc_id} has no internet gateway")
    balancer.groups = _groups(context, balancer.vpc_id)
    _add_listeners(context, balancer)
    if not balancer.listeners:
        raise AwsError("ValidationError", "Listeners cannot be empty")
    balancer.check = {
        "Target": f"TCP:{params['Listeners'][0]['InstancePort']}",
        "Interval": 30,
        "Timeout": 5,
        "UnhealthyThreshold": 2,
        "HealthyThreshold": 10,
    }
    balancer.tags = {tag["Key"]: tag.get("Value", "") for tag in params.get("Tags", ())}
    _join(context, balancer, subnets)
    context.region.balancers[name] = balancer
    context.born("elb", balancer.dns_name)
    return {"DNSName": balancer.dns_name}


@action("elb", "DeleteLoadBalancer")
def _delete(context: Context) -> None:
    """Deleting one that does not exist is no error."""
    if balancer := context.region.balancers.pop(context.need("LoadBalancerName"), None):
        context.remember("elb", balancer.name, balancer.view())
        for subnet_id in list(balancer.ports):
            _leave(context, balancer, subnet_id)


@action("elb", "DescribeLoadBalancers")
def _describe(context: Context) -> Json:
    stale, balancers = context.stale("elb"), context.region.balancers
    seen = (name for name, balancer in balancers.items() if context.sees(balancer.dns_name))
    names = context.params.get("LoadBalancerNames") or sorted({*seen, *stale})
    return {"LoadBalancerDescriptions": [stale.get(it) or find(context, it).view() for it in names]}


@action("elb", "CreateLoadBalancerListeners")
def _create_listeners(context: Context) -> None:
    _add_listeners(context, find(context))


@action("elb", "DeleteLoadBalancerListeners")
def _delete_listeners(context: Context) -> None:
    balancer = find(context)
    for port in context.need("LoadBalancerPorts"):
        balancer.listeners.pop(port, None)


@action("elb", "ConfigureHealthCheck")
def _configure_check(context: Context) -> Json:
    balancer, check = find(context), context.need("HealthCheck")
    if not re.fullmatch(r"(TCP|SSL):\d+|HTTPS?:\d+/.*", check["Target"], re.IGNORECASE):
        message = "HealthCheck Target must be TCP:port, SSL:port or HTTP(S):port/path"
        raise AwsError("ValidationError", message)
    if check["Timeout"] >= check["Interval"]:
        raise AwsError("ValidationError", "HealthCheck timeout must be less than interval.")
    balancer.check = check
    return {"HealthCheck": check}


@action("elb", "DescribeLoadBalancerAttributes", "ModifyLoadBalancerAttributes")
def _attributes(context: Context) -> Json:
    balancer = find(context)
    for key, value in context.params.get("LoadBalancerAttributes", {}).items():
        old = balancer.attributes[key]
        balancer.attributes[key] = old | value if key == "ConnectionDraining" else value
    return {"LoadBalancerName": balancer.name, "LoadBalancerAttributes": balancer.attributes}


@action("elb", "ApplySecurityGroupsToLoadBalancer")
def _apply_groups(context: Context) -> Json:
    balancer = find(context)
    groups = _groups(context, balancer.vpc_id)
    context.region.hold(context.lag, *(it.id for it in balancer.groups if it not in groups))
    balancer.groups = groups
    for port in balancer.ports.values():
        port._group_set = groups
    return balancer.view()


@action("elb", "AttachLoadBalancerToSubnets", "EnableAvailabilityZonesForLoadBalancer")
def _attach(context: Context) -> Json:
    _join(context, balancer := find(context), _subnets(context))
    return balancer.view()


@action("elb", "DetachLoadBalancerFromSubnets", "DisableAvailabilityZonesForLoadBalancer")
def _detach(context: Context) -> Json:
    balancer = find(context)
    going = {subnet.id for subnet in _subnets(context)} & set(balancer.ports)
    if going == set(balancer.ports):
        raise misconfigured("Requested configuration change would leave the ELB with no subnet.")
    for subnet_id in going:
        _leave(context, balancer, subnet_id)
    return balancer.view()


def _instance_ids(context: Context) -> list[str]:
    return [it["InstanceId"] for it in context.params.get("Instances", ())]


def _invalid_instance(instance_id: str) -> AwsError:
    return AwsError("InvalidInstance", f"Could not find EC2 instance {instance_id}.")


@action("elb", "RegisterInstancesWithLoadBalancer")
def _register(context: Context) -> Json:
    balancer = find(context)
    for instance_id in (ids := _instance_ids(context)):
        machine = context.ec2.machines.get(instance_id)
        if not (machine and context.sees(instance_id) and machine.vpc_id == balancer.vpc_id):
            raise _invalid_instance(instance_id)
    for instance_id in ids:
        balancer.register(context, instance_id)
    return balancer.view()


@action("elb", "DeregisterInstancesFromLoadBalancer")
def _deregister(context: Context) -> Json:
    balancer = find(context)
    for instance_id in (ids := _instance_ids(context)):
        if instance_id not in balancer.members and instance_id not in context.ec2.machines:
            raise _invalid_instance(instance_id)
    for instance_id in ids:
        balancer.deregister(context, instance_id)
    return {"Instances": [{"InstanceId": it} for it in balancer.members if it not in ids]}


@action("elb", "DescribeInstanceHealth")
def _health(context: Context) -> Json:
    balancer, states = find(context), []
    for instance_id in _instance_ids(context) or balancer.members:
        if (health := balancer.health(instance_id)) == "unknown":
            raise _invalid_instance(instance_id)
        fields = zip(("State", "ReasonCode", "Description"), _HEALTH[health], strict=True)
        states.append({"InstanceId": instance_id, **dict(fields)})
    return {"InstanceStates": states}


def _tagged(context: Context) -> list[Balancer]:
    if len(names := context.need("LoadBalancerNames")) > (1 if context.call.write else 20):
        raise AwsError("ValidationError", "Too many load balancers are named in one call.")
    return [find(context, name) for name in names]


@action("elb", "AddTags")
def _add_tags(context: Context) -> None:
    for balancer in _tagged(context):
        balancer.tags |= {tag["Key"]: tag.get("Value", "") for tag in context.need("Tags")}


@action("elb", "RemoveTags")
def _remove_tags(context: Context) -> None:
    for balancer in _tagged(context):
        for tag in context.need("Tags"):
            balancer.tags.pop(tag["Key"], None)


@action("elb", "DescribeTags")
def _describe_tags(context: Context) -> Json:
    found = [
        {"LoadBalancerName": it.name, "Tags": [{"Key": k, "Value": v} for k, v in it.tags.items()]}
        for it in _tagged(context)
    ]
    return {"TagDescriptions": found}
