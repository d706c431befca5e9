"""A classic load balancer and its parts, as they are declared."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.aws.arguments import Tagged, spelled
from salt_ext.aws.elbv2 import kind as balancing
from salt_ext.aws.elbv2.kind import HOME, Port, Scheme
from salt_ext.core.arguments import Model
from salt_ext.core.fields import Api, Fixed, Grants, Place, Ref, Required
from salt_ext.core.resource import Resource
from salt_ext.core.values import Count, Flag, Many, Name, Text, Whole, Word, unique

PREDEFINED = "ELBSecurityPolicy-"
"""How the names of AWS's own TLS policies start."""

_CERTIFICATE = Ref("aws_certificate", "arn", as_is="arn:")
_Protocol = Annotated[str, spelled("HTTP", "HTTPS", "TCP", "SSL")]


class Listener(Model):
    port: Annotated[Port, Api("LoadBalancerPort")]
    """On the balancer."""
    protocol: Annotated[_Protocol, Api("Protocol")] = "HTTP"
    """`HTTP`, `HTTPS`, `TCP` or `SSL`."""
    instance_port: Annotated[Port | None, Api("InstancePort")] = None
    """Default: `port`."""
    instance_protocol: Annotated[_Protocol | None, Api("InstanceProtocol")] = None
    """Default: `HTTP` behind HTTP and HTTPS, and `TCP` behind the others."""
    certificate: Annotated[Name | None, Api("SSLCertificateId"), _CERTIFICATE] = None
    """The name of an `aws_certificate`, or an ARN. For `HTTPS` and `SSL`."""
    policies: Many[Name] | None = None
    """The whole set of policies on this listener."""

    @model_validator(mode="after")
    def _consistent(self) -> "Listener":
        web = self.protocol.startswith("HTTP")
        self.instance_port = self.instance_port or self.port
        self.instance_protocol = self.instance_protocol or ("HTTP" if web else "TCP")
        if self.instance_protocol.startswith("HTTP") != web:
            raise ValueError(f"{self.protocol} cannot be passed on as {self.instance_protocol}")
        if (self.protocol in ("HTTPS", "SSL")) != bool(self.certificate):
            raise ValueError("HTTPS and SSL need a `certificate`, and the others take none")
        return self

    def wiring(self) -> Resource:
        return wiring_of(dict(self))


def wiring_of(listener: Resource) -> Resource:
    """All but its policies."""
    return {key: it for key, it in listener.items() if key != "policies" and it is not None}


def _target(value: str) -> str:
    protocol, _, rest = value.partition(":")
    target = f"{protocol.upper()}:{rest}"
    if not re.fullmatch(r"(TCP|SSL):\d+|HTTPS?:\d+/.*", target):
        raise ValueError("needs a target such as TCP:80 or HTTP:80/health")
    return target


_Target = Annotated[Name, AfterValidator(_target)]
_Checks = Annotated[Whole, Field(ge=2, le=10)]


class HealthCheck(Model):
    target: Annotated[_Target | None, Api("Target")] = None
    """Such as `TCP:80` or `HTTP:80/health`."""
    interval: Annotated[Whole | None, Field(ge=5, le=300), Api("Interval")] = None
    """Seconds between checks."""
    timeout: Annotated[Whole | None, Field(ge=2, le=60), Api("Timeout")] = None
    """Seconds to wait for an answer; less than `interval`."""
    healthy_threshold: Annotated[_Checks | None, Api("HealthyThreshold")] = None
    """Passed checks in a row that make an instance healthy."""
    unhealthy_threshold: Annotated[_Checks | None, Api("UnhealthyThreshold")] = None
    """Failed checks in a row that make it unhealthy."""


class Attributes(Model):
    cross_zone: Annotated[Flag | None, Api("CrossZoneLoadBalancing.Enabled")] = None
    """Spread requests over the instances of all zones."""
    connection_draining: Annotated[Flag | None, Api("ConnectionDraining.Enabled")] = None
    """Let requests finish before an instance is taken out."""
    draining_timeout: Annotated[
        Whole | None, Field(ge=1, le=3600), Api("ConnectionDraining.Timeout")
    ] = None
    """For at most this many seconds."""
    idle_timeout: Annotated[
        Whole | None, Field(ge=1, le=4000), Api("ConnectionSettings.IdleTimeout")
    ] = None
    """Seconds after which an idle connection is closed."""
    access_log: Annotated[Flag | None, Api("AccessLog.Enabled")] = None
    """Write access logs to S3."""
    access_log_bucket: Annotated[Name | None, Api("AccessLog.S3BucketName")] = None
    """The bucket for them."""
    access_log_prefix: Annotated[Text | None, Api("AccessLog.S3BucketPrefix", default="")] = None
    """The folder in that bucket."""
    access_log_interval: Annotated[Count | None, Api("AccessLog.EmitInterval")] = None
    """Minutes between log files: 5 or 60."""


class Policy(Model):
    name: Name
    """Unique in the balancer."""
    type: Name
    """Such as `SSLNegotiationPolicyType` or `ProxyProtocolPolicyType`."""
    attributes: balancing.Attributes | None = None
    """Only these are compared, since AWS adds more."""

    def matches(self, found: Resource) -> bool:
        held = {
            key: it.lower() if it.lower() in ("true", "false") else it
            for key, it in found["attributes"].items()
        }
        return self.type == found["type"] and (self.attributes or {}).items() <= held.items()


class Backend(Model):
    instance_port: Port
    """A port of the instances."""
    policies: Many[Name]
    """The whole set of policies towards it."""


def _some(listeners: list[Listener]) -> list[Listener]:
    if not listeners:
        raise ValueError("is empty, and a balancer needs at least one")
    return listeners


def _listener(value: Any) -> Any:
    return {"port": value} if isinstance(value, int | str) else value


Listeners = Annotated[
    Many[Annotated[Listener, BeforeValidator(_listener)]], unique("port"), AfterValidator(_some)
]


def unmet(given: Mapping[str, Any], found: Resource) -> dict[str, Any]:
    """The given attributes that differ. AWS forgets the details of a log that is off."""
    logs = given.get("access_log", found.get("access_log"))
    return {
        field: value
        for field, value in given.items()
        if found.get(field) != value and (logs or not field.startswith("access_log_"))
    }


class ClassicArgs(Tagged):
    never_null = ("scheme",)

    listeners: Annotated[Listeners | None, Required, Grants([])] = None
    """The whole set; a bare port is an HTTP listener."""
    subnets: Annotated[Many[Name] | None, Ref("aws_subnet"), Place] = None
    """At most one per zone. This or `zones` is required to create one."""
    vpc: Annotated[Name | None, HOME, Place] = None
    """Where `subnets` are. Without it their names must be unique in the region."""
    zones: Annotated[Many[Word] | None, Place] = None
    """In place of `subnets`, for the default VPC."""
    security_groups: Annotated[Many[Name] | None, Ref("aws_security_group")] = None
    """The whole set. Default for a new one: AWS's choice."""
    scheme: Annotated[Scheme | None, Fixed] = None
    """`internet-facing`, the default, whose VPC needs an internet gateway; or `internal`."""
    health_check: HealthCheck | None = None
    """Only the keys that are given are managed."""
    attributes: Attributes | None = None
    """Only the keys that are given are managed."""
    policies: Annotated[Many[Policy], unique("name")] | None = None
    """The whole set, but for AWS's own and those that are in use."""
    backends: Annotated[Many[Backend], unique("instance_port")] | None = None
    """The whole set of policies towards the instances."""
    instances: Annotated[Many[Name] | None, Ref("aws_instance", holds=False), Grants([])] = None
    """The whole set, by name or id. Members of Auto Scaling groups are left to their groups."""
    purge: Flag = True
    """False keeps the listeners, policies, backends and instances that are not listed."""

    @model_validator(mode="after")
    def _one_placement(self) -> "ClassicArgs":
        if self.subnets and self.zones:
            raise ValueError("give `subnets` or `zones`, not both")
        if not (self.subnets or self.zones) and self.given("subnets", "zones"):
            raise ValueError("a load balancer needs at least one of `subnets` or `zones`")
        if self.security_groups == []:
            raise ValueError("`security_groups` is empty, and a load balancer needs at least one")
        return self
