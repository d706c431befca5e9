"""What EC2 says of a machine: who it is, which key it has published, and whether it is gone."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.ec2.launch import minion_keys
from salt_ext.aws.ec2.launch.boot_scripts import KEY_MARKER, STATUS_MARKER
from salt_ext.core import registry
from salt_ext.core.record import is_proven
from salt_ext.core.resource import Resource, is_ours, mark_of

ID = re.compile(r"i-[0-9a-f]{8,17}")
_KIND = "aws_instance"
_LONGEST_STATUS = 200


@dataclass(frozen=True)
class Machine:
    """A live instance that the files declare."""

    aws: Account
    instance: Resource
    group: Resource | None = None
    expected: bool = True
    """The files give it a bootstrap, so its minion is waited for."""
    named_by_id: bool = False
    """The files give its id, which no other machine can take."""
    is_unclaimed: bool = False
    """Its state has a stack, and it or its group belongs to none."""

    @property
    def id(self) -> str:
        return str(self.instance["id"])

    @property
    def is_up(self) -> bool:
        return self.instance["state"] in ("pending", "running")

    @property
    def is_ours(self) -> bool:
        """Whether salt-ext made or adopted it, or its group. Anybody can give a machine a name."""
        owner = self.group or self.instance
        return self.named_by_id or is_ours(owner)

    @property
    def is_proven(self) -> bool:
        """Whether more than tags, which anybody can copy, shows that it is ours."""
        return self.named_by_id or is_proven(self.group or self.instance)

    @property
    def pillar(self) -> dict[str, Any]:
        owner = self.group or self.instance
        return {
            "stack": mark_of(owner, "stack"),
            "name": owner["name"],
            "group": self.group and self.group["name"],
            "tags": self.instance["tags"],
            "region": self.aws.region,
            **{key: self.instance[key] for key in ("id", "zone")},
        }


def members(
    aws: Account, group: Resource, ids: Sequence[str], expected: bool = True
) -> list[Machine]:
    """``ids`` come from Auto Scaling's own list, which no tag can get a machine onto."""
    found = registry.kind(_KIND).find(aws, ids)
    return [Machine(aws, each, group, expected) for each in found if each["id"] in ids]


def place(aws: Account) -> list[str]:
    return [*aws.place(_KIND), aws.account()]


@dataclass(frozen=True)
class Console:
    """What the bootstrap has printed. Only the machine can write to its console."""

    keys: set[str]
    """The public keys, of which there should be one."""
    status: str | None
    """The bootstrap's last words, unless it has published a key since."""
    is_late: bool
    """Only a Nitro instance shows its latest output."""

    @property
    def has_failed(self) -> bool:
        return (self.status or "").startswith("failed ")


def console(machine: Machine) -> Console:
    read, asked = machine.aws.ec2.get_console_output, {"InstanceId": machine.id}
    latest = read(Latest=True, done=["UnsupportedOperation"], **asked)
    text = (latest or read(**asked)).get("Output") or ""
    # A whole line: a program that logs a stranger's words to the console does not begin with them.
    line = rf"^({KEY_MARKER}|{STATUS_MARKER}) {re.escape(machine.id)} ([ -~]+)\r*$"
    lines = re.findall(line, text, re.M)
    keys = (minion_keys.normal(words) for marker, words in lines if marker == KEY_MARKER)
    status = lines[-1][1][:_LONGEST_STATUS] if lines and lines[-1][0] == STATUS_MARKER else None
    return Console(set(filter(None, keys)), status, is_late=not latest)


def known(aws: Account, ids: Collection[str]) -> dict[str, Resource]:
    """The instances in any state, but for those that EC2 denies both in a listing and by id."""
    kind: Any = registry.kind(_KIND)
    found = {each["id"]: each for each in kind.fetch(aws, sorted(ids), {})}
    for missing in sorted(set(ids) - found.keys()):
        asked = {"InstanceIds": [missing], "done": ["InvalidInstanceID.NotFound"]}
        for item in aws.ec2.all("describe_instances", "Reservations[].Instances[]", **asked):
            found[missing] = kind.convert(item)
    return found
