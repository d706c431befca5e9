"""How a load balancer is read, planned, changed and exported."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, ClassVar

from salt_ext.aws import lag
from salt_ext.aws.calls import Create, Delete, Update
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.elbv2 import kind as balancing
from salt_ext.aws.elbv2.load_balancer import forms
from salt_ext.aws.elbv2.load_balancer.arguments import BalancerArgs, Listener
from salt_ext.aws.elbv2.load_balancer.listeners import READS, WRITES, Listeners
from salt_ext.aws.reading import Read
from salt_ext.core import registry
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Argument, Ref
from salt_ext.core.kind import REPLACE_IT
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import (
    Changes,
    Step,
    change,
    is_planned,
    merged,
    plain,
    target_of,
)
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Many

_PROTECTION = "deletion_protection.enabled"
_EXPORTED = (_PROTECTION, "idle_timeout.timeout_seconds")
_Certificate = Annotated[Resource, Ref("aws_certificate")]


class LoadBalancer(balancing.V2Kind[BalancerArgs]):
    """
    Ensure that an application or network load balancer exists, with these listeners.

    The return's ``resource`` has its ``dns_name`` and ``hosted_zone_id``.

    .. code-block:: yaml

        web-b:
          aws_subnet.present:
            - vpc: main
            - cidr_block: 10.0.2.0/24
            - zone: us-east-1b

        front:
          aws_load_balancer.present:
            - subnets: [web-a, web-b]
            - scheme: internal
            - security_groups: [web]
            - listeners:
              - {port: 80, redirect: {protocol: https, port: 443}}
              - port: 443
                certificate: www
                target_group: web
                rules:
                  - {paths: [/admin/*], respond: {status: 403}}

    These change in place:

    .. code-block:: yaml

        canary:
          aws_target_group.present:
            - vpc: main
            - port: 8080

        front:
          aws_load_balancer.present:
            - listeners:
              - port: 443
                target_groups: [{name: web, weight: 9}, {name: canary, weight: 1}]
                rules:
                  - {paths: [/admin/*], source_ips: [10.0.0.0/8], target_group: web}
                  - {paths: [/admin/*], respond: {status: 404, body: Not found}}
                  - {headers: {x-canary: always}, target_group: canary}
            - attributes: {idle_timeout.timeout_seconds: 120}
            - tags: {team: web}
    """

    name, noun, arguments = "aws_load_balancer", "load balancer", BalancerArgs
    key, missing, timeout = "LoadBalancerArn", ("LoadBalancerNotFound",), 900.0
    reading = Read(
        "describe_load_balancers",
        "LoadBalancers",
        arn="elasticloadbalancing:loadbalancer/.+/.+/.+",
        by="Names",
    )
    failed_states: ClassVar = {"failed": REPLACE_IT}
    attribute_calls = ("describe_load_balancer_attributes", "modify_load_balancer_attributes")
    outputs: ClassVar = {
        "id": key,
        "arn": key,
        "name": "LoadBalancerName",
        "dns_name": "DNSName",
        "hosted_zone_id": "CanonicalHostedZoneId",
        "vpc_id": "VpcId",
        "state": "State.Code",
        "state_reason": "State.Reason",
        **dict.fromkeys(("listeners", "attributes")),
    }
    creation = Create(
        "create_load_balancer",
        "LoadBalancers[0].LoadBalancerArn",
        "LoadBalancerReady",
        name="Name",
        conflicts=("DuplicateLoadBalancerName",),
        needs=attribute_calls[1:],
    )
    deletion = Delete("delete_load_balancer", "LoadBalancersDeleted")
    reads = (*balancing.V2Kind.reads, attribute_calls[0], *READS)
    calls = (*balancing.ON_FIRST_USE, *balancing.ON_PLACEMENT, "ec2:GetSecurityGroupsForVpc")

    set_security_groups = Update(
        "set_security_groups", "security_groups", text="Give it exactly these security groups."
    )
    set_subnets = Update("set_subnets", "subnets", text="Put it into exactly these subnets.")
    set_ip_address_type = Update(
        "set_ip_address_type", "ip_address_type", text="Switch IPv6 on or off."
    )

    @detail("listeners")
    def _listeners(self, aws: Account, found: Resource, wanted: BalancerArgs | None) -> Resource:
        """Rules and certificates cost calls, so a state reads them only where it gives them."""
        if wanted is None:
            return {"listeners": Listeners(aws, found).read()}
        rules = [each.port for each in wanted.listeners or () if each.rules is not None]
        secure = [it.port for it in wanted.listeners or () if it.extra_certificates is not None]
        return {"listeners": Listeners(aws, found).read(rules, secure)}

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        """The first argument that names a group, or a certificate, answers for all that do."""
        if argument.path == ("listeners", "target_group"):
            arns = registry.kind("aws_target_group").need(aws, value)["load_balancer_arns"]
            return [each | self._named(aws, each, certificates=()) for each in self.find(aws, arns)]
        if argument.path == ("listeners", "certificate"):
            used = registry.kind("aws_certificate").need(aws, value)["in_use_by"]
            balancers = self.find(aws) if used else ()
            return [each | self._named(aws, each, rules=()) for each in balancers]
        return [] if argument.path[1:] else super().users(aws, argument, value)

    def _named(self, aws: Account, found: Resource, **parts: Any) -> Resource:
        held = Listeners(aws, found).read(**parts)
        actions = (action for each in held for action in forms.actions_in(each))
        return {
            "target_group_arns": [arn for each in actions for arn in forms.weights_in(each)],
            "certificate_arns": [
                arn for it in held for arn in (it["certificate"], *it.get("extra_certificates", ()))
            ],
        }

    def unnamed_needs(self, given: Mapping[str, Any], named: Any) -> tuple[str, ...]:
        return balancing.gateway_for(given)

    def resolve(self, reader: Reader, wanted: BalancerArgs, found: Resource | None) -> BalancerArgs:
        wanted, home = balancing.placed(reader, wanted, found)
        if found:
            # A replace must not turn an internal balancer into a public one.
            wanted = wanted.but(**{it: getattr(wanted, it) or found[it] for it in self.fixed})
        wanted = super().resolve(reader, wanted, {"vpc_id": home})
        _check_placement(wanted)
        for each in wanted.listeners or ():
            for name in (name for it in (each, *(each.rules or ())) for name in it.groups):
                _check_group(target_of(name), wanted.type, home)
        return wanted

    def observe(self, reader: Reader, wanted: BalancerArgs, found: Resource) -> Resource:
        if wanted.listeners:
            _warn_of_lost_logins(reader, wanted.listeners, found["listeners"])
        return found

    def immovable(self, wanted: BalancerArgs, found: Resource) -> Changes:
        changes = super().immovable(wanted, found) | balancing.other_vpc(wanted.subnets, found)
        if found["type"] == "network" and bool(found["security_group_ids"]) != bool(
            wanted.security_groups
        ):
            changes |= self.changes(wanted, found, "security_groups")
        return changes

    def check_name(self, name: str) -> None:
        super().check_name(name)
        if name.startswith("internal-"):
            raise InputError("A load balancer's name cannot start with `internal-`. Rename it.")

    def planned(self, wanted: BalancerArgs) -> Resource:
        home = target_of(wanted.subnets[0])["vpc_id"] if wanted.subnets else None
        return super().planned(wanted) | {"vpc_id": home, "listeners": [], "attributes": {}}

    def plan_update(self, wanted: BalancerArgs, found: Resource) -> Iterator[Step]:
        if found["state"] == "provisioning":
            yield self.step("wait_active", found, {})
        yield from super().plan_update(wanted, found)
        if changes := self.changes(wanted, found, "attributes"):
            yield self.step("set_attributes", found, changes, attributes=wanted.attributes)
        if self.changes(wanted, found, "listeners"):
            yield from self._listener_steps(wanted, found)

    def compare(self, wanted: BalancerArgs, found: Resource, name: str) -> Changes:
        if name == "listeners":
            return merged(step.changes for step in self._listener_steps(wanted, found))
        return super().compare(wanted, found, name)

    def _listener_steps(self, wanted: BalancerArgs, found: Resource) -> Iterator[Step]:
        held = {each["port"]: each for each in found["listeners"]}
        for each in wanted.listeners or ():
            old = held.pop(each.port, None)
            form = each.form(found["type"], old)
            if before := forms.differing(form, old or {}):
                changes = _listener_change(each.port, old and before, {k: form[k] for k in before})
                step = self.step("set_listener", found, changes, listener=each)
                cuts = any(before.get(part) for part in ("rules", "extra_certificates"))
                yield dataclasses.replace(step, cuts=cuts)
        for port, old in held.items():
            step = self.step("delete_listener", found, _listener_change(port, old, None), port=port)
            yield dataclasses.replace(step, cuts=True)

    def plan_delete(self, reader: Reader, wanted: BalancerArgs, found: Resource) -> Iterator[Step]:
        held = (
            {}
            if is_planned(found["id"])
            else reader.call(f"{self.name}.attributes", name=found["id"])
        )
        if held.get(_PROTECTION) == "true":
            raise InputError(
                f"Cannot delete or replace {self.noun} {label(found)}: it has deletion protection. "
                f"First apply `attributes: {{{_PROTECTION}: False}}`."
            )
        return super().plan_delete(reader, wanted, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        if not super().is_exported(survey, found):
            return False
        if not (known := found["type"] in ("application", "network")):
            survey.notes.append(f"The {found['type']} load balancer {found['name']} is left out.")
        return known

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        values = state.arguments
        values["listeners"] = [_exported(survey, found, each) for each in values["listeners"]]
        values["attributes"] = {k: v for k, v in values["attributes"].items() if k in _EXPORTED}
        state.arguments = {key: value or None for key, value in values.items()}
        return state

    def send_create(self, aws: Account, wanted: BalancerArgs, params: Reply) -> Resource:
        _check_placement(wanted)
        params["Scheme"] = wanted.scheme or "internet-facing"
        params["SecurityGroups"] = params["SecurityGroups"] or None
        return self.create_once(aws, wanted.name, wanted.tags, params, lag.of_references(aws))

    @operation()
    def wait_active(self, aws: Account, balancer: Found) -> Resource:
        """Wait until the load balancer routes traffic."""
        return self.wait(aws, self.creation.waiter, balancer)

    @operation()
    def listeners(
        self,
        aws: Account,
        balancer: Found,
        rules: Many[balancing.Port] | None = None,
        certificates: Many[balancing.Port] | None = None,
    ) -> list[Resource]:
        """Return the listeners. ``rules`` and ``certificates`` limit those parts to some ports."""
        return Listeners(aws, balancer).read(rules, certificates)

    @operation(*WRITES, example="front '{port: 80, target_group: web}'")
    def set_listener(self, aws: Account, balancer: Found, listener: Listener) -> Resource:
        """Create or change the listener on one port, and return it."""
        listeners, wanted = Listeners(aws, balancer), self.resolver(aws).model(listener)
        found = listeners.on(wanted.port, wanted.given("rules", "extra_certificates"))
        return listeners.put(wanted.port, plain(wanted.form(balancer["type"], found)), found)

    @operation("DeleteListener", example="front 80")
    def delete_listener(
        self, aws: Account, balancer: Found, port: balancing.Port
    ) -> Resource | None:
        """Delete a listener with its rules. Returns it, or None if there was none."""
        listeners = Listeners(aws, balancer)
        if found := listeners.on(port):
            listeners.delete(found)
        return found

    @operation(
        "ModifyListener",
        "AddListenerCertificates",
        "RemoveListenerCertificates",
        example="front www-2025 www-2026",
    )
    def swap_certificate(
        self, aws: Account, balancer: Found, old: _Certificate, new: _Certificate
    ) -> None:
        """Let each listener that has one certificate use another in its place."""
        Listeners(aws, balancer).swap_certificate(old["id"], new["id"])


def _check_placement(wanted: BalancerArgs) -> None:
    balancing.check_zones([target_of(each) for each in wanted.subnets or ()])
    if wanted.type not in (None, "application"):
        if wanted.ip_address_type == "dualstack-without-public-ipv4":
            raise InputError("A network balancer's `ip_address_type` is `ipv4` or `dualstack`.")
        return
    if len(wanted.subnets or ()) == 1:
        raise InputError("An application load balancer needs `subnets` in at least two zones.")
    if wanted.security_groups == []:
        raise InputError("An application load balancer needs at least one of `security_groups`.")


def _check_group(group: Resource, balancer_type: str | None, home: str | None) -> None:
    what = f"The target group {group['name']}"
    if group["vpc_id"] and home and group["vpc_id"] != home:
        raise InputError(f"{what} is in another VPC than the load balancer. Name one of its VPC.")
    protocol = group["protocol"]
    if protocol and protocol.startswith("HTTP") == (balancer_type == "network"):
        raise InputError(
            f"{what} has the `protocol` {protocol}. An application balancer forwards to HTTP and "
            "HTTPS, and one of `type: network` to the others."
        )


def _warn_of_lost_logins(reader: Reader, given: list[Listener], held: list[Resource]) -> None:
    declared = {each.port: each for each in given}
    for each in (it for it in held if it["port"] in declared):
        managed = each if declared[each["port"]].action() else each | {"action": None}
        if lost := {it for action in forms.actions_in(managed) for it in action.get("other", ())}:
            reader.cloud.warn(
                f"Port {each['port']} loses {', '.join(sorted(map(str, lost)))}, which no state "
                "can declare. To keep that, leave the listener's action or its `rules` out."
            )


def _listener_change(port: int, old: forms.Form | None, new: forms.Form | None) -> Changes:
    def side(form: forms.Form | None) -> Any:
        given = form and plain(forms.as_arguments(form), labels=True)
        return given and {str(port): _with_names(given, _group_name)}

    return change("listeners", side(old) or {}, side(new) or {})


def _group_name(text: str) -> str:
    return re.sub(r"^arn:.*:targetgroup/(.+)/.+$", r"\1", text)


def _with_names(value: Any, name_of: Callable[[str], str | None]) -> Any:
    if isinstance(value, dict):
        return {key: _with_names(each, name_of) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_names(each, name_of) for each in value]
    return name_of(value) if isinstance(value, str) and value.startswith("arn:") else value


def _exported(survey: Survey, balancer: Resource, listener: forms.Form) -> forms.Form:
    """What cannot be declared is left out, and so stays as it is."""
    form = {key: value for key, value in listener.items() if value or key == "rules"}
    try:
        Listener.check(forms.as_arguments(form))
    except InputError:
        form = {key: form[key] for key in form if key not in ("action", "rules", "protocol")}
        survey.notes.append(
            f"Port {form['port']} of load balancer {balancer['name']} has actions or rules that no "
            "state can declare. They are left out."
        )

    def handle(arn: str) -> str | None:
        kind = "aws_target_group" if ":targetgroup/" in arn else "aws_certificate"
        return survey.handle(kind, arn)

    return dict(_with_names(forms.as_arguments(form), handle))
