"""The states of instances: how many there are, what they are like, and whether they run."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.ec2.instance import checks, drift, parts, selection
from salt_ext.aws.ec2.instance.arguments import InstanceArgs
from salt_ext.aws.ec2.instance.changes import UNLISTED
from salt_ext.aws.ec2.instance.drift import Member
from salt_ext.aws.ec2.instance.fleet import Fleet, can_coexist, zone_of
from salt_ext.aws.ec2.instance.functions import Functions
from salt_ext.aws.ec2.instance.machines import DOWN, UP, ids_of
from salt_ext.aws.ec2.launch import references
from salt_ext.core import planner, registry
from salt_ext.core.dependents import dependent, distinct
from salt_ext.core.errors import InputError, NotFound, ProviderError
from salt_ext.core.finder import not_found
from salt_ext.core.kind import Selection
from salt_ext.core.plan import Changes, Plan, Step, is_planned, target_of
from salt_ext.core.planner import cannot_change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, only, satisfies, superseded, without_none
from salt_ext.core.survey import State, Survey

_VOLUMES = "aws_instance.list_volumes"


class Instance(Functions):
    """
    Ensure that instances exist, whether they run or not.

    A newer image that matches a parameter or a pattern never replaces a machine. A replace
    launches the successor first, unless that needs the same address or interface.

    .. code-block:: yaml

        web-1:
          aws_instance.present:
            - image: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64
            - instance_type: t3.micro
            - subnet: web-a

    These change in place:

    .. code-block:: yaml

        web-1:
          aws_instance.present:
            - security_groups: [web]
            - instance_profile: web
            - monitoring: True
            - metadata_options: {http_tokens: required}
            - termination_protection: True
            - shutdown_behavior: terminate
            - source_dest_check: False
            - tags: {team: web}
            - allow_stop: True
            - instance_type: t3.small
            - ebs_optimized: True
            - user_data: echo hello
    """

    name = "aws_instance"
    reads = ("autoscaling:DescribeAutoScalingGroups",)

    def selection(self, wanted: InstanceArgs) -> Selection:
        counts_name = wanted.count_tags in (None, {"Name": wanted.machine_name})
        return Selection(
            lock_name=wanted.machine_name if counts_name else digest(wanted.count_tags),
            by_name=not wanted.given("instance_ids", "count_tags"),
            many=wanted.counts or wanted.instance_ids is not None,
        )

    def prepare(self, reader: Reader, wanted: InstanceArgs) -> InstanceArgs:
        """Drop each default tag of the profile that would keep a new machine from being counted."""
        wanted, counted = super().prepare(reader, wanted), wanted.count_tags
        if not wanted.tags or not counted:
            return wanted
        tags = {key: it for key, it in wanted.tags.items() if counted.get(key) in (None, it)}
        return wanted.but(tags=tags)

    def scope(self, reader: Reader, wanted: InstanceArgs) -> dict[str, Any]:
        """The subnet's VPC, so that a machine whose `subnet` has been edited is still found."""
        if wanted.counts and selection.shares_its_count(reader, wanted, "subnet"):
            return {"subnet_id": selection.subnet_of(reader, wanted)}
        if wanted.counts and selection.shares_its_count(reader, wanted, "zone"):
            return super().scope(reader, wanted) | {"zone": wanted.zone}
        if wanted.subnet and not wanted.vpc:
            return {"vpc_id": target_of(reader.ref("aws_subnet", wanted.subnet))["vpc_id"]}
        return super().scope(reader, wanted)

    def selected(self, reader: Reader, wanted: InstanceArgs) -> list[Resource]:
        return self.among(reader, wanted, self.name)

    def among(self, reader: Reader, wanted: InstanceArgs, lister: str) -> list[Resource]:
        if wanted.instance_ids is not None:
            return reader.many(lister, dict.fromkeys(wanted.instance_ids))
        where, tags = without_none(self.scope(reader, wanted)), dict(wanted.count_tags or {})
        if not tags or (wanted.stack and tags.get("Name")):
            # In a stack that also finds those whose Name has been edited.
            found = reader.matches(lister, tags.pop("Name", None) or wanted.name)
        else:
            found = [
                *reader.select(lister, tags=wanted.count_tags),
                *selection.planned_launches(reader, lister),
            ]
        return [
            each
            for each in found
            if satisfies(each, {**where, "tags": tags})
            and not (wanted.counts and each["auto_scaling_group"])
        ]

    def present(self, reader: Reader, wanted: InstanceArgs) -> Plan:
        return self._converge(reader, wanted, None)

    def running(self, reader: Reader, wanted: InstanceArgs) -> Plan:
        return self._converge(reader, wanted, "running")

    def stopped(self, reader: Reader, wanted: InstanceArgs) -> Plan:
        return self._converge(reader, wanted, "stopped")

    def plan_absent(self, reader: Reader, wanted: InstanceArgs, matches: list[Resource]) -> Plan:
        if not self.selection(wanted).many:
            only(matches, self.noun, wanted.name)
        doomed = selection.without_foreign(self, reader, wanted, matches)
        protected = checks.protected(reader, wanted, doomed)
        fleet = Fleet(wanted, None, len(doomed), parts.going_with(doomed, reader.many))
        steps = list(fleet.end(doomed, protected))
        selection.check_reach(wanted, doomed, steps)
        try:
            leaving = self.among(reader, wanted, f"{self.name}.list_leaving") if wanted.wait else []
        except NotFound:
            leaving = []
        if leaving:
            steps.append(Step(f"{self.name}.delete", {"instance_ids": ids_of(leaving)}))
        return _plan(wanted, steps, doomed)

    def _converge(self, reader: Reader, wanted: InstanceArgs, goal: str | None) -> Plan:
        if wanted.count_tags is not None:
            wanted.require("count instances by `count_tags`", "exact_count")
        found = planner.to_manage(self, reader, wanted)
        target = self._target(wanted, found)
        # Those to keep come first. With `replace`, any that is as declared outranks the rest.
        old = set(ids_of(superseded(found)))
        ranked = sorted(
            found,
            key=lambda it: (
                it["id"] in old,
                it["state"] in DOWN,
                it["launch_time"] or "",
                it["id"],
            ),
        )
        members = self._members(reader, wanted, ranked if wanted.replace else ranked[:target])
        stuck = {each.found["id"]: each.stuck for each in members}
        ranked.sort(key=lambda each: bool(wanted.replace and stuck.get(each["id"])))
        surplus, staying = ranked[target:], set(ids_of(ranked[:target]))
        members = [each for each in members if each.found["id"] in staying]
        stale = [each for each in members if stuck[each.found["id"]]]
        for each in stale:
            self._check_replaceable(wanted, each.found, stuck[each.found["id"]])
        kept = [self._with_attributes(reader, it) for it in members if not stuck[it.found["id"]]]
        doomed = [*surplus, *(each.found for each in stale)]
        selection.check_counted(wanted, found, doomed)
        selection.check_place(reader, wanted, doomed)

        # What stays must be up before anything is taken from the fleet.
        patient = wanted.but(wait=True) if stale or old or wanted.allow_stop else wanted
        mending = list(drift.steps(patient, kept, goal))
        short = target - len(staying)
        launch = self.for_launch(reader, wanted) if short or stale else wanted
        fleet = Fleet(launch, goal, len(found), parts.going_with(doomed, reader.many))
        if short or stale:
            fleet.wanted.check_launch(short or 1)
        protected = checks.protected(reader, wanted, doomed, always=bool(stale or mending))
        ending = list(fleet.end(surplus, protected))
        if any(each["id"] in old for each in surplus):
            ending[-1] = dataclasses.replace(ending[-1], action="replace")
        steps = [
            *selection.name_steps(self, wanted, [each.found for each in kept]),
            *(fleet.launch(short) if short else ()),
            *mending,
            *ending,
            *fleet.swap(stale, protected),
        ]
        selection.check_reach(wanted, found, steps)
        if not reader.batched:
            self._prove(reader, fleet.wanted, steps, kept, stale)
        return _plan(wanted, steps, [each.found for each in kept] or found)

    def _target(self, wanted: InstanceArgs, found: list[Resource]) -> int:
        if wanted.instance_ids is not None:
            there = set(ids_of(found))
            if missing := [each for each in wanted.instance_ids if each not in there]:
                raise not_found(self.noun, missing[0])
            return len(found)
        if wanted.exact_count is not None:
            return wanted.exact_count
        only(found, self.noun, wanted.name)
        if wanted.name not in ids_of(found):
            self.new_tags(wanted)
        return 1

    def _members(self, reader: Reader, wanted: InstanceArgs, found: list[Resource]) -> list[Member]:
        wanted, found = (
            self.without_create_only(wanted),
            [it for it in found if not is_planned(it["id"])],
        )
        if wanted.volumes:
            ids = (volume["id"] for each in found for volume in each["volumes"].values())
            details = {each["id"]: each for each in reader.many(_VOLUMES, ids)}
            found = [
                it
                | {"volumes": {d: details.get(v["id"], {}) | v for d, v in it["volumes"].items()}}
                for it in found
            ]
        resolved: dict[Any, InstanceArgs] = {}
        members = []
        for each in found:
            if (
                alike := (each["vpc_id"], each["key_name"], each["instance_profile"])
            ) not in resolved:
                resolved[alike] = self.resolve(reader, wanted, each)
            members.append(Member(self, resolved[alike], each))
        return members

    def _with_attributes(self, reader: Reader, member: Member) -> Member:
        if not (fields := list(member.wanted.given(*UNLISTED))):
            return member
        more = reader.call(f"{self.name}.attributes", instance_id=member.found["id"], fields=fields)
        return member._replace(found=member.found | more)

    def resolve(self, reader: Reader, wanted: InstanceArgs, found: Resource | None) -> InstanceArgs:
        """The image stays as it is written: only a launch needs it looked up."""
        subnet = selection.subnet_of(reader, wanted)
        vpc_id = target_of(subnet)["vpc_id"] if subnet else found and found["vpc_id"]
        if not found and not subnet and wanted.security_groups:
            vpc_id = next((each["id"] for each in reader.select("aws_vpc", is_default=True)), None)
        rest = wanted.but(subnet=subnet, image=None, vpc=None)
        named = references.for_plan(reader, rest, found, vpc_id or None)
        return named.but(image=wanted.image, vpc=wanted.vpc)

    def for_launch(self, reader: Reader, wanted: InstanceArgs) -> InstanceArgs:
        self.new_tags(wanted.but(name=wanted.machine_name, tags=wanted.launch_tags()))
        wanted = self.resolve(reader, wanted, None)
        if not wanted.image or is_planned(wanted.image):
            return wanted
        return wanted.but(image=reader.call(f"{self.name}.find_image", image=wanted.image))

    def compare(self, wanted: InstanceArgs, found: Resource, name: str) -> Changes:
        changes = drift.compare(wanted, found, name)
        return super().compare(wanted, found, name) if changes is None else changes

    def immovable(self, wanted: InstanceArgs, found: Resource) -> Changes:
        changes = self.changes(wanted, found, *self.fixed, "volumes")
        return {key: each for key, each in changes.items() if key != "volumes"}

    def _check_replaceable(self, wanted: InstanceArgs, found: Resource, stuck: Changes) -> None:
        if not wanted.replace:
            raise cannot_change(self.noun, found, stuck)
        if wanted.instance_ids is not None or wanted.name == found["id"]:
            raise InputError(f"To replace instance {found['id']}, select it by name, not by id.")
        self.check_evidence(found, stuck)

    def _prove(
        self,
        reader: Reader,
        wanted: InstanceArgs,
        steps: list[Step],
        kept: list[Member],
        stale: list[Member],
    ) -> None:
        if not (new_type := wanted.instance_type):
            return
        if resized := [each.found for each in kept if each.changes("instance_type")]:
            checks.resizable(reader, new_type, resized)
        launch = next((step for step in steps if step.action == "create"), None)
        if launch:
            zones = [zone_of(wanted)]
            reader.check_ahead(lambda: checks.offered(reader, new_type, zones), always=bool(stale))
        if launch and stale:
            checks.launchable(reader, wanted, launch, can_coexist(wanted, stale[0].found))

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        """EC2 takes an instance out of whatever names it."""
        return []

    def as_holders(self, aws: Account, instances: list[Resource]) -> list[Resource]:
        """A group stands for its members, since it would replace any that is removed."""
        holders = {
            each["id"]: dependent(self.name, each, not self.alive(each)) for each in instances
        }
        names = {each["auto_scaling_group"] for each in instances if self.alive(each)} - {None}
        try:
            groups = registry.kind("aws_asg").find(aws, sorted(names))
        except ProviderError:
            # The cloud may have no Auto Scaling, or these credentials no right to it.
            groups = []
        for group in groups:
            for member in (each for each in group["instances"] if each["id"] in holders):
                state = member["state"] or ""
                if group["state"] != "deleting" and state.startswith(("Pending", "InService")):
                    holders[member["id"]] = dependent("aws_asg", group)
                elif "Standby" not in state and not state.startswith("Detach"):
                    holders[member["id"]]["leaving"] = True
        return distinct(holders.values())

    def blockers(self, reader: Reader, wanted: InstanceArgs, found: Resource) -> list[Resource]:
        return []

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        """The root volume is part of the machine. Any other that goes with it holds data."""
        going = [
            device
            for device, each in found.get("volumes", {}).items()
            if each["delete_on_termination"] and device != found["root_device_name"]
        ]
        return f"the data on {', '.join(going)}" if going else None

    def unnamed_needs(
        self, given: Mapping[str, Any], named: Callable[[str], list[Mapping[str, Any]]]
    ) -> tuple[str, ...]:
        """A public address needs the VPC's gateway."""
        if (public := given.get("assign_public_ip")) is None:
            subnets, keys = named("aws_subnet"), ("map_public_ip", "auto_assign_public_ipv4")
            public = not subnets or any(each.get(key) for each in subnets for key in keys)
        return () if public is False else ("aws_internet_gateway",)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return not found["auto_scaling_group"] and super().is_exported(survey, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        if (
            note := "Instances' user data and block devices are left unmanaged."
        ) not in survey.notes:
            survey.notes.append(note)
        state = super().exported(survey, found)
        shown = ["image", "instance_type", "key_name", "instance_profile", "vpc", "subnet"]
        shown += ["security_groups", "monitoring", "spot", "metadata_options", "tags"]
        state.arguments = {name: state.arguments[name] or None for name in shown}
        state.arguments["source_dest_check"] = None if found["source_dest_check"] else False
        state.function = f"{self.name}.{'running' if found['state'] in UP else 'stopped'}"
        return state


def _plan(wanted: InstanceArgs, steps: list[Step], instances: list[Resource]) -> Plan:
    """``resource`` is the first of ``instances``."""
    instances = sorted(instances, key=lambda each: each["id"])
    extra = {"instances": instances, "instance_ids": ids_of(instances)}
    plan = Plan(steps, instances[0] if instances else None, extra)
    if wanted.instance_ids == []:
        plan.outcome = "is left as it is: `instance_ids` is an empty list, which selects nothing"
        if wanted.image:
            plan.notes.append("To launch a machine, leave `instance_ids` out.")
    return plan
