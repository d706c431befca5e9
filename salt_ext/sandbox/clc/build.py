"""Creating a server."""

import re
import secrets

from salt_ext.sandbox.clc import checks, model
from salt_ext.sandbox.clc.model import Group, Server
from salt_ext.sandbox.clc.routes import routes
from salt_ext.sandbox.clc.store import Context, Store, invalid
from salt_ext.sandbox.rest import Json, parse_timestamp


@routes.add("POST", "/v2/servers/{alias}")
def create_server(ctx: Context) -> Json:
    server = admit(ctx)
    ctx.store.world.born("server", server.id)
    href = f"/v2/servers/{ctx.alias.lower()}/{server.uuid}?uuid=True"
    own = {"rel": "self", "href": href, "id": server.uuid, "verbs": ["GET"]}
    return {"server": server.name, "isQueued": True, "links": [queue(ctx.store, server), own]}


def queue(store: Store, server: Server) -> Json:
    def built() -> None:
        server.status, server.power = "active", "started"

    def failed() -> None:
        server.build_failed = True
        if not store.keep_failed_builds:
            store.remove(server)

    return store.queue("create_server", server, built, failed)


def admit(ctx: Context) -> Server:
    """Check a create request, and add its server, not yet built."""
    store, body = ctx.store, ctx.fields()
    name, longest = body.get("name"), min(8, 10 - len(ctx.alias))
    if not isinstance(name, str) or not re.fullmatch(f"[A-Za-z0-9-]{{1,{longest}}}", name):
        raise invalid("name", f"The name must be 1 to {longest} letters, digits or dashes.")
    group = ctx.find_group(body.get("groupid"))
    if group is None or group.type != "default":
        raise invalid("groupId", "The group was not found, or cannot hold new servers.")
    kind = checks.choice("type", body.get("type"), ("standard", "hyperscale", "bareMetal"))
    given = _bare_metal(body, group) if kind == "bareMetal" else _virtual(ctx, body, group, kind)
    given |= _network(ctx, body, group, kind)
    password = checks.password(body.get("password") or f"Aa1-{secrets.token_hex(8)}")
    given["custom_fields"] = checks.custom_fields(ctx, body.get("customfields", []))
    now = store.time.now()
    server = Server(
        id=_next_id(store, f"{group.location}{ctx.alias}{name}".upper()),
        uuid=store.new_id(),
        name=name,
        alias=ctx.alias,
        location=group.location,
        group_id=group.id,
        created=now,
        modified=now,
        password=password,
        description=str(body.get("description", "")),
        type=kind,
        **given,
    )
    store.servers[server.id] = server
    store.secrets.append(password)
    if server.ttl:
        store.time.at(server.ttl, lambda: store.remove(server))
    return server


def _next_id(store: Store, prefix: str) -> str:
    while True:
        store.counters[prefix] += 1
        server_id = f"{prefix}{store.counters[prefix]:02}"
        # Build 101 of "web" and build 1 of "web1" spell the same id.
        if server_id not in store.servers and server_id not in store.deleted:
            return server_id


def _bare_metal(body: Json, group: Group) -> Json:
    if group.location not in model.BARE_METAL_CENTERS:
        raise invalid("type", f"The data center {group.location} has no bare metal servers.")
    sku = checks.choice("configurationId", body.get("configurationid"), (model.BARE_METAL_SKU,))
    return {
        "configuration_id": sku,
        "os_type": checks.choice("osType", body.get("ostype"), model.BARE_METAL_SYSTEMS),
        "cpu": model.BARE_METAL_CPU,
        "memory": model.BARE_METAL_MEMORY,
    }


def _virtual(ctx: Context, body: Json, group: Group, kind: str) -> Json:
    storage = ("hyperscale",) if kind == "hyperscale" else ("standard", "premium")
    given: Json = {
        "template": _source(ctx, body),
        "cpu": checks.number("cpu", body.get("cpu"), 1, 16),
        "memory": checks.number("memoryGB", body.get("memorygb"), 1, 128),
        "storage_type": checks.choice("storageType", body.get("storagetype", storage[0]), storage),
        "managed_os": body.get("ismanagedos") is True,
        "additional_disks": checks.disks(body.get("additionaldisks", [])),
        "packages": checks.packages(body.get("packages", [])),
    }
    if body.get("ismanagedbackup") and not given["managed_os"]:
        raise invalid("isManagedBackup", "Managed backup needs a managed OS.")
    if policy := body.get("cpuautoscalepolicyid"):
        given["cpu_autoscale_policy_id"] = checks.policy(
            "cpuAutoscalePolicyId", policy, ctx.account.autoscale_policies
        )
    if policy := body.get("antiaffinitypolicyid"):
        given["anti_affinity_policy_id"] = checks.anti_affinity_policy(
            ctx, "antiAffinityPolicyId", policy, kind, group.location
        )
    if "ttl" in body:
        try:
            given["ttl"] = parse_timestamp(str(body["ttl"]))
        except ValueError:
            raise invalid("ttl", "The field ttl must be a date and time.") from None
        if given["ttl"] <= ctx.store.time.now():
            raise invalid("ttl", "The field ttl must be in the future.")
    return given


def _source(ctx: Context, body: Json) -> str:
    wanted = str(body.get("sourceserverid", ""))
    for template in ctx.store.templates:
        if template.lower() == wanted.lower():
            return template
    source = ctx.find_server(wanted)
    if source is None:
        raise invalid("sourceServerId", f"The source server or template '{wanted}' was not found.")
    if body.get("sourceserverpassword") != source.password:
        raise invalid("sourceServerPassword", "The source server's password is missing or wrong.")
    return source.id


def _network(ctx: Context, body: Json, group: Group, kind: str) -> Json:
    store = ctx.store
    usable = [each.id for each in store.networks_in(ctx.alias, group.location)]
    network_id = str(body.get("networkid") or usable[0]).lower()
    if network_id not in usable:
        raise invalid("networkId", f"The network {network_id} was not found.")
    free = store.free_addresses(network_id)
    if body.get("ipaddress") and kind != "bareMetal":
        address = checks.address("ipAddress", body["ipaddress"])
        if address not in free:
            raise invalid("ipAddress", f"The address {address} is not free in the network.")
    elif not (address := next(free, "")):
        raise invalid("networkId", "The network has no free address.")
    given = {"network_id": network_id, "ip_address": address}
    for attribute, field in (("primary_dns", "primaryDns"), ("secondary_dns", "secondaryDns")):
        inherited = next(g.defaults[field] for g in store.lineage(group) if field in g.defaults)
        given[attribute] = checks.address(field, body.get(field.lower()) or inherited)
    return given
