"""VPC endpoints: a private way to an AWS service, by routes or by network interfaces."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import model_validator

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.describe import Describe, filters
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.vpc import DEFAULT_GROUP, IN_VPC
from salt_ext.aws.iam import documents
from salt_ext.aws.named import ResourcePolicy
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.fields import Api, Fixed, Grants, Ref, Required
from salt_ext.core.kind import REPLACE_IT
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Plan, Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Lower, Many, Name, Word

Type = Annotated[Literal["gateway", "interface"], Lower]
_SETS = {"route_tables": "RouteTable", "subnets": "Subnet", "security_groups": "SecurityGroup"}
_SETTINGS = (*_SETS, "private_dns", "policy")
_ONLY_FOR = {
    "gateway": ("route_tables",),
    "interface": ("subnets", "security_groups", "private_dns"),
}
_HAS_GATEWAY = ("s3", "dynamodb", "s3express")
_FULL_ACCESS = [{"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}]
"""The statements of AWS's default policy."""
_REGIONAL = r"^(cn\.)?com\.amazonaws\.[a-z]+(-[a-z]+)+-\d+\."


class EndpointArgs(Tagged):
    never_null = ("policy",)

    vpc: Annotated[Name | None, Api("VpcId"), IN_VPC, Required] = None
    """Without it the name must be unique in the region."""
    service: Annotated[Word | None, Api("ServiceName"), Required, Fixed] = None
    """Such as `s3` or `ecr.api`, or a full name such as `com.amazonaws.vpce.…`."""
    type: Annotated[Type | None, Api("VpcEndpointType"), Fixed] = None
    """`gateway` or `interface`. Default: a gateway for S3 and DynamoDB, unless it has `subnets`."""
    route_tables: Annotated[
        Many[Name] | None,
        Api("RouteTableIds", "RouteTableIds || `[]`"),
        Ref("aws_route_table", holds=False, serves=True),
        Grants([]),
    ] = None
    """For a gateway: the whole set of tables that get a route to the service."""
    subnets: Annotated[
        Many[Name] | None,
        Api("SubnetIds", "SubnetIds || `[]`"),
        Ref("aws_subnet", serves=True),
        Grants([]),
    ] = None
    """For an interface: the whole set, with at most one in a zone."""
    security_groups: Annotated[
        Many[Name] | None,
        Api("SecurityGroupIds", "Groups[].GroupId || `[]`"),
        Ref("aws_security_group"),
        DEFAULT_GROUP,
    ] = None
    """For an interface: the whole set. Default: the VPC's default group."""
    private_dns: Annotated[Flag | None, Api("PrivateDnsEnabled", default=False)] = None
    """For an interface: the service's usual name leads to it. The VPC needs `dns_hostnames`."""
    policy: Annotated[ResourcePolicy | None, Api("PolicyDocument")] = None
    """What may be done through it. Default, and `{}`: all that the caller's own policies allow."""

    @model_validator(mode="after")
    def _one_type(self) -> "EndpointArgs":
        for name, own in _ONLY_FOR.items():
            if (alien := self._has(own)) and (self.type or self.implied_type) != name:
                raise ValueError(f"`{alien[0]}` is only for an endpoint of the type {name}")
        return self

    @property
    def implied_type(self) -> str | None:
        return next((name for name, own in _ONLY_FOR.items() if self._has(own)), None)

    def _has(self, names: tuple[str, ...]) -> list[str]:
        return [name for name in names if getattr(self, name)]


class VpcEndpoint(Ec2Kind[EndpointArgs]):
    """
    Ensure that a VPC reaches a service through an endpoint.

    An interface endpoint takes ``subnets``, ``security_groups`` and ``private_dns`` in the place of
    ``route_tables``. Those change in place too.

    .. code-block:: yaml

        main-s3:
          aws_vpc_endpoint.present:
            - vpc: main
            - service: s3
            - route_tables: [public]

    These change in place:

    .. code-block:: yaml

        private:
          aws_route_table.present:
            - vpc: main

        main-s3:
          aws_vpc_endpoint.present:
            - route_tables: [private]
            - policy:
                Statement: [{Effect: Allow, Principal: "*", Action: "s3:Get*", Resource: "*"}]
            - tags: {team: network}
    """

    name, noun, arguments = "aws_vpc_endpoint", "VPC endpoint", EndpointArgs
    key, resource_type = "VpcEndpointId", "vpc-endpoint"
    missing = ("InvalidVpcEndpointId.NotFound", "InvalidVpcEndpoint.NotFound")
    reading = Describe("describe_vpc_endpoints", "VpcEndpoints", "vpce", whole=True)
    outputs: ClassVar = {
        "state": "State",
        "state_reason": "LastError.Message || FailureReason",
        "service_name": "ServiceName",
        "dns_name": "DnsEntries[0].DnsName",
        "dns_zone_id": "DnsEntries[0].HostedZoneId",
        "network_interface_ids": "NetworkInterfaceIds || `[]`",
    }
    creation = Create(
        "create_vpc_endpoint",
        "VpcEndpoint.VpcEndpointId",
        "VpcEndpointReady",
        token="ClientToken",
        needs=("route53:AssociateVPCWithHostedZone", "DescribeVpcEndpointServices"),
    )
    deletion = Delete("delete_vpc_endpoints", "VpcEndpointDeleted")
    dead, ended, timeout = ("deleting", "deleted"), ("deleted",), 600.0
    failed_states: ClassVar = {
        **dict.fromkeys(("failed", "rejected", "expired"), REPLACE_IT),
        "partial": "It works in only some of its zones. Correct `subnets`.",
    }
    guarded = coexists = True

    def convert(self, item: Reply) -> Resource:
        found = super().convert(item)
        return found | {
            # The API's model has the states in capitals, and EC2 sends them without.
            "state": (found["state"] or "").lower(),
            "type": (found["type"] or "gateway").lower(),
            "service": re.sub(_REGIONAL, "", found["service"] or ""),
            "policy": documents.parsed(found["policy"]),
        }

    def blockers(self, reader: Reader, wanted: EndpointArgs, found: Resource) -> list[Resource]:
        return []

    def resolve(self, reader: Reader, wanted: EndpointArgs, found: Resource | None) -> EndpointArgs:
        # A gateway has no groups, so a prune of an empty `security_groups` has none to restore.
        if found and found["type"] == "gateway" and wanted.security_groups is DEFAULT_GROUP.none:
            wanted = wanted.but(security_groups=None)
        return super().resolve(reader, wanted, found)

    def compare(self, wanted: EndpointArgs, found: Resource, name: str) -> Changes:
        if name == "policy":
            return _policy_changes(found["policy"], wanted.policy)
        if name == "service" and wanted.service == found["service_name"]:
            return {}
        return super().compare(wanted, found, name)

    def immovable(self, wanted: EndpointArgs, found: Resource) -> Changes:
        return super().immovable(wanted.but(type=wanted.type or wanted.implied_type), found)

    def claims(self, wanted: EndpointArgs, found: Resource) -> Mapping[str, Any]:
        slots = (f"the route to {found['service']} in {it}" for it in wanted.route_tables or ())
        return dict.fromkeys(slots, found["name"] or found["id"])

    def finish(self, reader: Reader, wanted: EndpointArgs, plan: Plan) -> Plan:
        if plan.resource and plan.resource["state"] == "pendingacceptance":
            plan.notes.append("The owner of the service has yet to accept it.")
        return super().finish(reader, wanted, plan)

    def planned(self, wanted: EndpointArgs) -> Resource:
        service = re.sub(_REGIONAL, "", wanted.service or "")
        return super().planned(wanted) | {"type": _type_of(wanted), "service": service}

    def plan_update(self, wanted: EndpointArgs, found: Resource) -> Iterator[Step]:
        if found["state"] == "pending":
            yield self.step("wait", found, {})
        yield from super().plan_update(wanted, found)
        if changes := self.changes(wanted, found, *_SETTINGS):
            step = self.step("modify", found, changes, **wanted.given(*changes))
            sets = wanted.given(*_SETS).items()
            lost = any(set(found[f"{name[:-1]}_ids"]) - set(new) for name, new in sets)
            yield dataclasses.replace(step, cuts=lost)

    def send_create(self, aws: Account, wanted: EndpointArgs, params: Reply) -> Resource:
        params["VpcEndpointType"] = _type_of(wanted).title()
        params["ServiceName"] = _full_name(aws, params["ServiceName"], params["VpcEndpointType"])
        params["PolicyDocument"] = documents.text(wanted.policy) if wanted.policy else None
        params |= _dns_options(params["ServiceName"]) if wanted.private_dns else {}
        return super().send_create(aws, wanted, params)

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        """A refusal is an item of a successful reply."""
        reply = super().send_delete(aws, found)
        for error in (each.get("Error", {}) for each in reply.get("Unsuccessful", ())):
            if error.get("Code") not in self.missing:
                message = f"AWS did not delete {self.noun} {label(found)}: {error.get('Message')}"
                raise ProviderError(message, code=error.get("Code", ""))
            return {}
        return reply

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        inside = super().is_exported(survey, found)
        if inside and found["type"] not in _ONLY_FOR:
            survey.notes.append(f"{found['id']}: a {found['type']} endpoint is left out.")
        return inside and found["type"] in _ONLY_FOR

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        alien = _ONLY_FOR["interface" if found["type"] == "gateway" else "gateway"]
        state.arguments |= dict.fromkeys(alien)
        return state

    @operation("ModifyVpcEndpoint", example="main-s3 route_tables='[public, private]'")
    def modify(
        self,
        aws: Account,
        endpoint: Found,
        route_tables: Many[Name] | None = None,
        subnets: Many[Name] | None = None,
        security_groups: Many[Name] | None = None,
        private_dns: Flag | None = None,
        policy: ResourcePolicy | None = None,
    ) -> Resource:
        """Change what is given, in one call. Each list is the whole set."""
        values = (route_tables, subnets, security_groups, private_dns, policy)
        given = EndpointArgs.model_construct(None, **dict(zip(_SETTINGS, values, strict=True)))
        wanted = self.resolver(aws, endpoint).model(given)
        if not wanted.given(*_SETTINGS):
            raise InputError(f"Give one of {', '.join(f'`{name}`' for name in _SETTINGS)}.")
        params: Reply = {"PrivateDnsEnabled": private_dns}
        if private_dns and not endpoint["private_dns"]:
            params |= _dns_options(endpoint["service"])
        if policy is not None:
            params |= (
                {"PolicyDocument": documents.text(policy)} if policy else {"ResetPolicy": True}
            )
        for name, new in wanted.given(*_SETS).items():
            old = set(endpoint[f"{name[:-1]}_ids"])
            params[f"Add{_SETS[name]}Ids"] = sorted(set(map(str, new)) - old) or None
            params[f"Remove{_SETS[name]}Ids"] = sorted(old - set(new)) or None
        # A repeat after a lost reply may be refused for adding what is there. The read decides.
        writes = len(aws.writes)
        self.call(
            aws, "modify_vpc_endpoint", endpoint, done=lambda _: len(aws.writes) > writes, **params
        )
        shown = self.until_shown(aws, endpoint, wanted, *_SETTINGS)
        return self.wait_(aws, shown) if shown["state"] == "pending" else shown

    @operation()
    def wait_(self, aws: Account, endpoint: Found) -> Resource:
        """Wait until the endpoint is available, or is waiting for the service to accept it."""
        return self.wait(aws, self.creation.waiter, endpoint)


def _type_of(wanted: EndpointArgs) -> str:
    has_gateway = re.sub(_REGIONAL, "", wanted.service or "") in _HAS_GATEWAY
    chosen = wanted.type or wanted.implied_type or ("gateway" if has_gateway else "interface")
    if chosen == "gateway" and not has_gateway:
        raise InputError(
            f"Only {', '.join(_HAS_GATEWAY)} have gateway endpoints. For {wanted.service}, give "
            "`subnets` in the place of `route_tables`."
        )
    return chosen


def _full_name(aws: Account, service: str, endpoint_type: str) -> str:
    """
    Return the name by which EC2 knows a service, such as ``com.amazonaws.us-east-1.s3``.

    In China the prefix depends on the service and on the endpoint's type, so EC2 is asked.
    """
    if service.startswith(("com.", "cn.com.", "aws.")):
        return service
    usual = f"com.amazonaws.{aws.region}.{service}"
    if not aws.region.startswith("cn-"):
        return usual
    names = [usual, f"cn.{usual}"]
    for each in aws.ec2.all(
        "describe_vpc_endpoint_services", "ServiceDetails", Filters=filters({"service-name": names})
    ):
        types = [it.get("ServiceType") for it in each.get("ServiceType", ())]
        if each.get("ServiceName") in names and endpoint_type in types:
            return str(each["ServiceName"])
    raise InputError(
        f"{aws.region} has no {endpoint_type.lower()} endpoint for the service {service!r}. "
        "Check the spelling, or give the service's full name."
    )


def _dns_options(service: str) -> Reply:
    """By default S3's private DNS serves only queries from outside the VPC, and needs a gateway."""
    options = {"PrivateDnsOnlyForInboundResolverEndpoint": False}
    return {"DnsOptions": options} if service.rpartition(".")[2] == "s3" else {}


def _policy_changes(old: dict[str, Any] | None, new: dict[str, Any] | None) -> Changes:
    if new == {}:
        # The default's `Version` depends on the type, and some services have no policy at all.
        return documents.changes("policy", old, old and old | {"Statement": _FULL_ACCESS})
    return documents.changes("policy", old, new)
