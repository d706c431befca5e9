"""Reading, changing, powering and deleting servers, and the status of their jobs."""

from functools import partial

from salt_ext.sandbox.clc import checks, views
from salt_ext.sandbox.clc.model import Server
from salt_ext.sandbox.clc.routes import SERVER, routes
from salt_ext.sandbox.clc.store import Context, invalid
from salt_ext.sandbox.rest import Json, Refusal

_OPERATIONS = "/v2/operations/{alias}/servers"
_QUEUED_MEMBERS = {"cpu", "memory", "password"}


@routes.add("GET", SERVER)
def get_server(ctx: Context) -> Json:
    store, wanted = ctx.store, ctx.params["server"]
    known = store.deleted | store.servers
    if ctx.flag("uuid"):
        server = next((each for each in known.values() if each.uuid == wanted.lower()), None)
    else:
        server = known.get(wanted.upper())
    if server and ctx.sees(server):
        if not ctx.truth and (before := store.time.stale(server.id)):
            return before
        if server.id in store.servers:
            return views.server(store, server)
    raise Refusal(404, "The server was not found.")


@routes.add("GET", f"{SERVER}/credentials")
def get_credentials(ctx: Context) -> Json:
    return {"userName": "root", "password": ctx.active_server().password}


@routes.add("PATCH", SERVER)
def patch_server(ctx: Context) -> Json | None:
    server = ctx.active_server()
    changes: Json = {}
    for edit in ctx.items(dict):
        checks.choice("op", edit.get("op"), ("set",))
        changes |= _change(ctx, server, str(edit.get("member")).lower(), edit.get("value"))
    apply = partial(vars(server).update, changes)
    if _QUEUED_MEMBERS & changes.keys():
        return ctx.store.queue("patch_server", server, apply)
    ctx.store.touch(server)
    apply()
    return None


def _change(ctx: Context, server: Server, member: str, value: object) -> Json:
    if member in ("cpu", "memory"):
        if server.type == "bareMetal":
            raise invalid(member, "A bare metal server cannot be resized.")
        return {member: checks.number(member, value, 1, 16 if member == "cpu" else 128)}
    if member == "description":
        return {"description": str(value or "")}
    if member == "customfields":
        return {"custom_fields": checks.custom_fields(ctx, value)}
    if member == "groupid":
        group = ctx.find_group(value)
        if group is None or group.location != server.location:
            raise invalid("groupId", "The group was not found in the server's data center.")
        return {"group_id": group.id}
    if member == "password":
        if not isinstance(value, dict) or value.get("current") != server.password:
            raise invalid("password", "The current password is missing or wrong.")
        ctx.store.secrets.append(password := checks.password(value.get("password")))
        return {"password": password}
    raise invalid("member", f"The member {member} cannot be set.")


@routes.add("DELETE", SERVER)
def delete_server(ctx: Context) -> Json:
    store, server = ctx.store, ctx.server()
    status = server.status
    wreck = status == "underConstruction" and server.build_failed
    if status not in ("active", "archived") and not wreck:
        raise invalid("", f"The server {server.id} must be in Active or Archived state.")
    store.touch(server)
    server.status = "queuedForDelete"
    restore = partial(setattr, server, "status", status)
    link = store.queue("delete_server", server, partial(store.remove, server), restore)
    return {"server": server.id.lower(), "isQueued": True, "links": [link]}


def _power(ctx: Context, operation: str, power: str, restarts: bool = False) -> list[Json]:
    results = []
    for server_id in ctx.items(str):
        server = ctx.find_server(server_id)
        result: Json = {"server": server_id.lower(), "isQueued": False}
        if server is None or server.status != "active" or (restarts and server.power != power):
            result["errorMessage"] = (
                "The operation cannot be queued because the server cannot be found or it is not"
                " in a valid state."
            )
        elif server.power == power and not restarts:
            result["errorMessage"] = "The server already in desired state."
        else:
            link = ctx.store.queue(operation, server, partial(setattr, server, "power", power))
            result |= {"isQueued": True, "links": [link]}
        results.append(result)
    return results


@routes.add("POST", f"{_OPERATIONS}/powerOn")
def power_on(ctx: Context) -> list[Json]:
    return _power(ctx, "power_on", "started")


@routes.add("POST", f"{_OPERATIONS}/powerOff")
def power_off(ctx: Context) -> list[Json]:
    return _power(ctx, "power_off", "stopped")


@routes.add("POST", f"{_OPERATIONS}/shutDown")
def shut_down(ctx: Context) -> list[Json]:
    return _power(ctx, "shut_down", "stopped")


@routes.add("POST", f"{_OPERATIONS}/pause")
def pause(ctx: Context) -> list[Json]:
    return _power(ctx, "pause", "paused")


@routes.add("POST", f"{_OPERATIONS}/reboot")
def reboot(ctx: Context) -> list[Json]:
    return _power(ctx, "reboot", "started", restarts=True)


@routes.add("POST", f"{_OPERATIONS}/reset")
def reset(ctx: Context) -> list[Json]:
    return _power(ctx, "reset", "started", restarts=True)


@routes.add("GET", "/v2/operations/{alias}/status/{job}")
def get_status(ctx: Context) -> Json:
    job = ctx.store.jobs.get(ctx.params["job"].lower())
    if job is None or job.alias != ctx.alias:
        raise Refusal(404, "The job was not found.")
    running = "executing" if ctx.store.time.now() > job.starts else "notStarted"
    return {"status": job.outcome or running}
