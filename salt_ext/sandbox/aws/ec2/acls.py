"""Network ACLs: the closing rules of a new one, and the refusals that moto lacks."""

from typing import Any

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.ec2 import groups, kinds
from salt_ext.sandbox.aws.ec2.tags import created
from salt_ext.sandbox.aws.wire import AwsError, Json

_CLOSING_RULE = 32767
_MOST_RULES = 20
"""The default quota of one direction, for each version of IP."""


def _acl(context: Context) -> Any:
    return kinds.NETWORK_ACL.get(context, context.need("NetworkAclId"))


def _entry(context: Context) -> Any:
    place = (context.need("Egress"), context.need("RuleNumber"))
    return next((it for it in _acl(context).entries if (it.egress, it.rule_number) == place), None)


def _no_entry(context: Context) -> AwsError:
    message = f"No entry with number {context.params['RuleNumber']} exists in the network ACL."
    return AwsError("InvalidNetworkAclEntry.NotFound", message)


@action("ec2", "CreateNetworkAcl")
def _create(context: Context) -> Json:
    acl = context.ec2.create_network_acl(context.need("VpcId"))
    for egress in (False, True):
        closing = (_CLOSING_RULE, "-1", "deny", egress, "0.0.0.0/0", *[None] * 5)
        context.ec2.create_network_acl_entry(acl.id, *closing)
    return {"NetworkAcl": created(context, kinds.NETWORK_ACL, acl)}


@action("ec2", "DeleteNetworkAcl")
def _delete(context: Context) -> None:
    acl = _acl(context)
    if acl.default:
        raise AwsError("InvalidParameterValue", f"cannot delete default network ACL {acl.id}")
    subnets = context.ec2.all_subnets
    acl._associations = {k: v for k, v in acl._associations.items() if v.subnet_id in subnets}
    context.moto()


@action("ec2", "CreateNetworkAclEntry", "ReplaceNetworkAclEntry")
def _put_entry(context: Context) -> None:
    params, acl, old = context.params, _acl(context), _entry(context)
    protocol, ipv6 = context.need("Protocol"), params.get("Ipv6CidrBlock")
    if not 1 <= params["RuleNumber"] < _CLOSING_RULE:
        raise AwsError("InvalidParameterValue", "The rule number must be from 1 to 32766.")
    if context.call.name.startswith("Replace") and not old:
        raise _no_entry(context)
    if context.call.name.startswith("Create") and old:
        message = f"The network acl entry identified by {old.rule_number} already exists."
        raise AwsError("NetworkAclEntryAlreadyExists", message)
    alike = [
        it
        for it in acl.entries
        if it is not old and it.rule_number < _CLOSING_RULE
        if (it.egress, bool(it.ipv6_cidr_block)) == (params["Egress"], bool(ipv6))
    ]
    if len(alike) >= _MOST_RULES:
        message = "The maximum number of network acl entries has been reached."
        raise AwsError("NetworkAclEntryLimitExceeded", message)
    ports = context.need("PortRange") if protocol in ("6", "17") else {}
    icmp = context.need("IcmpTypeCode") if protocol == "1" or (protocol == "58" and ipv6) else {}
    block = groups.canonical(ipv6 or context.need("CidrBlock"), "cidrBlock")
    if old:
        acl.entries.remove(old)
    context.ec2.create_network_acl_entry(
        *(acl.id, params["RuleNumber"], protocol, context.need("RuleAction"), params["Egress"]),
        cidr_block=None if ipv6 else block,
        ipv6_cidr_block=block if ipv6 else None,
        icmp_code=icmp.get("Code"),
        icmp_type=icmp.get("Type"),
        port_range_from=ports.get("From"),
        port_range_to=ports.get("To"),
    )


@action("ec2", "DeleteNetworkAclEntry")
def _delete_entry(context: Context) -> None:
    if not (entry := _entry(context)):
        raise _no_entry(context)
    _acl(context).entries.remove(entry)


@action("ec2", "ReplaceNetworkAclAssociation")
def _replace_association(context: Context) -> Json:
    link, new = context.need("AssociationId"), _acl(context)
    acls = context.ec2.network_acls.values()
    if not (old := next((it for it in acls if link in it._associations), None)):
        message = f"The association ID '{link}' does not exist"
        raise AwsError("InvalidAssociationID.NotFound", message)
    if old.vpc_id != new.vpc_id:
        message = f"The network ACL {new.id} and the subnet belong to different networks."
        raise AwsError("InvalidParameterValue", message)
    context.remember("network_acl", old.id, kinds.NETWORK_ACL.view(context.region, old))
    return dict(context.moto())
