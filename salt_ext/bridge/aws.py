"""What all AWS execution modules and states share."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from salt_ext.bridge.execution import execution_function
from salt_ext.bridge.settings import Scope, connection, profile_settings
from salt_ext.core.arguments import Arguments
from salt_ext.core.errors import InputError
from salt_ext.core.kind import Kind
from salt_ext.core.look import Look
from salt_ext.core.plan import Step, change
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, Word
from salt_ext.providers.aws.account import Account
from salt_ext.providers.aws.profile import AwsProfile
from salt_ext.providers.aws.tags import Tags, check_room


def connect(scope: Scope, profile: Any = None, region: Any = None) -> Account:
    settings = dict(profile_settings(scope, profile, "aws"))
    if region is not None:
        settings["region"] = region

    def open_(cache: Path) -> Account:
        return Account(AwsProfile.check(settings, "AWS profile"), cache)

    return connection(scope, ("aws", settings), open_)


aws_function = execution_function(connect, "profile", "region")


class AwsArguments(Arguments):
    region: Word | None = None
    """Overrides the profile's region."""

    def connection(self) -> dict[str, Any]:
        return self.given("profile", "region", "timeout")


class TaggedArguments(AwsArguments):
    tags: Tags | None = None
    """Merged into the tags that are there."""
    purge_tags: Flag = False
    """Remove the tags that are not in `tags`."""


W = TypeVar("W", bound=AwsArguments)


class AwsKind(Kind[W]):
    named_by_tag: ClassVar[bool] = True

    def connect(self, scope: Scope, wanted: W) -> Account:
        return connect(scope, wanted.profile, wanted.region)

    def new_tags(self, wanted: TaggedArguments) -> dict[str, str]:
        """The tags that a new resource has."""
        self._keep_name(wanted, wanted.name)
        return {**(wanted.tags or {}), **({"Name": wanted.name} if self.named_by_tag else {})}

    def tag_steps(self, wanted: TaggedArguments, found: Resource) -> Iterator[Step]:
        if wanted.name != found["id"]:
            self._keep_name(wanted, found["name"])
        put, remove = tag_difference(wanted, found["tags"], ("Name",) * self.named_by_tag)
        if put or remove:
            old = {key: found["tags"][key] for key in (*put, *remove) if key in found["tags"]}
            yield self.step("set_tags", found, change("tags", old, put), tags=put, remove=remove)

    def _keep_name(self, wanted: TaggedArguments, name: str) -> None:
        if self.named_by_tag and (wanted.tags or {}).get("Name", name) != name:
            raise InputError(
                f"The tag `Name` is how the {self.noun} is found, so it must be {name!r}. "
                "Leave it out of `tags`, or change `name`."
            )


def tag_difference(
    wanted: TaggedArguments, found: Mapping[str, str], keep: tuple[str, ...] = ()
) -> tuple[dict[str, str], list[str]]:
    """The tags to write, and the keys to remove."""
    tags = wanted.tags or {}
    put = {key: value for key, value in tags.items() if found.get(key) != value}
    remove = sorted(found.keys() - tags.keys() - set(keep)) if wanted.purge_tags else []
    if put:
        check_room((found.keys() | put.keys()) - set(remove))
    return put, remove


def in_vpc(look: Look, vpc: str | None) -> dict[str, Any]:
    """The scope of a name that is unique within a VPC, if the state says which."""
    return {"vpc_id": look.maybe("aws_vpc", vpc)}
