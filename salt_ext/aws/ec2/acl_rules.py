"""The rules of a network ACL: as people write them, and as EC2 takes and shows them."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from salt_ext.aws.client import Reply
from salt_ext.aws.ec2.group_rules import IcmpNumber, Ports, Protocol
from salt_ext.core.arguments import Model
from salt_ext.core.values import Cidr, Lower, Many, Whole, unique

Entry = dict[str, Any]
"""A rule as a resource shows it. Its keys are those of :class:`AclRule`."""

LAST_NUMBER = 32766
"""Higher numbers are AWS's own closing rules, which deny all else and cannot be changed."""
_NUMBERS = {"all": "-1", "icmp": "1", "tcp": "6", "udp": "17", "icmpv6": "58"}
_NAMES = {number: name for name, number in _NUMBERS.items()}
_WITH_PORTS = ("tcp", "udp")

RuleNumber = Annotated[Whole, Field(ge=1, le=LAST_NUMBER)]


class AclRule(Model):
    number: RuleNumber
    """Of the rules that match a packet, the one with the lowest number decides."""
    action: Annotated[Literal["allow", "deny"], Lower]
    """`allow` or `deny`."""
    cidr: Cidr
    """One IPv4 or IPv6 block."""
    protocol: Protocol = "tcp"
    """`tcp`, `udp`, `icmp`, `icmpv6`, `all` or a number."""
    ports: Ports | None = None
    """For TCP and UDP: one port, one range such as `1024-65535`, or `all`."""
    icmp_type: IcmpNumber | None = None
    """Default: every type."""
    icmp_code: IcmpNumber | None = None
    """Default: every code."""

    @model_validator(mode="after")
    def _consistent(self) -> "AclRule":
        if self.protocol in _WITH_PORTS and len(self.ports or ()) != 1:
            raise ValueError(
                f"{self.protocol} needs one port or one range in `ports`. For several, write a "
                "rule for each; for every port, write `all`"
            )
        if self.protocol not in _WITH_PORTS and self.ports not in (None, ["0-65535"]):
            raise ValueError(
                f"AWS ignores ports for protocol {self.protocol} and would {self.action} all of "
                "it; leave `ports` out, or use tcp or udp"
            )
        if self.given("icmp_type", "icmp_code") and not _has_icmp_types(self.protocol, self.cidr):
            raise ValueError(
                "`icmp_type` and `icmp_code` need protocol icmp, or icmpv6 with an IPv6 block"
            )
        if self.icmp_code not in (None, -1) and self.icmp_type in (None, -1):
            raise ValueError("`icmp_code` needs `icmp_type`")
        return self

    def entry(self) -> Entry:
        """Return the rule as a resource shows it."""
        ports = {"ports": self.ports[0]} if self.ports and self.protocol in _WITH_PORTS else {}
        icmp = {key: it for key, it in self.given("icmp_type", "icmp_code").items() if it != -1}
        return self.given("number", "action", "cidr", "protocol") | ports | icmp


AclRules = Annotated[Many[AclRule], unique("number")]


def to_api(entry: Entry) -> Reply:
    """Return the parameters that create or replace a rule, its direction aside."""
    protocol, block = entry["protocol"], entry["cidr"]
    params: Reply = {
        "RuleNumber": entry["number"],
        "RuleAction": entry["action"],
        "Protocol": _NUMBERS.get(protocol, protocol),
        "Ipv6CidrBlock" if ":" in block else "CidrBlock": block,
    }
    if "ports" in entry:
        first, _, last = str(entry["ports"]).partition("-")
        params["PortRange"] = {"From": int(first), "To": int(last or first)}
    if _has_icmp_types(protocol, block):
        every = -1
        codes = {"Type": entry.get("icmp_type", every), "Code": entry.get("icmp_code", every)}
        params["IcmpTypeCode"] = codes
    return params


def from_api(items: Iterable[Reply], egress: bool) -> list[Entry]:
    """Return the rules of one direction in the order of their numbers, without AWS's own."""
    own = (it for it in items if it["Egress"] == egress and it["RuleNumber"] <= LAST_NUMBER)
    return sorted(map(_entry, own), key=lambda each: each["number"])


def _entry(item: Reply) -> Entry:
    protocol = _NAMES.get(item["Protocol"]) or str(item["Protocol"])
    block = item.get("CidrBlock") or item["Ipv6CidrBlock"]
    entry = {"number": item["RuleNumber"], "action": item["RuleAction"], "cidr": block}
    entry["protocol"] = protocol
    if protocol in _WITH_PORTS:
        first, last = item["PortRange"]["From"], item["PortRange"]["To"]
        entry["ports"] = first if first == last else f"{first}-{last}"
    icmp = item.get("IcmpTypeCode", {}) if _has_icmp_types(protocol, block) else {}
    return entry | {f"icmp_{key.lower()}": it for key, it in icmp.items() if it != -1}


def _has_icmp_types(protocol: str, block: str) -> bool:
    return protocol == "icmp" or (protocol == "icmpv6" and ":" in block)
