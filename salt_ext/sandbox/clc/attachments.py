"""What is added to a built server: public addresses and policies."""

import ipaddress
from functools import partial

from salt_ext.sandbox.clc import checks, views
from salt_ext.sandbox.clc.model import PublicIp, Server
from salt_ext.sandbox.clc.routes import SERVER, routes
from salt_ext.sandbox.clc.store import Context, invalid
from salt_ext.sandbox.rest import Json, Refusal

# Reserved for benchmarks, so it is nobody's real address.
_PUBLIC_BLOCK = ipaddress.ip_network("198.18.0.0/15")
_PUBLIC_IP = f"{SERVER}/publicIPAddresses/{{address}}"


def _rules(body: Json) -> Json:
    return {
        "ports": checks.ports(body.get("ports")),
        "source_restrictions": checks.source_restrictions(body.get("sourcerestrictions", [])),
    }


@routes.add("POST", f"{SERVER}/publicIPAddresses")
def add_public_ip(ctx: Context) -> Json:
    store, server, body = ctx.store, ctx.active_server(), ctx.fields()
    rules = _rules(body)
    if internal := body.get("internalipaddress"):
        mapped = [each.internal for each in server.public_ips]
        if (
            internal != server.ip_address
            or internal in mapped
            or internal in store.claimed_addresses
        ):
            raise invalid("internalIPAddress", "The address is not the server's, or is mapped.")
    elif not (internal := next(store.free_addresses(server.network_id), "")):
        raise invalid("internalIPAddress", "The network has no free address.")
    store.counters["public addresses"] += 1
    public = PublicIp(str(_PUBLIC_BLOCK[store.counters["public addresses"]]), internal, **rules)
    store.claimed_addresses.add(internal)
    release = partial(store.claimed_addresses.discard, internal)

    def add() -> None:
        release()
        server.public_ips.append(public)

    return store.queue("add_public_ip", server, add, release)


def _public_ip(ctx: Context) -> tuple[Server, PublicIp]:
    server = ctx.server()
    for public in server.public_ips:
        if public.address == ctx.params["address"]:
            return server, public
    raise Refusal(404, "The public IP address was not found.")


@routes.add("GET", _PUBLIC_IP)
def get_public_ip(ctx: Context) -> Json:
    _, public = _public_ip(ctx)
    asked = [port for port in public.ports if port["protocol"] != "ICMP"]
    return {
        "internalIPAddress": public.internal,
        "ports": [{"protocol": "ICMP", "port": 0}, *asked],
        "sourceRestrictions": public.source_restrictions,
    }


@routes.add("PUT", _PUBLIC_IP)
def update_public_ip(ctx: Context) -> Json:
    server, public = _public_ip(ctx)
    update = partial(vars(public).update, _rules(ctx.fields()))
    return ctx.store.queue("update_public_ip", server, update)


@routes.add("DELETE", _PUBLIC_IP)
def remove_public_ip(ctx: Context) -> Json:
    server, public = _public_ip(ctx)

    def remove() -> None:
        server.public_ips = [each for each in server.public_ips if each is not public]

    return ctx.store.queue("remove_public_ip", server, remove)


def _mapping(ctx: Context, collection: str, policy_id: str | None) -> Json:
    if policy_id is None:
        raise Refusal(404, "The server has no such policy.")
    href = f"/v2/{collection}/{ctx.alias}/{policy_id}"
    return {"id": policy_id, "links": [views.link("self", href)]}


def _set(ctx: Context, server: Server, **changes: object) -> None:
    ctx.store.touch(server)
    vars(server).update(changes)


@routes.add("POST", f"{SERVER}/alertPolicies")
def add_alert_policy(ctx: Context) -> Json:
    server = ctx.active_server()
    policy_id = checks.policy("id", ctx.fields().get("id"), ctx.account.alert_policies)
    if policy_id in server.alert_policy_ids:
        raise invalid("id", "The server already has this alert policy.")
    _set(ctx, server, alert_policy_ids=[*server.alert_policy_ids, policy_id])
    return _mapping(ctx, "alertPolicies", policy_id)


@routes.add("DELETE", f"{SERVER}/alertPolicies/{{policy}}")
def remove_alert_policy(ctx: Context) -> None:
    server, policy_id = ctx.active_server(), ctx.params["policy"].lower()
    if policy_id not in server.alert_policy_ids:
        raise Refusal(404, "The server has no such policy.")
    _set(ctx, server, alert_policy_ids=[p for p in server.alert_policy_ids if p != policy_id])


@routes.add("GET", f"{SERVER}/cpuAutoscalePolicy")
def get_server_autoscale_policy(ctx: Context) -> Json:
    return _mapping(ctx, "autoscalePolicies", ctx.server().cpu_autoscale_policy_id)


@routes.add("PUT", f"{SERVER}/cpuAutoscalePolicy")
def set_autoscale_policy(ctx: Context) -> Json:
    server = ctx.active_server()
    policy_id = checks.policy("id", ctx.fields().get("id"), ctx.account.autoscale_policies)
    _set(ctx, server, cpu_autoscale_policy_id=policy_id)
    return _mapping(ctx, "autoscalePolicies", policy_id)


@routes.add("DELETE", f"{SERVER}/cpuAutoscalePolicy")
def remove_autoscale_policy(ctx: Context) -> None:
    _set(ctx, ctx.active_server(), cpu_autoscale_policy_id=None)


@routes.add("GET", f"{SERVER}/antiAffinityPolicy")
def get_server_anti_affinity_policy(ctx: Context) -> Json:
    return _mapping(ctx, "antiAffinityPolicies", ctx.server().anti_affinity_policy_id)


@routes.add("PUT", f"{SERVER}/antiAffinityPolicy")
def set_anti_affinity_policy(ctx: Context) -> Json:
    server, wanted = ctx.active_server(), ctx.fields().get("id")
    policy_id = checks.anti_affinity_policy(ctx, "id", wanted, server.type, server.location)
    _set(ctx, server, anti_affinity_policy_id=policy_id)
    return _mapping(ctx, "antiAffinityPolicies", policy_id)


@routes.add("DELETE", f"{SERVER}/antiAffinityPolicy")
def remove_anti_affinity_policy(ctx: Context) -> None:
    _set(ctx, ctx.active_server(), anti_affinity_policy_id=None)
