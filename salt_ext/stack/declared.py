"""What a state declares, and which other resources it names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from salt_ext.core.resource import digest
from salt_ext.legacy.catalog import describe
from salt_ext.stack.engine import Low

VPC, SUBNET, GROUP = "aws_vpc", "aws_subnet", "aws_security_group"
GATEWAY, NAT, TABLE = "aws_internet_gateway", "aws_nat_gateway", "aws_route_table"
INSTANCE, ADDRESS, INTERFACE = "aws_instance", "aws_elastic_ip", "aws_network_interface"
VOLUME, IMAGE, PEERING = "aws_volume", "aws_image", "aws_peering_connection"
TEMPLATE, LAUNCH_CONFIG, ASG = "aws_launch_template", "aws_launch_config", "aws_asg"
BALANCER, TARGETS = "aws_elb", "aws_target_group"

_MACHINE = {
    "image.name": IMAGE,
    "key_name": "aws_key_pair",
    "security_groups": GROUP,
    "instance_profile": "aws_iam_role",
    "vpc": VPC,
}

REFERENCES: dict[str, dict[str, str]] = {
    VPC: {},
    SUBNET: {"vpc": VPC, "route_table": TABLE},
    GATEWAY: {"vpc": VPC},
    NAT: {"vpc": VPC, "subnet": SUBNET, "allocation_id": ADDRESS},
    TABLE: {
        "vpc": VPC,
        "subnets": SUBNET,
        "routes.internet_gateway": GATEWAY,
        "routes.nat_gateway": NAT,
        "routes.instance": INSTANCE,
        "routes.network_interface": INTERFACE,
        "routes.peering_connection": PEERING,
    },
    "aws_dhcp_options": {"vpc": VPC},
    GROUP: {"vpc": VPC, "ingress.group": GROUP, "egress.group": GROUP},
    "aws_key_pair": {},
    "aws_iam_role": {},
    INSTANCE: {**_MACHINE, "subnet": SUBNET},
    IMAGE: {"instance": INSTANCE},
    VOLUME: {"instance": INSTANCE},
    INTERFACE: {"vpc": VPC, "subnet": SUBNET, "security_groups": GROUP, "instance": INSTANCE},
    ADDRESS: {"instance": INSTANCE, "network_interface": INTERFACE},
    PEERING: {"vpc": VPC, "peer_vpc": VPC},
    TEMPLATE: _MACHINE,
    LAUNCH_CONFIG: _MACHINE,
    BALANCER: {"vpc": VPC, "subnets": SUBNET, "security_groups": GROUP, "instances": INSTANCE},
    TARGETS: {"vpc": VPC},
    ASG: {
        "vpc": VPC,
        "subnets": SUBNET,
        "launch_template": TEMPLATE,
        "launch_config": LAUNCH_CONFIG,
        "load_balancers": BALANCER,
        "target_groups": TARGETS,
    },
    "aws_alarm": {"dimensions.AutoScalingGroupName": ASG, "dimensions.LoadBalancerName": BALANCER},
    "aws_dns_record": {},
    "clc_server": {},
    "gcp_tpu": {},
}
"""For every native state module: the arguments that name a resource, and its kind."""

LATE = {
    SUBNET: (TABLE, ("route_table", "route_table_name", "route_table_id")),
    GROUP: (GROUP, ("ingress", "egress", "rules", "rules_egress")),
}
"""Kinds that can exist before some of what they name: that kind, and the arguments that wait."""

_MAKERS = {"delete_vpc_peering_connection": "vpc_peering_connection_present"}
"""For a removal that is not named after the state that it undoes."""
_GLOBAL = ("aws_iam_role", "aws_dns_record")
_REQUISITES = ("require", "watch", "onchanges", "onfail", "prereq", "listen", "use")
_SALTS_OWN = frozenset(
    {f"{word}{end}" for word in _REQUISITES for end in ("", "_in", "_any", "_all")}
    | {"state", "fun", "order", "name_order", "prerequired", "parallel", "aggregate", "check_cmd"}
    | {"retry", "failhard", "fire_event", "unless", "onlyif", "creates", "no_log"}
    | {"reload_modules", "reload_grains", "reload_pillar", "force_reload_modules"}
)


@dataclass(frozen=True)
class Declared:
    kind: str
    """The native module."""
    name: str
    references: tuple[tuple[str, str], ...]
    """Kind and name of each."""
    absent: tuple[str, Mapping[str, Any]] | None
    """The state function that removes it, and its arguments. None if the state only amends it."""
    removes: bool
    region: str | None
    profile: str

    def named(self, kind: str) -> list[str]:
        return [name for each, name in self.references if each == kind]

    def may_be_near(self, other: "Declared") -> bool:
        """A profile may hold the region, so only two regions that are given tell places apart."""
        return None in (self.region, other.region) or self.region == other.region

    def is_near(self, other: "Declared") -> bool:
        anywhere = self.kind in _GLOBAL or other.kind in _GLOBAL
        return self.profile == other.profile and (anywhere or self.region == other.region)


def arguments_of(low: Low) -> dict[str, Any]:
    return {key: value for key, value in low.items() if not _is_salts(key)}


def declared_by(low: Low) -> Declared | None:
    """None for a state that is not ours."""
    module, arguments = low["state"], arguments_of(low)
    maker = _MAKERS.get(low["fun"]) or low["fun"].replace("absent", "present")
    absent: tuple[str, Mapping[str, Any]] | None
    if module in REFERENCES:
        kind, name, absent = module, str(low["name"]).strip(), (f"{module}.absent", arguments)
        references = [
            (target, each)
            for path, target in REFERENCES[kind].items()
            for each in _names(arguments, path.split("."))
        ]
    elif old := describe(module, maker, low["name"], arguments):
        kind, name, absent, references = old.kind, old.name, old.absent, old.references
    else:
        return None
    region = None if kind in _GLOBAL else arguments.get("region")
    return Declared(
        kind,
        name,
        tuple(dict.fromkeys(references)),
        absent,
        removes=maker != low["fun"],
        region=region and str(region).strip(),
        profile=digest(repr(arguments.get("profile"))),
    )


def _is_salts(key: Any) -> bool:
    return key in _SALTS_OWN or str(key).startswith("__")


def _names(value: Any, path: list[str]) -> Iterator[str]:
    """Tolerant of any shape: the state itself refuses bad arguments."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from _names(item, path)
    elif isinstance(value, Mapping):
        if path:
            yield from _names(value.get(path[0]), path[1:])
    elif not path and value is not None and not isinstance(value, bool):
        yield str(value).strip()
