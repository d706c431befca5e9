"""IAM roles, with their policies and their instance profile."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.iam import documents, instance_profile
from salt_ext.aws.iam.kind import check_name
from salt_ext.aws.iam.role.arguments import POLICY, SETTINGS, RoleArgs
from salt_ext.aws.iam.role.functions import RoleFunctions, is_policy
from salt_ext.core import dependents
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Changes, Plan, Resolved, Step, change, merged
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.survey import State, Survey

MOST_INLINE, MOST_TRUST = 10240, 8192
_MACHINES = ("aws_instance", "aws_launch_template", "aws_launch_config")


class Role(RoleFunctions):
    """
    Ensure that a role exists with its policies and its instance profile.

    Policies are compared by meaning, not by order or spelling.

    .. code-block:: yaml

        web:
          aws_iam_role.present:
            - policies:
                logs:
                  Version: '2012-10-17'
                  Statement: [{Effect: Allow, Action: 'logs:PutLogEvents', Resource: '*'}]

    These change in place:

    .. code-block:: yaml

        web:
          aws_iam_role.present:
            - policies: {}
            - managed_policies: [read-assets, AmazonSSMManagedInstanceCore]
            - trust_policy:
                Version: '2012-10-17'
                Statement:
                - Effect: Allow
                  Action: 'sts:AssumeRole'
                  Principal: {Service: ecs-tasks.amazonaws.com}
            - instance_profile: False
            - description: Web servers
            - max_session_duration: 7200
            - permissions_boundary: PowerUserAccess
            - tags: {team: web}
    """

    name, noun, arguments = "aws_iam_role", "IAM role", RoleArgs

    def resolve(self, reader: Reader, wanted: RoleArgs, found: Resource | None) -> RoleArgs:
        held = found or {}
        known = [*held.get("managed_policies", ()), held.get("permissions_boundary")]

        def arn(name: str) -> str:
            value = next((each for each in known if each and is_policy(each, name)), None)
            if not value and reader.planned(POLICY, name):
                return reader.ref(POLICY, name)
            value = value or reader.call("aws_iam_role.policy_arn", policy=name)
            return Resolved.to({"id": value}, name)

        def document(argument: str, value: Any, old: Any) -> Any:
            new = documents.loaded(reader.cloud.host, value, argument)
            documents.warn(reader.cloud, argument, old, new)
            return new

        if wanted.instance_profile and wanted.name not in held.get("instance_profiles", ()):
            for profile in reader.matches(instance_profile.KIND, wanted.name):
                instance_profile.check_free(profile, wanted.name)
        inline = wanted.policies and {
            name: document(f"policies.{name}", value or {}, held.get("policies", {}).get(name))
            for name, value in wanted.policies.items()
        }
        return wanted.but(
            trust_policy=document("trust_policy", wanted.trust_policy, held.get("trust_policy")),
            policies=inline,
            managed_policies=wanted.managed_policies and [*map(arn, wanted.managed_policies)],
            permissions_boundary=wanted.permissions_boundary and arn(wanted.permissions_boundary),
        )

    def finish(self, reader: Reader, wanted: RoleArgs, plan: Plan) -> Plan:
        if plan.resource and _profile_removal(wanted.name) in plan.steps:
            verb, found = "take the instance profile from", plan.resource
            self.check_free(reader, verb, found, lambda it: self.blockers(reader, wanted, it))
        return super().finish(reader, wanted, plan)

    def planned(self, wanted: RoleArgs) -> Resource:
        wanted = wanted.but(trust_policy=wanted.trust_policy or documents.EC2_MAY_ASSUME)
        empty: Resource = {"policies": {}, "managed_policies": [], "instance_profiles": []}
        return super().planned(wanted) | empty

    def plan_create(self, wanted: RoleArgs) -> Iterator[Step]:
        (step,) = super().plan_create(wanted)
        # A head start for the profile's own step, which follows and reports it.
        step.arguments["instance_profile"] = wanted.instance_profile
        yield step

    def compare(self, wanted: RoleArgs, found: Resource, name: str) -> Changes:
        if name == "trust_policy":
            return documents.changes(name, found[name], wanted.trust_policy)
        if name in ("instance_profile", "policies", "managed_policies"):
            return merged(step.changes for step in self._steps_for(name, wanted, found))
        return super().compare(wanted, found, name)

    def plan_update(self, wanted: RoleArgs, found: Resource) -> Iterator[Step]:
        # The profile comes first, since EC2 takes longest to learn of it.
        if self.changes(wanted, found, "instance_profile"):
            yield from self._profile_steps(wanted, found)
        yield from self.tag_steps(wanted, found)
        if (trust := wanted.trust_policy) and documents.size(trust) > MOST_TRUST:
            raise InputError(f"`trust_policy` is over {MOST_TRUST} characters. Shorten it.")
        if changes := self.changes(wanted, found, "trust_policy"):
            yield self.step("set_trust_policy", found, changes, document=trust)
        if changes := self.changes(wanted, found, *SETTINGS):
            yield self.step("update", found, changes, **wanted.given(*changes))
        for name in ("policies", "managed_policies"):
            if self.changes(wanted, found, name):
                yield from self._steps_for(name, wanted, found)

    def _steps_for(self, name: str, wanted: RoleArgs, found: Resource) -> Iterator[Step]:
        """Yield the steps for an argument that is changed part by part."""
        if name == "policies":
            return self.inline_steps(wanted.policies or {}, found, wanted.purge)
        planning = self._profile_steps if name == "instance_profile" else self._managed_steps
        return planning(wanted, found)

    def _managed_steps(self, wanted: RoleArgs, found: Resource) -> Iterator[Step]:
        managed, held = wanted.managed_policies or [], found["managed_policies"]
        for arn in (arn for arn in dict.fromkeys(managed) if arn not in held):
            changes = change("managed_policies", [], [arn])
            yield self.step("attach_policy", found, changes, policy=arn)
        for arn in (arn for arn in held if wanted.purge and arn not in managed):
            changes = change("managed_policies", [arn], [])
            yield _cutting(self.step("detach_policy", found, changes, policy=arn))

    def _profile_steps(self, wanted: RoleArgs, found: Resource) -> Iterator[Step]:
        held = wanted.name in found["instance_profiles"]
        if held and wanted.instance_profile is False:
            yield _profile_removal(wanted.name)
        elif wanted.instance_profile and not held:
            changes = change("instance_profile", False, True)
            step = self.step("create_instance_profile", found, changes)
            profile = {"id": wanted.name, "name": wanted.name, "role": wanted.name}
            yield self.also_makes(step, instance_profile.KIND, profile)

    def inline_steps(self, given: dict[str, Any], found: Resource, purge: bool) -> Iterator[Step]:
        held = found["policies"]
        meanwhile = sum(map(documents.size, (held | given).values()))
        total = sum(map(documents.size, given.values())) if purge else meanwhile
        if total > MOST_INLINE:
            raise InputError(
                f"The inline policies add up to {total} characters, and IAM takes {MOST_INLINE}. "
                "Move some to `managed_policies`."
            )
        puts, deletes = [], []
        for name, document in given.items():
            check_name("IAM policy", name)
            if part := documents.changes(name, held.get(name), document).get(name):
                old = {name: part["old"]} if name in held else {}
                changes = change("policies", old, {name: part["new"]})
                arguments = {"policy_name": name, "document": document}
                puts.append(self.step("put_policy", found, changes, **arguments))
        for name in sorted(held.keys() - given.keys()) if purge else ():
            changes = change("policies", {name: held[name]}, {})
            deletes.append(_cutting(self.step("delete_policy", found, changes, policy_name=name)))
        # Writing first takes away no wanted right meanwhile, where there is room for both sets.
        yield from puts + deletes if meanwhile <= MOST_INLINE else deletes + puts

    def plan_delete(self, reader: Reader, wanted: RoleArgs, found: Resource) -> Iterator[Step]:
        """The instance profile of the role's name goes with the role."""
        own = [(instance_profile.KIND, found["id"])] * (found["id"] in found["instance_profiles"])
        yield dataclasses.replace(self.delete_step(found), ends=own)

    def plan_absent(self, reader: Reader, wanted: RoleArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        # A profile has no marks, so one that holds no role goes only with its role, or by name.
        named = not wanted.stack and not reader.run.options.destroying
        if plan.resource and wanted.name in plan.resource["instance_profiles"]:
            return plan
        if plan.steps or named or wanted.adopt:
            left = reader.matches(instance_profile.KIND, wanted.name, role=[None])
            # First, so that a killed run leaves no profile without its role.
            plan.steps[:0] = [_profile_removal(wanted.name) for _ in left]
        return plan

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        """Return the machines of this region that have the role, by way of one of its profiles."""
        return [
            each
            for name in (found["instance_profiles"] if aws.session.region else ())
            for each in dependents.naming(aws, self.name, {**found, "id": name, "name": name})
        ]

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """A role belongs to no region, so only those that the region's machines use count."""
        machines = () if survey.within else (it for kind in _MACHINES for it in survey.all(kind))
        return any(each["instance_profile"] == found["name"] for each in machines)

    def exported(self, survey: Survey, found: Resource) -> State:
        values = {key: found[key] for key in ("trust_policy", "policies", "managed_policies")}
        values |= {key: found[key] or None for key in (*SETTINGS, "tags")}
        values["managed_policies"] = [_handle(survey, it) for it in found["managed_policies"]]
        values["instance_profile"] = None if found["name"] in found["instance_profiles"] else False
        values["path"] = None if found["path"] == "/" else found["path"]
        return State(f"{self.name}.present", found["name"], found["id"], values)


def _handle(survey: Survey, arn: str) -> str:
    return arn if ":iam::aws:" in arn else survey.handle(POLICY, arn) or arn


def _cutting(step: Step) -> Step:
    return dataclasses.replace(step, cuts=True)


def _profile_removal(name: str) -> Step:
    return Step(
        "aws_iam_role.delete_instance_profile",
        {"name": name},
        change("instance_profile", True, False),
        cuts=True,
        ends=[(instance_profile.KIND, name)],
    )
