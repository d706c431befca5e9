"""How a role is read, made, changed and deleted."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from salt_ext.aws import tagging
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.failures import DENIED
from salt_ext.aws.iam import documents
from salt_ext.aws.iam.documents import Policy
from salt_ext.aws.iam.instance_profile import profiles
from salt_ext.aws.iam.kind import (
    MANY,
    MISSING,
    TAKEN,
    IamKind,
    Path,
    check_name,
    check_tags,
    is_name,
)
from salt_ext.aws.iam.role.arguments import POLICY, SETTINGS, Duration, RoleArgs
from salt_ext.aws.reading import Read
from salt_ext.core import registry
from salt_ext.core.errors import NotFound, ProviderError
from salt_ext.core.once import Attempt, CreateOnce
from salt_ext.core.operation import Found, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.resource import Resource, Where, without_none
from salt_ext.core.values import Flag, Many, Name, Text

_AWS_PATHS = ("", "service-role/", "job-function/")


def is_policy(arn: str, name_or_arn: str) -> bool:
    return name_or_arn in (arn, arn.rpartition("/")[2])


class RoleFunctions(IamKind[RoleArgs]):
    key, entity, longest_name = "RoleName", "Role", 64
    outputs: ClassVar = {
        "arn": "Arn",
        "managed_policies": "sort(AttachedManagedPolicies[].PolicyArn || `[]`)",
        "instance_profiles": "sort(InstanceProfileList[].InstanceProfileName || `[]`)",
        "policies": None,
    }
    reading = Read("list_roles", "Roles", arn="iam:role/(?:.*/)?([^/]+)", params={"MaxItems": 1000})
    creation = Create("create_role", None, "RoleExists")
    deletion = Delete("delete_role", "RoleDeleted")
    tag_calls = Tagging("tag_role", "untag_role", "RoleName")
    reads = (
        *("GetRole", "ListRolePolicies", "GetRolePolicy", "ListAttachedRolePolicies"),
        *("GetAccountAuthorizationDetails", "ListInstanceProfilesForRole"),
        *("GetInstanceProfile", "ListInstanceProfiles"),
    )
    calls = ("DeleteRolePolicy", "DetachRolePolicy")
    absent_operations = ("delete_instance_profile",)

    def convert(self, item: Reply) -> Resource:
        inline = {it["PolicyName"]: it["PolicyDocument"] for it in item.get("RolePolicyList", ())}
        return super().convert(item) | {"policies": inline}

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        if names is None or len(names) >= MANY:
            listed = {r["RoleName"]: r for r in self.reading.listing(aws, self.service)}
            call = "get_account_authorization_details"
            try:
                details = aws.iam.all(call, "RoleDetailList", Filter=["Role"], MaxItems=1000)
                known = (each for each in details if each["RoleName"] in listed)
                return [self.convert(listed[each["RoleName"]] | each) for each in known]
            except ProviderError as error:
                if error.code not in DENIED:
                    raise
            names = list(listed) if names is None else names
        valid = (name for name in names if is_name(name, self.longest_name))
        items = in_parallel(lambda name: _whole_role(aws, name), valid)
        return [self.convert(item) for item in items if item]

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        # First, so that a killed run leaves no profile without its role.
        own = profiles.find_one(aws, found["name"])
        if own and own["role"] == found["name"]:
            profiles.delete_and_wait(aws, own)
        return super().delete_and_wait(aws, found)

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        # On every try, since a part that was just added may show late.
        for role in self.read(aws, [found["name"]], {}):
            for each in profiles.find(aws, role["instance_profiles"]):
                profiles.empty(aws, each)
            self._remove_policies(aws, role, list(role["policies"]), role["managed_policies"])
        return super().send_delete(aws, found)

    @operation()
    def create(
        self,
        aws: Account,
        name: Name,
        trust_policy: Policy | None = None,
        path: Path | None = None,
        description: Text | None = None,
        max_session_duration: Duration | None = None,
        permissions_boundary: Name | None = None,
        tags: tagging.Tags | None = None,
        instance_profile: Flag = False,
    ) -> Resource:
        """
        Create a role. By default EC2 may assume it.

        ``instance_profile=True`` also makes a profile of the same name that holds it.
        """
        self.check_name(name)
        check_tags(tags)
        trust = trust_policy or documents.EC2_MAY_ASSUME
        boundary = permissions_boundary and self.policy_arn(aws, permissions_boundary)

        def send(attempt: Attempt) -> list[str]:
            aws.iam.create_role(
                sending=attempt.sending,
                lagging=self._principal_lag(aws, trust),
                RoleName=name,
                AssumeRolePolicyDocument=documents.text(trust),
                Path=path,
                Description=description,
                MaxSessionDuration=max_session_duration,
                PermissionsBoundary=boundary,
                Tags=tagging.to_api(self.create_tags(aws, name, tags, attempt.token)),
            )
            return [name]

        def holders() -> list[Resource]:
            # IAM's names are unique whatever their letter case, so it may be spelt otherwise.
            return self.read(aws, [name], {})

        CreateOnce(self, aws, name, None, send, conflicts=TAKEN, holders=holders).once()
        if not instance_profile:
            return self.wait(aws, self.creation.waiter, {"id": name})
        # Before the role shows: EC2 is slow to learn of a profile, and the two waits can overlap.
        profiles.ensure(aws, name, path)
        return self.until(aws, {"id": name}, "show", lambda it: name in it["instance_profiles"])

    @operation(
        "UpdateRole",
        "PutRolePermissionsBoundary",
        updates=SETTINGS,
        example="web max_session_duration=7200",
    )
    def update(
        self,
        aws: Account,
        role: Found,
        description: Text | None = None,
        max_session_duration: Duration | None = None,
        permissions_boundary: Name | None = None,
    ) -> Resource:
        """Change the settings that are given."""
        given = without_none(
            {"description": description, "max_session_duration": max_session_duration}
        )
        boundary = permissions_boundary and self.policy_arn(aws, permissions_boundary)
        if given:
            # Both are sent, since IAM resets the duration when it is left out.
            text, seconds = ((role | given)[name] for name in SETTINGS[:2])
            self.call(aws, "update_role", role, Description=text, MaxSessionDuration=seconds)
        if boundary:
            self.call(aws, "put_role_permissions_boundary", role, PermissionsBoundary=boundary)
            given["permissions_boundary"] = boundary
        return self.until_shown(aws, role, RoleArgs.model_construct(**given), *given)

    @operation("UpdateAssumeRolePolicy", example='web "$(cat trust.json)"')
    def set_trust_policy(self, aws: Account, role: Found, document: Policy) -> Resource:
        """Say who may assume the role."""
        text, late = documents.text(document), self._principal_lag(aws, document)
        self.call(aws, "update_assume_role_policy", role, PolicyDocument=text, lagging=late)
        return self.until(aws, role, check=lambda it: documents.same(it["trust_policy"], document))

    @operation("PutRolePolicy", example='web read-assets "$(cat policy.json)"')
    def put_policy(
        self, aws: Account, role: Found, policy_name: Name, document: Policy
    ) -> Resource:
        """Write an inline policy."""
        check_name("IAM policy", policy_name)
        text = documents.text(document)
        self.call(aws, "put_role_policy", role, PolicyName=policy_name, PolicyDocument=text)
        return self.until(
            aws, role, check=lambda it: documents.same(it["policies"].get(policy_name), document)
        )

    @operation(example="web read-assets")
    def delete_policy(self, aws: Account, role: Found, policy_name: Name) -> Resource:
        """Delete an inline policy."""
        return self._remove_policies(aws, role, [policy_name], ())

    @operation("AttachRolePolicy", example="web ReadOnlyAccess")
    def attach_policy(self, aws: Account, role: Found, policy: Name) -> Resource:
        """Attach a managed policy, by name or ARN."""
        arn = self.policy_arn(aws, policy)
        self.call(aws, "attach_role_policy", role, PolicyArn=arn)
        return self.until(aws, role, check=lambda found: arn in found["managed_policies"])

    @operation(example="web ReadOnlyAccess")
    def detach_policy(self, aws: Account, role: Found, policy: Name) -> Resource:
        """Detach a managed policy, by name or ARN."""
        arns = [arn for arn in role["managed_policies"] if is_policy(arn, policy)]
        return self._remove_policies(aws, role, (), arns)

    @operation(example="ReadOnlyAccess")
    def policy_arn(self, aws: Account, policy: Name) -> str:
        """Return the ARN of a managed policy. The account's own wins over a namesake of AWS's."""
        if own := registry.kind(POLICY).recall(aws, policy):
            return str(own["arn"])
        stock = [f"arn:{aws.partition}:iam::aws:policy/{path}{policy}" for path in _AWS_PATHS]
        for arn in [policy] if policy.startswith("arn:") else stock:
            if aws.iam.get_policy(PolicyArn=arn, done=MISSING):
                return arn
        raise NotFound(f"No managed policy has the name or ARN {policy!r}. Check the spelling.")

    @operation()
    def account_id(self, aws: Account) -> str:
        """Return the id of the account that the credentials belong to."""
        return str(aws.api("sts").get_caller_identity()["Account"])

    @operation()
    def list_instance_profiles(
        self, aws: Account, names: Many[Name] | None = None
    ) -> list[Resource]:
        """Return instance profiles, each with the role that it holds."""
        return profiles.find(aws, names)

    @operation("CreateInstanceProfile", "AddRoleToInstanceProfile", "PassRole")
    def create_instance_profile(self, aws: Account, role: Found) -> Resource:
        """Give the role an instance profile of the same name, or finish a half-made one."""
        profile = profiles.ensure(aws, role["name"], role["path"])
        if role["name"] not in role["instance_profiles"]:
            self.until(aws, role, check=lambda found: role["name"] in found["instance_profiles"])
        return profile

    def find_role_of_profile(self, aws: Account, name: str) -> list[Resource]:
        """Return the role that a direct call takes the profile from, for the gate."""
        profile = profiles.find_one(aws, name)
        return self.find(aws, [profile["role"]]) if profile and profile["role"] else []

    @operation(
        "RemoveRoleFromInstanceProfile", "DeleteInstanceProfile", destroys="find_role_of_profile"
    )
    def delete_instance_profile(self, aws: Account, name: Name) -> Resource | None:
        """Delete an instance profile. Its role stays."""
        found = profiles.find_one(aws, name)
        return found and profiles.delete_and_wait(aws, found)

    def _remove_policies(
        self, aws: Account, role: Resource, inline: Sequence[str], managed: Sequence[str]
    ) -> Resource:
        def removed(found: Resource) -> bool:
            # Sent on every poll: NoSuchEntity may mean that it worked, or that the role flickers.
            names = [name for name in inline if name in found["policies"]]
            arns = [arn for arn in managed if arn in found["managed_policies"]]
            for name in names:
                self.call(aws, "delete_role_policy", role, PolicyName=name, done=MISSING)
            for arn in arns:
                self.call(aws, "detach_role_policy", role, PolicyArn=arn, done=MISSING)
            return not names and not arns

        return role if removed(role) else self.until(aws, role, "lose its policies", removed)

    def _principal_lag(
        self, aws: Account, trust: Mapping[str, Any]
    ) -> Callable[[ProviderError], bool]:
        """IAM calls a principal invalid while the role behind it is new."""
        roles = documents.trusted_roles(trust)
        return lambda error: (
            "Invalid principal" in str(error) and any(self.lag_left(aws, it) > 0 for it in roles)
        )


def _whole_role(aws: Account, name: str) -> Reply | None:
    """In the shape of the account's authorization details. None if any part is missing."""
    if not (reply := aws.iam.get_role(RoleName=name, done=MISSING)):
        return None

    lists = {
        "list_role_policies": "PolicyNames",
        "list_attached_role_policies": "AttachedPolicies",
        "list_instance_profiles_for_role": "InstanceProfiles",
    }
    try:
        names, attached, held_by = in_parallel(
            lambda call: aws.iam.all(call, lists[call], RoleName=name), lists
        )
        inline = in_parallel(
            lambda it: aws.iam.get_role_policy(RoleName=name, PolicyName=it, done=MISSING), names
        )
        parts = {
            "RolePolicyList": inline,
            "AttachedManagedPolicies": attached,
            "InstanceProfileList": held_by,
        }
    except ProviderError as error:
        if error.code in MISSING:
            return None
        raise
    return reply["Role"] | parts if all(inline) else None
