"""How a classic load balancer is read, planned, made and exported."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from salt_ext.aws import lag
from salt_ext.aws.arguments import from_api, to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.elb import plans
from salt_ext.aws.elb.arguments import ClassicArgs, HealthCheck, Listener, Listeners, wiring_of
from salt_ext.aws.elb.operations import Operations
from salt_ext.aws.elbv2 import kind as balancing
from salt_ext.aws.reading import Read
from salt_ext.aws.tagging import Tags
from salt_ext.core.errors import InputError
from salt_ext.core.finder import not_found
from salt_ext.core.operation import operation
from salt_ext.core.plan import Changes, Resolved, Step, change, plain, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Many, Name, Word

_POLICY_NAMES = (
    "sort(Policies.[AppCookieStickinessPolicies[].PolicyName,"
    " LBCookieStickinessPolicies[].PolicyName, OtherPolicies][] || `[]`)"
)


class ClassicBalancer(Operations):
    """
    Ensure that a classic load balancer exists with these settings.

    The return's ``resource`` has its ``dns_name`` and ``hosted_zone_id``.

    .. code-block:: yaml

        web:
          aws_elb.present:
            - subnets: [web-a]
            - scheme: internal
            - security_groups: [web]
            - listeners:
              - {port: 80, instance_port: 8080}
            - health_check: {target: "HTTP:8080/health"}
            - attributes: {cross_zone: True, connection_draining: True}

    These change in place:

    .. code-block:: yaml

        web-b:
          aws_subnet.present:
            - vpc: main
            - cidr_block: 10.0.2.0/24
            - zone: us-east-1b

        web:
          aws_elb.present:
            - subnets: [web-a, web-b]
            - policies:
              - {name: sticky, type: LBCookieStickinessPolicyType}
              - {name: proxy, type: ProxyProtocolPolicyType, attributes: {ProxyProtocol: True}}
            - listeners:
              - {port: 80, instance_port: 8000, policies: [sticky]}
              - {port: 25, protocol: tcp}
            - backends:
              - {instance_port: 25, policies: [proxy]}
            - health_check: {target: "HTTP:8000/health", interval: 10}
            - attributes: {idle_timeout: 120}
            - tags: {team: web}
    """

    name, noun, arguments = "aws_elb", "load balancer", ClassicArgs
    service, key, missing = "elb", "LoadBalancerName", ("LoadBalancerNotFound",)
    reading = Read(
        "describe_load_balancers",
        "LoadBalancerDescriptions",
        arn="elasticloadbalancing:loadbalancer/([^/]+)",
        by="LoadBalancerNames",
    )
    tagged_as, tag_calls = key, Tagging("add_tags", "remove_tags", "LoadBalancerNames")
    create_takes = ("listeners", "subnets", "zones", "security_groups", "scheme", "tags")
    outputs: ClassVar = {
        "id": key,
        "name": key,
        "dns_name": "DNSName",
        "hosted_zone_id": "CanonicalHostedZoneNameID",
        "hosted_zone_name": "CanonicalHostedZoneName",
        "scheme": "Scheme",
        "vpc_id": "VPCId",
        "subnet_ids": "sort(Subnets || `[]`)",
        "zones": "sort(AvailabilityZones || `[]`)",
        "security_group_ids": "sort(SecurityGroups || `[]`)",
        "instance_ids": "sort(Instances[].InstanceId || `[]`)",
        "policy_names": _POLICY_NAMES,
        "backends": "sort_by(BackendServerDescriptions[?PolicyNames && InstancePort]"
        ".{instance_port: InstancePort, policies: sort(PolicyNames)} || `[]`, &instance_port)",
        **dict.fromkeys(("listeners", "health_check", "attributes", "policies")),
    }
    creation = Create(
        "create_load_balancer",
        None,
        "LoadBalancerExists",
        name=key,
        conflicts=("DuplicateLoadBalancerName",),
    )
    deletion = Delete("delete_load_balancer", "LoadBalancerDeleted")
    reads = (*Operations.reads, "DescribeLoadBalancerAttributes", "DescribeLoadBalancerPolicies")

    def convert(self, item: Reply) -> Resource:
        listeners = [
            wiring_of(from_api(Listener, _with_default(each["Listener"])))
            | {"policies": sorted(each.get("PolicyNames", ()))}
            for each in item.get("ListenerDescriptions", ())
            if each.get("Listener")
        ]
        return super().convert(item) | {
            # Its name is its id, and a later balancer of that name has another address.
            "incarnation": item.get("DNSName"),
            "listeners": sorted(listeners, key=lambda it: it["port"]),
            "health_check": without_none(from_api(HealthCheck, item.get("HealthCheck", {}))),
        }

    def unnamed_needs(self, given: Mapping[str, Any], named: Any) -> tuple[str, ...]:
        return balancing.gateway_for(given)

    def resolve(self, reader: Reader, wanted: ClassicArgs, found: Resource | None) -> ClassicArgs:
        wanted, home = balancing.placed(reader, wanted, found)
        if not home and wanted.security_groups:
            home = next((each["id"] for each in reader.select("aws_vpc", is_default=True)), None)
        instances = wanted.instances and [
            each for name in wanted.instances for each in _machines(reader, name, home)
        ]
        return super().resolve(reader, wanted.but(instances=instances), {"vpc_id": home})

    def observe(self, reader: Reader, wanted: ClassicArgs, found: Resource) -> Resource:
        found = dict(found)
        if wanted.instances is not None:
            others = reader.many("aws_instance", set(found["instance_ids"]) - set(wanted.instances))
            found["group_member_ids"] = sorted(
                it["id"] for it in others if it["auto_scaling_group"]
            )
        return found

    def compare(self, wanted: ClassicArgs, found: Resource, name: str) -> Changes:
        own = plans.compare(wanted, found, name)
        return super().compare(wanted, found, name) if own is None else own

    def immovable(self, wanted: ClassicArgs, found: Resource) -> Changes:
        return super().immovable(wanted, found) | balancing.other_vpc(wanted.subnets, found)

    def contradictions(self, reader: Reader, wanted: ClassicArgs, found: Resource) -> Changes:
        changes = super().contradictions(reader, wanted, found)
        if wanted.zones and set(wanted.zones).isdisjoint(found["zones"]):
            changes |= change("zones", found["zones"], wanted.zones)
        return changes

    def planned(self, wanted: ClassicArgs) -> Resource:
        listeners = wanted.listeners or []
        return {
            **super().planned(wanted),
            **{key: [] for key in ("policy_names", "policies", "backends", "instance_ids")},
            "scheme": wanted.scheme or "internet-facing",
            "vpc_id": target_of(wanted.subnets[0])["vpc_id"] if wanted.subnets else None,
            "subnet_ids": wanted.subnets or [],
            "zones": wanted.zones or [],
            "security_group_ids": wanted.security_groups or [],
            # AWS gives a secure listener a policy of its own choice, which None stands for.
            "listeners": [
                it.wiring() | {"policies": None if it.certificate else []} for it in listeners
            ],
            "health_check": {"target": f"TCP:{listeners[0].instance_port}", **plans.NEW_CHECK},
            "attributes": {},
        }

    def plan_create(self, wanted: ClassicArgs) -> Iterator[Step]:
        self.check_name(wanted.name)
        _check_placement(wanted)
        listeners = wanted.listeners and [each.but(policies=None) for each in wanted.listeners]
        return super().plan_create(wanted.but(listeners=listeners))

    def plan_update(self, wanted: ClassicArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        for function, changes, arguments in plans.updates(self, wanted, found):
            step = self.step(function, found, changes, **arguments)
            yield dataclasses.replace(step, cuts=plans.cuts(function, changes))

    def exported(self, survey: Survey, found: Resource) -> State:
        hosts = [survey.get("aws_instance", each) for each in found["instance_ids"]]
        own = [each["id"] for each in hosts if each and not each["auto_scaling_group"]]
        state = super().exported(survey, found | {"instance_ids": own})
        values = state.arguments
        # Policies are left out, and so stay as they are.
        values |= {
            "policies": None,
            "backends": None,
            "listeners": [_exported(survey, each) for each in found["listeners"]],
        }
        values["attributes"] = {key: it for key, it in values["attributes"].items() if it != ""}
        values["instances"] = survey.handles("aws_instance", own)
        values["zones"] = None if found["subnet_ids"] else found["zones"]
        state.arguments = {key: value or None for key, value in values.items()}
        return state

    @operation(
        *balancing.ON_FIRST_USE,
        *balancing.ON_PLACEMENT,
        "ec2:CreateSecurityGroup",
        example="web 80 subnets='[web-a, web-b]'",
    )
    def create(
        self,
        aws: Account,
        name: Name,
        listeners: Listeners,
        subnets: Many[Name] | None = None,
        zones: Many[Word] | None = None,
        security_groups: Many[Name] | None = None,
        scheme: balancing.Scheme | None = None,
        tags: Tags | None = None,
    ) -> Resource:
        """Create a load balancer in ``subnets`` or ``zones``. Policies are attached afterwards."""
        self.check_name(name)
        if any(each.policies for each in listeners):
            raise InputError(
                "A new load balancer has no policies. Use `set_listener_policies` next."
            )
        given = ClassicArgs.model_construct(
            name=name,
            listeners=listeners,
            subnets=subnets,
            zones=zones,
            security_groups=security_groups,
        )
        wanted = self.resolver(aws).model(given)
        _check_placement(wanted)
        params = {
            "Listeners": [to_api(Listener, dict(each)) for each in wanted.listeners or ()],
            "Subnets": plain(wanted.subnets) or None,
            "AvailabilityZones": zones or None,
            "SecurityGroups": sorted(plain(wanted.security_groups or [])) or None,
            "Scheme": scheme,
        }
        return self.create_once(aws, name, tags, params, lag.of_references(aws), request=params)


def _exported(survey: Survey, listener: Resource) -> Resource:
    arn = listener.get("certificate")
    ours = arn and ":acm:" in arn
    return wiring_of(
        listener | {"certificate": survey.handle("aws_certificate", arn) if ours else arn}
    )


def _check_placement(wanted: ClassicArgs) -> None:
    if bool(wanted.subnets) == bool(wanted.zones):
        raise InputError("To create a load balancer, give either `subnets` or `zones`.")
    balancing.check_zones([target_of(each) for each in wanted.subnets or ()])


def _machines(reader: Reader, name: str, vpc_id: str | None) -> list[Resolved]:
    """A name stands for all machines that have it."""
    if matches := reader.matches("aws_instance", name, vpc_id=vpc_id):
        return [Resolved.to(each, name) for each in matches]
    raise not_found("instance", name, {"vpc_id": vpc_id})


def _with_default(listener: Reply) -> Reply:
    """As AWS reads a listener that names no protocol for its instances."""
    web = listener["Protocol"].upper().startswith("HTTP")
    return {"InstanceProtocol": "HTTP" if web else "TCP", **listener}
