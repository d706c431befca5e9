"""The execution functions for the parts of a classic load balancer."""

from collections.abc import Sequence

from salt_ext.aws.arguments import from_api, to_api
from salt_ext.aws.client import Account
from salt_ext.aws.elb import plans
from salt_ext.aws.elb.arguments import (
    Attributes,
    ClassicArgs,
    HealthCheck,
    Listener,
    Policy,
    unmet,
    wiring_of,
)
from salt_ext.aws.elbv2.instances import instances_named
from salt_ext.aws.elbv2.kind import BalancingKind, Port
from salt_ext.core import registry
from salt_ext.core.details import detail
from salt_ext.core.errors import ProviderError
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import plain
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.values import Many, Name, Word

_LONGEST_DRAINING = 3700.0
_ATTACH = ("SetLoadBalancerPoliciesOfListener", "SetLoadBalancerPoliciesForBackendServer")


class Operations(BalancingKind[ClassicArgs]):
    def _seen(self, aws: Account, name: str) -> Resource:
        """Return enough of a balancer for a call, with no read if it has just been seen."""
        return {"id": name} if aws.window_left(name, self.name) else self.need(aws, name)

    @detail("attributes")
    def _attributes(self, aws: Account, found: Resource, wanted: ClassicArgs | None) -> Resource:
        return {"attributes": self.attributes(aws, found["id"])}

    @detail("policies")
    def _policies(self, aws: Account, found: Resource, wanted: ClassicArgs | None) -> Resource:
        needed = found["policy_names"] and (wanted is None or wanted.policies)
        return {"policies": self.policies(aws, found["id"]) if needed else []}

    @operation()
    def attributes(self, aws: Account, name: Name) -> Resource:
        """Return the balancer's attributes."""
        reply = self.call(aws, "describe_load_balancer_attributes", self._seen(aws, name))
        return without_none(from_api(Attributes, reply.get("LoadBalancerAttributes", {})))

    @operation()
    def policies(self, aws: Account, name: Name) -> list[Resource]:
        """Return the balancer's policies."""
        reply = self.call(aws, "describe_load_balancer_policies", self._seen(aws, name))
        return [
            {
                "name": item["PolicyName"],
                "type": item.get("PolicyTypeName"),
                "attributes": {
                    it.get("AttributeName"): it.get("AttributeValue", "")
                    for it in item.get("PolicyAttributeDescriptions", ())
                },
            }
            for item in sorted(reply.get("PolicyDescriptions", ()), key=lambda it: it["PolicyName"])
        ]

    @operation("DescribeInstanceHealth")
    def health(self, aws: Account, name: Name) -> list[Resource]:
        """Return each registered instance and its state."""
        done = [*self.missing, "InvalidInstance"]
        reply = self.call(aws, "describe_instance_health", self._seen(aws, name), done=done)
        return [
            {
                "id": it["InstanceId"],
                "state": it.get("State"),
                "description": it.get("Description", ""),
            }
            for it in reply.get("InstanceStates", ())
        ]

    @operation(
        "CreateLoadBalancerListeners",
        "DeleteLoadBalancerListeners",
        "SetLoadBalancerListenerSSLCertificate",
        _ATTACH[0],
        example="web listeners='[{port: 8080}]' remove=80",
    )
    def set_listeners(
        self,
        aws: Account,
        found: Found,
        listeners: Many[Listener] | None = None,
        remove: Many[Port] | None = None,
    ) -> Resource:
        """Add or change ``listeners``, and then remove those on the ports in ``remove``."""
        held = {each["port"]: each for each in found["listeners"]}
        put = [self.resolver(aws).model(each).wiring() for each in listeners or ()]
        for new in put:
            old = held.get(new["port"], {})
            if wiring_of(old) == new:
                continue
            if wiring_of(old | {"certificate": new.get("certificate")}) == new:
                params = {"LoadBalancerPort": new["port"], "SSLCertificateId": new["certificate"]}
                self.call(aws, "set_load_balancer_listener_ssl_certificate", found, **params)
            else:
                self._swap_listener(aws, found, old, new)
        if remove:
            self.call(aws, "delete_load_balancer_listeners", found, LoadBalancerPorts=remove)

        def shown(read: Resource) -> bool:
            now = {each["port"]: wiring_of(each) for each in read["listeners"]}
            return now.keys().isdisjoint(remove or ()) and all(it in now.values() for it in put)

        return self.until(aws, found, "show its listeners", shown)

    def _swap_listener(self, aws: Account, found: Resource, old: Resource, new: Resource) -> None:
        """AWS cannot change one in place, so the old one is put back if the new is refused."""

        def open_port(listener: Resource) -> None:
            request = [to_api(Listener, listener)]
            self.call(aws, "create_load_balancer_listeners", found, Listeners=request)
            if old.get("protocol") == listener["protocol"] and old["policies"]:
                self._attach(aws, found, "port", old["port"], old["policies"])

        if old:
            self.call(aws, "delete_load_balancer_listeners", found, LoadBalancerPorts=[old["port"]])
        try:
            open_port(new)
        except ProviderError as error:
            if old and not error.uncertain:
                open_port(old)
                error.changes = {}
            raise

    def _attach(
        self, aws: Account, found: Resource, side: str, port: int, names: Sequence[str]
    ) -> None:
        call, key = (
            _ATTACH[side != "port"],
            "LoadBalancerPort" if side == "port" else "InstancePort",
        )
        self.call(aws, aws.method(call), found, PolicyNames=list(names), **{key: port})

    def _set_policies(
        self, aws: Account, found: Resource, side: str, port: int, names: Sequence[str]
    ) -> Resource:
        self._attach(aws, found, side, port, names)
        return self.until(
            aws, found, check=lambda it: {*plans.attached(it, side).get(port, ())} == {*names}
        )

    @operation(_ATTACH[0], example="web 80 sticky")
    def set_listener_policies(
        self, aws: Account, found: Found, port: Port, policies: Many[Name]
    ) -> Resource:
        """Give a listener exactly these policies."""
        return self._set_policies(aws, found, "port", port, policies)

    @operation(_ATTACH[1], example="web 8080 proxy")
    def set_backend_policies(
        self, aws: Account, found: Found, instance_port: Port, policies: Many[Name]
    ) -> Resource:
        """Use exactly these policies towards a port of the instances."""
        return self._set_policies(aws, found, "instance_port", instance_port, policies)

    @operation(
        "CreateLoadBalancerPolicy",
        "DeleteLoadBalancerPolicy",
        *_ATTACH,
        example="web '{name: sticky, type: LBCookieStickinessPolicyType}'",
    )
    def put_policy(self, aws: Account, found: Found, policy: Policy) -> Resource:
        """Create a policy, or make anew the one of its name. A copy stands in for it meanwhile."""
        interim = policy.name + plans.INTERIM
        both, held = {policy.name, interim}, set(found["policy_names"])
        uses = [
            (side, port, [name for name in names if name not in both])
            for side in ("port", "instance_port")
            for port, names in plans.attached(found, side).items()
            if not both.isdisjoint(names)
        ]
        values = (policy.attributes or {}).items()

        def switch(name: str, instead_of: str) -> None:
            self.call(
                aws,
                "create_load_balancer_policy",
                found,
                PolicyName=name,
                PolicyTypeName=policy.type,
                PolicyAttributes=[{"AttributeName": k, "AttributeValue": v} for k, v in values],
                done=["DuplicatePolicyName"],
            )
            for side, port, others in uses:
                self._attach(aws, found, side, port, [*others, name])
            if instead_of in held:
                self.call(aws, "delete_load_balancer_policy", found, PolicyName=instead_of)
            held.add(name)

        if policy.name in held:
            switch(interim, policy.name)
        switch(policy.name, interim)
        return self.until(
            aws, found, check=lambda it: both & {*it["policy_names"]} == {policy.name}
        )

    @operation("DeleteLoadBalancerPolicy", example="web sticky")
    def delete_policy(self, aws: Account, found: Found, policy: Name) -> Resource:
        """Delete a policy that is not in use."""
        self.call(aws, "delete_load_balancer_policy", found, PolicyName=policy)
        return self.until(aws, found, check=lambda it: policy not in it["policy_names"])

    @operation(
        "AttachLoadBalancerToSubnets",
        "DetachLoadBalancerFromSubnets",
        "aws_subnet.list",
        example="web '[web-a, web-b]'",
    )
    def set_subnets(self, aws: Account, found: Found, subnets: Many[Name]) -> Resource:
        """Put the balancer in exactly these subnets: a zone at a time, and new zones first."""
        kind, held = registry.kind("aws_subnet"), found["subnet_ids"]
        wanted = [kind.need(aws, each, {"vpc_id": found["vpc_id"]}) for each in subnets]
        plans.check_move(wanted, held, found["zones"])
        ids = sorted(each["id"] for each in wanted)
        going = {it["zone"]: it["id"] for it in kind.find(aws, held) if it["id"] not in ids}
        for each in sorted(wanted, key=lambda it: it["zone"] in going):
            if clash := going.pop(each["zone"], None):
                self.call(aws, "detach_load_balancer_from_subnets", found, Subnets=[clash])
            if each["id"] not in held:
                self.call(aws, "attach_load_balancer_to_subnets", found, Subnets=[each["id"]])
        if going:
            self.call(aws, "detach_load_balancer_from_subnets", found, Subnets=[*going.values()])
        return self.until(aws, found, check=lambda it: it["subnet_ids"] == ids)

    @operation(
        "EnableAvailabilityZonesForLoadBalancer",
        "DisableAvailabilityZonesForLoadBalancer",
        example="web '[us-east-1a, us-east-1b]'",
    )
    def set_zones(self, aws: Account, found: Found, zones: Many[Word]) -> Resource:
        """Put a balancer of the default VPC in exactly these zones."""
        old, new = set(found["zones"]), set(zones)
        for verb, names in (("enable", new - old), ("disable", old - new)):
            if names:
                call = f"{verb}_availability_zones_for_load_balancer"
                self.call(aws, call, found, AvailabilityZones=sorted(names))
        return self.until(aws, found, check=lambda it: set(it["zones"]) == new)

    @operation("ApplySecurityGroupsToLoadBalancer", example="web public")
    def set_security_groups(
        self, aws: Account, found: Found, security_groups: Many[Name]
    ) -> Resource:
        """Give the balancer exactly these security groups."""
        given = ClassicArgs.model_construct(name=found["id"], security_groups=security_groups)
        wanted = self.resolver(aws, found).model(given)
        ids = plain(wanted.security_groups)
        self.call(aws, "apply_security_groups_to_load_balancer", found, SecurityGroups=ids)
        return self.until_shown(aws, found, wanted, "security_groups")

    @operation("ConfigureHealthCheck", example="web '{target: \"HTTP:80/health\"}'")
    def set_health_check(self, aws: Account, found: Found, health_check: HealthCheck) -> Resource:
        """Change the given keys of the health check."""
        check = plans.whole_check(found, health_check)
        self.call(aws, "configure_health_check", found, HealthCheck=to_api(HealthCheck, check))
        wanted = ClassicArgs.model_construct(health_check=health_check)
        return self.until_shown(aws, found, wanted, "health_check")

    @operation("ModifyLoadBalancerAttributes", example="web '{cross_zone: True}'")
    def set_attributes(self, aws: Account, found: Found, attributes: Attributes) -> Resource:
        """Change the given attributes."""
        given, name = plain(attributes), found["id"]
        # AWS takes each part whole, so what is not given is sent as it is.
        whole = to_api(Attributes, self.attributes(aws, name) | given)
        parts = {part: whole[part] for part in to_api(Attributes, given)}
        self.call(aws, "modify_load_balancer_attributes", found, LoadBalancerAttributes=parts)
        shown = self.until(aws, found, check=lambda _: not unmet(given, self.attributes(aws, name)))
        return self.with_details(aws, shown)

    def _move_instances(
        self, aws: Account, call: str, found: Resource, names: list[str], inside: bool
    ) -> Resource:
        others = [name for name in names if name not in found["instance_ids"]]
        machines = instances_named(aws, found, others)
        if ids := sorted({*names} - {*others} | {each["id"] for each in machines}):
            self.call(aws, call, found, Instances=[{"InstanceId": each} for each in ids])
        return self.until(
            aws.with_timeout(aws.patience(_LONGEST_DRAINING)),
            found,
            "show its instances",
            lambda read: all((each in read["instance_ids"]) == inside for each in ids),
        )

    @operation("RegisterInstancesWithLoadBalancer", "ec2:DescribeInstances", example="web web-1")
    def register(self, aws: Account, found: Found, instances: Many[Name]) -> Resource:
        """Register instances, by name or id. It does not wait for their health checks."""
        call = "register_instances_with_load_balancer"
        return self._move_instances(aws, call, found, instances, inside=True)

    @operation("DeregisterInstancesFromLoadBalancer", example="web web-1")
    def deregister(self, aws: Account, found: Found, instances: Many[Name]) -> Resource:
        """Take instances out, by name or id, and wait until they are drained."""
        call = "deregister_instances_from_load_balancer"
        return self._move_instances(aws, call, found, instances, inside=False)
