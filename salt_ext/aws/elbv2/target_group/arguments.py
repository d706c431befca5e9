"""A target group and its targets, as they are declared."""

import ipaddress
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, model_validator

from salt_ext.aws.arguments import Tagged, spelled, to_api
from salt_ext.aws.client import Reply
from salt_ext.aws.elbv2.kind import HOME, Attributes, Port
from salt_ext.core.arguments import Model
from salt_ext.core.fields import Api, Fixed, Grants, Place, Ref
from salt_ext.core.values import UNKNOWN, Count, Flag, Many, Name

DELAY = "deregistration_delay.timeout_seconds"
_Protocol = Annotated[str, spelled("HTTP", "HTTPS", "TCP", "TLS", "UDP", "TCP_UDP", "GENEVE")]
_TargetType = Annotated[str, spelled("instance", "ip", "lambda", "alb")]
_Version = Annotated[str, spelled("HTTP1", "HTTP2", "GRPC")]
_CheckProtocol = Annotated[str, spelled("HTTP", "HTTPS", "TCP")]


_INSTANCE = Ref("aws_instance", key="instance_ids", holds=False, late=True)


def _address(text: str) -> str | None:
    try:
        return str(ipaddress.ip_address(text))
    except ValueError:
        return None


class Target(Model):
    id: Annotated[Name, AfterValidator(lambda text: _address(text) or text), _INSTANCE]
    """An instance's name or id, an IP address, or the ARN of a function or a balancer."""
    port: Port | None = None
    """Default: the group's."""

    @property
    def sort(self) -> str | None:
        """``instance``, ``ip`` or ``arn``. None while a dry run does not know the value."""
        if UNKNOWN in self.id:
            return None
        return "arn" if self.id.startswith("arn:") else "ip" if _address(self.id) else "instance"


def _target(value: Any) -> Any:
    return value if isinstance(value, Mapping | Target) else {"id": value}


Targets = Many[Annotated[Target, BeforeValidator(_target)]]


class HealthCheck(Model):
    enabled: Annotated[Flag | None, Api("HealthCheckEnabled")] = None
    """Only a group of Lambda targets can switch it off."""
    protocol: Annotated[_CheckProtocol | None, Api("HealthCheckProtocol")] = None
    """`HTTP`, `HTTPS` or `TCP`."""
    port: Annotated[Name | None, Api("HealthCheckPort")] = None
    """A number, or `traffic-port`."""
    path: Annotated[Name | None, Api("HealthCheckPath")] = None
    """For HTTP and HTTPS."""
    interval: Annotated[Count | None, Api("HealthCheckIntervalSeconds")] = None
    """Seconds between checks."""
    timeout: Annotated[Count | None, Api("HealthCheckTimeoutSeconds")] = None
    """Seconds to wait for an answer."""
    healthy_threshold: Annotated[Count | None, Api("HealthyThresholdCount")] = None
    """Passed checks in a row that make a target healthy."""
    unhealthy_threshold: Annotated[Count | None, Api("UnhealthyThresholdCount")] = None
    """Failed checks in a row that make it unhealthy."""
    matcher: Annotated[
        Name | None, Api("Matcher.HttpCode", "Matcher.HttpCode || Matcher.GrpcCode")
    ] = None
    """The codes that pass, such as `200-299`."""

    def request(self, protocol_version: str | None) -> Reply:
        grpc = self.matcher and protocol_version == "GRPC"
        matcher = {"Matcher": {"GrpcCode": self.matcher}} if grpc else {}
        return to_api(HealthCheck, dict(self)) | matcher


class Settings(Model):
    vpc: Annotated[Name | None, Api("VpcId"), HOME, Fixed, Place] = None
    """Required to create one, unless its targets are Lambda functions."""
    protocol: Annotated[_Protocol | None, Api("Protocol"), Fixed] = None
    """Towards the targets. Default for a new one: `HTTP`."""
    port: Annotated[Port | None, Api("Port"), Fixed] = None
    """Of the targets. Required to create one, unless its targets are Lambda functions."""
    target_type: Annotated[_TargetType | None, Api("TargetType", default="instance"), Fixed] = None
    """Default: `instance`, which Auto Scaling groups need."""
    protocol_version: Annotated[_Version | None, Api("ProtocolVersion"), Fixed] = None
    """For HTTP and HTTPS. Default: `HTTP1`."""
    health_check: HealthCheck | None = None
    """Only the keys that are given are managed."""

    def check_creation(self) -> None:
        if self.target_type != "lambda":
            self.require("create a target group", "vpc", "port")


class TargetGroupArgs(Settings, Tagged):
    deregistration_delay: Count | None = None
    """Seconds that a leaving target is drained for."""
    attributes: Attributes | None = None
    """By AWS's names, such as `stickiness.enabled`. Only the keys that are given are managed."""
    targets: Annotated[Targets | None, _INSTANCE, Grants([])] = None
    """
    The whole set, each an `id` alone or `{id, port}`. A name stands for all instances that have it.
    Members of Auto Scaling groups are left to their groups.
    """

    @model_validator(mode="after")
    def _one_delay(self) -> "TargetGroupArgs":
        if self.deregistration_delay is not None:
            delay = str(self.deregistration_delay)
            if (self.attributes or {}).get(DELAY, delay) != delay:
                raise ValueError(f"`deregistration_delay` and the attribute {DELAY} differ")
            self.attributes = {**(self.attributes or {}), DELAY: delay}
        return self
