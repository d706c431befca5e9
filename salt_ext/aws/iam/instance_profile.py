"""Instance profiles, which carry a role to EC2."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from salt_ext.aws.arguments import AwsArguments
from salt_ext.aws.calls import Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.iam.kind import MANY, MISSING, TAKEN, is_name
from salt_ext.aws.kind import AwsKind
from salt_ext.core.errors import Blocked, ProviderError
from salt_ext.core.once import Attempt, CreateOnce
from salt_ext.core.parallel import in_parallel
from salt_ext.core.resource import Resource, Where

KIND = "aws_iam_role.list_instance_profiles"


class InstanceProfiles(AwsKind[AwsArguments]):
    """They have no token, since IAM lists profiles without their tags."""

    name, noun, arguments = KIND, "instance profile", AwsArguments
    service, key, missing = "iam", "InstanceProfileName", MISSING
    deletion = Delete("delete_instance_profile", "InstanceProfileDeleted")

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        if names is None or len(names) >= MANY:
            items = aws.iam.all("list_instance_profiles", "InstanceProfiles", MaxItems=1000)
            return [_convert(item) for item in items]
        replies = in_parallel(
            lambda name: aws.iam.get_instance_profile(InstanceProfileName=name, done=MISSING),
            filter(is_name, names),
        )
        return [_convert(reply["InstanceProfile"]) for reply in replies if reply]

    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        replies = super().poll(aws, config, resources, seen)
        shown = {key: it["InstanceProfile"] for key, it in replies.items() if "Error" not in it}
        seen |= {key: _convert(item) for key, item in shown.items()}
        aws.saw(shown, self.name)
        return replies

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        return []

    def ensure(self, aws: Account, role: str, path: str | None) -> Resource:
        """The profile that has the role's name, with the role in it."""

        def send(attempt: Attempt) -> list[str]:
            aws.iam.create_instance_profile(
                sending=attempt.sending, InstanceProfileName=role, Path=path
            )
            return [role]

        if not (found := self.find_one(aws, role)):
            CreateOnce(self, aws, role, path, send, conflicts=TAKEN).once()
        elif found["role"] == role:
            return found
        else:
            check_free(found, role)
        # LimitExceeded is "it holds a role already", which a repeat after a lost reply gets.
        aws.iam.add_role_to_instance_profile(
            InstanceProfileName=role,
            RoleName=role,
            done=["LimitExceeded"],
            lagging=lambda it: "Invalid IAM Instance Profile" in str(it) and aws.window_left(role),
        )
        ready = self.wait(aws, "InstanceProfileReady", {"id": role})
        check_free(ready, role)
        return ready

    def empty(self, aws: Account, profile: Resource) -> Resource:
        def emptied(found: Resource) -> bool:
            # Sent on every poll: NoSuchEntity may mean that it worked, or that one flickers.
            if role := found["role"]:
                call = "remove_role_from_instance_profile"
                self.call(aws, call, found, RoleName=role, done=MISSING)
            return not role

        return profile if emptied(profile) else self.until(aws, profile, "lose its role", emptied)

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        self.empty(aws, found)
        return super().delete_and_wait(aws, found)


profiles = InstanceProfiles()


def _convert(item: Reply) -> Resource:
    name, roles = item["InstanceProfileName"], [it["RoleName"] for it in item.get("Roles", ())]
    return {"id": name, "name": name, "arn": item.get("Arn"), "role": next(iter(roles), None)}


def name_of(name_or_arn: str) -> str:
    return name_or_arn.rpartition("/")[2] if name_or_arn.startswith("arn:") else name_or_arn


def lag(aws: Account, name: str | None) -> Callable[[ProviderError], bool]:
    """For ``lagging``: IAM has the profile, and EC2 has yet to learn of it. No read tells when."""

    def is_late(error: ProviderError) -> bool:
        text = str(error).lower()
        roleless = "no associated iam roles" in text
        if not name or not (roleless or "invalidiaminstanceprofile" in text.replace(" ", "")):
            return False
        found = profiles.find_one(aws, name_of(name))
        return bool(found and (found["role"] or not roleless))

    return is_late


def check_free(profile: Resource, role: str) -> None:
    if profile["role"] not in (None, role):
        raise Blocked(
            f"The instance profile {profile['name']} holds the role {profile['role']}. "
            "Take that role out, or set `instance_profile: False`."
        )
