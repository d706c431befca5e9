"""Endpoints that describe an account: data centers, groups, networks and policies."""

import ipaddress

from salt_ext.sandbox.clc import model, views
from salt_ext.sandbox.clc.routes import routes
from salt_ext.sandbox.clc.store import Context, invalid
from salt_ext.sandbox.rest import Json, Refusal

_CENTER = "/v2/datacenters/{alias}/{location}"


@routes.add("GET", "/v2/accounts/{alias}")
def get_account(ctx: Context) -> Json:
    parent = {"parentAlias": ctx.account.parent} if ctx.account.parent else {}
    return {
        "accountAlias": ctx.alias,
        "businessName": "Sandbox",
        "primaryDataCenter": ctx.account.location,
        "status": "active",
        "links": [views.link("self", f"/v2/accounts/{ctx.alias}")],
        **parent,
    }


@routes.add("GET", "/v2/accounts/{alias}/customFields")
def list_custom_fields(ctx: Context) -> list[Json]:
    return list(ctx.account.custom_fields.values())


def _center(ctx: Context, location: str) -> Json:
    links = [views.link("self", f"/v2/datacenters/{ctx.alias}/{location}")]
    if ctx.flag("groupLinks"):
        root = ctx.store.groups_in(ctx.alias, location)[0]
        href = f"/v2/groups/{ctx.alias}/{root.id}"
        links.append(views.link("group", href, id=root.id, name=root.name))
    return {"id": location.lower(), "name": model.DATA_CENTERS[location], "links": links}


@routes.add("GET", "/v2/datacenters/{alias}")
def list_data_centers(ctx: Context) -> list[Json]:
    return [_center(ctx, location) for location in model.DATA_CENTERS]


@routes.add("GET", _CENTER)
def get_data_center(ctx: Context) -> Json:
    return _center(ctx, ctx.location())


@routes.add("GET", f"{_CENTER}/deploymentCapabilities")
def get_deployment_capabilities(ctx: Context) -> Json:
    return {
        "supportsPremiumStorage": True,
        "supportsSharedLoadBalancer": True,
        "supportsBareMetalServers": ctx.location() in model.BARE_METAL_CENTERS,
        "deployableNetworks": [
            {"name": each.name, "networkId": each.id, "type": "private", "accountID": ctx.alias}
            for each in ctx.store.networks_in(ctx.alias, ctx.location())
        ],
        "templates": [
            {
                "name": name,
                "description": name.replace("-", " ").title(),
                "storageSizeGB": 17,
                "capabilities": ["cpuAutoscale", "managedOs"],
                "reservedDrivePaths": model.RESERVED_PATHS,
            }
            for name in ctx.store.templates
        ],
    }


@routes.add("GET", f"{_CENTER}/bareMetalCapabilities")
def get_bare_metal_capabilities(ctx: Context) -> Json:
    if ctx.location() not in model.BARE_METAL_CENTERS:
        raise Refusal(404, "The data center has no bare metal servers.")
    sku = {
        "id": model.BARE_METAL_SKU,
        "hourlyRate": 0.56,
        "availability": "high",
        "memory": [{"capacityGB": model.BARE_METAL_MEMORY}],
        "processor": {"coresPerSocket": model.BARE_METAL_CPU, "description": "Xeon", "sockets": 1},
        "storage": [{"capacityGB": 1000, "speedRpm": 7200, "type": "Hdd"}],
    }
    systems = [
        {"type": name, "description": name, "hourlyRatePerSocket": 0.0}
        for name in model.BARE_METAL_SYSTEMS
    ]
    return {"skus": [sku], "operatingSystems": systems}


@routes.add("GET", "/v2-experimental/networks/{alias}/{location}")
def list_networks(ctx: Context) -> list[Json]:
    shown = []
    for each in ctx.store.networks_in(ctx.alias, ctx.location()):
        block = ipaddress.ip_network(each.cidr)
        # These links are absolute, as in the provider's examples.
        href = f"{ctx.store.world.url}/v2-experimental/networks/{ctx.alias}/{each.location}"
        shown.append(
            {
                "id": each.id,
                "name": each.name,
                "description": each.name,
                "cidr": each.cidr,
                "gateway": str(block[1]),
                "netmask": str(block.netmask),
                "vlan": int(each.name.split("_")[1]),
                "type": "private",
                "links": [{"rel": "self", "href": f"{href}/{each.id}", "verbs": ["GET", "PUT"]}],
            }
        )
    return shown


@routes.add("GET", "/v2/groups/{alias}/{group}")
def get_group(ctx: Context) -> Json:
    return views.group(ctx, ctx.group())


@routes.add("POST", "/v2/groups/{alias}")
def create_group(ctx: Context) -> Json:
    body = ctx.fields()
    if not body.get("name"):
        raise invalid("name", "The name field is required.")
    if not (parent := ctx.find_group(body.get("parentgroupid"))):
        raise invalid("parentGroupId", "The parent group was not found.")
    group = ctx.store.add_group(str(body["name"]), ctx.alias, parent.location, parent.id)
    group.description = str(body.get("description", ""))
    return views.group(ctx, group)


@routes.add("GET", "/v2/groups/{alias}/{group}/defaults")
def get_group_defaults(ctx: Context) -> Json:
    group = ctx.group()
    shown: Json = {key: {"inherited": False} for key in model.GROUP_DEFAULTS}
    for owner in reversed(list(ctx.store.lineage(group))):
        for key, value in owner.defaults.items():
            shown[key] = {"value": value, "inherited": owner is not group}
    return shown


def _policies(ctx: Context, collection: str) -> list[Json]:
    held = {
        "alertPolicies": ctx.account.alert_policies,
        "antiAffinityPolicies": ctx.account.anti_affinity_policies,
        "autoscalePolicies": ctx.account.autoscale_policies,
    }[collection]
    shown = []
    for policy_id, policy in held.items():
        members = [
            views.server_link(each)
            for each in ctx.store.servers.values()
            if policy_id in (each.anti_affinity_policy_id, *each.alert_policy_ids)
            and ctx.sees(each)
        ]
        own = views.link("self", f"/v2/{collection}/{ctx.alias}/{policy_id}")
        shown.append({**policy, "links": [own, *members]})
    return shown


def _policy(ctx: Context, collection: str) -> Json:
    for policy in _policies(ctx, collection):
        if policy["id"] == ctx.params["policy"].lower():
            return policy
    raise Refusal(404, "The policy was not found.")


@routes.add("GET", "/v2/alertPolicies/{alias}")
def list_alert_policies(ctx: Context) -> Json:
    return {"items": _policies(ctx, "alertPolicies"), "links": []}


@routes.add("GET", "/v2/alertPolicies/{alias}/{policy}")
def get_alert_policy(ctx: Context) -> Json:
    return _policy(ctx, "alertPolicies")


@routes.add("GET", "/v2/antiAffinityPolicies/{alias}")
def list_anti_affinity_policies(ctx: Context) -> Json:
    return {"items": _policies(ctx, "antiAffinityPolicies"), "links": []}


@routes.add("GET", "/v2/antiAffinityPolicies/{alias}/{policy}")
def get_anti_affinity_policy(ctx: Context) -> Json:
    return _policy(ctx, "antiAffinityPolicies")


@routes.add("GET", "/v2/autoscalePolicies/{alias}")
def list_autoscale_policies(ctx: Context) -> list[Json]:
    return _policies(ctx, "autoscalePolicies")


@routes.add("GET", "/v2/autoscalePolicies/{alias}/{policy}")
def get_autoscale_policy(ctx: Context) -> Json:
    return _policy(ctx, "autoscalePolicies")
