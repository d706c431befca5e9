"""What IAM's kinds share: the rules for names, paths and tags."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar

from pydantic import AfterValidator

from salt_ext.aws import tagging
from salt_ext.aws.arguments import Tagged
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kind import AwsKind, W
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Plan
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.values import Name

MISSING = ("NoSuchEntity",)
TAKEN = ("EntityAlreadyExists",)
MANY = 8
"""From this many names on, listing the whole account takes fewer calls than asking for each."""


def _path(value: str) -> str:
    if not (value.startswith("/") and value.endswith("/")):
        raise ValueError("needs to start and end with a slash, as in /service/")
    return value


Path = Annotated[Name, AfterValidator(_path)]


def is_name(name: str, longest: int = 128) -> bool:
    return bool(re.fullmatch(rf"[\w+=,.@-]{{1,{longest}}}", name, re.ASCII))


def check_name(noun: str, name: str, longest: int = 128) -> None:
    if not is_name(name, longest):
        raise InputError(
            f"The name of an {noun} is 1 to {longest} ASCII letters, digits and +=,.@_-, "
            f"which {name!r:.80} is not. Rename it."
        )


def check_tags(tags: Mapping[str, str] | None) -> None:
    tags = tags or {}
    for key, value in tags.items():
        if not re.fullmatch(r"[\w .:/=+@-]*", key + value):
            raise InputError(
                f"IAM tags take only letters, digits, spaces and _.:/=+-@, and the tag {key!r} "
                "has more. Reword it."
            )
    if len({key.lower() for key in tags}) < len(tags):
        raise InputError("IAM takes tag keys that differ only in letter case as one. Keep one.")


class IamKind(AwsKind[W]):
    service, missing = "iam", MISSING
    entity: ClassVar[str]
    """As in ``RoleName`` and ``RoleId``."""
    longest_name: ClassVar[int] = 128

    def convert(self, item: Reply) -> Resource:
        name, tags = item[f"{self.entity}Name"], tagging.fields(item.get("Tags"))
        # The unique id tells a deleted one from a later one of the same name.
        unique = item.get(f"{self.entity}Id")
        own = {"id": name, "name": name, "incarnation": unique, "token": tags["token"] or unique}
        return tags | own | super().convert(item)

    def check_name(self, name: str) -> None:
        check_name(self.noun, name, self.longest_name)

    def finish(self, reader: Reader, wanted: W, plan: Plan) -> Plan:
        assert isinstance(wanted, Tagged)
        check_tags(wanted.tags)
        return super().finish(reader, wanted, plan)

    def write_tags(
        self,
        aws: Account,
        resources: Sequence[Resource],
        put: Mapping[str, str],
        remove: Sequence[str],
    ) -> None:
        check_tags(put)
        super().write_tags(aws, resources, put, remove)
