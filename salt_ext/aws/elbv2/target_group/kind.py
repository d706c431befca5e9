"""How a target group is read, planned and changed."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from salt_ext.aws import lag
from salt_ext.aws.arguments import from_api, to_api
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.elbv2.instances import instances_named
from salt_ext.aws.elbv2.kind import Attributes, V2Kind
from salt_ext.aws.elbv2.target_group import handover, replacement
from salt_ext.aws.elbv2.target_group import targets as registrations
from salt_ext.aws.elbv2.target_group.arguments import (
    DELAY,
    HealthCheck,
    Settings,
    Target,
    TargetGroupArgs,
    Targets,
)
from salt_ext.aws.elbv2.target_group.targets import Registration
from salt_ext.aws.reading import Read
from salt_ext.aws.tagging import Tags
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Ref
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Plan, Step, change, merged, plain
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Name

_Group = Annotated[Resource, Ref("aws_target_group")]


class TargetGroup(V2Kind[TargetGroupArgs]):
    """
    Ensure that a target group exists with these settings and targets.

    New ``targets`` are healthy before old ones are taken out. A replace of a group that is in use
    moves the traffic to a stand-in and then to the new group, so no request goes unanswered.

    .. code-block:: yaml

        web:
          aws_target_group.present:
            - vpc: main
            - port: 8080
            - health_check: {path: /health}
            - deregistration_delay: 30

    These change in place:

    .. code-block:: yaml

        web:
          aws_target_group.present:
            - health_check: {path: /ready, matcher: 200-299}
            - deregistration_delay: 10
            - attributes: {stickiness.enabled: True}
            - tags: {team: web}
    """

    name, noun, arguments = "aws_target_group", "target group", TargetGroupArgs
    key, missing = "TargetGroupArn", ("TargetGroupNotFound",)
    reading = Read(
        "describe_target_groups",
        "TargetGroups",
        arn="elasticloadbalancing:targetgroup/.+",
        by="Names",
    )
    attribute_calls = ("describe_target_group_attributes", "modify_target_group_attributes")
    reads = (*V2Kind.reads, attribute_calls[0])
    create_takes = (*Settings.model_fields, "tags")
    outputs: ClassVar = {
        "id": key,
        "arn": key,
        "name": "TargetGroupName",
        "load_balancer_arns": "sort(LoadBalancerArns || `[]`)",
        "health_check": None,
        "attributes": None,
        "targets": None,
    }
    creation = Create(
        "create_target_group",
        "TargetGroups[0].TargetGroupArn",
        "TargetGroupExists",
        name="Name",
        conflicts=("DuplicateTargetGroupName",),
        needs=attribute_calls[1:],
    )
    deletion = Delete("delete_target_group", "TargetGroupDeleted")
    may_lack = ("protocol_version",)

    def convert(self, item: Reply) -> Resource:
        return super().convert(item) | {"health_check": without_none(from_api(HealthCheck, item))}

    def resolve(
        self, reader: Reader, wanted: TargetGroupArgs, found: Resource | None
    ) -> TargetGroupArgs:
        given, wanted = wanted.targets, super().resolve(reader, wanted.but(targets=None), found)
        # A replace that was cut short may have left only the stand-in.
        earlier = found or replacement.stand_in_of(reader, wanted.name)
        if earlier and (not found or self.immovable(wanted, found)):
            wanted = replacement.inheriting(wanted, earlier)
        if given is None:
            return wanted
        known = found or {}
        target_type = wanted.target_type or known.get("target_type") or "instance"
        home = wanted.vpc or known.get("vpc_id")
        expanded = registrations.expanded(
            given, target_type, lambda name: reader.matches("aws_instance", name, vpc_id=home)
        )
        return wanted.but(targets=expanded)

    @detail("targets", calls=[registrations.READ])
    def _targets(self, aws: Account, found: Resource, wanted: TargetGroupArgs | None) -> Resource:
        held = registrations.staying(registrations.read(aws, found))
        return {"targets": [each._asdict() for each in held]}

    def observe(self, reader: Reader, wanted: TargetGroupArgs, found: Resource) -> Resource:
        """Leave the members of Auto Scaling groups out of the targets, unless they are listed."""
        if wanted.targets is None:
            return found
        instances = {each["id"] for each in found["targets"] if each["id"].startswith("i-")}
        others = reader.many("aws_instance", sorted(instances - {it.id for it in wanted.targets}))
        members = {each["id"] for each in others if each["auto_scaling_group"]}
        return found | {"targets": [it for it in found["targets"] if it["id"] not in members]}

    def finish(self, reader: Reader, wanted: TargetGroupArgs, plan: Plan) -> Plan:
        if replacement.is_involved(plan):
            resolved = self.resolve(reader, wanted, plan.resource)
            plan.steps = replacement.without_gap(self, reader, resolved, plan)
        return super().finish(reader, wanted, plan)

    def replace_blockers(
        self, reader: Reader, wanted: TargetGroupArgs, found: Resource
    ) -> list[Resource]:
        """Return none, since ``replacement`` moves the group's users or says why it cannot."""
        return []

    def plan_absent(self, reader: Reader, wanted: TargetGroupArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        name = matches[0]["name"] if matches else wanted.name
        if stand_in := replacement.stand_in_of(reader, name):
            plan.steps.append(self.delete_step(stand_in))
        return plan

    def planned(self, wanted: TargetGroupArgs) -> Resource:
        parts: Resource = {
            "health_check": plain(wanted.health_check) or {},
            "attributes": {},
            "targets": [],
        }
        return super().planned(wanted) | parts | {"protocol": wanted.protocol or "HTTP"}

    def plan_create(self, wanted: TargetGroupArgs) -> Iterator[Step]:
        self.check_name(wanted.name)
        wanted.check_creation()
        return super().plan_create(wanted)

    def plan_update(self, wanted: TargetGroupArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        for part in ("health_check", "attributes"):
            if changes := self.changes(wanted, found, part):
                yield self.step(f"set_{part}", found, changes, **wanted.given(part))
        if self.changes(wanted, found, "targets"):
            yield from self._target_steps(wanted.targets or [], found)

    def compare(self, wanted: TargetGroupArgs, found: Resource, name: str) -> Changes:
        if name == "targets":
            return merged(step.changes for step in self._target_steps(wanted.targets or [], found))
        return super().compare(wanted, found, name)

    def _target_steps(self, targets: list[Target], found: Resource) -> Iterator[Step]:
        def shown(listed: list[Registration]) -> list[Any]:
            forms = [it.id if it.port == found["port"] else it._asdict() for it in listed]
            labels = plain(forms, labels=True)
            return [each for at, each in enumerate(labels) if each not in labels[:at]]

        wanted = registrations.on_ports(targets, found)
        held = [registrations.registration_of(each) for each in found["targets"]]
        new = [each for each in wanted if each not in held]
        old = [each for each in held if each not in wanted]
        # A new machine may have yet to be set up, so health matters only where another one leaves.
        # That wait is also planned after a run that registered the targets and got no further.
        if new or (old and wanted):
            listed = _as_targets(wanted if old else new)
            changes = change("targets", [], shown(new)) if new else {}
            yield self.step("register", found, changes, targets=listed, wait=bool(old))
        if old:
            changes = change("targets", shown(old), [])
            step = self.step("deregister", found, changes, targets=_as_targets(old))
            yield dataclasses.replace(step, cuts=True)

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        state.arguments["deregistration_delay"] = state.arguments.pop("attributes").get(DELAY)
        return state

    @operation("ec2:DescribeVpcs", example="web vpc=main port=80")
    def create(
        self, aws: Account, name: Name, tags: Tags | None = None, **settings: Any
    ) -> Resource:
        """Create a target group. The settings are those of ``present``, but for the attributes."""
        wanted = Settings.check(settings)
        self.check_name(name)
        wanted.check_creation()
        wanted = self.resolver(aws).model(wanted)
        params = ({"Protocol": "HTTP"} if wanted.vpc else {}) | to_api(Settings, dict(wanted))
        params |= (
            wanted.health_check.request(wanted.protocol_version) if wanted.health_check else {}
        )
        return self.create_once(aws, name, tags, params, lag.of_references(aws), request=params)

    @operation("ModifyTargetGroup", example="web '{path: /health}'")
    def set_health_check(self, aws: Account, group: Found, health_check: HealthCheck) -> Resource:
        """Change the given keys of the health check."""
        params = health_check.request(group["protocol_version"])
        self.call(aws, "modify_target_group", group, **params)
        wanted = TargetGroupArgs.model_construct(health_check=health_check)
        return self.until_shown(aws, group, wanted, "health_check")

    @operation(registrations.READ)
    def health(self, aws: Account, group: Found) -> list[Resource]:
        """Return each registered target and its state."""
        return registrations.read(aws, group)

    def _expanded(self, aws: Account, group: Resource, targets: list[Target]) -> list[Target]:
        def named(name: str) -> list[Resource]:
            # An instance that has ended can still be taken out by its id.
            if re.fullmatch(r"i-[0-9a-f]{8,17}", name):
                return [{"id": name}]
            return instances_named(aws, group, [name])

        return registrations.expanded(targets, group["target_type"], named)

    @operation("RegisterTargets", "aws_instance.list", needed_with=["targets"], example="web web-1")
    def register(
        self, aws: Account, group: Found, targets: Targets, wait: Flag = True
    ) -> list[Resource]:
        """
        Register targets, wait until they are healthy, and return all targets with their states.

        A target is an instance's name or id, an IP address or an ARN, or ``{id, port}``.
        """
        wanted = registrations.on_ports(self._expanded(aws, group, _some(targets)), group)
        registrations.register(aws, group, wanted)
        if wait:
            registrations.wait_healthy(aws, group, wanted)
        return registrations.read(aws, group)

    @operation("DeregisterTargets", needed_with=["targets"], example="web web-1")
    def deregister(
        self, aws: Account, group: Found, targets: Targets, wait: Flag = True
    ) -> list[Resource]:
        """
        Take targets out, wait until they are drained, and return those that are left.

        A target that is given without a ``port`` is taken out on every port.
        """
        given = self._expanded(aws, group, _some(targets))
        going = [
            held
            for held in map(registrations.registration_of, registrations.read(aws, group))
            if any(each.id == held.id and each.port in (None, held.port) for each in given)
        ]
        registrations.deregister(aws, group, going, wait)
        return registrations.read(aws, group)

    @operation(
        f"{handover.BALANCER}.list", f"{handover.SCALING_GROUP}.list", needed_with=["replace"]
    )
    def used_by(self, aws: Account, group: Found) -> list[Resource]:
        """Return the balancers that forward to the group, and the Auto Scaling groups in it."""
        balancers = {it.balancer["id"]: it.balancer for it in handover.routes_to(aws, group)}
        return [
            {"kind": kind, **{key: each.get(key) for key in ("id", "name", "marks")}}
            for kind, found in (
                (handover.BALANCER, balancers.values()),
                (handover.SCALING_GROUP, handover.scaling_groups_of(aws, group)),
            )
            for each in found
        ]

    @operation(*handover.CALLS, needed_with=["replace"], example="blue green")
    def hand_over(
        self,
        aws: Account,
        group: Found,
        to: _Group,
        targets: Targets | None = None,
        attributes: Attributes | None = None,
    ) -> Resource:
        """
        Move the group's listeners, rules and Auto Scaling groups to another, with no gap.

        The other group gets ``targets``, or else those of this one, and the traffic moves once they
        are healthy. With ``attributes``, it first gets this group's attributes and then those.
        """
        if to["id"] == group["id"]:
            raise InputError(f"The target group {to['name']} cannot take over from itself.")
        old, new = self._attributes(aws, group), self._attributes(aws, to)
        if attributes is not None:
            wanted = {key: old[key] for key in old.keys() & new.keys()} | attributes
            if differing := {key: it for key, it in wanted.items() if new.get(key) != it}:
                new = self.set_attributes(aws, to["id"], differing)["attributes"]
        sticky = "true" in (old.get("stickiness.enabled"), new.get("stickiness.enabled"))
        given = (
            None
            if targets is None
            else registrations.on_ports(self._expanded(aws, to, targets), to)
        )
        handover.Handover(aws, group, to, sticky).run(given)
        return self.need(aws, to["id"])


def _as_targets(listed: list[Registration]) -> list[Resource]:
    return [without_none(each._asdict()) for each in listed]


def _some(targets: list[Target]) -> list[Target]:
    if not targets:
        raise InputError("`targets` is empty. Name at least one.")
    return targets
