"""Resources as the API shows them."""

from typing import TYPE_CHECKING

from salt_ext.sandbox.clc import model
from salt_ext.sandbox.clc.model import Group, Server
from salt_ext.sandbox.rest import Json, timestamp

if TYPE_CHECKING:
    from salt_ext.sandbox.clc.store import Context, Store

_SYSTEM_DISKS: tuple[tuple[int, list[str]], ...] = ((1, ["/boot"]), (2, []), (14, ["/"]))


def link(rel: str, href: str, **more: object) -> Json:
    # Links spell aliases and ids in lower case, unlike the resources themselves.
    collection = "/".join(href.split("/")[:3])
    return {"rel": rel, "href": collection + href[len(collection) :].lower(), **more}


def server_link(found: Server) -> Json:
    return link("server", f"/v2/servers/{found.alias}/{found.id}", id=found.id.lower())


def _change_info(created: float, modified: float) -> Json:
    return {
        "createdDate": timestamp(created),
        "createdBy": model.USERNAME,
        "modifiedDate": timestamp(modified),
        "modifiedBy": model.USERNAME,
    }


def group(ctx: "Context", found: Group) -> Json:
    store = ctx.store
    servers = [s for s in store.servers.values() if s.group_id == found.id and ctx.sees(s)]
    path = f"/v2/groups/{found.alias}"
    links = [link("self", f"{path}/{found.id}"), link("defaults", f"{path}/{found.id}/defaults")]
    if found.parent:
        links.append(link("parentGroup", f"{path}/{found.parent}", id=found.parent))
    return {
        "id": found.id,
        "name": found.name,
        "description": found.description,
        "locationId": found.location,
        "type": found.type,
        "status": "active",
        "serversCount": len(servers),
        "groups": [group(ctx, each) for each in store.groups.values() if each.parent == found.id],
        "links": links + [server_link(each) for each in servers],
        "changeInfo": _change_info(found.created, found.created),
        "customFields": [],
    }


def server(store: "Store", found: Server) -> Json:
    path = f"/v2/servers/{found.alias}/{found.id}"
    links = [
        link("self", path, id=found.id.lower(), verbs=["GET", "PATCH", "DELETE"]),
        link("group", f"/v2/groups/{found.alias}/{found.group_id}", id=found.group_id),
        link("account", f"/v2/accounts/{found.alias}", id=found.alias.lower()),
    ]
    for rel in ("publicIPAddresses", "alertPolicies", "cpuAutoscalePolicy", "antiAffinityPolicy"):
        verbs = ["POST"] if rel.endswith("s") else ["PUT", "DELETE"]
        links.append({"rel": rel, "href": f"{links[0]['href']}/{rel}", "verbs": verbs})
    shown = {
        "id": found.id,
        "name": found.id,
        "displayName": found.id,
        "description": found.description,
        "groupId": found.group_id,
        "isTemplate": False,
        "locationId": found.location,
        "osType": found.os_type or "Linux 64-bit",
        "status": found.status,
        "type": found.type,
        "storageType": found.storage_type,
        "changeInfo": _change_info(found.created, found.modified),
        "links": links,
    }
    if found.managed_os:
        shown["isManagedOS"] = True
    # No page promises details before the build has ended.
    if found.status != "underConstruction":
        shown["details"] = _details(store, found)
    return shown


def _details(store: "Store", found: Server) -> Json:
    account = store.accounts[found.alias]
    added = [(d["sizeGB"], [d["path"]] if d.get("path") else []) for d in found.additional_disks]
    disks = [*_SYSTEM_DISKS, *added]
    addresses = {found.ip_address: {"internal": found.ip_address}}
    for public in found.public_ips:
        addresses[public.internal] = {"internal": public.internal, "public": public.address}
    return {
        "ipAddresses": list(addresses.values()),
        "alertPolicies": [
            {"id": each, "name": account.alert_policies[each]["name"], "links": []}
            for each in found.alert_policy_ids
        ],
        "cpu": found.cpu,
        "memoryMB": found.memory * 1024,
        "powerState": found.power,
        "hostName": f"{found.id.lower()}.sandbox.invalid",
        "inMaintenanceMode": False,
        "diskCount": len(disks),
        "storageGB": sum(size for size, _ in disks),
        "disks": [
            {"id": f"0:{index}", "sizeGB": size, "partitionPaths": paths}
            for index, (size, paths) in enumerate(disks)
        ],
        "partitions": [{"sizeGB": size, "path": paths[0]} for size, paths in disks if paths],
        "snapshots": [],
        "customFields": [
            {
                "id": each,
                "name": account.custom_fields[each]["name"],
                "value": value,
                "displayValue": value,
            }
            for each, value in found.custom_fields.items()
        ],
    }
