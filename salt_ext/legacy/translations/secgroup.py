"""``boto_secgroup``."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, model_validator

from salt_ext.aws.ec2.group_rules import Grant, Protocol
from salt_ext.aws.ec2.security_group import GroupArgs, SecurityGroup
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Resolved, Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.states import DeclaredState
from salt_ext.core.values import IS_NULL, Cidr, Flag, Many, Name, Text, Whole
from salt_ext.legacy.arguments import OldModel, OldState, OldTags
from salt_ext.legacy.connection import AUTH, native_profile
from salt_ext.legacy.job import Job

_DIRECTIONS = {"rules": "ingress", "rules_egress": "egress"}
_WHOLE_PROTOCOL = {(-1, -1), (0, 0), (0, -1), (0, 65535), (1, 65535), (-1, 65535)}


def _account(owner: str) -> str:
    if not owner.isdigit() or len(owner) > 12:
        raise ValueError(f"{owner!r} is not an account id; EC2-Classic's `amazon-elb` is gone")
    # YAML drops leading zeros.
    return owner.zfill(12)


AccountId = Annotated[Name, AfterValidator(_account)]


class Rule(OldModel):
    needed = (("cidr_ip", "source_group_name", "source_group_group_id"),)

    ip_protocol: Protocol
    from_port: Whole | None = None
    to_port: Whole | None = None
    cidr_ip: Many[Cidr] | None = None
    source_group_name: Many[Name] | None = None
    source_group_group_id: Many[Name] | None = None
    source_group_owner_id: AccountId | None = None
    source_group_name_vpc: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _icmp_is_narrowed(cls, given: Any) -> Any:
        """Without its ports, an ICMP rule allows every type and code."""
        protocol = given.get("ip_protocol") if isinstance(given, dict) else None
        if str(protocol).strip().lower() in ("icmp", "icmpv6", "1", "58"):
            for key in ("from_port", "to_port"):
                if key in given and given[key] in (None, ""):
                    raise ValueError(f"`{key}` {IS_NULL}")
        return given

    @model_validator(mode="after")
    def _consistent(self) -> "Rule":
        self._span()
        if self.source_group_name_vpc and not self.source_group_name:
            raise ValueError("`source_group_name_vpc` needs `source_group_name`")
        if self.source_group_owner_id and self.cidr_ip:
            raise ValueError("`source_group_owner_id` goes with a group, not with `cidr_ip`")
        return self

    def _span(self) -> dict[str, Any]:
        first, last = (-1 if port is None else port for port in (self.from_port, self.to_port))
        if self.ip_protocol in ("tcp", "udp"):
            if self.from_port is None or self.to_port is None:
                raise ValueError(f"{self.ip_protocol} needs `from_port` and `to_port`")
            if (first, last) != (-1, -1) and not 0 <= first <= last <= 65535:
                raise ValueError("`from_port` to `to_port` is not a range within 0 to 65535")
            return {"ports": "all" if first < 0 else f"{first}-{last}"}
        if self.ip_protocol.startswith("icmp"):
            if not (-1 <= first <= 255 and -1 <= last <= 255) or first == -1 != last:
                raise ValueError("for ICMP, `from_port` is a type and `to_port` its code, or -1")
            return {"icmp_type": first, "icmp_code": last}
        if (first, last) not in _WHOLE_PROTOCOL:
            raise ValueError(
                f"AWS ignores `from_port` and `to_port` for protocol {self.ip_protocol} and would "
                "open all of it; set both to -1, or use tcp or udp"
            )
        return {}

    def native(self) -> dict[str, Any]:
        owner = f"{self.source_group_owner_id}/" if self.source_group_owner_id else ""
        ids = [f"{owner}{group}" for group in self.source_group_group_id or ()]
        peers = {"cidr": self.cidr_ip, "group": ids or self.source_group_name}
        return {"protocol": self.ip_protocol, **self._span(), **peers}


class _InVpc(OldState):
    service = "ec2"
    exclusive = (("vpc_name", "vpc_id"),)
    plain: ClassVar = {"vpc_name": "vpc", "vpc_id": "vpc"}

    vpc_name: Name | None = None
    vpc_id: Name | None = None


class Present(_InVpc):
    reshaped: ClassVar = _DIRECTIONS

    description: Text
    rules: Many[Rule] | None = None
    rules_egress: Many[Rule] | None = None
    delete_ingress_rules: Flag = True
    delete_egress_rules: Flag = True
    tags: OldTags | None = None

    def bare(self) -> dict[str, Any]:
        return self.native(description=self.description, tags=self.tags, purge_tags=bool(self.tags))

    def perform(self, job: Job) -> None:
        native = self.bare() | {
            direction: [rule.native() for rule in rules]
            for direction, rules in self.renamed(_DIRECTIONS).items()
        }
        kind = _Group(self)
        result = job.attempt(kind, "present", self.name, native)
        if result["result"] is False and not result["changes"] and kind.lacking:
            sources = [_declared(job, name) for name in sorted(kind.lacking)]
            if all(sources):
                # Groups that name each other could otherwise never be made.
                for source in filter(None, sources):
                    part = f"source_groups[{source.name}]"
                    job.converge(
                        _Group(source.unruled()), "present", source.name, source.bare(), part
                    )
                result = job.attempt(kind, "present", self.name, native)
        job.keep(result)

    def unruled(self) -> "Present":
        return self.but(rules=None, rules_egress=None)


def _declared(job: Job, name: str) -> Present | None:
    """The one state of this run that is sure to make that group, in this account and region."""
    states = [_checked(each) for each in job.run.history.named("boto_secgroup", name)]
    ours = [
        state
        for state in states
        if state and native_profile(job.scope, state.service, **state.given(*AUTH)) == job.profile
    ]
    return ours[0] if len(ours) == 1 else None


def _checked(state: DeclaredState) -> Present | None:
    if state.function != "present" or state.conditional:
        return None
    try:
        keys = state.written.keys() & Present.model_fields.keys()
        return Present.check({key: state.written[key] for key in keys})
    except InputError:
        return None


class _Group(SecurityGroup):
    create_only = ("description",)

    def __init__(self, old: Present) -> None:
        self._old = old
        self.lacking: set[str] = set()
        """Source groups that the last plan did not find."""

    def resolve(self, reader: Reader, wanted: GroupArgs, found: Resource | None) -> GroupArgs:
        self.lacking = set()
        home = reader.maybe("aws_vpc", wanted.vpc) or (found and found["vpc_id"])
        resolved = {
            direction: [
                rule.but(group=[self._source(reader, old, name, home) for name in rule.group])
                if old.source_group_name
                else rule
                for old, rule in zip(olds, getattr(wanted, direction), strict=True)
            ]
            for direction, olds in self._old.renamed(_DIRECTIONS).items()
        }
        return super().resolve(reader, wanted.but(**resolved), found)

    def _source(self, reader: Reader, rule: Rule, name: str, home: Any) -> str:
        vpc = reader.maybe("aws_vpc", rule.source_group_name_vpc) or home
        if name.startswith("sg-") or (name == self._old.name and vpc == home):
            return name
        if not reader.matches(self.name, name, vpc_id=vpc):
            self.lacking.add(name)
            if vpc == home:
                return name
        if vpc is None:
            return name
        group: Resolved = reader.ref(self.name, name, vpc_id=vpc)
        owner = rule.source_group_owner_id
        if owner and group.resource.get("owner_id", owner) != owner:
            raise InputError(
                f"`source_group_owner_id` is {owner}, and a group of another account cannot be "
                "found by its name. Give `source_group_group_id`."
            )
        return group

    def rule_steps(
        self, wanted: GroupArgs, found: Resource, direction: str, grants: list[Grant]
    ) -> Iterator[Step]:
        purge = getattr(self._old, f"delete_{direction}_rules")
        # The old state knows of no quota, so AWS is the judge of it.
        room = max(wanted.max_rules, len(grants) + (0 if purge else len(found[direction])))
        return super().rule_steps(wanted.but(purge=purge, max_rules=room), found, direction, grants)


class Absent(_InVpc):
    def perform(self, job: Job) -> None:
        job.converge(SecurityGroup(), "absent", self.name, self.native())
