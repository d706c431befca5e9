"""Security groups."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2 import group_rules
from salt_ext.aws.ec2.describe import Describe, filters, has_id_form
from salt_ext.aws.ec2.group_rules import Grant, Rule
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.vpc import IN_VPC, goes_with_vpc
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Argument, Fixed, Grants
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import SELF, Changes, Plan, Resolved, Step, change, is_planned, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_named, label, mark_of
from salt_ext.core.states import DeclaredState
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Lower, Many, Name, Text, Whole

Direction = Annotated[Literal["ingress", "egress"], Lower]
DIRECTIONS = {"ingress": "IpPermissions", "egress": "IpPermissionsEgress"}
_ALLOWED = r"[a-zA-Z0-9 ._\-:/()#,@\[\]+=&;{}!$*]"


class GroupArgs(Tagged):
    vpc: Annotated[Name | None, Api("VpcId"), IN_VPC] = None
    """Default for a new one: the default VPC. Without it the name must be unique in the region."""
    description: Annotated[Text | None, Api("Description"), Fixed] = None
    """Default for a new one: its name."""
    ingress: Annotated[Many[Rule] | None, Grants([])] = None
    """The whole set of inbound rules."""
    egress: Annotated[Many[Rule] | None, Grants([])] = None
    """The whole set of outbound rules. A new group without it allows all egress."""
    purge: Flag = True
    """False keeps the rules that are not listed."""
    max_rules: Annotated[Whole, Field(ge=1, le=1000)] = 60
    """Your account's quota of rules per direction and IP version."""


class SecurityGroup(Ec2Kind[GroupArgs]):
    """
    Ensure that a security group has these rules.

    New rules are granted before old ones are revoked, in parts where the quota demands it. A rule
    may name a group that a later state declares, so two groups may name each other.

    .. code-block:: yaml

        web:
          aws_security_group.present:
            - vpc: main
            - ingress:
              - {protocol: tcp, ports: 443, cidr: 0.0.0.0/0}
              - {protocol: tcp, ports: 8000-8010, group: web}

    These change in place:

    .. code-block:: yaml

        web:
          aws_security_group.present:
            - vpc: main
            - ingress: [{ports: [80, 443], cidr: 10.0.0.0/8, description: Office}]
            - egress: [{protocol: udp, ports: 53, cidr: 10.0.0.2/32}]
            - tags: {team: web}
    """

    name, noun, arguments = "aws_security_group", "security group", GroupArgs
    key, resource_type, missing = "GroupId", "security-group", ("InvalidGroup.NotFound",)
    reading = Describe(
        "describe_security_groups", "SecurityGroups", "sg", {"vpc_id": "vpc-id"}, "group-name"
    )
    outputs: ClassVar = {"name": "GroupName", "owner_id": "OwnerId", **dict.fromkeys(DIRECTIONS)}
    creation = Create(
        "create_security_group",
        "GroupId",
        "SecurityGroupExists",
        "GroupName",
        conflicts=("InvalidGroup.Duplicate",),
    )
    deletion = Delete("delete_security_group", "SecurityGroupDeleted")
    named_by_tag, guarded = False, True
    absent_operations = ("revoke",)

    def convert(self, item: Reply) -> Resource:
        return super().convert(item) | {
            way: group_rules.from_api(item.get(key, ()), item.get("OwnerId"))
            for way, key in DIRECTIONS.items()
        }

    def users(self, aws: Account, argument: Argument, value: str) -> list[Resource]:
        if argument.path[0] not in DIRECTIONS:
            # The default group goes with its VPC.
            return [it for it in super().users(aws, argument, value) if it["name"] != "default"]
        name = "egress." * (argument.path[0] == "egress") + "ip-permission.group-id"
        return self.find(
            aws, [it[self.key] for it in self.reading.matching(aws, filters({name: value}))]
        )

    def resolve(self, reader: Reader, wanted: GroupArgs, found: Resource | None) -> GroupArgs:
        vpc = reader.maybe("aws_vpc", wanted.vpc)
        if not vpc and found and found["vpc_id"] and wanted.replace:
            vpc = reader.ref("aws_vpc", found["vpc_id"])
        elif not vpc and not found:
            defaults = reader.select("aws_vpc", is_default=True)
            vpc = Resolved.to(defaults[0], defaults[0]["id"]) if defaults else None
        vpc_id = vpc or (found and found["vpc_id"])
        own = {wanted.name, *((found["id"], found["name"]) if found else ())}
        known = {it.get("group") for way in DIRECTIONS for it in (found[way] if found else ())}

        def peer(name: str) -> str:
            if name in own:
                return Resolved.to({"id": SELF}, name)
            if group_rules.is_foreign(name) or name in known:
                return name
            # An id may be that of a group in a peer VPC.
            return reader.ref(self.name, name, vpc_id=None if name.startswith("sg-") else vpc_id)

        resolved = {
            way: [rule.but(group=rule.group and [*map(peer, rule.group)]) for rule in given]
            for way, given in wanted.given(*DIRECTIONS).items()
        }
        return wanted.but(vpc=vpc, **resolved)

    def planned(self, wanted: GroupArgs) -> Resource:
        ipv6 = wanted.vpc and target_of(wanted.vpc)["ipv6_cidr_blocks"]
        egress = [{"protocol": "all", "cidr": it} for it in ["0.0.0.0/0", *["::/0"] * bool(ipv6)]]
        text = _description(wanted)
        rest = {"name": wanted.name, "description": text, "ingress": [], "egress": egress}
        return super().planned(wanted) | rest

    def compare(self, wanted: GroupArgs, found: Resource, name: str) -> Changes:
        if name not in DIRECTIONS:
            return super().compare(wanted, found, name)
        add, drop = _differing(wanted, found[name], _grants_of(wanted, found, name))
        return change(name, [*group_rules.among(found[name], add), *drop], add)

    def plan_update(self, wanted: GroupArgs, found: Resource) -> Iterator[Step]:
        yield from self.tag_steps(wanted, found)
        for direction in wanted.given(*DIRECTIONS):
            grants = _grants_of(wanted, found, direction)
            yield from self.rule_steps(wanted, found, direction, grants)

    def rule_steps(
        self, wanted: GroupArgs, found: Resource, direction: str, grants: list[Grant]
    ) -> Iterator[Step]:
        """Yield the steps that give one direction the rules ``grants``, within the quota."""
        if not self.changes(wanted, found, direction):
            return
        held = found[direction]
        add, drop = _differing(wanted, held, grants)
        kept = [each for each in held if each not in drop]
        quota = max(wanted.max_rules, group_rules.quota_use(held))
        if (count := group_rules.quota_use([*kept, *add])) > quota:
            raise InputError(
                f"That makes {count} {direction} rules, and the quota is {wanted.max_rules}. "
                "Split the group, or have AWS raise the quota and set `max_rules`."
            )
        for coming, going in group_rules.swap(held, add, drop, quota):
            if coming:
                changes = change(direction, group_rules.among(held, coming), coming)
                yield self.step("authorize", found, changes, direction=direction, rules=coming)
            if going:
                changes = change(direction, going, [])
                step = self.step("revoke", found, changes, direction=direction, rules=going)
                new = found["id"] == SELF or is_planned(found["id"])
                yield dataclasses.replace(step, cuts=not new)

    def plan_absent(self, reader: Reader, wanted: GroupArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        if plan.resource and plan.resource["name"] == "default":
            return goes_with_vpc(reader, plan.resource, "default security group")
        return plan

    def plan_delete(self, reader: Reader, wanted: GroupArgs, found: Resource) -> Iterator[Step]:
        for other in self._leaving(reader, wanted, found):
            for direction in DIRECTIONS:
                if grants := [it for it in other[direction] if it.get("group") == found["id"]]:
                    changes = change("references", [other["name"]], [])
                    step = self.step("revoke", other, changes, direction=direction, rules=grants)
                    yield dataclasses.replace(step, cuts=True)
        yield self.delete_step(found)

    def blockers(self, reader: Reader, wanted: GroupArgs, found: Resource) -> list[Resource]:
        if not (staying := super().blockers(reader, wanted, found)):
            return []
        leaving = {each["id"] for each in self._leaving(reader, wanted, found)}
        return [each for each in staying if each["id"] not in leaving]

    def _leaving(self, reader: Reader, wanted: GroupArgs, found: Resource) -> list[Resource]:
        """The groups that this run removes too. Of two that name each other, one lets go first."""
        states = [it for it in reader.other_states(self.name, "absent") if it.name != wanted.name]
        if not states:
            return []

        def removes(state: DeclaredState, other: Resource) -> bool:
            given, vpc = state.arguments, state.arguments.get("vpc")
            return (
                is_named(other, [state.name])
                and mark_of(other, "stack") in (None, given.get("stack") or wanted.stack)
                and (not mark_of(other, "protect") or given.get("protect") is False)
                and (not vpc or bool(reader.matches("aws_vpc", str(vpc), id=found["vpc_id"])))
            )

        others = (
            it for it in reader.select(self.name, vpc=found["vpc_id"]) if it["id"] != found["id"]
        )
        return [it for it in others if any(removes(state, it) for state in states)]

    def send_create(self, aws: Account, wanted: GroupArgs, params: Reply) -> Resource:
        params["Description"] = _description(wanted)
        where = {"vpc_id": params["VpcId"]} if params["VpcId"] else {}
        return self.create_once(aws, wanted.name, wanted.tags, params, where=where)

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        if found["name"] == "default":
            raise InputError(
                f"Security group {label(found)} is its VPC's default one, which goes only with "
                "the VPC."
            )
        return super().delete_and_wait(aws, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        stock = found["ingress"] == [{"protocol": "all", "group": found["id"]}]
        stock = stock and found["egress"] == [{"protocol": "all", "cidr": "0.0.0.0/0"}]
        return not (found["name"] == "default" and stock and not found["tags"])

    def exported(self, survey: Survey, found: Resource) -> State:
        def rule(grant: Grant) -> Grant:
            peer = survey.get(self.name, grant.get("group"))
            # A group in a peered VPC has no name here.
            if peer and peer["vpc_id"] == found["vpc_id"]:
                return {**grant, "group": survey.handle(self.name, peer["id"])}
            return grant

        state = super().exported(survey, found)
        state.arguments |= {way: [*map(rule, found[way])] for way in DIRECTIONS}
        if found["name"] == "default":
            state.arguments["description"] = None
        return state

    @operation(
        *(f"AuthorizeSecurityGroup{way.title()}" for way in DIRECTIONS),
        *(f"UpdateSecurityGroupRuleDescriptions{way.title()}" for way in DIRECTIONS),
        example="web ingress '[{ports: 443, cidr: 0.0.0.0/0}]'",
    )
    def authorize(
        self, aws: Account, group: Found, direction: Direction, rules: Many[Rule]
    ) -> Resource:
        """Add ``ingress`` or ``egress`` rules, written as in the state."""
        grants, held = self._grants(aws, group, rules), group[direction]
        new = [each for each in grants if not group_rules.among(held, [each])]
        sent = [group_rules.to_api(each) for each in new]
        self._send(aws, f"authorize_security_group_{direction}", group, sent, "Duplicate")
        reworded = [
            group_rules.to_api({**old, "description": each["description"]})
            for each in group_rules.missing(grants, held)
            for old in group_rules.among(held, [each])
        ]
        if reworded:
            call = f"update_security_group_rule_descriptions_{direction}"
            self.call(aws, call, group, IpPermissions=reworded)
        return self.until(
            aws, group, "show its rules", lambda it: not group_rules.missing(grants, it[direction])
        )

    @operation(
        *(f"RevokeSecurityGroup{way.title()}" for way in DIRECTIONS),
        example="web ingress '[{ports: 22, cidr: 0.0.0.0/0}]'",
    )
    def revoke(
        self, aws: Account, group: Found, direction: Direction, rules: Many[Rule]
    ) -> Resource:
        """Remove ``ingress`` or ``egress`` rules."""
        grants = self._grants(aws, group, rules)
        spelt = (
            it for each in grants for it in group_rules.among(group[direction], [each]) or [each]
        )
        sent = [group_rules.to_api(each, described=False) for each in spelt]
        self._send(aws, f"revoke_security_group_{direction}", group, sent, "NotFound")
        return self.until(
            aws, group, "lose its rules", lambda it: not group_rules.among(it[direction], grants)
        )

    def _grants(self, aws: Account, group: Resource, given: Sequence[Rule]) -> list[Grant]:
        """With groups as ids. An id is passed on as it is: it may be in a peer VPC, or gone."""
        grants = [grant for rule in given for grant in rule.grants()]
        for grant in grants:
            peer = grant.get("group")
            if peer and not peer.startswith("sg-") and not group_rules.is_foreign(peer):
                grant["group"] = self.need(aws, peer, {"vpc_id": group["vpc_id"]})["id"]
        return group_rules.distinct(grants)

    def _send(
        self, aws: Account, call: str, group: Resource, sent: list[Reply], already: str
    ) -> None:
        """EC2 refuses a whole list for one rule that is already as asked."""
        done = [f"InvalidPermission.{already}"]
        if sent and not self.call(aws, call, group, IpPermissions=sent, done=done):
            for permission in sent if len(sent) > 1 else ():
                self.call(aws, call, group, IpPermissions=[permission], done=done)


def _description(wanted: GroupArgs) -> str:
    """Of a new group, checked together with its name."""
    if wanted.name.startswith("sg-") and not has_id_form("sg", wanted.name):
        raise InputError("AWS allows no security group name that starts with `sg-`. Rename it.")
    description = wanted.description or wanted.name
    for field, text in (("name", wanted.name), ("description", description)):
        if not re.fullmatch(f"{_ALLOWED}{{1,255}}", text):
            raise InputError(
                f"A security group's {field} is 1 to 255 ASCII letters, digits, spaces and "
                f"._-:/()#,@[]+=&;{{}}!$*, which {text!r:.80} is not. Reword it."
            )
    return description


def _grants_of(wanted: GroupArgs, found: Resource, direction: str) -> list[Grant]:
    """Return the state's rules of one direction as single grants."""
    rules = getattr(wanted, direction)
    return group_rules.distinct(_own(it, found) for rule in rules for it in rule.grants())


def _differing(
    wanted: GroupArgs, held: list[Grant], grants: list[Grant]
) -> tuple[list[Grant], list[Grant]]:
    """Return the grants to add or reword, and those of ``held`` to revoke."""
    kept = group_rules.among(held, grants) if wanted.purge else held
    return group_rules.missing(grants, held), [each for each in held if each not in kept]


def _own(grant: Grant, found: Resource) -> Grant:
    """A group's reference to itself is to the one that stands at the end, new or not."""
    if grant.get("group") != SELF:
        return grant
    return {**grant, "group": Resolved.to(found, grant["group"].label)}
