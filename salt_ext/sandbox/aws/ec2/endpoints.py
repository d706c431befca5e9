"""VPC endpoints and egress-only gateways: moto's, with their routes and interfaces kept true."""

import json
from typing import Any

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.ec2 import interfaces, kinds
from salt_ext.sandbox.aws.ec2.addresses import LISTED_WHEN_DEAD
from salt_ext.sandbox.aws.ec2.tags import created
from salt_ext.sandbox.aws.wire import AwsError, Json


def _check_tables(context: Context, vpc_id: str, service: str, table_ids: list[str]) -> None:
    for table in (kinds.ROUTE_TABLE.get(context, it) for it in table_ids):
        if table.vpc_id != vpc_id:
            message = f"route table {table.id} and {vpc_id} belong to different networks"
            raise AwsError("InvalidParameter", message)
        for route in table.routes:
            if getattr(route.destination_prefix_list, "prefix_list_name", None) == service:
                message = f"route table {table.id} already has a route to {service}"
                raise AwsError("RouteAlreadyExists", message)


def _check_private_dns(context: Context, vpc_id: str, service: str) -> None:
    options = context.params.get("DnsOptions", {})
    inbound_only = options.get("PrivateDnsOnlyForInboundResolverEndpoint", True)
    if not (service.endswith(".s3") and context.params.get("PrivateDnsEnabled") and inbound_only):
        return
    held = context.ec2.vpc_end_points.values()
    gateways = {(it.vpc_id, it.service_name) for it in held if it.endpoint_type == "Gateway"}
    if (vpc_id, service) not in gateways:
        message = (
            f"To set PrivateDnsOnlyForInboundResolverEndpoint to true, the VPC {vpc_id} must have "
            "a Gateway endpoint for the service."
        )
        raise AwsError("InvalidParameter", message)


def _wire(context: Context, endpoint: Any) -> None:
    """Give an endpoint exactly the routes and interfaces that its settings call for."""
    ec2, prefix_list = context.ec2, endpoint.destination_prefix_list_id
    for table in ec2.route_tables.values():
        table._routes = {k: it for k, it in table._routes.items() if it.gateway_id != endpoint.id}
        if prefix_list and table.id in endpoint.route_table_ids:
            route = ec2.create_route(table.id, None, None, prefix_list, gateway_id=endpoint.id)
            del table._routes[route.id]
            route.id = f"{table.id}~{prefix_list}"
            table._routes[route.id] = route
    subnets = [ec2.all_subnets[it] for it in endpoint.subnet_ids]
    label = f"VPC Endpoint Interface {endpoint.id}"
    ports = interfaces.keep(context, endpoint.id, subnets, endpoint.security_group_ids, label)
    endpoint.network_interface_ids = [port.id for port in ports]


@action("ec2", "CreateVpcEndpoint")
def _create(context: Context) -> Json:
    params, kind = context.params, context.params.get("VpcEndpointType", "Gateway")
    tables = params.get("RouteTableIds", [])
    _check_tables(context, context.need("VpcId"), context.need("ServiceName"), tables)
    _check_private_dns(context, params["VpcId"], params["ServiceName"])
    endpoint = context.moto(
        VpcEndpointType=kind,
        PrivateDnsEnabled=params.get("PrivateDnsEnabled", kind == "Interface"),
        RouteTableIds=None,
        SubnetIds=None,
        TagSpecifications=None,
    )["VpcEndpoint"]
    endpoint.route_table_ids, endpoint.subnet_ids = list(tables), list(params.get("SubnetIds", ()))
    endpoint.security_group_ids = list(endpoint.security_group_ids)
    _wire(context, endpoint)
    endpoint.state = "pending"

    def settle() -> None:
        if endpoint.state == "pending":
            endpoint.state = "available"

    context.later(settle, 2)
    view = created(context, kinds.VPC_ENDPOINT, endpoint)
    return {"VpcEndpoint": view, "ClientToken": params.get("ClientToken")}


@action("ec2", "ModifyVpcEndpoint")
def _modify(context: Context) -> Json:
    params, endpoint = (
        context.params,
        kinds.VPC_ENDPOINT.get(context, context.need("VpcEndpointId")),
    )
    added = [it for it in params.get("AddRouteTableIds", ()) if it not in endpoint.route_table_ids]
    _check_tables(context, endpoint.vpc_id, endpoint.service_name, added)
    _check_private_dns(context, endpoint.vpc_id, endpoint.service_name)
    context.moto()
    if params.get("ResetPolicy"):
        endpoint.policy_document = json.dumps(endpoint.DEFAULT_POLICY)
    endpoint.private_dns_enabled = params.get("PrivateDnsEnabled", endpoint.private_dns_enabled)
    _wire(context, endpoint)
    return {"Return": True}


def _bury(context: Context, endpoint: Any) -> None:
    def gone() -> None:
        endpoint.state, endpoint.route_table_ids, endpoint.subnet_ids = "deleted", [], []
        endpoint.security_group_ids = []
        _wire(context, endpoint)
        context.state.time.after(
            LISTED_WHEN_DEAD, lambda: context.ec2.vpc_end_points.pop(endpoint.id)
        )

    if endpoint.state in ("pending", "available"):
        endpoint.state = "deleting"
        context.later(gone)


@action("ec2", "DeleteVpcEndpoints")
def _delete(context: Context) -> Json:
    """A failure is an item of a successful reply."""
    failures = []
    for key in context.need("VpcEndpointIds"):
        try:
            _bury(context, kinds.VPC_ENDPOINT.get(context, key))
        except AwsError as error:
            problem = {"Code": "InvalidVpcEndpoint.NotFound", "Message": error.message}
            failures.append({"ResourceId": key, "Error": problem})
    return {"Unsuccessful": failures}


@action("ec2", "CreateEgressOnlyInternetGateway")
def _create_gateway(context: Context) -> Json:
    gateway = context.ec2.create_egress_only_internet_gateway(context.need("VpcId"))
    view = created(context, kinds.EGRESS_ONLY_GATEWAY, gateway)
    return {"EgressOnlyInternetGateway": view, "ClientToken": context.params.get("ClientToken")}
