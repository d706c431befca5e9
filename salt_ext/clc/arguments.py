"""What a server is built from, as users write it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.clc import naming
from salt_ext.core.arguments import Arguments, Model
from salt_ext.core.errors import InputError
from salt_ext.core.fields import CreateOnly, Fixed, Grants, Hidden, Place, Selector
from salt_ext.core.values import (
    Address,
    Count,
    Flag,
    Lower,
    Many,
    Name,
    Text,
    Whole,
    Word,
    split_commas,
    tag_mapping,
)

S = TypeVar("S", bound="Spec")

_NOT_FOR_BARE_METAL = (
    "template",
    "cpu",
    "memory",
    "storage_type",
    "additional_disks",
    "ip_address",
    "source_server_password",
    "managed_os",
    "packages",
    "ttl",
    "cpu_autoscale_policy_id",
)


def _api_names(**ours: str) -> BeforeValidator:
    """Also take a mapping's keys as the provider's documentation spells them."""

    def rename(value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        return {ours.get(key, key): item for key, item in value.items()}

    return BeforeValidator(rename)


def _type(value: Any) -> Any:
    bare = isinstance(value, str) and re.sub("[-_ ]", "", value) == "baremetal"
    return "bareMetal" if bare else value


def _texts(value: Any) -> dict[str, str]:
    if isinstance(value, list) and all(isinstance(v, Mapping) and "value" in v for v in value):
        value = [{each.get("id") or each.get("name"): each["value"]} for each in value]
    # A checkbox reads back in lower case.
    return {
        key: text.lower() if text in ("True", "False") else "" if text is None else text
        for key, text in tag_mapping(value).items()
    }


def _port(value: Any) -> str:
    """One spelling: ``22``, ``8000-8080``, or either with ``/udp`` or ``/tcp``."""
    text = str(value)
    if isinstance(value, Mapping) and set(value) <= {"protocol", "port", "port_to", "portTo"}:
        last = value.get("port_to") or value.get("portTo") or value.get("port")
        text = f"{value.get('port')}-{last}/{value.get('protocol') or ''}".rstrip("/")
    match = re.fullmatch(r"(\d+)(?:-(\d+))?(/tcp|/udp)?", text.replace(" ", "").lower())
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= 65535:
        raise ValueError(f"{text!r} is not a port or a range, such as 22, 8000-8080 or 53/udp")
    return port_text(int(match[1]), int(match[2] or 0)) + (match[3] or "")


def port_text(first: int, last: int | None) -> str:
    return f"{first}-{last}" if last and last != first else str(first)


def with_protocol(ports: list[str], protocol: str | None) -> list[str]:
    if protocol == "icmp" and any("/" not in port for port in ports):
        raise InputError("ICMP has no ports. Leave the ports out, or write them as 22/tcp.")
    return sorted({port if "/" in port else f"{port}/{protocol or 'tcp'}" for port in ports})


Ports = Annotated[Many[Annotated[str, BeforeValidator(_port)]], BeforeValidator(split_commas)]
Protocol = Annotated[Literal["tcp", "udp", "icmp"], Lower]
Cpu = Annotated[Whole, Field(ge=1, le=16)]
Memory = Annotated[Whole, Field(ge=1, le=128)]
Description = Annotated[Text, AfterValidator(naming.check_description)]
Texts = Annotated[dict[str, str], BeforeValidator(_texts)]
ServerIds = Annotated[
    Many[Annotated[Name, AfterValidator(str.upper)]], BeforeValidator(split_commas)
]


class Disk(Model):
    size: Annotated[Whole, Field(ge=1, le=1024)]
    """In GB."""
    path: Name | None = None
    """The mount point or drive letter."""
    type: Annotated[Annotated[Literal["raw", "partitioned"], Lower] | None, Fixed] = None
    """Default: `partitioned` with a `path`, else `raw`."""

    @model_validator(mode="after")
    def _has_path(self) -> "Disk":
        if self.type == "partitioned" and not self.path:
            raise ValueError("a partitioned disk needs a `path`")
        return self


class Package(Model):
    id: Name
    """The package's id."""
    parameters: Texts = Field({}, repr=False)
    """Its parameters. Never shown."""


class Spec(Model):
    group: Annotated[Name | None, Place, Selector] = None
    """
    The group's name at any depth, the end of its path (`Prod/Web`), or its id. Default: `Default
    Group`.
    """
    description: Description | None = None
    """Free text."""
    template: Annotated[Name | None, Fixed] = None
    """
    A template's name, or a part of it that only one has, in any letter case; or the id of a server
    to clone. Needed to build, except for bare metal.
    """
    cpu: Cpu | None = None
    """
    Processors, 1 to 16. Default: the group's, else 1. With an autoscale policy it is only the
    starting value.
    """
    memory: Memory | None = None
    """Memory in GB, 1 to 128. Default: the group's, else 1."""
    type: Annotated[
        Annotated[Literal["standard", "hyperscale", "bareMetal"], BeforeValidator(_type), Lower]
        | None,
        Fixed,
    ] = None
    """`standard` (the default), `hyperscale` or `bareMetal`."""
    configuration_id: Annotated[Name | None, CreateOnly] = None
    """Bare metal: the hardware's id."""
    os_type: Annotated[Name | None, CreateOnly] = None
    """Bare metal: the system, as `ubuntu14_64Bit`."""
    storage_type: Annotated[
        Annotated[Literal["standard", "premium", "hyperscale"], Lower] | None, Fixed
    ] = None
    """`standard` or `premium`; a hyperscale server has `hyperscale`."""
    additional_disks: Annotated[
        Many[Annotated[Disk, _api_names(sizeGB="size")]] | None, CreateOnly
    ] = None
    """Disks, each `{size, path, type}`. Used only to build."""
    network_id: Annotated[Word | None, CreateOnly, Place, Selector] = None
    """The network to build in. Default: the provider's choice. `absent` spares any other."""
    ip_address: Annotated[Address | None, Fixed] = None
    """The private address. Default: the provider's choice."""
    primary_dns: Annotated[Address | None, CreateOnly] = None
    """First name server. Used only to build."""
    secondary_dns: Annotated[Address | None, CreateOnly] = None
    """Second name server. Used only to build."""
    password: Annotated[Text | None, Hidden] = Field(None, repr=False)
    """The administrator's password, as the provider knows it. Default: a generated one."""
    source_server_password: Annotated[Text | None, CreateOnly, Hidden] = Field(None, repr=False)
    """The password of the server that `template` names."""
    managed_os: Annotated[Flag | None, Fixed] = None
    """Let the provider manage the system."""
    custom_fields: Texts | None = None
    """
    Values by the field's name or id, or a list of `{id, value}`. Merged into those that are there.
    """
    packages: Annotated[
        Many[Annotated[Package, _api_names(packageId="id")]] | None, CreateOnly, Hidden
    ] = None
    """Packages to run after the build, each `{id, parameters}`."""
    ttl: Annotated[Annotated[Whole, Field(gt=3600, lt=10**10)] | None, CreateOnly] = None
    """Seconds, over 3600, after which the provider deletes the server. Used only to build."""
    cpu_autoscale_policy_id: Name | None = None
    """A CPU autoscale policy."""
    anti_affinity_policy_id: Name | None = None
    """An anti-affinity policy, by id. Hyperscale servers only."""
    anti_affinity_policy_name: Name | None = None
    """The same, by name."""
    alert_policy_id: Name | None = None
    """An alert policy to add, by id. Others stay."""
    alert_policy_name: Name | None = None
    """The same, by name."""
    add_public_ip: Flag | None = None
    """Add a public address if there is none. `False` removes nothing."""
    public_ip_protocol: Protocol | None = None
    """`tcp` (the default), `udp` or `icmp`."""
    public_ip_ports: Annotated[Ports | None, Grants([])] = None
    """All the open ports of the public address, as `22`, `8000-8080` or `53/udp`."""

    @model_validator(mode="after")
    def _consistent(self: S) -> S:
        for policy in ("anti_affinity_policy", "alert_policy"):
            if len(self.given(f"{policy}_id", f"{policy}_name")) > 1:
                raise ValueError(f"give `{policy}_id` or `{policy}_name`, not both")
        if self.type == "bareMetal":
            if ignored := [name for name in _NOT_FOR_BARE_METAL if getattr(self, name)]:
                raise ValueError(
                    f"bare metal would ignore `{'`, `'.join(ignored)}`; leave that out"
                )
        elif self.configuration_id or self.os_type:
            raise ValueError("`configuration_id` and `os_type` need `type: bareMetal`")
        hyperscale = self.type == "hyperscale"
        if self.storage_type and hyperscale != (self.storage_type == "hyperscale"):
            raise ValueError("`type` and `storage_type` must both be `hyperscale`, or neither")
        if self.policy("anti_affinity") and not hyperscale:
            raise ValueError("an anti-affinity policy needs `type: hyperscale`")
        if self.public_ip_ports and self.add_public_ip is None:
            raise ValueError("`public_ip_ports` needs `add_public_ip: True`")
        self.ports()
        return self

    def policy(self, kind: str) -> str | None:
        """The id or the name that was given for a kind of policy."""
        return getattr(self, f"{kind}_policy_id") or getattr(self, f"{kind}_policy_name", None)

    def ports(self) -> list[str] | None:
        ports = self.public_ip_ports
        return None if ports is None else with_protocol(ports, self.public_ip_protocol)


class ServerArgs(Spec, Arguments):
    name: Name
    """
    The seed of the server's id: letters, digits and dashes, at most 8, and at most 10 together with
    the account's alias. Or a server's id. With `server_ids`, any label.
    """
    server_ids: Annotated[ServerIds | None, Selector] = None
    """Manage these servers, wherever they are, in place of those named `name`."""
    exact_count: Count | None = None
    """
    How many servers `count_group` should hold, stopped and unfinished ones included. Only servers
    named `name` are built or deleted to get there.
    """
    count_group: Annotated[Name | None, Place, Selector] = None
    """The group that `exact_count` counts, and builds in."""
    wait: Flag = True
    """
    With `False`, builds and deletes are only queued, and a later run finishes setting up. Other
    changes, and a replace, are always awaited.
    """
    replace_batch_size: Annotated[Whole, Field(ge=1)] = 1
    """How many servers are replaced or resized at a time. The first failure halts the rest."""
    allow_stop: Flag = True
    """With `False`, a running server is not resized, since the provider may restart it."""
    alias: Annotated[Name | None, Selector] = None
    """A sub-account. Default: the user's own account."""
    location: Annotated[Name | None, Place, Selector] = None
    """The data center, such as `UC1`. Default: the account's own."""

    @model_validator(mode="before")
    @classmethod
    def _no_count(cls, given: Any) -> Any:
        if given.get("count") is not None:
            raise ValueError(
                "`count` would build more on every run; give `exact_count` and `count_group`"
            )
        return given

    @model_validator(mode="after")
    def _selects(self) -> "ServerArgs":
        if self.server_ids is None:
            if not naming.is_id(self.name):
                naming.check_seed(self.name)
            self.name = naming.canonical(self.name)
        if self.exact_count is not None and self.ids() is not None:
            raise ValueError("`exact_count` goes with a name, not with ids")
        if self.exact_count is not None and self.count_group is None:
            raise ValueError("`exact_count` needs `count_group`, the group whose servers count")
        if self.ip_address and (self.exact_count or 0) > 1:
            raise ValueError("`ip_address` fits one server only, so `exact_count` cannot be more")
        return self

    def connection(self) -> dict[str, Any]:
        return self.given("profile", "alias", "location", "timeout")

    def ids(self) -> list[str] | None:
        """None if it selects by name."""
        return (
            [self.name] if self.server_ids is None and naming.is_id(self.name) else self.server_ids
        )
