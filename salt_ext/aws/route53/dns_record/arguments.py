"""A record, as it is declared."""

import ipaddress
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from salt_ext.aws.arguments import AwsArguments, spelled
from salt_ext.aws.route53.names import DomainName, RecordType, ZoneName, bare, canonical
from salt_ext.aws.route53.record_sets import Key, parse_id
from salt_ext.core.arguments import Model
from salt_ext.core.fields import Ref, Selector
from salt_ext.core.plan import target_of
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.values import UNKNOWN, Count, Flag, Many, Name, Text, Word

NameOrId = Annotated[Name, AfterValidator(lambda text: text if parse_id(text) else bare(text))]
Values = Annotated[Many[Text], Field(min_length=1)]
Weight = Annotated[Count, Field(le=255)]
Failover = Annotated[str, spelled("PRIMARY", "SECONDARY")]


def _location(codes: dict[str, str]) -> dict[str, str]:
    if ("ContinentCode" in codes) == ("CountryCode" in codes) or (
        "ContinentCode" in codes and "SubdivisionCode" in codes
    ):
        raise ValueError("give `ContinentCode`, or `CountryCode` with or without `SubdivisionCode`")
    return {key: code.upper() for key, code in codes.items()}


Location = Annotated[
    dict[Literal["ContinentCode", "CountryCode", "SubdivisionCode"], Name],
    AfterValidator(_location),
]
_POLICIES = {
    "weight": "weighted",
    "failover": "failover",
    "latency_region": "latency",
    "geolocation": "geolocation",
}
_ADDRESSES = {"A": ipaddress.IPv4Address, "AAAA": ipaddress.IPv6Address}


class Alias(Model):
    load_balancer: Annotated[Name | None, Ref("aws_load_balancer", holds=False)] = None
    """An application or network load balancer. Give this, `elb` or `dns_name`."""
    elb: Annotated[Name | None, Ref("aws_elb", holds=False)] = None
    """A classic load balancer."""
    dns_name: DomainName | None = None
    """Another record of the zone or, with `zone_id`, a name that AWS has given out."""
    zone_id: Name | None = None
    """The hosted zone of `dns_name`. Default: the record's own."""
    evaluate_health: Flag | None = None
    """Answer only while the target is healthy. Default for a new one: True with `failover`."""

    @model_validator(mode="after")
    def _one_target(self) -> "Alias":
        if len(self.given("load_balancer", "elb", "dns_name")) != 1:
            raise ValueError("needs exactly one of `load_balancer`, `elb` and `dns_name`")
        if self.zone_id and not self.dns_name:
            raise ValueError("`zone_id` goes only with `dns_name`")
        return self

    def target(self, record_type: str, zone_id: str) -> tuple[list[str], str]:
        """Once resolved: the target's spellings, of which the first is written, and its zone."""
        if self.dns_name:
            return [self.dns_name], self.zone_id or zone_id
        balancer = target_of(self.load_balancer or self.elb or "")
        if not balancer["dns_name"]:
            return [UNKNOWN], UNKNOWN
        name = bare(balancer["dns_name"])
        spellings = [name, f"dualstack.{name}"]
        # Only that prefix is sure to answer with IPv6 addresses, and a network balancer has none.
        ipv6 = record_type == "AAAA" and balancer.get("type") != "network"
        return spellings[ipv6:], balancer["hosted_zone_id"]


class RecordArgs(AwsArguments):
    name: DomainName
    """The record's full name; or its id, which holds the zone, the type and the set identifier."""
    zone: Annotated[ZoneName, Ref("aws_dns_zone")]
    """The hosted zone's domain or id."""
    type: RecordType
    """Such as `A`, `CNAME` or `TXT`."""
    values: Values | None = None
    """The whole set. A new one needs this or `alias`. TXT values get quotes if they have none."""
    ttl: Count | None = None
    """In seconds. Default for a new one: 300, or that of the other weighted records."""
    alias: Alias | None = None
    """In place of `values`: answer as the target does."""
    set_identifier: Annotated[Name | None, Selector] = None
    """Tells apart the records of one name and type."""
    weight: Weight | None = None
    """Its share of the answers, from 0 to 255."""
    failover: Failover | None = None
    """`PRIMARY` or `SECONDARY`."""
    latency_region: Word | None = None
    """It answers those who reach this region fastest."""
    geolocation: Location | None = None
    """It answers those who ask from there, such as `{CountryCode: DE}`."""
    health_check: Name | None = None
    """The id of a Route 53 health check."""
    private_zone: Flag | None = None
    """Chooses between a public and a private zone of one name."""
    wait: Flag = True
    """False returns before all of Route 53's servers have the change."""

    @model_validator(mode="before")
    @classmethod
    def _by_id(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and (parts := parse_id(str(given.get("name")))):
            return {**given, "zone": parts[0], **without_none(parts[1]._asdict())}
        return given

    @model_validator(mode="after")
    def _consistent(self) -> "RecordArgs":
        self.values = self.values and canonical(self.type, self.values)
        if self.type == "CNAME" and len(self.values or ()) > 1:
            raise ValueError("a CNAME record has one of `values`, not several")
        for value in (self.values or ()) if self.type in _ADDRESSES else ():
            try:
                _ADDRESSES[self.type](value)
            except ValueError:
                if UNKNOWN not in value:
                    raise ValueError(
                        f"`values`: {value!r:.60} is no address for {self.type}"
                    ) from None
        if self.alias and self.given("values", "ttl"):
            raise ValueError("an `alias` takes neither `values` nor `ttl`: it has its target's")
        if self.alias and not self.alias.dns_name and self.type not in _ADDRESSES:
            raise ValueError("an `alias` of a load balancer has the `type` A or AAAA")
        if len(policies := self.given(*_POLICIES)) > 1:
            raise ValueError("give `{}` or `{}`, not both".format(*policies))
        if policies and not self.set_identifier:
            raise ValueError(f"`{next(iter(policies))}` needs a `set_identifier`")
        return self

    @property
    def key(self) -> Key:
        return Key(self.name, self.type, self.set_identifier)

    @property
    def routing(self) -> str | None:
        """None if the state does not say."""
        chosen = (_POLICIES[name] for name in self.given(*_POLICIES))
        return next(chosen, None if self.set_identifier else "simple")

    def conflicts_with(self, other: Resource) -> bool:
        """Whether Route 53 would refuse this record beside another of its name."""
        if other["type"] != self.type:
            return "CNAME" in (other["type"], self.type)
        return other["routing"] != self.routing if self.routing else not other["set_identifier"]
