"""The endpoints of nodes."""

import copy
from collections.abc import Callable
from functools import partial

from salt_ext.sandbox.rest import Json
from salt_ext.sandbox.tpu import checks, lifecycle, messages, views
from salt_ext.sandbox.tpu.model import Node
from salt_ext.sandbox.tpu.store import (
    BOTH,
    PARENT,
    V1,
    V2,
    Context,
    busy,
    exists,
    invalid,
    not_found,
    not_now,
    routes,
)

_NODE = PARENT + "/nodes/{id}"
_EXTERNAL_IPS = "networkConfig.enableExternalIps"
_PATCHABLE = ("description", "tags", "labels", "metadata", _EXTERNAL_IPS)


@routes.add("GET", f"{BOTH}{PARENT}/nodes")
def list_nodes(ctx: Context) -> Json:
    found = ctx.read_all(ctx.store.nodes)
    return ctx.page("nodes", [views.node_in(ctx.version, each) for each in found])


@routes.add("GET", BOTH + _NODE)
def get_node(ctx: Context) -> Json:
    if not (shown := ctx.read(ctx.store.nodes, ctx.path("nodes"))):
        raise not_found(ctx.path("nodes"))
    return views.node_in(ctx.version, shown)


@routes.add("POST", f"{BOTH}{PARENT}/nodes")
def create_node(ctx: Context) -> Json:
    store = ctx.store
    body = messages.parse(ctx.params["body"], messages.NODE[ctx.version], "node")
    if ctx.version == "v1" and store.v1_retired:
        raise not_now("Your request to provision TPU Node has been denied.")
    name = f"{ctx.parent}/nodes/{checks.name('node id', ctx.query.get('nodeId', ''))}"
    if name in store.nodes:
        raise exists(name)
    fields = checks.node(store, ctx.parent, ctx.version, body)
    node = lifecycle.new_node(store, name, ctx.version, fields)
    store.world.born("node", name)
    ready = partial(lifecycle.run, store, node)
    return _operate(ctx, "create_node", node, "CREATING", ready, partial(store.remove, node))


def _idle_node(ctx: Context) -> Node:
    node = ctx.find(ctx.store.nodes, "nodes")
    if node.busy:
        raise busy()
    return node


def _operate(
    ctx: Context,
    operation: str,
    node: Node,
    meanwhile: str,
    effect: Callable[[], object],
    on_failure: Callable[[], object] | None = None,
) -> Json:
    store = ctx.store
    undo = on_failure or partial(store.set_state, node, node.state)
    store.set_state(node, meanwhile)
    node.busy = True

    def then(action: Callable[[], object]) -> None:
        node.busy = False
        action()

    running = store.begin(operation, ctx.version, node, partial(then, effect), partial(then, undo))
    return views.operation(running)


@routes.add("DELETE", BOTH + _NODE)
def delete_node(ctx: Context) -> Json:
    node = _idle_node(ctx)
    delete = partial(lifecycle.delete_node, ctx.store, node)
    return _operate(ctx, "delete_node", node, "DELETING", delete)


@routes.add("PATCH", V2 + _NODE)
def patch_node(ctx: Context) -> Json:
    body = messages.parse(ctx.params["body"], messages.NODE["v2"], "node")
    mask = [messages.camel(path) for path in ctx.query.get("updateMask", "").split(",")]
    for path in mask:
        if path not in _PATCHABLE:
            raise invalid(f"The update mask path '{path}' is not one of {', '.join(_PATCHABLE)}.")
    node = _idle_node(ctx)
    fields = copy.deepcopy(node.fields)
    for path in mask:
        if path == _EXTERNAL_IPS:
            enabled = body.get("networkConfig", {}).get("enableExternalIps", False)
            for config in fields.get("networkConfigs") or [fields["networkConfig"]]:
                config["enableExternalIps"] = enabled
        elif path in body:
            fields[path] = body[path]
        else:
            fields.pop(path, None)
    checks.patchable(fields)

    def patch() -> None:
        ctx.store.touch(node)
        node.fields = fields

    return _operate(ctx, "patch_node", node, node.state, patch)


def _require(node: Node, verb: str, *states: str) -> None:
    if node.state not in states:
        raise not_now(f"Cannot {verb} node '{node.name}' in state {node.state}.")


def _single_node(ctx: Context, method: str) -> Node:
    messages.parse(ctx.params["body"] or {}, {}, "request")
    node = _idle_node(ctx)
    if node.hosts > 1:
        raise invalid(f'"{method}" is not supported on pod nodes: "{node.name}"')
    if node.queued_resource:
        raise not_now(f'"{method}" is not supported on the nodes of a queued resource.')
    return node


@routes.add("POST", f"{BOTH}{_NODE}:stop")
def stop_node(ctx: Context) -> Json:
    node = _single_node(ctx, "StopNode")
    _require(node, "stop", "READY")
    stop = partial(ctx.store.set_state, node, "STOPPED")
    return _operate(ctx, "stop_node", node, "STOPPING", stop)


@routes.add("POST", f"{BOTH}{_NODE}:start")
def start_node(ctx: Context) -> Json:
    node = _single_node(ctx, "StartNode")
    if node.scheduled("spot"):
        raise not_now("A Spot TPU cannot be restarted. Delete it and create it again.")
    _require(node, "start", "STOPPED", "PREEMPTED", "TERMINATED")
    return _operate(ctx, "start_node", node, "STARTING", partial(lifecycle.run, ctx.store, node))


@routes.add("POST", f"{V1}{_NODE}:reimage")
def reimage_node(ctx: Context) -> Json:
    body = messages.parse(ctx.params["body"], {"tensorflowVersion": str}, "request")
    node = _idle_node(ctx)
    version = checks.version(ctx.store, "v1", body.get("tensorflowVersion"))
    if node.api_version != "v1":
        raise not_now("A TPU VM cannot be reimaged.")
    _require(node, "reimage", "READY")

    def reimage() -> None:
        ctx.store.set_state(node, "READY")
        node.fields["runtimeVersion"] = version

    return _operate(ctx, "reimage_node", node, "REIMAGING", reimage)
