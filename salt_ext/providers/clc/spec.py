"""What a server is built from, as users write it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.values import (
    Address,
    Flag,
    Lower,
    Many,
    Name,
    Text,
    Whole,
    Word,
    tag_mapping,
)
from salt_ext.providers.clc import naming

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


def _commas(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else value


def with_protocol(ports: list[str], protocol: str | None) -> list[str]:
    if protocol == "icmp" and any("/" not in port for port in ports):
        raise InputError("ICMP has no ports. Leave the ports out, or write them as 22/tcp.")
    return sorted({port if "/" in port else f"{port}/{protocol or 'tcp'}" for port in ports})


Ports = Annotated[Many[Annotated[str, BeforeValidator(_port)]], BeforeValidator(_commas)]
Protocol = Annotated[Literal["tcp", "udp", "icmp"], Lower]
Cpu = Annotated[Whole, Field(ge=1, le=16)]
Memory = Annotated[Whole, Field(ge=1, le=128)]
Description = Annotated[Text, AfterValidator(naming.check_description)]
Texts = Annotated[dict[str, str], BeforeValidator(_texts)]
ServerIds = Annotated[Many[Annotated[Name, AfterValidator(str.upper)]], BeforeValidator(_commas)]


class Disk(Model):
    size: Annotated[Whole, Field(ge=1, le=1024)] = Field(description="In GB.")
    path: Name | None = Field(None, description="The mount point or drive letter.")
    type: Annotated[Literal["raw", "partitioned"], Lower] | None = Field(
        None, description="Default: `partitioned` with a `path`, else `raw`."
    )

    @model_validator(mode="after")
    def _has_path(self) -> "Disk":
        if self.type == "partitioned" and not self.path:
            raise ValueError("a partitioned disk needs a `path`")
        return self


class Package(Model):
    id: Name = Field(description="The package's id.")
    parameters: Texts = Field({}, repr=False, description="Its parameters. Never shown.")


class Spec(Model):
    group: Name | None = Field(
        None,
        description="The group's name at any depth, the end of its path (`Prod/Web`), or its id. "
        "Default: `Default Group`.",
    )
    description: Description | None = Field(None, description="Free text.")
    template: Name | None = Field(
        None,
        description="A template's name, or a part of it that only one has, in any letter case; or "
        "the id of a server to clone. Needed to build, except for bare metal.",
    )
    cpu: Cpu | None = Field(
        None,
        description="Processors, 1 to 16. Default: the group's, else 1. With an autoscale policy "
        "it is only the starting value.",
    )
    memory: Memory | None = Field(
        None, description="Memory in GB, 1 to 128. Default: the group's, else 1."
    )
    type: (
        Annotated[Literal["standard", "hyperscale", "bareMetal"], BeforeValidator(_type), Lower]
        | None
    ) = Field(None, description="`standard` (the default), `hyperscale` or `bareMetal`.")
    configuration_id: Name | None = Field(None, description="Bare metal: the hardware's id.")
    os_type: Name | None = Field(None, description="Bare metal: the system, as `ubuntu14_64Bit`.")
    storage_type: Annotated[Literal["standard", "premium", "hyperscale"], Lower] | None = Field(
        None, description="`standard` or `premium`; a hyperscale server has `hyperscale`."
    )
    additional_disks: Many[Annotated[Disk, _api_names(sizeGB="size")]] | None = Field(
        None, description="Disks, each `{size, path, type}`. Used only to build."
    )
    network_id: Word | None = Field(
        None, description="The network. Default: the provider's choice. Used only to build."
    )
    ip_address: Address | None = Field(
        None, description="The private address. Default: the provider's choice."
    )
    primary_dns: Address | None = Field(None, description="First name server. Used only to build.")
    secondary_dns: Address | None = Field(
        None, description="Second name server. Used only to build."
    )
    password: Text | None = Field(
        None,
        repr=False,
        description="The administrator's password. Default: a generated one. Used only to build.",
    )
    source_server_password: Text | None = Field(
        None, repr=False, description="The password of the server that `template` names."
    )
    managed_os: Flag | None = Field(None, description="Let the provider manage the system.")
    custom_fields: Texts | None = Field(
        None,
        description="Values by the field's name or id, or a list of `{id, value}`. Merged into "
        "those that are there.",
    )
    packages: Many[Annotated[Package, _api_names(packageId="id")]] | None = Field(
        None, description="Packages to run after the build, each `{id, parameters}`."
    )
    ttl: Annotated[Whole, Field(gt=3600, lt=10**10)] | None = Field(
        None,
        description="Seconds, over 3600, after which the provider deletes the server. Used only to "
        "build.",
    )
    cpu_autoscale_policy_id: Name | None = Field(None, description="A CPU autoscale policy.")
    anti_affinity_policy_id: Name | None = Field(
        None, description="An anti-affinity policy, by id. Hyperscale servers only."
    )
    anti_affinity_policy_name: Name | None = Field(None, description="The same, by name.")
    alert_policy_id: Name | None = Field(
        None, description="An alert policy to add, by id. Others stay."
    )
    alert_policy_name: Name | None = Field(None, description="The same, by name.")
    add_public_ip: Flag | None = Field(
        None, description="Add a public address if there is none. `False` removes nothing."
    )
    public_ip_protocol: Protocol | None = Field(
        None, description="`tcp` (the default), `udp` or `icmp`."
    )
    public_ip_ports: Ports | None = Field(
        None,
        description="All the open ports of the public address, as `22`, `8000-8080` or `53/udp`.",
    )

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
