"""The endpoints of locations, of what a zone offers, and of operations."""

from salt_ext.sandbox.rest import Json
from salt_ext.sandbox.tpu import views
from salt_ext.sandbox.tpu.model import Operation
from salt_ext.sandbox.tpu.store import BOTH, PARENT, V1, V2, Context, not_found, routes

_OPERATION = BOTH + PARENT + "/operations/{id}"


def _one(items: list[Json], name: str) -> Json:
    for item in items:
        if item["name"] == name:
            return item
    raise not_found(name)


def _locations(ctx: Context) -> list[Json]:
    home = f"projects/{ctx.params['project']}/locations"
    return [{"name": f"{home}/{zone}", "locationId": zone} for zone in ctx.store.zones]


@routes.add("GET", BOTH + "/projects/(?P<project>[^/]+)/locations")
def list_locations(ctx: Context) -> Json:
    return ctx.page("locations", _locations(ctx))


@routes.add("GET", BOTH + PARENT)
def get_location(ctx: Context) -> Json:
    return _one(_locations(ctx), ctx.parent)


def _accelerator_types(ctx: Context) -> list[Json]:
    return [
        {"name": f"{ctx.parent}/acceleratorTypes/{kind}", "type": kind}
        | ({"acceleratorConfigs": [config]} if ctx.version == "v2" else {})
        for kind, config in ctx.store.accelerator_types.items()
    ]


@routes.add("GET", f"{BOTH}{PARENT}/acceleratorTypes")
def list_accelerator_types(ctx: Context) -> Json:
    return ctx.page("acceleratorTypes", _accelerator_types(ctx))


@routes.add("GET", BOTH + PARENT + "/acceleratorTypes/{id}")
def get_accelerator_type(ctx: Context) -> Json:
    return _one(_accelerator_types(ctx), ctx.path("acceleratorTypes"))


def _versions(ctx: Context, collection: str) -> list[Json]:
    offered = ctx.store.versions[ctx.version]
    return [{"name": f"{ctx.parent}/{collection}/{each}", "version": each} for each in offered]


@routes.add("GET", f"{V2}{PARENT}/runtimeVersions")
def list_runtime_versions(ctx: Context) -> Json:
    return ctx.page("runtimeVersions", _versions(ctx, "runtimeVersions"))


@routes.add("GET", V2 + PARENT + "/runtimeVersions/{id}")
def get_runtime_version(ctx: Context) -> Json:
    return _one(_versions(ctx, "runtimeVersions"), ctx.path("runtimeVersions"))


@routes.add("GET", f"{V1}{PARENT}/tensorflowVersions")
def list_tensorflow_versions(ctx: Context) -> Json:
    return ctx.page("tensorflowVersions", _versions(ctx, "tensorflowVersions"))


@routes.add("GET", V1 + PARENT + "/tensorflowVersions/{id}")
def get_tensorflow_version(ctx: Context) -> Json:
    return _one(_versions(ctx, "tensorflowVersions"), ctx.path("tensorflowVersions"))


def _operation(ctx: Context) -> Operation:
    if (name := ctx.path("operations")) not in ctx.store.operations:
        raise not_found(name)
    return ctx.store.operations[name]


@routes.add("GET", f"{BOTH}{PARENT}/operations")
def list_operations(ctx: Context) -> Json:
    here = [each for each in ctx.store.operations.values() if each.parent == ctx.parent]
    return ctx.page("operations", [views.operation(each) for each in here])


@routes.add("GET", _OPERATION)
def get_operation(ctx: Context) -> Json:
    return views.operation(_operation(ctx))


@routes.add("POST", f"{_OPERATION}:cancel")
def cancel_operation(ctx: Context) -> Json:
    operation = _operation(ctx)
    operation.cancel_requested |= operation.ended is None
    return {}


@routes.add("DELETE", _OPERATION)
def delete_operation(ctx: Context) -> Json:
    del ctx.store.operations[_operation(ctx).name]
    return {}
