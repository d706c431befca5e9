"""Network ACLs: numbered rules that allow or deny traffic at the edge of a subnet."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2 import acl_rules
from salt_ext.aws.ec2.acl_rules import AclRule, AclRules, Entry, RuleNumber
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.vpc import IN_VPC, goes_with_vpc
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Argument, Grants, Ref, Required
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Plan, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.references import named_in
from salt_ext.core.resource import Resource, label
from salt_ext.core.survey import Survey
from salt_ext.core.values import Lower, Many, Name
from salt_ext.core.wait import NotYet

_SUBNET = Ref("aws_subnet", holds=False, serves=True)
_DIRECTIONS = ("ingress", "egress")
_QUOTA = 20
"""AWS's default for the rules of one direction. IPv4 and IPv6 are counted apart."""

Direction = Annotated[Literal["ingress", "egress"], Lower]


class AclArgs(Tagged):
    vpc: Annotated[Name | None, Api("VpcId"), IN_VPC, Required] = None
    """Without it the name must be unique in the region."""
    ingress: Annotated[AclRules | None, Grants([])] = None
    """The whole set of rules for traffic into the subnets. What no rule allows is denied."""
    egress: Annotated[AclRules | None, Grants([])] = None
    """The whole set for traffic out of them. An ACL keeps no state, so replies need rules too."""
    subnets: Annotated[Many[Name] | None, _SUBNET] = None
    """The whole set of subnets that use it. One that is not listed goes to the default ACL."""


class NetworkAcl(Ec2Kind[AclArgs]):
    """
    Ensure that a network ACL has these rules and guards these subnets.

    Rules that deny are written first and removed last, and a subnet joins once the rules are in
    place. A subnet that another ACL's state lists moves there in one call.

    .. code-block:: yaml

        web-acl:
          aws_network_acl.present:
            - vpc: main
            - ingress:
              - {number: 100, action: allow, ports: 443, cidr: 0.0.0.0/0}
            - egress:
              - {number: 100, action: allow, ports: 1024-65535, cidr: 0.0.0.0/0}
            - subnets: [web-a]

    These change in place:

    .. code-block:: yaml

        web-acl:
          aws_network_acl.present:
            - ingress:
              - {number: 90, action: deny, protocol: all, cidr: 192.0.2.0/24}
              - {number: 100, action: allow, ports: 8443, cidr: 0.0.0.0/0}
            - egress: []
            - subnets: []
            - tags: {team: network}
    """

    name, noun, arguments = "aws_network_acl", "network ACL", AclArgs
    key, resource_type, missing = "NetworkAclId", "network-acl", ("InvalidNetworkAclID.NotFound",)
    # A region has few of them, and not every compatible cloud can filter them by id.
    reading = Describe("describe_network_acls", "NetworkAcls", "acl", whole=True)
    outputs: ClassVar = {
        "is_default": "IsDefault || `false`",
        **dict.fromkeys((*_DIRECTIONS, "subnet_ids", "associations")),
    }
    creation = Create("create_network_acl", "NetworkAcl.NetworkAclId", token="ClientToken")
    deletion = Delete("delete_network_acl")
    guarded = True
    absent_operations = ("disassociate",)

    def convert(self, item: Reply) -> Resource:
        entries, links = item.get("Entries", ()), item.get("Associations", ())
        associations = {each["SubnetId"]: each["NetworkAclAssociationId"] for each in links}
        return super().convert(item) | {
            **{way: acl_rules.from_api(entries, way == "egress") for way in _DIRECTIONS},
            "subnet_ids": sorted(associations),
            "associations": associations,
        }

    def compare(self, wanted: AclArgs, found: Resource, name: str) -> Changes:
        if name in _DIRECTIONS:
            old, new = found[name], [rule.entry() for rule in getattr(wanted, name)]
        elif name == "subnets":
            old, new = found["subnet_ids"], wanted.subnets or []
            if found["is_default"]:
                # A subnet can leave the default ACL only for another one.
                old = [each for each in old if each in new]
        else:
            return super().compare(wanted, found, name)
        going, coming = [it for it in old if it not in new], [it for it in new if it not in old]
        return change(name, going, coming) if going or coming else {}

    def planned(self, wanted: AclArgs) -> Resource:
        empty: Resource = {"ingress": [], "egress": [], "subnet_ids": [], "is_default": False}
        return super().planned(wanted) | empty

    def plan_create(self, wanted: AclArgs) -> Iterator[Step]:
        if wanted.subnets:
            purpose = "give subnets to a new network ACL, which denies all that no rule allows"
            wanted.require(purpose, *_DIRECTIONS)
        return super().plan_create(wanted)

    def plan_update(self, wanted: AclArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        for direction, part in self.changes(wanted, found, *_DIRECTIONS).items():
            yield from self._rule_steps(found, direction, part["old"], part["new"])
        if part := self.changes(wanted, found, "subnets").get("subnets", {}):
            for subnet in (it for it in wanted.subnets or () if it not in found["subnet_ids"]):
                yield self.step("associate", found, change("subnets", [], [subnet]), subnet=subnet)
            yield from (self._release(found, subnet) for subnet in part["old"])

    def _rule_steps(
        self, found: Resource, direction: str, old: list[Entry], new: list[Entry]
    ) -> list[Step]:
        """Order the calls so that what both the old and the new rules deny stays denied."""
        before, numbers = {it["number"]: it for it in old}, {it["number"] for it in new}

        def put(rule: Entry) -> Step:
            replaced = [it for it in old if it["number"] == rule["number"]]
            changes = change(direction, replaced, [rule])
            return self.step("set_rule", found, changes, direction=direction, rule=rule)

        def delete(rule: Entry) -> Step:
            place = {"direction": direction, "number": rule["number"]}
            step = self.step("delete_rule", found, change(direction, [rule], []), **place)
            return dataclasses.replace(step, cuts=True)

        ordered = sorted(new, key=lambda it: (it["action"] == "allow", it["number"] in before))
        puts = [*map(put, ordered)]
        allows, denies = (
            [delete(it) for it in old if it["number"] not in numbers and it["action"] == action]
            for action in ("allow", "deny")
        )
        at_once = {(":" in it["cidr"], it["number"]) for it in (*found[direction], *new)}
        needs_room = any(n > _QUOTA for n in Counter(is_ipv6 for is_ipv6, _ in at_once).values())
        return [*allows, *puts, *denies] if needs_room else [*puts, *allows, *denies]

    def _release(self, found: Resource, subnet: str) -> Step:
        step = self.step("disassociate", found, change("subnets", [subnet], []), subnet=subnet)
        note = f"{subnet} goes back to the default ACL, which allows all unless it was edited."
        return dataclasses.replace(step, cuts=True, note=note)

    def claims(self, wanted: AclArgs, found: Resource) -> Mapping[str, Any]:
        return {f"the network ACL of {each}": found["id"] for each in wanted.subnets or ()}

    def finish(self, reader: Reader, wanted: AclArgs, plan: Plan) -> Plan:
        """A subnet on its way to another ACL must not pass through the default one."""
        releases = [it for it in plan.steps if it.function == f"{self.name}.disassociate"]
        if plan.resource and releases:
            moving = set(_listed_by_others(reader, wanted, plan.resource))
            spared = [it for it in releases if it.arguments["subnet"] in moving]
            plan.steps = [it for it in plan.steps if it not in spared]
        return super().finish(reader, wanted, plan)

    def plan_absent(self, reader: Reader, wanted: AclArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        if plan.resource and plan.resource["is_default"]:
            return goes_with_vpc(reader, plan.resource, "default network ACL")
        return plan

    def plan_delete(self, reader: Reader, wanted: AclArgs, found: Resource) -> Iterator[Step]:
        staying = (it for it in found["subnet_ids"] if not reader.is_gone("aws_subnet", it))
        yield from (self._release(found, subnet) for subnet in staying)
        yield self.delete_step(found)

    def users(self, cloud: Account, argument: Argument, value: Any) -> list[Resource]:
        return [each for each in super().users(cloud, argument, value) if not each["is_default"]]

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        if found["is_default"]:
            raise InputError(f"{label(found)} is a default ACL, which goes only with its VPC.")
        # This runs on every try, since an association that was just made may show late.
        for acl in self.read_again(aws, [found]):
            for subnet_id in acl["subnet_ids"]:
                self.disassociate(aws, acl, {"id": subnet_id})
        return super().send_delete(aws, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        rules = [*found["ingress"], *found["egress"]]
        allows_all = found["ingress"] and found["egress"] and all(map(_allows_all, rules))
        untouched = found["is_default"] and allows_all and not found["tags"]
        return not untouched and super().is_exported(survey, found)

    @operation(
        "CreateNetworkAclEntry",
        "ReplaceNetworkAclEntry",
        needed_with=_DIRECTIONS,
        example="web-acl ingress '{number: 100, action: allow, ports: 443, cidr: 0.0.0.0/0}'",
    )
    def set_rule(self, aws: Account, acl: Found, direction: Direction, rule: AclRule) -> Resource:
        """Add a rule, or replace the one that has its number."""
        entry = rule.entry()
        params = acl_rules.to_api(entry) | {"Egress": direction == "egress"}
        calls = ["create_network_acl_entry", "replace_network_acl_entry"]
        if _numbered(acl[direction], rule.number):
            calls.reverse()
        outdated = ("NetworkAclEntryAlreadyExists", "InvalidNetworkAclEntry.NotFound")

        def send() -> None:
            # Both may be refused, as when a lost reply's create is sent again.
            if not any(self.call(aws, call, acl, done=outdated, **params) for call in calls):
                raise NotYet("EC2 says that the rule exists, and that it does not")

        aws.wait(f"network ACL {label(acl)} to take rule {rule.number}", send, self.timeout)
        return self.until(aws, acl, "show its rule", lambda it: entry in it[direction])

    @operation("DeleteNetworkAclEntry", needed_with=_DIRECTIONS, example="web-acl ingress 100")
    def delete_rule(
        self, aws: Account, acl: Found, direction: Direction, number: RuleNumber
    ) -> Resource:
        """Remove the rule that has this number."""
        place = {"Egress": direction == "egress", "RuleNumber": number}
        done = ["InvalidNetworkAclEntry.NotFound"]

        def send() -> None:
            is_missed = not self.call(aws, "delete_network_acl_entry", acl, done=done, **place)
            reads = self.read_again(aws, [acl]) if is_missed else []
            if any(_numbered(each[direction], number) for each in reads):
                raise NotYet("a read shows the rule, and the delete does not find it yet")

        aws.wait(f"network ACL {label(acl)} to give up rule {number}", send, self.timeout)
        return self.until(aws, acl, "lose a rule", lambda it: not _numbered(it[direction], number))

    @operation("ReplaceNetworkAclAssociation", example="web-acl web-a")
    def associate(self, aws: Account, acl: Found, subnet: Annotated[Resource, _SUBNET]) -> Resource:
        """Make a subnet use the ACL. The subnet leaves its former ACL in the same call."""

        def probe() -> None:
            holders = self.find(aws, None, {"subnet_ids": subnet["id"]})
            if [each["id"] for each in holders] == [acl["id"]]:
                return
            for former in (each for each in holders if each["id"] != acl["id"]):
                link = {"AssociationId": former["associations"][subnet["id"]]}
                done = ["InvalidAssociationID.NotFound"]
                if self.call(aws, "replace_network_acl_association", acl, done=done, **link):
                    return
            raise NotYet("its present association is not visible")

        aws.wait(f"subnet {subnet['id']} to take network ACL {label(acl)}", probe, self.timeout)
        return self.until(aws, acl, "show its subnet", lambda it: subnet["id"] in it["subnet_ids"])

    @operation("ReplaceNetworkAclAssociation", example="web-acl web-a")
    def disassociate(
        self, aws: Account, acl: Found, subnet: Annotated[Resource, _SUBNET]
    ) -> Resource:
        """Give a subnet back to its VPC's default ACL."""
        if acl["is_default"]:
            raise InputError("A subnet leaves the default ACL only for another: use `associate`.")

        def has_left(found: Resource) -> bool:
            # The association's id names this ACL's hold, so a subnet that has moved on is safe.
            if link := found["associations"].get(subnet["id"]):
                for default in self.find(aws, None, {"vpc_id": acl["vpc_id"], "is_default": True}):
                    params = {"AssociationId": link, "done": ["InvalidAssociationID.NotFound"]}
                    self.call(aws, "replace_network_acl_association", default, **params)
            return not link

        return acl if has_left(acl) else self.until(aws, acl, "lose a subnet", has_left)


def _numbered(rules: list[Entry], number: int) -> bool:
    return any(each["number"] == number for each in rules)


def _allows_all(rule: Entry) -> bool:
    return (rule["action"], rule["protocol"]) == ("allow", "all") and rule["cidr"].endswith("/0")


def _listed_by_others(reader: Reader, wanted: AclArgs, acl: Resource) -> Iterator[str]:
    """Yield the ids of the subnets in the ACL's VPC that another ACL's state of this run lists."""
    for state in reader.other_states(NetworkAcl.name, "present"):
        vpcs = named_in(state.arguments, ("vpc",))
        here = all(reader.matches("aws_vpc", each, id=acl["vpc_id"]) for each in vpcs)
        region = str(state.arguments.get("region") or "").strip().lower() or None
        if here and region == wanted.region and state.name != wanted.name:
            for name in named_in(state.arguments, ("subnets",)):
                yield from (each["id"] for each in reader.matches("aws_subnet", name))
