"""``boto_elb``."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator

from salt_ext.aws.elb import ClassicBalancer
from salt_ext.aws.elb import arguments as spec
from salt_ext.aws.elbv2.kind import Port, Scheme
from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Plan, Resolved
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list, without_none
from salt_ext.core.values import Count, Flag, Many, Name, Text, Word, split_commas, unique
from salt_ext.legacy.adoption import Existing
from salt_ext.legacy.arguments import OldModel, OldState, OldTags
from salt_ext.legacy.job import Job
from salt_ext.legacy.naming import policy_name
from salt_ext.legacy.translations import alarms
from salt_ext.legacy.translations.records import Record

_LISTENER_POLICIES = "boto_elb_listener_policies"
TLS = "SSLNegotiationPolicy-"
_UNKNOWN = "(the new balancer's name)"


class Listener(OldModel):
    elb_port: Port
    instance_port: Port
    elb_protocol: Word
    instance_protocol: Word | None = None
    certificate: Name | None = None
    policies: Many[Name] | None = None
    policies_from_pillar: Name | None = None

    def policy_names(self, job: Job) -> list[str]:
        key = self.policies_from_pillar or (None if self.policies else _LISTENER_POLICIES)
        by_protocol = (key and job.pillar(key)) or {}
        if not isinstance(by_protocol, Mapping):
            raise InputError(f"The pillar key {key!r} needs to map protocols to policy names.")
        return [*(self.policies or ()), *as_list(by_protocol.get(self.elb_protocol.upper(), []))]

    def native(self, policies: list[str]) -> dict[str, Any]:
        return {
            "port": self.elb_port,
            "protocol": self.elb_protocol,
            "instance_port": self.instance_port,
            "instance_protocol": self.instance_protocol or self.elb_protocol,
            "certificate": self.certificate,
            "policies": policies,
        }


class Policy(OldModel):
    policy_name: Name
    policy_type: Name
    policy: dict[str, Any]

    @property
    def real_name(self) -> str:
        return policy_name(self.policy_name, self.policy_type, self.policy)


class Backend(OldModel):
    instance_port: Port
    policies: Many[Name] | None = None


class _Switch(OldModel):
    enabled: Flag


class _Draining(_Switch):
    timeout: Count = 300


class _Connecting(OldModel):
    idle_timeout: Count = 60


class _AccessLog(OldModel):
    enabled: Flag | None = None
    s3_bucket_name: Name | None = None
    s3_bucket_prefix: Text | None = None
    emit_interval: Count | None = None


class Attributes(OldModel):
    cross_zone_load_balancing: _Switch | None = None
    connection_draining: _Draining | None = None
    connecting_settings: _Connecting | None = None
    access_log: _AccessLog | None = None

    def native(self) -> dict[str, Any]:
        zones, draining = self.cross_zone_load_balancing, self.connection_draining
        connecting, log = self.connecting_settings, self.access_log or _AccessLog()
        return without_none(
            {
                "cross_zone": zones and zones.enabled,
                "connection_draining": draining and draining.enabled,
                "draining_timeout": draining.timeout if draining and draining.enabled else None,
                "idle_timeout": connecting and connecting.idle_timeout,
                "access_log": log.enabled,
                "access_log_bucket": log.s3_bucket_name,
                "access_log_prefix": log.s3_bucket_prefix,
                "access_log_interval": log.emit_interval,
            }
        )


class _Parts(Model):
    """The arguments that have a default in the config or pillar, once that is merged in."""

    attributes: Attributes
    policies: Annotated[list[Policy], unique("policy_name")]


class _Balancer(ClassicBalancer):
    create_only = ("scheme",)

    def __init__(self, instance_names: list[str]) -> None:
        self._instance_names = instance_names

    def resolve(
        self, reader: Reader, wanted: spec.ClassicArgs, found: Resource | None
    ) -> spec.ClassicArgs:
        held = {each["port"]: each["policies"] for each in (found["listeners"] if found else ())}
        wanted = super().resolve(reader, wanted, found)
        members = [
            Resolved.to(each, name) for name in self._instance_names for each in named(reader, name)
        ]
        return wanted.but(
            listeners=[_with_tls(each, held.get(each.port)) for each in wanted.listeners or ()],
            instances=[*(wanted.instances or ()), *members] or None,
            # A policy's name holds a hash of its attributes, so one that is there is right.
            policies=[
                each.but(attributes=None) if found and each.name in found["policy_names"] else each
                for each in wanted.policies or ()
            ],
        )

    def finish(self, reader: Reader, wanted: spec.ClassicArgs, plan: Plan) -> Plan:
        plan = super().finish(reader, wanted, plan)
        plan.notes += [
            f"`instance_names`: no instance is named {name!r}."
            for name in self._instance_names
            if not named(reader, name)
        ]
        return plan


def named(reader: Reader, name: str) -> list[Resource]:
    if "*" not in name and "?" not in name:
        return reader.matches("aws_instance", name)
    states = ["pending", "running", "stopping", "stopped"]
    filters = {"tag:Name": name, "instance-state-name": states}
    return list(reader.call("aws_instance.search", filters=filters))


def _with_tls(listener: spec.Listener, held: list[str] | None) -> spec.Listener:
    """A secure listener that is given no TLS policy keeps the one that AWS gives it."""
    names = listener.policies or []
    if not listener.certificate or any(it.startswith((TLS, spec.PREDEFINED)) for it in names):
        return listener
    if held is None and not names:
        return listener.but(policies=None)
    return listener.but(
        policies=names + [it for it in held or () if it.startswith(spec.PREDEFINED)]
    )


class Present(OldState):
    service = "elb"
    needed = (("availability_zones", "subnets", "subnet_names"),)
    plain: ClassVar = {"scheme": "scheme", "health_check": "health_check"}
    reshaped: ClassVar = {
        "availability_zones": "zones",
        "subnets": "subnets",
        "subnet_names": "subnets",
        "instance_ids": "instances",
    }

    listeners: Many[Listener]
    availability_zones: Many[Word] | None = None
    subnets: Many[Name] | None = None
    subnet_names: Many[Name] | None = None
    security_groups: Annotated[Many[Name], BeforeValidator(split_commas)] | None = None
    scheme: Scheme = "internet-facing"
    health_check: spec.HealthCheck | None = None
    attributes: dict[Any, Any] | None = None
    attributes_from_pillar: Name = "boto_elb_attributes"
    cnames: Many[Record] | None = None
    alarms: dict[Any, Any] | None = None
    alarms_from_pillar: Name = "boto_elb_alarms"
    policies: Many[Any] | None = None
    policies_from_pillar: Name = "boto_elb_policies"
    backends: Many[Backend] | None = None
    wait_for_sync: Flag = True
    tags: OldTags | None = None
    instance_ids: Many[Name] | None = None
    instance_names: Many[Name] | None = None

    def perform(self, job: Job) -> None:
        native = self._native(job)
        records = [each.require_zone(job, "CNAME") for each in self.cnames or ()]
        dimensions = {"LoadBalancerName": self.name}
        watches = [
            (each, each.native(self.name, dimensions) | alarms.with_arns(job, each, self.name, {}))
            for each in alarms.declared(job, self.alarms, self.alarms_from_pillar)
        ]
        kind = _Balancer(self.instance_names or [])
        balancer = job.converge(kind, "present", self.name, native)["resource"] or {}
        for record in records:
            target = balancer.get("dns_name") or _UNKNOWN
            record.converge(job, "cnames", "present", target, self.wait_for_sync)
        for watch, settings in watches:
            watch.converge(job, self.name, "present", settings)

    def _native(self, job: Job) -> dict[str, Any]:
        policies = [*(self.policies or ()), *as_list(job.option(self.policies_from_pillar) or [])]
        attributes = job.over_default(self.attributes, self.attributes_from_pillar)
        parts = _Parts.check({"attributes": attributes, "policies": policies})
        known = {each.policy_name: each.real_name for each in parts.policies}

        def real(argument: str, names: list[str]) -> list[str]:
            if unknown := [name for name in names if name not in known]:
                raise InputError(f"`{argument}` names {unknown[0]!r}, which `policies` lacks.")
            return [known[name] for name in names]

        return self.native(
            listeners=[it.native(real("listeners", it.policy_names(job))) for it in self.listeners],
            zones=self.availability_zones or None,
            subnets=self.subnets or self.subnet_names or None,
            security_groups=self.security_groups or None,
            attributes=parts.attributes.native() or None,
            policies=[
                {"name": each.real_name, "type": each.policy_type, "attributes": each.policy}
                for each in parts.policies
            ],
            backends=[
                {"instance_port": it.instance_port, "policies": real("backends", it.policies or [])}
                for it in self.backends or ()
            ],
            instances=self.instance_ids or None,
            tags=self.tags,
            purge_tags=bool(self.tags),
        )


class _Existing(Existing, ClassicBalancer):
    """The state changes one that exists, and never creates it."""


class RegisterInstances(OldState):
    service = "elb"

    instances: Many[Name]

    def perform(self, job: Job) -> None:
        job.converge(
            _Existing(), "present", self.name, {"instances": self.instances, "purge": False}
        )


class Absent(OldState):
    service = "elb"

    cnames: Many[Record] | None = None
    """Not an old argument: these go too, while they point at the balancer."""
    alarms: dict[Any, Any] | None = None
    """Not an old argument: these go too, with those of ``alarms_from_pillar``."""
    alarms_from_pillar: Name = "boto_elb_alarms"

    def perform(self, job: Job) -> None:
        watches = (
            []
            if self.alarms is None
            else alarms.declared(job, self.alarms, self.alarms_from_pillar)
        )
        found = job.reader().find("aws_elb", self.name) if self.cnames else None
        for each in self.cnames or ():
            record = found and found["dns_name"] and each.locate(job, "CNAME")
            if found and record and record.values(job) == [found["dns_name"].lower()]:
                record.converge(job, "cnames", "absent")
        job.converge(ClassicBalancer(), "absent", self.name)
        for watch in watches:
            watch.converge(job, self.name, "absent", {})
